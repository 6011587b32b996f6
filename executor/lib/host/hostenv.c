/*
 * Every interpreter has its own variables that load code, and no list of them is complete. So a
 * variable is judged by its value, whatever its name.
 */
#include <ctype.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "executor/lib/host/hostenv.h"
#include "executor/lib/host/hostfile.h"
#include "executor/lib/util/json.h"

#define SEPARATORS " \t\r\n:;,=\"'`()<>|&@"

/* Whether the slash at `at` begins a word, or follows an option of letters as in -I/usr/include. */
static bool starts_path(const char *text, const char *at)
{
	const char *word = at;

	while (word > text && isalpha((unsigned char)word[-1]))
		word--;
	if (word < at && word > text && word[-1] == '-')
		at = word - 1;
	return at == text || strchr(SEPARATORS, at[-1]);
}

/* A separator may also be part of a name, so the path is tried up to each one. */
static char *writable_path_at(const json_t *writable, const char *start)
{
	for (size_t length = 0; start[length] && length < PATH_MAX;) {
		AUTO_FREE char *path = NULL;
		AUTO_FREE char *parent = NULL;

		length += 1 + strcspn(start + length + 1, SEPARATORS);
		path = format("%.*s", (int)length, start);
		if (path_passes_through(writable, path))
			return format("%s", path);
		/* Below a directory that is absent, a longer path can lead nowhere. */
		parent = format("%.*s", (int)(basename(path) - path), path);
		if (access(parent, F_OK) < 0)
			break;
	}
	return NULL;
}

/* Whether the slash at `at` follows one of a shell's names for the home. */
static bool follows_home(const char *text, const char *at)
{
	static const char *const names[] = { "~", "$HOME", "${HOME}", "$HOME\"", "${HOME}\"" };

	for (size_t i = 0; i < ARRAY_LEN(names); i++) {
		size_t length = strlen(names[i]);

		if ((size_t)(at - text) >= length && strncmp(at - length, names[i], length) == 0)
			return true;
	}
	return false;
}

char *text_writable_path(const json_t *writable, const char *text)
{
	const char *home = getenv("HOME");

	for (const char *at = strchr(text, '/'); at; at = strchr(at + 1, '/')) {
		AUTO_FREE char *in_home =
			home && follows_home(text, at) ? format("%s%s", home, at) : NULL;
		char *path = NULL;

		if (in_home || starts_path(text, at))
			path = writable_path_at(writable, in_home ? in_home : at);
		if (path)
			return path;
	}
	return NULL;
}

json_t *environment_leading_to_writable(const json_t *writable)
{
	json_t *names = json_array();

	for (char **entry = environ; *entry; entry++) {
		const char *equals = strchr(*entry, '=');
		AUTO_FREE char *path = equals ? text_writable_path(writable, equals + 1) : NULL;

		if (path)
			append(names, json_stringn_nocheck(*entry, (size_t)(equals - *entry)));
	}
	return names;
}
