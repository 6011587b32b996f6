/* snugc fix subuid: finds the user a range that is free, and valid where snug runs. */
#include <fcntl.h>
#include <grp.h>
#include <inttypes.h>
#include <pwd.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "compiler/doctor/checks.h"
#include "executor/lib/host/hostprog.h"
#include "executor/lib/host/subids.h"

enum { USUAL_FIRST = 100000, USUAL_COUNT = 65536, LEAST_COUNT = 1000, NOBODY = 65534 };

struct taken {
	struct id_range *ranges;
	size_t count;
};

static void take(struct taken *taken, struct id_range range)
{
	taken->ranges = reallocarray(taken->ranges, taken->count + 1, sizeof(range));
	if (!taken->ranges)
		die("out of memory");
	taken->ranges[taken->count++] = range;
}

/* A subordinate id must be no account's, and nobody else's subordinate. */
static struct taken find_taken(enum id_kind kind, const struct passwd *user)
{
	AUTO_FREE char *text = subids_text(kind);
	struct taken taken = { 0 };
	struct id_range range;

	take(&taken, (struct id_range){ 0, LEAST_COUNT });
	take(&taken, (struct id_range){ NOBODY, 2 });
	take(&taken, (struct id_range){ kind == USER_IDS ? user->pw_uid : user->pw_gid, 1 });
	for (char *rest = text; subids_next(&rest, &range);)
		take(&taken, range);
	for (const struct passwd *account; kind == USER_IDS && (account = getpwent());)
		take(&taken, (struct id_range){ account->pw_uid, 1 });
	for (const struct group *group; kind == GROUP_IDS && (group = getgrent());)
		take(&taken, (struct id_range){ group->gr_gid, 1 });
	return taken;
}

/* The free ids from `first` on, within `valid`. */
static struct id_range free_from(uint64_t first, struct id_range valid, const struct taken *taken)
{
	uint64_t end = valid.first + valid.count;

	FOR_ITEMS (t, taken->ranges, taken->count)
		if (t->first + t->count > first && t->first < end)
			end = t->first;
	if (first < valid.first || end <= first)
		return (struct id_range){ 0 };
	return (struct id_range){ first, end - first < USUAL_COUNT ? end - first : USUAL_COUNT };
}

/* Longer is better; then the lowest of those where such ranges usually lie. */
static void keep_better(struct id_range *best, struct id_range other)
{
	uint32_t distance = (uint32_t)(other.first - USUAL_FIRST);

	if (other.count > best->count ||
	    (other.count == best->count && distance < (uint32_t)(best->first - USUAL_FIRST)))
		*best = other;
}

static struct id_range choose_range(enum id_kind kind, const struct passwd *user)
{
	AUTO_FREE char *map = id_map_text(kind);
	struct taken taken = find_taken(kind, user);
	struct id_range best = { 0 }, valid;

	for (char *rest = map; id_map_next(&rest, &valid);) {
		keep_better(&best, free_from(USUAL_FIRST, valid, &taken));
		keep_better(&best, free_from(valid.first, valid, &taken));
		for (size_t i = 0; i < taken.count; i++)
			keep_better(&best, free_from(taken.ranges[i].first + taken.ranges[i].count,
						     valid, &taken));
	}
	free(taken.ranges);
	return best;
}

static bool append_line(enum id_kind kind, const char *line)
{
	AUTO_FREE char *old = subids_text(kind);
	AUTO_FREE char *text =
		format("%s%s\n", *old && old[strlen(old) - 1] != '\n' ? "\n" : "", line);
	AUTO_CLOSE int fd =
		open(subids_file(kind), O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0644);

	if (fd >= 0 && write_all(fd, text, strlen(text)) && fsync(fd) == 0)
		return true;
	warning("cannot write %s: %m; run `sudo snugc fix subuid -w`", subids_file(kind));
	return false;
}

static bool fix_file(enum id_kind kind, const struct passwd *user, bool apply, bool *lacking)
{
	struct id_range range = subids_find(kind, user->pw_name, user->pw_uid).usable;
	AUTO_FREE char *line = NULL;

	if (range.count)
		return true;
	*lacking = true;
	range = choose_range(kind, user);
	if (range.count < LEAST_COUNT) {
		warning("too few ids are free for %s; start the container that snug runs in with "
			"more, or remove a line there",
			subids_file(kind));
		return false;
	}
	line = format("%s:%" PRIu64 ":%" PRIu64, user->pw_name, range.first, range.count);
	if (apply && !append_line(kind, line))
		return false;
	printf("%s: %s\n", subids_file(kind), line);
	return true;
}

/* Only containers use them. */
bool needs_subuid(void)
{
	AUTO_FREE char *podman = host_program_find("podman");
	const struct passwd *user = find_caller();

	return podman && user &&
	       (!subids_find(USER_IDS, user->pw_name, user->pw_uid).usable.count ||
		!subids_find(GROUP_IDS, user->pw_name, user->pw_uid).usable.count);
}

int fix_subuid(bool apply)
{
	const struct passwd *found = find_caller();
	AUTO_FREE char *name = NULL;
	struct passwd user;
	bool lacking = false;

	if (!found) {
		warning("cannot tell whose ids to mend; run it as that user, or through their sudo");
		return 1;
	}
	/* The walk through all accounts overwrites this entry. */
	user = *found;
	user.pw_name = name = format("%s", found->pw_name);
	umask(022);
	if (!fix_file(USER_IDS, &user, apply, &lacking) ||
	    !fix_file(GROUP_IDS, &user, apply, &lacking))
		return 1;
	if (!lacking)
		warning("%s already has subordinate ids", name);
	else if (!apply)
		warning("nothing was written; `sudo snugc fix subuid -w` adds these lines");
	return 0;
}
