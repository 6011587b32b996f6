#include <arpa/inet.h>
#include <sodium.h>
#include <stdio.h>
#include <sys/un.h>

#include "compiler/features/ports/proxy.h"
#include "executor/lib/net/client.h"
#include "executor/lib/net/http.h"

struct door {
	const char *name;
	int listener;
	struct sockaddr_un server;
	struct entrance entrance;
};

static void print_new_link(struct door *door)
{
	secret_draw(door->entrance.token);
	printf("%s http://%s" TOKEN_PATH "%s\n", door->name, door->entrance.authority,
	       door->entrance.token);
	fflush(stdout);
}

static enum http_verdict start_session(struct http_proxy *proxy, struct door *door)
{
	AUTO_FREE char *headers =
		format("Location: /\r\nCache-Control: no-store\r\n"
		       "Set-Cookie: " COOKIE_NAME "=%s; Path=/; HttpOnly; SameSite=Strict\r\n",
		       door->entrance.session);

	print_new_link(door);
	return http_answer(proxy, 303, headers, "");
}

static enum http_verdict judge(struct http_proxy *proxy, struct http_head *request, void *data)
{
	struct door *door = data;

	switch (admit(&door->entrance, request)) {
	case ADMIT_PASS:
		return request->upgrade ? HTTP_UPGRADE : HTTP_FORWARD;
	case ADMIT_TOKEN:
		return start_session(proxy, door);
	case ADMIT_WRONG_HOST:
		return http_refuse(proxy, 403, "this door answers only as http://%s/",
				   door->entrance.authority);
	case ADMIT_OTHER_SITE:
		return http_refuse(proxy, 403,
				   "another site made this request; enter the address yourself");
	case ADMIT_SPENT_TOKEN:
		return http_refuse(proxy, 403,
				   "a link works once; open the last that `snugc proxy` printed");
	case ADMIT_NO_SESSION:
		break;
	}
	return http_refuse(proxy, 403, "open the last link that `snugc proxy` printed");
}

static struct stream *connect_to_command(void *data)
{
	const struct door *door = data;
	struct stream *server = stream_connect(&door->server, sizeof(door->server));

	if (server)
		server->in_sandbox = true;
	return server;
}

static void accept_client(int fd, void *door)
{
	static const struct http_policy policy = { .request = judge,
						   .connect = connect_to_command };

	http_proxy_start(client_open(fd), NULL, &policy, door);
}

/*
 * Cookies are kept by address, whatever the port. At an address of its own, the sandbox's page gets
 * none of localhost's, and no other local server gets the door's.
 */
static void listen_somewhere(struct door *door)
{
	uint32_t host = 127U << 24 | (1 + randombytes_uniform(254)) << 16 |
			randombytes_uniform(256) << 8 | (1 + randombytes_uniform(254));
	struct sockaddr_in address = { .sin_family = AF_INET, .sin_addr = { htonl(host) } };
	socklen_t length = sizeof(address);

	door->listener = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
	if (door->listener < 0 || bind(door->listener, (struct sockaddr *)&address, length) < 0 ||
	    listen(door->listener, SOMAXCONN) < 0 ||
	    getsockname(door->listener, (struct sockaddr *)&address, &length) < 0)
		die("cannot listen on loopback: %m; check that lo is up, with 127.0.0.1/8");
	snprintf(door->entrance.authority, sizeof(door->entrance.authority), "%s:%u",
		 inet_ntoa(address.sin_addr), ntohs(address.sin_port));
}

struct door *door_open(const char *name, int way)
{
	struct door *door = allocate(1, sizeof(*door));

	door->name = name;
	door->server.sun_family = AF_UNIX;
	snprintf(door->server.sun_path, sizeof(door->server.sun_path), "/proc/self/fd/%d", way);
	secret_draw(door->entrance.session);
	listen_somewhere(door);
	loop_accept(door->listener, accept_client, door);
	print_new_link(door);
	return door;
}

void door_close(struct door *door)
{
	loop_close(door->listener);
}
