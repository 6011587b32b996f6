/*
 * How `snugc proxy` finds the doors of a running sandbox. The helper `doors` listens on an abstract
 * socket of the host's network, which leaves nothing behind. To its own user it sends, with
 * send_json, {"names": [...]}, and then a descriptor for each name: connect to /proc/self/fd/N.
 * It keeps the connection open for as long as the run lasts.
 */
#ifndef SNUG_DOORS_H
#define SNUG_DOORS_H

#include <sys/socket.h>
#include <sys/un.h>

#include "executor/lib/util/util.h"

/* A run's name is this and a random ending, so that no other user can take it first. */
char *doors_name_prefix(const char *target);
/* Returns the length of the address. */
socklen_t doors_address(struct sockaddr_un *address, const char *name);
bool peer_is_this_user(int socket);

#endif
