/*
 * The files are laid out in a scratch work tree, with each .gitignore and .gitattributes that bears
 * on them, and git adds them from there. No config of the project's is read, so no filter runs.
 */
#include "compiler/changes/git/commit.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "executor/lib/util/entries.h"
#include "executor/lib/util/json.h"

#define MESSAGE "Keep what was left uncommitted in the sandbox"

struct committing {
	struct checkout *checkout;
	struct review *review;
	struct git_place place;
	struct layers view; /* the work tree as the sandbox sees it */
	int tree;
	json_t *tracked;     /* the parent's state */
	json_t *directories; /* by path: whether it belongs to this repository */
	json_t *paths;	     /* by path to commit: whether the sandbox has a file there */
};

static bool cannot_copy(const char *path)
{
	return git_fail("cannot copy %s to snug's store: %m", path);
}

static bool is_other_repository(const struct committing *c, const char *directory)
{
	AUTO_LAYERS struct layers inside = layers_enter(c->view, directory);
	AUTO_LAYERS struct layers dot_git = layers_enter(inside, ".git");
	AUTO_CLOSE int pointer = layers_open(inside, ".git");
	AUTO_FREE char *key = format(INDEX_PREFIX "%s", directory);

	return pointer >= 0 || dot_git.upper >= 0 || dot_git.lower >= 0 ||
	       after_prefix(state_value(c->tracked, key), GITLINK_MODE);
}

static bool is_ours(const struct committing *c, const char *path)
{
	for (const char *slash = path; (slash = strchr(slash + 1, '/'));) {
		AUTO_FREE char *directory = format("%.*s", (int)(slash - path), path);

		if (!member(c->directories, directory))
			bytes_put(c->directories, directory,
				  json_boolean(!is_other_repository(c, directory)));
		if (!flag(c->directories, directory))
			return false;
	}
	return true;
}

static bool is_tracked(const struct committing *c, const char *path)
{
	AUTO_FREE char *key = format(INDEX_PREFIX "%s", path);

	return member(c->tracked, key);
}

/* Below the work tree, or NULL. */
static const char *path_of(const struct committing *c, const struct change *change)
{
	size_t above = strlen(c->checkout->host.work_tree) - strlen(c->review->stage->root);
	AUTO_FREE char *whole = change_absolute(c->review, change);
	const char *rest = path_within(whole, c->checkout->host.work_tree);

	return rest && *rest && change->git == GIT_NONE ? change->path + above : NULL;
}

static bool is_file(mode_t mode)
{
	return S_ISREG(mode) || S_ISLNK(mode);
}

/* A file that the sandbox committed and then put back as it was is no staged change. */
static void add_restored(const struct committing *c, const char *path)
{
	AUTO_CLOSE int file = layers_open(c->view, path);
	struct stat status;

	if (file < 0 && fstatat(c->view.lower, path, &status, AT_SYMLINK_NOFOLLOW) < 0 &&
	    errno == ENOENT)
		bytes_put(c->paths, path, json_false());
	else if (file >= 0 && fstat(file, &status) == 0 &&
		 !is_later(status.st_ctim, c->review->stage->first_began))
		bytes_put(c->paths, path, json_true());
}

static void find_paths(const struct committing *c)
{
	const struct entry *index = c->checkout->index;
	const char *key, *path;
	json_t *unused;

	json_object_foreach (index ? index->move.to : NULL, key, unused)
		if (c->review->top->chosen && is_ours(c, after_prefix(key, INDEX_PREFIX)))
			add_restored(c, after_prefix(key, INDEX_PREFIX));
	for (const struct change *change = c->review->top; change; change = change_next(change)) {
		if (!change->differs || !(path = path_of(c, change)))
			continue;
		json_object_del(c->paths, path);
		if (change->chosen && is_ours(c, path) &&
		    (is_file(change->staged.mode) ||
		     (is_tracked(c, path) && !is_other_repository(c, path))))
			bytes_put(c->paths, path, json_boolean(is_file(change->staged.mode)));
	}
}

static bool copy_rules(const struct committing *c, const char *directory)
{
	static const char *const names[] = { ".gitattributes", ".gitignore" };

	for (size_t i = 0; i < ARRAY_LEN(names); i++) {
		AUTO_FREE char *path = format("%s%s%s", directory, *directory ? "/" : "", names[i]);

		if (!layers_copy(c->view, path, c->tree, LAYERS_COPY))
			return cannot_copy(path);
	}
	return true;
}

static bool copy_excludes(const struct committing *c)
{
	const struct git_repo *repository = c->checkout->repository;
	AUTO_LAYERS struct layers own = checkout_layers(repository->checkouts);
	AUTO_LAYERS struct layers mirror = mirror_layers(repository->checkouts, OF_HOST);
	struct git_place host = hosts_place(&c->checkout->host);
	AUTO_FREE char *file =
		git_line(&host, GIT_ARGS("config", "--path", "core.excludesFile"), NO_INPUT);

	return (layers_copy(own, "info/exclude", mirror.upper, LAYERS_COPY) ||
		cannot_copy("info/exclude")) &&
	       (!file || git_run(&c->place, GIT_ARGS("config", "--", "core.excludesFile", file),
				 NO_INPUT, NULL));
}

/* "./" keeps git from reading a name that starts with a colon as a pattern. */
static int ask_about_files(const struct committing *c, const char *const args[],
			   struct bytes *answer)
{
	AUTO_DRAFT struct draft names = { 0 };
	const char *path;
	json_t *exists;

	draft_open(&names);
	json_object_foreach (c->paths, path, exists)
		if (json_is_true(exists))
			fprintf(names.file, "./%s%c", path, '\0');
	return git_status(&c->place, args, draft_bytes(&names), answer);
}

static bool leave_ignored(const struct committing *c)
{
	const struct entry *index = c->checkout->index;
	AUTO_BYTES struct bytes names = { 0 };
	const char *name;

	if (ask_about_files(c, GIT_ARGS("check-ignore", "-z", "--stdin"), &names) > 1)
		return false;
	for (size_t at = 0; (name = next_field(names, &at, '\0'));) {
		AUTO_FREE char *key = format(INDEX_PREFIX "%s", name + strlen("./"));

		if (!index || !*state_value(index->move.to, key))
			json_object_del(c->paths, name + strlen("./"));
	}
	return true;
}

/* Each answer is a path, the attribute's name and its value. */
static bool leave_filtered(const struct committing *c)
{
	AUTO_BYTES struct bytes fields = { 0 };
	const char *name, *value;

	if (ask_about_files(c, GIT_ARGS("check-attr", "-z", "--stdin", "filter"), &fields) != 0)
		return false;
	for (size_t at = 0; (name = next_field(fields, &at, '\0')) &&
			    next_field(fields, &at, '\0') &&
			    (value = next_field(fields, &at, '\0'));) {
		if (strcmp(value, "unspecified") == 0 || strcmp(value, "unset") == 0)
			continue;
		warning("%s still waits: it needs git's filter %s, which snug does not run; only what a "
			"run has committed of it is on the branch",
			name + strlen("./"), value);
		json_object_del(c->paths, name + strlen("./"));
	}
	return true;
}

static bool apply_rules(const struct committing *c)
{
	const char *directory;
	json_t *ours;

	json_object_foreach (c->directories, directory, ours)
		if (json_is_true(ours) && !copy_rules(c, directory))
			return false;
	return copy_rules(c, "") && copy_excludes(c) && leave_ignored(c) && leave_filtered(c);
}

static bool copy_file(const struct committing *c, const char *path)
{
	const char *name = basename(path);
	AUTO_FREE char *above = format("%.*s", name > path ? (int)(name - path - 1) : 0, path);
	AUTO_LAYERS struct layers from = layers_enter(c->view, above);
	AUTO_FREE char *target = link_read(from.upper, name);
	AUTO_CLOSE int to = open_making(c->tree, above);

	return (to >= 0 && tree_remove(to, name) &&
		(target ? symlinkat(target, to, name) == 0
			: layers_copy(from, name, to, LAYERS_COPY))) ||
	       cannot_copy(path);
}

static bool fill_index(const struct committing *c)
{
	json_auto_t *removed = json_object(), *result = NULL;
	const char *path;
	json_t *exists;

	json_object_foreach (c->paths, path, exists) {
		AUTO_FREE char *key = format(INDEX_PREFIX "%s", path);

		if (!json_is_true(exists))
			state_put(removed, key, "");
		else if (!copy_file(c, path))
			return false;
	}
	if (!move_index(&c->place, removed) ||
	    ask_about_files(c, GIT_ARGS("update-index", "--add", "--replace", "-z", "--stdin"),
			    NULL) != 0 ||
	    !(result = state_read(&c->place, true)))
		return false;
	json_object_foreach (c->paths, path, exists) {
		AUTO_FREE char *key = format(INDEX_PREFIX "%s", path);

		if (json_is_true(exists) && !member(result, key))
			return git_fail("git refuses the path %s; discard it", path);
	}
	return true;
}

/* A directory is done once all that changed in it is. */
static bool mark_done(const struct committing *c, struct change *change)
{
	const char *path = path_of(c, change);
	bool below = true, any = false;

	FOR_CHILDREN (child, change) {
		below = mark_done(c, child) && below;
		any = any || child->done;
	}
	change->done = path && change->chosen && below &&
		       (member(c->paths, path) || (any && !is_file(change->staged.mode)));
	return change->done || (below && !change->differs);
}

static const char *write_commit(const struct committing *c, const char *parent)
{
	const struct git_repo *repository = c->checkout->repository;
	struct git_place host = hosts_place(&c->checkout->host);
	const char *old_name =
		*parent ? KEEP(repository, "%s^{tree}", parent) : empty_tree(&c->place);
	AUTO_FREE char *tree = git_line(&c->place, GIT_ARGS("write-tree"), NO_INPUT);
	AUTO_FREE char *old =
		tree ? git_line(&c->place, GIT_ARGS("rev-parse", old_name), NO_INPUT) : NULL;
	AUTO_FREE char *who = NULL, *content = NULL, *id = NULL;

	if (!old || strcmp(old, tree) == 0)
		return old ? parent : NULL;
	who = git_line(&host, GIT_ARGS("var", "GIT_COMMITTER_IDENT"), NO_INPUT);
	if (!who) {
		git_fail(
			"git does not know who you are; set user.name and user.email with `git config`");
		return NULL;
	}
	content = format("tree %s\n%s%s%sauthor %s\ncommitter %s\n\n" MESSAGE "\n", tree,
			 *parent ? "parent " : "", parent, *parent ? "\n" : "", who, who);
	id = git_line(&c->place, GIT_ARGS("hash-object", "-t", "commit", "-w", "--stdin"),
		      (struct bytes){ content, strlen(content) });
	return id ? KEEP(repository, "%s", id) : NULL;
}

const char *commit_files(struct checkout *checkout, const char *parent)
{
	struct git_repo *repository = checkout->repository;
	struct review *review = review_holding(repository->git, checkout->host.work_tree);
	const char *rest = path_within(checkout->host.work_tree, review->stage->root);
	AUTO_LAYERS struct layers view =
		layers_enter(stage_layers(review->stage), rest + (*rest == '/'));
	AUTO_CLOSE int tree = open_making(repository->scratch.fd, "tree");
	json_auto_t *tracked = state_of_commit(checked(repository), parent);
	json_auto_t *directories = json_object(), *paths = json_object();
	struct committing c = { checkout, review, { 0 }, view, tree, tracked, directories, paths };

	if (!tracked || !place_with_index(checkout, parent, &c.place))
		return NULL;
	c.place.work_tree = KEEP(repository, "%s/tree", repository->scratch.path);
	find_paths(&c);
	if (!apply_rules(&c) || !fill_index(&c))
		return NULL;
	mark_done(&c, review->top);
	return write_commit(&c, parent);
}
