/* Collects a plan's facts and prose. */
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "compiler/report/model.h"
#include "executor/lib/plan/variables.h"

const char *const topic_names[TOPIC_COUNT] = {
	[TOPIC_LAUNCH] = "launch",   [TOPIC_FILES] = "files",
	[TOPIC_CHANGES] = "changes", [TOPIC_ENVIRONMENT] = "environment",
	[TOPIC_NETWORK] = "network", [TOPIC_IDENTITY] = "identity",
	[TOPIC_DESKTOP] = "desktop", [TOPIC_SYSCALLS] = "syscalls",
	[TOPIC_LIMITS] = "limits",   [TOPIC_SERVICES] = "services",
	[TOPIC_ENGINE] = "engine",
};

static void describe_core(struct report *report)
{
	describe_launch(report);
	describe_mounts(report, &report->tree);
	describe_environ(report, report->plan);
	describe_network_mode(report);
	describe_sysctls(report, report->plan);
	describe_syscalls(report, report->plan);
	describe_limits(report);
	describe_processes(report);
	describe_engine_view(report);
	tell_files(report);
	tell_exposed(report);
	tell_environ(report);
	tell_syscalls(report);
}

struct report *report_new(json_t *plan, json_t *variables)
{
	struct report *report = allocate(1, sizeof(*report));

	report->plan = json_copy(plan);
	json_object_del(report->plan, "signature");
	report->variables = variables;
	for (size_t i = 0; i < SECTION_COUNT; i++)
		report->prose[i] = json_object();
	report->shares = json_object();
	report->taken = json_object();
	report->purposes = json_object();
	report->stores = json_array();
	report->wildcards = json_object();
	tree_build(&report->tree, report->plan, variables);
	tree_build(&report->engine_tree, json_object_get(plan, "engine"), variables);

	describe_core(report);
	for (describer *const *describe = feature_describers; *describe; describe++)
		(*describe)(report);
	describe_services(report);
	tell_absent(report);
	tell_general_risks(report);
	return report;
}

void report_free(struct report *report)
{
	for (size_t i = 0; i < SECTION_COUNT; i++)
		json_decref(report->prose[i]);
	json_decref(report->shares);
	json_decref(report->taken);
	json_decref(report->purposes);
	json_decref(report->stores);
	json_decref(report->real_stores);
	json_decref(report->wildcards);
	json_decref(report->variables);
	json_decref(report->plan);
	tree_free(&report->tree);
	tree_free(&report->engine_tree);
	arena_free(&report->arena);
	free(report->rows);
	free(report);
}

void report_fact(struct report *report, const struct fact *fact)
{
	struct row row = { .fact = *fact, .in_engine = report->in_engine };

	if (report->row_count == report->row_capacity) {
		report->row_capacity = 2 * report->row_capacity + 64;
		report->rows = reallocarray(report->rows, report->row_capacity, sizeof(row));
		if (!report->rows)
			die("out of memory");
	}
	row.fact.kind = fact->kind ? fact->kind : "";
	row.fact.subject = fact->subject ? fact->subject : "";
	row.fact.detail = fact->detail ? fact->detail : "";
	report->rows[report->row_count++] = row;
}

void report_shown_only(struct report *report, const struct fact *fact)
{
	report_fact(report, fact);
	report->rows[report->row_count - 1].shown_only = true;
}

const json_t *fact_from(const struct fact *fact)
{
	const json_t *from = fact->from ? fact->from : json_object_get(fact->entry, "from");

	return json_is_array(from) ? from : NULL;
}

void report_say(struct report *report, enum section section, const char *fmt, ...)
{
	AUTO_FREE char *sentence = NULL;
	va_list args;

	va_start(args, fmt);
	if (vasprintf(&sentence, fmt, args) < 0)
		die("out of memory");
	va_end(args);
	json_object_set_new_nocheck(report->prose[section], sentence, json_null());
}

void report_list(struct report *report, enum section section, const char *sentence,
		 const char *item)
{
	json_t *items = json_object_get(report->prose[section], sentence);
	const char *in_target = item && *item == '{' ? path_within(item, "{target}") : NULL;

	if (!json_is_object(items)) {
		items = json_object();
		json_object_set_new_nocheck(report->prose[section], sentence, items);
	}
	if (in_target)
		item = *in_target ? report_text(report, ".%s", in_target) : "the project";
	json_object_set_new_nocheck(items, item ? item : "", json_null());
}

void report_provides(struct report *report, enum asset asset)
{
	report->provided[asset] = true;
}

void report_shares(struct report *report, const char *what)
{
	json_object_set_new_nocheck(report->shares, what, json_null());
}

json_t *report_plan(const struct report *report)
{
	return report->plan;
}

json_t *report_service(const struct report *report, const char *helper, const json_t *previous)
{
	json_t *service;
	size_t i;

	json_array_foreach (json_object_get(report->plan, "services"), i, service) {
		if (!previous && text_is(service, "helper", helper))
			return service;
		if (service == previous)
			previous = NULL;
	}
	return NULL;
}

char *identity_key(const json_t *object, const char *key)
{
	return format("%p %s", (const void *)object, key);
}

void report_purpose(struct report *report, const json_t *service, enum effect effect,
		    const char *purpose)
{
	AUTO_FREE char *key = identity_key(service, "");

	json_object_set_new(report->purposes, key,
			    json_pack("{s:i, s:s?}", "effect", (int)effect, "purpose", purpose));
}

json_t *report_take(struct report *report, const json_t *object, const char *key)
{
	AUTO_FREE char *name = identity_key(object, key);

	json_object_set_new_nocheck(report->taken, name, json_null());
	return json_object_get(object, key);
}

bool report_is_taken(const struct report *report, const json_t *object, const char *key)
{
	AUTO_FREE char *name = identity_key(object, key);

	return json_object_get(report->taken, name) != NULL;
}

const char *report_digest(struct report *report)
{
	AUTO_FREE char *hash = sha256_hex(report_value(report, report->plan));

	return report_text(report, "sha256:%s", hash);
}

json_t *report_writable(const struct report *report)
{
	json_t *paths = json_pack("[s]", variable(report->variables, "target"));

	for (size_t i = 0; i < report->tree.count; i++) {
		const struct node *node = &report->tree.nodes[i];

		if (node->level == LEVEL_WRITE || node->level == LEVEL_STAGE)
			json_array_append_new(paths, json_string(node->source));
	}
	return paths;
}
