/* TLS as a stream's transport. */
#include <errno.h>
#include <stdlib.h>

#include "executor/helpers/gateway/tls.h"
#include "executor/lib/net/trust.h"

struct session {
	SSL *ssl;
	struct host destination;
};

SSL_CTX *tls_new_context(const SSL_METHOD *method)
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
		free(report_failure(
			"a program did not trust this run's certificate for", &session->destination,
			"have it trust " GATEWAY_CA_BUNDLE ", or give Java " TRUST_JAVA_OPTION));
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

SSL *tls_wrap(struct stream *stream, SSL_CTX *context, const struct host *destination)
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
