/* Checking a server's signature, with OpenSSL. */
#ifndef SNUG_SSH_HOSTKEY_H
#define SNUG_SSH_HOSTKEY_H

#include "executor/lib/util/reader.h"

/* Keeps OpenSSL from looking for files later. Call it before confine. */
void host_key_prepare(void);
/* Key and signature are in ssh's wire form: Ed25519, ECDSA, or RSA with SHA-2. */
bool host_key_signed(struct reader key, struct reader signature, struct reader data);

#endif
