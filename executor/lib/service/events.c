#include <fcntl.h>
#include <string.h>

#include "executor/lib/plan/variables.h"
#include "executor/lib/runs/record.h"
#include "executor/lib/service/events.h"
#include "executor/lib/util/entries.h"
#include "executor/lib/util/json.h"

#define KIND_BYTES (1 << 20)
#define MEMBER_BYTES 4096
#define TIME_BYTES sizeof(",\"time\":1234567890123")

static int record = -1;
static json_t *used, *dropped; /* by kind */

void events_open(const struct service *service)
{
	const char *path = variable(service->variables, "record");

	record = path ? open(path, O_WRONLY | O_APPEND | O_CLOEXEC) : -1;
	used = json_object();
	dropped = json_object();
}

/* What is left of a member's room. */
struct room {
	size_t bytes;
	bool is_overrun;
};

/* A text ends at a NUL, which no reader of the record would take. */
static json_t *fit_text(const json_t *string, struct room *room)
{
	const char *bytes = json_string_value(string);
	size_t length = strnlen(bytes, room->bytes);
	AUTO_FREE char *part = NULL;

	/* No character is cut in two. */
	for (int back = 0; back < 3 && length > 0 && (bytes[length] & 0xc0) == 0x80; back++)
		length--;
	room->is_overrun |= length < json_string_length(string);
	room->bytes -= length;
	part = format("%.*s", (int)length, bytes);
	return record_text(part);
}

static json_t *fit(json_t *value, struct room *room)
{
	json_t *items, *item;

	if (json_is_string(value))
		return fit_text(value, room);
	if (!json_is_array(value))
		return json_incref(value);
	items = json_array();
	FOR_EACH (item, value) {
		room->is_overrun |= room->bytes == 0;
		if (room->is_overrun)
			break;
		room->bytes--;
		append(items, fit(item, room));
	}
	return items;
}

/* So one long text cannot fill the room of its kind. "event" comes first, where readers seek it. */
static json_t *shortened(json_t *event, const char *kind)
{
	json_t *copy = json_pack("{ss}", "event", kind), *value;
	bool is_shortened = false;
	const char *key;

	json_object_foreach (event, key, value) {
		struct room room = { MEMBER_BYTES, false };

		bytes_put(copy, key, fit(value, &room));
		is_shortened |= room.is_overrun;
	}
	if (is_shortened)
		bytes_put(copy, "shortened", json_true());
	return copy;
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

/* At each power of two, so that a run that is killed has the count within a factor of two. */
static void drop(const char *kind)
{
	json_int_t count = add_to(dropped, kind, 1);

	if ((count & (count - 1)) == 0)
		write_count(kind);
}

static bool write_if_room(json_t *event, const char *kind)
{
	json_auto_t *line = number(used, kind) < KIND_BYTES ? shortened(event, kind) : NULL;
	size_t size = line ? json_dumpb(line, NULL, 0, JSON_COMPACT | JSON_ENSURE_ASCII) : 0;

	return line && add_to(used, kind, size + TIME_BYTES) <= KIND_BYTES &&
	       record_write(record, json_incref(line));
}

void event_add(json_t *event)
{
	json_auto_t *taken = event;
	const char *kind = text(taken, "event");

	if (record < 0)
		return;
	/* json_pack makes nothing of a text that is not UTF-8. */
	if (!kind || !write_if_room(taken, kind))
		drop(kind ? kind : "unknown");
}

void events_close(void)
{
	const char *kind;
	json_t *unused;

	json_object_foreach (dropped, kind, unused)
		write_count(kind);
	close_fd(&record);
}
