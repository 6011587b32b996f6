/*
 * Reads a response as loosely as curl does, which llhttp cannot be made to. That is safe because a
 * response is always written anew: its reader sees one framing, whatever the server sent.
 */
#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "executor/lib/net/message.h"
#include "executor/lib/util/util.h"

#define BLANKS " \t"
#define DIGITS "0123456789"

enum stage { STATUS_LINE, HEADERS, BODY, CHUNK_SIZE, CHUNK, CHUNK_END, TRAILERS };

static char *trim(char *text)
{
	size_t length = strlen(text);

	while (length > 0 && strchr(BLANKS, text[length - 1]))
		text[--length] = '\0';
	return text + strspn(text, BLANKS);
}

static bool take_status_line(struct http_head *head, char *line)
{
	char *rest = line, *version = strsep(&rest, BLANKS);

	if (!rest || strncasecmp(version, "HTTP/", strlen("HTTP/")) != 0)
		return false;
	rest = trim(rest);
	if (strspn(rest, DIGITS) != 3 || *rest == '0')
		return false;
	head->status = (int)strtol(rest, &rest, 10);
	head->minor_version = strcasecmp(version, "HTTP/1.0") == 0 ? 0 : 1;
	head->keep_alive = head->minor_version == 1;
	http_set_target(head, trim(rest));
	return true;
}

/* Chunks win over a length, and the last length over the others. */
static bool take_length(struct http_head *head, const char *value)
{
	uint64_t length;

	value += *value == '+';
	if (!isdigit((unsigned char)*value))
		return false;
	errno = 0;
	length = strtoull(value, NULL, 10);
	if (errno || head->framing == HTTP_CHUNKED)
		return true;
	if (head->framing == HTTP_SIZED && head->length != length)
		head->keep_alive = false;
	head->framing = HTTP_SIZED;
	head->length = length;
	return true;
}

/* Any coding but chunks is the client's to undo. */
static void take_codings(struct http_head *head, char *list)
{
	for (char *coding; (coding = strsep(&list, ","));) {
		coding = trim(coding);
		if (strcasecmp(coding, "chunked") == 0)
			head->framing = HTTP_CHUNKED;
		else if (*coding && strcasecmp(coding, "identity") != 0)
			http_add_header(head, "Transfer-Encoding", coding);
	}
}

static void take_connection(struct http_head *head, char *list)
{
	for (char *option; (option = strsep(&list, ","));)
		if (strcasecmp(trim(option), "close") == 0)
			head->keep_alive = false;
}

/* Takes the field whose lines have been gathered. One with no name is left out. */
static bool take_field(struct http_parser *parser)
{
	AUTO_FREE char *field = format("%s", buffer_text(&parser->name));
	char *value = field, *name = trim(strsep(&value, ":"));
	struct http_head *head = &parser->head;

	buffer_clear(&parser->name);
	if (!value || !*name)
		return true;
	value = trim(value);
	if (parser->stage == TRAILERS)
		http_add_header(&parser->trailers, name, value);
	else if (strcasecmp(name, "Content-Length") == 0)
		return take_length(head, value);
	else if (strcasecmp(name, "Transfer-Encoding") == 0)
		take_codings(head, value);
	else if (strcasecmp(name, "Connection") == 0)
		take_connection(head, value);
	else
		http_add_header(head, name, value);
	return true;
}

static void end_head(struct http_parser *parser)
{
	struct http_head *head = &parser->head;

	head->upgrade = head->status == 101 && http_header(head, "Upgrade");
	parser->has_head = true;
	parser->bodiless |= head->status < 200 || head->status == 204 || head->status == 304;
	parser->stage = head->framing == HTTP_CHUNKED ? CHUNK_SIZE : BODY;
	/* With no framing, the body ends with the connection. */
	parser->awaited = head->framing == HTTP_SIZED ? head->length : UINT64_MAX;
	parser->complete = parser->bodiless || parser->awaited == 0;
}

/* A line that starts with a blank continues the one before. */
static bool take_field_line(struct http_parser *parser, char *line)
{
	bool is_last = !*line;

	if (strspn(line, BLANKS) > 0)
		buffer_add_text(&parser->name, " ");
	else if (!take_field(parser))
		return false;
	buffer_add_text(&parser->name, trim(line));
	if (is_last && parser->stage == TRAILERS)
		parser->complete = true;
	else if (is_last)
		end_head(parser);
	return true;
}

/* What follows the number is ignored. */
static bool take_chunk_size(struct http_parser *parser, const char *line)
{
	errno = 0;
	parser->awaited = strtoull(line, NULL, 16);
	parser->stage = parser->awaited > 0 ? CHUNK : TRAILERS;
	parser->head_bytes = 0;
	return isxdigit((unsigned char)*line) && !errno;
}

static bool take_line(struct http_parser *parser, char *line)
{
	switch (parser->stage) {
	case STATUS_LINE:
		if (!*line)
			return true;
		parser->stage = HEADERS;
		return take_status_line(&parser->head, trim(line));
	case CHUNK_SIZE:
		return take_chunk_size(parser, line);
	case CHUNK_END:
		parser->stage = CHUNK_SIZE;
		return true;
	default:
		return take_field_line(parser, line);
	}
}

/* A line ends in LF or CR LF. Any other control character but tab becomes a space. */
static char *as_text(struct buffer *line)
{
	size_t length = line->length - 1;

	if (length > 0 && line->data[length - 1] == '\r')
		length--;
	line->data[length] = '\0';
	for (size_t i = 0; i < length; i++)
		if ((line->data[i] < ' ' && line->data[i] != '\t') || line->data[i] == 0x7f)
			line->data[i] = ' ';
	return (char *)line->data;
}

static bool read_line(struct http_parser *parser, struct reader *in)
{
	const uint8_t *end = memchr(in->next, '\n', in->left);
	struct reader piece;
	bool taken;

	if (!read_bytes(in, end ? (size_t)(end - in->next) + 1 : in->left, &piece))
		return false;
	buffer_add(&parser->text, piece.next, piece.left);
	parser->head_bytes += piece.left;
	parser->too_large = parser->head_bytes > HTTP_MAX_RESPONSE_HEAD_BYTES;
	if (parser->too_large || parser->text.overflowed)
		return false;
	if (!end)
		return true;
	taken = take_line(parser, as_text(&parser->text));
	buffer_clear(&parser->text);
	return taken && !parser->name.overflowed;
}

static bool read_body(struct http_parser *parser, struct reader *in)
{
	if (!http_take_body(parser, in))
		return false;
	if (parser->awaited == 0 && parser->stage == CHUNK)
		parser->stage = CHUNK_END;
	else if (parser->awaited == 0)
		parser->complete = true;
	return true;
}

bool http_parse_response(struct http_parser *parser, struct buffer *in)
{
	struct reader rest = buffer_reader(in);
	bool good = true;

	while (good && rest.left > 0 && !parser->complete)
		if (parser->stage == BODY || parser->stage == CHUNK)
			good = read_body(parser, &rest);
		else
			good = read_line(parser, &rest);
	buffer_consume(in, in->length - rest.left);
	return good;
}
