/* Stores of secrets: the places where people keep credentials. */
#ifndef SNUG_HOST_STORES_H
#define SNUG_HOST_STORES_H

#include "executor/lib/util/util.h"

/* The usual places, as templates. NULL ends the list. */
extern const char *const secret_stores[];
/* A new set: those as paths of this host, and the ones that a variable such as GNUPGHOME names. */
json_t *named_secret_stores(const json_t *variables);
/* Whether `name` is such a variable. */
bool moves_secret_store(const char *name);
/* A new set: where those, and the links directly in them, really lead. */
json_t *real_secret_stores(const json_t *variables);
/* Whether a path without links lies in one of that last set. */
bool lies_in_secret_store(const json_t *variables, const char *real);

#endif
