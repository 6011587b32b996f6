/* snugc guard: what was found after runs in a project, and nobody has accepted. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "compiler/cli/cli.h"
#include "compiler/disk/disk.h"
#include "compiler/report/output.h"
#include "executor/lib/findings/compare.h"
#include "executor/lib/findings/tell.h"
#include "executor/lib/plan/variables.h"
#include "executor/lib/service/confine.h"
#include "executor/lib/util/json.h"

/* A project that is gone can still have a finding that refuses launches elsewhere. */
static json_t *variables_for(const char *directory)
{
	AUTO_FREE char *real = realpath(directory, NULL);
	json_t *variables;

	if (real || errno != ENOENT || directory[0] != '/')
		return variables_for_target(directory);
	variables = user_variables();
	bind_target(variables, directory);
	return variables;
}

static bool has_own_records(const char *store, const void *unused)
{
	json_auto_t *records = paths_in(store, "guard/records");

	(void)unused;
	return json_array_size(records) > 0;
}

static struct record *open_all(const json_t *variables, const char *template)
{
	AUTO_FREE char *directory = expand(variables, template);
	struct record *list = records_open(directory, 0);

	records_allow_reading(list);
	return list;
}

/* The project's own records, and the shared ones that concern it. */
static struct record *check_project(const json_t *variables)
{
	struct record *list = open_all(variables, WATCH_RECORDS);
	struct record *shared = open_all(variables, MOVED_RECORDS);

	/* What follows reads files that a sandbox wrote, so the time zone and locale come first. */
	tzset();
	free(output_escaped("", false));
	confine(CONFINE_READ | CONFINE_REMOVE);
	records_check(list);
	records_check(shared);
	for (struct record *next; shared; shared = next) {
		next = shared->next;
		if (record_concerns(shared, variable(variables, "target"))) {
			shared->next = list;
			list = shared;
		}
	}
	return list;
}

static void print_finding(const json_t *finding, const char *target)
{
	AUTO_FREE char *sentence = finding_sentence(finding, target, false);
	time_t seconds = (time_t)number(finding, "time");
	char date[sizeof("YYYY-MM-DD hh:mm")] = "";
	struct tm parts;

	if (localtime_r(&seconds, &parts))
		strftime(date, sizeof(date), "%F %R", &parts);
	printf("%s  ", date);
	output_text(STYLE_PLAIN, sentence);
	putchar('\n');
}

static void print_advice(const json_t *findings, const char *target, bool accepts)
{
	bool refuses = false;
	json_t *finding;

	FOR_EACH (finding, findings)
		refuses = refuses || finding_is_move(finding);
	if (!json_array_size(findings))
		warning("no finding waits for the target %s", target);
	else if (accepts)
		warning("accepted; the files stay as they are");
	else
		warning("%s until you run `snugc guard --accept`",
			refuses ? "launches are refused" : "each launch repeats this");
}

int verb_guard(int argc, char **argv)
{
	static const struct option names[] = { { "json", no_argument, NULL, 'j' },
					       { "accept", no_argument, NULL, 'a' },
					       { 0 } };
	struct command_line line = { .argc = argc, .argv = argv };
	bool as_json = false, accepts = false;
	json_t *variables, *findings, *finding;
	struct record *list;
	const char *target;

	for (int option; (option = next_option(&line, "", names)) != -1;)
		*(option == 'j' ? &as_json : &accepts) = true;
	expect_operands(&line, 0, 1);
	variables = line.operands[0] ? variables_for(line.operands[0])
				     : variables_for_here(has_own_records, NULL, "snugc guard");
	target = variable(variables, "target");
	list = check_project(variables);
	findings = findings_waiting(list);
	if (as_json)
		output_json(json_pack("{ss so}", "target", target, "findings",
				      findings_json(findings)));
	else
		FOR_EACH (finding, findings)
			print_finding(finding, target);
	/* Only what has been shown is accepted. */
	if (fflush(stdout) != 0)
		finish(EXIT_POLICY);
	for (struct record *record = list; record && accepts; record = record->next)
		if (!record_accept(record))
			die("cannot change %s.findings: %m; make room there", record->path);
	if (!as_json)
		print_advice(findings, target, accepts);
	return json_array_size(findings) && !accepts ? EXIT_NO : 0;
}
