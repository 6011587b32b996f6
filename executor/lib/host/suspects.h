/* Files that may hold a secret, going by their names and modes. These guesses are for advice. */
#ifndef SNUG_HOST_SUSPECTS_H
#define SNUG_HOST_SUSPECTS_H

#include "executor/lib/util/util.h"

/* `name` is absolute, or an entry of `directory`. */
bool is_secret_entry(int directory, const char *name);
/* Whether the directory has such an entry. It looks no deeper. */
bool holds_secret_entry(const char *path);
/* Whether a directory on the way is called "secrets", ".ssh" or the like. */
bool lies_in_secret_directory(const char *path);

#endif
