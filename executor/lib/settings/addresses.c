/* What a setting's value holds: paths, and the names of variables. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "executor/lib/plan/variables.h"
#include "executor/lib/settings/sift.h"
#include "executor/lib/util/json.h"

#define BEARER "Bearer "
#define NAME_LETTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_"

/* The name in $NAME, ${NAME} or Maven's ${env.NAME}. Sets *end to what follows the name. */
static char *name_after(const char *dollar, const char **end)
{
	const char *name = dollar + 1 + (dollar[1] == '{');

	if (strncmp(name, "env.", strlen("env.")) == 0)
		name += strlen("env.");
	*end = name + strspn(name, NAME_LETTERS);
	return format("%.*s", (int)(*end - name), name);
}

char *missing_variable(const struct sifter *sifter, const char *text)
{
	while ((text = strchr(text, '$'))) {
		AUTO_FREE char *name = name_after(text, &text);

		if (getenv(name) && !inside_variable(&sifter->inside, name))
			return format("%s", name);
	}
	return NULL;
}

bool is_reference(const struct sifter *sifter, const char *text)
{
	const char *start =
		text + (strncmp(text, BEARER, strlen(BEARER)) == 0 ? strlen(BEARER) : 0);
	const char *end = start;
	AUTO_FREE char *name = start[0] == '$' ? name_after(start, &end) : NULL;

	return name && strcmp(end, start[1] == '{' ? "}" : "") == 0 &&
	       inside_variable(&sifter->inside, name);
}

/* The absolute path that a word of a setting stands for, or NULL. */
static char *path_in(const struct sifter *sifter, const char *word)
{
	static const char *const homes[] = { "~", "$HOME", "${HOME}" };
	const char *url = strstr(word, "file://");

	if (url)
		word = url + strlen("file://");
	for (size_t i = 0; i < ARRAY_LEN(homes); i++)
		if (path_within(word, homes[i]))
			return format("%s%s", variable(sifter->service->variables, "home"),
				      word + strlen(homes[i]));
	return word[0] == '/' ? format("%s", word) : NULL;
}

void announce_hidden_paths(struct sifter *sifter, const char *key, const char *text)
{
	AUTO_FREE char *copy = format("%s", text);
	bool is_one_path = access(text, F_OK) == 0;

	for (char *rest = copy, *word; (word = strsep(&rest, is_one_path ? "" : " ,:|\"'"));) {
		AUTO_FREE char *path = path_in(sifter, word);

		if (path && access(path, F_OK) == 0 && !inside_is_same(&sifter->inside, path) &&
		    say(sifter,
			"%s names %s, which is not there inside; add ro = [\"%s\"] to a profile",
			key, path, path))
			offer_reading(sifter->site, path);
	}
}
