/*
 * Which authorities the sandbox's programs trust, and which the sender does. This runs in the
 * monitor before the sandbox starts, and reads no file that a sandbox could have written.
 */
#ifndef SNUG_GATEWAY_TRUST_H
#define SNUG_GATEWAY_TRUST_H

#include "executor/helpers/gateway/gateway.h"
#include "executor/lib/host/inside.h"
#include "executor/lib/net/trust.h"

/* certificates.c. A set of certificates is an object, from each one's DER to its label in PEM. */
#define MAX_TRUST_BYTES ((size_t)4 << 20)

struct certificate {
	struct reader der;
	const char *label;
	void *position;
};

/* Moves `each`, which starts as zeros, to the next of the set. False at the end. */
bool certificates_next(json_t *set, struct certificate *each);
void certificates_add(json_t *set, struct reader der, const char *label);
/* `more` may be NULL. */
void certificates_merge(json_t *set, json_t *more);
/* Only the certificates: such a text may hold a private key too. */
void certificates_add_pem(json_t *set, struct reader pem);
/* The caller's to free. */
char *certificates_as_pem(json_t *set);

/* sources.c. Adds to `set`. Returns NULL, or what is wrong and its cure, to be freed. */
char *certificates_read_file(const struct service *service, const char *path, json_t *set);
/* The sets below are borrowed. */
/* Of the file that `variable` names. NULL, and a warning for each path once, if there are none. */
json_t *certificates_in_file(const struct service *service, const char *path, const char *variable);
/* The same for a directory that `openssl rehash` has prepared. */
json_t *certificates_in_directory(const struct service *service, const char *path,
				  const char *variable);
/* Never NULL. */
json_t *certificates_of_system(const struct service *service);
bool is_systems_directory(const char *path);

/* settings.c */
/* What the server of a secret is verified against. */
struct server_trust {
	json_t *certificates;
	bool has_systems_directory;
};

/* Reads what the host's variables name. Call it once, and before trust_give. */
struct server_trust trust_read(const struct service *service, bool has_secrets);
/* Gives the files and variables. `authority` is a set with the run's own, or NULL. */
void trust_give(struct service *service, json_t *authority);

/* system.c. Fills the plan's copies of the system's files, and adds `authority` if there is one. */
void system_give_files(struct service *service, const struct inside *inside, json_t *authority);

/* java.c. Gives every JVM a store with the run's authority. */
void java_give_store(struct service *service, const struct inside *inside, json_t *authority);

#endif
