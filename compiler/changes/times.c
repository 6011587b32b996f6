/*
 * The modification times that applied files get. They are as new as the apply, so that a build on
 * the host sees them, and in the sandbox's order, so that it sees what the sandbox left stale.
 */
#include <stdlib.h>

#include "compiler/changes/record.h"
#include "executor/lib/util/entries.h"

enum { NANOSECONDS = 1000000000, NANOSECONDS_APART = 1000 };

static int compare_times(const void *left, const void *right)
{
	const struct timespec *one = left, *other = right;

	return is_later(*one, *other) - is_later(*other, *one);
}

/* What was moved or unpacked keeps its age. So does what is older than an earlier apply's files. */
static bool stays_old(const struct stage *stage, struct timespec time)
{
	return is_later(stage->first_began, time) || !is_later(time, stage->applied);
}

static void add_time(struct timetable *table, struct timespec time)
{
	if (!stays_old(table->stage, time))
		table->staged[table->count++] = time;
}

void timetable_make(struct timetable *table, const struct review *review)
{
	const struct stage *stage = review->stage;
	size_t room = json_object_size(stage->touched) + 1;
	struct timespec time;
	const char *path;
	json_t *unused;

	for (const struct change *c = review->top; c; c = change_next(c))
		room += c->chosen;
	*table = (struct timetable){ stage, allocate(room, sizeof(time)), 0, file_time_now() };
	for (const struct change *c = review->top; c; c = change_next(c))
		if (c->chosen && S_ISREG(c->staged.mode))
			add_time(table, c->staged.modified);
	json_object_foreach (stage->touched, path, unused)
		if (ledger_find_touched(stage, path, &time))
			add_time(table, time);
	qsort(table->staged, table->count, sizeof(time), compare_times);
}

static struct timespec time_at(const struct timetable *table, size_t place)
{
	long long nanoseconds = table->now.tv_nsec + (long long)place * NANOSECONDS_APART;

	return (struct timespec){ table->now.tv_sec + nanoseconds / NANOSECONDS,
				  nanoseconds % NANOSECONDS };
}

struct timespec timetable_find(const struct timetable *table, struct timespec staged)
{
	const struct timespec *found =
		bsearch(&staged, table->staged, table->count, sizeof(staged), compare_times);

	return found ? time_at(table, (size_t)(found - table->staged)) : staged;
}

struct timespec timetable_end(const struct timetable *table)
{
	return time_at(table, table->count);
}
