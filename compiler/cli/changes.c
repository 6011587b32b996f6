/* snugc changes: looks at, applies or drops what runs under `staged` have written. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "compiler/changes/git/git.h"
#include "compiler/cli/cli.h"
#include "compiler/report/output.h"
#include "executor/lib/host/hostprog.h"
#include "executor/lib/plan/variables.h"
#include "executor/lib/util/entries.h"

enum action { LIST, DIFF, APPLY, DISCARD, UNDO, RECOVER };

static const char *const action_names[] = { "list", "diff", "apply", "discard", "undo", "recover" };

struct job {
	enum action action;
	const char *directory, *name, *branch;
	bool all, no_undo;
	json_t *variables;
	json_t *listed;	 /* with --json */
	char **operands; /* after the action */
	size_t operand_count;
	struct session session;
};

static enum action find_action(const char *word)
{
	for (size_t i = 0; i < ARRAY_LEN(action_names); i++)
		if (strcmp(word, action_names[i]) == 0)
			return (enum action)i;
	usage_error("changes takes list, diff, apply, discard, undo or recover, not \"%s\"", word);
}

static void check_command_line(const struct job *job)
{
	if ((job->session.request.force && job->action != APPLY) ||
	    (job->listed && job->action != LIST))
		usage_error("--force goes with apply, and --json with list");
	if (job->branch && (job->action != APPLY || job->session.request.force))
		usage_error("--branch goes with apply, and has no conflicts for --force");
	if (job->all && (job->action != LIST || job->directory || job->name || job->operand_count))
		usage_error("--all lists every project, and takes nothing but --json");
	if (job->no_undo && (job->action != DISCARD || job->operand_count))
		usage_error("--no-undo goes with discard, and takes no path");
	if (job->action == UNDO && job->operand_count)
		usage_error("undo takes no path: it takes back all of the last apply or discard");
	if (job->action == RECOVER && (!job->directory || job->operand_count != 1))
		usage_error("recover takes the project's old path with -C, and its new one");
}

static void read_command_line(struct job *job, int argc, char **argv)
{
	static const struct option names[] = {
		{ "all", no_argument, NULL, 'A' },
		{ "force", no_argument, NULL, 'F' },
		{ "no-undo", no_argument, NULL, 'G' },
		{ "json", no_argument, NULL, 'J' },
		{ "name", required_argument, NULL, 'N' },
		{ "branch", required_argument, NULL, 'B' },
		{ 0 },
	};
	struct command_line line = { .argc = argc, .argv = argv };

	for (int option; (option = next_option(&line, "C:", names)) != -1;)
		if (option == 'C')
			job->directory = optarg;
		else if (option == 'N')
			job->name = optarg;
		else if (option == 'B')
			job->branch = optarg;
		else if (option == 'A')
			job->all = true;
		else if (option == 'F')
			job->session.request.force = true;
		else if (option == 'G')
			job->no_undo = true;
		else
			job->listed = json_array();
	expect_operands(&line, 0, SIZE_MAX);
	if (line.operand_count) {
		job->action = find_action(line.operands[0]);
		job->operands = line.operands + 1;
		job->operand_count = line.operand_count - 1;
	}
	check_command_line(job);
}

/* Like realpath, for a plain path whose last components may be gone. */
static char *resolve_what_is_left(const char *path)
{
	const char *slash = strrchr(path, '/');
	char *real = realpath(path, NULL);
	AUTO_FREE char *above = NULL, *real_above = NULL;

	if (real || slash == path)
		return real ? real : format("%s", path);
	above = format("%.*s", (int)(slash - path), path);
	real_above = resolve_what_is_left(above);
	return format("%s%s", real_above, slash);
}

/* The changes of a project that is gone are still found by its old path. */
static json_t *variables_for_project(const char *directory)
{
	AUTO_FREE char *here = getcwd(NULL, 0), *plain = NULL, *target = NULL;
	json_t *variables;

	if (access(directory, F_OK) == 0 || !*directory || (!here && *directory != '/'))
		return variables_for_target(directory);
	plain = path_plain(here, directory);
	target = resolve_what_is_left(plain);
	variables = user_variables();
	bind_target(variables, target);
	if (access(variable(variables, "store"), F_OK) == 0)
		return variables;
	json_decref(variables);
	return variables_for_target(directory);
}

static bool has_own_changes(const char *store, const void *context)
{
	const struct job *job = context;
	AUTO_FREE char *path = workspace_path(store, job->name);

	return job->action == UNDO ? workspace_can_undo(path) : workspace_has_waiting(path);
}

static void find_project(struct job *job)
{
	struct review *request = &job->session.request;
	AUTO_FREE char *here = job->directory ? NULL : getcwd(NULL, 0);

	job->variables = job->directory
				 ? variables_for_project(job->directory)
				 : variables_for_here(has_own_changes, job, "snugc changes -C");
	bind_name(job->variables, job->name);
	request->target = variable(job->variables, "target");
	request->paths = json_object();
	request->matched = json_object();
	for (size_t i = 0; i < job->operand_count && job->action != RECOVER; i++) {
		AUTO_FREE char *path = path_plain(here ? here : request->target, job->operands[i]);

		if (!*job->operands[i])
			usage_error("a path is empty; to mean all changes, give none");
		bytes_put(request->paths, path, json_true());
	}
}

static bool writes(const struct job *job)
{
	return job->action != LIST && job->action != DIFF;
}

static void open_workspace(struct job *job)
{
	AUTO_FREE char *path = workspace_path(variable(job->variables, "store"), job->name);
	bool is_former = job->name && strncmp(job->name, FORMER_PREFIX, strlen(FORMER_PREFIX)) == 0;

	if (access(job->session.request.target, F_OK) == 0 && job->action != RECOVER &&
	    !is_former) {
		workspace_disown(job->variables);
		project_follow_move(job->variables);
	}
	workspace_expire(path);
	session_open(&job->session, path, writes(job));
}

/* Changes are kept by target, which is easy to forget in a subdirectory. */
static void point_to_parent(const struct job *job)
{
	AUTO_FREE char *above = format("%s", job->session.request.target);
	json_auto_t *variables = json_copy(job->variables);

	for (char *slash; (slash = strrchr(above, '/')) != above;) {
		AUTO_FREE char *workspace = NULL, *path = NULL;

		*slash = '\0';
		bind_target(variables, above);
		workspace = workspace_path(variable(variables, "store"), job->name);
		path = format("%s/staged", workspace);
		if (access(path, F_OK) == 0) {
			warning("no run staged changes here, but one did in %s; name that with -C",
				above);
			return;
		}
	}
}

static void point_elsewhere(struct job *job)
{
	const struct workspace *workspace = &job->session.workspace;

	if (job->name && !workspace->count) {
		warning("no run called %s staged changes here; see `snugc changes --all`",
			job->name);
		job->session.request.incomplete = true;
	}
	if (!workspace_has_changes(workspace) && job->action != UNDO &&
	    !project_point_to_others(job->variables) && !workspace->count)
		point_to_parent(job);
}

/* A pager, git or sha1sum must not come from a directory that applied changes could have filled. */
static json_t *restrict_programs(const struct session *session)
{
	json_t *writable = json_pack("[o]", json_string_nocheck(session->request.target));

	for (size_t i = 0; i < session->workspace.count; i++)
		if (session->workspace.stages[i].root)
			json_array_append_new(
				writable, json_string_nocheck(session->workspace.stages[i].root));
	host_path_restrict(writable);
	return writable;
}

static void show(struct job *job, json_t *writable)
{
	struct session *session = &job->session;

	if (!job->listed)
		output_begin(writable);
	FOR_REVIEWS (review, session)
		if (job->action == LIST)
			changes_list(review, job->listed);
		else
			changes_diff(review);
	if (job->action == LIST)
		git_changes_list(session->git, job->listed);
	else
		git_changes_diff(session->git);
	if (job->listed)
		output_json(json_pack("{so so}", "target", output_string(session->request.target),
				      "changes", job->listed));
	else
		output_end();
}

static void review_changes(struct job *job, json_t *writable)
{
	struct session *session = &job->session;

	session->request.on_terminal = output_is_terminal();
	session_scan(session);
	session->git = git_changes_open(session->reviews, session->count);
	FOR_REVIEWS (review, session)
		if (job->action != DISCARD && !review->force && !job->branch)
			changes_merge(review, session->git);
	if (job->branch)
		action_branch(session, job->branch);
	else if (job->action == APPLY)
		action_apply(session);
	else if (job->action == DISCARD)
		action_discard(session);
	else
		show(job, writable);
	git_changes_close(session->git);
	FOR_REVIEWS (review, session)
		session->request.incomplete = session->request.incomplete || review->incomplete;
}

static void report_unmatched(struct review *request)
{
	const char *path;
	json_t *unused;

	json_object_foreach (request->paths, path, unused)
		if (!json_object_get(request->matched, path)) {
			warning("no change is waiting at %s; see `snugc changes list`", path);
			request->incomplete = true;
		}
}

static void list_all(const struct job *job)
{
	json_auto_t *variables = user_variables();

	if (!job->listed)
		output_begin(NULL);
	projects_list(variables, job->listed);
	if (job->listed)
		output_json(json_pack("{so}", "workspaces", job->listed));
	else
		output_end();
}

int verb_changes(int argc, char **argv)
{
	struct job job = { .action = LIST };
	struct review *request = &job.session.request;
	json_t *writable;

	read_command_line(&job, argc, argv);
	if (!job.all)
		find_project(&job);
	failure_status = EXIT_NO;
	if (job.all) {
		list_all(&job);
		return 0;
	}
	open_workspace(&job);
	writable = restrict_programs(&job.session);
	point_elsewhere(&job);
	if (job.action == RECOVER)
		project_recover(&job.session, job.name, variables_for_target(job.operands[0]));
	else if (job.action == UNDO)
		request->incomplete = !action_undo(&job.session);
	else if (job.no_undo)
		action_forget(&job.session);
	else
		review_changes(&job, writable);
	if (writes(&job))
		report_unmatched(request);
	return request->incomplete ? EXIT_NO : 0;
}
