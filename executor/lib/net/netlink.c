#include <errno.h>

#include "executor/lib/net/netlink.h"
#include "executor/lib/util/util.h"

/* The kernel puts no more than this into one datagram of a dump. */
#define MAX_DATAGRAM 32768

struct mnl_socket *netlink_open(unsigned int groups)
{
	struct mnl_socket *socket = mnl_socket_open2(NETLINK_ROUTE, SOCK_CLOEXEC);

	if (socket && mnl_socket_bind(socket, groups, MNL_SOCKET_AUTOPID) < 0) {
		mnl_socket_close(socket);
		return NULL;
	}
	return socket;
}

void *netlink_begin(union netlink_request *request, uint16_t type, uint16_t flags, size_t size)
{
	struct nlmsghdr *header = mnl_nlmsg_put_header(request->bytes);

	header->nlmsg_type = type;
	header->nlmsg_flags = NLM_F_REQUEST | NLM_F_ACK | flags;
	return mnl_nlmsg_put_extra_header(header, size);
}

/* By itself, libmnl would take a dump that failed halfway for a complete one. */
static int read_status(const struct nlmsghdr *message, void *unused)
{
	const int *status = mnl_nlmsg_get_payload(message);

	(void)unused;
	errno = mnl_nlmsg_get_payload_len(message) < sizeof(*status) ? EBADMSG : -*status;
	return errno ? MNL_CB_ERROR : MNL_CB_STOP;
}

int netlink_receive(const struct mnl_socket *socket, mnl_cb_t handle, void *data)
{
	static mnl_cb_t endings[] = { [NLMSG_ERROR] = read_status, [NLMSG_DONE] = read_status };
	_Alignas(struct nlmsghdr) char bytes[MAX_DATAGRAM];
	ssize_t length = mnl_socket_recvfrom(socket, bytes, sizeof(bytes));

	if (length < 0)
		return MNL_CB_ERROR;
	return mnl_cb_run2(bytes, (size_t)length, 0, 0, handle, data, endings, ARRAY_LEN(endings));
}

bool netlink_ask(const struct mnl_socket *socket, const union netlink_request *request,
		 mnl_cb_t handle, void *data)
{
	int progress = MNL_CB_OK;

	if (mnl_socket_sendto(socket, request, request->header.nlmsg_len) < 0)
		return false;
	while (progress == MNL_CB_OK)
		progress = netlink_receive(socket, handle, data);
	return progress == MNL_CB_STOP;
}
