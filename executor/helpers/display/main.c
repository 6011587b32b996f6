/*
 * Joins the sandbox to the displays of the session that launches it, so that a plan names no socket
 * of the host's and outlasts a login. The X cookie is presented here, and never goes in.
 */
#include <unistd.h>

#include "executor/helpers/display/display.h"
#include "executor/lib/net/loop.h"
#include "executor/lib/service/confine.h"

static void check_config(const struct service *service)
{
	size_t count = 0;

	for (enum display_kind kind = 0; kind < DISPLAY_KINDS; kind++)
		if (display_name_inside(service, kind))
			count++;
	if (count != service->socket_count || count != json_object_size(service->config))
		die("cannot understand the plan's config; compile the plan again");
}

static void serve(struct display *display, int listener, struct reader *handed)
{
	uint8_t found;

	if (!read_u8(handed, &found) || !read_field(handed, X11_MAX_COOKIE_BYTES, &display->cookie))
		die("cannot understand this helper's other process");
	if (found)
		loop_accept(listener, relay_open, display);
	else
		close(listener);
}

int main(void)
{
	static struct display displays[] = { { .kind = DISPLAY_WAYLAND }, { .kind = DISPLAY_X11 } };
	struct service service;
	struct reader handed;
	size_t used = 0;

	service_open(&service);
	check_config(&service);
	handed = monitor_start(&service, &display_monitor);
	for (size_t i = 0; i < ARRAY_LEN(displays); i++)
		if (display_name_inside(&service, displays[i].kind))
			serve(&displays[i], service.sockets[used++], &handed);
	confine(CONFINE_NOTHING);
	service_serve(&service);
	return 0;
}
