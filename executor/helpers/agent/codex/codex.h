/* Codex. Returned values are the caller's. */
#ifndef SNUG_AGENT_CODEX_H
#define SNUG_AGENT_CODEX_H

#include "executor/helpers/agent/agent.h"

/* settings.c. What the sandbox gets of a profile's file, or of hooks.json. */
json_t *codex_sift(struct setup *setup, json_t *host);
/* The same for config.toml, with what Codex needs in a sandbox. */
json_t *codex_settings(struct setup *setup, json_t *host);
void codex_give_variables(struct setup *setup);
/* Announces the settings that need Codex's own sandbox, and takes them out. */
void codex_drop_sandbox(struct setup *setup, json_t *settings);

/* endpoints.c. One way to start Codex, with its files of settings laid over one another. */
struct codex_start {
	const json_t *host, *inside; /* the settings */
	const json_t *login;	     /* auth.json */
	const json_t *dotenv;	     /* the variables in .env */
	const char *profile;	     /* NULL for the usual start */
};
void codex_check_endpoint(struct setup *setup, const struct codex_start *start);
/* The variables that the host's .env sets. */
json_t *codex_dotenv(struct setup *setup);

/* login.c */
bool codex_logs_in_by_key(const json_t *login);
void codex_give_login(struct setup *setup, const json_t *host);
/* The claims of a JSON web token, unverified; NULL if it is none. */
json_t *token_claims(const char *token);

#endif
