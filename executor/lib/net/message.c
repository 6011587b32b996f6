#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "executor/lib/net/message.h"
#include "executor/lib/util/util.h"

enum { PROCEED = 0, SKIP_BODY = 1, MALFORMED = -1 };

const char *http_header(const struct http_head *head, const char *name)
{
	for (size_t i = 0; i < head->header_count; i++)
		if (strcasecmp(head->headers[i].name, name) == 0)
			return head->headers[i].value;
	return NULL;
}

void http_add_header(struct http_head *head, const char *name, const char *value)
{
	struct http_header header = { format("%s", name), format("%s", value) };

	head->headers = reallocarray(head->headers, head->header_count + 1, sizeof(header));
	if (!head->headers)
		die("out of memory");
	head->headers[head->header_count++] = header;
}

void http_remove_header(struct http_head *head, const char *name)
{
	size_t kept = 0;

	for (size_t i = 0; i < head->header_count; i++) {
		struct http_header header = head->headers[i];

		if (name && strcasecmp(header.name, name) != 0) {
			head->headers[kept++] = header;
			continue;
		}
		free(header.name);
		free(header.value);
	}
	head->header_count = kept;
}

void http_set_header(struct http_head *head, const char *name, const char *value)
{
	/* `value` may lie in a header that is about to go. */
	AUTO_FREE char *copy = format("%s", value);

	http_remove_header(head, name);
	http_add_header(head, name, copy);
}

void http_set_target(struct http_head *head, const char *target)
{
	char *copy = format("%s", target);

	free(head->target);
	head->target = copy;
}

void http_head_clear(struct http_head *head)
{
	http_remove_header(head, NULL);
	free(head->headers);
	free(head->target);
	*head = (struct http_head){ 0 };
}

/* Free of control characters but tab, and of `others`. */
static bool is_text(const char *text, const char *others)
{
	for (const unsigned char *c = (const unsigned char *)text; *c; c++)
		if ((*c < ' ' && *c != '\t') || *c == 0x7f)
			return false;
	return !strpbrk(text, others);
}

static bool is_well_formed(const struct http_head *head)
{
	if (!head->target || !is_text(head->target, head->method ? " \t" : ""))
		return false;
	for (size_t i = 0; i < head->header_count; i++) {
		const struct http_header *header = &head->headers[i];

		if (!*header->name || !is_text(header->name, " \t:") || !is_text(header->value, ""))
			return false;
	}
	return true;
}

bool http_write_head(const struct http_head *head, struct buffer *out)
{
	if (!is_well_formed(head))
		return false;
	if (head->method)
		buffer_format(out, "%s %s HTTP/1.%d\r\n", head->method, head->target,
			      head->minor_version);
	else
		buffer_format(out, "HTTP/1.%d %03d %s\r\n", head->minor_version, head->status,
			      head->target);
	for (size_t i = 0; i < head->header_count; i++)
		buffer_format(out, "%s: %s\r\n", head->headers[i].name, head->headers[i].value);
	if (head->framing == HTTP_SIZED)
		buffer_format(out, "Content-Length: %" PRIu64 "\r\n", head->length);
	if (head->framing == HTTP_CHUNKED)
		buffer_add_text(out, "Transfer-Encoding: chunked\r\n");
	if (head->upgrade)
		buffer_add_text(out, "Connection: Upgrade\r\n");
	else if (!head->keep_alive)
		buffer_add_text(out, "Connection: close\r\n");
	buffer_add_text(out, "\r\n");
	return !out->overflowed;
}

void http_write_body(const struct http_head *head, struct reader piece, bool last,
		     struct buffer *out)
{
	bool chunked = head->framing == HTTP_CHUNKED;

	if (chunked && piece.left > 0)
		buffer_format(out, "%zx\r\n", piece.left);
	buffer_add(out, piece.next, piece.left);
	if (chunked && piece.left > 0)
		buffer_add_text(out, "\r\n");
	if (chunked && last)
		buffer_add_text(out, "0\r\n\r\n");
}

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

	if (llhttp->type == HTTP_REQUEST) {
		head->method = llhttp_method_name(llhttp->method);
	} else {
		head->status = llhttp->status_code;
		parser->bodiless |=
			head->status < 200 || head->status == 204 || head->status == 304;
		if (!head->target)
			http_set_target(head, "");
	}
	head->minor_version = llhttp->http_minor;
	head->length = llhttp->content_length;
	head->upgrade = llhttp->upgrade && http_header(head, "Upgrade");
	head->keep_alive = llhttp->http_minor == 1 && !(llhttp->flags & F_CONNECTION_CLOSE);
	if (llhttp->http_major != 1 || llhttp->http_minor > 1 || !is_well_formed(head) ||
	    !llhttp_agrees_on_framing(llhttp, head->framing))
		return MALFORMED;
	parser->has_head = true;
	return parser->bodiless ? SKIP_BODY : PROCEED;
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

void http_parser_clear(struct http_parser *parser)
{
	http_head_clear(&parser->head);
	buffer_clear(&parser->body);
	buffer_clear(&parser->name);
	buffer_clear(&parser->text);
	*parser = (struct http_parser){ 0 };
}

void http_parser_start(struct http_parser *parser, llhttp_type_t type)
{
	static const llhttp_settings_t settings = {
		.on_url = on_text,
		.on_url_complete = on_first_line,
		.on_status = on_text,
		.on_status_complete = on_first_line,
		.on_header_field = on_name,
		.on_header_value = on_text,
		.on_header_value_complete = on_header,
		.on_headers_complete = on_head,
		.on_body = on_body,
		.on_message_complete = on_end,
	};

	http_parser_clear(parser);
	llhttp_init(&parser->llhttp, type, &settings);
	parser->llhttp.data = parser;
}

bool http_parse(struct http_parser *parser, struct buffer *in)
{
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
