#include <errno.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include "executor/lib/util/util.h"

void close_fd(int *fd)
{
	int saved = errno;

	if (*fd >= 0)
		close(*fd);
	*fd = -1;
	errno = saved;
}

char *read_all(int fd, size_t limit, size_t *length)
{
	size_t capacity = 0;
	char *text = NULL;
	ssize_t got = 1;

	for (*length = 0; got > 0 && *length <= limit; *length += (size_t)(got > 0 ? got : 0)) {
		if (*length == capacity) {
			capacity = 2 * capacity + 16384;
			text = realloc(text, capacity); /* NOLINT: failure ends the process */
			if (!text)
				die("out of memory");
		}
		got = read(fd, text + *length, capacity - *length);
	}
	if (got == 0) {
		text[*length] = '\0';
		return text;
	}
	free(text);
	errno = got > 0 ? EFBIG : errno;
	return NULL;
}

bool write_all(int fd, const void *bytes, size_t length)
{
	for (size_t done = 0; done < length;) {
		ssize_t wrote = write(fd, (const char *)bytes + done, length - done);

		if (wrote < 0)
			return false;
		done += (size_t)wrote;
	}
	return true;
}

bool make_directories(const char *path)
{
	AUTO_FREE char *parent = format("%s/", path);

	for (char *slash = strchr(parent + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
		*slash = '\0';
		if (mkdir(parent, 0700) < 0 && errno != EEXIST)
			return false;
		*slash = '/';
	}
	return true;
}

union one_descriptor {
	struct cmsghdr header;
	char space[CMSG_SPACE(sizeof(int))];
};

bool send_byte(int socket, unsigned char byte, int fd)
{
	union one_descriptor control = { .space = "" };
	struct iovec data = { &byte, 1 };
	struct msghdr message = { .msg_iov = &data, .msg_iovlen = 1, .msg_control = &control };

	control.header.cmsg_len = CMSG_LEN(sizeof(fd));
	control.header.cmsg_level = SOL_SOCKET;
	control.header.cmsg_type = SCM_RIGHTS;
	memcpy(control.space + CMSG_LEN(0), &fd, sizeof(fd));
	message.msg_controllen = fd < 0 ? 0 : sizeof(control);
	return sendmsg(socket, &message, MSG_NOSIGNAL) == 1;
}

int receive_byte(int socket, int *fd)
{
	unsigned char byte = 0;
	union one_descriptor control = { .space = "" };
	struct iovec data = { &byte, 1 };
	struct msghdr message = { .msg_iov = &data, .msg_iovlen = 1, .msg_control = &control };

	*fd = -1;
	message.msg_controllen = CMSG_LEN(sizeof(*fd));
	if (recvmsg(socket, &message, MSG_CMSG_CLOEXEC) != 1 || message.msg_flags & MSG_CTRUNC)
		return -1;
	if (control.header.cmsg_type == SCM_RIGHTS)
		memcpy(fd, control.space + CMSG_LEN(0), sizeof(*fd));
	return byte;
}

bool send_fd(int socket, int fd)
{
	return send_byte(socket, 0, fd);
}

bool receive_fd(int socket, int *fd)
{
	return receive_byte(socket, fd) >= 0;
}

bool send_json(int socket, const json_t *object)
{
	AUTO_CLOSE int fd = memfd_create("message", MFD_CLOEXEC);
	AUTO_FREE char *text = json_dumps(object, JSON_COMPACT);

	return text && write_all(fd, text, strlen(text)) && lseek(fd, 0, SEEK_SET) == 0 &&
	       send_fd(socket, fd);
}

json_t *receive_json(int socket)
{
	AUTO_CLOSE int fd = -1;
	size_t length = 0;
	AUTO_FREE char *text = receive_fd(socket, &fd) ? read_all(fd, SIZE_MAX, &length) : NULL;

	return text ? json_loadb(text, length, 0, NULL) : NULL;
}
