/*
 * A request is a series of records, each after its length in four bytes: the head, the pieces of
 * the body, and an empty one. A head is the numbers of write_head, and then strings that end in
 * NUL: the method, the target, and each header's name and value.
 *
 * The reader trusts none of it. What it accepts can be written as one HTTP request only.
 */
#include <string.h>

#include "executor/helpers/gateway/gateway.h"

#define TOKEN "!#$%&'*+-.^_`|~0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"

/* A head is no longer here than in HTTP, but it may have been given a Host. */
#define MAX_HEAD_RECORD (HTTP_MAX_HEAD_BYTES + 2 * HOST_TEXT_SIZE)
#define LENGTH_BYTES 4

enum stage { AT_LENGTH, IN_HEAD, IN_BODY };

static void add_string(struct buffer *out, const char *text)
{
	buffer_add(out, text, strlen(text) + 1);
}

static void write_head(const struct http_head *head, struct buffer *out)
{
	AUTO_BUFFER struct buffer record = { 0 };

	buffer_add_number(&record, 1, (size_t)head->minor_version);
	buffer_add_number(&record, 1, head->framing);
	buffer_add_number(&record, 1, head->keep_alive);
	buffer_add_number(&record, 1, head->upgrade);
	buffer_add_number(&record, 4, (uint32_t)(head->length >> 32));
	buffer_add_number(&record, 4, (uint32_t)head->length);
	add_string(&record, head->method);
	add_string(&record, head->target);
	for (size_t i = 0; i < head->header_count; i++) {
		add_string(&record, head->headers[i].name);
		add_string(&record, head->headers[i].value);
	}
	out->overflowed |= record.overflowed;
	buffer_add_field(out, record.data, record.length);
}

bool request_write_records(const struct http_parser *message, bool with_head, struct buffer *out)
{
	if (with_head)
		write_head(&message->head, out);
	if (message->body.length > 0)
		buffer_add_field(out, message->body.data, message->body.length);
	if (message->complete)
		buffer_add_number(out, LENGTH_BYTES, 0);
	return !out->overflowed;
}

/* NULL if none is left. */
static const char *read_string(struct reader *record)
{
	const uint8_t *end = memchr(record->next, '\0', record->left);
	struct reader string;

	if (!end || !read_bytes(record, (size_t)(end - record->next) + 1, &string))
		return NULL;
	return (const char *)string.next;
}

static const char *known_method(const char *name)
{
#define METHOD(number, symbol, text) #text,
	static const char *const methods[] = { HTTP_METHOD_MAP(METHOD) };

	for (size_t i = 0; name && i < ARRAY_LEN(methods); i++)
		if (strcmp(name, methods[i]) == 0)
			return methods[i];
	return NULL;
}

/* With a header that frames the body, the server could find a second request in it. */
static bool may_add_header(const struct http_head *head, const char *name)
{
	static const char *const written_anew[] = { "Content-Length", "Transfer-Encoding",
						    "Connection" };

	for (size_t i = 0; i < ARRAY_LEN(written_anew); i++)
		if (strcasecmp(name, written_anew[i]) == 0)
			return false;
	if (strcasecmp(name, "Host") == 0 && http_header(head, name))
		return false;
	return name[strspn(name, TOKEN)] == '\0';
}

static bool read_numbers(struct reader *record, struct http_head *head)
{
	uint8_t minor_version, framing, keep_alive, upgrade;
	uint32_t high, low;

	if (!read_u8(record, &minor_version) || !read_u8(record, &framing) ||
	    !read_u8(record, &keep_alive) || !read_u8(record, &upgrade) ||
	    !read_u32(record, &high) || !read_u32(record, &low) || minor_version > 1 ||
	    framing > HTTP_CHUNKED)
		return false;
	head->minor_version = minor_version;
	head->framing = framing;
	head->keep_alive = keep_alive && minor_version == 1;
	head->upgrade = upgrade;
	head->length = framing == HTTP_SIZED ? (uint64_t)high << 32 | low : 0;
	return framing != HTTP_CHUNKED || minor_version == 1;
}

static bool read_head(struct reader record, struct http_head *head)
{
	const char *target;

	if (!read_numbers(&record, head))
		return false;
	head->method = known_method(read_string(&record));
	target = read_string(&record);
	if (!head->method || !target)
		return false;
	http_set_target(head, target);
	while (record.left > 0) {
		const char *name = read_string(&record);
		const char *value = read_string(&record);

		if (!value || !may_add_header(head, name))
			return false;
		http_add_header(head, name, value);
	}
	return http_is_well_formed(head);
}

/* A body has exactly the length that its head gave, unless it goes in chunks. */
static bool begin_record(struct http_parser *request, uint32_t length)
{
	request->awaited = length;
	if (!request->has_head) {
		request->stage = IN_HEAD;
		request->too_large = length > MAX_HEAD_RECORD;
		return length > 0 && !request->too_large;
	}
	request->stage = IN_BODY;
	request->complete = length == 0;
	if (request->head.framing == HTTP_CHUNKED)
		return true;
	if (length > request->head.length - request->body_bytes)
		return false;
	request->body_bytes += length;
	return !request->complete || request->body_bytes == request->head.length;
}

/* Moves bytes to `text` until that has `size`. Returns whether it has. */
static bool gather(struct buffer *text, struct reader *in, size_t size)
{
	size_t missing = size - text->length;
	struct reader piece;

	if (read_bytes(in, in->left < missing ? in->left : missing, &piece))
		buffer_add(text, piece.next, piece.left);
	return text->length == size;
}

static bool read_some(struct http_parser *request, struct reader *in)
{
	struct reader whole;
	uint32_t length;
	bool good;

	if (request->stage == IN_BODY) {
		good = http_take_body(request, in);
		if (request->awaited == 0)
			request->stage = AT_LENGTH;
		return good;
	}
	if (!gather(&request->text, in,
		    request->stage == IN_HEAD ? (size_t)request->awaited : LENGTH_BYTES))
		return !request->text.overflowed;
	whole = buffer_reader(&request->text);
	if (request->stage == IN_HEAD) {
		good = request->has_head = read_head(whole, &request->head);
		request->stage = AT_LENGTH;
	} else {
		good = read_u32(&whole, &length) && begin_record(request, length);
	}
	buffer_clear(&request->text);
	return good;
}

bool request_read_records(struct http_parser *parser, struct buffer *in)
{
	struct reader rest = buffer_reader(in);
	bool good = true;

	while (good && rest.left > 0 && !parser->complete)
		good = read_some(parser, &rest);
	buffer_consume(in, in->length - rest.left);
	return good;
}
