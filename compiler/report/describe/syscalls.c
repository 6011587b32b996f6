/* The facts and prose about system call rules and limits. */
#include <string.h>

#include "compiler/host/kernel.h"
#include "compiler/report/model.h"

const char *rule_condition(struct report *report, const json_t *rule)
{
	const json_t *mask = json_object_get(rule, "mask");
	const json_t *values = json_object_get(rule, "values");
	const json_t *above = json_object_get(rule, "above");
	const char *text = report_value(report, json_object_get(rule, "arg"));
	json_t *value;
	size_t i;

	if (!*text)
		return "";
	text = report_text(report, "if argument %s", text);
	if (mask)
		text = report_text(report, "%s & %#llx", text, json_integer_value(mask));
	if (values) {
		json_t *words = json_array();

		json_array_foreach (values, i, value) {
			json_int_t number = json_integer_value(value);

			json_array_append_new(words, number > 255 ? json_sprintf("%#llx", number)
								  : json_sprintf("%lld", number));
		}
		text = report_text(report, "%s is %s%s", text,
				   json_array_size(words) > 1 ? "one of " : "",
				   report_join(report, words, " "));
		json_decref(words);
	}
	if (above)
		text = report_text(report, "%s%s is above %s", text, values ? " or" : "",
				   report_value(report, above));
	return text;
}

void describe_syscalls(struct report *report, const json_t *view)
{
	json_t *rule;
	size_t i;

	json_array_foreach (json_object_get(view, "syscalls"), i, rule) {
		const char *names = report_join(report, json_object_get(rule, "deny"), " ");
		const char *numbers = report_join(report, json_object_get(rule, "numbers"), " ");

		report_shown_only(report,
				  &(struct fact){ .topic = TOPIC_SYSCALLS,
						  .effect = EFFECT_RESTRICTION,
						  .kind = text_at(rule, "errno"),
						  .subject = report_text(
							  report, "%s%s%s", names,
							  *names && *numbers ? " " : "", numbers),
						  .detail = rule_condition(report, rule),
						  .entry = rule });
	}
}

bool call_is_denied(const struct report *report, const char *call)
{
	json_t *rule;
	size_t i;

	json_array_foreach (json_object_get(report->plan, "syscalls"), i, rule)
		if (array_has(json_object_get(rule, "deny"), call))
			return true;
	return false;
}

static void tell_withheld(struct report *report)
{
	if (!call_is_denied(report, "perf_event_open") && perf_error())
		report_say(report, SECTION_GUARDS,
			   "This host denies perf although the plan allows it; `snugc doctor` says "
			   "why.");
	if (!call_is_denied(report, "unshare") && apparmor_restricts_namespaces())
		report_say(report, SECTION_GUARDS,
			   "AppArmor restricts namespaces on this host, so a sandbox inside this "
			   "one may not start; `snugc doctor` tries one.");
}

void tell_syscalls(struct report *report)
{
	static const char *const groups[][2] = {
		{ "unshare", "nested user namespaces" },
		{ "mount", "mounting" },
		{ "perf_event_open", "perf" },
		{ "io_uring_setup", "io_uring" },
		{ "bpf", "bpf" },
		{ "keyctl", "keyrings" },
		{ "userfaultfd", "userfaultfd" },
		{ "syslog", "the kernel's log" },
		{ "mbind", "NUMA placement" },
	};

	for (size_t i = 0; i < ARRAY_LEN(groups); i++)
		if (!call_is_denied(report, groups[i][0]))
			report_list(report, SECTION_RISKS,
				    "More of the kernel is open to it than usual: {}.",
				    groups[i][1]);
	if (call_is_denied(report, "ptrace"))
		report_say(report, SECTION_GUARDS,
			   "It cannot use ptrace, so debuggers and strace do not work.");
	tell_withheld(report);
}

enum unit { UNIT_COUNT, UNIT_BYTES, UNIT_SECONDS };

static const struct limit {
	const char *name;
	enum unit unit;
	const char *noun; /* follows the amount */
	const char *scope;
} limits[] = {
	{ "processes", UNIT_COUNT, "processes", "for the whole sandbox" },
	{ "address_space", UNIT_BYTES, "of address space a process", "for each process" },
	{ "cpu_time", UNIT_SECONDS, "of CPU time a process", "for each process" },
	{ "file_size", UNIT_BYTES, "a file", "for each file" },
	{ "open_files", UNIT_COUNT, "open files a process", "for each process" },
	{ "timeout", UNIT_SECONDS, "for the run", "for the whole run" },
};

static void describe_limit(struct report *report, const json_t *entry)
{
	struct limit limit = { .noun = text_at(entry, "name"), .scope = "unknown" };
	const json_t *value = json_object_get(entry, "value");
	const char *amount = report_value(report, value);

	for (size_t i = 0; i < ARRAY_LEN(limits); i++)
		if (text_is(entry, "name", limits[i].name))
			limit = limits[i];
	if (limit.unit == UNIT_BYTES)
		amount = report_size(report, json_integer_value(value));
	if (limit.unit == UNIT_SECONDS)
		amount = report_duration(report, json_integer_value(value));
	report_fact(report,
		    &(struct fact){ .topic = TOPIC_LIMITS,
				    .effect = limit.name ? EFFECT_RESTRICTION : EFFECT_UNKNOWN,
				    .kind = "limit",
				    .subject = text_at(entry, "name"),
				    .detail = amount,
				    /* To the kernel a negative limit is none at all, and so is a
				       timer of zero. */
				    .rank = json_integer_value(value) > 0
						    ? json_integer_value(value)
						    : INT64_MAX,
				    .note = limit.scope,
				    .entry = entry });
	report_list(report, SECTION_GUARDS, "It is limited to {}.",
		    report_text(report, "%s %s", amount, limit.noun));
}

/* Every run has a grace, so a plan that names a longer one allows more. */
static void describe_grace(struct report *report, const json_t *entry)
{
	json_int_t seconds = json_integer_value(json_object_get(entry, "value"));
	const char *amount = report_duration(report, seconds);

	report_fact(report, &(struct fact){ .topic = TOPIC_LIMITS,
					    .effect = seconds > 1 ? EFFECT_GRANT : EFFECT_NEUTRAL,
					    .kind = "limit",
					    .subject = "grace",
					    .detail = amount,
					    .rank = seconds,
					    .note = "from TERM to KILL",
					    .entry = entry });
	report_say(report, SECTION_GUARDS, "Once it is told to end, it has %s.", amount);
}

void describe_limits(struct report *report)
{
	json_t *entry;
	size_t i;

	json_array_foreach (json_object_get(report->plan, "limits"), i, entry)
		if (text_is(entry, "name", "grace"))
			describe_grace(report, entry);
		else
			describe_limit(report, entry);
}
