/* Any profile file gives a plan or a message, and the message has no control character. */
#include "compiler/profile/templates.h"
#include "tests/fuzz/fuzz.h"
#include "tests/lib/scratch.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const char *const names[] = { "a", NULL };
	AUTO_FREE char *result = compile_text((const char *)data, size, names);

	if (!*result || has_control(result, strlen(result), true))
		abort();
	return 0;
}
