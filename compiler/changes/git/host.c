#include "compiler/changes/git/host.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include "executor/lib/host/links.h"
#include "executor/lib/store/gitdir.h"
#include "executor/lib/util/entries.h"

#define INDEX_LOCK "index.lock"
#define NEW_INDEX "index.snug"
/* snug's lock is a link to this name, so it is never taken for one that git holds. */
#define LOCK_MARK "held by snug"
enum { LOCK_TRIES = 100, LOCK_PAUSE_MICROSECONDS = 20000 };

/* The host's directory as it was at one moment. */
struct snapshot {
	struct scratch scratch;
	char *path;
	struct git_place place;
};

static void snapshot_close(struct snapshot *snapshot)
{
	scratch_close(&snapshot->scratch);
	free(snapshot->path);
}
#define AUTO_SNAPSHOT __attribute__((cleanup(snapshot_close)))

static bool is_linked(const struct host_directory *host)
{
	return strcmp(host->own, host->common) != 0;
}

int host_open(const char *path)
{
	AUTO_CLOSE int found = open_without_links(AT_FDCWD, path, 0);

	return found < 0 ? -1 : openat(found, ".", DIRECTORY_FLAGS);
}

struct git_place hosts_place(const struct host_directory *host)
{
	return (struct git_place){ host->own, .work_tree = "/", .is_hosts = true };
}

static bool cannot(const char *what, const struct host_directory *host)
{
	return git_fail("cannot %s %s: %m", what, host->own);
}

static bool snapshot_take(struct snapshot *snapshot, const struct host_directory *host)
{
	AUTO_CLOSE int common = host_open(host->common), own = host_open(host->own);
	AUTO_FREE char *objects = format("%s/objects\n", host->common);
	const char *path = is_linked(host) ? "mirror/worktrees/own" : "mirror";

	if (common < 0 || own < 0) {
		cannot("open", host);
		return false;
	}
	if (!scratch_open(&snapshot->scratch, host->store))
		return false;
	snapshot->path = format("%s/%s", snapshot->scratch.path, path);
	snapshot->place = (struct git_place){ snapshot->path, .sha256 = host->format.sha256 };
	return mirror_make(snapshot->scratch.fd, "mirror", layers_plain(common), host->format,
			   objects) &&
	       (!is_linked(host) ||
		mirror_make_linked(snapshot->scratch.fd, path, layers_plain(own), host->format));
}

json_t *host_state(const struct host_directory *host)
{
	AUTO_SNAPSHOT struct snapshot snapshot = { 0 };

	return snapshot_take(&snapshot, host) ? state_read(&snapshot.place, is_linked(host)) : NULL;
}

/* The first key with this prefix that has another value than `expected` gives, or NULL. */
static const char *first_unexpected(const json_t *state, json_t *expected, const char *prefix)
{
	const char *key;
	json_t *unused;

	json_object_foreach (expected, key, unused)
		if (after_prefix(key, prefix) && !states_agree(state, expected, key))
			return key;
	return NULL;
}

/*
 * git works on the mirror's index, because the host's config could make it run a filter. With the
 * work tree it notes the files' times, and sees which of them are too recent to be trusted.
 */
static bool write_new_index(const struct host_directory *host, struct snapshot *snapshot, int own,
			    json_t *to)
{
	AUTO_CLOSE int mirror = open(snapshot->path, DIRECTORY_FLAGS);
	AUTO_CLOSE int tree = *host->work_tree ? host_open(host->work_tree) : -1;
	struct git_place place = snapshot->place;
	json_auto_t *result = NULL;
	const char *refused;
	struct stat old;

	place.work_tree = tree >= 0 ? host->work_tree : NULL;
	if (!move_index(&place, to) || !(result = state_read(&snapshot->place, true)))
		return false;
	refused = first_unexpected(result, to, INDEX_PREFIX);
	if (refused)
		return git_fail("git refuses %s in an index", after_prefix(refused, INDEX_PREFIX));
	if (place.work_tree)
		git_run(&place,
			GIT_ARGS("update-index", "-q", "--unmerged", "--ignore-submodules",
				 "--refresh"),
			NO_INPUT, NULL);
	if (!file_copy(mirror, "index", own, NEW_INDEX) || !file_sync(own, NEW_INDEX))
		return cannot("write the index in", host);
	if (fstatat(own, "index", &old, AT_SYMLINK_NOFOLLOW) == 0 && S_ISREG(old.st_mode) &&
	    fchmodat(own, NEW_INDEX, old.st_mode & 0777, AT_SYMLINK_NOFOLLOW) < 0)
		return cannot("write the index in", host);
	return true;
}

static bool move_locked(const struct host_directory *host, int own, struct git_move move)
{
	struct git_place place = hosts_place(host);
	AUTO_SNAPSHOT struct snapshot snapshot = { 0 };
	json_auto_t *now = NULL;
	const char *moved;

	if (!snapshot_take(&snapshot, host) ||
	    !(now = state_read(&snapshot.place, is_linked(host))))
		return false;
	moved = first_unexpected(now, move.from, "");
	if (moved)
		return git_fail("the host has just changed %s; try again", moved);
	if (!move_has_index(move))
		return move_refs(&place, move);
	return write_new_index(host, &snapshot, own, move.to) && move_refs(&place, move) &&
	       (renameat(own, NEW_INDEX, own, "index") == 0 ||
		cannot("replace the index in", host));
}

/* The caller has the flock on `own`, so no other snug is at work there. */
static void remove_own_lock(int own)
{
	AUTO_FREE char *mark = link_read(own, INDEX_LOCK);

	if (!mark || strcmp(mark, LOCK_MARK) != 0)
		return;
	unlinkat(own, NEW_INDEX, 0);
	unlinkat(own, INDEX_LOCK, 0);
}

static bool lock_index(const struct host_directory *host, int own)
{
	remove_own_lock(own);
	for (int tries = 1; symlinkat(LOCK_MARK, own, INDEX_LOCK) < 0; tries++) {
		if (errno != EEXIST)
			return cannot("lock the index in", host);
		if (tries == LOCK_TRIES)
			return git_fail("%s/" INDEX_LOCK
					" exists; wait for the git that made it, or "
					"remove it if none runs",
					host->own);
		usleep(LOCK_PAUSE_MICROSECONDS);
	}
	return true;
}

bool host_move(const struct host_directory *host, struct git_move move)
{
	AUTO_CLOSE int own = host_open(host->own);
	bool moved;

	if (own < 0 || flock(own, LOCK_EX) < 0)
		return cannot("lock", host);
	if (move_has_index(move) && !lock_index(host, own))
		return false;
	moved = move_locked(host, own, move);
	remove_own_lock(own);
	return moved;
}

void host_unlock(const struct host_directory *host)
{
	AUTO_CLOSE int own = host_open(host->own);

	if (own >= 0 && flock(own, LOCK_EX) == 0)
		remove_own_lock(own);
}

/* git needs no config for the usual formats, and the sandbox's own may yet be named. */
bool host_create(const struct host_directory *host, const char *shallow)
{
	AUTO_CLOSE int own = host_open(host->own);
	AUTO_FREE char *config = format_config(host->format);
	bool needs_config = !is_linked(host) && (host->format.sha256 || host->format.reftable);

	return (own >= 0 &&
		(!needs_config || file_make(own, "config", config) || errno == EEXIST) &&
		(!*shallow || file_make(own, "shallow", shallow)) &&
		skeleton_make(own, host->format, is_linked(host))) ||
	       cannot("make the repository", host);
}

bool git_made_entry(int directory, const char *name)
{
	static const struct git_format unusual[] = { { true, false },
						     { false, true },
						     { true, true } };
	AUTO_FREE char *content = NULL;
	size_t length;

	if (strcmp(name, "config") != 0)
		return is_git_data(name);
	content = layers_read(layers_plain(directory), name, PATH_MAX, &length);
	for (size_t i = 0; content && i < ARRAY_LEN(unusual); i++) {
		AUTO_FREE char *made = format_config(unusual[i]);

		if (strcmp(content, made) == 0)
			return true;
	}
	return false;
}

bool host_remove(const struct host_directory *host)
{
	AUTO_CLOSE int own = host_open(host->own);
	json_auto_t *entries = directory_entries(own);
	const char *name;
	json_t *unused;

	if (!entries)
		return errno == ENOENT || cannot("list", host);
	/* Without its HEAD, a half-removed directory is no repository. */
	unlinkat(own, "HEAD", 0);
	json_object_foreach (entries, name, unused)
		if (git_made_entry(own, name) && !tree_remove(own, name))
			return cannot("remove the repository", host);
	return true;
}
