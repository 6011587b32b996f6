/* Compares keys, however a tool spells them. */
#include <string.h>

#include "executor/lib/settings/rules.h"
#include "executor/lib/settings/sift.h"
#include "executor/lib/util/json.h"

json_t *words_of(const char *list)
{
	AUTO_FREE char *copy = format("%s", list ? list : "");
	json_t *words = json_array();

	for (char *rest = copy, *word; (word = strsep(&rest, " "));)
		if (*word)
			append(words, json_string_nocheck(word));
	return words;
}

struct name plain_name(const char *key)
{
	return (struct name){ .whole = key, .key = key };
}

static char *without(const char *separators, const char *key)
{
	char *bare = allocate(strlen(key) + 1, 1), *end = bare;

	for (; *key; key++)
		if (!strchr(separators, *key))
			*end++ = *key;
	return bare;
}

static bool matches_any(struct name name, const json_t *patterns)
{
	const char *separators = name.is_variable ? "-_." : "-_";
	AUTO_FREE char *whole = without(separators, name.whole);
	AUTO_FREE char *key = without(separators, name.key);
	json_t *pattern;

	FOR_EACH (pattern, patterns) {
		AUTO_FREE char *bare = NULL;

		if (!json_is_string(pattern))
			die("cannot understand the plan's choice of settings; compile the plan again");
		bare = without(separators, json_string_value(pattern));
		if (setting_matches(bare, key) || setting_matches(bare, whole))
			return true;
	}
	return false;
}

bool name_is_among(struct name name, const char *list)
{
	json_auto_t *patterns = words_of(list);

	return matches_any(name, patterns);
}

bool name_is_chosen(const struct sifter *sifter, const char *choice, struct name name)
{
	return matches_any(name, member(sifter->choices, choice));
}
