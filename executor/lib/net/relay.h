/* Copying between two connections. */
#ifndef SNUG_RELAY_H
#define SNUG_RELAY_H

#include "executor/lib/net/stream.h"

/* How many steps one connection takes before the others get their turn. */
#define RELAY_ROUNDS 16

/*
 * Takes over both streams, with what their buffers hold. Each way runs at the pace of its
 * receiver and passes a half-close on; both are closed when neither way has more to carry.
 */
void relay_start(struct stream *one, struct stream *other);

#endif
