/* What a process gives up before the command starts: capabilities, system calls and resources. */
#include <stdint.h>
#include <sys/capability.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>

#include "executor/snugx/snugx.h"

#define SCOPE_ABSTRACT_UNIX_SOCKET 1

/* With the bounding set cut too, uid 0 does not win capabilities back at exec. */
void capabilities_drop(const json_t *except)
{
	cap_t kept = cap_init();
	cap_flag_value_t held;
	cap_value_t value;
	json_t *name;

	FOR_EACH (name, except)
		if (cap_from_name(json_string_value(name), &value) < 0 ||
		    cap_set_flag(kept, CAP_PERMITTED, 1, &value, CAP_SET) < 0 ||
		    cap_set_flag(kept, CAP_EFFECTIVE, 1, &value, CAP_SET) < 0)
			die("the capability %s is unknown; upgrade libcap",
			    json_string_value(name));
	/* The kernel says where its capabilities end. An old libcap would garble that errno. */
	for (value = 0; prctl(PR_CAPBSET_READ, (long)value) >= 0 || errno != EINVAL; value++)
		if ((cap_get_flag(kept, value, CAP_PERMITTED, &held) < 0 || !held) &&
		    cap_drop_bound(value) < 0)
			die("cannot drop capability %d: %m; run `snugc doctor`", value);
	if (cap_set_proc(kept) < 0)
		die("cannot drop capabilities: %m; run `snugc doctor`");
	/* This process still holds the host's environment, which /proc and ptrace would show. */
	if (prctl(PR_SET_DUMPABLE, 0, 0, 0, 0) < 0 || prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) < 0)
		die("cannot give up privileges: %m; run `snugc doctor`");
}

/* Returns whether the host's abstract sockets are out of reach, which takes Linux 6.12. */
bool landlock_apply(const struct run *run)
{
	struct {
		uint64_t files, network, scoped;
	} rules = { .scoped = SCOPE_ABSTRACT_UNIX_SOCKET };
	AUTO_CLOSE int fd = -1;

	if (!text(member(run->plan, "network"), "landlock"))
		return false;
	fd = (int)syscall(SYS_landlock_create_ruleset, &rules, sizeof(rules), 0);
	if (fd < 0 && (errno == ENOSYS || errno == EOPNOTSUPP || errno == E2BIG))
		return false;
	if (fd < 0 || syscall(SYS_landlock_restrict_self, fd, 0) < 0)
		die("cannot apply Landlock: %m; run `snugc doctor`");
	return true;
}

unsigned int limit_seconds(const struct run *run, const char *name, unsigned int usual)
{
	json_t *limit;

	FOR_EACH (limit, member(run->plan, "limits"))
		if (text_is(limit, "name", name) && number(limit, "value") > 0)
			return (unsigned int)number(limit, "value");
	return usual;
}

void limits_apply(const struct run *run)
{
	static const unsigned int resources[] = {
		[LIMIT_PROCESSES] = RLIMIT_NPROC,   [LIMIT_ADDRESS_SPACE] = RLIMIT_AS,
		[LIMIT_CPU_TIME] = RLIMIT_CPU,	    [LIMIT_FILE_SIZE] = RLIMIT_FSIZE,
		[LIMIT_OPEN_FILES] = RLIMIT_NOFILE,
	};
	json_t *entry;

	FOR_EACH (entry, member(run->plan, "limits")) {
		rlim_t value = (rlim_t)number(entry, "value");
		size_t which = index_of(text(entry, "name"), limit_names);
		struct rlimit limit;

		if (which == LIMIT_TIMEOUT || which == LIMIT_GRACE)
			continue;
		if (getrlimit(resources[which], &limit) < 0)
			die("cannot read the limit on %s: %m", limit_names[which]);
		limit.rlim_cur = value < limit.rlim_cur ? value : limit.rlim_cur;
		limit.rlim_max = value < limit.rlim_max ? value : limit.rlim_max;
		if (setrlimit(resources[which], &limit) < 0)
			die("cannot limit %s: %m", limit_names[which]);
	}
}
