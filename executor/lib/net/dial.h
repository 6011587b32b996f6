/* Joining a connection to the first of a few addresses that answers. */
#ifndef SNUG_DIAL_H
#define SNUG_DIAL_H

#include "executor/lib/net/stream.h"

#define DIAL_MAX_ADDRESSES 3

/* Which end of a connection ends with the run. */
enum sandbox_side { SANDBOX_IS_NEITHER, SANDBOX_IS_CLIENT, SANDBOX_IS_SERVER };

/* Takes over `client`, and resets it if none answers. The addresses are IPv4 or IPv6. */
void dial_and_relay(int client, const struct sockaddr_storage *addresses, size_t count,
		    enum sandbox_side side);

#endif
