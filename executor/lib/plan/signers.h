/*
 * The lists of trusted and of revoked signers. A line of trusted_keys is a public key as OpenSSH
 * writes it, perhaps after limits:
 *
 *     for="/home/you/work" until=2031-12-31 ssh-ed25519 AAAA... comment
 *
 * The limits stand first, so a reader that knows none takes the line for no key at all.
 */
#ifndef SNUG_PLAN_SIGNERS_H
#define SNUG_PLAN_SIGNERS_H

#include "executor/lib/util/util.h"

#define USERS_TRUSTED_KEYS "{config}/trusted_keys"
#define SYSTEMS_TRUSTED_KEYS "/etc/snug/trusted_keys"
#define USERS_REVOKED "{config}/revoked"
#define SYSTEMS_REVOKED "/etc/snug/revoked"

/* What stands before the 32 bytes of an Ed25519 key, in the form that is then put into base64. */
#define KEY_HEAD "\0\0\0\013ssh-ed25519\0\0\0\040"

/* The key in a line, `ssh-ed25519 AAAA... comment`, or else NULL. `comment` may be NULL. */
char *public_key_parse(const char *line, char **comment);
/* A new {"key", "comment", "for"?: [directory...], "until"?}; NULL if the line is no such thing. */
json_t *signer_parse(const char *line);
/* Whether the line is neither blank nor a comment. */
bool line_says_something(const char *line);
/* A new array of its lines. */
json_t *text_lines(const char *text);
/* The same for a file; empty if there is no such file. Dies if it cannot be read. */
json_t *list_lines(const char *file);

/*
 * A new object from each revoked key and "sha256:..." digest to the "FILE:LINE" that names it.
 * Dies on a line that names neither, as that may be a revocation with a slip in it.
 */
json_t *revocations(const json_t *variables);

#endif
