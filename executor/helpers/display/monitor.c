/* Finds the displays of the session that launches the sandbox, and connects to them. */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <netinet/in.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include "executor/helpers/display/display.h"
#include "executor/lib/host/hostfile.h"
#include "executor/lib/plan/variables.h"
#include "executor/lib/service/confine.h"

#define MAX_AUTHORITY_BYTES ((size_t)1 << 20)
#define X11_FIRST_PORT 6000

static struct display_server {
	bool found;
	int socket_path; /* an O_PATH descriptor, unless there is a port */
	uint16_t port;	 /* on the loopback */
	struct reader cookie;
} servers[DISPLAY_KINDS];

static const char *const display_keys[DISPLAY_KINDS] = { "wayland", "x11" };

const char *display_name_inside(const struct service *service, enum display_kind kind)
{
	return json_string_value(json_object_get(service->config, display_keys[kind]));
}

static const char *environment(const char *name, const char *otherwise)
{
	const char *value = getenv(name);

	return value && *value ? value : otherwise;
}

/* Each of these returns why there is no such display, or NULL once `server` is filled in. */
static char *use_socket(struct display_server *server, const char *path)
{
	int fd = host_socket_open(path);
	struct stat status;

	if (fd < 0 || fstat(fd, &status) < 0)
		return format("%s: %s", path, host_file_error());
	if (!S_ISSOCK(status.st_mode))
		return format("%s is not a socket", path);
	server->socket_path = fd;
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
		server->port = (uint16_t)(X11_FIRST_PORT + display.number);
	else
		problem = use_socket(server, path);
	if (problem)
		return problem;
	server->cookie = read_cookie(service, display.number);
	value = format("%s.%u", inside, display.screen);
	service_give_variable(service, "DISPLAY", value);
	return NULL;
}

static unsigned int prepare(struct service *service, struct buffer *handed)
{
	AUTO_BUFFER struct buffer problems = { 0 };
	unsigned int needs = CONFINE_NOTHING;

	for (enum display_kind kind = 0; kind < DISPLAY_KINDS; kind++) {
		const char *inside = display_name_inside(service, kind);
		struct display_server *server = &servers[kind];
		AUTO_FREE char *problem = NULL;

		if (!inside)
			continue;
		if (kind == DISPLAY_X11)
			problem = find_x11(service, server, inside);
		else
			problem = find_wayland(service, server, inside);
		server->found = !problem;
		if (problem)
			buffer_format(&problems, " (%s: %s)", display_keys[kind], problem);
		else
			needs |= server->port ? CONFINE_INET : CONFINE_UNIX;
		buffer_add_number(handed, 1, server->found);
		buffer_add_field(handed, server->cookie.next, server->cookie.left);
	}
	if (!needs)
		die("there is no display to give the sandbox%s; start it from a desktop session, or "
		    "leave the profile out",
		    buffer_text(&problems));
	return needs;
}

static int connect_loopback(uint16_t port)
{
	struct sockaddr_in address = { AF_INET, htons(port), { htonl(INADDR_LOOPBACK) }, { 0 } };
	int fd = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);

	if (fd >= 0 && connect(fd, (const struct sockaddr *)&address, sizeof(address)) < 0 &&
	    errno != EINPROGRESS)
		close_fd(&fd);
	return fd;
}

static int connect_display(uint8_t kind)
{
	if (kind >= DISPLAY_KINDS || !servers[kind].found) {
		errno = EPERM;
		return -1;
	}
	if (servers[kind].port)
		return connect_loopback(servers[kind].port);
	return monitor_connect(servers[kind].socket_path);
}

const struct monitor display_monitor = { .prepare = prepare, .open = connect_display };
