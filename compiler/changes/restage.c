/* Moves what a record took from the upper layer back, among what later runs have staged. */
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "compiler/changes/record.h"
#include "executor/lib/util/entries.h"

/* One entry on its way back. */
struct graft {
	struct stage *stage;
	const struct stage *saved; /* NULL to ask only whether there is room for it */
	bool was_applied;	   /* later runs started from it, so what they staged includes it */
	const char *path;
	int from, to; /* the directories */
	const char *from_name;
};

static bool is_apply(const struct record *record)
{
	return strcmp(record->action, "apply") == 0;
}

static bool is_there(int parent, const char *name, struct stat *status)
{
	return fstatat(parent, name, status, AT_SYMLINK_NOFOLLOW) == 0;
}

static bool is_opaque(int directory)
{
	return fgetxattr(directory, OPAQUE_ATTRIBUTE, NULL, 0) > 0;
}

static bool was_mode_staged(const struct graft *g, mode_t mode)
{
	struct base base;

	return !ledger_find_base(g->saved, g->path, &(struct version){ 0 }, &base) ||
	       (base.version.mode ^ mode) & 0777;
}

static bool graft(const struct graft *g, mode_t mode);

static bool graft_entries(const struct graft *g, int from, int to)
{
	json_auto_t *entries = directory_entries(from);
	const char *name;
	json_t *type;

	json_object_foreach (entries, name, type) {
		AUTO_FREE char *path = format("%s/%s", g->path, name);
		struct graft below = { g->stage, g->saved, g->was_applied, path, from, to, name };
		struct stat status;

		if (!is_there(from, name, &status) || !graft(&below, status.st_mode))
			return false;
	}
	return entries;
}

/* A later run has staged a directory here. It must go on hiding what the entry hid. */
static bool join(const struct graft *g, mode_t mode)
{
	AUTO_CLOSE int to = stage_open_path(g->stage, UPPER, g->to, g->path, S_IRWXU);
	AUTO_CLOSE int from = -1;
	bool hides;

	if (to < 0 || is_opaque(to))
		return to >= 0 && g->was_applied;
	if (S_ISDIR(mode) && g->saved &&
	    fchmodat(g->from, g->from_name, (mode | S_IRWXU) & 07777, 0) < 0)
		return false;
	if (S_ISDIR(mode) && (from = openat(g->from, g->from_name, DIRECTORY_FLAGS)) < 0)
		return false;
	hides = from < 0 || is_opaque(from);
	if ((hides && !g->was_applied) || (from >= 0 && !graft_entries(g, from, to)))
		return false;
	if (hides)
		return fsetxattr(to, OPAQUE_ATTRIBUTE, "y", 1, 0) == 0;
	return !g->saved || g->was_applied || !was_mode_staged(g, mode) ||
	       fchmod(to, mode & 0777) == 0;
}

static bool graft(const struct graft *g, mode_t mode)
{
	const char *name = basename(g->path);
	struct stat status;

	if (is_there(g->to, name, &status)) {
		errno = EEXIST;
		return S_ISDIR(status.st_mode) ? join(g, mode) : g->was_applied;
	}
	if (!g->saved)
		return true;
	if (!S_ISDIR(mode))
		return renameat(g->from, g->from_name, g->to, name) == 0;
	return fchmodat(g->from, g->from_name, (mode | S_IRWXU) & 07777, 0) == 0 &&
	       renameat(g->from, g->from_name, g->to, name) == 0 &&
	       fchmodat(g->to, name, mode & 07777, 0) == 0;
}

/* Each directory gets the host's mode, or that would be a change. */
static bool make_parents(struct stage *stage, const char *path)
{
	for (const char *slash = path; (slash = strchr(slash, '/')); slash++) {
		AUTO_FREE char *above = format("%.*s", (int)(slash - path), path);
		AUTO_CLOSE int parent = -1;
		struct version host;

		if (!tree_version(stage, HOST, above, &host) ||
		    (parent = stage_open_parent(stage, UPPER, above, S_IRWXU)) < 0)
			return false;
		if (mkdirat(parent, basename(above), 0777) < 0) {
			if (errno != EEXIST)
				return false;
		} else if (S_ISDIR(host.mode) &&
			   fchmodat(parent, basename(above), host.mode & 0777, 0) < 0) {
			return false;
		}
	}
	return true;
}

bool restage_is_possible(struct record *record, const struct step *step)
{
	AUTO_FREE char *name = format("%zu", step->number);
	AUTO_CLOSE int parent = -1;
	struct stat status;
	bool possible;

	if (step->kind != STEP_UNSTAGE || is_apply(record) ||
	    !is_there(record->directory, name, &status))
		return true;
	parent = stage_open_parent(step->stage, UPPER, step->path, 0);
	if (parent < 0)
		possible = errno == ENOENT;
	else
		possible = graft(&(struct graft){ step->stage, NULL, false, step->path,
						  record->directory, parent, name },
				 step->old.mode);
	journal_undo(step->stage);
	return possible;
}

/* Whether a later run has deleted or replaced a directory above the step's path. */
static bool was_removed_since(const struct step *step, const struct stage *saved)
{
	AUTO_FREE char *above = format("%s", step->path);

	for (char *slash; (slash = strrchr(above, '/'));) {
		AUTO_CLOSE int parent = -1, directory = -1;
		struct base base = { 0 };

		*slash = '\0';
		parent = stage_open_parent(step->stage, UPPER, above, 0);
		if (parent < 0)
			continue;
		directory = stage_open_path(step->stage, UPPER, parent, above, S_IRUSR | S_IXUSR);
		if (directory < 0 && errno != ENOENT)
			return true;
		/* One that was opaque before says nothing about later runs. */
		ledger_find_base(saved, above, &(struct version){ 0 }, &base);
		if (is_opaque(directory) && !base.hides)
			return true;
	}
	return false;
}

/* If the entry is back already, a kill may have come before it got its mode. */
static bool move_back(struct record *record, const struct step *step, const struct stage *saved)
{
	AUTO_FREE char *name = format("%zu", step->number);
	const char *base = basename(step->path);
	AUTO_CLOSE int parent = -1;
	struct stat status;
	bool is_kept = is_there(record->directory, name, &status);

	if (is_kept && is_apply(record) && was_removed_since(step, saved))
		return true;
	if (is_kept && !make_parents(step->stage, step->path))
		return false;
	parent = stage_open_parent(step->stage, UPPER, step->path, S_IRWXU);
	if (is_kept)
		return parent >= 0 &&
		       graft(&(struct graft){ step->stage, saved, is_apply(record), step->path,
					      record->directory, parent, name },
			     step->old.mode);
	return !is_there(parent, base, &status) || !S_ISDIR(status.st_mode) ||
	       status.st_ino != step->old.inode ||
	       fchmodat(parent, base, step->old.mode & 07777, 0) == 0;
}

static bool holds_only_whiteouts(int directory)
{
	json_auto_t *entries = directory_entries(directory);
	struct version version;
	const char *name;
	json_t *type;

	json_object_foreach (entries, name, type)
		if (!version_read(directory, name, &version) || version.mode)
			return false;
	return entries;
}

static bool narrow_to_whiteout(const struct step *step)
{
	AUTO_CLOSE int parent = stage_open_parent(step->stage, UPPER, step->path, S_IRWXU);
	AUTO_CLOSE int directory = stage_open_path(step->stage, UPPER, parent, step->path, S_IRWXU);
	int store = step->stage->directory;

	return !holds_only_whiteouts(directory) ||
	       (tree_remove(store, SPARE_ENTRY) && mknodat(store, SPARE_ENTRY, S_IFCHR, 0) == 0 &&
		renameat2(store, SPARE_ENTRY, parent, basename(step->path), RENAME_EXCHANGE) == 0 &&
		tree_remove(store, SPARE_ENTRY));
}

bool restage_step(struct record *record, const struct step *step, const struct stage *saved)
{
	bool done = step->kind == STEP_WIDEN ? narrow_to_whiteout(step)
					     : move_back(record, step, saved);

	journal_undo(step->stage);
	return done;
}

void watches_move(struct stage *stage, json_t *watched, const char *from, const char *to)
{
	json_auto_t *paths = json_copy(watched);
	const char *path;
	json_t *unused;

	json_object_foreach (paths, path, unused) {
		AUTO_FREE char *moved = path_moved(path, from, to);

		if (!json_object_get(stage->watched, moved))
			ledger_note(stage, "watch", moved);
	}
}

void restage_root(const struct record *record, const char *target, struct stage *stage,
		  const struct stage *saved)
{
	AUTO_FREE char *root = path_moved(saved->root, record->target, target);

	if (!stage->root) {
		if (!ledger_add_time(stage, "began", saved->first_began) ||
		    !ledger_add_time(stage, "began", saved->began))
			die("cannot write %s/ledger: %m; make room there", stage->store);
		ledger_note(stage, "root", root);
	}
	watches_move(stage, saved->watched, record->target, target);
}

static bool have_same_copies(const struct stage *one, const struct stage *other)
{
	struct stat first, second;

	return fstat(one->copies, &first) == 0 && fstat(other->copies, &second) == 0 &&
	       first.st_ino == second.st_ino;
}

static bool restore_base(struct stage *stage, const struct stage *saved, const char *path)
{
	AUTO_BYTES struct bytes content = { 0 };
	struct base base;

	ledger_find_base(saved, path, &(struct version){ 0 }, &base);
	if (base_read(saved, &base, &content))
		base_keep(stage, &base, content);
	else
		base.copy = -1;
	return ledger_add_base(stage, path, &base);
}

/* Where the line is still there, this needs no room on the disk. */
static bool restore_line(struct stage *stage, const char *kind, const json_t *now, const char *path,
			 const json_t *value)
{
	AUTO_FREE char *line = format("%s %s", json_string_value(value), path);

	return json_equal(json_object_get(now, path), value) || ledger_add(stage, kind, line);
}

bool restage_bases(struct stage *stage, const struct stage *saved)
{
	bool same_copies = have_same_copies(stage, saved);
	const char *path;
	json_t *value;

	json_object_foreach (saved->bases, path, value)
		if (same_copies ? !restore_line(stage, "from", stage->bases, path, value)
				: !restore_base(stage, saved, path))
			return false;
	json_object_foreach (saved->touched, path, value)
		if (!restore_line(stage, "touched", stage->touched, path, value))
			return false;
	if (!is_same_time(stage->applied, saved->applied) &&
	    !ledger_add_time(stage, "applied", saved->applied))
		return false;
	return renameat(saved->directory, "git", stage->directory, "git") == 0 || errno == ENOENT ||
	       errno == ENOTEMPTY;
}
