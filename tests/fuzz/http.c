/* What is written anew from a message is one message, which is written anew as the same bytes. */
#include <stdlib.h>

#include "executor/lib/net/message.h"
#include "tests/fuzz/fuzz.h"

/* Feeds `step` bytes at a time. Returns whether a whole message was read and written. */
static bool rewrite(llhttp_type_t type, struct reader bytes, size_t step, struct buffer *out,
		    size_t *unread)
{
	AUTO_BUFFER struct buffer in = { 0 };
	struct http_parser parser = { 0 };
	struct reader piece;
	bool good = true;

	http_parser_start(&parser, type);
	while (good && !parser.complete && bytes.left > 0 &&
	       read_bytes(&bytes, step < bytes.left ? step : bytes.left, &piece)) {
		buffer_add(&in, piece.next, piece.left);
		good = http_parse(&parser, &in);
	}
	good = good && parser.complete && http_write_head(&parser.head, out);
	if (good && !parser.bodiless)
		http_write_body(&parser.head, buffer_reader(&parser.body), true, out);
	*unread = in.length + bytes.left;
	http_parser_clear(&parser);
	return good;
}

static void check(llhttp_type_t type, struct reader bytes)
{
	AUTO_BUFFER struct buffer once = { 0 };
	AUTO_BUFFER struct buffer twice = { 0 };
	size_t unread;

	if (!rewrite(type, bytes, 1 + bytes.left % 61, &once, &unread) ||
	    once.length >= HTTP_MAX_HEAD_BYTES)
		return;
	if (!rewrite(type, buffer_reader(&once), SIZE_MAX, &twice, &unread) || unread > 0 ||
	    !reader_equal(buffer_reader(&once), buffer_reader(&twice)))
		abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	check(HTTP_REQUEST, (struct reader){ data, size });
	check(HTTP_RESPONSE, (struct reader){ data, size });
	return 0;
}
