/*
 * Each path has three versions: the base that the sandbox started from, the host's and the staged
 * one. It is a change if the sandbox changed it, and a conflict if the host changed it too.
 */
#include <fcntl.h>
#include <string.h>
#include <sys/xattr.h>

#include "executor/lib/store/stage.h"
#include "executor/lib/util/entries.h"

static bool has_content(mode_t mode)
{
	return S_ISREG(mode) || S_ISLNK(mode);
}

static bool sides_are_same(const struct change *c, const int parents[2])
{
	AUTO_FREE char *host_target = NULL, *upper_target = NULL;
	AUTO_CLOSE int host = -1, upper = -1;

	if (!is_same_type(c->host.mode, c->staged.mode) || !has_content(c->host.mode))
		return is_same_type(c->host.mode, c->staged.mode);
	if (c->host.size != c->staged.size)
		return false;
	if (S_ISREG(c->host.mode)) {
		host = open_regular(parents[HOST], c->name);
		upper = open_regular(parents[UPPER], c->name);
		return content_is_same(host, upper, c->host.size);
	}
	host_target = link_read(parents[HOST], c->name);
	upper_target = link_read(parents[UPPER], c->name);
	return host_target && upper_target && strcmp(host_target, upper_target) == 0;
}

/* Modes apart. Without a copy of the base, a file is known by its inode, size and mtime. */
static bool is_as_base(const struct stage *stage, const struct change *c, enum side side,
		       int parent)
{
	const struct version *base = &c->base.version, *now = side == HOST ? &c->host : &c->staged;
	AUTO_BYTES struct bytes old = { 0 }, new = { 0 };

	if (!is_same_type(base->mode, now->mode) || !has_content(now->mode))
		return is_same_type(base->mode, now->mode);
	if (base->size != now->size)
		return false;
	if (side == HOST && base->inode == now->inode &&
	    is_same_time(base->modified, now->modified) &&
	    (c->base.copy < 0 || is_same_time(base->changed, now->changed)))
		return true;
	return base_read(stage, &c->base, &old) &&
	       content_read(parent, c->name, now->mode, old.length, &new) &&
	       bytes_are_same(old, new);
}

/*
 * overlayfs marks a copy with its origin, unless the file has hard links. Such a copy shows by an
 * access time from before its birth, for as long as nothing has read it.
 */
static bool was_copied_up(const struct change *c, int parent)
{
	AUTO_CLOSE int fd = S_ISDIR(c->staged.mode) ? openat(parent, c->name, DIRECTORY_FLAGS)
						    : open_regular(parent, c->name);
	struct timespec born, accessed;
	struct statx s;

	if (fd >= 0 && fgetxattr(fd, "user.overlay.origin", NULL, 0) >= 0)
		return true;
	if (fd < 0 || S_ISDIR(c->staged.mode) ||
	    statx(fd, "", AT_EMPTY_PATH, STATX_ATIME | STATX_BTIME, &s) < 0 ||
	    !(s.stx_mask & STATX_BTIME))
		return false;
	born = (struct timespec){ s.stx_btime.tv_sec, s.stx_btime.tv_nsec };
	accessed = (struct timespec){ s.stx_atime.tv_sec, s.stx_atime.tv_nsec };
	return is_later(born, accessed) && !is_later(born, c->staged.modified);
}

static bool host_changed_since_began(const struct stage *stage, const struct change *c)
{
	return c->moved || is_later(c->host.changed, stage->began);
}

/* If the host has nothing where it once had, only the directory above shows when that went. */
static enum base_kind guess_for_nothing(const struct stage *stage, const struct change *c)
{
	const struct change *above = c->parent;

	if (!S_ISDIR(above->host.mode) && above->conflict)
		return c->copied_up ? BASE_REMOVED : BASE_DOUBTED;
	if (!S_ISDIR(above->host.mode) || !host_changed_since_began(stage, above))
		return BASE_KNOWN;
	return c->copied_up ? BASE_REMOVED : BASE_DOUBTED;
}

/* A directory's ctime moves with its entries, and those are judged by themselves. */
static bool only_entries_matter(const struct change *c)
{
	return S_ISDIR(c->host.mode) &&
	       (!c->staged.mode || !((c->host.mode ^ c->staged.mode) & (S_IFMT | 0777)));
}

/* For a path that the ledger lacks: what the host has is the base, unless it changed in the run. */
static struct base guess_base(const struct stage *stage, const struct change *c, bool same)
{
	struct base base = { .kind = BASE_KNOWN, .copy = -1 };

	if (c->parent->base.hides && change_hides(c->parent))
		base.hides = true;
	else if (!c->host.mode && c->staged.mode)
		base.kind = guess_for_nothing(stage, c);
	else if (!host_changed_since_began(stage, c) || only_entries_matter(c) ||
		 (same && c->host.mode == c->staged.mode))
		base.version = c->host;
	else
		base.kind = BASE_LOST;
	return base;
}

/* Each bit that the sandbox changed is taken from it, and each other one from the host. */
static mode_t merge_modes(const struct change *c)
{
	mode_t host = c->host.mode & 0777, staged = c->staged.mode & 0777;
	mode_t changed = (c->base.version.mode ^ staged) & 0777, both = host & staged;

	if (!is_same_type(c->host.mode, c->staged.mode))
		return staged;
	if (is_same_type(c->base.version.mode, c->staged.mode))
		return (staged & changed) | (host & ~changed);
	/* With no base, take the narrower mode. A program stays one for those who may read it. */
	return both | (S_ISREG(c->staged.mode) ? staged & (both & 0444) >> 2 : 0);
}

/* Whether a path whose content the sandbox left as it was still has a part in some change. */
static bool still_matters(const struct change *c)
{
	if (!c->staged.mode)
		return c->parent->differs && !S_ISDIR(c->parent->staged.mode);
	return S_ISDIR(c->staged.mode) || (c->staged.mode ^ c->base.version.mode) & 0777;
}

/* The project is gone, so the base stands in for it. */
static void judge_orphan(const struct stage *stage, struct change *c, int upper)
{
	c->mode = c->staged.mode & 0777;
	c->differs = c->base.kind == BASE_LOST || !is_as_base(stage, c, UPPER, upper) ||
		     (c->staged.mode ^ c->base.version.mode) & 0777;
}

void change_judge(const struct stage *stage, struct change *c, const int parents[2])
{
	bool same = sides_are_same(c, parents);

	c->same_content = same;
	c->copied_up = c->staged.mode && !same && was_copied_up(c, parents[UPPER]);
	if (!ledger_find_base(stage, c->path, &c->host, &c->base))
		c->base = guess_base(stage, c, same);
	if (stage->orphaned) {
		judge_orphan(stage, c, parents[UPPER]);
		return;
	}
	c->mode = merge_modes(c);
	if (c->base.kind == BASE_LOST) {
		c->differs = c->conflict = !same || (c->host.mode ^ c->staged.mode) & 0777;
	} else if (same) {
		c->differs = c->mode != (c->host.mode & 0777);
	} else if (is_as_base(stage, c, HOST, parents[HOST])) {
		c->differs = true;
		c->conflict = c->base.kind == BASE_REMOVED;
	} else {
		c->differs = !is_as_base(stage, c, UPPER, parents[UPPER]) || still_matters(c);
		c->conflict = c->differs;
	}
}

/* The host removed a directory that the sandbox only passed through, and nothing in it changed. */
void change_judge_directory(struct change *c)
{
	if (!c->conflict || !S_ISDIR(c->staged.mode) || S_ISDIR(c->host.mode) ||
	    c->base.version.mode != c->staged.mode)
		return;
	FOR_CHILDREN (child, c)
		if (child->differs)
			return;
	c->differs = c->conflict = false;
}

/*
 * Moving a directory leaves the ctime of all in it alone. It changes the parent, and the
 * directory's ctime without its mtime. A new entry hides that, so one whose content would go is not
 * trusted.
 */
bool change_may_have_moved(const struct stage *stage, const struct change *c)
{
	if (c->base.noted && c->base.version.inode == c->host.inode)
		return false;
	return is_later(c->host.changed, stage->began) &&
	       is_later(c->parent->host.changed, stage->began) &&
	       (c->covers || is_later(c->host.changed, c->host.modified));
}

const char *change_status(const struct version *old, const struct change *change)
{
	if (!old->mode)
		return "added";
	if (!change->staged.mode)
		return "deleted";
	return (old->mode ^ change->staged.mode) & S_IFMT ? "replaced" : "modified";
}
