/* What the sender takes from the parser is, once written as HTTP, one request and no more. */
#include <stdlib.h>

#include "executor/helpers/gateway/gateway.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct http_parser taken = { 0 }, again = { 0 };
	AUTO_BUFFER struct buffer in = { 0 };
	AUTO_BUFFER struct buffer out = { 0 };

	buffer_add(&in, data, size);
	if (request_read_records(&taken, &in) && taken.complete) {
		if (!http_write(&taken, true, &out))
			abort();
		/* A server may be stricter than the sender, but may not read it differently. */
		if (http_parse_request(&again, &out) &&
		    (!again.complete || out.length > 0 ||
		     !reader_equal(buffer_reader(&again.body), buffer_reader(&taken.body))))
			abort();
	}
	http_parser_clear(&taken);
	http_parser_clear(&again);
	return 0;
}
