/* Both ends of TLS, for the hosts that secrets are sent to. */
#include <errno.h>
#include <fcntl.h>
#include <openssl/err.h>
#include <stdlib.h>
#include <string.h>

#include "executor/helpers/gateway/authority.h"
#include "executor/lib/host/hostprog.h"
#include "executor/lib/service/confine.h"

#define BEGIN "-----BEGIN CERTIFICATE-----"
#define END "-----END CERTIFICATE-----"
#define PEM_BODY "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/= \t\r\n"
#define HTTP_1_1 ((const unsigned char *)"\x08http/1.1")
#define HTTP_1_1_SIZE 9

struct session {
	SSL *ssl;
	struct host destination;
};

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

void tls_start(struct service *service)
{
	AUTO_BUFFER struct buffer own = { 0 };
	AUTO_FREE char *bundle = NULL;
	const char *directories = getenv("SSL_CERT_DIR");
	AUTO_FREE char *copy = format("%s", directories ? directories : "");

	add_certificates(&trusted, "SSL_CERT_FILE", X509_get_default_cert_file());
	for (char *rest = copy, *directory; (directory = strsep(&rest, ":"));) {
		warn_if_writable(directory, "SSL_CERT_DIR");
		confine_allow_reading(directory);
	}
	if (secrets.count > 0)
		authority_make(&own);
	bundle = format("%s%s", buffer_text(&own), buffer_text(&trusted));
	service_give_file(service, GATEWAY_CA_BUNDLE, bundle);
	add_certificates(&own, "NODE_EXTRA_CA_CERTS", NULL);
	service_give_file(service, GATEWAY_CA_EXTRA, buffer_text(&own));
}

static SSL_CTX *new_context(const SSL_METHOD *method)
{
	SSL_CTX *context = SSL_CTX_new(method);

	need_openssl(context && SSL_CTX_set_min_proto_version(context, TLS1_2_VERSION));
	SSL_CTX_set_mode(context, SSL_MODE_ENABLE_PARTIAL_WRITE |
					  SSL_MODE_ACCEPT_MOVING_WRITE_BUFFER |
					  SSL_MODE_RELEASE_BUFFERS);
	SSL_CTX_set_options(context, SSL_OP_IGNORE_UNEXPECTED_EOF | SSL_OP_NO_RENEGOTIATION |
					     SSL_OP_NO_TICKET);
	SSL_CTX_set_session_cache_mode(context, SSL_SESS_CACHE_OFF);
	SSL_CTX_set_num_tickets(context, 0);
	return context;
}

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
		context = new_context(TLS_server_method());
		SSL_CTX_set_alpn_select_cb(context, choose_protocol, NULL);
	}
	return context;
}

/* Made at first use: parsing a system's authorities takes longer than a whole launch. */
static SSL_CTX *context_for_servers(void)
{
	static SSL_CTX *context;
	BIO *text;

	if (context)
		return context;
	context = new_context(TLS_client_method());
	text = BIO_new_mem_buf(buffer_text(&trusted), (int)trusted.length);
	need_openssl(text && SSL_CTX_set_default_verify_dir(context) &&
		     SSL_CTX_set_alpn_protos(context, HTTP_1_1, HTTP_1_1_SIZE) == 0);
	for (X509 *each; (each = PEM_read_bio_X509(text, NULL, NULL, NULL)); X509_free(each))
		need_openssl(X509_STORE_add_cert(SSL_CTX_get_cert_store(context), each));
	BIO_free(text);
	SSL_CTX_set_verify(context, SSL_VERIFY_PEER, NULL);
	return context;
}

/* Turns the result of an SSL call into that of a system call. */
static ssize_t outcome(struct stream *stream, int result)
{
	struct session *session = stream->session;
	int error = errno, kind = SSL_get_error(session->ssl, result);
	int reason = ERR_GET_REASON(ERR_peek_error());

	if (result > 0 || kind == SSL_ERROR_ZERO_RETURN)
		return result > 0 ? result : 0;
	if (reason == SSL_R_TLSV1_ALERT_UNKNOWN_CA || reason == SSL_R_SSLV3_ALERT_BAD_CERTIFICATE ||
	    reason == SSL_R_SSLV3_ALERT_CERTIFICATE_UNKNOWN)
		free(note_failure("a program did not trust this run's certificate for",
				  &session->destination, "have it trust " GATEWAY_CA_BUNDLE));
	errno = kind == SSL_ERROR_WANT_READ || kind == SSL_ERROR_WANT_WRITE ? EAGAIN
		: kind == SSL_ERROR_SYSCALL && error && error != EAGAIN	    ? error
									    : EPROTO;
	return -1;
}

/* OpenSSL reads its results from a queue that all connections share. */
static SSL *begin_call(const struct stream *stream)
{
	ERR_clear_error();
	return ((struct session *)stream->session)->ssl;
}

/* A client's session reads from memory until the greeting that was checked is used up. */
static ssize_t tls_receive(struct stream *stream, void *bytes, size_t length)
{
	SSL *ssl = begin_call(stream);
	int result = SSL_read(ssl, bytes, (int)length);

	if (SSL_get_error(ssl, result) == SSL_ERROR_WANT_READ &&
	    BIO_method_type(SSL_get_rbio(ssl)) == BIO_TYPE_MEM) {
		need_openssl(SSL_set_rfd(ssl, stream->fd));
		result = SSL_read(ssl, bytes, (int)length);
	}
	return outcome(stream, result);
}

static ssize_t tls_send(struct stream *stream, const void *bytes, size_t length)
{
	ssize_t count = outcome(stream, SSL_write(begin_call(stream), bytes, (int)length));

	if (count == 0)
		errno = EPIPE;
	return count == 0 ? -1 : count;
}

static int tls_finish(struct stream *stream)
{
	int result = SSL_shutdown(begin_call(stream));

	if (result < 0 && outcome(stream, result) < 0 && errno == EAGAIN)
		return -1;
	return shutdown(stream->fd, SHUT_WR);
}

static void tls_release(struct stream *stream)
{
	SSL_free(begin_call(stream));
	free(stream->session);
}

static SSL *wrap(struct stream *stream, SSL_CTX *context, const struct host *destination)
{
	static const struct transport tls = { tls_receive, tls_send, tls_finish, tls_release };
	struct session *session = allocate(1, sizeof(*session));
	BIO *received = BIO_new(BIO_s_mem());

	*session = (struct session){ SSL_new(context), *destination };
	need_openssl(session->ssl && received && SSL_set_fd(session->ssl, stream->fd));
	if (BIO_write(received, stream->in.data, (int)stream->in.length) > 0)
		SSL_set0_rbio(session->ssl, received);
	else
		BIO_free(received);
	buffer_clear(&stream->in);
	stream->transport = &tls;
	stream->session = session;
	return session->ssl;
}

void tls_accept(struct stream *client, const struct host *destination)
{
	SSL *ssl = wrap(client, context_for_clients(), destination);

	authority_certify(ssl, destination);
	SSL_set_accept_state(ssl);
}

void tls_connect(struct stream *server, const struct host *destination)
{
	struct host named = *destination;
	SSL *ssl;

	/* Nothing that came before the hello can be a part of TLS. */
	buffer_clear(&server->in);
	ssl = wrap(server, context_for_servers(), destination);
	if (named.kind == HOST_ADDRESS)
		need_openssl(X509_VERIFY_PARAM_set1_ip_asc(SSL_get0_param(ssl), named.name));
	else
		need_openssl(SSL_set1_host(ssl, named.name) &&
			     SSL_set_tlsext_host_name(ssl, named.name));
	SSL_set_connect_state(ssl);
}

bool tls_handshake(struct stream *server, const char **failure)
{
	SSL *ssl = begin_call(server);
	ssize_t result = outcome(server, SSL_do_handshake(ssl));
	long verified = SSL_get_verify_result(ssl);

	if (result < 0 && errno == EAGAIN)
		return false;
	*failure = ERR_reason_error_string(ERR_peek_error());
	if (result > 0)
		*failure = NULL;
	else if (verified != X509_V_OK)
		*failure = X509_verify_cert_error_string(verified);
	else if (!*failure)
		*failure = "the server closed the connection";
	return true;
}
