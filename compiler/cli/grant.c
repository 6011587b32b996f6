/* snugc grant: adds lines to a project's set-up, takes them out, or prints it. */
#include <string.h>
#include <unistd.h>

#include "compiler/ceiling/machine.h"
#include "compiler/cli/cli.h"
#include "compiler/cli/setup/setup.h"
#include "compiler/profile/templates.h"
#include "compiler/report/diff/diff.h"
#include "compiler/report/why/why.h"
#include "compiler/runs/widen.h"

static void print_setup(struct setup_draft *draft)
{
	const struct project_setup *project = &draft->c.project;

	setup_read(draft, false);
	if (!draft->saved) {
		warning("%s has no set-up; make one with `snugc init`", project->top);
		return;
	}
	fputs("# ", stdout);
	output_text(STYLE_PLAIN, project->file);
	putchar('\n');
	for (const char *at = draft->saved; *at;) {
		size_t length = strcspn(at, "\t\r\n");

		output_text(STYLE_PLAIN, arena_copy(&draft->c.arena, at, length));
		at += length;
		if (*at && *at++ != '\r')
			putchar(at[-1]);
	}
}

static bool takes(const struct wanted *wanted, const char *word)
{
	return wanted->word && strcmp(wanted->word->word, word) == 0;
}

/* `optional` may list only a path that the profile has. */
static void drop_optional(struct setup_draft *draft, const struct wanted *wanted)
{
	struct compiler *c = &draft->c;
	struct setup_line line = wanted->line;

	for (const struct grant_word *word = grant_words; word->word; word++) {
		line.key = word->key;
		if (word->takes == GRANT_BIND && wanted->word->takes == GRANT_BIND &&
		    setup_has(draft, line))
			return;
	}
	setup_remove(draft,
		     (struct setup_line){ "optional",
					  .value = json_string(template_for(c, wanted->path)) });
}

static void change(struct setup_draft *draft, struct wanted *list, bool removes)
{
	for (struct wanted *wanted = list; wanted; wanted = wanted->next) {
		const char *text = setup_line_text(draft, wanted->line);

		wanted->is_new = !removes && setup_add(draft, wanted->line);
		if (!removes && !wanted->is_new)
			warning("the set-up already has %s", text);
		if (removes && !setup_remove(draft, wanted->line))
			die("the set-up of %s does not have %s, so nothing is changed; `snugc grant` "
			    "prints what it has",
			    draft->c.project.directory, text);
	}
	for (const struct wanted *wanted = list; wanted && removes; wanted = wanted->next)
		if (takes(wanted, "ro") || takes(wanted, "rw"))
			drop_optional(draft, wanted);
}

static void warn_of(struct report *report, const struct wanted *wanted)
{
	bool shows = takes(wanted, "ro") || takes(wanted, "rw");
	const char *store = shows ? suspected_store(report, wanted->path) : NULL;

	if (store)
		warning("take care: %s may hold secrets, which the sandbox can now read; to take that "
			"back, run this again with --remove",
			store);
	if (takes(wanted, "rw") && is_obeyed_by_host(report, wanted->path))
		warning("take care: the host runs what is written in %s", wanted->path);
	if (takes(wanted, "env") && variable_is_secret(wanted->text))
		warning("take care: %s may be a secret; the key `secrets` lets a sandbox use a token "
			"without seeing it",
			wanted->text);
	if (takes(wanted, "hide") && strchr(wanted->text, '*'))
		warning("in `hide`, a star stands for any part of a name");
}

static void print_changes(const struct setup_draft *draft, json_t *before, json_t *after)
{
	struct diff *diff = diff_new(before, after);

	fputs("For ", stdout);
	output_text(STYLE_PLAIN, draft->c.project.directory);
	puts(diff->count ? ":" : ", the sandbox stays as it is.");
	if (diff->count)
		diff_print_briefly(diff);
	diff_free(diff);
}

/* A set-up that is beyond the ceiling already may be on its way back. */
static void refuse_leaving_ceiling(json_t *before, json_t *after)
{
	json_auto_t *variables = variables_of_host(after, NULL);
	AUTO_FREE char *was = ceiling_refusal(before, variables);
	AUTO_FREE char *refusal = was ? NULL : ceiling_refusal(after, variables);

	if (refusal)
		die("nothing is changed, as the new plan %s", refusal);
}

/* Returns the new plan. A set-up that has several mistakes may lose them one at a time. */
static json_t *check_and_save(struct setup_draft *draft, const char *former, bool removes)
{
	struct compiler old = { 0 }, new = { 0 };
	json_t *before = setup_compile(draft, former, &old, false);
	json_t *after = setup_compile(draft, draft->c.project.text, &new, true);

	if (!after && !(removes && new.errors < old.errors))
		die("nothing is changed, as the set-up would not compile");
	if (before && after) {
		refuse_leaving_ceiling(before, after);
		print_changes(draft, before, after);
	}
	setup_save(draft);
	return after;
}

/* Also for a host that the set-up had: it may have been written in by hand, after a run began. */
static bool give_hosts_to_runs(struct compiler *c, const struct wanted *list, const json_t *plan)
{
	bool gained = false;

	for (const struct wanted *wanted = list; wanted && plan; wanted = wanted->next)
		if (takes(wanted, "host"))
			gained |= widen_runs(c, plan, wanted->text);
	return gained;
}

static bool adds_only_hosts(const struct wanted *list)
{
	for (const struct wanted *wanted = list; wanted; wanted = wanted->next)
		if (wanted->is_new && !takes(wanted, "host"))
			return false;
	return true;
}

static void warn_of_all(const struct wanted *list, json_t *plan)
{
	struct report *report = report_new(plan, variables_of_host(plan, NULL));

	output_end();
	for (const struct wanted *wanted = list; wanted; wanted = wanted->next)
		warn_of(report, wanted);
	report_free(report);
}

int verb_grant(int argc, char **argv)
{
	static const struct option names[] = { { "remove", no_argument, NULL, 'r' }, { 0 } };
	struct command_line line = { .argc = argc, .argv = argv };
	const char *directory = NULL, *former;
	struct wanted *list;
	struct setup_draft draft;
	bool removes = false;
	json_t *plan;

	for (int option; (option = next_option(&line, "C:", names)) != -1;)
		if (option == 'C')
			directory = optarg;
		else
			removes = true;
	expect_operands(&line, removes, (size_t)argc);
	refuse_inside("grant");
	setup_open(&draft, directory, false);
	list = read_grant_words(&draft.c, line.operands);
	if (!list) {
		print_setup(&draft);
		return 0;
	}
	setup_read(&draft, true);
	if (!removes)
		setup_tell_if_shadowing(&draft);
	former = draft.c.project.text;
	change(&draft, list, removes);
	if (draft.c.project.text == former) {
		give_hosts_to_runs(&draft.c, list,
				   setup_compile(&draft, former, &(struct compiler){ 0 }, false));
		return 0;
	}
	plan = check_and_save(&draft, former, removes);
	if (removes || !give_hosts_to_runs(&draft.c, list, plan))
		puts(FROM_NEXT_START);
	else if (!adds_only_hosts(list))
		puts("The rest applies from the next start.");
	if (!removes)
		warn_of_all(list, plan);
	return 0;
}
