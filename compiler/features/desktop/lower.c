/* desktop: a socket for each display, which the helper `display` joins to the session's own. */
#include "compiler/features/desktop/desktop.h"
#include "executor/lib/plan/services.h"
#include "executor/lib/util/json.h"

#define RUNTIME_DIRECTORY "/snug/run"
#define WAYLAND_NAME "wayland-0"
/* In the host's network, clients would find the host's abstract socket under a usual number. */
#define X11_NUMBER "900"

/* Sockets are made before the mounts are, so a link leads to each from where clients look. */
static const struct display {
	const char *name, *variable, *value, *socket, *link;
} displays[] = {
	{ "wayland", "WAYLAND_DISPLAY", WAYLAND_NAME, "/snug/wayland.sock",
	  RUNTIME_DIRECTORY "/" WAYLAND_NAME },
	{ "x11", "DISPLAY", ":" X11_NUMBER, "/snug/x11.sock", "/tmp/.X11-unix/X" X11_NUMBER },
};

static void add_runtime_directory(struct compiler *c, const struct setting *asked)
{
	grant_add(c, &(struct grant){ .kind = "tmpfs",
				      .at = RUNTIME_DIRECTORY,
				      .more = json_pack("{ss}", "mode", "700"),
				      .from = asked->from,
				      .where = asked->at });
	variable_add(c, "XDG_RUNTIME_DIR", json_pack("{ss}", "value", RUNTIME_DIRECTORY),
		     asked->from, false);
}

static void add_display(struct compiler *c, const struct display *display,
			const struct setting *asked)
{
	add_runtime_directory(c, asked);
	grant_add(c, &(struct grant){ .kind = "symlink",
				      .at = display->link,
				      .source = display->socket,
				      .from = asked->from,
				      .where = asked->at });
	variable_add(c, display->variable, json_pack("{ss}", "service", "display"), asked->from,
		     false);
}

/* The terminal's relay, which every plan has, drops a copy unless its config says otherwise. */
static void lower_clipboard(struct compiler *c)
{
	const struct setting *asked = setting_with(c, "desktop", "clipboard");
	json_t *terminal = plan_service(c->plan, "terminal");

	if (!asked || !terminal)
		return;
	json_object_set_new(terminal, "config", json_pack("{sb}", "clipboard", true));
	json_object_set(terminal, "from", from_union(member(terminal, "from"), asked->from));
}

void lower_desktop(struct compiler *c)
{
	json_t *listen = json_array(), *config = json_object(), *from = NULL;

	for (const struct display *d = displays; d < displays + ARRAY_LEN(displays); d++) {
		const struct setting *asked = setting_with(c, "desktop", d->name);

		if (!asked)
			continue;
		add_display(c, d, asked);
		json_array_append_new(listen, json_pack("{ss}", "unix", d->socket));
		json_object_set_new(config, d->name, json_string(d->value));
		from = from_union(from, asked->from);
	}
	if (from)
		plan_add(c, "services",
			 json_pack("{ss so so}", "helper", "display", "listen", listen, "config",
				   config),
			 from);
	lower_clipboard(c);
	lower_devices(c);
}
