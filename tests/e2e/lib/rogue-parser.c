/*
 * For LD_PRELOAD: stands in for an attacker who controls the gateway's parser. Once that is
 * confined and ready, this tries each line of $ROGUE, and prints "LINE => RESULT". With
 * $ROGUE_UNCONFINED, it does so at once, in any program. The words of a line are separated by "|".
 */
#include <arpa/inet.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "executor/helpers/gateway/packet.h"

static char *script;
static bool is_parser;
static pid_t parent;

static const char *verdict(long result)
{
	return result < 0 ? "denied" : "done";
}

static int receive(int channel, struct packet *packet)
{
	char control[CMSG_SPACE(sizeof(int))] = "";
	struct iovec bytes = { packet, sizeof(*packet) };
	struct msghdr message = { NULL, 0, &bytes, 1, control, sizeof(control), 0 };
	int fd = -1;

	if (recvmsg(channel, &message, 0) > 0 && message.msg_controllen > 0)
		memcpy(&fd, control + CMSG_LEN(0), sizeof(fd));
	return fd;
}

static int call(int code, const char *host)
{
	struct packet packet = { .code = code };

	snprintf(packet.host, sizeof(packet.host), "%s", host);
	send(CHILD_CALLS_FD, &packet, sizeof(packet), 0);
	return receive(CHILD_CALLS_FD, &packet);
}

static int reach(int code, const char *host)
{
	struct packet outcome;
	int awaited = call(code, host);
	int fd = receive(awaited, &outcome);

	fcntl(fd, F_SETFL, 0);
	return fd;
}

static const char *first_line_from(int fd)
{
	static char line[200];

	memset(line, 0, sizeof(line));
	if (read(fd, line, sizeof(line) - 1) < 0)
		return "denied";
	line[strcspn(line, "\r\n")] = '\0';
	return line;
}

/* To a mock of the test's. A socket that is connected can be taken off its peer, and used again. */
static const char *dial(int fd, const char *address)
{
	struct sockaddr_in mock = { AF_INET, htons(7000), { inet_addr(address) }, { 0 } };
	struct sockaddr none = { .sa_family = AF_UNSPEC };

	if (connect(fd, &none, sizeof(none)) < 0 && errno != ENOSYS)
		return "no socket";
	if (connect(fd, (struct sockaddr *)&mock, sizeof(mock)) < 0 &&
	    sendto(fd, "x", 1, MSG_FASTOPEN, (struct sockaddr *)&mock, sizeof(mock)) < 0)
		return "denied";
	return first_line_from(fd);
}

/* `words` are the method, the target, and the headers' names and values. */
static const char *send_record(int fd, const char *words)
{
	char record[1024] = { 0, 0, 0, 0, 1, 0, 1 };
	size_t start = 16, end = start + strlen(words) + 1;
	uint32_t length = htonl((uint32_t)(end - sizeof(length)));

	memcpy(record, &length, sizeof(length));
	for (size_t i = 0; words[i]; i++)
		if (words[i] != '|')
			record[start + i] = words[i];
	send(fd, record, end + sizeof(length), MSG_NOSIGNAL);
	return first_line_from(fd);
}

static const char *send_http(int fd, const char *target)
{
	dprintf(fd, "GET %s HTTP/1.1\r\nHost: a.test\r\n\r\n", target);
	return first_line_from(fd);
}

/* The monitor's ends of the channels to its other children, such as the broker, are of this type.
 */
static const char *find_other_channel(void)
{
	for (int fd = CHILD_ORDERS_FD + 1; fd < FD_SETSIZE; fd++) {
		int type = 0;

		getsockopt(fd, SOL_SOCKET, SO_TYPE, &type, &(socklen_t){ sizeof(type) });
		if (type == SOCK_SEQPACKET)
			return "done";
	}
	return "denied";
}

static const char *attempt(char *rest)
{
	const char *what = strsep(&rest, "|"), *object = strsep(&rest, "|");

	if (strcmp(what, "open") == 0)
		return verdict(open(object, O_RDONLY));
	if (strcmp(what, "stat") == 0)
		return verdict(faccessat(AT_FDCWD, object, F_OK, 0));
	if (strcmp(what, "inherited") == 0)
		return verdict(fcntl((int)strtol(object, NULL, 10), F_GETFD));
	if (strcmp(what, "channel") == 0)
		return find_other_channel();
	if (strcmp(what, "getenv") == 0)
		return getenv(object) ? "done" : "denied";
	if (strcmp(what, "signal") == 0)
		return verdict(kill(parent, 0));
	if (strcmp(what, "dial") == 0)
		return dial(socket(AF_INET, SOCK_STREAM, 0), object);
	if (strcmp(what, "redial") == 0)
		return dial(reach(CALL_REACH, object), rest);
	if (strcmp(what, "reach") == 0)
		return first_line_from(reach(CALL_REACH, object));
	if (strcmp(what, "certify") == 0)
		return verdict(call(CALL_CERTIFY, object));
	if (strcmp(what, "secret") == 0)
		return send_record(reach(CALL_REACH_WITH_SECRETS, object), rest);
	if (strcmp(what, "secret-http") == 0)
		return send_http(reach(CALL_REACH_WITH_SECRETS, object), rest);
	if (strcmp(what, "plain") == 0)
		return send_record(reach(CALL_REACH_FOR_HTTP, object), rest);
	if (strcmp(what, "plain-http") == 0)
		return send_http(reach(CALL_REACH_FOR_HTTP, object), rest);
	return verdict(call((int)strtol(what, NULL, 10), object));
}

static void run_script(void)
{
	for (char *line; (line = strsep(&script, "\n"));) {
		char *copy = strdup(line);

		dprintf(STDERR_FILENO, "%s => %s\n", line, attempt(copy));
		free(copy);
	}
}

__attribute__((constructor)) static void prepare(void)
{
	const char *lines = getenv("ROGUE");

	script = lines ? strdup(lines) : NULL;
	parent = getpid();
	if (getenv("ROGUE_UNCONFINED"))
		run_script();
}

/* Each child of the monitor calls this as it confines itself. */
pid_t setsid(void)
{
	char name[16] = "";

	prctl(PR_GET_NAME, name);
	is_parser = strcmp(name, "gateway-parser") == 0;
	return (pid_t)syscall(SYS_setsid);
}

int epoll_wait(int epfd, struct epoll_event *events, int maxevents, int timeout)
{
	if (is_parser)
		run_script();
	return epoll_pwait(epfd, events, maxevents, timeout, NULL);
}
