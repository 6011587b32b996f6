/* The links of this host that snugc follows for the user. */
#ifndef SNUG_USER_LINKS_H
#define SNUG_USER_LINKS_H

#include "compiler/profile/compiler.h"

/* What becomes of a host path, given as it is on this host. */
struct followed {
	const char *real;    /* NULL unless it has a link that snugx would not follow */
	const char *refusal; /* NULL if snugc may resolve that link, or else why not */
};
struct followed follow_user_links(struct compiler *c, const char *path, json_t *writable);
/* Whether a link on the way to `path`, which is absolute, lies in that set or the writable list. */
bool has_writable_link(struct compiler *c, const char *path, json_t *writable);
/* A path from the command line, made absolute with no link followed. */
const char *from_here(struct compiler *c, const char *path);
/* The same by way of $PWD, which still has the links that the shell's `cd` followed. */
const char *from_pwd(struct compiler *c, const char *path);
/* Whether `named` leads, at `real`, into or above a store of secrets that it does not name. */
bool leads_to_secrets(struct compiler *c, const char *named, const char *real);

#endif
