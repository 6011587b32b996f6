#include <errno.h>
#include <string.h>

#include "executor/lib/plan/plan.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

/* Parsed, a mount takes twenty times its size. A plan has two views, and each mount a kind. */
static bool has_far_too_many_mounts(const char *bytes)
{
	size_t count = 0;

	for (const char *at = bytes; (at = strstr(at, "\"kind\"")); at++)
		count++;
	return count > 4 * PLAN_MAX_MOUNTS;
}

json_t *plan_read(int fd, const char *name)
{
	size_t length = 0, skip = strlen(BYTE_ORDER_MARK);
	AUTO_FREE char *bytes = fd < 0 ? NULL : read_all(fd, PLAN_MAX_BYTES, &length);
	AUTO_FREE char *fault = NULL;
	json_error_t error;
	json_t *plan;

	if (!bytes && errno == EFBIG)
		die("%s is past the limit of 16 MiB for a plan; compile smaller profiles", name);
	if (!bytes)
		die("cannot read the plan %s: %m; make one with `snugc -o FILE`", name);
	if (has_far_too_many_mounts(bytes))
		die("%s " PLAN_TOO_MANY_MOUNTS, name);
	if (strncmp(bytes, BYTE_ORDER_MARK, skip) != 0)
		skip = 0;
	plan = json_loadb(bytes + skip, length - skip, JSON_REJECT_DUPLICATES, &error);
	if (!plan && json_error_code(&error) == json_error_stack_overflow)
		die("%s nests past the limit of 128 levels; compile it again", name);
	if (!plan)
		die("%s is damaged, or is not a plan (line %d: %s); make one with `snugc -o FILE`",
		    name, error.line, length ? error.text : "it is empty");
	fault = plan_fault(plan);
	if (fault)
		die("%s %s", name, fault);
	return plan;
}
