/*
 * The second half of an apply, and its reverse. Each new entry changes places with the old one,
 * which is then looked at again: an edit that the host made up to that moment cannot be missed.
 */
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "compiler/changes/record.h"
#include "executor/lib/util/entries.h"

/* The order of the steps. Nothing is deleted before all that is new is in place. */
enum turn { ADDING, REPLACING, DELETING, ADJUSTING, TURNS };

static bool is_nothing(struct fingerprint fingerprint)
{
	return fingerprints_match(fingerprint, NO_ENTRY);
}

static enum turn turn_of(const struct step *step)
{
	if (step->kind != STEP_SWAP)
		return ADJUSTING;
	if (!step->old.mode)
		return ADDING;
	return is_nothing(step->after) ? DELETING : REPLACING;
}

static bool swap(struct record *record, const struct step *step)
{
	AUTO_FREE char *temporary = step_temporary_path(record, step);

	if (!tree_swap(step->stage, step->path, temporary))
		return record_fail(record, step->stage, step->path, NULL);
	if (fingerprints_match(step_fingerprint(step, temporary), step->before))
		return true;
	tree_swap(step->stage, step->path, temporary);
	return record_fail(record, step->stage, step->path, CHANGED_MEANWHILE);
}

/* The time that the file system made of it is logged, to tell later whether it still stands. */
static bool touch(struct record *record, struct step *step)
{
	if (!tree_set_time(step->stage, step->path, step->new_time))
		return true;
	step->after = step_fingerprint(step, step->path);
	return record_log(record, step);
}

static bool take_step(struct record *record, struct step *step)
{
	struct version now;

	if (stop_requested || !tree_version(step->stage, HOST, step->path, &now))
		return record_fail(record, step->stage, step->path, NULL);
	if (!version_is_untouched(&step->old, &now))
		return step->kind == STEP_TOUCH ||
		       record_fail(record, step->stage, step->path, CHANGED_MEANWHILE);
	if (step->kind == STEP_SWAP)
		return swap(record, step);
	if (step->kind == STEP_TOUCH)
		return touch(record, step);
	return tree_set_mode(step->stage, step->path, step->new_mode) ||
	       record_fail(record, step->stage, step->path, NULL);
}

bool apply_steps(struct record *record)
{
	for (enum turn turn = ADDING; turn < TURNS; turn++)
		for (size_t i = 0; i < record->count; i++)
			if (turn_of(record->steps[i]) == turn &&
			    !take_step(record, record->steps[i]))
				return false;
	return true;
}

/* To move to another parent, a directory must be writable. The step has its true mode. */
static bool move_to_record(struct record *record, const struct step *step, const char *temporary,
			   const char *name)
{
	AUTO_CLOSE int parent = stage_open_parent(step->stage, HOST, temporary, S_IRWXU);
	bool moved;

	if (parent >= 0 && S_ISDIR(step->old.mode))
		close_fd(&(int){ stage_open_path(step->stage, HOST, parent, temporary, S_IRWXU) });
	moved = parent >= 0 && renameat(parent, basename(temporary), record->directory, name) == 0;
	journal_undo(step->stage);
	return moved;
}

/* From another file system it is copied, and `copied` is set. It gets its name once it is whole. */
static bool keep(struct record *record, const struct step *step, const char *name, bool *copied)
{
	AUTO_FREE char *temporary = step_temporary_path(record, step);

	if (move_to_record(record, step, temporary, name))
		return true;
	if (errno != EXDEV)
		return false;
	*copied = true;
	return tree_remove(record->directory, "part") &&
	       tree_copy(step->stage, HOST, temporary, record->directory, "part") &&
	       renameat(record->directory, "part", record->directory, name) == 0;
}

static bool has_old_entry(const struct step *step)
{
	return step->kind == STEP_SWAP && step->old.mode;
}

bool apply_keep_old(struct record *record)
{
	bool copied = false;

	for (size_t i = 0; i < record->count; i++) {
		const struct step *step = record->steps[i];
		AUTO_FREE char *name = format("%zu", step->number);

		if (has_old_entry(step) && !keep(record, step, name, &copied))
			return record_fail(record, step->stage, step->path, NULL);
	}
	if (copied && syncfs(record->directory) < 0)
		return record_fail(record, record->steps[0]->stage, "", NULL);
	for (size_t i = 0; copied && i < record->count; i++) {
		const struct step *step = record->steps[i];
		AUTO_FREE char *temporary = step_temporary_path(record, step);

		if (has_old_entry(step) && !tree_drop(step->stage, temporary))
			return record_fail(record, step->stage, step->path, NULL);
	}
	return true;
}

static bool has_directory_above(const struct step *step)
{
	AUTO_CLOSE int parent = stage_open_parent(step->stage, HOST, step->path, 0);

	journal_undo(step->stage);
	return parent >= 0;
}

/* What the user has moved away or deleted cannot be overwritten. */
bool apply_can_take_back(const struct step *step)
{
	struct fingerprint now;

	if (step->kind != STEP_SWAP)
		return true;
	now = step_fingerprint(step, step->path);
	if (is_nothing(now))
		return !step->old.mode || has_directory_above(step);
	return fingerprints_match(now, step->after) || fingerprints_match(now, step->before);
}

static bool fetch_from_record(struct record *record, const struct step *step, const char *temporary)
{
	AUTO_FREE char *kept = step_kept_path(record, step);
	AUTO_CLOSE int parent = stage_open_parent(step->stage, HOST, temporary, S_IRWXU);
	bool fetched =
		parent >= 0 &&
		(renameat(record->directory, basename(kept), parent, basename(temporary)) == 0 ||
		 (errno == EXDEV &&
		  tree_copy(step->stage, STORE, kept, parent, basename(temporary))));

	journal_undo(step->stage);
	return fetched;
}

static bool put_old_back(struct record *record, const struct step *step, const char *temporary,
			 bool is_in_record)
{
	if (is_in_record &&
	    (!tree_drop(step->stage, temporary) || !fetch_from_record(record, step, temporary)))
		return false;
	if (S_ISDIR(step->old.mode) && !tree_set_mode(step->stage, temporary, step->old.mode))
		return false;
	return tree_swap(step->stage, step->path, temporary);
}

/* The old entry is in the record, or under the temporary name, or else it never left its place. */
static bool take_swap_back(struct record *record, const struct step *step, bool *kept)
{
	AUTO_FREE char *temporary = step_temporary_path(record, step);
	AUTO_FREE char *name = format("%zu", step->number);
	struct version in_record, beside;
	struct fingerprint now;
	bool is_beside, is_ours;

	if (!tree_mend_swap(step->stage, step->path, temporary) ||
	    !version_read(record->directory, name, &in_record) ||
	    !tree_version(step->stage, HOST, temporary, &beside))
		return false;
	now = step_fingerprint(step, step->path);
	is_beside = step->old.mode && beside.mode && beside.inode == step->old.inode;
	is_ours = fingerprints_match(now, step->after);
	if (!step->old.mode) {
		if (is_ours && !beside.mode && !tree_swap(step->stage, step->path, temporary))
			return false;
	} else if ((in_record.mode || is_beside) && !fingerprints_match(now, step->before)) {
		*kept = !is_ours && (!is_nothing(now) || !has_directory_above(step));
		if (*kept && !in_record.mode && !keep(record, step, name, &(bool){ false }))
			return false;
		if (!*kept && !put_old_back(record, step, temporary, in_record.mode))
			return false;
	}
	return tree_drop(step->stage, temporary);
}

bool apply_take_back(struct record *record, const struct step *step, bool *kept)
{
	struct version now;

	if (step->kind == STEP_SWAP)
		return take_swap_back(record, step, kept);
	if (step->kind == STEP_TOUCH)
		return !fingerprints_match(step_fingerprint(step, step->path), step->after) ||
		       tree_set_time(step->stage, step->path, step->old.modified);
	return tree_version(step->stage, HOST, step->path, &now) &&
	       (!S_ISDIR(now.mode) || (now.mode & 0777) != step->new_mode ||
		tree_set_mode(step->stage, step->path, step->old.mode));
}
