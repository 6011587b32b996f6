/*
 * A client that has closed its socket looks like one that has half-closed it and waits for an
 * answer. If its server never answers, the connection would keep its descriptors for ever.
 */
#ifndef SNUG_CLIENT_H
#define SNUG_CLIENT_H

#include "executor/lib/net/stream.h"

/*
 * Takes over an accepted socket. The stream breaks once the client's kernel has forgotten the
 * connection, about a minute after it was closed. When descriptors run short, it also breaks if
 * it has ended and then been idle for five seconds.
 */
struct stream *client_open(int fd);

#endif
