/* The git directories that snug makes, and the scratch directory that holds them. */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include "compiler/changes/git/state.h"
#include "executor/lib/store/gitdir.h"
#include "executor/lib/util/entries.h"

#define MAX_CONFIG_BYTES ((size_t)16 << 20)

/* Each scratch directory is locked by its owner. */
static void remove_abandoned(int all)
{
	json_auto_t *entries = directory_entries(all);
	const char *name;
	json_t *unused;

	json_object_foreach (entries, name, unused) {
		AUTO_CLOSE int one = openat(all, name, DIRECTORY_FLAGS);

		if (one >= 0 && flock(one, LOCK_EX | LOCK_NB) == 0)
			tree_remove(all, name);
	}
}

bool scratch_open(struct scratch *scratch, const char *store)
{
	AUTO_FREE char *parent = format("%s/" GIT_SCRATCH, store);
	AUTO_CLOSE int all = make_directories(parent) ? open(parent, DIRECTORY_FLAGS) : -1;

	*scratch = (struct scratch){ format("%s/XXXXXX", parent), -1 };
	if (all >= 0 && flock(all, LOCK_EX) == 0) {
		remove_abandoned(all);
		if (mkdtemp(scratch->path))
			scratch->fd = open(scratch->path, DIRECTORY_FLAGS);
	}
	return (scratch->fd >= 0 && flock(scratch->fd, LOCK_EX) == 0) ||
	       git_fail("cannot make a directory in %s: %m; make room there", parent);
}

void scratch_close(struct scratch *scratch)
{
	if (!scratch->path)
		return;
	if (scratch->fd >= 0)
		tree_remove(AT_FDCWD, scratch->path);
	close_fd(&scratch->fd);
	free(scratch->path);
	scratch->path = NULL;
}

bool format_read(const struct scratch *scratch, struct layers directory, struct git_format *found)
{
	AUTO_LAYERS struct layers tables = layers_enter(directory, "reftable");
	AUTO_CLOSE int list = layers_open(tables, "tables.list");
	AUTO_BYTES struct bytes config = { 0 }, hash = { 0 };

	*found = (struct git_format){ .reftable = list >= 0 };
	config.data = layers_read(directory, "config", MAX_CONFIG_BYTES, &config.length);
	if (!config.data)
		return errno == ENOENT || git_fail("cannot read its config: %m");
	if (!strcasestr(config.data, "objectformat"))
		return true;
	if (git_status(
		    &(struct git_place){ .directory = scratch->path },
		    GIT_ARGS("config", "--file", "-", "--no-includes", "extensions.objectformat"),
		    config, &hash) > 1)
		return false;
	found->sha256 = strcmp(hash.data, "sha256\n") == 0;
	return true;
}

char *format_config(struct git_format wanted)
{
	return format("[core]\n\trepositoryformatversion = 1\n[extensions]\n%s%s",
		      wanted.sha256 ? "\tobjectformat = sha256\n" : "",
		      wanted.reftable ? "\trefstorage = reftable\n" : "");
}

static bool have_file(int directory, const char *name, const char *content)
{
	return file_make(directory, name, content) || errno == EEXIST;
}

static bool have_directory(int directory, const char *name)
{
	return mkdirat(directory, name, 0777) == 0 || errno == EEXIST;
}

/* With reftable, the file HEAD is only there for git to know the directory by. */
bool skeleton_make(int directory, struct git_format wanted, bool is_linked)
{
	if (!is_linked &&
	    (!have_directory(directory, "objects") || !have_directory(directory, "refs")))
		return false;
	if (!wanted.reftable)
		return have_file(directory, "HEAD", NEW_HEAD "\n");
	return have_directory(directory, "reftable") &&
	       have_file(directory, "reftable/tables.list", "") &&
	       have_file(directory, "HEAD", "ref: refs/heads/.invalid\n");
}

static bool cannot_copy(void)
{
	return git_fail("cannot copy its refs and index: %m");
}

bool mirror_make(int parent, const char *path, struct layers from, struct git_format wanted,
		 const char *borrowed)
{
	AUTO_CLOSE int mirror = open_making(parent, path);
	AUTO_FREE char *config = format_config(wanted);

	return (mirror >= 0 && git_state_copy(from, mirror) &&
		skeleton_make(mirror, wanted, false) && file_make(mirror, "config", config) &&
		have_directory(mirror, "objects/info") &&
		file_make(mirror, "objects/info/alternates", borrowed)) ||
	       cannot_copy();
}

bool mirror_make_linked(int parent, const char *path, struct layers from, struct git_format wanted)
{
	AUTO_CLOSE int mirror = open_making(parent, path);

	return (mirror >= 0 && git_state_copy(from, mirror) &&
		skeleton_make(mirror, wanted, true) && file_make(mirror, "commondir", "../..\n")) ||
	       cannot_copy();
}
