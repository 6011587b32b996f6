#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "executor/lib/runs/read.h"
#include "executor/lib/util/json.h"

/* Within a string a quote is escaped, so no text of the sandbox's can pass for these. */
#define EVENT_START "{\"event\":"
#define STARTED EVENT_START "\"started\""

enum { FIRST_HEAD_BYTES = 4096, TAIL_BYTES = 1024 };

/* After a write that was cut short, the next event goes on in the same line. */
static size_t next_start(const char *line, size_t length)
{
	const char *next = memmem(line + 1, length - 1, EVENT_START, strlen(EVENT_START));

	return next ? (size_t)(next - line) : length;
}

static void note_damage(json_t *events, size_t bytes)
{
	json_t *last = json_array_get(events, json_array_size(events) - 1);

	if (!text_is(last, "event", "damaged"))
		append(events, last = json_pack("{ss}", "event", "damaged"));
	json_object_set_new(last, "bytes", json_integer(number(last, "bytes") + (json_int_t)bytes));
}

/* Returns how much of the line it has used. */
static size_t take_event(json_t *events, const char *line, size_t length)
{
	json_error_t end;
	json_t *event = json_loadb(line, length, JSON_DISABLE_EOF_CHECK, &end);

	if (text(event, "event") && !text_is(event, "event", "damaged")) {
		append(events, event);
		return (size_t)end.position;
	}
	json_decref(event);
	note_damage(events, next_start(line, length));
	return next_start(line, length);
}

json_t *record_parse(const char *bytes, size_t length)
{
	json_t *events = json_array();

	for (size_t at = 0; at < length; at++) {
		const char *newline = memchr(bytes + at, '\n', length - at);
		size_t end = newline ? (size_t)(newline - bytes) : length;

		while (at < end)
			at += bytes[at] == '\r' ? 1 : take_event(events, bytes + at, end - at);
	}
	return events;
}

json_t *record_read(int record)
{
	size_t length = 0;
	AUTO_FREE char *lines = read_all(record, SIZE_MAX, &length);
	const char *newline = lines ? memrchr(lines, '\n', length) : NULL;
	size_t whole = newline ? (size_t)(newline - lines) + 1 : 0;

	lseek(record, -(off_t)(length - whole), SEEK_CUR);
	return record_parse(lines, whole);
}

json_t *record_read_rest(int record)
{
	size_t length = 0;
	AUTO_FREE char *lines = read_all(record, SIZE_MAX, &length);

	return record_parse(lines, lines ? length : 0);
}

static char *read_part(int record, size_t from, size_t *length)
{
	char *bytes = allocate(*length + 1, 1);
	ssize_t got = pread(record, bytes, *length, (off_t)from);

	*length = got < 0 ? 0 : (size_t)got;
	return bytes;
}

/* Leaves in `used` where the last of its events ends. */
static json_t *read_head(int record, size_t size, size_t *used)
{
	for (size_t wanted = FIRST_HEAD_BYTES;; wanted *= 2) {
		size_t length = wanted;
		AUTO_FREE char *head = read_part(record, 0, &length);
		const char *started = memmem(head, length, STARTED, strlen(STARTED));
		const char *end = started ? strchr(started, '\n') : NULL;

		*used = end ? (size_t)(end - head) : length;
		if (end || wanted >= size)
			return record_parse(head, *used);
	}
}

json_t *record_read_ends(int record)
{
	struct stat status;
	size_t size = fstat(record, &status) < 0 ? 0 : (size_t)status.st_size;
	size_t used = 0, length = TAIL_BYTES;
	json_t *events = read_head(record, size, &used);
	AUTO_FREE char *tail =
		read_part(record, size > used + TAIL_BYTES ? size - TAIL_BYTES : used, &length);
	json_auto_t *last = record_parse(tail, length);

	json_array_extend(events, last);
	return events;
}
