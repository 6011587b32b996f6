/* snugc why: which grant gives the sandbox something, or which lines would. */
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "compiler/cli/cli.h"
#include "compiler/cli/why_settings.h"
#include "compiler/lower/compile.h"
#include "compiler/report/report.h"
#include "compiler/report/why/why.h"
#include "executor/lib/plan/variables.h"

#define RUNNING_PLAN "/snug/plan.json"

struct question {
	struct request request;
	const char *plan, *word;
	bool as_json, to_write, is_command, lists_settings;
};

static struct question parse(int argc, char **argv)
{
	static const struct option options[] = {
		{ "plan", required_argument, NULL, 'P' }, { "json", no_argument, NULL, 'j' },
		{ "write", no_argument, NULL, 'w' },	  { "command", no_argument, NULL, 'c' },
		{ "settings", no_argument, NULL, 's' },	  { 0 },
	};
	struct question question = { 0 };
	struct command_line line = { .argc = argc, .argv = argv, .select = &question.request };

	for (int option; (option = next_option(&line, "C:", options)) != -1;) {
		if (option == 'P')
			question.plan = optarg;
		if (option == 'C')
			question.request.directory = optarg;
		question.as_json |= option == 'j';
		question.to_write |= option == 'w';
		question.is_command |= option == 'c';
		question.lists_settings |= option == 's';
	}
	if (question.lists_settings) {
		expect_operands(&line, 0, 0);
		return question;
	}
	expect_operands(&line, 1, 1);
	question.word = line.operands[0];
	if (!*question.word)
		usage_error("name a path, a variable, a command or a host");
	return question;
}

static bool selects(const struct request *request)
{
	return json_array_size(request->profiles) || json_array_size(request->files) ||
	       request->no_defaults;
}

static struct report *open_report(struct question *question)
{
	bool is_inside = !question->plan && !selects(&question->request) && getenv("SNUG_TARGET") &&
			 access(RUNNING_PLAN, R_OK) == 0;
	const char *directory = is_inside ? getenv("SNUG_TARGET") : question->request.directory;
	AUTO_FREE char *target = realpath(directory ? directory : ".", NULL);
	struct compiler *c = allocate(1, sizeof(*c));
	struct report *report;
	json_t *plan;

	if (question->plan && selects(&question->request))
		usage_error(
			"--plan takes the place of -p, -f and --no-defaults; give one or the other");
	if (question->lists_settings && (is_inside || question->plan))
		usage_error(
			"--settings asks about profiles on the host; select them there with -p");
	if (!target)
		die("cannot find the target %s: %m; name a directory with -C",
		    directory ? directory : ".");
	c->request = question->request;
	c->request.quiet = true;
	plan = is_inside || question->plan
		       ? report_read_plan(is_inside ? RUNNING_PLAN : question->plan)
		       : compile_with(c);
	if (!plan)
		finish(EXIT_POLICY);
	report = report_new(plan, variables_of_host(plan, target));
	report->start = c->project.start;
	report->is_inside = is_inside;
	json_decref(plan);
	return report;
}

static const char *absolute(struct report *report, const char *word)
{
	static const char *const names[][2] = { { "~", "home" },
						{ "{home}", "home" },
						{ "{target}", "target" } };
	AUTO_FREE char *here = NULL;

	for (size_t i = 0; i < ARRAY_LEN(names); i++)
		if (path_within(word, names[i][0]))
			return report_text(report, "%s%s", variable(report->variables, names[i][1]),
					   word + strlen(names[i][0]));
	if (word[0] == '/')
		return word;
	here = getcwd(NULL, 0);
	if (!here)
		die("cannot tell the current directory: %m; give an absolute path");
	return report_text(report, "%s/%s", here, word);
}

static bool is_name(const char *word)
{
	size_t length = 0;

	while (isalnum((unsigned char)word[length]) || word[length] == '_')
		length++;
	return length > 0 && !word[length] && !isdigit((unsigned char)word[0]);
}

static bool is_variable(struct report *report, const char *word)
{
	bool has_lower_case = strpbrk(word, "abcdefghijklmnopqrstuvwxyz") != NULL;

	return is_name(word) &&
	       (!has_lower_case || getenv(word) || variable_entry(report->plan, word) ||
		(strchr(word, '_') && !command_on_host(report, word)));
}

/* "https://example.org/a" stands for "example.org:443". NULL for anything but a URL. */
static const char *host_of_url(struct report *report, const char *word)
{
	bool is_plain = strncmp(word, "http://", strlen("http://")) == 0;
	const char *host = word + strlen(is_plain ? "http://" : "https://");

	if (!is_plain && strncmp(word, "https://", strlen("https://")) != 0)
		return NULL;
	host = report_text(report, "%.*s", (int)strcspn(host, "/?#"), host);
	return strchr(host, ':') ? host : report_text(report, "%s:%d", host, is_plain ? 80 : 443);
}

/* Returns what the word was taken for. */
static const char *ask(struct report *report, const struct question *question,
		       struct answer *answer)
{
	const char *word = question->word;
	const char *url = host_of_url(report, word);
	struct stat status;
	bool is_path = question->to_write || strchr(word, '/') || strchr("~{.", word[0]) ||
		       (lstat(word, &status) == 0 && !variable_entry(report->plan, word));

	if (question->is_command) {
		*answer = why_command(report, word);
		return "command";
	}
	if (url && why_host(report, url, answer))
		return "host";
	if (is_path) {
		*answer = why_path(report, absolute(report, word), question->to_write);
		return "path";
	}
	if (word[0] == '$' ? is_name(word + 1) : is_variable(report, word)) {
		*answer = why_variable(report, word + (word[0] == '$'));
		return "variable";
	}
	if (strpbrk(word, ".:") && !command_on_host(report, word) && why_host(report, word, answer))
		return "host";
	*answer = why_command(report, word);
	return "command";
}

static void print_answer(struct report *report, const struct answer *answer)
{
	AUTO_FREE char *lines = answer->lines ? format("%s", answer->lines) : NULL;
	const char *command = command_for_lines(report, answer->lines);

	output_text(STYLE_PLAIN, answer->verdict);
	putchar('\n');
	if (json_array_size(answer->from) > 0) {
		output_text(STYLE_DIM, report_text(report, "That comes from %s.",
						   report_series(report, answer->from, SIZE_MAX)));
		putchar('\n');
	}
	if (lines)
		puts("To grant it, add to a profile:");
	for (char *rest = lines, *line; (line = strsep(&rest, "\n"));) {
		fputs("  ", stdout);
		output_text(STYLE_BOLD, line);
		putchar('\n');
	}
	if (command)
		printf("Or run%s: %s\n", report->is_inside ? " on the host" : "", command);
	output_end();
}

static json_t *answer_json(struct report *report, const struct answer *answer, const char *word,
			   const char *kind)
{
	return json_pack("{s:o, s:s, s:b, s:o, s:o, s:o?, s:s?}", "subject", output_string(word),
			 "kind", kind, "granted", answer->granted, "verdict",
			 output_string(answer->verdict), "from",
			 json_is_array(answer->from) ? json_deep_copy(answer->from) : json_array(),
			 "lines", answer->lines ? output_string(answer->lines) : NULL, "grant",
			 command_for_lines(report, answer->lines));
}

static bool why_word(struct report *report, const struct question *question)
{
	struct answer answer = { 0 };
	const char *kind = ask(report, question, &answer);

	if (question->as_json)
		output_json(answer_json(report, &answer, question->word, kind));
	else
		print_answer(report, &answer);
	return answer.granted;
}

int verb_why(int argc, char **argv)
{
	struct question question = parse(argc, argv);
	struct report *report = open_report(&question);
	bool is_yes = question.lists_settings ? why_settings(report, question.as_json)
					      : why_word(report, &question);

	report_free(report);
	return is_yes ? 0 : EXIT_NO;
}
