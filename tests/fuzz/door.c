/* No request passes a door without the session, and none passes with the session still in it. */
#include <stdlib.h>
#include <string.h>

#include "compiler/features/ports/proxy.h"
#include "tests/fuzz/fuzz.h"

#define SESSION "0123456789abcdef0123456789abcdef"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const struct entrance entrance = { "127.1.2.3:4000",
						  "ffffffffffffffffffffffffffffffff", SESSION };
	AUTO_BUFFER struct buffer in = { 0 };
	struct http_parser parser = { 0 };

	buffer_add(&in, data, size);
	if (http_parse_request(&parser, &in) && parser.has_head &&
	    admit(&entrance, &parser.head) == ADMIT_PASS) {
		const char *cookies = http_header(&parser.head, "Cookie");

		if (!memmem(data, size, SESSION, strlen(SESSION)) ||
		    (cookies && (strstr(cookies, "; " COOKIE_NAME "=") ||
				 strncmp(cookies, COOKIE_NAME "=", strlen(COOKIE_NAME "=")) == 0)))
			abort();
	}
	http_parser_clear(&parser);
	return 0;
}
