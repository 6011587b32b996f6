/* The variables that a plan's templates name. Returned strings are the caller's to free. */
#ifndef SNUG_PLAN_VARIABLES_H
#define SNUG_PLAN_VARIABLES_H

#include "executor/lib/util/util.h"

/* Each key of the user's file replaces that of the machine's. */
#define PREFERENCES "{config}/config.toml"
#define SYSTEM_PREFERENCES "/etc/snug/config.toml"
/* Where throw-away layers are kept if the kernel cannot keep them in memory. */
#define SCRATCH_STORE "{data}/scratch"
/*
 * Directories of findings, each removed when it is empty. A moved path concerns every project that
 * is shown it, so those records are shared.
 */
#define WATCH_RECORDS "{store}/guard/records"
#define MOVED_RECORDS "{data}/guard/records"

/* A new object with the caller's "home" (resolved), and snug's "config", "state" and "data". */
json_t *user_variables(void);
/* Borrowed from `variables`; NULL if it is not bound. */
const char *variable(const json_t *variables, const char *name);
void bind_variable(json_t *variables, const char *name, const char *value);
/* Replaces each {name} once, and {{ with {. Dies on a name that is not bound. */
char *expand(const json_t *variables, const char *template);
/* Whether expand can take it at a launch, which binds each variable that a plan may name. */
bool is_template(const char *text);
/* Whether it starts with a variable that holds the path of a directory. */
bool starts_with_directory(const char *template);

/* target.c */
char *sha256_hex(const char *text);
/* Binds "name" to what --name gave, or for NULL to "". Dies if that is no name for a run. */
void bind_name(json_t *variables, const char *name);
/* Binds "target", a resolved path, and "store", the directory kept for that target. */
void bind_target(json_t *variables, const char *target);

#endif
