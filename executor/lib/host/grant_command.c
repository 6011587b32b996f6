/* The command is made from the very lines that the advice shows, so that the two cannot differ. */
#include "executor/lib/host/grant_command.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "executor/lib/plan/variables.h"
#include "executor/lib/util/buffer.h"
#include "executor/lib/util/json.h"

#define AND " and "
#define PLAIN "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+/.,:@"

const struct grant_word grant_words[] = {
	{ "ro", "ro", GRANT_BIND },
	{ "rw", "rw", GRANT_BIND },
	{ "hide", "hide", GRANT_PATH },
	{ "device", "devices", GRANT_PATH },
	{ "optional", "optional", GRANT_PATH },
	{ "path", "environ.merge.PATH", GRANT_PATH },
	{ "path-first", "environ.prepend.PATH", GRANT_PATH },
	{ "host", "allow_hosts", GRANT_TEXT },
	{ "port", "host_ports", GRANT_PORT },
	{ "publish", "publish", GRANT_PORT },
	{ "env", "environ.inherit.", GRANT_VARIABLE },
	{ "env", "environ.sanitise.", GRANT_VARIABLE },
	{ "carry", "settings.carry", GRANT_TEXT },
	{ "omit", "settings.omit", GRANT_TEXT },
	{ 0 },
};

char *bind_spelling(const char *path)
{
	char *spelled = allocate(strlen(path) + 1, 2), *end = spelled;

	for (; *path; path++)
		end = *path == ':' ? stpcpy(end, "::") : mempcpy(end, path, 1);
	return spelled;
}

char *bind_take_path(const char **text)
{
	char *path = allocate(strlen(*text) + 1, 1), *end = path;
	const char *at = *text;

	for (; *at && (*at != ':' || at[1] == ':'); at += *at == ':' ? 2 : 1)
		*end++ = *at;
	*text = at;
	return path;
}

struct grant_site grant_site_of(const json_t *plan, const json_t *variables)
{
	const char *pwd = getenv("PWD");
	const char *below = pwd ? path_within(pwd, variable(variables, "target")) : NULL;
	bool is_set_up = false;
	json_t *name;

	FOR_EACH (name, member(plan, "profiles"))
		is_set_up |= strcmp(json_string_value(name), PROJECT_PROFILE) == 0;
	return (struct grant_site){ variables, !below || (*below && !is_set_up) };
}

static bool is_plain(const char *word)
{
	return *word && !word[strspn(word, PLAIN)];
}

/* fish reads a backslash within single quotes, so that stands outside them, like a quote. */
static bool is_quotable(char byte)
{
	return byte >= ' ' && byte <= '~' && byte != '\'' && byte != '\\';
}

static bool is_past_ascii(char byte)
{
	return (unsigned char)byte > 0x7f;
}

/* Returns false for a word that is empty or has a control character. */
static bool add_word(struct buffer *command, const char *word)
{
	const char *at = word;

	buffer_format(command, " %s", is_plain(word) ? word : "");
	while (!is_plain(word) && *at)
		if (is_quotable(*at)) {
			buffer_add_text(command, "'");
			while (is_quotable(*at))
				buffer_add(command, at++, 1);
			buffer_add_text(command, "'");
		} else if (is_past_ascii(*at)) {
			buffer_add_text(command, "\"$(printf '");
			while (is_past_ascii(*at))
				buffer_format(command, "\\%o", (unsigned char)*at++);
			buffer_add_text(command, "')\"");
		} else if (*at == '\'' || *at == '\\') {
			buffer_format(command, "\\%c", *at++);
		} else {
			return false;
		}
	return *word;
}

static bool add_path(struct buffer *command, struct grant_site site, const char *path)
{
	const char *in_home = path_within(path, variable(site.variables, "home"));

	if (!in_home || !is_plain(in_home))
		return path[0] == '/' && add_word(command, path);
	buffer_format(command, " ~%s", in_home);
	return true;
}

static bool add_spelled_path(struct buffer *command, struct grant_site site, const char *spelled)
{
	bool in_home = spelled[0] == '~';
	AUTO_FREE char *template = format("%s%s", in_home ? "{home}" : "", spelled + in_home);
	AUTO_FREE char *path = is_template(template) ? expand(site.variables, template) : NULL;

	return path && add_path(command, site, path);
}

static bool add_bind(struct buffer *command, struct grant_site site, const char *spelled)
{
	AUTO_FREE char *source = bind_take_path(&spelled);
	AUTO_FREE char *at = NULL;

	if (!add_spelled_path(command, site, source))
		return false;
	if (!*spelled++)
		return true;
	at = bind_take_path(&spelled);
	return add_word(command, "at") && add_spelled_path(command, site, at);
}

static bool add_item(struct buffer *command, struct grant_site site, const struct grant_word *word,
		     const json_t *item)
{
	const char *string = json_string_value(item);

	add_word(command, word->word);
	if (!string) {
		buffer_format(command, " %" JSON_INTEGER_FORMAT, json_integer_value(item));
		return json_is_integer(item);
	}
	if (word->takes == GRANT_BIND)
		return add_bind(command, site, string);
	if (word->takes == GRANT_PATH)
		return add_spelled_path(command, site, string);
	return string[0] != '-' && add_word(command, string);
}

const struct grant_word *grant_word_for(const char *key)
{
	for (const struct grant_word *word = grant_words; word->word; word++)
		if (word->takes == GRANT_VARIABLE ? strncmp(key, word->key, strlen(word->key)) == 0
						  : strcmp(key, word->key) == 0)
			return word;
	return NULL;
}

/* `pair` is "KEY = VALUE". The values of the keys that have a word are JSON too. */
static bool add_pair(struct buffer *command, struct grant_site site, const char *pair)
{
	AUTO_FREE char *key = format("%.*s", (int)strcspn(pair, " "), pair);
	const char *equals = strstr(pair, " = ");
	const struct grant_word *word = grant_word_for(key);
	json_auto_t *value =
		equals ? json_loads(equals + strlen(" = "), JSON_DECODE_ANY, NULL) : NULL;
	bool added = true;
	json_t *item;

	if (!word && strcmp(key, "include") != 0)
		return equals && add_word(command, GRANT_ANY_LINE) && add_word(command, pair);
	if (word && word->takes == GRANT_VARIABLE)
		return add_word(command, word->word) && add_word(command, key + strlen(word->key));
	FOR_EACH (item, value)
		if (word)
			added &= add_item(command, site, word, item);
		else
			added &= json_is_string(item) && add_word(command, json_string_value(item));
	return added && json_array_size(value) > 0;
}

/* Takes the first pair off *lines. A separator within a string is text. */
static char *take_pair(const char **lines)
{
	const char *start = *lines, *at = start;
	bool in_string = false;

	for (; *at && (in_string || (*at != '\n' && strncmp(at, AND, strlen(AND)) != 0)); at++)
		if (*at == '\\' && at[1])
			at++;
		else if (*at == '"')
			in_string = !in_string;
	*lines = at + (*at == ' ' ? strlen(AND) : strspn(at, "\n"));
	return format("%.*s", (int)(at - start), start);
}

static struct buffer start_command(struct grant_site site)
{
	struct buffer command = { 0 };

	buffer_add_text(&command, "snugc grant");
	if (site.is_elsewhere && add_word(&command, "-C") &&
	    !add_path(&command, site, variable(site.variables, "target")))
		command.overflowed = true;
	return command;
}

char *grant_command(struct grant_site site, const char *lines)
{
	AUTO_BUFFER struct buffer command = start_command(site);

	while (*lines) {
		AUTO_FREE char *pair = take_pair(&lines);

		if (!add_pair(&command, site, pair))
			return NULL;
	}
	return command.overflowed ? NULL : format("%s", buffer_text(&command));
}

/* warning() would cut a long command short. The terminal may be in raw mode. */
static void offer(const char *command)
{
	dprintf(STDERR_FILENO, "%s: or run: %s%s\n", program_name, command,
		isatty(STDERR_FILENO) ? "\r" : "");
}

void offer_grant(struct grant_site site, const char *lines)
{
	AUTO_FREE char *command = *lines ? grant_command(site, lines) : NULL;

	if (command)
		offer(command);
}

void offer_reading(struct grant_site site, const char *path)
{
	offer_reading_at(site, path, path);
}

void offer_reading_at(struct grant_site site, const char *path, const char *at)
{
	AUTO_BUFFER struct buffer command = start_command(site);
	bool added = add_word(&command, "ro") && add_path(&command, site, path);

	if (strcmp(path, at) != 0)
		added &= add_word(&command, "at") && add_path(&command, site, at);
	if (added && !command.overflowed)
		offer(buffer_text(&command));
}

void offer_settings(struct grant_site site, const char *word, const char *tool,
		    const char *const keys[])
{
	AUTO_BUFFER struct buffer command = start_command(site);
	bool added = true;

	for (; *keys; keys++) {
		AUTO_FREE char *name = format("%s:%s", tool, *keys);

		added &= add_word(&command, word) && add_word(&command, name);
	}
	if (added && !command.overflowed)
		offer(buffer_text(&command));
}

void offer_omitting(struct grant_site site, const char *tool, const char *key)
{
	offer_settings(site, "omit", tool, (const char *[]){ key, NULL });
}
