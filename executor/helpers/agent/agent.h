/* A coding agent's files for one run, made from a few harmless parts of the host's. */
#ifndef SNUG_AGENT_H
#define SNUG_AGENT_H

#include <time.h>

#include "executor/lib/service/service.h"

struct setup {
	struct service *service;
	const struct agent *agent;
	char *directory; /* the host's */
	/* From the plan. With a placeholder, the gateway reads the real value from `login_file`. */
	const char *login_file, *token_placeholder, *key_placeholder;
	int nesting;
};

struct agent {
	const char *name;
	const char *variable, *usual; /* what moves its directory, and where that is otherwise */
	const char *login;	      /* a file in the directory */
	void (*give_files)(struct setup *setup, const json_t *login);
};

/* claude.c and codex.c */
void claude_give_files(struct setup *setup, const json_t *login);
void codex_give_files(struct setup *setup, const json_t *login);

/* What these three return is the caller's. `host` may be NULL, or of any shape. */
json_t *claude_settings(const json_t *host);
/* NULL if `text` is not TOML. */
char *codex_settings(const char *text, const char *target, bool nesting);
/* The claims of a JSON web token, unverified; NULL if it is none. */
json_t *token_claims(const char *token);

/* files.c. NULL if the host's file is absent, and with a warning if it cannot be used. */
char *read_text(const struct setup *setup, const char *directory, const char *name);
json_t *read_json(const struct setup *setup, const char *directory, const char *name);
/* Takes over `value`. */
void give_json(struct setup *setup, const char *at, json_t *value);
/* Copies those of `keys` (NULL ends them) whose value is no deeper than a list or table of scalars.
 */
void copy_keys(json_t *to, const json_t *from, const char *const keys[]);
/* Warns if the token has less than an hour left. 0 is a time that is not known. */
void check_expiry(const struct setup *setup, time_t expiry);

/* instructions.c. Markdown for the agent to read, which is the caller's. */
char *instructions(const struct setup *setup);

#endif
