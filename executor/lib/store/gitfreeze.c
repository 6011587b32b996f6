/*
 * Without this, the sandbox would see a mixture: its own index under the host's newer branch, or
 * its own list of reftables when the host has merged those tables away.
 */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "executor/lib/plan/variables.h"
#include "executor/lib/store/gitdir.h"
#include "executor/lib/util/entries.h"

#define UNFINISHED GIT_BASES "/new"
/* In a base: it exists while the upper layer holds the whole state. */
#define FROZEN_MARK "frozen"

static bool has(int directory, const char *name)
{
	struct stat status;

	return fstatat(directory, name, &status, AT_SYMLINK_NOFOLLOW) == 0;
}

static char *join(const char *directory, const char *name)
{
	return format("%s%s%s", directory, *directory ? "/" : "", name);
}

char *git_base_name(const char *path, const char *suffix)
{
	AUTO_FREE char *hash = sha256_hex(path);

	return format(GIT_BASES "/%.32s%s", hash, suffix);
}

struct layers git_base(int store, const char *path, const char *suffix)
{
	AUTO_FREE char *name = git_base_name(path, suffix);

	return layers_plain(openat(store, name, DIRECTORY_FLAGS));
}

bool git_is_frozen(int store, const char *path)
{
	AUTO_FREE char *mark = git_base_name(path, "/" FROZEN_MARK);

	return has(store, mark);
}

/* A base without its mark says that the upper layer's state is only a copy, perhaps half made. */
static bool is_thawed(int store, const char *path)
{
	AUTO_FREE char *base = git_base_name(path, "");

	return has(store, base) && !git_is_frozen(store, path);
}

struct layers git_staged_state(const struct stage *stage, const char *path)
{
	struct layers view = layers_enter(stage_layers(stage), path);

	if (git_is_frozen(stage->directory, path))
		close_fd(&view.lower);
	else if (is_thawed(stage->directory, path))
		close_fd(&view.upper);
	return view;
}

/* Each directory gets the host's mode, or that would be a change. */
static int copy_up(struct layers from, const char *path)
{
	AUTO_FREE char *names = format("%s", path);
	struct layers at = layers_enter(from, "");
	struct stat status;

	for (char *rest = *names ? names : NULL, *name; (name = strsep(&rest, "/"));) {
		AUTO_LAYERS struct layers above = at;

		if (fstatat(above.lower, name, &status, AT_SYMLINK_NOFOLLOW) == 0 &&
		    mkdirat(above.upper, name, 0700) == 0 &&
		    fchmodat(above.upper, name, status.st_mode & 0777, 0) < 0)
			return -1;
		at = layers_enter(above, name);
	}
	close_fd(&at.lower);
	return at.upper;
}

static bool make_opaque(int parent, const char *name)
{
	AUTO_CLOSE int directory = openat(parent, name, DIRECTORY_FLAGS);

	return directory < 0 ? errno == ENOENT
			     : fsetxattr(directory, OPAQUE_ATTRIBUTE, "y", 1, 0) == 0;
}

static bool touch(int directory, const char *name)
{
	AUTO_CLOSE int fd = openat(directory, name, O_WRONLY | O_CREAT | O_CLOEXEC, 0666);

	return fd >= 0;
}

/* A `git gc` in an earlier run must not hide the objects that the host has written since. */
static void show_hosts_objects(int parent, const char *name, int depth)
{
	AUTO_CLOSE int directory = openat(parent, name, DIRECTORY_FLAGS);
	json_auto_t *entries = directory_entries(directory);
	json_t *type;

	if (entries)
		fremovexattr(directory, OPAQUE_ATTRIBUTE);
	json_object_foreach (entries, name, type)
		if (json_integer_value(type) == DT_CHR)
			unlinkat(directory, name, 0);
		else if (json_integer_value(type) == DT_DIR && depth == 0)
			show_hosts_objects(directory, name, depth + 1);
}

/* An empty packed-refs hides the one that the host may write. */
static bool fill_upper(const struct stage *stage, const char *path, int state)
{
	AUTO_CLOSE int upper = copy_up(stage_layers(stage), path);

	return upper >= 0 && git_state_remove(upper) &&
	       git_state_copy(layers_plain(state), upper) && make_opaque(upper, "refs") &&
	       make_opaque(upper, "reftable") &&
	       (!has(upper, "refs") || has(upper, "reftable") || touch(upper, "packed-refs"));
}

/* Returns the new base, or -1. */
static int write_base(int store, const char *path, const char *suffix, int state)
{
	AUTO_FREE char *name = git_base_name(path, suffix);
	int base = tree_remove(store, UNFINISHED) ? open_making(store, UNFINISHED) : -1;

	if (base >= 0 && (!git_state_copy(layers_plain(state), base) || !tree_remove(store, name) ||
			  renameat(store, UNFINISHED, store, name) < 0))
		close_fd(&base);
	return base;
}

bool git_freeze_as(const struct stage *stage, const char *path, int base, int state)
{
	AUTO_CLOSE int written = write_base(stage->directory, path, "", base);

	return written >= 0 && fill_upper(stage, path, state) && touch(written, FROZEN_MARK);
}

static bool keep_as_first(const struct stage *stage, const char *path, int base)
{
	AUTO_FREE char *name = git_base_name(path, GIT_FIRST);
	AUTO_CLOSE int first = -1;

	if (!is_same_time(stage->began, stage->first_began) || has(stage->directory, name))
		return true;
	first = write_base(stage->directory, path, GIT_FIRST, base);
	return first >= 0;
}

static bool freeze(const struct stage *stage, const char *path, struct layers view)
{
	AUTO_CLOSE int base = -1;

	if (is_thawed(stage->directory, path) && view.upper >= 0 && !git_state_remove(view.upper))
		return false;
	if (git_state_is_in(view.upper))
		return true;
	show_hosts_objects(view.upper, "objects", 0);
	base = write_base(stage->directory, path, "", view.lower);
	return base >= 0 && keep_as_first(stage, path, base) && fill_upper(stage, path, base) &&
	       touch(base, FROZEN_MARK);
}

static bool lies_in_target(struct layers view, const char *directory, const char *target)
{
	size_t length;
	AUTO_FREE char *text = layers_read(layers_plain(view.lower), "gitdir", PATH_MAX, &length);
	AUTO_FREE char *path = NULL, *real = NULL;

	if (!text)
		return false;
	text[strcspn(text, "\r\n")] = '\0';
	path = text[0] == '/' ? format("%s", text) : join(directory, text);
	real = realpath(path, NULL);
	return real && path_within(real, target);
}

static void freeze_all(const struct stage *stage, const char *path, const char *target, int depth);

static void freeze_below(const struct stage *stage, const char *parent, const char *name,
			 const char *target, int depth)
{
	AUTO_FREE char *path = join(parent, name);
	AUTO_LAYERS struct layers view = layers_enter(stage_layers(stage), path);
	json_auto_t *entries = depth < STAGE_MAX_DEPTH ? directory_entries(view.lower) : NULL;
	json_t *type;

	if (json_object_get(entries, "HEAD"))
		freeze_all(stage, path, target, depth + 1);
	else
		json_object_foreach (entries, name, type)
			if (json_integer_value(type) == DT_DIR)
				freeze_below(stage, path, name, target, depth + 1);
}

/* Where the sandbox has deleted or replaced the directory, the view has no lower layer. */
static void freeze_all(const struct stage *stage, const char *path, const char *target, int depth)
{
	AUTO_LAYERS struct layers view = layers_enter(stage_layers(stage), path);
	AUTO_FREE char *directory = join(stage->root, path);
	bool is_repository = has(view.lower, "objects") && has(view.lower, "refs");

	if (view.error || !has(view.lower, "HEAD") ||
	    (!is_repository && !lies_in_target(view, directory, target)))
		return;
	if (!freeze(stage, path, view))
		die("cannot copy the refs of %s to %s: %m; see that you can read them, and make room "
		    "there",
		    directory, stage->store);
	freeze_below(stage, path, "modules", target, depth);
	freeze_below(stage, path, "worktrees", target, depth);
}

void git_freeze(const struct stage *stage, const char *target)
{
	AUTO_CLOSE int bases = -1;
	json_auto_t *entries = NULL;
	const char *name;
	json_t *type;

	freeze_all(stage, "", target, 0);
	freeze_all(stage, ".git", target, 0);
	/* What is still thawed is gone from the host. The sandbox may make a repository there. */
	bases = openat(stage->directory, GIT_BASES, DIRECTORY_FLAGS);
	entries = directory_entries(bases);
	json_object_foreach (entries, name, type) {
		AUTO_FREE char *mark = join(name, FROZEN_MARK);

		if (!strchr(name, '.') && !has(bases, mark) && !tree_remove(bases, name))
			die("cannot clear %s/" GIT_BASES ": %m; check that disk", stage->store);
	}
}

static bool has_data(const struct change *top)
{
	FOR_CHILDREN (c, top)
		if (c->git == GIT_DATA)
			return true;
	return false;
}

bool git_has_moved(const struct stage *stage, const struct change *top)
{
	AUTO_LAYERS struct layers base = git_base(stage->directory, top->path, "");
	AUTO_LAYERS struct layers staged = git_staged_state(stage, top->path);
	bool frozen = git_is_frozen(stage->directory, top->path);
	json_auto_t *before = NULL, *after = NULL;

	if (!has_data(top) || (!frozen && !top->covers && !git_state_is_in(staged.upper)))
		return false;
	before = git_state_read(frozen ? base : layers_plain(staged.lower));
	after = git_state_read(staged);
	return top->covers || !json_equal(before, after);
}

/* A repository and its linked worktrees share their branches, so they count as one. */
static json_t *moved_repositories(const struct stage *stage, const struct change *top)
{
	json_t *moved = json_object();

	for (const struct change *c = top; c; c = change_next(c))
		if (c->git == GIT_TOP && git_has_moved(stage, c))
			bytes_put(moved, git_common_top(c)->path, json_true());
	return moved;
}

size_t git_count_waiting(const struct stage *stage, const struct change *top)
{
	json_auto_t *moved = moved_repositories(stage, top);

	return json_object_size(moved);
}

/* Objects that no ref leads to may still be wanted, so they stay, with the logs that name them. */
static void thaw(const struct stage *stage, const struct change *top)
{
	AUTO_FREE char *mark = git_base_name(top->path, "/" FROZEN_MARK);
	AUTO_LAYERS struct layers view = layers_enter(layers_plain(stage->top[UPPER]), top->path);
	bool has_objects = has(view.upper, "objects") || has(view.upper, "lfs");

	if ((unlinkat(stage->directory, mark, 0) < 0 && errno != ENOENT) ||
	    !git_state_remove(view.upper) || has_objects)
		return;
	FOR_CHILDREN (c, top)
		if (c->git == GIT_DATA)
			tree_unlink(view.upper, c->name);
}

/* A commit may wait in what could not be read, and thawing would drop it. */
static bool has_unread_git(const struct change *c)
{
	while (c && !(c->trouble && c->git != GIT_NONE))
		c = change_next(c);
	return c;
}

size_t git_thaw(const struct stage *stage, const struct change *top)
{
	json_auto_t *moved = moved_repositories(stage, top);

	if (has_unread_git(top))
		return json_object_size(moved);
	for (const struct change *c = top; c && !stop_requested; c = change_next(c))
		if (c->git == GIT_TOP && !json_object_get(moved, git_common_top(c)->path))
			thaw(stage, c);
	return json_object_size(moved);
}
