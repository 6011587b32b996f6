/* The report of `snugc gc`. */
#include <stdio.h>

#include "compiler/disk/disk.h"
#include "compiler/report/output.h"
#include "executor/lib/util/json.h"

static const struct {
	const char *name, *remark;
} states[] = {
	[STATE_PRESENT] = { "present", NULL },
	[STATE_IN_USE] = { "in use", "in use" },
	[STATE_GONE] = { "gone", "gone" },
	[STATE_ABSENT] = { "absent", "not there, but its disk may only be unmounted" },
	[STATE_UNREADABLE] = { "unreadable", "cannot be reached" },
	[STATE_UNKNOWN] = { "unknown", "its project is not known" },
};

static const struct {
	const char *name, *words;
} kinds[] = {
	[PART_LAYERS] = { "layers", "kept caches" },
	[PART_CACHES] = { "caches", "`cache` directories" },
	[PART_HISTORY] = { "history", "shell history" },
	[PART_CONTAINERS] = { "containers", "container images and volumes" },
	[PART_CHANGES] = { "changes", "staged changes and their undo" },
	[PART_FINDINGS] = { "findings", "findings" },
	[PART_OTHER] = { "other", "other files" },
	[PART_WORKTREE] = { "worktree", "the note of whose worktree it is" },
	[PART_SET_UP] = { "set-up", "set-up" },
};

struct total {
	json_int_t kept, removed;
};

static void add_project(struct total *total, const struct project *project)
{
	for (enum part_kind kind = 0; kind < PART_COUNT; kind++)
		if (project->parts[kind].removed)
			total->removed += project->parts[kind].bytes;
		else
			total->kept += project->parts[kind].bytes;
}

static void print_part(const struct project *project, enum part_kind kind, bool dry_run)
{
	const struct part *part = &project->parts[kind];
	AUTO_FREE char *size = output_size(part->bytes);

	printf("  %10s  %s", size, kinds[kind].words);
	if (kind == PART_SET_UP) {
		fputs(", ", stdout);
		output_text(STYLE_PLAIN, project->set_up);
	}
	if (part->removed)
		fputs(dry_run ? ": would be removed" : ": removed", stdout);
	else if (part->reason)
		printf(": kept, as %s", part->reason);
	putchar('\n');
}

static void print_project(const struct project *project, bool dry_run)
{
	output_text(STYLE_BOLD, project->target ? project->target : project->store);
	if (states[project->state].remark)
		printf("  %s(%s)%s", output_style(STYLE_YELLOW), states[project->state].remark,
		       output_style(STYLE_PLAIN));
	putchar('\n');
	for (enum part_kind kind = 0; kind < PART_COUNT; kind++)
		if (project->parts[kind].exists)
			print_part(project, kind, dry_run);
}

void projects_print(const struct projects *projects, bool dry_run)
{
	AUTO_FREE char *kept = NULL, *removed = NULL;
	struct total total = { 0 };
	bool any_unsure = false;

	if (!projects->count) {
		puts("snug keeps nothing for any project.");
		return;
	}
	FOR_ITEMS (project, projects->items, projects->count) {
		print_project(project, dry_run);
		add_project(&total, project);
		any_unsure |= (project->store || project->worktree) &&
			      (project->state == STATE_ABSENT || project->state == STATE_UNKNOWN);
	}
	kept = output_size(total.kept);
	removed = output_size(total.removed);
	printf(dry_run ? "%s would be freed, and %s would stay.\n" : "%s freed, and %s stay.\n",
	       removed, kept);
	if (any_unsure)
		puts("If you know that a project is gone for good, say so: `snugc gc --gone PATH`.");
}

static json_t *string_or_null(const char *text)
{
	return text ? output_string(text) : json_null();
}

static json_t *project_json(const struct project *project)
{
	json_t *parts = json_array();
	struct total total = { 0 };

	add_project(&total, project);
	for (enum part_kind kind = 0; kind < PART_COUNT; kind++) {
		const struct part *part = &project->parts[kind];

		if (part->exists)
			append(parts, json_pack("{ss sI sb ss*}", "kind", kinds[kind].name, "bytes",
						part->bytes, "removed", part->removed, "reason",
						part->reason));
	}
	return json_pack("{so so so ss sI so}", "target", string_or_null(project->target), "store",
			 string_or_null(project->store), "set_up", string_or_null(project->set_up),
			 "state", states[project->state].name, "bytes", total.kept + total.removed,
			 "parts", parts);
}

json_t *projects_json(const struct projects *projects, bool dry_run)
{
	json_t *list = json_array();
	struct total total = { 0 };

	FOR_ITEMS (project, projects->items, projects->count) {
		append(list, project_json(project));
		add_project(&total, project);
	}
	return json_pack("{sb sI so}", "dry_run", dry_run, "freed", total.removed, "projects",
			 list);
}
