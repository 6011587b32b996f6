/* Deciding, key by key, which of a tool's settings on the host the sandbox gets. */
#ifndef SNUG_SETTINGS_RULES_H
#define SNUG_SETTINGS_RULES_H

#include "executor/lib/host/grant_command.h"
#include "executor/lib/service/service.h"

enum treatment {
	TREAT_UNKNOWN,	 /* left out without a word, unless a profile asks for it */
	TREAT_CARRIED,	 /* it is data, or it only restricts */
	TREAT_ANNOUNCED, /* left out with a word: it runs a program, or changes the result */
	TREAT_SECRET,	 /* never carried */
	TREAT_OMITTED,	 /* in no table: a profile's settings.omit names it */
};

/* In a pattern, * stands for any text, and case is ignored. */
struct setting_rule {
	const char *pattern;
	enum treatment treatment;
};

bool setting_matches(const char *pattern, const char *key);
/* What the first rule that matches says. A NULL pattern ends the table. */
enum treatment setting_rule_for(const struct setting_rule *rules, const char *key);
/* Whether the service's config lists the key under `choice`, which is "carry" or "omit". */
bool setting_is_chosen(const json_t *config, const char *choice, const char *key);
/* The table's answer, changed by those choices. A secret stays one, and "omit" beats "carry". */
enum treatment setting_treatment(const struct setting_rule *rules, const json_t *config,
				 const char *key);

/* Adds to the reply's "settings", which `snugc why --settings` lists. snugx does not read that. */
void settings_note(struct service *service, const char *tool, const char *key,
		   enum treatment treatment);
/* Whether the sandbox can reach any server, so that a proxy or an authority matters. */
bool plan_has_network(const json_t *plan);
/* Says that the set `keys` was left out, and the cure. Says nothing of an empty set. */
void settings_announce(struct grant_site site, const char *tool, json_t *keys);

#endif
