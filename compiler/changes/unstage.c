/*
 * Takes entries out of the upper layer, so that the host's show again. No step changes what the
 * sandbox sees of a change that is to stay, so this may be killed at any point.
 */
#include <errno.h>
#include <fcntl.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "compiler/changes/changes.h"
#include "executor/lib/util/entries.h"

static bool all_settled(const struct change *c)
{
	FOR_CHILDREN (child, c)
		if (!all_settled(child))
			return false;
	return c->done || !c->differs;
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
static bool widen_whiteout(struct stage *stage, const struct change *c, int parent)
{
	static const char spare[] = "trash/spare";
	AUTO_CLOSE int directory = -1;

	if (mkdirat(stage->directory, spare, S_IRWXU) == 0)
		directory = openat(stage->directory, spare, DIRECTORY_FLAGS);
	return make_opaque(directory) &&
	       renameat2(stage->directory, spare, parent, c->name, RENAME_EXCHANGE) == 0 &&
	       fchmod(directory, c->host.mode & 0777) == 0 &&
	       unlinkat(stage->directory, spare, 0) == 0;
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
		if (!all_settled(child) && !cover(stage, child, directory))
			return false;
	return fremovexattr(directory, OPAQUE_ATTRIBUTE) == 0 || errno == ENODATA;
}

/* Moving a directory may need a mode, which a kill must not leave it with. */
static bool take_out(struct stage *stage, const struct change *c, int parent)
{
	if (S_ISDIR(c->staged.mode))
		close_fd(&(int){ stage_open_entry(stage, UPPER, parent, c, S_IRWXU) });
	return stage_throw_away(stage, parent, c->name);
}

static bool settle_children(struct stage *stage, struct change *c, int directory, bool discarding);

static bool settle(struct stage *stage, struct change *c, int parent, bool discarding)
{
	AUTO_CLOSE int directory = -1;

	if (all_settled(c))
		return take_out(stage, c, parent);
	if (!any_settled_below(c))
		return true;
	/* What was deleted on the host too may as well stay hidden. */
	if (!S_ISDIR(c->staged.mode) && (c->staged.mode || !discarding))
		return true;
	if (!c->staged.mode && !widen_whiteout(stage, c, parent))
		return false;
	directory = stage_open_entry(stage, UPPER, parent, c, S_IRWXU);
	if (directory < 0 ||
	    (c->covers && (S_ISDIR(c->host.mode) || c->done) && !uncover(stage, c, directory)))
		return false;
	return settle_children(stage, c, directory, discarding);
}

static bool settle_children(struct stage *stage, struct change *c, int directory, bool discarding)
{
	FOR_CHILDREN (child, c)
		if (!settle(stage, child, directory, discarding))
			return false;
	return true;
}

static void settle_stage(struct review *review, bool discarding)
{
	struct stage *stage = review->stage;
	bool settled;
	int cause;

	if (all_settled(review->top)) {
		stage_clear(stage);
		return;
	}
	stage_empty_trash(stage);
	settled = settle_children(stage, review->top, stage->top[UPPER], discarding);
	cause = errno;
	journal_undo(stage);
	stage_empty_trash(stage);
	errno = cause;
	if (!settled)
		die("cannot update %s/upper: %m; make room there, and try again", stage->store);
}

void changes_settle(struct review *review)
{
	settle_stage(review, false);
}

/* The host's entries cannot show while a file stands where their directory was. */
static const struct change *replaced_above(const struct change *c)
{
	while ((c = c->parent) && !c->chosen)
		if (c->staged.mode && !S_ISDIR(c->staged.mode))
			return c;
	return NULL;
}

void changes_discard(struct review *review)
{
	review->top->done = review->top->chosen;
	for (struct change *c = review->top->children; c; c = change_next(c)) {
		const struct change *above = c->chosen ? replaced_above(c) : NULL;

		if (above)
			die("%s cannot come back alone, as the sandbox replaced %s; discard that",
			    change_shown(review, c), change_shown(review, above));
		c->done = c->chosen;
	}
	settle_stage(review, true);
}
