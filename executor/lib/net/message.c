#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "executor/lib/net/message.h"
#include "executor/lib/util/util.h"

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

/* A response's names may have blanks inside. One that began with a blank would continue a line. */
static bool has_well_formed_headers(const struct http_head *head)
{
	for (size_t i = 0; i < head->header_count; i++) {
		const struct http_header *header = &head->headers[i];

		if (!*header->name || strchr(" \t", *header->name) ||
		    !is_text(header->name, head->method ? " \t:" : ":") ||
		    !is_text(header->value, ""))
			return false;
	}
	return true;
}

bool http_is_well_formed(const struct http_head *head)
{
	return head->target && is_text(head->target, head->method ? " \t" : "") &&
	       has_well_formed_headers(head);
}

static void write_headers(const struct http_head *head, struct buffer *out)
{
	for (size_t i = 0; i < head->header_count; i++)
		buffer_format(out, "%s: %s\r\n", head->headers[i].name, head->headers[i].value);
}

static bool write_head(const struct http_head *head, struct buffer *out)
{
	if (!http_is_well_formed(head))
		return false;
	if (head->method)
		buffer_format(out, "%s %s HTTP/1.%d\r\n", head->method, head->target,
			      head->minor_version);
	else
		buffer_format(out, "HTTP/1.%d %03d %s\r\n", head->minor_version, head->status,
			      head->target);
	write_headers(head, out);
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

static bool write_chunks(const struct http_parser *message, struct buffer *out)
{
	if (message->body.length > 0) {
		buffer_format(out, "%zx\r\n", message->body.length);
		buffer_add(out, message->body.data, message->body.length);
		buffer_add_text(out, "\r\n");
	}
	if (!message->complete)
		return true;
	buffer_add_text(out, "0\r\n");
	write_headers(&message->trailers, out);
	buffer_add_text(out, "\r\n");
	return has_well_formed_headers(&message->trailers);
}

bool http_write(const struct http_parser *message, bool with_head, struct buffer *out)
{
	if (with_head && !write_head(&message->head, out))
		return false;
	if (message->bodiless)
		return true;
	if (message->head.framing == HTTP_CHUNKED)
		return write_chunks(message, out) && !out->overflowed;
	buffer_add(out, message->body.data, message->body.length);
	return !out->overflowed;
}

void http_parser_clear(struct http_parser *parser)
{
	http_head_clear(&parser->head);
	http_head_clear(&parser->trailers);
	buffer_clear(&parser->body);
	buffer_clear(&parser->name);
	buffer_clear(&parser->text);
	*parser = (struct http_parser){ 0 };
}

bool http_take_body(struct http_parser *parser, struct reader *in)
{
	struct reader piece;

	if (!read_bytes(in, in->left < parser->awaited ? in->left : (size_t)parser->awaited,
			&piece))
		return false;
	buffer_add(&parser->body, piece.next, piece.left);
	parser->awaited -= piece.left;
	return !parser->body.overflowed;
}
