/* The order of an apply and of a discard. */
#include <fcntl.h>
#include <unistd.h>

#include "compiler/changes/record.h"
#include "executor/lib/store/reclaim.h"
#include "executor/lib/util/entries.h"

static bool any_chosen(const struct session *session)
{
	FOR_REVIEWS (review, session)
		for (const struct change *c = review->top; c; c = change_next(c))
			if (c->chosen && c->differs)
				return true;
	return git_changes_any_chosen(session->git);
}

/* From here on the host's ctimes are this program's doing too, so each base must be known. */
static void begin(struct record *record, struct session *session, const char *action)
{
	FOR_REVIEWS (review, session)
		if (!review->stage->orphaned && !bases_note(review->stage, review->top))
			die("cannot write %s/ledger: %m; nothing is lost, so make room there and try "
			    "again, or drop all changes with `snugc changes discard --no-undo`",
			    review->stage->store);
	stop_on_signals();
	record_start(record, session, action);
}

static void end(struct record *record, struct session *session, bool succeeded)
{
	if (!succeeded) {
		warning("cannot %s %s", record->action, record->failure);
		action_roll_back(session);
		die("nothing is lost: the project and its changes are as they were");
	}
	record_set_pending(record, false);
	record_close(record);
}

static bool git_step(struct record *record, const struct session *session,
		     bool (*step)(struct git_changes *, struct git_record))
{
	if (step(session->git, record_for_git(record)))
		return true;
	record->failure = format("%s", git_failure());
	return false;
}

static bool unstage_all(struct record *record, struct session *session, bool discarding)
{
	if (!git_step(record, session, git_changes_settle))
		return false;
	FOR_REVIEWS (review, session)
		if (!unstage(record, review, discarding))
			return false;
	return true;
}

static bool write_files(struct record *record, struct session *session)
{
	FOR_REVIEWS (review, session)
		if (!apply_prepare(record, review))
			return false;
	if (!apply_steps(record))
		return false;
	FOR_REVIEWS (review, session)
		for (struct change *c = review->top; c; c = change_next(c))
			c->done = c->chosen;
	return true;
}

static void choose_files(struct session *session)
{
	FOR_REVIEWS (review, session) {
		if (review->stage->orphaned)
			die("the directory %s that these changes were made in is gone; `snugc changes "
			    "recover` gives them to another",
			    review->stage->root);
		choose_to_apply(review);
	}
}

void action_apply(struct session *session)
{
	struct record record;

	git_changes_choose(session->git);
	choose_files(session);
	while (git_changes_sift(session->git))
		FOR_REVIEWS (review, session)
			choose_whole(review);
	if (!any_chosen(session))
		return;
	begin(&record, session, "apply");
	end(&record, session,
	    write_files(&record, session) && git_step(&record, session, git_changes_apply) &&
		    apply_keep_old(&record) && unstage_all(&record, session, false));
	/* What the host writes next is newer than all that was applied. */
	file_time_now();
}

/* The branch starts where the sandbox did, so what the host has edited since is no conflict. */
void action_branch(struct session *session, const char *branch)
{
	struct record record;

	FOR_REVIEWS (review, session)
		review->force = true;
	choose_files(session);
	if (!git_branch_prepare(session->git, branch))
		die("cannot make the branch %s: %s", branch, git_failure());
	begin(&record, session, "branch");
	end(&record, session,
	    git_step(&record, session, git_branch_make) && unstage_all(&record, session, true));
}

void action_discard(struct session *session)
{
	struct record record;

	FOR_REVIEWS (review, session)
		choose_to_discard(review);
	git_changes_choose_to_discard(session->git);
	if (!any_chosen(session))
		return;
	begin(&record, session, "discard");
	end(&record, session, unstage_all(&record, session, true));
}

void action_forget(struct session *session)
{
	struct workspace *workspace = &session->workspace;
	AUTO_FREE char *undo = format("%s/undo", workspace->path);

	if (!tree_remove_all(AT_FDCWD, undo))
		die("cannot remove %s: %m; remove it yourself", undo);
	for (size_t i = 0; i < workspace->count; i++)
		stage_clear(&workspace->stages[i]);
}
