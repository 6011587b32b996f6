/*
 * An approval is a file of snug's state, named for another file's path, that holds the digest of
 * what the user has read there. Returned strings are the caller's to free.
 */
#ifndef SNUG_HOST_APPROVALS_H
#define SNUG_HOST_APPROVALS_H

#include "executor/lib/util/util.h"

#define APPROVALS "{state}/approvals"

/* The name under which an absolute path is approved. `projects` is a set of directories, or NULL.
 */
char *approval_name(const json_t *variables, json_t *projects, const char *path);
/* Where the approval for that name is kept. */
char *approval_file(const json_t *variables, const char *name);
/* What it holds for that content. */
char *approval_text(const char *content, size_t length);
bool approval_is_stored(const json_t *variables, const char *name, const char *content,
			size_t length);
/* Whether one of the user's settings lies where a sandbox could have written it. */
bool setting_needs_approval(const json_t *variables, const char *file);

#endif
