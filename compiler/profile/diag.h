/* Errors and warnings at their place in a profile, with hints on spelling. */
#ifndef SNUG_PROFILE_DIAG_H
#define SNUG_PROFILE_DIAG_H

#include "compiler/profile/compiler.h"

/*
 * diag.c. With NOWHERE, no file or line is shown. A hint or a note belongs to the error or warning
 * before it. Text is escaped on output.
 */
#define NOWHERE ((struct location){ 0 })
#define DIAGNOSTIC __attribute__((format(printf, 3, 4)))
DIAGNOSTIC void diag_error(struct compiler *c, struct location at, const char *fmt, ...);
DIAGNOSTIC void diag_warning(struct compiler *c, struct location at, const char *fmt, ...);
DIAGNOSTIC void diag_note(struct compiler *c, struct location at, const char *fmt, ...);
__attribute__((format(printf, 2, 3))) void diag_hint(struct compiler *c, const char *fmt, ...);
/* After a hint that gives `lines`, while lowering: the `snugc grant` command that adds them. */
void diag_offer_grant(struct compiler *c, const char *lines);
/* Whether so many errors have been shown that further ones are only counted. */
bool diag_full(const struct compiler *c);

/* spelling.c. Start with { .word = ... }, offer candidates; `best` stays NULL if none is near. */
struct guess {
	const char *word, *best;
	size_t distance;
};
void guess_offer(struct guess *guess, const char *candidate);
/* "did you mean", or else `otherwise` if that is not NULL. */
void guess_hint(struct compiler *c, const struct guess *guess, const char *otherwise);

#endif
