/* Judges the launched command line by the plan's patterns: a guard rail, and not a boundary. */
#include <fcntl.h>
#include <poll.h>
#include <regex.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "executor/lib/host/lsp.h"
#include "executor/lib/plan/variables.h"
#include "executor/lib/service/service.h"

/* A refusal must leave room for its cure, in a message of bounded length. */
#define SHOWN_LENGTH 300

static char *command_line(const struct service *service, char **words)
{
	const char *program = words[0] ? words[0] : variable(service->variables, "shell");
	char *line = NULL;
	size_t size = 0;
	FILE *out = open_memstream(&line, &size);

	if (!out)
		die("out of memory");
	fputs(basename(program), out);
	for (size_t i = 1; words[0] && words[i]; i++)
		fprintf(out, " %s", words[i]);
	if (fclose(out) != 0)
		die("out of memory");
	return line;
}

static bool matches(const char *pattern, const char *line, int flags)
{
	regex_t compiled;
	int result;

	if (regcomp(&compiled, pattern, REG_EXTENDED | REG_ICASE | REG_NOSUB | flags) != 0)
		die("the plan has a command pattern that is not valid; compile the plan again");
	result = regexec(&compiled, line, 0, NULL, 0);
	regfree(&compiled);
	if (result != 0 && result != REG_NOMATCH)
		die("cannot match the command against %s; simplify that pattern", pattern);
	return result == 0;
}

/* An exception must fit the command as a whole: one harmless line does not excuse a script. */
static bool matches_whole(const char *pattern, const char *line)
{
	return matches(pattern, line, 0);
}

/* regexec would start afresh at each byte. Tied to the start, it makes a single pass. */
static bool matches_anywhere(const char *pattern, const char *line)
{
	AUTO_FREE char *tied = format("\\`(.|\n)*(%s)", pattern);

	return matches(tied, line, 0) || (strchr(line, '\n') && matches(tied, line, REG_NEWLINE));
}

static const char *first_match(const json_t *rules, const char *line,
			       bool (*fits)(const char *pattern, const char *line))
{
	for (size_t i = 0; i < json_array_size(rules); i++) {
		const char *pattern =
			json_string_value(json_object_get(json_array_get(rules, i), "pattern"));

		if (!pattern)
			die("the plan has a command rule with no pattern; compile the plan again");
		if (fits(pattern, line))
			return pattern;
	}
	return NULL;
}

/* All of the line is shown, and none of it as a control. */
static void show_question(int terminal, const char *line)
{
	dprintf(terminal, "snug: run `");
	for (const unsigned char *c = (const unsigned char *)line; *c; c++)
		dprintf(terminal, *c >= ' ' && *c <= '~' ? "%c" : "\\x%02x", *c);
	dprintf(terminal, "`? [y/N] ");
}

/* Ctrl-C and the end of the run are a no. Bytes are taken singly, to leave what is typed ahead. */
static bool read_yes(int terminal)
{
	struct pollfd sources[] = { { terminal, POLLIN, 0 },
				    { SERVICE_CONTROL_FD, POLLIN, 0 },
				    { 0 } };
	char answer[sizeof("yes") + 1] = "", byte = 0;
	size_t length = 0;
	sigset_t interrupts;

	sigemptyset(&interrupts);
	sigaddset(&interrupts, SIGINT);
	sigaddset(&interrupts, SIGQUIT);
	sources[2] = (struct pollfd){ signalfd(-1, &interrupts, SFD_CLOEXEC), POLLIN, 0 };
	while (poll(sources, ARRAY_LEN(sources), -1) > 0 && !sources[1].revents &&
	       !sources[2].revents && read(terminal, &byte, 1) == 1) {
		if (byte == '\n' || byte == '\r')
			return strcasecmp(answer, "y") == 0 || strcasecmp(answer, "yes") == 0;
		if (byte != ' ' && length < sizeof(answer) - 1)
			answer[length++] = byte;
	}
	dprintf(terminal, "\n");
	return false;
}

static void ask(const char *line, const char *pattern)
{
	AUTO_CLOSE int terminal = open("/dev/tty", O_RDWR | O_NOCTTY | O_CLOEXEC);

	if (terminal < 0)
		die("`%.*s` needs a yes, by the commands.ask pattern %s, and there is no terminal "
		    "to ask on; run it from one, or add an exception to commands.allow",
		    SHOWN_LENGTH, line, pattern);
	show_question(terminal, line);
	if (!read_yes(terminal))
		die("not run");
}

int main(int argc, char **argv)
{
	static struct service service;
	json_t *deny = NULL, *question = NULL, *allow = NULL;
	AUTO_FREE char *line = NULL;
	const char *denied, *doubted;

	service_open(&service);
	if (argc < 1 || json_unpack(service.config, "{s?o s?o s?o !}", "deny", &deny, "ask",
				    &question, "allow", &allow) < 0)
		die("cannot understand the plan's commands service; compile the plan again");
	line = command_line(&service, command_without_filter(argv + 1));
	denied = first_match(deny, line, matches_anywhere);
	doubted = denied ? NULL : first_match(question, line, matches_anywhere);
	if ((denied || doubted) && first_match(allow, line, matches_whole))
		denied = doubted = NULL;
	if (denied)
		die("`%.*s` is refused by the commands.deny pattern %s; to run it, add an exception "
		    "to commands.allow",
		    SHOWN_LENGTH, line, denied);
	if (doubted)
		ask(line, doubted);
	service_ready(&service);
	return 0;
}
