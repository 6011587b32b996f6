/*
 * Asks the host's resolver. Connections to one destination share the question that is under way,
 * or a name that is slow to resolve would take every thread, and hold up the others.
 */
#include <errno.h>
#include <ifaddrs.h>
#include <netdb.h>
#include <stdlib.h>
#include <string.h>

#include "executor/helpers/gateway/monitor/monitor.h"

struct waiter {
	void (*done)(const struct found *found, void *data);
	void *data;
	struct waiter *next;
};

static struct lookup {
	struct host destination;
	const struct upstream *proxy;
	struct found found; /* the worker thread's, until it is done */
	struct waiter *waiters, **waiters_end;
	struct lookup *next;
} * under_way;

static int look_up(const struct host *host, struct addrinfo **found)
{
	struct addrinfo hints = { .ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV };
	AUTO_FREE char *port = format("%u", host->port);

	return getaddrinfo(host->name, port, &hints, found);
}

/* The host's own addresses are listed anew each time: it may have gained some. */
static void resolve(void *data)
{
	struct lookup *lookup = data;
	struct found *found = &lookup->found;

	found->error = look_up(&lookup->destination, &found->addresses);
	if (lookup->proxy)
		found->error = look_up(&lookup->proxy->host, &found->proxy_addresses);
	if (getifaddrs(&found->own) < 0)
		found->own_error = errno;
}

static void deliver(void *data)
{
	struct lookup *lookup = data, **link = &under_way;
	struct found *found = &lookup->found;

	while (*link != lookup)
		link = &(*link)->next;
	*link = lookup->next;
	for (struct waiter *waiter = lookup->waiters, *next; waiter; waiter = next) {
		next = waiter->next;
		waiter->done(found, waiter->data);
		free(waiter);
	}
	if (found->addresses)
		freeaddrinfo(found->addresses);
	if (found->proxy_addresses)
		freeaddrinfo(found->proxy_addresses);
	if (found->own)
		freeifaddrs(found->own);
	free(lookup);
}

static struct lookup *lookup_for(const struct host *destination, const struct upstream *proxy)
{
	struct lookup *lookup;

	for (lookup = under_way; lookup; lookup = lookup->next)
		if (lookup->proxy == proxy && lookup->destination.port == destination->port &&
		    strcmp(lookup->destination.name, destination->name) == 0)
			return lookup;
	lookup = allocate(1, sizeof(*lookup));
	*lookup = (struct lookup){ .destination = *destination,
				   .proxy = proxy,
				   .waiters_end = &lookup->waiters,
				   .next = under_way };
	under_way = lookup;
	work_start(resolve, deliver, lookup);
	return lookup;
}

void lookup_start(const struct host *destination, const struct upstream *proxy,
		  void (*done)(const struct found *found, void *data), void *data)
{
	struct lookup *lookup = lookup_for(destination, proxy);
	struct waiter *waiter = allocate(1, sizeof(*waiter));

	*waiter = (struct waiter){ done, data, NULL };
	*lookup->waiters_end = waiter;
	lookup->waiters_end = &waiter->next;
}
