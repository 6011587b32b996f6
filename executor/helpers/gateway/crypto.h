/* For the sources that call OpenSSL. */
#ifndef SNUG_GATEWAY_CRYPTO_H
#define SNUG_GATEWAY_CRYPTO_H

#include <openssl/err.h>

#include "executor/lib/util/util.h"

/* Dies with OpenSSL's reason, unless `succeeded`. */
static inline void need_openssl(bool succeeded)
{
	if (!succeeded)
		die("OpenSSL failed: %s; check its configuration on the host",
		    ERR_error_string(ERR_get_error(), NULL));
}

#endif
