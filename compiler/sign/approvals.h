/* What `snugc allow` records. */
#ifndef SNUG_SIGN_APPROVALS_H
#define SNUG_SIGN_APPROVALS_H

#include "compiler/profile/compiler.h"

/* `file` is a profile file given with -f, and `text` what was read from it. */
bool approval_holds(struct compiler *c, const char *file, const char *text, size_t length);
/* Reports an error unless the approval holds. */
void approval_require(struct compiler *c, const char *file, const char *text, size_t length);
/* The same for one of the user's settings, if it lies in a path on the writable list. */
void approval_require_if_writable(struct compiler *c, const char *file, const char *text,
				  size_t length);
void approval_record(struct compiler *c, const char *file, const char *text, size_t length);

#endif
