/* One connection to `snugc ask` for each question: a line goes there, and "y" or "n" comes back. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "executor/helpers/gateway/monitor/monitor.h"

#define MAX_QUESTIONS 64

struct waiter {
	void (*done)(void *data);
	void *data;
	struct waiter *next;
};

static struct question {
	struct host rule;
	int fd;
	struct waiter *waiters; /* NULL for a free entry */
} questions[MAX_QUESTIONS];

static int call_asker(void)
{
	return policy.ask ? broker_socket(BROKER_ASKER) : -1;
}

bool asker_is_present(void)
{
	AUTO_CLOSE int fd = call_asker();

	return fd >= 0;
}

/* An asker that leaves without answering refuses these connections, and decides nothing. */
static void await_answer(void *data)
{
	struct question *question = data;
	struct waiter *waiter = question->waiters;
	char answer = '\0';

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

	for (struct question *each = questions; each < questions + MAX_QUESTIONS; each++)
		if (!each->waiters)
			question = each;
		else if (host_allows(&each->rule, rule))
			return each;
	if (!question || (question->fd = call_asker()) < 0)
		return NULL;
	question->rule = *rule;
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
