#include <errno.h>
#include <fcntl.h>
#include <linux/capability.h>
#include <linux/landlock.h>
#include <sched.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "executor/lib/service/calls.h"
#include "executor/lib/service/confine.h"
#include "executor/lib/util/util.h"

#define REMOVING (LANDLOCK_ACCESS_FS_REMOVE_FILE | LANDLOCK_ACCESS_FS_REMOVE_DIR)
/* It holds nothing but text about this process, and nobody can put anything there. */
#define EMPTY_ROOT "/proc/self/fdinfo"

/* The strings that execve put on the stack, end to end. /proc/PID/environ shows them. */
static char *first_environment;
static size_t first_environment_size;
static char *kept[8];
static size_t kept_count;
static int ruleset = -1;

#ifdef __SANITIZE_ADDRESS__
/* LeakSanitizer would have to trace this process as it exits. */
int __lsan_is_turned_off(void);
int __lsan_is_turned_off(void)
{
	return 1;
}
#endif

/* False on a kernel without Landlock. */
static bool open_ruleset(void)
{
	struct landlock_ruleset_attr handled = {
		.handled_access_fs =
			LANDLOCK_ACCESS_FS_READ_FILE | LANDLOCK_ACCESS_FS_READ_DIR | REMOVING,
	};

	if (ruleset < 0)
		ruleset = (int)syscall(SYS_landlock_create_ruleset, &handled, sizeof(handled), 0);
	if (ruleset < 0 && errno != ENOSYS && errno != EOPNOTSUPP)
		die("cannot restrict this helper's files: %m; run `snugc doctor`");
	return ruleset >= 0;
}

static void allow(const char *path, uint64_t in_directory)
{
	AUTO_CLOSE int fd = open(path, O_PATH | O_CLOEXEC);
	struct landlock_path_beneath_attr rule = { LANDLOCK_ACCESS_FS_READ_FILE, fd };
	struct stat status;

	if (fd < 0 || fstat(fd, &status) < 0 || !open_ruleset())
		return;
	if (S_ISDIR(status.st_mode))
		rule.allowed_access |= LANDLOCK_ACCESS_FS_READ_DIR | in_directory;
	if (syscall(SYS_landlock_add_rule, ruleset, LANDLOCK_RULE_PATH_BENEATH, &rule, 0) < 0)
		die("cannot keep %s readable to this helper: %m; run `snugc doctor`", path);
}

void confine_allow_reading(const char *path)
{
	allow(path, 0);
}

void confine_allow_removing(const char *path)
{
	allow(path, REMOVING);
}

static void restrict_reading(void)
{
	if (open_ruleset() && syscall(SYS_landlock_restrict_self, ruleset, 0) < 0)
		die("cannot restrict this helper's files: %m; run `snugc doctor`");
	close_fd(&ruleset);
}

/* It runs before main, because setenv and unsetenv lose track of the strings that they replace. */
__attribute__((constructor)) static void locate_environment(void)
{
	size_t count = 0;

	while (environ[count])
		count++;
	if (count == 0)
		return;
	first_environment = environ[0];
	first_environment_size = (size_t)(strchr(environ[count - 1], '\0') - environ[0]);
}

void confine_keep_variable(const char *name)
{
	const char *value = getenv(name);

	if (value && kept_count == ARRAY_LEN(kept))
		die("this helper keeps too many variables");
	if (value)
		kept[kept_count++] = format("%s=%s", name, value);
}

void confine_forget_environment(void)
{
	for (char **entry = environ; entry && *entry; entry++)
		explicit_bzero(*entry, strlen(*entry));
	if (first_environment)
		explicit_bzero(first_environment, first_environment_size);
	clearenv();
	for (size_t i = 0; i < kept_count; i++)
		if (putenv(kept[i]) != 0)
			die("out of memory");
}

/* Inside, this user is 0 and all others are 65534, so the peer of a socket can still be told. */
static bool enter_own_user_namespace(void)
{
	AUTO_FREE char *map = format("0 %u 1", geteuid());
	AUTO_CLOSE int file = -1;

	if (unshare(CLONE_NEWUSER) < 0)
		return false;
	file = open("/proc/self/uid_map", O_WRONLY | O_CLOEXEC);
	return file >= 0 && write_all(file, map, strlen(map));
}

/*
 * No filter can see the address in sendmsg, and Landlock does not cover sockets. Under this root no
 * path leads to one. A user namespace gives the right to chroot to a process that lacks it.
 */
static void leave_files(void)
{
	bool left =
		chroot(EMPTY_ROOT) == 0 || (enter_own_user_namespace() && chroot(EMPTY_ROOT) == 0);

	if (!left || chdir("/") < 0)
		die("cannot take the host's files from this helper: %m; run `snugc doctor`");
}

void confine(unsigned int needs)
{
	struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct none[_LINUX_CAPABILITY_U32S_3] = { 0 };

	confine_forget_environment();
	if (!(needs & (CONFINE_READ | CONFINE_UNIX)))
		leave_files();
	if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) < 0 || prctl(PR_SET_DUMPABLE, 0, 0, 0, 0) < 0 ||
	    syscall(SYS_capset, &header, none) < 0)
		die("cannot drop this helper's privileges: %m; run `snugc doctor`");
	if (needs & CONFINE_READ)
		restrict_reading();
	restrict_calls(needs);
}
