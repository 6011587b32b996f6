/* A coding agent's files for one run, made key by key from the host's. */
#ifndef SNUG_AGENT_H
#define SNUG_AGENT_H

#include <time.h>

#include "executor/lib/net/hosts.h"
#include "executor/lib/settings/sift.h"

struct setup {
	struct service *service;
	struct sifter sifter;
	const struct agent *agent;
	char *directory;	/* the agent's, on the host */
	char *inside_directory; /* and in the sandbox */
	/* From the plan. With a placeholder, the gateway reads the real value from `login_file`. */
	const char *login_file, *token_placeholder, *key_placeholder;
	int nesting;
	bool hides_login; /* a hidden login is read only to check where its key would go */
};

/* Each list has words between spaces. */
struct agent {
	const char *name;
	const char *variable, *usual; /* what moves its directory, and where that is otherwise */
	const char *login;	      /* a file in the directory */
	const char *extensions; /* skills, rules and the like: in the directory, or templates */
	const char *vendor_hosts;
	const char *key_headers; /* the headers that carry a key, as a TOML list */
	void (*give_files)(struct setup *setup, const json_t *login);
};

/* claude/ and codex/ */
extern const struct agent claude_agent, codex_agent;

/* files.c. Returned values are the caller's. */
/* NULL if the host's file is absent, and with a warning if it cannot be used. */
char *read_text(const struct setup *setup, const char *directory, const char *name);
/* The same for a file of instructions in the agent's directory. NULL too if the user hides it. */
char *read_instructions(struct setup *setup, const char *name);
json_t *read_json(const struct setup *setup, const char *directory, const char *name);
/*
 * A JSON or TOML file, by its name; empty if it is absent. One that cannot be used may have named a
 * server, and so refuses a run that has a network.
 */
json_t *read_settings(struct setup *setup, const char *path);
/* Whether a path without links lies in or above a store of secrets. */
bool overlaps_secret_store(const struct setup *setup, const char *real);
/* Takes over `value`. */
void give_json(struct setup *setup, const char *at, json_t *value);
/* Copies those of `keys` (NULL ends them) that hold a scalar, or a list or table of scalars. */
void copy_keys(json_t *to, const json_t *from, const char *const keys[]);
/* The object at `key`, borrowed. It is made if `parent` has nothing there, or something else. */
json_t *object_at(json_t *parent, const char *key);
/* Warns if the token has less than an hour left. 0 is a time that is not known. */
void check_expiry(const struct setup *setup, time_t expiry);

/* plan.c: what the plan gives the sandbox. Returned values are borrowed. */
bool is_omitted(const struct setup *setup, const char *key);
/* Whether the sandbox's path `at` leads to the host's file `path`. */
bool shows_file(const struct setup *setup, const char *at, const char *path);
bool is_hidden(const struct setup *setup, const char *at);
/* Whether this helper supplies the file `at`, which is not a template. */
bool supplies_file(const struct setup *setup, const char *at);
/* Whether the variable is set inside. An optional secret whose variable the host lacks is not. */
bool sandbox_has_variable(const struct setup *setup, const char *name);
/* Whether the plan takes the variable from this helper. */
bool supplies_variable(const struct setup *setup, const char *name);
/* The gateway's entries for the secrets; NULL if there are none. */
json_t *plan_secrets(const struct setup *setup);
const json_t *secret_named(const struct setup *setup, const char *name);
/* Whether the secret's value comes from where `key` is kept; see struct endpoint. */
bool secret_reads(const struct setup *setup, const json_t *secret, const json_t *key);
bool is_loopback(const struct host *server);
bool sandbox_reaches(const struct setup *setup, const struct host *server);

/*
 * endpoint.c. A server to which the host's agent sends its requests.
 *
 * A key is an object that says where the host keeps a credential, in the words of a profile's
 * secret: "name", and "from_env", "from_file" with "json_key", or "from_command". Its "setting" is
 * what settings.omit calls it, and "first" is a step that the user must take before masking it.
 */
struct endpoint {
	const char *url;
	const char *setting; /* what chooses it; "" for the vendor's usual one */
	bool is_in_use;	     /* otherwise it is only an alternative, or is overridden */
	bool is_a_profiles;  /* it is used only when that profile of the agent's is chosen */
	bool arrives;	     /* whether the sandbox has that setting */
	json_t *keys;	     /* all that the host's agent could send there */
	json_t *lost_key;    /* the one that it does send, if the sandbox lacks that */
};
/*
 * Refuses the launch if requests or keys would go elsewhere than on the host, and announces what
 * else keeps the endpoint from working.
 */
void check_endpoint(struct setup *setup, const struct endpoint *endpoint);
/* The name of a secret that could take one of `keys` to the agent's vendor, or NULL. */
const char *secret_for_vendor(const struct setup *setup, const json_t *keys);
json_t *key_in_variable(const char *name);
json_t *key_in_file(const char *name, const char *path, const char *json_key);

/* extensions.c. Announces the skills, rules and the like that the sandbox cannot read. */
void announce_missing_extensions(struct setup *setup);
/* Takes a setting of the agent's own sandbox out. With `restricts`, that is announced. */
void drop_for_nesting(struct setup *setup, json_t *settings, const char *key, bool restricts);

/* instructions.c. Gives the file `at`: the user's `own` text, which may be NULL, and then snug's.
 */
void give_instructions(struct setup *setup, const char *at, const char *own);

#endif
