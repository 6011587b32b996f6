/* Packets have one size and three fields, so that there is nothing in them to parse but a host. */
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "executor/helpers/gateway/gateway.h"

union descriptors {
	struct cmsghdr header;
	char space[CMSG_SPACE(PACKET_MAX_FDS * sizeof(int))];
};

void packet_fill(struct packet *packet, int32_t code, const struct host *host, const char *text)
{
	/* The padding too, or it would carry some of this process's memory to another. */
	memset(packet, 0, sizeof(*packet));
	packet->code = code;
	snprintf(packet->host, sizeof(packet->host), "%s", host ? host_text(host).text : "");
	snprintf(packet->text, sizeof(packet->text), "%s", text);
}

bool packet_host(const struct packet *packet, struct host *host)
{
	return host_parse_bytes(packet->host, strlen(packet->host), host);
}

bool packet_send(int channel, const struct packet *packet, const int *fds, size_t count)
{
	union descriptors control = { .space = "" };
	struct iovec bytes = { (void *)packet, sizeof(*packet) };
	struct msghdr message = { .msg_iov = &bytes, .msg_iovlen = 1 };
	size_t sent = 0;

	while (sent < count && sent < PACKET_MAX_FDS && fds[sent] >= 0)
		sent++;
	if (sent > 0) {
		control.header.cmsg_len = CMSG_LEN(sent * sizeof(int));
		control.header.cmsg_level = SOL_SOCKET;
		control.header.cmsg_type = SCM_RIGHTS;
		memcpy(control.space + CMSG_LEN(0), fds, sent * sizeof(int));
		message.msg_control = &control;
		message.msg_controllen = CMSG_SPACE(sent * sizeof(int));
	}
	return TEMP_FAILURE_RETRY(sendmsg(channel, &message, MSG_NOSIGNAL)) == sizeof(*packet);
}

bool packet_receive(int channel, struct packet *packet, int *fds, size_t count)
{
	union descriptors control = { .space = "" };
	struct iovec bytes = { packet, sizeof(*packet) };
	struct msghdr message = { .msg_iov = &bytes, .msg_iovlen = 1, .msg_control = &control };
	ssize_t length;

	for (size_t i = 0; i < count; i++)
		fds[i] = -1;
	message.msg_controllen = count > 0 ? CMSG_LEN(count * sizeof(int)) : 0;
	length = TEMP_FAILURE_RETRY(recvmsg(channel, &message, MSG_CMSG_CLOEXEC));
	if (length < 0)
		return false;
	if (count > 0 && control.header.cmsg_type == SCM_RIGHTS)
		memcpy(fds, control.space + CMSG_LEN(0), control.header.cmsg_len - CMSG_LEN(0));
	if (length == sizeof(*packet) && !(message.msg_flags & MSG_TRUNC)) {
		packet->host[sizeof(packet->host) - 1] = '\0';
		packet->text[sizeof(packet->text) - 1] = '\0';
		return true;
	}
	for (size_t i = 0; i < count; i++)
		close_fd(&fds[i]);
	errno = length == 0 ? EPIPE : EBADMSG;
	return false;
}
