/* Reads the upper layer as overlayfs does, and compares it with the host's directory. */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "executor/lib/store/gitdir.h"
#include "executor/lib/util/entries.h"

#define READABLE (S_IRUSR | S_IXUSR)

static bool is_opaque(int directory)
{
	char value;

	return fgetxattr(directory, OPAQUE_ATTRIBUTE, &value, 1) == 1 && value == 'y';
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
	else if (host >= 0 && is_mount_root(host))
		c->trouble = "the host has a mount there";
	if (c->trouble)
		return;
	c->covers = c->parent->covers || upper < 0 || is_opaque(upper);
	c->moved = c->moved || (host >= 0 && change_may_have_moved(stage, c));
	scan_children(stage, c, (int[]){ [HOST] = host, [UPPER] = upper }, depth);
}

static void scan_entry(struct stage *stage, struct change *c, const int parents[2], int depth)
{
	if (!version_read(parents[HOST], c->name, &c->host) ||
	    !version_read(parents[UPPER], c->name, &c->staged))
		c->trouble = strerror(errno);
	c->moved = c->parent->moved;
	change_mark_git(c, parents);
	if (c->git == GIT_DATA)
		return;
	change_hold(c, parents);
	change_judge(stage, c, parents);
	if (!c->trouble && (S_ISDIR(c->host.mode) || S_ISDIR(c->staged.mode)))
		descend(stage, c, parents, depth + 1);
	change_judge_directory(c);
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
	for (const char **name = names; *name && !stop_requested; name++, end = &(*end)->next) {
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
	if (!version_read(stage->top[HOST], ".", &top->host) ||
	    !version_read(stage->top[UPPER], ".", &top->staged))
		top->trouble = strerror(errno);
	change_mark_git(top, stage->top);
	if (!top->trouble)
		scan_children(stage, top, stage->top, 0);
	top->differs = top->trouble;
	journal_undo(stage);
	changes_hold_watched(stage, top);
	return top;
}

void changes_free(struct change *top)
{
	for (struct change *c = top->children, *next; c; c = next) {
		next = c->next;
		changes_free(c);
	}
	if (top->parent)
		free((char *)top->path);
	bytes_free(&top->merge);
	free(top);
}

struct change *change_next(const struct change *change)
{
	if (change->children)
		return change->children;
	while (change && !change->next)
		change = change->parent;
	return change ? change->next : NULL;
}
