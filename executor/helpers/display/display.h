/* The parts of the helper behind `desktop`. */
#ifndef SNUG_DISPLAY_H
#define SNUG_DISPLAY_H

#include "executor/lib/service/monitor.h"

/* In the order of the plan's sockets. */
enum display_kind { DISPLAY_WAYLAND, DISPLAY_X11, DISPLAY_KINDS };

/* x11.c */
#define X11_HEADER_BYTES 12
#define X11_MAX_COOKIE_BYTES 256

struct x11_display {
	unsigned int number, screen;
	bool tcp; /* "localhost:10", as ssh makes it */
};

/* False unless `name`, a value of DISPLAY, is a display of this machine. */
MUST_CHECK bool x11_parse_display(const char *name, struct x11_display *display);
/* The MIT-MAGIC-COOKIE-1 that an authority file has for that display; empty if it has none. */
struct reader x11_find_cookie(struct reader file, const char *hostname, unsigned int number);
/*
 * Writes a client's first message anew, with `cookie` as its credentials. `skip` is set to how many
 * bytes of the client's own follow the header. False if that is no header.
 */
MUST_CHECK bool x11_rewrite_setup(const uint8_t header[X11_HEADER_BYTES], struct reader cookie,
				  struct buffer *setup, size_t *skip);

/* monitor.c */
/* What the sandbox calls that display; NULL if the plan does not grant it. */
const char *display_name_inside(const struct service *service, enum display_kind kind);
/*
 * For each display that is granted, it hands over a byte that says whether the host has it, and a
 * field with its cookie. A request is an enum display_kind.
 */
extern const struct monitor display_monitor;

/* relay.c */
struct display {
	enum display_kind kind;
	struct reader cookie;
};

/* For loop_accept: joins a client to a struct display, with the descriptors that either sends. */
void relay_open(int client, void *data);

#endif
