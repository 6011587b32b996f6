/* Counts the bytes to and from each destination, and tells the monitor once a second. */
#include <string.h>

#include "executor/helpers/gateway/parser/parser.h"

/* More than the record has room for. */
enum { MAX_METERS = 1024, INTERVAL_MS = 1000 };

static struct meter {
	struct host destination;
	struct traffic counted, told;
} meters[MAX_METERS];

static size_t meter_count;
static struct timer timer;

void traffic_tell(void)
{
	for (struct meter *meter = meters; meter < meters + meter_count; meter++) {
		AUTO_FREE char *numbers = NULL;

		if (memcmp(&meter->counted, &meter->told, sizeof(meter->told)) == 0)
			continue;
		meter->told = meter->counted;
		numbers = format("%llu %llu", meter->told.sent, meter->told.received);
		monitor_tell_text(CALL_TRAFFIC, &meter->destination, numbers);
	}
}

static void tell_while_connected(void *unused)
{
	(void)unused;
	traffic_tell();
	if (stream_next(NULL))
		timer_set(&timer, INTERVAL_MS);
}

void traffic_prepare(void)
{
	timer_open(&timer, tell_while_connected, NULL);
}

void traffic_count(struct stream *server, const struct host *destination)
{
	struct meter *meter = meters;

	while (meter < meters + meter_count && !host_is(&meter->destination, destination))
		meter++;
	if (meter == meters + MAX_METERS)
		return;
	if (meter == meters + meter_count)
		meters[meter_count++].destination = *destination;
	server->meter = &meter->counted;
	timer_set(&timer, INTERVAL_MS);
}
