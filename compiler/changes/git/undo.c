/*
 * The git part of a record is a directory for each step, git/0 and so on. Its file `about` is
 * written last, so a step without one was never begun.
 *
 *	from, to	a move on the host
 *	base, state	what a stage had
 *	taken		there while all of those two has left the stage
 *	after		what the stage got in their place
 */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "compiler/changes/git/host.h"
#include "executor/lib/store/gitdir.h"
#include "executor/lib/util/entries.h"
#include "executor/lib/util/json.h"

struct git_step {
	int directory;
	json_t *about;
	char *store, *own, *common, *work_tree;
	struct host_directory host;
	struct git_move move;
};

typedef bool step_function(const struct git_step *step);

static bool cannot_write(void)
{
	return git_fail("cannot write to snug's store: %m; make room there");
}

static int open_step(struct git_record undo, size_t number)
{
	AUTO_FREE char *path = format("%s/git/%zu", undo.path, number);

	return open(path, DIRECTORY_FLAGS);
}

static size_t count_steps(struct git_record undo)
{
	for (size_t count = 0;; count++) {
		AUTO_CLOSE int step = open_step(undo, count);

		if (step < 0)
			return count;
	}
}

static int add_step(struct git_record undo)
{
	AUTO_FREE char *path = format("%s/git/%zu", undo.path, count_steps(undo));
	int step = make_directories(path) ? open(path, DIRECTORY_FLAGS) : -1;

	if (step < 0)
		cannot_write();
	return step;
}

static void put_flag(json_t *about, const char *key, bool value)
{
	if (value)
		state_put(about, key, "yes");
}

bool undo_note_move(struct git_record undo, const struct host_directory *host, struct git_move move,
		    const json_t *before)
{
	AUTO_CLOSE int step = add_step(undo);
	json_auto_t *about = json_object();

	state_put(about, "stage", basename(host->store));
	state_put(about, "target", undo.target);
	state_put(about, "own", host->own);
	state_put(about, "common", host->common);
	state_put(about, "work tree", host->work_tree);
	state_put(about, "branch", state_branch(before));
	put_flag(about, "sha256", host->format.sha256);
	put_flag(about, "reftable", host->format.reftable);
	put_flag(about, "creates", !member(before, "HEAD"));
	return step >= 0 && state_save(step, "from", move.from) &&
	       state_save(step, "to", move.to) && state_save(step, "about", about);
}

static int open_upper(int store, const char *path)
{
	AUTO_FREE char *below = format("upper%s%s", *path ? "/" : "", path);

	return layers_enter(layers_plain(store), below).upper;
}

static bool take_staged(int step, int store, const char *path, bool with_state)
{
	AUTO_FREE char *base = git_base_name(path, "");
	AUTO_CLOSE int upper = open_upper(store, path), kept = open_making(step, "state");

	return kept >= 0 && (!with_state || git_state_move(upper, kept)) &&
	       (renameat(store, base, step, "base") == 0 || errno == ENOENT) &&
	       file_make(step, "taken", "");
}

int undo_take_staged(struct git_record undo, const struct stage *stage, const char *path,
		     bool with_state)
{
	json_auto_t *about = json_object();
	int step = add_step(undo);

	state_put(about, "stage", basename(stage->store));
	state_put(about, "path", path);
	put_flag(about, "with state", with_state);
	if (step >= 0 &&
	    !(state_save(step, "about", about) &&
	      (take_staged(step, stage->directory, path, with_state) || cannot_write())))
		close_fd(&step);
	return step;
}

static json_t *frozen_state(int store, const char *path)
{
	AUTO_CLOSE int upper = open_upper(store, path);

	return git_is_frozen(store, path) ? git_state_read(layers_plain(upper)) : json_object();
}

bool undo_note_staged(int step, const struct stage *stage, const char *path)
{
	json_auto_t *after = frozen_state(stage->directory, path);

	return state_save(step, "after", after);
}

/* The project, and its workspace with it, may have moved since. */
static void step_load(struct git_step *step, struct git_record undo)
{
	const json_t *about = step->about;
	const char *old_target = state_value(about, "target");
	AUTO_FREE char *stage = format("../../staged/%s", state_value(about, "stage"));

	step->store = path_plain(undo.path, stage);
	if (!member(about, "own"))
		return;
	step->own = path_moved(state_value(about, "own"), old_target, undo.target);
	step->common = path_moved(state_value(about, "common"), old_target, undo.target);
	step->work_tree = path_moved(state_value(about, "work tree"), old_target, undo.target);
	step->host = (struct host_directory){
		.store = step->store,
		.own = step->own,
		.common = step->common,
		.work_tree = step->work_tree,
		.format = { member(about, "sha256"), member(about, "reftable") },
	};
	step->move = (struct git_move){ state_load(step->directory, "from"),
					state_load(step->directory, "to") };
}

static void step_close(struct git_step *step)
{
	close_fd(&step->directory);
	json_decref(step->about);
	move_free(&step->move);
	free(step->store);
	free(step->own);
	free(step->common);
	free(step->work_tree);
}

/* Goes backwards, and stops at a failure. Either function may be NULL. */
static bool visit_steps(struct git_record undo, step_function *on_host, step_function *in_stage)
{
	bool done = true;

	for (size_t number = count_steps(undo); done && number-- > 0;) {
		struct git_step step = { .directory = open_step(undo, number) };

		step.about = state_load(step.directory, "about");
		if (step.about) {
			step_function *visit = member(step.about, "own") ? on_host : in_stage;

			step_load(&step, undo);
			done = !visit || visit(&step);
		}
		step_close(&step);
	}
	return done;
}

static bool has_head(const struct git_step *step)
{
	AUTO_CLOSE int own = host_open(step->own);

	return faccessat(own, "HEAD", F_OK, AT_SYMLINK_NOFOLLOW) == 0;
}

/* A key that has neither of the move's values, or NULL. In a new repository, all keys count. */
static const char *moved_since(const struct git_step *step, json_t *now)
{
	const char *key, *branch = state_branch(now);
	json_t *unused;

	json_object_foreach (member(step->about, "creates") ? now : step->move.to, key, unused)
		if (state_key_differs(now, step->move.to, key) &&
		    state_key_differs(now, step->move.from, key) &&
		    !(member(step->about, "creates") && symbolic_target(state_value(now, key))))
			return key;
	/* The host has since checked out a branch that would move. */
	if (member(step->move.to, branch) &&
	    strcmp(branch, state_value(step->about, "branch")) != 0 &&
	    strcmp(branch, state_branch(step->move.to)) != 0)
		return "HEAD";
	return NULL;
}

static bool host_is_as_left(const struct git_step *step)
{
	json_auto_t *now = host_state(&step->host);
	const char *key = now ? moved_since(step, now) : NULL;

	if (key)
		return git_fail("%s/%s has changed since; put it back, and undo again", step->own,
				after_prefix(key, INDEX_PREFIX) ? "index" : key);
	return now;
}

static bool stage_is_as_left(const struct git_step *step)
{
	AUTO_CLOSE int store = open(step->store, DIRECTORY_FLAGS);
	json_auto_t *left = state_load(step->directory, "after");
	json_auto_t *now = frozen_state(store, state_value(step->about, "path"));

	return !left || json_equal(left, now) ||
	       git_fail("a later run has changed the refs or the index too");
}

bool git_can_undo(struct git_record undo)
{
	return visit_steps(undo, host_is_as_left, stage_is_as_left);
}

/* What the host has moved since a kill stays. */
static bool move_back(const struct git_step *step)
{
	bool creates = member(step->about, "creates");
	AUTO_MOVE struct git_move back = move_new();
	json_auto_t *now = NULL;
	const char *key;
	json_t *unused;

	if (!has_head(step))
		return !creates || host_remove(&step->host);
	host_unlock(&step->host);
	now = host_state(&step->host);
	if (!now)
		return false;
	if (creates)
		return moved_since(step, now) || host_remove(&step->host);
	json_object_foreach (step->move.to, key, unused)
		if (!state_key_differs(now, step->move.to, key))
			move_add(back, key, state_value(now, key),
				 state_value(step->move.from, key));
	return !json_object_size(back.to) || host_move(&step->host, back);
}

bool git_undo_host(struct git_record undo)
{
	return visit_steps(undo, move_back, NULL);
}

static bool put_back(const struct git_step *step)
{
	const char *path = state_value(step->about, "path");
	AUTO_CLOSE int store = open(step->store, DIRECTORY_FLAGS), upper = open_upper(store, path);
	AUTO_CLOSE int kept = openat(step->directory, "state", DIRECTORY_FLAGS);
	AUTO_CLOSE int bases = open_making(store, GIT_BASES);
	AUTO_FREE char *base = git_base_name(path, "");
	bool with_state = member(step->about, "with state");

	if (bases < 0)
		return cannot_write();
	if (faccessat(step->directory, "taken", F_OK, 0) == 0 &&
	    (!tree_remove(store, base) || (with_state && !git_state_remove(upper)) ||
	     unlinkat(step->directory, "taken", 0) < 0))
		return cannot_write();
	return ((!with_state || kept < 0 || git_state_move(kept, upper)) &&
		(renameat(step->directory, "base", store, base) == 0 || errno == ENOENT)) ||
	       cannot_write();
}

bool git_undo_staged(struct git_record undo)
{
	return visit_steps(undo, NULL, put_back);
}
