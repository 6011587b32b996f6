/* A finished plan: its text, its signature, and the keys that make one. */
#ifndef SNUG_SIGN_SIGN_H
#define SNUG_SIGN_SIGN_H

#include "executor/lib/host/hostprog.h"
#include "executor/lib/util/util.h"

/* plan_text.c. The plan as a reviewer reads it, one entry a line. */
char *plan_text(json_t *plan);
/* A path by which a program that this one starts can read the plan, which stays in memory. */
char *plan_in_memory(json_t *plan);
/* What `snugx --verify` says of the plan, for that absolute target. */
struct host_result plan_verify_for(const json_t *plan, const char *target);
/* Becomes snugx. `plan` is signed; its `name`, the directory `start` and `command` may be NULL. */
_Noreturn void plan_run_in(json_t *plan, const char *name, const char *start, bool accepts_grants,
			   char *const command[]);
/* The same for a run that a verb makes for its own ends, and so is not the project's latest. */
_Noreturn void plan_run_for(const char *verb, json_t *plan, const char *start,
			    char *const command[]);

/* sign.c. The bytes that are signed: the plan without its signature, compact and sorted. */
char *plan_canonical(json_t *plan);
/* With the user's own key, made at first use, or through ssh-keygen with `public_key`. */
void plan_sign(json_t *plan, const char *public_key);
/* signing_key.c. Returns "ssh-ed25519 AAAA...". `secret` takes libsodium's 64 bytes. */
char *signing_key_load(unsigned char *secret);
char *base64_of(const void *bytes, size_t length);
/* The same key with its comment, as signer_parse gives them. */
json_t *own_signer(void);
/* An array of those in a file ("-" is stdin). Dies if it holds none. */
json_t *signers_read(const char *file);
/* The one key in such a file. */
char *public_key_read(const char *file);

#endif
