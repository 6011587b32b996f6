/* Talking to the kernel about routes and addresses, through libmnl. */
#ifndef SNUG_NETLINK_H
#define SNUG_NETLINK_H

#include <libmnl/libmnl.h>
#include <linux/rtnetlink.h>
#include <stdbool.h>
#include <stdint.h>

/* Room for any request that snug makes. Declare it with { 0 }, so that padding is zero. */
union netlink_request {
	struct nlmsghdr header;
	char bytes[512];
};

/* A routing socket in this process's network, which hears those groups. NULL sets errno. */
struct mnl_socket *netlink_open(unsigned int groups);

/* Starts a request. Returns the zeroed `size` bytes that follow its header. */
void *netlink_begin(union netlink_request *request, uint16_t type, uint16_t flags, size_t size);

/*
 * Gives each message of one datagram to `handle`. Returns MNL_CB_STOP at the end of an answer,
 * MNL_CB_OK before it, or MNL_CB_ERROR with errno set.
 */
int netlink_receive(const struct mnl_socket *socket, mnl_cb_t handle, void *data);

/* Sends the request, and gives its whole answer to `handle`, which may be NULL. False sets errno.
 */
bool netlink_ask(const struct mnl_socket *socket, const union netlink_request *request,
		 mnl_cb_t handle, void *data);

#endif
