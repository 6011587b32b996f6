/*
 * Joins the sandbox to the displays of the session that launches it, so that a plan names no socket
 * of the host's and outlasts a login. The X cookie is presented here, and never goes in.
 */
#include <fcntl.h>
#include <limits.h>
#include <netinet/in.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include "executor/helpers/display/display.h"
#include "executor/lib/net/loop.h"
#include "executor/lib/plan/variables.h"
#include "executor/lib/service/confine.h"
#include "executor/lib/service/service.h"

#define MAX_AUTHORITY_BYTES ((size_t)1 << 20)
#define X11_FIRST_PORT 6000

static const char *environment(const char *name, const char *otherwise)
{
	const char *value = getenv(name);

	return value && *value ? value : otherwise;
}

/* Each of these returns why there is no such display, or NULL once `server` is filled in. */
static char *use_socket(struct display_server *server, const char *path)
{
	struct sockaddr_un address = { .sun_family = AF_UNIX };
	int fd = open(path, O_PATH | O_CLOEXEC);
	struct stat status;

	if (fd < 0 || fstat(fd, &status) < 0)
		return format("%s: %m", path);
	if (!S_ISSOCK(status.st_mode))
		return format("%s is not a socket", path);
	snprintf(address.sun_path, sizeof(address.sun_path), "/proc/self/fd/%d", fd);
	memcpy(&server->address, &address, sizeof(address));
	server->length = sizeof(address);
	return NULL;
}

static char *find_wayland(struct service *service, struct display_server *server,
			  const char *inside)
{
	const char *name = environment("WAYLAND_DISPLAY", "wayland-0");
	const char *directory = environment("XDG_RUNTIME_DIR", NULL);
	AUTO_FREE char *path = NULL;
	char *problem;

	if (name[0] != '/' && !directory)
		return format("XDG_RUNTIME_DIR is not set");
	path = name[0] == '/' ? format("%s", name) : format("%s/%s", directory, name);
	problem = use_socket(server, path);
	if (!problem)
		service_give_variable(service, "WAYLAND_DISPLAY", inside);
	return problem;
}

/* With no file or no entry, the server may still know the user, as after `xhost +si:localuser`. */
static struct reader read_cookie(const struct service *service, unsigned int number)
{
	AUTO_FREE char *usual = format("%s/.Xauthority", variable(service->variables, "home"));
	AUTO_CLOSE int fd =
		open(environment("XAUTHORITY", usual), O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	char hostname[HOST_NAME_MAX + 1] = "";
	struct reader file = { 0 };

	file.next = fd < 0 ? NULL : (const uint8_t *)read_all(fd, MAX_AUTHORITY_BYTES, &file.left);
	if (!file.next || gethostname(hostname, sizeof(hostname)) < 0)
		return (struct reader){ 0 };
	return x11_find_cookie(file, hostname, number);
}

static void use_loopback(struct display_server *server, unsigned int port)
{
	struct sockaddr_in address = { .sin_family = AF_INET,
				       .sin_port = htons((uint16_t)port),
				       .sin_addr = { htonl(INADDR_LOOPBACK) } };

	memcpy(&server->address, &address, sizeof(address));
	server->length = sizeof(address);
}

static char *find_x11(struct service *service, struct display_server *server, const char *inside)
{
	const char *name = environment("DISPLAY", NULL);
	AUTO_FREE char *path = NULL, *value = NULL;
	struct x11_display display;
	char *problem = NULL;

	if (!name)
		return format("DISPLAY is not set");
	if (!x11_parse_display(name, &display))
		return format("DISPLAY is %s, which is no display of this machine", name);
	path = format("/tmp/.X11-unix/X%u", display.number);
	if (display.tcp)
		use_loopback(server, X11_FIRST_PORT + display.number);
	else
		problem = use_socket(server, path);
	if (problem)
		return problem;
	server->x11 = true;
	server->cookie = read_cookie(service, display.number);
	value = format("%s.%u", inside, display.screen);
	service_give_variable(service, "DISPLAY", value);
	return NULL;
}

int main(void)
{
	static const struct kind {
		const char *name;
		char *(*find)(struct service *, struct display_server *, const char *inside);
	} kinds[] = { { "wayland", find_wayland }, { "x11", find_x11 } };
	static struct display_server servers[ARRAY_LEN(kinds)];
	struct buffer problems = { 0 };
	unsigned int needs = CONFINE_NOTHING;
	struct service service;
	size_t used = 0;

	service_open(&service);
	/* The config has each display's name in the sandbox; the sockets are in the order above. */
	for (size_t i = 0; i < ARRAY_LEN(kinds) && used < service.socket_count; i++) {
		const char *inside =
			json_string_value(json_object_get(service.config, kinds[i].name));
		AUTO_FREE char *problem = NULL;
		int listener;

		if (!inside)
			continue;
		listener = service.sockets[used++];
		problem = kinds[i].find(&service, &servers[i], inside);
		if (problem) {
			buffer_format(&problems, " (%s: %s)", kinds[i].name, problem);
			close(listener);
			continue;
		}
		loop_accept(listener, passage_open, &servers[i]);
		needs |= servers[i].address.ss_family == AF_UNIX ? CONFINE_UNIX : CONFINE_INET;
	}
	if (used != service.socket_count || used != json_object_size(service.config))
		die("cannot understand the plan's config; compile the plan again");
	if (!needs)
		die("there is no display to give the sandbox%s; start it from a desktop session, or "
		    "leave the profile out",
		    buffer_text(&problems));
	confine(needs);
	service_serve(&service);
	return 0;
}
