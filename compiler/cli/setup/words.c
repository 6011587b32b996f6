/* The words of `snugc grant`, as lines of a profile. */
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "compiler/changes/changes.h"
#include "compiler/cli/cli.h"
#include "compiler/cli/setup/setup.h"
#include "compiler/profile/keys.h"
#include "compiler/profile/load.h"
#include "compiler/profile/variables.h"
#include "executor/lib/util/json.h"
#include "grammar/json.h"

#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"

/* No link is followed here. The compiler judges each one, in every run. */
static const char *absolute(struct compiler *c, const char *word)
{
	AUTO_FREE char *here = getcwd(NULL, 0), *path = NULL;
	struct stat status;

	if (path_within(word, "~") && lstat("~", &status) == 0)
		usage_error(
			"there is a file named ~ here: write ./~ for it, or $HOME for your home");
	if (path_within(word, "~"))
		word = arena_format(&c->arena, "%s%s", on_host(c, "{home}"), word + 1);
	if (!here && word[0] != '/')
		die("cannot tell the current directory: %m; give an absolute path");
	path = path_plain(here, word);
	if (!fits_in_plan(path, false))
		die("the path %s holds a control character, or is not UTF-8; rename it", path);
	return arena_format(&c->arena, "%s", path);
}

/* As a person would write it in a profile, with each character standing for itself. */
static const char *spelled(struct compiler *c, const struct grant_word *word, const char *path)
{
	const char *template = template_for(c, path), *in_home = path_within(template, "{home}");
	AUTO_FREE char *bind = word->takes == GRANT_BIND ? bind_spelling(template) : NULL;

	return arena_format(&c->arena, "%s%s", in_home ? "~" : "",
			    (bind ? bind : template) + (in_home ? strlen("{home}") : 0));
}

/* Steps over "at PATH" too. */
static void read_path_words(struct compiler *c, const struct grant_word *word, char ***next,
			    struct wanted *wanted)
{
	char **rest = *next;
	const char *text;

	wanted->path = absolute(c, rest[0]);
	text = spelled(c, word, wanted->path);
	if (word->takes == GRANT_BIND && rest[1] && strcmp(rest[1], "at") == 0) {
		if (!rest[2] || !*rest[2])
			usage_error("at needs the path in the sandbox");
		text = arena_format(&c->arena, "%s:%s", text,
				    spelled(c, word, absolute(c, rest[2])));
		*next += 2;
	}
	wanted->line.value = json_string(text);
}

/* A search path goes in cut to what is granted. */
static struct setup_line variable_line(struct compiler *c, const char *name)
{
	size_t length = strspn(name, NAME_CHARACTERS);
	const char *how = variable_traits(name) & VARIABLE_LIST ? "sanitise" : "inherit";

	if (!length || (name[length] && strcmp(name + length, "*") != 0))
		usage_error("env takes a variable's name, and no value");
	return (struct setup_line){
		arena_format(&c->arena, name[length] ? "environ.%s.\"%s\"" : "environ.%s.%s", how,
			     name),
		json_true(), .form = LINE_WHOLE
	};
}

static json_t *port_value(const char *text)
{
	bool is_number = strlen(text) <= strlen("65535") && !text[strspn(text, "0123456789")];

	return is_number ? json_integer(strtol(text, NULL, 10)) : json_string(text);
}

/* Steps to the word that follows one of grant's own. */
static const char *take_value(char ***next)
{
	const char *word = **next, *text = *++*next;

	if (!text || !*text)
		usage_error("%s needs a value; for a profile of that name, write \"%s,\"", word,
			    word);
	if (!fits_in_plan(text, false))
		die("\"%s\" holds a control character, or is not UTF-8; no profile can name it",
		    text);
	return text;
}

static struct wanted read_pair(struct compiler *c, const struct grant_word *word, char ***next)
{
	struct wanted wanted = { .word = word, .line.key = word->key };
	const char *text = take_value(next);

	if (word->takes == GRANT_BIND || word->takes == GRANT_PATH)
		read_path_words(c, word, next, &wanted);
	else if (word->takes == GRANT_VARIABLE)
		wanted.line = variable_line(c, text);
	else
		wanted.line.value =
			word->takes == GRANT_PORT ? port_value(text) : json_string(text);
	wanted.text = text;
	return wanted;
}

static const struct grant_word *word_named(const char *name)
{
	for (const struct grant_word *word = grant_words; word->word; word++)
		if (strcmp(word->word, name) == 0)
			return word;
	return NULL;
}

/* This and the functions below return the new end of the list. */
static struct wanted **add_wanted(struct compiler *c, struct wanted **end, struct wanted wanted)
{
	*end = arena_alloc(&c->arena, sizeof(**end));
	**end = wanted;
	return &(*end)->next;
}

static struct wanted **read_profiles(struct compiler *c, char *names, struct wanted **end)
{
	if (!names[strspn(names, ", ")])
		usage_error("a profile's name is empty");
	for (const char *name; (name = strsep(&names, ", "));) {
		if (!*name)
			continue;
		if (!is_profile_name(name))
			usage_error(
				"\"%s\" is no profile's name; a path goes after ro or rw, and a "
				"host after host",
				name);
		end = add_wanted(
			c, end,
			(struct wanted){ .line = { "include", .value = json_string(name) } });
	}
	return end;
}

/* `pair` is one part of a dotted key. */
static const char *key_part(struct compiler *c, const struct toml_node *pair)
{
	size_t length = strspn(pair->key, NAME_CHARACTERS "-");

	if (!pair->key_length || strcspn(pair->key, ".\"\\") != pair->key_length ||
	    !fits_in_plan(pair->key, false))
		usage_error("line cannot write the key \"%s\"; edit the set-up by hand", pair->key);
	return arena_format(&c->arena, length == pair->key_length ? "%s" : "\"%s\"", pair->key);
}

/* Other arrays, such as a command's words, are one value. */
static bool is_list(const char *name)
{
	const struct key *key = key_find(name);

	return (key && key->shape == SHAPE_LIST) ||
	       fnmatch("environ.@(merge|prepend).*", name, FNM_EXTMATCH) == 0;
}

/* A key that has a word goes through that word, which knows what to warn of. */
static struct wanted **read_any_line(struct compiler *c, const char *text, struct wanted **end)
{
	const struct toml_node *root = load_toml(c, "the line", text, strlen(text)), *pair;
	const struct grant_word *word;
	struct wanted wanted = { 0 };
	json_t *value, *item;
	const char *key;

	if (!root)
		finish(EXIT_POLICY);
	pair = root->first;
	if (!pair || text[strspn(text, " ")] == '[')
		usage_error("line takes one line of a profile, as in 'network = \"egress\"'");
	for (key = key_part(c, pair); pair->type == TOML_TABLE && !pair->end; pair = pair->first)
		key = arena_format(&c->arena, "%s.%s", key, key_part(c, pair->first));
	word = grant_word_for(key);
	if (word)
		usage_error("for %s, write `snugc grant %s ...`", key, word->word);
	value = toml_node_to_json(pair);
	if (!value || strstr(text, "\\u0000") || strstr(text, "\\U00000000"))
		usage_error("no key of a profile takes that value");
	wanted.line = (struct setup_line){ key, value, .form = LINE_WHOLE };
	if (!is_list(key) || json_array_size(value) == 0)
		return add_wanted(c, end, wanted);
	FOR_EACH (item, value) {
		wanted.line = (struct setup_line){ key, item, .form = LINE_LITERAL_ITEM };
		end = add_wanted(c, end, wanted);
	}
	return end;
}

struct wanted *read_grant_words(struct compiler *c, char **words)
{
	struct wanted *list = NULL, **end = &list;

	for (; *words; words++) {
		const struct grant_word *word = word_named(*words);

		if (word)
			end = add_wanted(c, end, read_pair(c, word, &words));
		else if (strcmp(*words, GRANT_ANY_LINE) == 0)
			end = read_any_line(c, take_value(&words), end);
		else
			end = read_profiles(c, *words, end);
	}
	return list;
}
