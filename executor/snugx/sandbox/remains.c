/* A run that failed, or left files in memory, may need a word. Other runs start no helper for it.
 */
#include "executor/lib/service/remains.h"
#include "executor/snugx/snugx.h"

fsfilcnt_t files_in_memory(const struct box *box)
{
	fsfilcnt_t files = 0;
	struct statvfs status;

	FOR_ITEMS (m, box->mounts, box->count)
		if (m->kind == KIND_TMPFS && statvfs(m->at, &status) == 0)
			files += status.f_files - status.f_ffree;
	return files;
}

/* The command's status must stand, so a failure here costs only the hints. */
void remains_send(const struct run *run, int status)
{
	static const char *const paths[REMAINS_COUNT] = {
		[REMAINS_MOUNTS] = "/proc/self/ns/mnt",
		[REMAINS_ROOT] = "/",
		[REMAINS_IPV4_COUNTERS] = "/proc/self/net/snmp",
		[REMAINS_IPV6_COUNTERS] = "/proc/self/net/snmp6",
	};

	if (status == 0 && files_in_memory(&run->box) == run->first_files)
		return;
	for (size_t i = 0; i < REMAINS_COUNT; i++)
		send_byte(CHANNEL_FD, REMAINS, open(paths[i], O_RDONLY | O_CLOEXEC));
}
