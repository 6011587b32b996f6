#include <fcntl.h>
#include <inttypes.h>
#include <pwd.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

#include "executor/lib/host/hostprog.h"
#include "executor/lib/host/subids.h"

#define MAX_FILE_BYTES ((size_t)64 << 20)

static const char *const mappers[] = { [USER_IDS] = "newuidmap", [GROUP_IDS] = "newgidmap" };

const char *subids_file(enum id_kind kind)
{
	return kind == USER_IDS ? "/etc/subuid" : "/etc/subgid";
}

/* Takes one decimal field, of at most 32 bits, and the separators before it. */
static bool take_number(char **text, const char *separators, uint64_t *number)
{
	char *start = *text + strspn(*text, separators);

	if (*start < '0' || *start > '9')
		return false;
	*number = strtoull(start, text, 10);
	return *number <= UINT32_MAX;
}

const char *subids_next(char **text, struct id_range *range)
{
	for (char *line; (line = strsep(text, "\n"));) {
		const char *owner = strsep(&line, ":");

		if (line && owner[0] != '#' && take_number(&line, "", &range->first) &&
		    *line++ == ':' && take_number(&line, "", &range->count) && !*line &&
		    range->count > 0)
			return owner;
	}
	return NULL;
}

bool id_map_next(char **text, struct id_range *range)
{
	uint64_t outer;

	return take_number(text, " \n", &range->first) && take_number(text, " ", &outer) &&
	       take_number(text, " ", &range->count);
}

static char *read_text(int fd)
{
	size_t length;
	char *text = fd < 0 ? NULL : read_all(fd, MAX_FILE_BYTES, &length);

	return text ? text : format("%s", "");
}

char *subids_text(enum id_kind kind)
{
	AUTO_CLOSE int fd = open(subids_file(kind), O_RDONLY | O_CLOEXEC);

	return read_text(fd);
}

char *id_map_text(enum id_kind kind)
{
	AUTO_CLOSE int fd = open(kind == USER_IDS ? "/proc/self/uid_map" : "/proc/self/gid_map",
				 O_RDONLY | O_CLOEXEC);

	return read_text(fd);
}

/* The kernel wants each line of a new map to lie within one line of its parent's. */
static void note_range(struct subids *found, enum id_kind kind, struct id_range range)
{
	AUTO_FREE char *map = id_map_text(kind);
	struct id_range valid, *place = &found->outside;

	for (char *rest = map; id_map_next(&rest, &valid);)
		if (range.first >= valid.first &&
		    range.first + range.count <= valid.first + valid.count)
			place = &found->usable;
	if (place->count == 0)
		*place = range;
}

/* Ranges may come from a directory service. Each line is "INDEX: NAME FIRST COUNT". */
static void ask_directory(struct subids *found, enum id_kind kind, const char *name)
{
	const char *const users[] = { "getsubids", name, NULL };
	const char *const groups[] = { "getsubids", "-g", name, NULL };
	struct host_result result = host_program_run(kind == USER_IDS ? users : groups, NULL);
	struct id_range range;

	for (char *rest = result.output, *line; (line = strsep(&rest, "\n"));) {
		strsep(&line, " ");
		if (strsep(&line, " ") && line && take_number(&line, " ", &range.first) &&
		    take_number(&line, " ", &range.count))
			note_range(found, kind, range);
	}
	free(result.output);
	free(result.errors);
}

struct subids subids_find(enum id_kind kind, const char *name, uid_t uid)
{
	AUTO_FREE char *text = subids_text(kind);
	AUTO_FREE char *number = format("%u", uid);
	struct subids found = { 0 };
	struct id_range range;
	char *rest = text;

	for (const char *owner; !found.usable.count && (owner = subids_next(&rest, &range));)
		if (strcmp(owner, number) == 0 || (name && strcmp(owner, name) == 0))
			note_range(&found, kind, range);
	if (name && !found.usable.count && !found.outside.count)
		ask_directory(&found, kind, name);
	return found;
}

static char *find_range(enum id_kind kind, const char *name, struct id_range *range)
{
	AUTO_FREE char *mapper = host_program_find(mappers[kind]);
	struct subids found;

	if (!mapper)
		return format(
			"containers need %s, which is not on PATH; install the package uidmap "
			"(shadow-utils, shadow)",
			mappers[kind]);
	found = subids_find(kind, name, getuid());
	*range = found.usable;
	if (found.usable.count)
		return NULL;
	if (found.outside.count)
		return format("your range in %s, %" PRIu64 ":%" PRIu64
			      ", lies outside the ids of the "
			      "container that snug runs in; run `snugc fix subuid`",
			      subids_file(kind), found.outside.first, found.outside.count);
	return format("containers need subordinate ids, and %s has no range for you; run "
		      "`snugc fix subuid`",
		      subids_file(kind));
}

static pid_t start_mapper(enum id_kind kind, pid_t pid, struct id_range range, int errors)
{
	AUTO_FREE char *process = format("%d", pid);
	AUTO_FREE char *own = format("%u", kind == USER_IDS ? getuid() : getgid());
	AUTO_FREE char *first = format("%" PRIu64, range.first);
	AUTO_FREE char *count = format("%" PRIu64, range.count);
	const char *const argv[] = {
		mappers[kind], process, "0", own, "1", "1", first, count, NULL
	};

	return host_program_start(argv, (const int[]){ -1, -1, errors });
}

char *subids_map(pid_t pid, const char *name, uint64_t *count)
{
	AUTO_CLOSE int errors = memfd_create("errors", MFD_CLOEXEC);
	AUTO_FREE char *said = NULL;
	struct id_range users = { 0 }, groups = { 0 };
	char *problem = find_range(USER_IDS, name, &users);
	pid_t running[2];
	bool failed = false;

	if (problem || (problem = find_range(GROUP_IDS, name, &groups)))
		return problem;
	*count = users.count < groups.count ? users.count : groups.count;
	*count = users.count = groups.count = *count < INT32_MAX ? *count : INT32_MAX;
	running[0] = start_mapper(USER_IDS, pid, users, errors);
	running[1] = start_mapper(GROUP_IDS, pid, groups, errors);
	for (size_t i = 0; i < ARRAY_LEN(running); i++)
		failed |= running[i] < 0 || host_program_wait(running[i]) != 0;
	if (!failed)
		return NULL;
	said = read_text(lseek(errors, 0, SEEK_SET) < 0 ? -1 : errors);
	return format("cannot map your subordinate ids (%.*s); newuidmap and newgidmap must be "
		      "setuid or have file capabilities, and snug must not run under no_new_privs",
		      (int)strcspn(said, "\n"), said);
}

/* The maps are written from outside, so a child stays behind. It answers with its problem. */
_Noreturn static void map_parent(int channel)
{
	const struct passwd *account = getpwuid(getuid());
	const char *problem;
	uint64_t count;
	char go;

	if (read(channel, &go, 1) != 1)
		_exit(1);
	problem = subids_map(getppid(), account ? account->pw_name : NULL, &count);
	_exit(problem ? 1 + write_all(channel, problem, strlen(problem)) : 0);
}

static bool write_own(const char *path, const char *text)
{
	AUTO_CLOSE int fd = open(path, O_WRONLY | O_CLOEXEC);

	return fd >= 0 && write_all(fd, text, strlen(text));
}

/* As 0 in its namespace, the user can enter a directory of their own whatever its mode. */
static bool map_own_ids(uid_t uid, gid_t gid)
{
	AUTO_FREE char *users = format("0 %u 1", uid), *groups = format("0 %u 1", gid);

	return write_own("/proc/self/uid_map", users) &&
	       write_own("/proc/self/setgroups", "deny") && write_own("/proc/self/gid_map", groups);
}

char *subids_enter(void)
{
	uid_t uid = getuid();
	gid_t gid = getgid();
	char *problem;
	int ends[2];
	pid_t child;

	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0 || (child = fork()) < 0)
		die("cannot start a process: %m; check `ulimit -u`");
	close(ends[child ? 1 : 0]);
	if (child == 0)
		map_parent(ends[1]);
	if (unshare(CLONE_NEWUSER) < 0 || !write_all(ends[0], "", 1))
		problem =
			format("cannot create a user namespace: %m; allow them for ordinary users");
	else
		problem = read_text(ends[0]);
	close(ends[0]);
	if (host_program_wait(child) != 0) {
		map_own_ids(uid, gid);
		return problem;
	}
	free(problem);
	return NULL;
}
