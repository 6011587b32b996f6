/* The helper that writes the sandbox's ~/.gitconfig, key by key, from the host's settings. */
#ifndef SNUG_GITCONFIG_H
#define SNUG_GITCONFIG_H

#include "executor/lib/service/service.h"
#include "executor/lib/settings/rules.h"
#include "executor/lib/util/buffer.h"

/* The plan's config. */
struct config {
	const char *name, *email, *signing_key, *gh_host;
	const char *directory, *common;
	int extract, settings, sign;
};

/* The file that is being written, and the keys that are to be announced. */
struct output {
	struct service *service;
	struct buffer text;
	json_t *left_out;
};

/* host.c. The rest of `text`, if it starts with `prefix`; or else NULL. */
const char *after(const char *text, const char *prefix);
/*
 * What the host's git would use in the target, in its order: a new array of {key, value, origin},
 * whose strings need not be UTF-8. A bare key has no value. `directory` is the target's git
 * directory, which need not exist; `common` holds its config.
 */
json_t *host_settings(const struct service *service, const char *directory, const char *common);

/* table.c */
extern const struct setting_rule git_rules[];
/* Variables that change git's result, and have no key. NULL ends the list. */
extern const char *const git_variables[];

/* carry.c. Writes the entries that go in, and announces those that change the result by staying
 * out. */
void carry_settings(struct output *output, const struct config *config, const json_t *entries);

/* paths.c. Whether the key's value is a path, and so is for carry_path. */
bool names_path(const char *key);
void carry_path(struct output *output, const json_t *entry);

/* urls.c. A copy of a value of `key`, less what may be secret in its URLs. */
char *value_without_login(const char *key, const char *value);
/* Whether a url.BASE.insteadOf leads to the host that the URL named anyway. */
bool rewrite_keeps_host(const char *key, const char *value);

/* write.c. A NULL value writes a bare key. */
void write_entry(struct buffer *text, const char *key, const char *value);

#endif
