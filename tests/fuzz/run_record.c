/* Any bytes are a record that can be told, and an event behind them is never lost. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "compiler/runs/inspect/inspect.h"
#include "executor/lib/runs/read.h"
#include "tests/fuzz/fuzz.h"

#define LAST "\n{\"event\":\"last\"}\n"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static FILE *nowhere;
	AUTO_FREE char *record = allocate(size + sizeof(LAST), 1);
	json_auto_t *events = NULL, *account = NULL;
	json_t *event;

	nowhere = nowhere ? nowhere : freopen("/dev/null", "w", stdout);
	memcpy(mempcpy(record, data, size), LAST, sizeof(LAST));
	events = record_parse(record, size + strlen(LAST));
	if (!text_is(json_array_get(events, json_array_size(events) - 1), "event", "last"))
		abort();
	account = account_of("id", events, size % 2);
	print_account(account);
	FOR_EACH (event, events)
		print_event(account, event);
	return 0;
}
