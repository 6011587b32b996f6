#include <string.h>

#include "executor/lib/util/reader.h"

bool read_bytes(struct reader *reader, size_t length, struct reader *field)
{
	struct reader taken = { reader->next, length };

	if (length > reader->left)
		return false;
	if (length > 0)
		*reader = (struct reader){ reader->next + length, reader->left - length };
	if (field)
		*field = taken;
	return true;
}

static bool read_number(struct reader *reader, size_t width, uint32_t *value)
{
	struct reader digits;

	if (!read_bytes(reader, width, &digits))
		return false;
	*value = 0;
	for (size_t i = 0; i < width; i++)
		*value = *value << 8 | digits.next[i];
	return true;
}

bool read_u8(struct reader *reader, uint8_t *value)
{
	uint32_t number;

	if (!read_number(reader, sizeof(*value), &number))
		return false;
	*value = (uint8_t)number;
	return true;
}

bool read_u16(struct reader *reader, uint16_t *value)
{
	uint32_t number;

	if (!read_number(reader, sizeof(*value), &number))
		return false;
	*value = (uint16_t)number;
	return true;
}

bool read_u32(struct reader *reader, uint32_t *value)
{
	return read_number(reader, sizeof(*value), value);
}

static bool read_bounded(struct reader *reader, size_t width, size_t max, struct reader *field)
{
	struct reader rest = *reader;
	uint32_t length;

	if (!read_number(&rest, width, &length) || length > max || length > rest.left)
		return false;
	*reader = rest;
	return read_bytes(reader, length, field);
}

bool read_prefixed(struct reader *reader, size_t width, struct reader *field)
{
	return read_bounded(reader, width, SIZE_MAX, field);
}

bool read_field(struct reader *reader, size_t max, struct reader *field)
{
	return read_bounded(reader, sizeof(uint32_t), max, field);
}

bool reader_equal(struct reader one, struct reader other)
{
	return one.left == other.left &&
	       (one.left == 0 || memcmp(one.next, other.next, one.left) == 0);
}

bool reader_is(struct reader reader, const char *text)
{
	return reader_equal(reader, (struct reader){ (const uint8_t *)text, strlen(text) });
}
