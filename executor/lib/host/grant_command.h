/* The `snugc grant` command that goes with each piece of advice on what to add to a profile. */
#ifndef SNUG_HOST_GRANT_COMMAND_H
#define SNUG_HOST_GRANT_COMMAND_H

#include "executor/lib/util/util.h"

/* The profile of a project's set-up. No other profile's name can have an underscore. */
#define PROJECT_PROFILE "this_project"

/* A word of the command, and the key that it writes. A NULL word ends the table. */
struct grant_word {
	const char *word, *key;
	enum { GRANT_BIND, GRANT_PATH, GRANT_TEXT, GRANT_PORT, GRANT_VARIABLE } takes;
};
extern const struct grant_word grant_words[];
/* NULL if the key has no word. Such a key is given in TOML, after GRANT_ANY_LINE. */
const struct grant_word *grant_word_for(const char *key);
#define GRANT_ANY_LINE "line"

/* Where the command will be typed. */
struct grant_site {
	const json_t *variables;
	bool is_elsewhere; /* so the command has to name the target */
};
/* Reads $PWD, and borrows `variables`. */
struct grant_site grant_site_of(const json_t *plan, const json_t *variables);

/*
 * The command that adds `lines`: TOML pairs, with a newline or " and " between them. It is
 * printable ASCII, and means the same in sh, bash, zsh and fish. NULL if no command adds all of
 * them.
 */
char *grant_command(struct grant_site site, const char *lines);
/* Prints that command, if there is one, as the line after a warning. */
void offer_grant(struct grant_site site, const char *lines);
/* The same for `ro` on one path of the host. */
void offer_reading(struct grant_site site, const char *path);
/* The same, to show it at another path. */
void offer_reading_at(struct grant_site site, const char *path, const char *at);
/* The same for `carry` or `omit`, as `word` says, on some of a tool's settings. NULL ends `keys`.
 */
void offer_settings(struct grant_site site, const char *word, const char *tool,
		    const char *const keys[]);
void offer_omitting(struct grant_site site, const char *tool, const char *key);

/* A path as `ro` and `rw` spell it, with each colon doubled. The caller's to free. */
char *bind_spelling(const char *path);
/* The reverse, for the path that *text starts with. Leaves *text at the end or at a single colon.
 */
char *bind_take_path(const char **text);

#endif
