/* Opens and scans the stages of one workspace. */
#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "compiler/changes/changes.h"
#include "executor/lib/host/hostprog.h"
#include "executor/lib/store/reclaim.h"

static bool has_lent_modes(const struct workspace *workspace)
{
	for (size_t i = 0; i < workspace->count; i++)
		if (lseek(workspace->stages[i].journal, 0, SEEK_END) > 0)
			return true;
	return false;
}

static bool has_others_files(const struct workspace *workspace)
{
	for (size_t i = 0; i < workspace->count; i++)
		if (reclaim_is_needed(workspace->stages[i].directory, "upper"))
			return true;
	return false;
}

/* This runs newuidmap, which must not come from a directory that applied changes could fill. */
static void reclaim_stages(struct workspace *workspace)
{
	FOR_ITEMS (stage, workspace->stages, workspace->count) {
		json_auto_t *root =
			stage->root ? json_pack("[o]", json_string_nocheck(stage->root)) : NULL;

		host_path_restrict(root);
	}
	FOR_ITEMS (stage, workspace->stages, workspace->count)
		reclaim(stage->directory, "upper", "the staged changes");
}

void session_open(struct session *session, const char *path, bool locked)
{
	struct workspace *workspace = &session->workspace;

	workspace_open(workspace, path);
	/* Only a reader that has to clear up after a crash or after containers keeps runs out. */
	if (!locked && !has_lent_modes(workspace) && !workspace_is_unfinished(path) &&
	    !has_others_files(workspace))
		return;
	if (!workspace_lock(workspace)) {
		if (!locked)
			return;
		die("the staged changes to %s are in use by a run or by another `snugc changes`; "
		    "wait for it to end",
		    session->request.target);
	}
	reclaim_stages(workspace);
	if (workspace_is_unfinished(path)) {
		action_roll_back(session);
		warning("an interrupted apply or discard was taken back, and its changes wait again");
	}
}

void session_open_tops(const struct session *session, struct stage *stage)
{
	const char *target = session->request.target;

	stage->orphaned =
		(access(stage->root, F_OK) < 0 && (errno == ENOENT || errno == ENOTDIR)) ||
		(path_within(stage->root, target) &&
		 workspace_is_orphaned(&session->workspace, target));
	stage_open_tops(stage);
}

void session_scan(struct session *session)
{
	struct workspace *workspace = &session->workspace;

	session->reviews = allocate(workspace->count + 1, sizeof(*session->reviews));
	FOR_ITEMS (stage, workspace->stages, workspace->count) {
		struct review *review = &session->reviews[session->count];

		if (!stage->root)
			continue;
		session_open_tops(session, stage);
		*review = session->request;
		review->stage = stage;
		review->top = stage_scan(stage);
		changes_find_renames(review);
		choose_named(review);
		session->count++;
	}
}

void session_close(struct session *session)
{
	FOR_REVIEWS (review, session)
		changes_free(review->top);
	free(session->reviews);
	workspace_close(&session->workspace);
}
