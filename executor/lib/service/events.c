#include <fcntl.h>

#include "executor/lib/plan/variables.h"
#include "executor/lib/runs/record.h"
#include "executor/lib/service/events.h"
#include "executor/lib/util/json.h"

#define ROOM_BYTES (1 << 20)

static int record = -1;
static json_t *used, *dropped; /* by kind */

void events_open(const struct service *service)
{
	const char *path = variable(service->variables, "record");

	record = path ? open(path, O_WRONLY | O_APPEND | O_CLOEXEC) : -1;
	used = json_object();
	dropped = json_object();
}

static json_int_t add_to(json_t *totals, const char *kind, size_t amount)
{
	json_int_t total = number(totals, kind) + (json_int_t)amount;

	json_object_set_new(totals, kind, json_integer(total));
	return total;
}

static void write_count(const char *kind)
{
	record_write(record, json_pack("{ss ss sI}", "event", "dropped", "of", kind, "count",
				       number(dropped, kind)));
}

void event_add(json_t *event)
{
	json_auto_t *taken = event;
	const char *kind = text(taken, "event");
	json_int_t count;

	if (record < 0 || !kind)
		return;
	if (add_to(used, kind, json_dumpb(taken, NULL, 0, JSON_COMPACT | JSON_ENSURE_ASCII)) <=
	    ROOM_BYTES) {
		record_write(record, json_incref(taken));
		return;
	}
	/* At each power of two, so that a run that is killed has the count within a factor of two.
	 */
	count = add_to(dropped, kind, 1);
	if ((count & (count - 1)) == 0)
		write_count(kind);
}

void events_close(void)
{
	const char *kind;
	json_t *unused;

	json_object_foreach (dropped, kind, unused)
		write_count(kind);
	close_fd(&record);
}
