/*
 * Questions about one path, variable or command. Unlike the other reports, these look at the host
 * too: where its links lead, and what is on its PATH. Paths are absolute.
 */
#ifndef SNUG_WHY_H
#define SNUG_WHY_H

#include "compiler/report/model.h"
#include "executor/lib/host/executable.h"
#include "executor/lib/host/needs.h"

/* lookup.c. Where a path leads inside the sandbox, which follows the links that it can see. */
struct lookup {
	const char *path;
	bool followed;	 /* whether a link was on the way */
	bool by_pattern; /* whether a restriction with wildcards decides it */
	struct access access;
};

struct lookup look_up(struct report *report, const char *path);
/* Whether the sandbox has something of its own there: a generated file, a cache, /proc. */
bool is_sandboxs_own(const struct lookup *lookup);
/* The host's path behind a lookup, or its own path if there is none. */
const char *host_side(struct report *report, const struct lookup *lookup);

/* suggest_grant.c. The narrowest grant that would give a path. */
struct wish {
	const char *key;  /* "ro", "rw" or "devices"; NULL if no grant would do */
	const char *path; /* the host's */
	const char *link; /* if set, the sandbox also needs a link here that leads to `path` */
};

struct wish wish_for(struct report *report, const struct lookup *lookup, bool to_write);
/* A path as a profile spells it, without quotes; NULL if no profile can. */
const char *profile_path(struct report *report, const char *path);
/* The same for the target of a `symlink`. */
const char *profile_link_target(struct report *report, const char *path);
/* Text as a TOML string. */
const char *toml_quoted(struct report *report, const char *text);
const char *wish_lines(struct report *report, const struct wish *wish);
/* The `snugc grant` command that adds `lines`; NULL if there is none, or if `lines` is NULL. */
const char *command_for_lines(struct report *report, const char *lines);
/* The built-in profile that grants a path or a directory close above it, or NULL. */
const char *builtin_granting(struct report *report, const char *path);

/* suggest_program.c. What the plan lacks for the host's `program`; see needs_of. */
struct needs program_needs(struct report *report, const char *program, bool by_name);
/* Whether a profile can name each of those paths, and no restriction stands in the way. */
bool can_be_granted(struct report *report, const struct needs *needs);
/* "HOST:/snug/bin/NAME", if one file on PATH is all that is needed; or else NULL. */
const char *bind_for_command(struct report *report, const struct needs *needs, const char *program);
/* NULL if nothing is lacking, or if no profile can grant it. */
const char *program_lines(struct report *report, const char *program, bool by_name);

/* secrets.c. What may hold secrets at, above or in a path, as people read it; or NULL. */
const char *suspected_store(struct report *report, const char *path);

/* answers.c */
struct answer why_path(struct report *report, const char *path, bool to_write);
struct answer why_variable(struct report *report, const char *name);

/* command.c. `name` is as the sandbox would start it: a bare name, or a path from the target. */
struct answer why_command(struct report *report, const char *name);
/* Where a bare name is on the host's PATH, or on the sandbox's; NULL if it is not. */
const char *command_on_host(struct report *report, const char *name);
const char *command_inside(struct report *report, const char *name);

#endif
