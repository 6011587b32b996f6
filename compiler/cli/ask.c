/* snugc ask [DIR]: puts to the user each unlisted host that a sandbox on DIR tries to reach. */
#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/signalfd.h>
#include <termios.h>
#include <unistd.h>

#include "compiler/ceiling/machine.h"
#include "compiler/cli/cli.h"
#include "compiler/runs/questions.h"
#include "executor/lib/net/hosts.h"
#include "executor/lib/plan/variables.h"

enum answer { ANSWER_NO, ANSWER_YES, ANSWER_UNCLEAR, ANSWER_MOOT, ANSWER_NEVER };

static int signals = -1;

static void catch_signals(void)
{
	static const int endings[] = { SIGINT, SIGTERM, SIGHUP, SIGQUIT };
	sigset_t set;

	sigemptyset(&set);
	for (size_t i = 0; i < ARRAY_LEN(endings); i++)
		sigaddset(&set, endings[i]);
	signal(SIGPIPE, SIG_IGN);
	if (sigprocmask(SIG_BLOCK, &set, NULL) < 0 || (signals = signalfd(-1, &set, 0)) < 0)
		die("cannot catch signals: %m");
}

/* Returns the descriptor that became readable, `first` if both did; or -1 after a signal. */
static int await(int first, int second)
{
	struct pollfd watched[] = { { signals, POLLIN, 0 },
				    { first, POLLIN, 0 },
				    { second, POLLIN, 0 } };

	if (TEMP_FAILURE_RETRY(poll(watched, ARRAY_LEN(watched), -1)) < 0 || watched[0].revents)
		return -1;
	return watched[1].revents ? first : second;
}

static bool read_question(int gateway, struct host *host)
{
	char line[HOST_TEXT_SIZE];
	ssize_t length = await(gateway, -1) < 0 ? 0 : read(gateway, line, sizeof(line));

	return length > 0 && line[length - 1] == '\n' &&
	       host_parse_bytes(line, (size_t)length - 1, host);
}

/* Byte by byte, so that answers from a pipe stay there until their questions come. */
static enum answer read_answer(int gateway)
{
	char word[sizeof("yes") + 1] = "", byte = '\0';
	size_t length = 0;

	while (byte != '\n') {
		int ready = await(gateway, STDIN_FILENO);

		if (ready == gateway)
			return ANSWER_MOOT;
		if (ready < 0 || read(STDIN_FILENO, &byte, 1) != 1)
			return ANSWER_NEVER;
		if (!strchr(" \t\r\n", byte) && length < sizeof(word) - 1)
			word[length++] = byte;
	}
	if (strcasecmp(word, "y") == 0 || strcasecmp(word, "yes") == 0)
		return ANSWER_YES;
	return !*word || strcasecmp(word, "n") == 0 || strcasecmp(word, "no") == 0 ? ANSWER_NO
										   : ANSWER_UNCLEAR;
}

static void tell_how_to_keep(struct grant_site site, const char *host)
{
	AUTO_FREE char *line = format("allow_hosts = [\"%s\"]", host);
	AUTO_FREE char *command = grant_command(site, line);

	printf("allowed %s; to keep that, add to a profile: %s\n", host, line);
	if (command)
		printf("or run: %s\n", command);
}

static enum answer put_question(int gateway, const struct host *host, struct grant_site site)
{
	struct host_text shown = host_text(host);
	AUTO_FREE char *refusal = ceiling_host_refusal(shown.text);
	enum answer answer;

	if (refusal) {
		warning("refused %s: a sandbox with it %s", shown.text, refusal);
		write_all(gateway, "n", 1);
		return ANSWER_NO;
	}
	do {
		/* What was typed before the question was shown is no answer to it. */
		tcflush(STDIN_FILENO, TCIFLUSH);
		fprintf(stderr, "Allow %s for the rest of this run? [y/N] ", shown.text);
		fflush(stderr);
	} while ((answer = read_answer(gateway)) == ANSWER_UNCLEAR);
	if (answer > ANSWER_YES || !isatty(STDIN_FILENO))
		fputs(answer == ANSWER_MOOT ? "(that run has ended)\n" : "\n", stderr);
	if (answer > ANSWER_YES)
		return answer;
	if (answer == ANSWER_YES)
		tell_how_to_keep(site, shown.text);
	else
		printf("refused %s\n", shown.text);
	fflush(stdout);
	write_all(gateway, answer == ANSWER_YES ? "y" : "n", 1);
	return answer;
}

int verb_ask(int argc, char **argv)
{
	struct command_line line = { .argc = argc, .argv = argv };
	struct questions questions;
	struct grant_site site;
	json_t *variables;

	while (next_option(&line, "", NULL) != -1)
		continue;
	expect_operands(&line, 0, 1);
	variables = variables_for_runs(line.operands[0], "gateway");
	site = (struct grant_site){ variables, .is_elsewhere = line.operand_count > 0 };
	/* Without -C, `snugc grant` would change the enclosing project. */
	site.is_elsewhere = site.is_elsewhere || !json_equal(variables, variables_for_target(NULL));
	catch_signals();
	questions_open(&questions, variables, signals);
	warning("answering for the sandboxes on %s that have ask_hosts; Ctrl-C ends this",
		variable(variables, "target"));
	for (int next; (next = questions_next(&questions)) >= 0;) {
		AUTO_CLOSE int gateway = next;
		struct host host;

		if (read_question(gateway, &host) &&
		    put_question(gateway, &host, site) == ANSWER_NEVER)
			break;
	}
	return 0;
}
