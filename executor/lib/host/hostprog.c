#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "executor/lib/host/hostfile.h"
#include "executor/lib/host/hostprog.h"

#define MAX_OUTPUT ((size_t)64 << 20)

static json_t *sandbox_writable;

bool host_path_is_sandboxs(const char *path)
{
	return path[0] != '/' || path_passes_through(sandbox_writable, path);
}

static char *copy_path(void)
{
	const char *path = getenv("PATH");

	return format("%s", path ? path : "/usr/local/bin:/usr/bin:/bin");
}

void host_path_restrict(json_t *writable)
{
	AUTO_FREE char *entries = copy_path();
	AUTO_FREE char *kept = allocate(strlen(entries) + 1, 1);
	char *rest = entries;
	char *end = kept;

	json_incref(writable);
	json_decref(sandbox_writable);
	sandbox_writable = writable;
	for (const char *entry; (entry = strsep(&rest, ":"));)
		if (!host_path_is_sandboxs(entry))
			end = stpcpy(end == kept ? end : stpcpy(end, ":"), entry);
	/* An empty PATH would mean the current directory. */
	if (setenv("PATH", *kept ? kept : "/nonexistent", 1) < 0)
		die("out of memory");
}

static bool is_host_program(const char *path)
{
	struct stat status;

	return stat(path, &status) == 0 && S_ISREG(status.st_mode) && access(path, X_OK) == 0 &&
	       !host_path_is_sandboxs(path);
}

char *host_program_find(const char *name)
{
	AUTO_FREE char *entries = copy_path();
	char *rest = entries;

	if (strchr(name, '/'))
		return is_host_program(name) ? format("%s", name) : NULL;
	for (const char *entry; (entry = strsep(&rest, ":"));) {
		char *path = format("%s/%s", entry, name);

		if (is_host_program(path))
			return path;
		free(path);
	}
	return NULL;
}

static bool take_streams(const int streams[3])
{
	int null = open("/dev/null", O_RDWR | O_CLOEXEC);
	int copies[3];

	for (int i = 0; i < 3; i++)
		copies[i] = fcntl(streams[i] < 0 ? null : streams[i], F_DUPFD_CLOEXEC, 3);
	for (int i = 0; i < 3; i++)
		if (dup2(copies[i], i) < 0)
			return false;
	return close_range(3, ~0U, 0) == 0;
}

pid_t host_program_start(const char *const argv[], const int streams[3])
{
	AUTO_FREE char *path = host_program_find(argv[0]);
	pid_t parent = getpid();
	sigset_t none;
	pid_t pid;

	if (!path)
		return -1;
	pid = fork();
	if (pid < 0)
		die("cannot start %s: %m", path);
	if (pid > 0)
		return pid;
	if (prctl(PR_SET_PDEATHSIG, SIGKILL) < 0 || getppid() != parent)
		_exit(EXIT_REFUSED);
	sigemptyset(&none);
	signal(SIGPIPE, SIG_DFL);
	if (sigprocmask(SIG_SETMASK, &none, NULL) == 0 && chdir("/") == 0 && take_streams(streams))
		execv(path, (char *const *)argv);
	warning("cannot run %s: %m", path);
	_exit(EXIT_NOT_EXECUTABLE);
}

int host_program_wait(pid_t pid)
{
	int status;

	if (TEMP_FAILURE_RETRY(waitpid(pid, &status, 0)) < 0)
		die("cannot wait for a program: %m");
	return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

static int memory_stream(const char *text)
{
	int fd = memfd_create("stream", MFD_CLOEXEC);

	if (fd < 0 || !write_all(fd, text, strlen(text)) || lseek(fd, 0, SEEK_SET) < 0)
		die("cannot make a memory file: %m");
	return fd;
}

static char *read_back(int fd, const char *program, size_t *length)
{
	char *text = lseek(fd, 0, SEEK_SET) < 0 ? NULL : read_all(fd, MAX_OUTPUT, length);

	if (!text)
		die("cannot take the output of %s: %m", program);
	return text;
}

struct host_result host_program_run(const char *const argv[], const char *input)
{
	AUTO_CLOSE int in = memory_stream(input ? input : "");
	AUTO_CLOSE int out = memory_stream("");
	AUTO_CLOSE int errors = memory_stream("");
	pid_t pid = host_program_start(argv, (const int[]){ in, out, errors });
	struct host_result result = { .status = pid < 0 ? EXIT_NOT_FOUND : host_program_wait(pid) };
	size_t ignored;

	result.output = read_back(out, argv[0], &result.length);
	result.errors = read_back(errors, argv[0], &ignored);
	return result;
}
