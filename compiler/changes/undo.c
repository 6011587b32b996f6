/* Takes a record's steps back: for `undo`, after a failure, and after a kill. */
#include <stdlib.h>
#include <unistd.h>

#include "compiler/changes/record.h"

struct reversal {
	struct session *session;
	struct record record;
	struct stage *saved; /* for each of the workspace's stages; no `root` if it had no part */
	bool has_leftovers;
};

static bool is_in_project(const struct step *step)
{
	return step->kind != STEP_UNSTAGE && step->kind != STEP_WIDEN;
}

static struct stage *saved_for(const struct reversal *r, const struct stage *stage)
{
	return &r->saved[stage - r->session->workspace.stages];
}

static bool reversal_open(struct reversal *r, struct session *session, bool pending)
{
	struct workspace *workspace = &session->workspace;

	*r = (struct reversal){ .session = session };
	if (!record_open(&r->record, session, pending))
		return false;
	r->saved = allocate(workspace->count + 1, sizeof(*r->saved));
	for (size_t i = 0; r->record.action && i < workspace->count; i++) {
		struct stage *stage = &workspace->stages[i];
		AUTO_FREE char *path = record_stage_path(&r->record, stage);

		if (access(path, F_OK) < 0)
			continue;
		stage_open(&r->saved[i], path);
		restage_root(&r->record, session->request.target, stage, &r->saved[i]);
		session_open_tops(session, stage);
	}
	free(r->record.target);
	r->record.target = format("%s", session->request.target);
	return true;
}

static void reversal_close(struct reversal *r)
{
	for (size_t i = 0; i < r->session->workspace.count; i++)
		if (r->saved[i].store)
			stage_close(&r->saved[i]);
	free(r->saved);
	record_close(&r->record);
}

static void note_bases(struct stage *stage)
{
	struct change *top = stage->orphaned ? NULL : stage_scan(stage);

	if (!top)
		return;
	if (!bases_note(stage, top))
		warning("cannot write %s/ledger: %m; make room there", stage->store);
	changes_free(top);
}

static void take_step_back(struct reversal *r, const struct step *step)
{
	AUTO_FREE char *shown = path_shown(r->record.target, step->stage, step->path);
	bool kept = false;

	if (is_in_project(step) ? !apply_take_back(&r->record, step, &kept)
				: !restage_step(&r->record, step, saved_for(r, step->stage)))
		die("cannot put %s back: %m; nothing is lost, so mend that and run `snugc changes`",
		    shown);
	if (kept)
		warning("%s was edited since, and stays; its earlier version is %s/%zu", shown,
			r->record.path, step->number);
	r->has_leftovers = r->has_leftovers || kept;
}

/* Each part can be run again, so the record stays pending until all is done. */
static void take_back(struct reversal *r)
{
	struct workspace *workspace = &r->session->workspace;
	struct git_record git = record_for_git(&r->record);
	bool git_is_back = git_undo_host(git);

	for (size_t i = r->record.count; i-- > 0;)
		take_step_back(r, r->record.steps[i]);
	for (size_t i = 0; i < workspace->count; i++)
		if (r->saved[i].root && !restage_bases(&workspace->stages[i], &r->saved[i]))
			die("cannot write %s/ledger: %m; nothing is lost, so make room there and run "
			    "`snugc changes`",
			    workspace->stages[i].store);
	/* On a full disk, taking the files back has made room. */
	if ((!git_is_back && !git_undo_host(git)) || !git_undo_staged(git))
		die("cannot put git's refs back: %s; nothing is lost, so mend that and run `snugc changes`",
		    git_failure());
	for (size_t i = 0; i < workspace->count; i++)
		if (r->saved[i].root)
			note_bases(&workspace->stages[i]);
	if (r->has_leftovers)
		record_retire(&r->record);
	else
		record_remove(&r->record);
}

void action_roll_back(struct session *session)
{
	struct reversal r;

	stop_requested = 0;
	if (!reversal_open(&r, session, true))
		return;
	take_back(&r);
	reversal_close(&r);
}

/* Why a step cannot be taken back, for the caller to free; or NULL. */
static char *obstacle(struct reversal *r, const struct step *step)
{
	if (!is_in_project(step) && !restage_is_possible(&r->record, step))
		return format("a later run has changed it too; copy what you need from %s/%zu",
			      r->record.path, step->number);
	if (is_in_project(step) && step->stage->orphaned)
		return format("its project is gone; `recover` the changes first");
	if (is_in_project(step) && !apply_can_take_back(step))
		return format("it was edited since; move your version away, and undo again");
	return NULL;
}

static bool can_take_back(struct reversal *r)
{
	bool possible = git_can_undo(record_for_git(&r->record));

	if (!possible)
		warning("the last %s is not undone: %s", r->record.action, git_failure());
	for (size_t i = 0; i < r->record.count; i++) {
		const struct step *step = r->record.steps[i];
		AUTO_FREE char *why = obstacle(r, step);
		AUTO_FREE char *shown = path_shown(r->record.target, step->stage, step->path);

		if (why)
			warning("the last %s is not undone, because of %s: %s", r->record.action,
				shown, why);
		possible = possible && !why;
	}
	return possible;
}

bool action_undo(struct session *session)
{
	struct reversal r;
	bool possible;

	if (!reversal_open(&r, session, false)) {
		warning("there is no apply or discard of the last seven days to undo");
		return false;
	}
	possible = can_take_back(&r);
	/* Afterwards, the host's ctimes would be this program's doing too. */
	for (size_t i = 0; possible && i < session->workspace.count; i++)
		if (r.saved[i].root && !session->workspace.stages[i].ended)
			note_bases(&session->workspace.stages[i]);
	if (possible) {
		record_set_pending(&r.record, true);
		take_back(&r);
	}
	reversal_close(&r);
	return possible;
}
