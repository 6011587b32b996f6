/* The facts and prose about variables. */
#include <string.h>

#include "compiler/profile/variables.h"
#include "compiler/report/model.h"

#define HOSTS_ELEMENTS "{host}"

bool variable_matches(const char *pattern, const char *name)
{
	size_t prefix = strcspn(pattern, "*");

	return pattern[prefix] ? strncmp(pattern, name, prefix) == 0 : strcmp(pattern, name) == 0;
}

static bool is_inherited(const json_t *entry)
{
	return json_is_true(json_object_get(entry, "inherit"));
}

const json_t *variable_entry(const json_t *plan, const char *name)
{
	const json_t *found = NULL;
	json_t *entry;
	size_t i;

	json_array_foreach (json_object_get(plan, "environ"), i, entry)
		if (is_inherited(entry) || text_at(entry, "service")
			    ? variable_matches(text_at(entry, "name"), name)
			    : text_is(entry, "name", name))
			found = entry;
	return found;
}

bool variable_is_secret(const char *name)
{
	static const char *const words[] = { "TOKEN",	   "SECRET", "PASSW",	    "API_KEY",
					     "ACCESS_KEY", "APIKEY", "PRIVATE_KEY", "CREDENTIAL" };

	for (size_t i = 0; i < ARRAY_LEN(words); i++)
		if (strcasestr(name, words[i]))
			return true;
	return false;
}

static bool is_snugs_own(const json_t *entry)
{
	const json_t *from = json_object_get(entry, "from");

	return json_array_size(from) == 1 && array_has(from, "snug");
}

static bool is_code(const json_t *entry)
{
	unsigned int traits = variable_traits(text_at(entry, "name"));

	return (traits & VARIABLE_CODE) && !(traits & VARIABLE_OWNED) && !is_snugs_own(entry);
}

static const char *note_on(const json_t *entry)
{
	if (is_code(entry))
		return "code";
	if (is_inherited(entry) && variable_is_secret(text_at(entry, "name")))
		return "may be a secret";
	return variable_traits(text_at(entry, "name")) || text_at(entry, "type") ||
			       text_at(entry, "service") || is_built_in(entry)
		       ? NULL
		       : "unknown";
}

static bool inherits_it_anyway(struct report *other, const struct fact *fact)
{
	const char *pattern;
	json_t *unused;

	json_object_foreach (other->wildcards, pattern, unused)
		if (variable_matches(pattern, fact->subject))
			return true;
	return false;
}

static const char *value_text(struct report *report, const json_t *entry)
{
	const json_t *list = json_object_get(entry, "list");
	const char *value = list ? report_join(report, list, ":") : text_at(entry, "value");

	return report_text(report, !*value || strpbrk(value, " \"") ? "= \"%s\"" : "= %s", value);
}

/* A value of the plan's own gives the sandbox nothing new, but it may steer the engine. */
static void describe_variable(struct report *report, const json_t *entry)
{
	struct fact fact = { .topic = TOPIC_ENVIRONMENT,
			     .effect = EFFECT_GRANT,
			     .subject = text_at(entry, "name"),
			     .note = report->in_engine ? NULL : note_on(entry),
			     .entry = entry };

	if (is_inherited(entry)) {
		if (!report->in_engine && strchr(fact.subject, '*'))
			json_object_set_new(report->wildcards, fact.subject, json_null());
		fact.kind = "inherit";
		fact.implied = report->in_engine ? NULL : inherits_it_anyway;
	} else if (json_object_get(entry, "list") ||
		   (text_at(entry, "value") && !text_at(entry, "service"))) {
		fact.kind = "set";
		fact.detail = value_text(report, entry);
		if (!is_code(entry))
			fact.effect = report->in_engine ? EFFECT_UNKNOWN : EFFECT_NEUTRAL;
	} else {
		fact.kind = "given";
		fact.detail = report_text(report, "by %s, at launch",
					  report_value(report, json_object_get(entry, "service")));
	}
	/* diff has a row for each profile already. */
	if (fact.effect == EFFECT_NEUTRAL && text_is(entry, "name", "SNUG_PROFILES"))
		report_shown_only(report, &fact);
	else
		report_fact(report, &fact);
	if (array_has(json_object_get(entry, "list"), HOSTS_ELEMENTS))
		report_fact(report,
			    &(struct fact){ .topic = TOPIC_ENVIRONMENT,
					    .effect = EFFECT_GRANT,
					    .kind = "sanitise",
					    .subject = fact.subject,
					    .detail = "{host} is yours, cut to what is granted",
					    .entry = entry });
}

void describe_environ(struct report *report, const json_t *view)
{
	json_t *entry;
	size_t i;

	json_array_foreach (json_object_get(view, "environ"), i, entry)
		describe_variable(report, entry);
}

static bool is_terminal_or_locale(const char *name)
{
	static const char *const patterns[] = { "TERM",	    "COLORTERM",      "NO_COLOR",
						"LANG",	    "LANGUAGE",	      "TZ",
						"LC_*",	    "LOCALE_ARCHIVE", "LOCPATH",
						"TERMINFO", "TERMINFO_DIRS" };

	for (size_t i = 0; i < ARRAY_LEN(patterns); i++)
		if (variable_matches(patterns[i], name))
			return true;
	return false;
}

static const char *what_is_passed(struct report *report, const json_t *entry)
{
	const char *name = text_at(entry, "name");

	if (is_terminal_or_locale(name))
		return NULL;
	if (is_inherited(entry))
		return name;
	if (array_has(json_object_get(entry, "list"), HOSTS_ELEMENTS))
		return report_text(report, "part of %s", name);
	return NULL;
}

void tell_environ(struct report *report)
{
	static const char gets[] = "Of your environment it gets only {}.";
	struct tally settings = tally_new("variables");
	json_t *entry;
	size_t i;

	json_array_foreach (json_object_get(report->plan, "environ"), i, entry) {
		const char *name = text_at(entry, "name");
		const char *passed = what_is_passed(report, entry);

		if (passed && is_built_in(entry))
			tally_add(&settings, passed, entry);
		else if (passed)
			report_list(report, SECTION_READS, gets, passed);
		if (is_inherited(entry) && (variable_is_secret(name) || name[0] == '*')) {
			report_list(report, SECTION_RISKS, "It gets the real value of {}.", name);
			report_provides(report, ASSET_TOKENS);
		}
		if (is_code(entry) && !is_built_in(entry))
			report_list(report, SECTION_RISKS,
				    "Programs inside will run or load what they find in {}.", name);
	}
	tally_end(report, &settings, SECTION_READS, gets);
	json_array_foreach (json_object_get(report->plan, "environ"), i, entry)
		if (is_inherited(entry) && is_terminal_or_locale(text_at(entry, "name")))
			report_list(report, SECTION_READS, gets,
				    "the terminal and locale settings");
}
