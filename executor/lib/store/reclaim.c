#include "executor/lib/store/reclaim.h"

#include <errno.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "executor/lib/host/hostprog.h"
#include "executor/lib/host/subids.h"
#include "executor/lib/store/stage.h"
#include "executor/lib/util/entries.h"
#include "executor/lib/util/json.h"

#define CONTAINERS_MARK "containers"
/* What lies deeper is never applied, and tree_remove_all removes it whoever owns it. */
enum { MAX_DEPTH = 2 * STAGE_MAX_DEPTH };

struct walk {
	bool takes; /* it changes owners, and does not only look */
	uid_t owner;
	json_t *names_seen; /* by inode, for the files that have several */
	bool found;	    /* a file of another owner; with `takes`, one that was taken */
	bool closed;	    /* a directory could not be listed */
};

/* A file that also has a name outside the tree is not the store's to change. */
static bool is_last_name(struct walk *walk, const struct stat *status)
{
	AUTO_FREE char *inode = format("%ju", (uintmax_t)status->st_ino);
	json_int_t seen = number(walk->names_seen, inode) + 1;

	if (S_ISDIR(status->st_mode) || status->st_nlink == 1)
		return true;
	bytes_put(walk->names_seen, inode, json_integer(seen));
	return (nlink_t)seen == status->st_nlink;
}

/* With the new owner, the kernel takes a program's setuid and setgid bits and its capabilities. */
static void visit(struct walk *walk, int parent, const char *name, int depth)
{
	AUTO_CLOSE int directory = -1;
	json_auto_t *entries = NULL;
	struct stat status;
	json_t *type;

	if (fstatat(parent, name, &status, AT_SYMLINK_NOFOLLOW) < 0)
		return;
	if (status.st_uid != walk->owner && is_last_name(walk, &status))
		walk->found |= !walk->takes || fchownat(parent, name, walk->owner, getegid(),
							AT_SYMLINK_NOFOLLOW) == 0;
	if (!S_ISDIR(status.st_mode) || depth == MAX_DEPTH)
		return;
	directory = openat(parent, name, DIRECTORY_FLAGS);
	entries = directory_entries(directory);
	walk->closed |= !entries;
	json_object_foreach (entries, name, type)
		visit(walk, directory, name, depth + 1);
}

/* Root has no containers. */
static struct walk walk_tree(int parent, const char *name, bool takes)
{
	json_auto_t *names_seen = json_object();
	struct walk walk = { .takes = takes, .names_seen = names_seen };
	struct stat status;

	if ((takes || geteuid() != 0) && fstat(parent, &status) == 0) {
		walk.owner = status.st_uid;
		visit(&walk, parent, name, 0);
	}
	walk.names_seen = NULL;
	return walk;
}

static bool take_all(int parent, const char *name)
{
	return walk_tree(parent, name, true).found;
}

/* Returns what `work` does. No process can leave a user namespace, so a child enters it. */
static bool with_subordinate_ids(bool (*work)(int, const char *), int parent, const char *name)
{
	pid_t caller = getpid(), child = fork();

	if (child < 0)
		die("cannot start a process: %m; check `ulimit -u`");
	if (child > 0)
		return host_program_wait(child) == 0;
	if (prctl(PR_SET_PDEATHSIG, SIGKILL) < 0 || getppid() != caller)
		_exit(EXIT_REFUSED);
	free(subids_enter());
	_exit(work(parent, name) ? 0 : 1);
}

bool reclaim_is_needed(int parent, const char *name)
{
	struct walk walk = walk_tree(parent, name, false);

	return walk.found || walk.closed;
}

void reclaim(int parent, const char *name, const char *shown)
{
	bool took;

	if (!reclaim_is_needed(parent, name))
		return;
	took = with_subordinate_ids(take_all, parent, name);
	if (walk_tree(parent, name, false).found)
		die("cannot give you the files that a container's users own in %s; nothing is lost, "
		    "and `snugc doctor` checks your subordinate ids",
		    shown);
	if (took)
		warning("the files that a container's users owned in %s are now yours", shown);
}

/* Version 0.1.0 left no mark, and no run can start on a top that is another's. */
void layer_reclaim(int layer, const char *shown)
{
	struct stat top;

	if (faccessat(layer, CONTAINERS_MARK, F_OK, 0) == 0 ||
	    (fstatat(layer, "upper", &top, AT_SYMLINK_NOFOLLOW) == 0 && top.st_uid != geteuid()))
		reclaim(layer, "upper", shown);
}

void layer_mark(int layer, const char *path, const json_t *plan)
{
	if (!member(plan, "engine"))
		unlinkat(layer, CONTAINERS_MARK, 0);
	else if (mknodat(layer, CONTAINERS_MARK, S_IFREG | 0600, 0) < 0 && errno != EEXIST)
		die("cannot write in %s: %m; make room there, or set XDG_DATA_HOME", path);
}

bool tree_remove_all(int parent, const char *name)
{
	if (tree_remove(parent, name))
		return true;
	if (errno != EACCES && errno != EPERM)
		return false;
	/* If the child fails, the second try sets errno. */
	return with_subordinate_ids(tree_remove, parent, name) || tree_remove(parent, name);
}
