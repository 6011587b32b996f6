/*
 * Splits a helper in two. The helper's own process reads the sandbox's bytes, and has no authority.
 * Its child, the monitor, has the host's environment and files, and reads nothing but one-byte
 * requests, each for a descriptor that the plan grants.
 */
#ifndef SNUG_MONITOR_H
#define SNUG_MONITOR_H

#include "executor/lib/service/service.h"
#include "executor/lib/util/buffer.h"

/* Both functions run in the monitor. */
struct monitor {
	/*
	 * Reads what it needs of the host, and may die or call service_give_*. It adds to `handed`
	 * what the helper must know, and returns the monitor's needs, for confine.
	 */
	unsigned int (*prepare)(struct service *service, struct buffer *handed);
	/* Returns a new descriptor, or -1 with errno set. `request` may be any number. */
	int (*open)(uint8_t request);
};

/*
 * Call it after service_open and before anything is read from the host. It returns what was handed
 * over, which lasts as long as the process, once the monitor is confined. Then call confine.
 */
struct reader monitor_start(struct service *service, const struct monitor *monitor);
/* What the monitor's `open` returns, with its errno. Dies if the monitor is gone. */
int monitor_ask(uint8_t request);
/* Ends the monitor, and waits for it. */
void monitor_stop(void);

/* For `open`: a non-blocking connection to the socket that an O_PATH descriptor names, or -1. */
int monitor_connect(int socket_path);

#endif
