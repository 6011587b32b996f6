/* The requests that carry a secret, for the run's record. */
#include <stdlib.h>
#include <string.h>

#include "executor/helpers/gateway/sender/sender.h"

/* It leaves room for the rule in a packet. */
#define MAX_PATH 600

/* Without its query, and without a value, which a client may have percent-encoded. */
static char *path_for_record(const char *target)
{
	char *path = format("%.*s", (int)strcspn(target, "?#"), target);
	AUTO_FREE char *decoded = percent_decode(path), *masked = format("%s", decoded);

	swap_out(&masked);
	if (strcmp(masked, decoded) != 0) {
		free(path);
		path = format("%.*s", (int)strcspn(masked, "\n"), masked);
	}
	swap_out(&path);
	return path;
}

void requests_report(const struct http_head *request, const struct host *destination)
{
	AUTO_FREE bool *carried = allocate(secrets.count + 1, sizeof(*carried));

	find_carried_secrets(request, destination, carried);
	for (size_t i = 0; i < secrets.count; i++) {
		AUTO_FREE char *path = carried[i] ? path_for_record(request->target) : NULL;
		AUTO_FREE char *lines = path ? format("%s\n%s\n%.*s", secrets.items[i].name,
						      request->method, MAX_PATH, path)
					     : NULL;

		if (lines)
			monitor_tell_text(CALL_REQUEST_SENT, destination, lines);
	}
}
