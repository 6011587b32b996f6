#include "executor/lib/settings/rules.h"

#include <fnmatch.h>

#include "executor/lib/plan/services.h"
#include "executor/lib/util/buffer.h"
#include "executor/lib/util/entries.h"
#include "executor/lib/util/json.h"

#define MOST_NAMED 8

bool setting_matches(const char *pattern, const char *key)
{
	return fnmatch(pattern, key, FNM_CASEFOLD | FNM_NOESCAPE) == 0;
}

enum treatment setting_rule_for(const struct setting_rule *rules, const char *key)
{
	for (const struct setting_rule *rule = rules; rule->pattern; rule++)
		if (setting_matches(rule->pattern, key))
			return rule->treatment;
	return TREAT_UNKNOWN;
}

bool setting_is_chosen(const json_t *config, const char *choice, const char *key)
{
	json_t *pattern;

	FOR_EACH (pattern, member(config, choice)) {
		if (!json_is_string(pattern))
			die("`%s` must list keys; compile the plan again", choice);
		if (setting_matches(json_string_value(pattern), key))
			return true;
	}
	return false;
}

enum treatment setting_treatment(const struct setting_rule *rules, const json_t *config,
				 const char *key)
{
	enum treatment usual = setting_rule_for(rules, key);

	if (usual == TREAT_SECRET)
		return usual;
	if (setting_is_chosen(config, "omit", key))
		return TREAT_OMITTED;
	return setting_is_chosen(config, "carry", key) ? TREAT_CARRIED : usual;
}

void settings_note(struct service *service, const char *tool, const char *key,
		   enum treatment treatment)
{
	static const char *const words[] = {
		[TREAT_UNKNOWN] = "unknown",	[TREAT_CARRIED] = "carried",
		[TREAT_ANNOUNCED] = "left out", [TREAT_SECRET] = "secret",
		[TREAT_OMITTED] = "omitted",
	};
	AUTO_FREE char *name = format("%s:%s", tool, key);

	if (!member(service->reply, "settings"))
		bytes_put(service->reply, "settings", json_object());
	/* This skips a name that is not UTF-8. */
	json_object_set_new(member(service->reply, "settings"), name,
			    json_string(words[treatment]));
}

bool plan_has_network(const json_t *plan)
{
	return plan_service(plan, "gateway") || !text_is(member(plan, "network"), "mode", "none");
}

void settings_announce(struct grant_site site, const char *tool, json_t *keys)
{
	AUTO_FREE const char **sorted = sorted_keys(keys);
	AUTO_BUFFER struct buffer list = { 0 };
	size_t count = json_object_size(keys);

	if (count == 0)
		return;
	for (size_t i = 0; i < count && i < MOST_NAMED; i++)
		buffer_format(&list, "%s\"%s:%s\"", i ? ", " : "", tool, sorted[i]);
	if (count > MOST_NAMED)
		buffer_format(&list, " and %zu more", count - MOST_NAMED);
	warning("these settings of yours are left out: %s; list each in a profile's settings.carry, "
		"or in settings.omit to hear no more of it",
		buffer_text(&list));
	if (count > MOST_NAMED)
		sorted[MOST_NAMED] = NULL;
	offer_settings(site, "carry", tool, sorted);
}
