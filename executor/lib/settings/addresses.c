/* What a setting's value holds: URLs, paths and the names of variables. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "executor/lib/plan/variables.h"
#include "executor/lib/settings/sift.h"
#include "executor/lib/util/buffer.h"
#include "executor/lib/util/json.h"

#define AFTER_SCHEME "://"
#define BEARER "Bearer "
#define NAME_LETTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_"

static bool has_port_or_no_colon(const char *host, size_t length)
{
	const char *colon = memchr(host, ':', length);

	return !colon || host[0] == '[' ||
	       (colon + 1 < host + length &&
		colon + 1 + strspn(colon + 1, "0123456789") >= host + length);
}

/* How much of a URL, from after its scheme, is the login with its "@". */
static size_t login_length(const char *url, size_t length)
{
	const char *slash = memchr(url, '/', length);
	size_t host = slash ? (size_t)(slash - url) : length;
	const char *end = memrchr(url, '@', host);

	/* A password with a slash in it is a mistake, but still a password. "/@" starts a scope. */
	if (!end && !has_port_or_no_colon(url, host)) {
		const char *first = memchr(url, '@', length);

		end = memrchr(url, '@', length);
		while (end != first && end[-1] == '/')
			end = memrchr(url, '@', (size_t)(end - url));
	}
	return end ? (size_t)(end + 1 - url) : 0;
}

/* A list may part its URLs with spaces, commas or bars. The last two may also be in a password. */
static size_t url_length(const char *url)
{
	const char *next = strstr(url, AFTER_SCHEME);
	size_t length = strcspn(url, " ");

	if (!next || next > url + length)
		return length;
	while (next > url && !strchr(",|", *next))
		next--;
	return next > url ? (size_t)(next - url) : length;
}

char *without_logins(const char *text)
{
	AUTO_BUFFER struct buffer kept = { 0 };

	for (const char *url; (url = strstr(text, AFTER_SCHEME));) {
		const char *query;
		size_t length, login;

		url += strlen(AFTER_SCHEME);
		length = url_length(url);
		/* Everybody logs in to a forge under this name. */
		login = strncmp(url, "git@", strlen("git@")) == 0 ? 0 : login_length(url, length);
		query = memchr(url + login, '?', length - login);
		buffer_add(&kept, text, (size_t)(url - text));
		buffer_add(&kept, url + login, (query ? (size_t)(query - url) : length) - login);
		text = url + length;
	}
	return format("%s%s", buffer_text(&kept), text);
}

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

		if (path && access(path, F_OK) == 0 && !inside_is_same(&sifter->inside, path))
			say(sifter,
			    "%s names %s, which is not there inside; add ro = [\"%s\"] to a profile",
			    key, path, path);
	}
}
