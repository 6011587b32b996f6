/* Reads a request with llhttp, and refuses any that two parsers might read differently. */
#include <string.h>
#include <strings.h>

#include "executor/lib/net/message.h"
#include "executor/lib/util/util.h"

enum { PROCEED = 0, MALFORMED = -1 };

static int gather(struct http_parser *parser, struct buffer *into, const char *bytes, size_t length)
{
	if (parser->has_head)
		return PROCEED;
	buffer_add(into, bytes, length);
	return into->overflowed || memchr(bytes, '\0', length) ? MALFORMED : PROCEED;
}

static int on_name(llhttp_t *llhttp, const char *bytes, size_t length)
{
	struct http_parser *parser = llhttp->data;

	return gather(parser, &parser->name, bytes, length);
}

static int on_text(llhttp_t *llhttp, const char *bytes, size_t length)
{
	struct http_parser *parser = llhttp->data;

	return gather(parser, &parser->text, bytes, length);
}

static int on_first_line(llhttp_t *llhttp)
{
	struct http_parser *parser = llhttp->data;

	http_set_target(&parser->head, buffer_text(&parser->text));
	buffer_clear(&parser->text);
	return PROCEED;
}

static bool take_header(struct http_head *head, const char *name, const char *value)
{
	bool was_unframed = head->framing == HTTP_UNFRAMED;

	if (strcasecmp(name, "Content-Length") == 0) {
		head->framing = HTTP_SIZED;
		return was_unframed;
	}
	if (strcasecmp(name, "Transfer-Encoding") == 0) {
		head->framing = HTTP_CHUNKED;
		return was_unframed && strcasecmp(value, "chunked") == 0;
	}
	if (strcasecmp(name, "Host") == 0 && http_header(head, name))
		return false;
	if (strcasecmp(name, "Connection") != 0)
		http_add_header(head, name, value);
	return true;
}

static int on_header(llhttp_t *llhttp)
{
	struct http_parser *parser = llhttp->data;
	struct buffer *value = &parser->text;
	bool taken;

	if (parser->has_head)
		return PROCEED;
	while (value->length > 0 && strchr(" \t", value->data[value->length - 1]))
		value->data[--value->length] = '\0';
	taken = take_header(&parser->head, buffer_text(&parser->name), buffer_text(value));
	buffer_clear(&parser->name);
	buffer_clear(value);
	return taken ? PROCEED : MALFORMED;
}

static bool llhttp_agrees_on_framing(const llhttp_t *llhttp, enum http_framing framing)
{
	return (framing == HTTP_CHUNKED) == ((llhttp->flags & F_CHUNKED) != 0) &&
	       (framing == HTTP_SIZED) == ((llhttp->flags & F_CONTENT_LENGTH) != 0) &&
	       (framing != HTTP_CHUNKED || llhttp->http_minor == 1);
}

static int on_head(llhttp_t *llhttp)
{
	struct http_parser *parser = llhttp->data;
	struct http_head *head = &parser->head;

	head->method = llhttp_method_name(llhttp->method);
	head->minor_version = llhttp->http_minor;
	head->length = llhttp->content_length;
	head->upgrade = llhttp->upgrade && http_header(head, "Upgrade");
	head->keep_alive = llhttp->http_minor == 1 && !(llhttp->flags & F_CONNECTION_CLOSE);
	if (llhttp->http_major != 1 || llhttp->http_minor > 1 || !http_is_well_formed(head) ||
	    !llhttp_agrees_on_framing(llhttp, head->framing))
		return MALFORMED;
	parser->has_head = true;
	return PROCEED;
}

static int on_body(llhttp_t *llhttp, const char *bytes, size_t length)
{
	struct http_parser *parser = llhttp->data;

	buffer_add(&parser->body, bytes, length);
	return parser->body.overflowed ? MALFORMED : PROCEED;
}

static int on_end(llhttp_t *llhttp)
{
	struct http_parser *parser = llhttp->data;

	parser->complete = true;
	return HPE_PAUSED;
}

static void start(struct http_parser *parser)
{
	static const llhttp_settings_t settings = {
		.on_url = on_text,
		.on_url_complete = on_first_line,
		.on_header_field = on_name,
		.on_header_value = on_text,
		.on_header_value_complete = on_header,
		.on_headers_complete = on_head,
		.on_body = on_body,
		.on_message_complete = on_end,
	};

	llhttp_init(&parser->llhttp, HTTP_REQUEST, &settings);
	parser->llhttp.data = parser;
}

bool http_parse_request(struct http_parser *parser, struct buffer *in)
{
	if (!parser->llhttp.data)
		start(parser);
	while (in->length > 0 && !parser->complete) {
		const char *bytes = buffer_text(in);
		size_t room =
			parser->has_head ? SIZE_MAX : HTTP_MAX_HEAD_BYTES - parser->head_bytes;
		size_t length = in->length < room ? in->length : room;
		llhttp_errno_t result = llhttp_execute(&parser->llhttp, bytes, length);

		if (result == HPE_PAUSED)
			length = (size_t)(llhttp_get_error_pos(&parser->llhttp) - bytes);
		else if (result != HPE_OK)
			return false;
		buffer_consume(in, length);
		parser->head_bytes += length;
		parser->too_large = !parser->has_head && parser->head_bytes >= HTTP_MAX_HEAD_BYTES;
		if (parser->too_large)
			return false;
	}
	return true;
}
