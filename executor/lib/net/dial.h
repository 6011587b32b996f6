/* Joining a connection to the first of a few addresses that answers. */
#ifndef SNUG_DIAL_H
#define SNUG_DIAL_H

#include "executor/lib/net/stream.h"

#define DIAL_MAX_ADDRESSES 3

/* Takes over `client`, and resets it if none answers. The addresses are IPv4 or IPv6. */
void dial_and_relay(int client, const struct sockaddr_storage *addresses, size_t count);

#endif
