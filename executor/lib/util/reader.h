/* The one way to take apart bytes from a peer. Numbers are big-endian. */
#ifndef SNUG_READER_H
#define SNUG_READER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define MUST_CHECK __attribute__((warn_unused_result))

/* Borrowed bytes. A read that fails consumes nothing. */
struct reader {
	const uint8_t *next;
	size_t left;
};

MUST_CHECK bool read_u8(struct reader *reader, uint8_t *value);
MUST_CHECK bool read_u16(struct reader *reader, uint16_t *value);
MUST_CHECK bool read_u32(struct reader *reader, uint32_t *value);
/* The next `length` bytes; `field` may be NULL, to skip them. */
MUST_CHECK bool read_bytes(struct reader *reader, size_t length, struct reader *field);
/* A field that follows its own length, which is `width` bytes wide (1 to 4). */
MUST_CHECK bool read_prefixed(struct reader *reader, size_t width, struct reader *field);
/* A field of at most `max` bytes that follows a 32-bit length, as in ssh. */
MUST_CHECK bool read_field(struct reader *reader, size_t max, struct reader *field);

/* Whether what is left is exactly `text`. */
bool reader_is(struct reader reader, const char *text);
bool reader_equal(struct reader one, struct reader other);

#endif
