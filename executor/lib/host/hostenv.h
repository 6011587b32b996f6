/* Keeping a sandbox's code out of a host program that an argument or a variable would load it into.
 */
#ifndef SNUG_HOSTENV_H
#define SNUG_HOSTENV_H

#include "executor/lib/util/util.h"

/*
 * The first absolute path in `text` that path_passes_through refuses, or NULL; the caller's to
 * free. `text` is a path, a list of them, an option (--require=PATH, -IPATH) or a command line, in
 * which a path may also start with ~ or $HOME.
 */
char *text_writable_path(const json_t *writable, const char *text);

/* A new array: the names of this process's variables in which text_writable_path finds one. */
json_t *environment_leading_to_writable(const json_t *writable);

#endif
