/* Each question has a socket to `snugc ask`: a line goes there, and "y" or "n" comes back. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "executor/helpers/gateway/monitor/monitor.h"
#include "executor/lib/plan/variables.h"
#include "executor/lib/runs/gateway.h"
#include "executor/lib/runs/record.h"

enum { MAX_QUESTIONS = 64, LOOK_AGAIN_MS = 200 };

struct waiter {
	void (*done)(void *data);
	void *data;
	struct waiter *next;
};

static struct question {
	struct host rule;
	int fd;
	int far_end;		/* until an asker has found this run and taken it; then -1 */
	struct waiter *waiters; /* NULL for a free entry */
} questions[MAX_QUESTIONS];

static const json_t *variables;
static int askers = -1, asker = -1;

/* Nobody could find a run that has no control socket. */
void ask_prepare(const struct service *service)
{
	AUTO_FREE char *control = expand(service->variables, LIVE_RUNS "/{run}");

	variables = service->variables;
	if (policy.ask && access(control, F_OK) == 0)
		askers = askers_open(variables);
}

bool asker_is_present(void)
{
	return askers >= 0 && askers_has_one(askers, variables);
}

void ask_attach(int caller)
{
	close_fd(&asker);
	asker = caller;
	for (struct question *each = questions; each < questions + MAX_QUESTIONS; each++)
		if (each->waiters)
			loop_wake(each->fd, 0);
}

/* An asker that leaves without answering refuses these connections, and decides nothing. */
static void await_answer(void *data)
{
	struct question *question = data;
	struct waiter *waiter = question->waiters;
	char answer = '\0';

	if (question->far_end >= 0 && send_fd(asker, question->far_end))
		close_fd(&question->far_end);
	if (question->far_end >= 0 && asker_is_present())
		loop_wake(question->fd, LOOK_AGAIN_MS);
	else
		close_fd(&question->far_end);
	if (read(question->fd, &answer, 1) < 0 && errno == EAGAIN)
		return;
	if (answer)
		host_list_add(answer == 'y' ? &policy.allow : &policy.declined, &question->rule);
	loop_close(question->fd);
	question->waiters = NULL;
	for (struct waiter *next; waiter; waiter = next) {
		next = waiter->next;
		waiter->done(waiter->data);
		free(waiter);
	}
}

static struct question *open_question(const struct host *rule)
{
	struct question *question = NULL;
	AUTO_FREE char *line = format("%s\n", host_text(rule).text);
	int ends[2];

	for (struct question *each = questions; each < questions + MAX_QUESTIONS; each++)
		if (!each->waiters)
			question = each;
		else if (host_allows(&each->rule, rule))
			return each;
	if (!question || !asker_is_present() ||
	    socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0)
		return NULL;
	*question = (struct question){ *rule, ends[0], ends[1], NULL };
	write_all(question->fd, line, strlen(line));
	loop_watch(question->fd, await_answer, question);
	return question;
}

void ask_about(const struct host *destination, void (*done)(void *data), void *data)
{
	struct host rule = host_as_rule(destination);
	struct question *question = open_question(&rule);
	struct waiter *waiter;

	if (!question) {
		done(data);
		return;
	}
	waiter = allocate(1, sizeof(*waiter));
	*waiter = (struct waiter){ done, data, question->waiters };
	question->waiters = waiter;
}
