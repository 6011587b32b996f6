/* The host's settings for authorities and proxies, as the compiler and the gateway know them. */
#ifndef SNUG_TRUST_H
#define SNUG_TRUST_H

#include <stdbool.h>

#define TRUST_JAVA_STORE "/snug/cacerts"
#define TRUST_JAVA_OPTION "-Djavax.net.ssl.trustStore=" TRUST_JAVA_STORE

/* Node reads the variables of a proxy only if this one is set. */
#define NODE_USES_PROXY "NODE_USE_ENV_PROXY"

/* The files of certificates that the gateway makes. */
enum trust_file {
	TRUST_BUNDLE, /* for every program */
	TRUST_NAMED,  /* for those that were given a file of their own */
	TRUST_EXTRA,  /* for those that add it to the authorities that they come with */
	TRUST_FILE_COUNT
};

extern const char *const trust_files[TRUST_FILE_COUNT];

struct trust_variable {
	const char *name;
	/* If it names directories: the variable, earlier in the table, that names the file. */
	const char *through;
	enum trust_file file; /* which has its certificates, inside */
	bool is_reserved;     /* beside a secret, no profile may set it */
};

/* Each of these lists ends with NULL. */
extern const struct trust_variable trust_variables[];
/* Variables that hold no path and no login, and go in as they are. */
extern const char *const trust_switches[];
/* Where systems keep their authorities: as PEM, and in p11-kit's format, which GnuTLS may read. */
extern const char *const system_bundles[], *const system_p11_kit_files[];
/* Those that name a proxy, and those that name the hosts that need none. */
extern const char *const proxy_variables[], *const no_proxy_variables[];

#endif
