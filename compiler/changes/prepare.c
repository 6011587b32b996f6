/*
 * The first half of an apply: all that is new is written beside its place, under a temporary name.
 * A new directory is built whole. Nothing of the project's is touched, so a full disk harms
 * nothing.
 */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "compiler/changes/record.h"
#include "executor/lib/util/entries.h"

struct builder {
	struct record *record;
	struct review *review;
	struct timetable times;
};

/* A file that replaces one of the host's takes its group and its ACL. */
static bool set_access(struct stage *stage, const struct change *c, int host, int made)
{
	AUTO_CLOSE int old = stage_open_entry(stage, HOST, host, c, S_IRUSR);

	return old >= 0 && file_copy_access(old, made, c->mode);
}

/* A new file gets its mode at its birth, so that the directory's default ACL can narrow it. */
static bool build_file(struct builder *b, const struct change *c, const int parents[2],
		       const char *name)
{
	struct stage *stage = b->review->stage;
	AUTO_CLOSE int from = stage_open_entry(stage, UPPER, parents[UPPER], c, S_IRUSR);
	bool replaces = S_ISREG(c->host.mode);
	AUTO_CLOSE int made = -1;
	struct timespec time = c->merged ? timetable_end(&b->times)
					 : timetable_find(&b->times, c->staged.modified);

	if (from >= 0)
		made = openat(parents[HOST], name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
			      replaces ? 0600 : file_mode_without_acl(from, c->mode));
	return made >= 0 &&
	       (c->merged ? write_all(made, c->merge.data, c->merge.length)
			  : file_copy_content(from, made, c->staged.size)) &&
	       (!replaces || set_access(stage, c, parents[HOST], made)) &&
	       futimens(made, (struct timespec[]){ time, time }) == 0;
}

static bool build(struct builder *b, const struct change *c, const int parents[2],
		  const char *name);

static bool build_directory(struct builder *b, const struct change *c, const int parents[2],
			    const char *name)
{
	AUTO_CLOSE int from =
		stage_open_entry(b->review->stage, UPPER, parents[UPPER], c, S_IRUSR | S_IXUSR);
	AUTO_CLOSE int made = -1;
	struct stat status;

	if (from < 0 ||
	    mkdirat(parents[HOST], name, file_mode_without_acl(from, c->mode) | S_IRWXU) < 0 ||
	    (made = openat(parents[HOST], name, DIRECTORY_FLAGS)) < 0)
		return false;
	FOR_CHILDREN (child, c)
		if (child->chosen &&
		    !build(b, child, (int[]){ [HOST] = made, [UPPER] = from }, child->name))
			return false;
	return (c->mode & S_IRWXU) == S_IRWXU ||
	       (fstat(made, &status) == 0 &&
		fchmod(made, (status.st_mode & 07077) | (c->mode & S_IRWXU)) == 0);
}

static void say_dropped(const struct review *review, const struct change *c)
{
	AUTO_FREE char *shown = change_shown(review, c);

	warning("%s is dropped: it is a pipe, a socket or a device", shown);
}

static bool build(struct builder *b, const struct change *c, const int parents[2], const char *name)
{
	AUTO_FREE char *target = NULL;
	bool built = true;

	if (S_ISDIR(c->staged.mode))
		built = build_directory(b, c, parents, name);
	else if (S_ISREG(c->staged.mode))
		built = build_file(b, c, parents, name);
	else if (S_ISLNK(c->staged.mode))
		built = (target = link_read(parents[UPPER], c->name)) &&
			symlinkat(target, parents[HOST], name) == 0;
	else
		say_dropped(b->review, c);
	return (built && !stop_requested) ||
	       record_fail(b->record, b->review->stage, c->path, NULL);
}

static bool build_beside(struct builder *b, const struct change *c, const char *temporary)
{
	struct stage *stage = b->review->stage;
	AUTO_CLOSE int host = stage_open_parent(stage, HOST, c->path, S_IRWXU);
	AUTO_CLOSE int upper = host < 0 ? -1 : stage_open_parent(stage, UPPER, c->path, 0);
	bool built = upper >= 0 &&
		     build(b, c, (int[]){ [HOST] = host, [UPPER] = upper }, basename(temporary));

	journal_undo(stage);
	return built || record_fail(b->record, stage, c->path, NULL);
}

static size_t count_entries(struct stage *stage, const struct change *c)
{
	AUTO_CLOSE int parent = stage_open_parent(stage, HOST, c->path, 0);
	AUTO_CLOSE int inside = stage_open_entry(stage, HOST, parent, c, S_IRUSR | S_IXUSR);
	json_auto_t *entries = directory_entries(inside);

	journal_undo(stage);
	return json_object_size(entries);
}

/* For an entry that is about to go, with all below it. */
static bool is_as_scanned(struct stage *stage, const struct change *c)
{
	struct version now;
	size_t count = 0;

	if (!tree_version(stage, HOST, c->path, &now) || !version_is_untouched(&c->host, &now))
		return false;
	if (!S_ISDIR(now.mode))
		return true;
	FOR_CHILDREN (child, c) {
		count += child->host.mode != 0;
		if (child->host.mode && !is_as_scanned(stage, child))
			return false;
	}
	return count_entries(stage, c) == count;
}

static struct step *add_step(struct builder *b, enum step_kind kind, const struct change *c)
{
	struct step *step = record_add_step(b->record, kind, b->review->stage, c->path);

	step->old = c->host;
	step->new_mode = c->mode;
	return step;
}

/* The fingerprint comes before the comparison with the scan, so no edit falls between them. */
static bool prepare_swap(struct builder *b, const struct change *c)
{
	struct step *step = add_step(b, STEP_SWAP, c);
	AUTO_FREE char *temporary = step_temporary_path(b->record, step);

	step->before = step_fingerprint(step, c->path);
	if (!is_as_scanned(step->stage, c))
		return record_fail(b->record, step->stage, c->path, CHANGED_MEANWHILE);
	if (c->staged.mode && (!record_log(b->record, step) || !build_beside(b, c, temporary)))
		return false;
	step->after = step_fingerprint(step, temporary);
	/* Undo must be able to tell the two apart. */
	if (fingerprints_match(step->before, step->after) &&
	    tree_set_time(step->stage, temporary, timetable_end(&b->times)))
		step->after = step_fingerprint(step, temporary);
	return record_log(b->record, step);
}

static bool prepare(struct builder *b, const struct change *c)
{
	bool stays_a_directory = S_ISDIR(c->host.mode) && S_ISDIR(c->staged.mode);

	if (c->chosen && is_special(c->staged.mode) && !S_ISDIR(c->host.mode)) {
		say_dropped(b->review, c);
		return true;
	}
	if (c->chosen && !stays_a_directory)
		return prepare_swap(b, c);
	FOR_CHILDREN (child, c)
		if (!prepare(b, child))
			return false;
	return !c->chosen || record_log(b->record, add_step(b, STEP_MODE, c));
}

/* A file that the sandbox wrote to no effect must still be newer than what was built before. */
static bool prepare_touch(struct builder *b, const char *path, struct timespec earliest)
{
	struct stage *stage = b->review->stage;
	struct timespec time;
	struct version now;
	struct step *step;

	if (!ledger_find_touched(stage, path, &time) || !is_later(time, earliest) ||
	    json_object_get(stage->bases, path) || after_dot_git(path) ||
	    !tree_version(stage, HOST, path, &now) || !S_ISREG(now.mode) ||
	    is_later(now.modified, time))
		return true;
	step = record_add_step(b->record, STEP_TOUCH, stage, path);
	step->old = now;
	step->new_time = timetable_find(&b->times, time);
	return record_log(b->record, step);
}

static bool prepare_times(struct builder *b)
{
	struct stage *stage = b->review->stage;
	const struct change *earliest = NULL;
	const char *path;
	json_t *unused;

	for (const struct change *c = b->review->top; c; c = change_next(c))
		if (c->chosen && S_ISREG(c->staged.mode) &&
		    (!earliest || is_later(earliest->staged.modified, c->staged.modified)))
			earliest = c;
	if (!earliest)
		return true;
	json_object_foreach (stage->touched, path, unused)
		if (!prepare_touch(b, path, earliest->staged.modified))
			return false;
	return !b->times.count ||
	       ledger_add_time(stage, "applied", b->times.staged[b->times.count - 1]) ||
	       record_fail(b->record, stage, "", NULL);
}

bool apply_prepare(struct record *record, struct review *review)
{
	struct builder b = { record, review, { 0 } };
	size_t earlier = record->count;
	mode_t callers_mask = umask(0);
	bool prepared;

	timetable_make(&b.times, review);
	prepared = prepare(&b, review->top) && prepare_times(&b);
	umask(callers_mask);
	free(b.times.staged);
	if (!prepared || record->count == earlier)
		return prepared;
	return (syncfs(review->stage->top[HOST]) == 0 && fdatasync(record->log) == 0) ||
	       record_fail(record, review->stage, "", NULL);
}
