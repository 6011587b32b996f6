/* Once a ClientHello has been read, no further byte changes the name that was found. */
#include <stdlib.h>
#include <string.h>

#include "executor/helpers/gateway/parser/parser.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct host early, late;
	enum protocol part = greeting_classify((struct reader){ data, size - size / 8 }, &early);
	enum protocol whole = greeting_classify((struct reader){ data, size }, &late);

	if (part == PROTOCOL_TLS && (whole != part || strcmp(early.name, late.name) != 0))
		abort();
	return 0;
}
