/*
 * Splits a helper in two. The process that snugx started is the monitor. It has the host's files,
 * stderr and the socket to snugx, and takes one-byte requests, each for a descriptor that the plan
 * grants. Its child, the parser, reads the sandbox's bytes, and has no authority.
 */
#ifndef SNUG_MONITOR_H
#define SNUG_MONITOR_H

#include "executor/lib/service/service.h"
#include "executor/lib/util/buffer.h"

/* These functions run in the monitor. `open` may use the event loop. */
struct monitor {
	/*
	 * Reads what it needs of the host, and may die or call service_give_*. It adds to `handed`
	 * what the parser must know, and returns the monitor's needs, for confine.
	 */
	unsigned int (*prepare)(struct service *service, struct buffer *handed);
	/* Returns a new descriptor, or -1 with errno set. `request` may be any number. */
	int (*open)(uint8_t request);
	/*
	 * If it is set, the monitor opens the run's record, and this gets the words of each
	 * monitor_tell: at least one, and then NULL. They may be anything.
	 */
	void (*note)(char *const words[], size_t count);
};

/*
 * Call it after service_open, and before using the event loop or reading from the host. It returns
 * only in the parser, with what was handed over, once the monitor is confined. Then call confine
 * and service_serve. The service ends when the parser does, and with its status.
 */
struct reader monitor_start(struct service *service, const struct monitor *monitor);
/* What the monitor's `open` returns, with its errno. */
int monitor_ask(uint8_t request);
/* Returns once the monitor's `note` has had this array of strings, or the start of a long one. */
void monitor_tell(const json_t *words);

/* For `open`: a non-blocking connection to the socket that an O_PATH descriptor names, or -1. */
int monitor_connect(int socket_path);

#endif
