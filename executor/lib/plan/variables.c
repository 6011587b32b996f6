#include <pwd.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "executor/lib/plan/variables.h"

const char *variable(const json_t *variables, const char *name)
{
	return json_string_value(json_object_get(variables, name));
}

void bind_variable(json_t *variables, const char *name, const char *value)
{
	if (json_object_set_new(variables, name, json_string(value)) < 0)
		die("the %s, %s, is not UTF-8; rename it", name, value);
}

static void bind_directory(json_t *variables, const char *name, const char *xdg, const char *usual)
{
	const char *base = getenv(xdg);
	AUTO_FREE char *path = base && base[0] == '/'
				       ? format("%s/snug", base)
				       : format("%s/%s/snug", variable(variables, "home"), usual);

	bind_variable(variables, name, path);
}

json_t *user_variables(void)
{
	json_t *variables = json_object();
	const char *home = getenv("HOME");
	const struct passwd *account = home && *home ? NULL : getpwuid(getuid());
	AUTO_FREE char *real = NULL;

	home = account ? account->pw_dir : home;
	if (!home || home[0] != '/')
		die("there is no home directory; set HOME to an absolute path");
	real = realpath(home, NULL);
	bind_variable(variables, "home", real ? real : home);
	bind_directory(variables, "config", "XDG_CONFIG_HOME", ".config");
	bind_directory(variables, "state", "XDG_STATE_HOME", ".local/state");
	bind_directory(variables, "data", "XDG_DATA_HOME", ".local/share");
	return variables;
}

/* The length of the first of `names` that `text` starts with, or 0. */
static size_t leading(const char *text, const char *const names[])
{
	for (; *names; names++)
		if (strncmp(text, *names, strlen(*names)) == 0)
			return strlen(*names);
	return 0;
}

static const char *const directories[] = { "{home}", "{target}", "{config}", "{state}",
					   "{data}", "{store}",	 NULL };
static const char *const words[] = { "{{", "{user}", "{group}", "{uid}", "{gid}", "{shell}", NULL };

bool starts_with_directory(const char *template)
{
	return leading(template, directories) > 0;
}

bool is_template(const char *text)
{
	while ((text = strchr(text, '{'))) {
		size_t length = leading(text, directories) + leading(text, words);

		if (length == 0)
			return false;
		text += length;
	}
	return true;
}

char *expand(const json_t *variables, const char *template)
{
	char *text = NULL;
	size_t size = 0;
	FILE *out = open_memstream(&text, &size);

	for (const char *c = template; out && *c; c++) {
		size_t length = *c == '{' ? strcspn(c + 1, "{}") : 0;
		const json_t *value = length ? json_object_getn(variables, c + 1, length) : NULL;

		if (*c != '{' || c[1] == '{') {
			fputc(*c, out);
			c += *c == '{';
		} else if (value && c[length + 1] == '}') {
			fputs(json_string_value(value), out);
			c += length + 1;
		} else {
			die("the plan names an unknown variable in %s; compile it again", template);
		}
	}
	if (!out || fclose(out) != 0 || !text)
		die("out of memory");
	return text;
}
