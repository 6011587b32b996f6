/* Where the question of a ceiling is not quite that of diff. */
#include <string.h>

#include "compiler/ceiling/ceiling.h"
#include "compiler/features/agents/agents.h"
#include "executor/lib/host/stores.h"

static bool is_fact(const struct row *row, enum topic topic, const char *kind)
{
	return !row->in_engine && row->fact.topic == topic && strcmp(row->fact.kind, kind) == 0;
}

/* A reviewer wants to see these, but the command could set each of them for itself. */
static bool is_plans_own_text(const struct diff *diff, const struct row *row)
{
	if (is_fact(row, TOPIC_ENVIRONMENT, "set"))
		return variable_entry(diff->after->plan, row->fact.subject) == row->fact.entry;
	return is_fact(row, TOPIC_IDENTITY, "git") &&
	       strncmp(row->fact.subject, "author's ", strlen("author's ")) == 0;
}

static bool is_exception_to_own_rules(const struct diff *diff, const struct row *row)
{
	return is_fact(row, TOPIC_LAUNCH, "allow") &&
	       !report_service(diff->before, "commands", NULL);
}

/* The secret that a row is about, or whose placeholder it gives; or NULL. */
static json_t *secret_of(const struct report *plan, const struct row *row)
{
	const json_t *config = member(report_service(plan, "gateway", NULL), "config");
	bool is_given = is_fact(row, TOPIC_ENVIRONMENT, "given") &&
			text_is(row->fact.entry, "service", "gateway");
	json_t *secret;

	FOR_EACH (secret, member(config, "secrets"))
		if (is_given ? text_is(secret, "name", row->fact.subject)
			     : secret == row->fact.entry)
			return secret;
	return NULL;
}

/* One plan cannot have an agent's token both ways, and masked is the lesser. */
static bool masks_readable_token(const struct diff *diff, const struct row *row)
{
	static const char *const plain[] = { "name",	 "placeholder", "hosts",    "headers",
					     "optional", "from_file",	"json_key", "requests",
					     "from",	 NULL };
	json_t *secret = secret_of(diff->after, row), *service = NULL, *unused;
	const char *key;

	json_object_foreach (secret, key, unused)
		if (!plain[index_of(key, plain)])
			return false;
	while ((service = report_service(diff->before, "agent", service))) {
		const json_t *config = member(service, "config");
		const struct agent *agent = agent_named(text(config, "agent"));

		if (agent && !member(config, "token_placeholder") &&
		    text_is(secret, "from_file", agent->login) &&
		    text_is(secret, "json_key", agent->token))
			return true;
	}
	return false;
}

static bool (*const excuses[])(const struct diff *diff, const struct row *row) = {
	is_plans_own_text,
	is_exception_to_own_rules,
	masks_readable_token,
};

static void excuse(struct diff *diff, struct change *change)
{
	for (size_t i = 0; i < ARRAY_LEN(excuses); i++)
		if (change->verdict == WIDENS && change->after && excuses[i](diff, change->after))
			diff_revise(diff, change, NEITHER, "within the ceiling");
}

static void refuse_store(struct diff *diff, const char *store)
{
	struct report *plan = diff->after;
	const char *target = variable(plan->variables, "target");
	const char *deeper = path_within(target, store) ? target : store;
	struct access access = tree_partial_exposure(&plan->tree, deeper);
	struct row *row;

	if (!access.grant)
		return;
	row = arena_alloc(&plan->arena, sizeof(*row));
	row->fact = (struct fact){ .topic = TOPIC_LAUNCH,
				   .kind = "target",
				   .subject = report_from_home(plan, target),
				   .detail = report_text(plan, "shows %s",
							 report_from_home(plan, store)),
				   .entry = access.grant->entry };
	diff_add(diff, (struct change){ WIDENS, .after = row, .remark = "may hold secrets" });
}

/*
 * A ceiling grants {target}, and cannot say which. A store that only a variable or a link has put
 * into a project is that project's own affair.
 */
static void refuse_keys_as_target(struct diff *diff)
{
	const json_t *variables = diff->after->variables;
	const char *target = variable(variables, "target"), *store;
	json_auto_t *real = real_secret_stores(variables);
	json_t *unused;

	json_object_foreach (real, store, unused)
		if (path_within(target, store))
			refuse_store(diff, store);
	for (const char *const *usual = secret_stores; *usual; usual++) {
		store = report_expand(diff->after, *usual);
		if (path_within(store, target) && strcmp(store, target) != 0)
			refuse_store(diff, store);
	}
}

struct diff *ceiling_diff(struct ceiling_question question)
{
	json_auto_t *ceiling = ceiling_as_applied(question);
	struct diff *diff = diff_on_host(ceiling, question.plan, question.variables);

	FOR_ITEMS (change, diff->changes, diff->count)
		excuse(diff, change);
	refuse_keys_as_target(diff);
	return diff;
}
