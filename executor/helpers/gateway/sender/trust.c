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

static SSL_CTX *new_context(struct server_trust servers)
{
	SSL_CTX *context = tls_new_context(TLS_client_method());
	X509_STORE *store = SSL_CTX_get_cert_store(context);

	need_openssl(SSL_CTX_set_alpn_protos(context, HTTP_1_1, HTTP_1_1_SIZE) == 0);
	for (struct certificate each = { 0 }; certificates_next(servers.certificates, &each);) {
		const unsigned char *der = each.der.next;
		X509 *certificate = d2i_X509_AUX(NULL, &der, (long)each.der.left);

		need_openssl(!certificate || X509_STORE_add_cert(store, certificate));
		X509_free(certificate);
	}
	if (servers.has_systems_directory)
		need_openssl(X509_STORE_load_path(store, X509_get_default_cert_dir()));
	SSL_CTX_set_verify(context, SSL_VERIFY_PEER, NULL);
	return context;
}

/* As in kubectl and curl, the file may hold an authority that is not a root. */
static SSL_CTX *context_of_secret(struct secret *secret)
{
	if (!secret->context) {
		secret->context = new_context((struct server_trust){ secret->authorities, false });
		need_openssl(X509_VERIFY_PARAM_set_flags(SSL_CTX_get0_param(secret->context),
							 X509_V_FLAG_PARTIAL_CHAIN));
	}
	return secret->context;
}

/* Made at first use: parsing a system's authorities takes longer than a whole launch. */
static SSL_CTX *context_for(const struct host *destination)
{
	static SSL_CTX *usual;

	FOR_ITEMS (secret, secrets.items, secrets.count)
		if (secret->authorities && host_list_has(&secret->hosts, destination, host_allows))
			return context_of_secret(secret);
	if (!usual)
		usual = new_context(trusted);
	return usual;
}

void tls_connect(struct stream *server, const struct host *destination)
{
	struct host named = *destination;
	SSL *ssl = tls_wrap(server, context_for(destination), destination);

	if (named.kind == HOST_ADDRESS)
		need_openssl(X509_VERIFY_PARAM_set1_ip_asc(SSL_get0_param(ssl), named.name));
	else
		need_openssl(SSL_set1_host(ssl, named.name) &&
			     SSL_set_tlsext_host_name(ssl, named.name));
	SSL_set_connect_state(ssl);
}
