/* The end of TLS that a client sees, for the hosts that secrets are sent to. */
#include <string.h>

#include "executor/helpers/gateway/parser/parser.h"
#include "executor/helpers/gateway/tls.h"

/* The last that the monitor gave. Most runs speak to one such host, again and again. */
static struct {
	struct host host;
	EVP_PKEY *key;
	X509 *certificate;
} identity;

static int choose_protocol(SSL *ssl, const unsigned char **chosen, unsigned char *length,
			   const unsigned char *offered, unsigned int size, void *unused)
{
	struct reader list = { offered, size }, name;

	(void)ssl, (void)unused;
	while (read_prefixed(&list, 1, &name))
		if (reader_is(name, "http/1.1")) {
			*chosen = name.next;
			*length = (unsigned char)name.left;
			return SSL_TLSEXT_ERR_OK;
		}
	return SSL_TLSEXT_ERR_NOACK;
}

static SSL_CTX *context_for_clients(void)
{
	static SSL_CTX *context;

	if (!context) {
		/* This process can open no file. */
		need_openssl(OPENSSL_init_ssl(OPENSSL_INIT_NO_LOAD_CONFIG, NULL));
		context = tls_new_context(TLS_server_method());
		SSL_CTX_set_alpn_select_cb(context, choose_protocol, NULL);
	}
	return context;
}

static bool fetch_identity(const struct host *host)
{
	AUTO_CLOSE int file = monitor_descriptor(CALL_CERTIFY, host);
	BIO *text;

	if (file < 0)
		return false;
	text = BIO_new_fd(file, BIO_NOCLOSE);
	need_openssl(text);
	EVP_PKEY_free(identity.key);
	X509_free(identity.certificate);
	identity.host = *host;
	identity.key = PEM_read_bio_PrivateKey(text, NULL, NULL, NULL);
	identity.certificate = PEM_read_bio_X509(text, NULL, NULL, NULL);
	need_openssl(identity.key && identity.certificate);
	BIO_free(text);
	return true;
}

bool tls_accept(struct stream *client, const struct host *destination)
{
	SSL_CTX *context = context_for_clients();
	SSL *ssl;

	if (strcmp(identity.host.name, destination->name) != 0 && !fetch_identity(destination))
		return false;
	ssl = tls_wrap(client, context, destination);
	need_openssl(SSL_use_cert_and_key(ssl, identity.certificate, identity.key, NULL, 1));
	SSL_set_accept_state(ssl);
	return true;
}
