/*
 * Moves entries from the upper layer into a record, so that the host's show again. Each says by
 * itself all that it changed, so moving it back restores that change.
 */
#include <errno.h>
#include <fcntl.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "compiler/changes/record.h"
#include "executor/lib/util/entries.h"

struct unstaging {
	struct record *record;
	struct stage *stage;
	bool discarding;
};

static bool all_settled(const struct change *c)
{
	FOR_CHILDREN (child, c)
		if (!all_settled(child))
			return false;
	return c->done || (!c->differs && c->git != GIT_DATA);
}

static bool any_settled_below(const struct change *c)
{
	FOR_CHILDREN (child, c)
		if (all_settled(child) || any_settled_below(child))
			return true;
	return false;
}

static bool make_opaque(int directory)
{
	return directory >= 0 && fsetxattr(directory, OPAQUE_ATTRIBUTE, "y", 1, 0) == 0;
}

/* An empty directory that covers the host's hides as much as a whiteout, and can be opened up. */
static bool widen_whiteout(const struct unstaging *u, struct change *c, int parent)
{
	int store = u->stage->directory;
	AUTO_CLOSE int directory = -1;

	if (record_log(u->record, record_add_step(u->record, STEP_WIDEN, u->stage, c->path)) &&
	    tree_remove(store, SPARE_ENTRY) && mkdirat(store, SPARE_ENTRY, S_IRWXU) == 0)
		directory = openat(store, SPARE_ENTRY, DIRECTORY_FLAGS);
	return make_opaque(directory) &&
	       renameat2(store, SPARE_ENTRY, parent, c->name, RENAME_EXCHANGE) == 0 &&
	       fchmod(directory, c->host.mode & 0777) == 0 && unlinkat(store, SPARE_ENTRY, 0) == 0;
}

/* Hides by itself what its parent has hidden so far. */
static bool cover(struct stage *stage, struct change *c, int parent)
{
	AUTO_CLOSE int directory = -1;

	if (!c->in_upper) {
		c->in_upper = true;
		return mknodat(parent, c->name, S_IFCHR, 0) == 0;
	}
	if (!S_ISDIR(c->staged.mode))
		return true;
	directory = stage_open_entry(stage, UPPER, parent, c, S_IRWXU);
	return make_opaque(directory);
}

static bool uncover(struct stage *stage, struct change *c, int directory)
{
	FOR_CHILDREN (child, c)
		if (!cover(stage, child, directory))
			return false;
	return fremovexattr(directory, OPAQUE_ATTRIBUTE) == 0 || errno == ENODATA;
}

/* To move to another parent, a directory must be writable. The step has its true mode. */
static bool take_out(const struct unstaging *u, const struct change *c, int parent)
{
	AUTO_FREE char *name = NULL;
	struct step *step;

	if (!c->in_upper)
		return true;
	step = record_add_step(u->record, STEP_UNSTAGE, u->stage, c->path);
	step->old = c->staged;
	name = format("%zu", step->number);
	if (!record_log(u->record, step))
		return false;
	if (S_ISDIR(c->staged.mode))
		close_fd(&(int){ stage_open_entry(u->stage, UPPER, parent, c, S_IRWXU) });
	/* git's part of the action may have taken it. */
	return renameat(parent, c->name, u->record->directory, name) == 0 || errno == ENOENT;
}

static bool settle_children(const struct unstaging *u, struct change *c, int directory);

static bool settle(const struct unstaging *u, struct change *c, int parent)
{
	AUTO_CLOSE int directory = -1;

	if (all_settled(c))
		return take_out(u, c, parent);
	if (!any_settled_below(c))
		return true;
	/* What was deleted on the host too may as well stay hidden. */
	if (!S_ISDIR(c->staged.mode) && (c->staged.mode || !u->discarding))
		return true;
	if (!c->staged.mode && !widen_whiteout(u, c, parent))
		return false;
	directory = stage_open_entry(u->stage, UPPER, parent, c, S_IRWXU);
	if (directory < 0 ||
	    (c->covers && (S_ISDIR(c->host.mode) || c->done) && !uncover(u->stage, c, directory)))
		return false;
	return settle_children(u, c, directory);
}

static bool settle_children(const struct unstaging *u, struct change *c, int directory)
{
	FOR_CHILDREN (child, c)
		if (!settle(u, child, directory))
			return record_fail(u->record, u->stage, child->path, NULL);
	return true;
}

static bool clear(struct record *record, struct stage *stage)
{
	AUTO_FREE char *saved = record_stage_path(record, stage), *git = format("%s/git", saved);

	if (renameat(stage->directory, "git", AT_FDCWD, git) < 0 && errno != ENOENT)
		return false;
	stage_clear(stage);
	return true;
}

/* A directory that was applied may stay, for what is in it. It now starts from the host's. */
static bool renew_bases(struct stage *stage, const struct change *top)
{
	struct change *left;
	bool noted;

	for (const struct change *c = top; c; c = change_next(c)) {
		struct base base = { .kind = BASE_KNOWN, .copy = -1 };

		if (c->done && S_ISDIR(c->staged.mode) && !all_settled(c) &&
		    (!tree_version(stage, HOST, c->path, &base.version) ||
		     !ledger_add_base(stage, c->path, &base)))
			return false;
	}
	left = stage_scan(stage);
	noted = bases_note(stage, left);
	changes_free(left);
	return noted;
}

bool unstage(struct record *record, struct review *review, bool discarding)
{
	const struct unstaging u = { record, review->stage, discarding };
	bool settled = settle_children(&u, review->top, u.stage->top[UPPER]);

	journal_undo(u.stage);
	if (settled && all_settled(review->top))
		settled = clear(record, u.stage);
	else if (settled && !u.stage->orphaned)
		settled = renew_bases(u.stage, review->top);
	return settled || record_fail(record, u.stage, "", NULL);
}
