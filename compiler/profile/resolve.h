/* Joining the selected profiles into one set of settings. */
#ifndef SNUG_PROFILE_RESOLVE_H
#define SNUG_PROFILE_RESOLVE_H

#include "compiler/profile/compiler.h"

void resolve(struct compiler *c);
/* Reports that there is no such profile. */
void unknown_profile(struct compiler *c, struct location at, const char *name);
/* Reports two resolved settings that cannot both hold, at both places. */
void report_disagreement(struct compiler *c, const struct setting *a, const struct setting *b,
			 const char *what);

#endif
