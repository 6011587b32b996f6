/* The listening sockets of services. A socket stays in the network in which it was made. */
#include <netdb.h>
#include <sys/un.h>

#include "executor/snugx/snugx.h"

#define FIRST_ACTIVATED_FD 3

static int listen_at(const void *address, socklen_t length, int family, int type)
{
	int fd = socket(family, type | SOCK_CLOEXEC, 0);
	int on = 1;

	if (fd >= 0 &&
	    ((family == AF_INET6 &&
	      setsockopt(fd, IPPROTO_IPV6, IPV6_V6ONLY, &on, sizeof(on)) < 0) ||
	     (type == SOCK_STREAM &&
	      setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &on, sizeof(on)) < 0) ||
	     bind(fd, address, length) < 0 || (type == SOCK_STREAM && listen(fd, SOMAXCONN) < 0)))
		close_fd(&fd);
	return fd;
}

/* A socket's whole path may have only 107 bytes. */
int listen_in(int directory, const char *name)
{
	struct sockaddr_un address = { .sun_family = AF_UNIX };
	int length = snprintf(address.sun_path, sizeof(address.sun_path), "/proc/self/fd/%d/%s",
			      directory, name);

	errno = ENAMETOOLONG;
	if ((size_t)length >= sizeof(address.sun_path))
		return -1;
	return listen_at(&address, sizeof(address), AF_UNIX, SOCK_STREAM);
}

static int listen_inet(struct run *run, json_t *entry)
{
	bool tcp = member(entry, "tcp");
	const char *port = format("%d", (int)number(entry, tcp ? "tcp" : "udp"));
	struct addrinfo hints = { .ai_flags = AI_NUMERICHOST | AI_NUMERICSERV }, *found;
	int fd;

	if (!text(entry, "address") || getaddrinfo(text(entry, "address"), port, &hints, &found))
		die("the plan's address for port %s is not valid; compile the plan again", port);
	fd = listen_at(found->ai_addr, found->ai_addrlen, found->ai_family,
		       tcp ? SOCK_STREAM : SOCK_DGRAM);
	/* If another run has the port, this helper says which, and the launch ends there. */
	if (fd < 0 && errno == EADDRINUSE && text_is(entry, "side", "host")) {
		service_await(service_call(run, "holder", entry));
		errno = EADDRINUSE;
	}
	if (fd < 0 &&
	    !(flag(entry, "optional") && (errno == EAFNOSUPPORT || errno == EADDRNOTAVAIL)))
		die("cannot listen on %s port %s %s: %m; free the port, or choose another",
		    text(entry, "address"), port,
		    text_is(entry, "side", "host") ? "of the host" : "in the sandbox");
	return fd;
}

/* These wait in a queue, from which init passes them on in the same order. */
void host_sockets_open(struct run *run, const struct helper *helper)
{
	json_t *entry;

	FOR_EACH (entry, helper->service.listen)
		if (text_is(entry, "side", "host")) {
			append(run->host_sockets, json_integer(listen_inet(run, entry)));
			record_write(run->record,
				     json_pack("{ss sO}", "event", "listens", "socket", entry));
		}
}

static int listen_unix(struct run *run, const json_t *entry)
{
	const char *path = text(entry, "unix");
	AUTO_CLOSE int parent = path[0] == '/' ? open_own_parent(&run->box, path) : -1;
	int fd = listen_in(parent, basename(path));

	if (fd < 0)
		die("cannot listen on %s: %m; give it another, shorter name", path);
	if (!text(entry, "to"))
		return fd;
	/* The program gets the socket, and the helper the only way to connect to it. */
	if (text_is(entry, "to", "engine"))
		run->engine_listener = fd;
	else
		append(run->box.activated,
		       json_pack("{si sO}", "fd", fd, "name", member(entry, "name")));
	fd = open_without_links(parent, basename(path), 0);
	if (fd < 0 || unlinkat(parent, basename(path), 0) < 0)
		die("cannot hand over %s: %m", path);
	return fd;
}

int socket_for_helper(struct run *run, json_t *entry)
{
	int fd = (int)json_integer_value(json_array_get(run->host_sockets, 0));

	if (!text_is(entry, "side", "host"))
		return text(entry, "unix") ? listen_unix(run, entry) : listen_inet(run, entry);
	if (json_array_remove(run->host_sockets, 0) < 0)
		die("the plan has a host socket that cannot be made; compile the plan again");
	return fd;
}

/* systemd's protocol: the sockets stand from descriptor 3 on. */
void sockets_activate(struct run *run)
{
	int count = (int)json_array_size(run->box.activated), end = FIRST_ACTIVATED_FD + count;
	AUTO_FREE int *copies = allocate((size_t)count, sizeof(int));
	const char *names = "";
	json_t *entry;

	if (count == 0)
		return;
	run->channel = fcntl(run->channel, F_DUPFD_CLOEXEC, end);
	FOR_EACH (entry, run->box.activated) {
		copies[entry_at] = fcntl((int)number(entry, "fd"), F_DUPFD_CLOEXEC, end);
		names = format("%s:%s", names, text(entry, "name"));
	}
	for (int fd = FIRST_ACTIVATED_FD; fd < end; fd++)
		if (FD_ISSET(fd, &run->kept) || dup2(copies[fd - FIRST_ACTIVATED_FD], fd) < 0)
			die("descriptor %d is needed for a listening socket; keep a higher one",
			    fd);
	if (putenv(format("LISTEN_FDS=%d", count)) || putenv(format("LISTEN_PID=%d", getpid())) ||
	    putenv(format("LISTEN_FDNAMES=%s", names + 1)))
		die("out of memory");
}
