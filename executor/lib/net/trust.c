#include "executor/lib/net/trust.h"

#include <stddef.h>

#include "executor/lib/net/hosts.h"

const char *const trust_files[TRUST_FILE_COUNT] = {
	[TRUST_BUNDLE] = GATEWAY_CA_BUNDLE,
	[TRUST_NAMED] = "/snug/ca/named.pem",
	[TRUST_EXTRA] = GATEWAY_CA_EXTRA,
};

/* clang-format off */
const struct trust_variable trust_variables[] = {
	{ "SSL_CERT_FILE", NULL, TRUST_BUNDLE, true },
	{ "SSL_CERT_DIR", "SSL_CERT_FILE", TRUST_BUNDLE, false },
	{ "AWS_CA_BUNDLE", NULL, TRUST_NAMED, false },
	{ "CARGO_HTTP_CAINFO", NULL, TRUST_NAMED, true },
	{ "CLOUDSDK_CORE_CUSTOM_CA_CERTS_FILE", NULL, TRUST_NAMED, false },
	{ "CURL_CA_BUNDLE", NULL, TRUST_NAMED, true },
	{ "GIT_SSL_CAINFO", NULL, TRUST_NAMED, true },
	{ "GIT_SSL_CAPATH", "GIT_SSL_CAINFO", TRUST_NAMED, false },
	{ "GRPC_DEFAULT_SSL_ROOTS_FILE_PATH", NULL, TRUST_NAMED, false },
	{ "HTTPLIB2_CA_CERTS", NULL, TRUST_NAMED, false },
	{ "NIX_SSL_CERT_FILE", NULL, TRUST_NAMED, false },
	{ "PERL_LWP_SSL_CA_FILE", NULL, TRUST_NAMED, false },
	{ "PIP_CERT", NULL, TRUST_NAMED, true },
	{ "REQUESTS_CA_BUNDLE", NULL, TRUST_NAMED, true },
	{ "DENO_CERT", NULL, TRUST_EXTRA, false },
	{ "NODE_EXTRA_CA_CERTS", NULL, TRUST_EXTRA, true },
	{ 0 },
};

const char *const trust_switches[] = { "NODE_USE_SYSTEM_CA", NULL };

const char *const system_bundles[] = {
	"/etc/ssl/certs/ca-certificates.crt",			/* Debian, Ubuntu, Alpine, NixOS */
	"/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem",	/* Fedora, RHEL */
	"/etc/ca-certificates/extracted/tls-ca-bundle.pem",	/* Arch */
	"/var/lib/ca-certificates/ca-bundle.pem",		/* SUSE */
	NULL,
};

const char *const system_p11_kit_files[] = {
	"/usr/share/pki/ca-trust-source/ca-bundle.trust.p11-kit",	/* Fedora, RHEL */
	"/usr/share/ca-certificates/trust-source/mozilla.trust.p11-kit",	/* Arch */
	NULL,
};

const char *const proxy_variables[] = {
	"https_proxy", "HTTPS_PROXY", "http_proxy", "HTTP_PROXY", "all_proxy", "ALL_PROXY", NULL,
};
/* clang-format on */

const char *const no_proxy_variables[] = { "no_proxy", "NO_PROXY", NULL };
