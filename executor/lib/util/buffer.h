/* Bytes that grow up to a limit. */
#ifndef SNUG_BUFFER_H
#define SNUG_BUFFER_H

#include "executor/lib/util/reader.h"

#define BUFFER_MAX_BYTES ((size_t)4 << 20)

/*
 * A zeroed buffer is empty, and an empty one holds no memory. What would pass the limit is not
 * added and sets `overflowed`, after which nothing is: build a whole message, then check once.
 */
struct buffer {
	uint8_t *data; /* followed by a NUL; NULL while empty */
	size_t length;
	size_t capacity;
	size_t limit; /* 0 stands for BUFFER_MAX_BYTES */
	bool overflowed;
};

#define AUTO_BUFFER __attribute__((cleanup(buffer_clear)))

void buffer_add(struct buffer *buffer, const void *bytes, size_t length);
void buffer_add_text(struct buffer *buffer, const char *text);
__attribute__((format(printf, 2, 3))) void buffer_format(struct buffer *buffer, const char *fmt,
							 ...);
/* Big-endian, `width` bytes wide (1 to 4). */
void buffer_add_number(struct buffer *buffer, size_t width, size_t value);
/* What read_field reads. */
void buffer_add_field(struct buffer *buffer, const void *bytes, size_t length);

/* Both are valid until the buffer next changes. The text is "" for an empty buffer. */
struct reader buffer_reader(const struct buffer *buffer);
const char *buffer_text(const struct buffer *buffer);

/* Removes the first `length` bytes, or all if there are fewer. */
void buffer_consume(struct buffer *buffer, size_t length);
/* Frees the content and forgets an overflow. The limit stays. */
void buffer_clear(struct buffer *buffer);

#endif
