/* How lowering reads the resolved settings. */
#ifndef SNUG_PROFILE_SETTINGS_H
#define SNUG_PROFILE_SETTINGS_H

#include "compiler/profile/compiler.h"

/* A key's settings, each distinct value once, sorted; NULL if there is none. */
const struct setting *settings(struct compiler *c, const char *key);
/* NOLINTBEGIN(bugprone-macro-parentheses): `item` is a name to declare. */
#define FOR_SETTINGS(item, c, key)                                                                 \
	for (const struct setting *item = settings(c, key); item; item = item->next)
/* NOLINTEND(bugprone-macro-parentheses) */
/* The first one's value if it is a string, or else NULL. */
const char *setting_text(struct compiler *c, const char *key);
/* Whether that string is among the key's values. */
const struct setting *setting_with(struct compiler *c, const char *key, const char *value);
/* The profiles that have the key, if only as an empty list; NULL if none has. */
json_t *askers(struct compiler *c, const char *key);
/* A new sorted array of the profiles in either, each of which may be NULL. */
json_t *from_union(const json_t *a, const json_t *b);
/* ["snug"] */
json_t *from_snug(void);

/* Whether the plan may hold `what`, which only this host knows. If not, reports an error. */
bool may_pin(struct compiler *c, struct location at, const char *what);

#endif
