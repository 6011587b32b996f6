/* The event loop wakes descriptors, so a timer is one on which nothing ever happens. */
#include <sys/eventfd.h>

#include "executor/helpers/gateway/gateway.h"

static void ring_if_due(void *data)
{
	struct timer *timer = data;

	if (!timer->due || loop_now() < timer->due)
		return;
	timer->due = 0;
	timer->ring(timer->data);
}

void timer_open(struct timer *timer, loop_handler *ring, void *data)
{
	*timer = (struct timer){ eventfd(0, EFD_CLOEXEC), 0, ring, data };
	if (timer->fd < 0)
		die("cannot make a timer: %m; check `ulimit -n`");
	loop_watch(timer->fd, ring_if_due, timer);
}

void timer_set(struct timer *timer, unsigned int milliseconds)
{
	if (timer->due)
		return;
	timer->due = loop_now() + milliseconds;
	loop_wake(timer->fd, milliseconds);
}
