/*
 * `snugc changes apply`. Each step names one entry of a directory that is already open, so no link
 * is followed on either side. The upper layer is only read: whenever this stops, each path holds
 * the host's version or the sandbox's, and what was applied simply no longer differs.
 */
#include <errno.h>
#include <fcntl.h>
#include <sodium.h>
#include <sys/sendfile.h>
#include <unistd.h>

#include "compiler/changes/changes.h"
#include "executor/lib/util/entries.h"

static bool makes_directory(const struct change *c)
{
	return S_ISDIR(c->staged.mode) && !S_ISDIR(c->host.mode);
}

static bool removes_directory(const struct change *c)
{
	return S_ISDIR(c->host.mode) && !S_ISDIR(c->staged.mode);
}

static void refuse(struct review *review, const struct change *c, const char *why)
{
	AUTO_FREE char *shown = change_shown(review, c);

	warning("%s is not applied: %s", shown, why);
	review->incomplete = true;
}

static void fail(struct review *review, const struct change *c, const char *cure)
{
	AUTO_FREE char *shown = change_shown(review, c);
	int cause = errno;

	if (cause != ENOSPC && cause != EDQUOT) {
		warning("%s is not applied: %m; %s", shown, cure);
		review->incomplete = true;
		return;
	}
	journal_undo(review->stage);
	errno = cause;
	die("cannot apply %s: %m; nothing is lost, so make room and apply again", shown);
}

static void hold_back(struct review *review, struct change *c)
{
	AUTO_FREE char *shown = change_shown(review, c);

	warning("%s is held back, as the host may run it; read it with `snugc changes diff`, and "
		"name it to apply it",
		shown);
}

/* Leaves `chosen` on the changes that may be made, and returns whether there is one. */
static bool choose(struct review *review, struct change *c, bool held_was_said)
{
	bool held = c->held && c->chosen && c->differs && !is_released(review, c), below = false;

	if (held && !held_was_said)
		hold_back(review, c);
	FOR_CHILDREN (child, c)
		below = choose(review, child, held_was_said || held) || below;
	c->chosen = (c->chosen && c->differs && !held) || (below && makes_directory(c));
	if (c->chosen && (c->trouble || (c->conflict && !review->force))) {
		refuse(review, c,
		       c->trouble ? c->trouble
				  : "the host changed it too; --force takes the sandbox's version, "
				    "and `discard` keeps the host's");
		c->chosen = false;
	}
	return c->chosen || below;
}

static bool has_work(const struct change *c)
{
	FOR_CHILDREN (child, c)
		if (child->chosen || has_work(child))
			return true;
	return false;
}

/* Holes stay holes, so that a sparse file costs the host no more than it cost the sandbox. */
static bool copy_content(int from, int to, off_t size)
{
	for (off_t at = 0, end; (at = lseek(from, at, SEEK_DATA)) >= 0;) {
		end = lseek(from, at, SEEK_HOLE);
		if (end < 0 || lseek(to, at, SEEK_SET) < 0)
			return false;
		while (at < end)
			if (sendfile(to, from, &at, (size_t)(end - at)) <= 0)
				return false;
	}
	return errno == ENXIO && ftruncate(to, size) == 0;
}

static bool write_copy(struct stage *stage, const struct change *c, const int parents[2],
		       const char *name)
{
	AUTO_CLOSE int from = -1, to = -1;
	AUTO_FREE char *target = NULL;

	if (S_ISLNK(c->staged.mode))
		return (target = link_read(parents[UPPER], c->name)) &&
		       symlinkat(target, parents[HOST], name) == 0;
	from = stage_open_entry(stage, UPPER, parents[UPPER], c, S_IRUSR);
	if (from >= 0)
		to = openat(parents[HOST], name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
	return to >= 0 && copy_content(from, to, c->staged.size) &&
	       fchmod(to, c->staged.mode & 0777) == 0;
}

/* The host may have written since the scan. ctime would also move with a file's other names. */
static bool is_as_scanned(const struct change *c, int parent)
{
	struct version now;

	if (!version_read(parent, c->name, &now))
		return false;
	errno = EBUSY;
	return now.inode == c->host.inode && (now.mode & S_IFMT) == (c->host.mode & S_IFMT) &&
	       (S_ISDIR(now.mode) ||
		(now.size == c->host.size && !is_later(now.modified, c->host.modified)));
}

/* If this process dies with the path empty, the next one must not take that for the host's doing.
 */
static bool remove_old(struct stage *stage, const struct change *c, int parent)
{
	return !c->host.mode ||
	       (ledger_add_base(stage, c->path, &c->host, true) && is_as_scanned(c, parent) &&
		unlinkat(parent, c->name, S_ISDIR(c->host.mode) ? AT_REMOVEDIR : 0) == 0);
}

static bool put_in_place(struct stage *stage, const struct change *c, const int parents[2])
{
	AUTO_FREE char *name = format(".snug-%08x%08x", randombytes_random(), randombytes_random());
	int host = parents[HOST], cause;

	if (journal_add_temporary(stage, c->parent->path, name) &&
	    write_copy(stage, c, parents, name) &&
	    (S_ISDIR(c->host.mode) ? remove_old(stage, c, host) : is_as_scanned(c, host)) &&
	    renameat(host, name, host, c->name) == 0)
		return true;
	cause = errno;
	unlinkat(host, name, 0);
	errno = cause;
	return false;
}

static bool set_directory(struct stage *stage, const struct change *c, int parent)
{
	struct version made;

	if (makes_directory(c) &&
	    (!remove_old(stage, c, parent) || mkdirat(parent, c->name, c->staged.mode & 0777) < 0))
		return false;
	/* The host's own setgid and sticky bits stay. */
	return version_read(parent, c->name, &made) &&
	       fchmodat(parent, c->name, (made.mode & 07000) | (c->staged.mode & 0777),
			AT_SYMLINK_NOFOLLOW) == 0;
}

static bool make_change(struct stage *stage, const struct change *c, const int parents[2])
{
	if (S_ISDIR(c->staged.mode))
		return set_directory(stage, c, parents[HOST]);
	if (c->staged.mode)
		return put_in_place(stage, c, parents);
	return remove_old(stage, c, parents[HOST]);
}

static void apply_one(struct review *review, struct change *c, const int parents[2])
{
	struct version now;

	if (is_special(c->staged.mode)) {
		AUTO_FREE char *shown = change_shown(review, c);

		warning("%s is dropped: it is a pipe, a socket or a device", shown);
		c->done = !removes_directory(c) || remove_old(review->stage, c, parents[HOST]);
		return;
	}
	c->done = make_change(review->stage, c, parents) &&
		  version_read(parents[HOST], c->name, &now) &&
		  ledger_add_base(review->stage, c->path, &now, false);
	if (!c->done)
		fail(review, c, "check that path on the host, and apply again");
}

static void apply_children(struct review *review, struct change *c, const int inside[2]);

static void apply_below(struct review *review, struct change *c, const int parents[2])
{
	AUTO_CLOSE int host = stage_open_entry(review->stage, HOST, parents[HOST], c, S_IRWXU);
	AUTO_CLOSE int upper = -1;

	/* What is written here moves the directory's ctime, and that is not the host's doing. */
	if (host < 0 ||
	    (!c->differs && !ledger_add_base(review->stage, c->path, &c->host, false)) ||
	    (S_ISDIR(c->staged.mode) &&
	     (upper = stage_open_entry(review->stage, UPPER, parents[UPPER], c,
				       S_IRUSR | S_IXUSR)) < 0))
		fail(review, c, "check that directory on the host, and apply again");
	else
		apply_children(review, c, (int[]){ [HOST] = host, [UPPER] = upper });
}

static bool is_emptied(const struct change *c)
{
	FOR_CHILDREN (child, c)
		if (!child->done)
			return false;
	return true;
}

static void apply_children(struct review *review, struct change *c, const int inside[2])
{
	FOR_CHILDREN (child, c) {
		if (child->chosen && !removes_directory(child))
			apply_one(review, child, inside);
		if ((child->done || !makes_directory(child)) && has_work(child))
			apply_below(review, child, inside);
		if (child->chosen && removes_directory(child) && is_emptied(child))
			apply_one(review, child, inside);
	}
}

void changes_apply(struct review *review)
{
	struct stage *stage = review->stage;

	if (!choose(review, review->top, false))
		return;
	/* From here on the host's ctimes are this program's doing too. */
	if (sodium_init() < 0 || !ledger_add_bases(stage, review->top))
		die("cannot write %s/ledger: %m; nothing is lost, so make room and apply again",
		    stage->store);
	umask(0);
	apply_children(review, review->top, stage->top);
	journal_undo(stage);
	/* The staged copies go next. */
	if (syncfs(stage->top[HOST]) < 0)
		die("cannot write to %s: %m; nothing is lost, so make room and apply again",
		    stage->root);
}
