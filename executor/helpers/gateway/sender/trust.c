/* The end of TLS that a secret's server sees, and which servers it trusts. */
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>

#include "executor/helpers/gateway/sender/sender.h"
#include "executor/helpers/gateway/tls.h"
#include "executor/lib/host/hostprog.h"
#include "executor/lib/service/confine.h"

#define BEGIN "-----BEGIN CERTIFICATE-----"
#define END "-----END CERTIFICATE-----"
#define PEM_BODY "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/= \t\r\n"
#define HTTP_1_1 ((const unsigned char *)"\x08http/1.1")
#define HTTP_1_1_SIZE 9

/* The host's authorities, as they were before the sandbox started. */
static struct buffer trusted;

static void warn_if_writable(const char *path, const char *variable)
{
	if (*path && host_path_is_sandboxs(path))
		warning("the sandbox can write %s, which decides what servers are trusted with secrets; "
			"move it, and correct %s",
			path, variable);
}

/* Only the certificates: such a file may hold a private key too. */
static void add_certificates(struct buffer *out, const char *variable, const char *usual)
{
	const char *named = getenv(variable);
	const char *path = named && *named ? named : usual;
	AUTO_CLOSE int fd = path ? open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK) : -1;
	size_t length;
	AUTO_FREE char *text = fd < 0 ? NULL : read_all(fd, BUFFER_MAX_BYTES / 2, &length);

	if (!text && usual && path != usual)
		die("cannot read %s, which %s names: %m; give an absolute path, or unset it", path,
		    variable);
	if (text && usual)
		warn_if_writable(path, variable);
	for (const char *at = text; at && (at = strstr(at, BEGIN)); at++) {
		size_t size = strlen(BEGIN) + strspn(at + strlen(BEGIN), PEM_BODY);

		if (strncmp(at + size, END, strlen(END)) != 0)
			continue;
		buffer_add(out, at, size);
		buffer_add_text(out, END "\n");
	}
}

void trust_load(struct service *service)
{
	AUTO_BUFFER struct buffer extra = { 0 };
	const char *directories = getenv("SSL_CERT_DIR");
	AUTO_FREE char *copy = format("%s", directories ? directories : "");

	add_certificates(&trusted, "SSL_CERT_FILE", X509_get_default_cert_file());
	for (char *rest = copy, *directory; (directory = strsep(&rest, ":"));) {
		warn_if_writable(directory, "SSL_CERT_DIR");
		confine_allow_reading(directory);
	}
	confine_keep_variable("SSL_CERT_DIR");
	/* Its configuration may lie where this process will not be able to read. */
	need_openssl(OPENSSL_init_ssl(OPENSSL_INIT_LOAD_CONFIG, NULL));
	service_give_file(service, GATEWAY_CA_BUNDLE, buffer_text(&trusted));
	add_certificates(&extra, "NODE_EXTRA_CA_CERTS", NULL);
	service_give_file(service, GATEWAY_CA_EXTRA, buffer_text(&extra));
}

/* Made at first use: parsing a system's authorities takes longer than a whole launch. */
static SSL_CTX *context_for_servers(void)
{
	static SSL_CTX *context;
	BIO *text;

	if (context)
		return context;
	context = tls_new_context(TLS_client_method());
	text = BIO_new_mem_buf(buffer_text(&trusted), (int)trusted.length);
	need_openssl(text && SSL_CTX_set_default_verify_dir(context) &&
		     SSL_CTX_set_alpn_protos(context, HTTP_1_1, HTTP_1_1_SIZE) == 0);
	for (X509 *each; (each = PEM_read_bio_X509(text, NULL, NULL, NULL)); X509_free(each))
		need_openssl(X509_STORE_add_cert(SSL_CTX_get_cert_store(context), each));
	BIO_free(text);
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
