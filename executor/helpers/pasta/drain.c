#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "executor/helpers/pasta/pasta.h"
#include "executor/lib/net/drain.h"
#include "executor/lib/net/loop.h"

enum { STEP_MS = 2, FIRST_PACKETS_MS = 100 };

#define MAX_TABLE_BYTES ((size_t)16 << 20)

/* Files of /proc, which keep showing the sandbox's network after its init has gone. */
static struct family {
	const char *suffix, *idle;
	int counts, table;
} families[] = { { "", "TCP: inuse 0 ", -1, -1 }, { "6", "TCP6: inuse 0\n", -1, -1 } };

static int open_table(pid_t pid, const char *name, const char *suffix)
{
	AUTO_FREE char *path = format("/proc/%d/net/%s%s", pid, name, suffix);

	return open(path, O_RDONLY | O_CLOEXEC);
}

void drain_prepare(const struct service *service)
{
	for (struct family *f = families; f < families + ARRAY_LEN(families); f++) {
		f->counts = open_table(service->pid, "sockstat", f->suffix);
		f->table = open_table(service->pid, "tcp", f->suffix);
	}
}

static char *read_anew(int fd)
{
	size_t length;

	return lseek(fd, 0, SEEK_SET) < 0 ? NULL : read_all(fd, MAX_TABLE_BYTES, &length);
}

/* A row is "N: LOCAL REMOTE STATE UNSENT:UNREAD ...". The end of a stream counts as one byte. */
static size_t unsent_in_row(char *row)
{
	char *position;
	const char *field = strtok_r(row, " ", &position);
	size_t count;

	for (size_t i = 0; field && i < 4; i++)
		field = strtok_r(NULL, " ", &position);
	count = field ? strtoul(field, NULL, 16) : 0;
	return count > 1 ? count : 0;
}

/* The table takes milliseconds to read even when it is empty, which the counts tell at once. */
static size_t unsent_in(const struct family *family)
{
	AUTO_FREE char *counts = read_anew(family->counts);
	AUTO_FREE char *table =
		counts && !strstr(counts, family->idle) ? read_anew(family->table) : NULL;
	char *rest = table;
	size_t total = 0;

	for (char *row; (row = strsep(&rest, "\n"));)
		total += unsent_in_row(row);
	return total;
}

/* A datagram that has waited for pasta leaves no trace in the tables. */
static void let_first_packets_go(long long ready)
{
	while (loop_now() < ready + FIRST_PACKETS_MS && gateway_was_sought() &&
	       !drain_is_interrupted(SERVICE_CONTROL_FD))
		poll(NULL, 0, STEP_MS);
}

void drain(const struct service *service, long long ready)
{
	long long start = loop_now(), moved = start;
	size_t unsent, before = 0;

	for (size_t i = 0; i < service->socket_count; i++)
		loop_close(service->sockets[i]);
	drain_catch_signals();
	let_first_packets_go(ready);
	while ((unsent = unsent_in(&families[0]) + unsent_in(&families[1])) > 0) {
		if (unsent != before)
			moved = loop_now();
		if (drain_gives_up(start, moved, SERVICE_CONTROL_FD))
			return;
		before = unsent;
		poll(NULL, 0, STEP_MS);
	}
}
