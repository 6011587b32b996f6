/* The order of an apply and of a discard. */
#include <fcntl.h>
#include <unistd.h>

#include "compiler/changes/record.h"
#include "executor/lib/util/entries.h"

static bool any_chosen(const struct session *session)
{
	FOR_REVIEWS(review, session)
	for (const struct change *c = review->top; c; c = change_next(c))
		if (c->chosen && c->differs)
			return true;
	return false;
}

/* From here on the host's ctimes are this program's doing too, so each base must be known. */
static void begin(struct record *record, struct session *session, const char *action)
{
	FOR_REVIEWS(review, session)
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

static bool unstage_all(struct record *record, struct session *session, bool discarding)
{
	FOR_REVIEWS(review, session)
	if (!unstage(record, review, discarding))
		return false;
	return true;
}

static bool write_files(struct record *record, struct session *session)
{
	FOR_REVIEWS(review, session)
	if (!apply_prepare(record, review))
		return false;
	if (!apply_steps(record))
		return false;
	FOR_REVIEWS(review, session)
	for (struct change *c = review->top; c; c = change_next(c))
		c->done = c->chosen;
	return true;
}

void action_apply(struct session *session)
{
	struct record record;

	FOR_REVIEWS(review, session)
	{
		if (review->stage->orphaned)
			die("the directory %s that these changes were made in is gone; `snugc changes "
			    "recover` gives them to another",
			    review->stage->root);
		choose_to_apply(review);
	}
	if (!any_chosen(session))
		return;
	begin(&record, session, "apply");
	end(&record, session,
	    write_files(&record, session) && apply_keep_old(&record) &&
		    unstage_all(&record, session, false));
	/* What the host writes next is newer than all that was applied. */
	file_time_now();
}

void action_discard(struct session *session)
{
	struct record record;

	FOR_REVIEWS(review, session)
	choose_to_discard(review);
	if (!any_chosen(session))
		return;
	begin(&record, session, "discard");
	end(&record, session, unstage_all(&record, session, true));
}

void action_forget(struct session *session)
{
	struct workspace *workspace = &session->workspace;
	AUTO_FREE char *undo = format("%s/undo", workspace->path);

	if (!tree_remove(AT_FDCWD, undo))
		die("cannot remove %s: %m; remove it yourself", undo);
	for (size_t i = 0; i < workspace->count; i++)
		stage_clear(&workspace->stages[i]);
}
