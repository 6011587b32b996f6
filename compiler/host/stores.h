/* Stores of secrets. */
#ifndef SNUG_HOST_STORES_H
#define SNUG_HOST_STORES_H

#include "executor/lib/util/util.h"

/* Where people keep credentials, as templates; NULL ends the list. */
extern const char *const secret_stores[];
/* A new set: where those really are on this host, after links and variables such as GNUPGHOME. */
json_t *real_secret_stores(const json_t *variables);

#endif
