#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "executor/lib/util/buffer.h"

static bool make_room(struct buffer *buffer, size_t extra)
{
	size_t limit = buffer->limit ? buffer->limit : BUFFER_MAX_BYTES;
	size_t needed = buffer->length + extra;
	size_t capacity = needed > 2 * buffer->capacity ? needed : 2 * buffer->capacity;
	uint8_t *data;

	if (extra > limit || needed > limit)
		return false;
	if (needed <= buffer->capacity)
		return true;
	data = realloc(buffer->data, capacity + 1);
	if (!data)
		return false;
	buffer->data = data;
	buffer->capacity = capacity;
	return true;
}

void buffer_add(struct buffer *buffer, const void *bytes, size_t length)
{
	if (length == 0 || buffer->overflowed)
		return;
	if (!make_room(buffer, length)) {
		buffer->overflowed = true;
		return;
	}
	memcpy(buffer->data + buffer->length, bytes, length);
	buffer->length += length;
	buffer->data[buffer->length] = '\0';
}

void buffer_add_text(struct buffer *buffer, const char *text)
{
	buffer_add(buffer, text, strlen(text));
}

void buffer_format(struct buffer *buffer, const char *fmt, ...)
{
	va_list args;
	char *text;
	int length;

	va_start(args, fmt);
	length = vasprintf(&text, fmt, args);
	va_end(args);
	if (length < 0) {
		buffer->overflowed = true;
		return;
	}
	buffer_add(buffer, text, (size_t)length);
	free(text);
}

void buffer_add_number(struct buffer *buffer, size_t width, size_t value)
{
	while (width-- > 0) {
		uint8_t byte = (uint8_t)(value >> (8 * width));

		buffer_add(buffer, &byte, 1);
	}
}

void buffer_add_field(struct buffer *buffer, const void *bytes, size_t length)
{
	buffer_add_number(buffer, sizeof(uint32_t), length);
	buffer_add(buffer, bytes, length);
}

const char *buffer_text(const struct buffer *buffer)
{
	return buffer->data ? (const char *)buffer->data : "";
}

struct reader buffer_reader(const struct buffer *buffer)
{
	return (struct reader){ (const uint8_t *)buffer_text(buffer), buffer->length };
}

void buffer_consume(struct buffer *buffer, size_t length)
{
	if (length < buffer->length) {
		buffer->length -= length;
		memmove(buffer->data, buffer->data + length, buffer->length + 1);
		return;
	}
	free(buffer->data);
	*buffer = (struct buffer){ .limit = buffer->limit, .overflowed = buffer->overflowed };
}

void buffer_clear(struct buffer *buffer)
{
	buffer_consume(buffer, buffer->length);
	buffer->overflowed = false;
}
