/* A message is lines of header, an empty line, and as many bytes as its Content-Length says. */
#include <ctype.h>
#include <stdint.h>
#include <string.h>
#include <strings.h>

#include "executor/helpers/lsp/lsp.h"

#define LENGTH_FIELD "Content-Length:"
#define MOST_DIGITS 9
#define CLEARED "null"

enum header_state { HEADER_UNFINISHED, HEADER_WHOLE, HEADER_MALFORMED };

struct header {
	size_t size;	      /* with its empty line */
	struct reader digits; /* of Content-Length */
	size_t body_size;
};

/* `line` ends in a newline. */
static void read_field_line(struct header *header, const uint8_t *line)
{
	const char *at = (const char *)line;

	if (strncasecmp(at, LENGTH_FIELD, strlen(LENGTH_FIELD)) != 0)
		return;
	at += strlen(LENGTH_FIELD);
	at += strspn(at, " \t");
	header->digits = (struct reader){ (const uint8_t *)at, strspn(at, "0123456789") };
}

static bool read_body_size(struct header *header)
{
	if (header->digits.left == 0 || header->digits.left > MOST_DIGITS)
		return false;
	for (size_t i = 0; i < header->digits.left; i++)
		header->body_size = 10 * header->body_size + (size_t)(header->digits.next[i] - '0');
	return true;
}

/* Another protocol, such as lines of JSON, shows at its first byte, and so is never held up. */
static enum header_state read_header(struct reader held, struct header *header)
{
	size_t room = held.left < LSP_MAX_HEADER ? held.left : LSP_MAX_HEADER;

	*header = (struct header){ 0 };
	while (header->size < room) {
		const uint8_t *line = held.next + header->size;
		const uint8_t *end = memchr(line, '\n', room - header->size);

		if (!isalpha(*line) && *line != '\r' && *line != '\n')
			return HEADER_MALFORMED;
		if (!end)
			break;
		header->size += (size_t)(end + 1 - line);
		if (!isalpha(*line))
			return read_body_size(header) ? HEADER_WHOLE : HEADER_MALFORMED;
		read_field_line(header, line);
	}
	return room < LSP_MAX_HEADER ? HEADER_UNFINISHED : HEADER_MALFORMED;
}

static void add_between(struct buffer *out, const uint8_t *start, const uint8_t *end)
{
	buffer_add(out, start, (size_t)(end - start));
}

static void pass_message(struct buffer *out, const uint8_t *start, const struct header *header)
{
	struct reader body = { start + header->size, header->body_size }, number;

	if (!find_process_id(body, &number)) {
		add_between(out, start, body.next + body.left);
		return;
	}
	add_between(out, start, header->digits.next);
	buffer_format(out, "%zu", body.left - number.left + strlen(CLEARED));
	add_between(out, header->digits.next + header->digits.left, number.next);
	buffer_add_text(out, CLEARED);
	add_between(out, number.next + number.left, body.next + body.left);
}

/* Returns how many bytes it has dealt with: 0 if it must wait for more. */
static size_t pass_next(struct frames *frames, struct reader held)
{
	size_t count;

	if (frames->passing == 0) {
		struct header header;
		enum header_state state = read_header(held, &header);

		if (state == HEADER_UNFINISHED)
			return 0;
		count = state == HEADER_WHOLE ? header.size + header.body_size : SIZE_MAX;
		if (state == HEADER_WHOLE && header.body_size <= LSP_MAX_BODY) {
			if (held.left < count)
				return 0;
			pass_message(&frames->out, held.next, &header);
			return count;
		}
		frames->passing = count;
	}
	count = held.left < frames->passing ? held.left : frames->passing;
	buffer_add(&frames->out, held.next, count);
	frames->passing -= count;
	return count;
}

bool frames_feed(struct frames *frames, const void *bytes, size_t length)
{
	struct reader rest;

	/* A message may grow by a few bytes, and others may arrive with its end. */
	frames->held.limit = frames->out.limit = LSP_MAX_BODY + LSP_MAX_HEADER + 2 * LSP_MAX_FEED;
	buffer_add(&frames->held, bytes, length);
	rest = buffer_reader(&frames->held);
	for (size_t count; rest.left > 0 && (count = pass_next(frames, rest)) > 0;)
		rest = (struct reader){ rest.next + count, rest.left - count };
	if (rest.left < frames->held.length)
		buffer_consume(&frames->held, frames->held.length - rest.left);
	return !frames->held.overflowed && !frames->out.overflowed;
}

void frames_finish(struct frames *frames)
{
	buffer_add(&frames->out, frames->held.data, frames->held.length);
	buffer_clear(&frames->held);
}
