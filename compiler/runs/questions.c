/* The control sockets lie in snug's state, which no sandbox sees, so none can answer for the user.
 */
#include <errno.h>
#include <limits.h>
#include <sys/epoll.h>
#include <sys/inotify.h>
#include <unistd.h>

#include "compiler/runs/questions.h"
#include "executor/lib/plan/variables.h"
#include "executor/lib/runs/gateway.h"
#include "executor/lib/runs/list.h"
#include "executor/lib/runs/record.h"
#include "executor/lib/util/json.h"

#define LOOK_AGAIN_MS 100

static void watch(const struct questions *questions, int fd)
{
	struct epoll_event event = { EPOLLIN, { .fd = fd } };

	if (epoll_ctl(questions->poller, EPOLL_CTL_ADD, fd, &event) < 0)
		die("cannot watch for questions: %m; check `ulimit -n`");
}

static bool call(const struct questions *questions, const json_t *run)
{
	json_auto_t *message = json_pack("{ss}", "want", "questions");
	int gateway = run_call(questions->variables, run, json_pack("{ss}", "call", "gateway"));

	if (gateway < 0)
		return false;
	send_json(gateway, message);
	watch(questions, gateway);
	return true;
}

/* A control socket has its name a moment before it takes calls. */
static void call_new_runs(struct questions *questions)
{
	json_auto_t *runs = runs_list(questions->variables, false);
	json_t *run;

	questions->look_again = false;
	FOR_EACH (run, runs) {
		if (!text_is(run, "target", variable(questions->variables, "target")) ||
		    member(questions->called, text(run, "id")))
			continue;
		if (call(questions, run))
			set_add(questions->called, text(run, "id"));
		else
			questions->look_again = true;
	}
}

void questions_open(struct questions *questions, const json_t *variables, int ending)
{
	AUTO_FREE char *live = expand(variables, LIVE_RUNS);
	int askers = make_directories(live) ? askers_open(variables) : -1;

	if (askers < 0)
		die("cannot use %s: %m; correct its owner or mode", variable(variables, "state"));
	if (!askers_join(askers, variables))
		die("another `snugc ask` answers for %s; use that one, or end it",
		    variable(variables, "target"));
	*questions = (struct questions){ .variables = variables,
					 .called = json_object(),
					 .starts = inotify_init1(IN_CLOEXEC | IN_NONBLOCK),
					 .ending = ending,
					 .poller = epoll_create1(EPOLL_CLOEXEC) };
	if (questions->starts < 0 || inotify_add_watch(questions->starts, live, IN_CREATE) < 0)
		die("cannot watch for new runs: %m; raise the limits in /proc/sys/fs/inotify");
	watch(questions, ending);
	watch(questions, questions->starts);
	call_new_runs(questions);
}

int questions_next(struct questions *questions)
{
	for (;;) {
		char names[sizeof(struct inotify_event) + NAME_MAX + 1];
		struct epoll_event ready = { .data.fd = questions->starts };
		int question;

		if (epoll_wait(questions->poller, &ready, 1,
			       questions->look_again ? LOOK_AGAIN_MS : -1) < 0 &&
		    errno != EINTR)
			die("cannot wait for questions: %m");
		if (ready.data.fd == questions->ending)
			return -1;
		if (ready.data.fd == questions->starts) {
			while (read(questions->starts, names, sizeof(names)) > 0)
				continue;
			call_new_runs(questions);
		} else if (receive_fd(ready.data.fd, &question) && question >= 0) {
			return question;
		} else {
			close(ready.data.fd);
		}
	}
}
