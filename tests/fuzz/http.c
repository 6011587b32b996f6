/* What is written anew from a message is one message, which is written anew as the same bytes. */
#include <stdlib.h>

#include "executor/lib/net/http.h"
#include "tests/fuzz/fuzz.h"

/* Feeds `step` bytes at a time. Returns whether a whole message was read and written. */
static bool rewrite(http_reader *parse, struct reader bytes, size_t step, struct buffer *out,
		    size_t *unread)
{
	AUTO_BUFFER struct buffer in = { 0 };
	struct http_parser parser = { 0 };
	struct reader piece;
	bool good = true;

	while (good && !parser.complete && bytes.left > 0 &&
	       read_bytes(&bytes, step < bytes.left ? step : bytes.left, &piece)) {
		buffer_add(&in, piece.next, piece.left);
		good = parse(&parser, &in);
	}
	good = good && parser.complete && http_write(&parser, true, out);
	*unread = in.length + bytes.left;
	http_parser_clear(&parser);
	return good;
}

static void check(http_reader *parse, struct reader bytes)
{
	AUTO_BUFFER struct buffer once = { 0 };
	AUTO_BUFFER struct buffer twice = { 0 };
	size_t unread;

	if (!rewrite(parse, bytes, 1 + bytes.left % 61, &once, &unread) ||
	    once.length >= HTTP_MAX_HEAD_BYTES)
		return;
	if (!rewrite(parse, buffer_reader(&once), SIZE_MAX, &twice, &unread) || unread > 0 ||
	    !reader_equal(buffer_reader(&once), buffer_reader(&twice)))
		abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	check(http_parse_request, (struct reader){ data, size });
	check(http_parse_response, (struct reader){ data, size });
	return 0;
}
