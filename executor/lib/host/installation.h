/* Which directories of the host make up the installation of a tool. For advice only. */
#ifndef SNUG_HOST_INSTALLATION_H
#define SNUG_HOST_INSTALLATION_H

#include "executor/lib/util/util.h"

/* Paths are absolute, and have no link before their last name. Results are the caller's to free. */

char *directory_of(const char *path);
/* The tool's own directory, such as PREFIX for PREFIX/bin or PREFIX/lib; or NULL. */
char *prefix_above(const json_t *variables, const char *directory);
/* The same for a program's file, which may also lie in node_modules, or directly in its prefix. */
char *prefix_of_program(const json_t *variables, const char *file);
/* Whether many tools keep their things in it, as in the home, ~/.local or /srv. */
bool is_shared_directory(const json_t *variables, const char *directory);
/* Whether it lies in or above a store of secrets, or snug's own files. */
bool touches_secrets(const json_t *variables, const char *path);
/*
 * A new array of what to grant for `prefix`: itself, or if it may hold secrets, those of its usual
 * parts that hold none. A part may be a link.
 */
json_t *installation_parts(const json_t *variables, const char *prefix);

#endif
