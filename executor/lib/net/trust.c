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
	{ "SSL_CERT_FILE", TRUST_BUNDLE, NULL, true },
	{ "SSL_CERT_DIR", TRUST_BUNDLE, "SSL_CERT_FILE", false },
	{ "AWS_CA_BUNDLE", TRUST_NAMED, NULL, false },
	{ "CARGO_HTTP_CAINFO", TRUST_NAMED, NULL, true },
	{ "CLOUDSDK_CORE_CUSTOM_CA_CERTS_FILE", TRUST_NAMED, NULL, false },
	{ "CURL_CA_BUNDLE", TRUST_NAMED, NULL, true },
	{ "GIT_SSL_CAINFO", TRUST_NAMED, NULL, true },
	{ "GIT_SSL_CAPATH", TRUST_NAMED, "GIT_SSL_CAINFO", false },
	{ "GRPC_DEFAULT_SSL_ROOTS_FILE_PATH", TRUST_NAMED, NULL, false },
	{ "HTTPLIB2_CA_CERTS", TRUST_NAMED, NULL, false },
	{ "NIX_SSL_CERT_FILE", TRUST_NAMED, NULL, false },
	{ "PERL_LWP_SSL_CA_FILE", TRUST_NAMED, NULL, false },
	{ "PIP_CERT", TRUST_NAMED, NULL, true },
	{ "REQUESTS_CA_BUNDLE", TRUST_NAMED, NULL, true },
	{ "DENO_CERT", TRUST_EXTRA, NULL, false },
	{ "NODE_EXTRA_CA_CERTS", TRUST_EXTRA, NULL, true },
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
