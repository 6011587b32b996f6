/* snugc changes: looks at, applies or drops what runs under `staged` have written. */
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "compiler/changes/changes.h"
#include "compiler/cli/cli.h"
#include "compiler/report/output.h"
#include "executor/lib/host/hostprog.h"
#include "executor/lib/plan/variables.h"
#include "executor/lib/util/entries.h"

enum action { LIST, DIFF, APPLY, DISCARD };

static const char *const action_names[] = { "list", "diff", "apply", "discard" };

struct job {
	enum action action;
	json_t *variables;
	json_t *listed; /* with --json */
	struct stage *stages;
	size_t stage_count;
	struct review review;
};

static enum action find_action(const char *word)
{
	for (size_t i = 0; i < ARRAY_LEN(action_names); i++)
		if (strcmp(word, action_names[i]) == 0)
			return (enum action)i;
	usage_error("changes takes list, diff, apply or discard, not \"%s\"", word);
}

static void read_command_line(struct job *job, int argc, char **argv)
{
	static const struct option names[] = { { "force", no_argument, NULL, 'F' },
					       { "json", no_argument, NULL, 'J' },
					       { 0 } };
	struct command_line line = { .argc = argc, .argv = argv };
	const char *directory = ".";

	for (int option; (option = next_option(&line, "C:", names)) != -1;)
		if (option == 'C')
			directory = optarg;
		else if (option == 'F')
			job->review.force = true;
		else
			job->listed = json_array();
	expect_operands(&line, 0, SIZE_MAX);
	job->action = line.operand_count ? find_action(line.operands[0]) : LIST;
	if ((job->review.force && job->action != APPLY) || (job->listed && job->action != LIST))
		usage_error("--force goes with apply, and --json with list");
	job->variables = variables_for_target(directory);
	job->review.target = variable(job->variables, "target");
	for (size_t i = 1; i < line.operand_count; i++) {
		AUTO_FREE char *path = path_plain(job->review.target, line.operands[i]);

		if (!*line.operands[i])
			usage_error("a path is empty; to mean all changes, give none");
		bytes_put(job->review.paths, path, json_true());
	}
}

static bool writes(const struct job *job)
{
	return job->action == APPLY || job->action == DISCARD;
}

static void open_stages(struct job *job)
{
	AUTO_FREE char *path = format("%s/staged", variable(job->variables, "store"));
	AUTO_CLOSE int directory = open(path, DIRECTORY_FLAGS);
	json_auto_t *entries = directory_entries(directory);
	AUTO_FREE const char **names = sorted_keys(entries);

	job->stages = allocate(json_object_size(entries) + 1, sizeof(*job->stages));
	for (const char **name = names; *name; name++) {
		struct stage *stage = &job->stages[job->stage_count];

		stage_open(stage, format("%s/%s", path, *name));
		/* Only a reader that has to clear up after a crash keeps runs out. */
		if ((writes(job) || lseek(stage->journal, 0, SEEK_END) > 0) && !stage_lock(stage) &&
		    writes(job))
			die("the staged changes to %s are in use by a run or by another `snugc "
			    "changes`; wait for it to end",
			    job->review.target);
		job->stage_count += stage->root != NULL;
	}
}

/* Changes are kept by target, which is easy to forget in a subdirectory. */
static void point_to_parent(const struct job *job)
{
	AUTO_FREE char *above = format("%s", job->review.target);
	json_auto_t *variables = json_copy(job->variables);

	for (char *slash; (slash = strrchr(above, '/')) != above;) {
		AUTO_FREE char *path = NULL;

		*slash = '\0';
		bind_target(variables, above);
		path = format("%s/staged", variable(variables, "store"));
		if (access(path, F_OK) == 0) {
			warning("no run staged changes here, but one did in %s; name that with -C",
				above);
			return;
		}
	}
}

/* A pager or sha1sum must not come from a directory that applied changes could have filled. */
static void begin_output(struct job *job)
{
	json_t *writable = json_pack("[s]", job->review.target);

	for (size_t i = 0; i < job->stage_count; i++)
		json_array_append_new(writable, json_string(job->stages[i].root));
	host_path_restrict(writable);
	job->review.on_terminal = output_is_terminal();
	output_begin(writable);
}

static void act(struct job *job, struct stage *stage)
{
	struct review *review = &job->review;

	if (job->action == DISCARD && json_object_size(review->paths) == 0) {
		stage_clear(stage);
		return;
	}
	stage_open_tops(stage);
	review->stage = stage;
	review->top = stage_scan(stage);
	choose_named(review);
	if (job->action == LIST)
		changes_list(review, job->listed);
	else if (job->action == DIFF)
		changes_diff(review);
	else if (job->action == DISCARD)
		changes_discard(review);
	else {
		changes_apply(review);
		changes_settle(review);
	}
}

static void report_unmatched(struct job *job)
{
	const char *path;
	json_t *unused;

	json_object_foreach (job->review.paths, path, unused)
		if (writes(job) && !json_object_get(job->review.matched, path)) {
			warning("no change is waiting at %s; see `snugc changes list`", path);
			job->review.incomplete = true;
		}
}

int verb_changes(int argc, char **argv)
{
	struct job job = { .review = { .paths = json_object(), .matched = json_object() } };
	bool paged;

	read_command_line(&job, argc, argv);
	failure_status = EXIT_NO;
	open_stages(&job);
	if (!job.stage_count)
		point_to_parent(&job);
	paged = !writes(&job) && !job.listed;
	if (paged)
		begin_output(&job);
	for (size_t i = 0; i < job.stage_count; i++)
		act(&job, &job.stages[i]);
	if (paged)
		output_end();
	if (job.listed)
		output_json(
			json_pack("{ssso}", "target", job.review.target, "changes", job.listed));
	report_unmatched(&job);
	return job.review.incomplete ? EXIT_NO : 0;
}
