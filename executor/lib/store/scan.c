/* Reads the upper layer as overlayfs does, and compares it with the host's directory. */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "executor/lib/store/stage.h"
#include "executor/lib/util/entries.h"

#define READABLE (S_IRUSR | S_IXUSR)

bool version_read(int parent, const char *name, struct version *version)
{
	struct stat s;

	*version = (struct version){ 0 };
	if (parent < 0)
		return true;
	if (fstatat(parent, name, &s, AT_SYMLINK_NOFOLLOW) < 0)
		return errno == ENOENT;
	/* A whiteout stands for nothing. */
	if (!S_ISCHR(s.st_mode) || s.st_rdev != 0)
		*version = (struct version){ s.st_mode, s.st_ino, s.st_size, s.st_mtim, s.st_ctim };
	return true;
}

char *link_read(int parent, const char *name)
{
	char target[PATH_MAX];
	ssize_t length = readlinkat(parent, name, target, sizeof(target));

	return length < 0 ? NULL : format("%.*s", (int)length, target);
}

static bool same_content(const int parents[2], const char *name)
{
	AUTO_CLOSE int host = open_regular(parents[HOST], name);
	AUTO_CLOSE int upper = open_regular(parents[UPPER], name);
	static char blocks[2][65536];

	for (;;) {
		ssize_t got = read(host, blocks[HOST], sizeof(blocks[HOST]));

		if (got < 0 || read(upper, blocks[UPPER], sizeof(blocks[UPPER])) != got ||
		    memcmp(blocks[HOST], blocks[UPPER], (size_t)got) != 0)
			return false;
		if (got == 0)
			return true;
	}
}

static bool same_target(const int parents[2], const char *name)
{
	AUTO_FREE char *host = link_read(parents[HOST], name);
	AUTO_FREE char *upper = link_read(parents[UPPER], name);

	return host && upper && strcmp(host, upper) == 0;
}

static bool differs(const struct change *c, const int parents[2])
{
	if ((c->host.mode ^ c->staged.mode) & (S_IFMT | 0777))
		return true;
	if (S_ISREG(c->host.mode))
		return c->host.size != c->staged.size || !same_content(parents, c->name);
	return S_ISLNK(c->host.mode) && !same_target(parents, c->name);
}

static bool was_copied_up(const struct change *c, int parent)
{
	AUTO_CLOSE int fd = S_ISDIR(c->staged.mode) ? openat(parent, c->name, DIRECTORY_FLAGS)
						    : open_regular(parent, c->name);

	return fd >= 0 && fgetxattr(fd, "user.overlay.origin", NULL, 0) >= 0;
}

static bool in_conflict(const struct stage *stage, const struct change *c, const int parents[2])
{
	int known = ledger_has_base(stage, c->path, &c->host);
	const struct change *above = c;

	if (known >= 0)
		return !known;
	while (!above->host.mode && above->parent)
		above = above->parent;
	/* If the host has nothing where it once had, the directory above shows when that went. */
	return (above->moved || is_later(above->host.changed, stage->began)) &&
	       (above == c || was_copied_up(c, parents[UPPER]));
}

/*
 * Moving a directory leaves the ctime of all in it alone. It changes the parent, and the
 * directory's ctime without its mtime. A new entry hides that, so one whose content would go is not
 * trusted.
 */
static bool may_have_moved(const struct stage *stage, const struct change *c)
{
	int known = ledger_has_base(stage, c->path, &c->host);

	if (known >= 0)
		return !known;
	return is_later(c->host.changed, stage->began) &&
	       is_later(c->parent->host.changed, stage->began) &&
	       (c->covers || is_later(c->host.changed, c->host.modified));
}

static bool is_opaque(int directory)
{
	char value;

	return fgetxattr(directory, OPAQUE_ATTRIBUTE, &value, 1) == 1 && value == 'y';
}

static bool is_mount(int directory)
{
	struct statx status;

	return statx(directory, "", AT_EMPTY_PATH, 0, &status) == 0 &&
	       status.stx_attributes & STATX_ATTR_MOUNT_ROOT;
}

static void scan_children(struct stage *stage, struct change *c, const int inside[2], int depth);

static void descend(struct stage *stage, struct change *c, const int parents[2], int depth)
{
	AUTO_CLOSE int host = -1, upper = -1;

	if (depth >= STAGE_MAX_DEPTH)
		c->trouble = "it lies 128 directories deep";
	else if ((S_ISDIR(c->host.mode) &&
		  (host = stage_open_entry(stage, HOST, parents[HOST], c, READABLE)) < 0) ||
		 (S_ISDIR(c->staged.mode) &&
		  (upper = stage_open_entry(stage, UPPER, parents[UPPER], c, READABLE)) < 0))
		c->trouble = strerror(errno);
	else if (host >= 0 && is_mount(host))
		c->trouble = "the host has a mount there";
	if (c->trouble)
		return;
	c->covers = c->parent->covers || upper < 0 || is_opaque(upper);
	c->moved = c->moved || (host >= 0 && may_have_moved(stage, c));
	scan_children(stage, c, (int[]){ [HOST] = host, [UPPER] = upper }, depth);
}

static void scan_entry(struct stage *stage, struct change *c, const int parents[2], int depth)
{
	if (!version_read(parents[HOST], c->name, &c->host) ||
	    !version_read(parents[UPPER], c->name, &c->staged))
		c->trouble = strerror(errno);
	c->differs = differs(c, parents);
	c->moved = c->parent->moved;
	change_hold(stage, c, parents);
	c->conflict = c->differs && in_conflict(stage, c, parents);
	if (!c->trouble && (S_ISDIR(c->host.mode) || S_ISDIR(c->staged.mode)))
		descend(stage, c, parents, depth + 1);
	c->differs = c->differs || c->trouble;
}

static void scan_children(struct stage *stage, struct change *c, const int inside[2], int depth)
{
	json_auto_t *upper = inside[UPPER] >= 0 ? directory_entries(inside[UPPER]) : json_object();
	json_auto_t *all =
		c->covers && inside[HOST] >= 0 ? directory_entries(inside[HOST]) : json_object();
	AUTO_FREE const char **names = NULL;
	struct change **end = &c->children;

	if (json_object_update(all, upper) < 0) {
		c->trouble = "its entries cannot be listed";
		return;
	}
	names = sorted_keys(all);
	for (const char **name = names; *name; name++, end = &(*end)->next) {
		*end = allocate(1, sizeof(**end));
		(*end)->path = format("%s%s%s", c->path, *c->path ? "/" : "", *name);
		(*end)->name = basename((*end)->path);
		(*end)->in_upper = json_object_get(upper, *name);
		(*end)->parent = c;
		scan_entry(stage, *end, inside, depth);
	}
}

struct change *stage_scan(struct stage *stage)
{
	struct change *top = allocate(1, sizeof(*top));

	*top = (struct change){ .path = "", .name = ".", .in_upper = true };
	if (!version_read(stage->top[HOST], ".", &top->host))
		top->trouble = strerror(errno);
	else
		scan_children(stage, top, stage->top, 0);
	top->staged = top->host;
	top->differs = top->trouble;
	if (!stage->confined)
		journal_undo(stage);
	return top;
}

struct change *change_next(const struct change *change)
{
	if (change->children)
		return change->children;
	while (change && !change->next)
		change = change->parent;
	return change ? change->next : NULL;
}
