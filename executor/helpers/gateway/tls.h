/* What the two ends of TLS share: the parser's, towards a client, and the sender's. */
#ifndef SNUG_GATEWAY_TLS_H
#define SNUG_GATEWAY_TLS_H

#include <openssl/ssl.h>

#include "executor/helpers/gateway/crypto.h"
#include "executor/helpers/gateway/gateway.h"

SSL_CTX *tls_new_context(const SSL_METHOD *method);
/* Puts TLS on the stream, which owns the result. What it has received is taken from its buffer. */
SSL *tls_wrap(struct stream *stream, SSL_CTX *context, const struct host *destination);
/* Advances the handshake. Returns whether it is over; `*failure` is NULL if it succeeded. */
bool tls_handshake(struct stream *server, const char **failure);

#endif
