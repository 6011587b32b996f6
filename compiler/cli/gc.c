/* snugc gc: what snug keeps on disk, by project, less what belongs to projects that are gone. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "compiler/changes/changes.h"
#include "compiler/cli/cli.h"
#include "compiler/disk/disk.h"
#include "compiler/report/output.h"
#include "executor/lib/host/hostprog.h"
#include "executor/lib/host/subids.h"
#include "executor/lib/plan/variables.h"
#include "executor/lib/util/json.h"

struct job {
	bool dry_run, as_json;
	const char *gone, *drop_caches; /* as the user wrote them */
};

static struct job read_command_line(int argc, char **argv)
{
	static const struct option names[] = { { "dry-run", no_argument, NULL, 'n' },
					       { "json", no_argument, NULL, 'j' },
					       { "gone", required_argument, NULL, 'g' },
					       { "drop-caches", required_argument, NULL, 'c' },
					       { 0 } };
	struct command_line line = { .argc = argc, .argv = argv };
	struct job job = { 0 };

	for (int option; (option = next_option(&line, "", names)) != -1;)
		if (option == 'n')
			job.dry_run = true;
		else if (option == 'j')
			job.as_json = true;
		else if (job.gone || job.drop_caches)
			usage_error("gc takes one --gone or one --drop-caches");
		else if (option == 'g')
			job.gone = optarg;
		else
			job.drop_caches = optarg;
	expect_operands(&line, 0, 0);
	return job;
}

/* A project that is not known goes by the path of its store. */
static void narrow_to(struct projects *projects, const char *path)
{
	FOR_ITEMS (project, projects->items, projects->count)
		if (strcmp(project->target ? project->target : project->store, path) == 0) {
			projects->items[0] = *project;
			projects->count = 1;
			return;
		}
	die("snug keeps nothing for %s; `snugc gc --dry-run` lists the projects", path);
}

static void take_as_gone(struct projects *projects, const char *named)
{
	AUTO_FREE char *here = getcwd(NULL, 0), *path = path_plain(here ? here : "/", named);

	narrow_to(projects, path);
	if (project_state(projects->items) == STATE_PRESENT)
		die("%s is still there; to remove its kept caches, use --drop-caches", path);
	projects->items->state = STATE_GONE;
	projects->items->is_given_up = true;
}

/* Any of these projects may have put a program on PATH. */
static void distrust_projects(const struct projects *projects)
{
	json_auto_t *targets = json_array();

	FOR_ITEMS (project, projects->items, projects->count)
		if (project->target)
			append(targets, json_string_nocheck(project->target));
	host_path_restrict(targets);
}

static bool collect(const struct job *job, struct projects *projects)
{
	bool done = true;

	if (job->drop_caches)
		done = project_drop_layers(projects->items, job->dry_run);
	else
		FOR_ITEMS (project, projects->items, projects->count)
			if (project->state == STATE_GONE)
				done &= project_collect(project, job->dry_run);
	if (((job->drop_caches && !done) || job->gone) && projects->items->state == STATE_IN_USE) {
		warning("a run is using what snug keeps for that project; end it first");
		return false;
	}
	return done;
}

/* A directory without a store of its own stands for the project that it lies in. */
static json_t *variables_for_caches(const char *directory)
{
	json_t *variables = variables_for_target(directory);

	if (access(variable(variables, "store"), F_OK) < 0)
		bind_enclosing_project(variables);
	return variables;
}

int verb_gc(int argc, char **argv)
{
	struct job job = read_command_line(argc, argv);
	json_t *variables =
		job.drop_caches ? variables_for_caches(job.drop_caches) : user_variables();
	struct projects projects;
	bool done;

	/* This comes first, as FUSE lets no other user namespace look at a project. */
	projects_find(&projects, variables);
	distrust_projects(&projects);
	if (job.gone)
		take_as_gone(&projects, job.gone);
	if (job.drop_caches)
		narrow_to(&projects, variable(variables, "target"));
	/* Without the ids, what the user owns can still be measured and removed. */
	if (projects.count > 0 && getuid() != 0)
		free(subids_enter());
	projects_measure(&projects, variables);
	done = collect(&job, &projects);
	if (job.as_json)
		output_json(projects_json(&projects, job.dry_run));
	else
		projects_print(&projects, job.dry_run);
	finish(done ? 0 : EXIT_NO);
}
