#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "executor/lib/service/service.h"
#include "executor/lib/service/spawn.h"

pid_t spawn(int namespaces, int *channel)
{
	int ends[2];
	pid_t pid;

	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0)
		die("cannot make a socket: %m; check `ulimit -n`");
	pid = (pid_t)syscall(SYS_clone, namespaces | SIGCHLD, 0, 0, 0, 0);
	if (pid < 0)
		die("cannot create %s: %m; run `snugc doctor` for the cause and the cure",
		    namespaces ? "a user namespace" : "a process");
	close(ends[pid ? 1 : 0]);
	*channel = ends[pid ? 0 : 1];
	if (pid == 0 && prctl(PR_SET_PDEATHSIG, SIGKILL) < 0)
		die("cannot tie a process to snugx: %m");
	/* If the parent died before the prctl, no signal comes, but the socket is closed. */
	if (pid == 0 && poll(&(struct pollfd){ .fd = *channel }, 1, 0) != 0)
		_exit(EXIT_REFUSED);
	return pid;
}

int exit_code(int wait_status)
{
	return WIFEXITED(wait_status) ? WEXITSTATUS(wait_status) : 128 + WTERMSIG(wait_status);
}

void write_setting(const char *path, const char *value)
{
	AUTO_CLOSE int fd = open(path, O_WRONLY | O_CLOEXEC);

	if (fd < 0 || !write_all(fd, value, strlen(value)))
		die("cannot write %s: %m; run `snugc doctor` for the cause and the cure", path);
}

void map_ids(uid_t uid, gid_t gid, uid_t outer_uid, gid_t outer_gid)
{
	write_setting("/proc/self/setgroups", "deny");
	write_setting("/proc/self/uid_map", format("%u %u 1", uid, outer_uid));
	write_setting("/proc/self/gid_map", format("%u %u 1", gid, outer_gid));
}

pid_t spawn_helper(const char *name, char *const command[], int *control)
{
	pid_t pid = spawn(0, control);
	size_t count = 0;
	char **argv;

	if (pid > 0)
		return pid;
	while (command[count])
		count++;
	argv = allocate(count + 2, sizeof(*argv));
	argv[0] = installed_path(format("libexec/snug/%s", name));
	memcpy(argv + 1, command, count * sizeof(*argv));
	if (dup2(*control, SERVICE_CONTROL_FD) >= 0 && fcntl(SERVICE_CONTROL_FD, F_SETFD, 0) == 0 &&
	    chdir("/") == 0)
		execv(argv[0], argv);
	die("cannot run the helper %s: %m; install snug again", argv[0]);
}
