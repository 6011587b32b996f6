/* The process that reads the repository's config. It holds that file and its channel alone. */
#include <errno.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "executor/helpers/gitconfig/remotes.h"
#include "executor/lib/host/hostfile.h"
#include "executor/lib/service/confine.h"
#include "executor/lib/util/json.h"

#define MAX_CONFIG ((size_t)1 << 20)
#define CHANNEL_FD STDIN_FILENO

/* NULL if it is absent or too long. */
static char *read_confined(const char *path)
{
	AUTO_CLOSE int fd = host_file_open(NULL, path);
	size_t length;

	confine(CONFINE_NOTHING);
	close(STDERR_FILENO);
	return fd < 0 ? NULL : read_all(fd, MAX_CONFIG, &length);
}

/* Most runs ask nothing, so the file is not opened before the first question. */
static void answer_questions(const char *path)
{
	json_t *question = receive_json(CHANNEL_FD);
	AUTO_FREE char *config = question ? read_confined(path) : NULL;

	for (; question; question = receive_json(CHANNEL_FD)) {
		const char *glob = text(question, "glob");
		char yes = config && config_has_remote(config, glob) ? 1 : 0;

		json_decref(question);
		if (!write_all(CHANNEL_FD, &yes, 1))
			return;
	}
}

struct remote_reader remote_reader_start(const char *config_path)
{
	pid_t parent = getpid(), pid;
	int ends[2];

	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0)
		die("cannot make a socket: %m; check `ulimit -n`");
	pid = fork();
	if (pid < 0)
		die("cannot start a process: %m; check `ulimit -u`");
	if (pid > 0) {
		close(ends[1]);
		return (struct remote_reader){ pid, ends[0] };
	}
	if (prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && getppid() == parent &&
	    dup2(ends[1], CHANNEL_FD) >= 0 && close_range(STDERR_FILENO + 1, ~0U, 0) == 0)
		answer_questions(config_path);
	_exit(0);
}

bool remote_reader_ask(const struct remote_reader *reader, const char *glob)
{
	json_auto_t *question = json_pack("{ss}", "glob", glob);
	char yes;

	if (!question)
		die("the pattern %s in git's config is not UTF-8; correct it on the host", glob);
	if (!send_json(reader->channel, question) || read(reader->channel, &yes, 1) != 1)
		die("the process that reads the repository's config was lost; start again");
	return yes != 0;
}

void remote_reader_stop(struct remote_reader *reader)
{
	close_fd(&reader->channel);
	kill(reader->pid, SIGKILL);
	TEMP_FAILURE_RETRY(waitpid(reader->pid, NULL, 0));
}
