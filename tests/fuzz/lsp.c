/* The bytes as an editor's messages. How they are split must not matter, and only an id may change.
 */
#include <stdlib.h>
#include <string.h>

#include "executor/helpers/lsp/lsp.h"
#include "tests/fuzz/fuzz.h"

static struct buffer filtered(const uint8_t *data, size_t size, size_t step)
{
	struct frames frames = { 0 };

	for (size_t at = 0; at < size; at += step)
		if (!frames_feed(&frames, data + at, size - at < step ? size - at : step))
			abort();
	frames_finish(&frames);
	return frames.out;
}

static bool holds(const struct buffer *out, const uint8_t *data, size_t size)
{
	return out->length == size && (size == 0 || memcmp(out->data, data, size) == 0);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	AUTO_BUFFER struct buffer whole = filtered(data, size, LSP_MAX_FEED);
	AUTO_BUFFER struct buffer split = filtered(data, size, 1 + size % 7);
	AUTO_BUFFER struct buffer again = filtered(whole.data, whole.length, LSP_MAX_FEED);

	if (!holds(&split, whole.data, whole.length) || !holds(&again, whole.data, whole.length))
		abort();
	if (!holds(&whole, data, size) && !memmem(data, size, "processId", strlen("processId")))
		abort();
	return 0;
}
