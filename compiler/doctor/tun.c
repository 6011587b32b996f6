/* The device through which @net reaches the internet. */
#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "compiler/cli/cli.h"
#include "compiler/doctor/checks.h"
#include "executor/lib/host/hostprog.h"

static int open_error(void)
{
	AUTO_CLOSE int fd = open(TUN, O_RDWR | O_CLOEXEC);

	return fd < 0 ? errno : 0;
}

struct finding check_tun(void)
{
	int cause = open_error();

	if (!cause)
		return (struct finding){ TUN " can be opened", NULL };
	return (struct finding){
		format("cannot open " TUN ": %s", strerror(cause)),
		cause == EACCES
			? "run `sudo chmod 666 " TUN "`, which is its usual mode" OR_A_LIST
			: "run `sudo modprobe tun`, or start the container with `--device " TUN
			  "`" OR_A_LIST
	};
}

/* Root can open it whatever its mode, so under sudo a child tries as the user. */
static int callers_open_error(void)
{
	const struct passwd *user = getuid() == 0 ? find_caller() : NULL;
	pid_t child;

	if (!user)
		return open_error();
	child = fork();
	if (child < 0)
		die("cannot start a process: %m; check `ulimit -u`");
	if (child > 0)
		return host_program_wait(child);
	if (initgroups(user->pw_name, user->pw_gid) < 0 || setgid(user->pw_gid) < 0 ||
	    setuid(user->pw_uid) < 0)
		_exit(EPERM);
	_exit(open_error());
}

bool needs_tun(void)
{
	AUTO_FREE char *pasta = host_program_find("pasta");

	return pasta && callers_open_error() != 0;
}

static void run_admin_program(const char *argv[])
{
	AUTO_FREE char *program = find_admin_program(argv[0]);
	struct host_result result;

	argv[0] = program ? program : argv[0];
	result = host_program_run(argv, NULL);
	fputs(result.errors, stderr);
	free(result.output);
	free(result.errors);
}

/* The device that a module brings is root's alone until udev, if there is one, has seen it. */
int fix_tun(bool apply)
{
	bool is_missing = callers_open_error() != EACCES;

	if (is_missing)
		puts("modprobe tun");
	puts("chmod 666 " TUN);
	if (!apply)
		return 0;
	if (is_missing)
		run_admin_program((const char *[]){ "modprobe", "tun", NULL });
	if (callers_open_error() == EACCES)
		run_admin_program((const char *[]){ "chmod", "666", TUN, NULL });
	if (callers_open_error() == 0)
		return 0;
	warning(TUN " still cannot be opened; start a container with `--device " TUN "`" OR_A_LIST);
	return EXIT_NO;
}
