#include <fcntl.h>
#include <unistd.h>

#include "executor/lib/host/cgroup.h"
#include "executor/lib/runs/list.h"
#include "executor/lib/runs/memory.h"
#include "executor/lib/runs/read.h"
#include "executor/lib/util/json.h"

/* The cap is the cgroup above the sandbox's, whose files no sandbox can reach. */
static json_int_t number_of_cap(const char *cgroup, const char *file, const char *label)
{
	AUTO_FREE char *cap = cgroup ? cgroup_above(cgroup) : NULL;

	return cap ? cgroup_number(cap, file, label) : -1;
}

json_int_t memory_in_use(const json_t *run)
{
	return number_of_cap(text(member(run, "started"), "cgroup"), "memory.current", "");
}

/* "oom_kill" also counts kills for the whole host's want of memory. "oom" is about the cap alone.
 */
json_int_t memory_kills(const char *cgroup)
{
	json_int_t reached = number_of_cap(cgroup, "memory.events", "\noom ");

	return reached > 0 ? number_of_cap(cgroup, "memory.events", "\noom_kill ") : reached;
}

json_int_t memory_kills_at_end(int record)
{
	json_auto_t *events = NULL;
	json_t *event;

	if (fcntl(record, F_SETLKW, &(struct flock){ .l_type = F_RDLCK }) < 0 ||
	    lseek(record, 0, SEEK_SET) < 0)
		return -1;
	events = record_read(record);
	FOR_EACH (event, events)
		if (text_is(event, "event", "totals"))
			return number(event, "memory_kills");
	return -1;
}
