/* The bytes as a sandbox's output. What passes the filter must hold nothing that it would stop. */
#include <stdlib.h>
#include <string.h>

#include "executor/helpers/terminal/escapes.h"
#include "tests/fuzz/fuzz.h"

static bool has(const struct buffer *out, const char *text)
{
	return memmem(buffer_text(out), out->length, text, strlen(text));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct escapes first = { .may_ask = true }, again = { .may_ask = true };

	escapes_feed(&first, data, size / 2);
	escapes_feed(&first, data + size / 2, size - size / 2);
	escapes_finish(&first);
	if (has(&first.out, ESC "]52;") || has(&first.out, "\xc2\x9d") ||
	    has(&first.out, "\xc2\x9b"))
		abort();
	escapes_feed(&again, first.out.data, first.out.length);
	if (again.state != IN_TEXT || again.dropped_copy || again.dropped_paste ||
	    again.reporting || again.status_requests != first.status_requests)
		abort();
	buffer_clear(&first.out);
	buffer_clear(&again.out);
	return 0;
}
