/* The end of TLS that a secret's server sees, and which servers it trusts. */
#include <openssl/pem.h>

#include "executor/helpers/gateway/sender/sender.h"
#include "executor/helpers/gateway/tls.h"

#define HTTP_1_1 ((const unsigned char *)"\x08http/1.1")
#define HTTP_1_1_SIZE 9

/* The host's authorities, as they were before the sandbox started. */
static struct server_trust trusted;

void tls_trust(struct server_trust servers)
{
	trusted = servers;
	/* Its configuration may lie where this process will not be able to read. */
	need_openssl(OPENSSL_init_ssl(OPENSSL_INIT_LOAD_CONFIG, NULL));
}

static void add_authorities(X509_STORE *store)
{
	for (struct certificate each = { 0 }; certificates_next(trusted.certificates, &each);) {
		const unsigned char *der = each.der.next;
		X509 *certificate = d2i_X509_AUX(NULL, &der, (long)each.der.left);

		need_openssl(!certificate || X509_STORE_add_cert(store, certificate));
		X509_free(certificate);
	}
	if (trusted.has_systems_directory)
		need_openssl(X509_STORE_load_path(store, X509_get_default_cert_dir()));
}

/* Made at first use: parsing a system's authorities takes longer than a whole launch. */
static SSL_CTX *context_for_servers(void)
{
	static SSL_CTX *context;

	if (context)
		return context;
	context = tls_new_context(TLS_client_method());
	need_openssl(SSL_CTX_set_alpn_protos(context, HTTP_1_1, HTTP_1_1_SIZE) == 0);
	add_authorities(SSL_CTX_get_cert_store(context));
	SSL_CTX_set_verify(context, SSL_VERIFY_PEER, NULL);
	return context;
}

void tls_connect(struct stream *server, const struct host *destination)
{
	struct host named = *destination;
	SSL *ssl = tls_wrap(server, context_for_servers(), destination);

	if (named.kind == HOST_ADDRESS)
		need_openssl(X509_VERIFY_PARAM_set1_ip_asc(SSL_get0_param(ssl), named.name));
	else
		need_openssl(SSL_set1_host(ssl, named.name) &&
			     SSL_set_tlsext_host_name(ssl, named.name));
	SSL_set_connect_state(ssl);
}
