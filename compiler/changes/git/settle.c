/*
 * Takes entries out of a stage. While others are left, the base takes the sandbox's value for what
 * was applied, and the sandbox takes the base's for what was discarded.
 */
#include <fcntl.h>

#include "compiler/changes/git/repository.h"
#include "executor/lib/store/gitdir.h"
#include "executor/lib/util/entries.h"
#include "executor/lib/util/json.h"

static bool cannot_write(void)
{
	return git_fail("cannot write to snug's store: %m; make room there");
}

static void mark_data(struct change *directory, bool done)
{
	FOR_CHILDREN (c, directory)
		if (c->git == GIT_DATA)
			c->done = done;
		else if (c->git != GIT_TOP)
			mark_data(c, done);
}

static bool let_go(const struct checkout *checkout, struct git_record undo)
{
	const struct stage *stage = checkout->repository->review->stage;
	AUTO_CLOSE int step = undo_take_staged(undo, stage, checkout->path, false);

	mark_data(checkout->top, true);
	return step >= 0 && undo_note_staged(step, stage, checkout->path);
}

/* The keys in which the base and the sandbox differ, from the first to the second. */
static struct git_move all_moved(const struct checkout *checkout)
{
	json_t *base = checkout->state[OF_BASE], *staged = checkout->state[OF_SANDBOX], *unused;
	struct git_move move = move_new();
	const char *key;

	json_object_foreach (base, key, unused)
		if (!member(staged, key))
			move_add(move, key, state_value(base, key), "");
	json_object_foreach (staged, key, unused)
		if (state_key_differs(base, staged, key))
			move_add(move, key, state_value(base, key), state_value(staged, key));
	return move;
}

static bool move_mirror(const struct git_place *place, struct git_move move)
{
	return move_refs(place, move) && move_index(place, move.to);
}

static bool move_mirrors(const struct checkout *checkout)
{
	AUTO_MOVE struct git_move forward = all_moved(checkout), back = move_new();
	const char *key;
	json_t *value;

	FOR_ENTRIES (entry, checkout->repository) {
		if (entry->checkout != checkout || entry->applied || entry->kind == ENTRY_LFS)
			continue;
		json_object_foreach (entry->move.to, key, value) {
			if (entry->chosen)
				move_add(back, key, json_string_value(value),
					 state_value(checkout->state[OF_BASE], key));
			json_object_del(forward.to, key);
		}
	}
	return move_mirror(&checkout->place[OF_BASE], forward) &&
	       move_mirror(&checkout->place[OF_SANDBOX], back);
}

static bool refreeze(const struct checkout *checkout, struct git_record undo)
{
	const struct stage *stage = checkout->repository->review->stage;
	AUTO_LAYERS struct layers base = mirror_layers(checkout, OF_BASE);
	AUTO_LAYERS struct layers staged = mirror_layers(checkout, OF_SANDBOX);
	AUTO_CLOSE int step = undo_take_staged(undo, stage, checkout->path, true);

	return step >= 0 &&
	       (git_freeze_as(stage, checkout->path, base.upper, staged.upper) || cannot_write()) &&
	       undo_note_staged(step, stage, checkout->path);
}

/* A worktree that the host lacks is either discarded whole, or has no base yet. */
static bool settle_part(const struct checkout *checkout, struct git_record undo)
{
	const struct entry *head = checkout->head;

	if (!checkout->on_host && head && !head->applied)
		return !head->chosen || let_go(checkout, undo);
	return move_mirrors(checkout) && refreeze(checkout, undo);
}

static void settle_lfs(const struct git_repo *repository)
{
	FOR_ENTRIES (entry, repository)
		FOR_CHILDREN (c, entry->checkout->top)
			if (entry->kind == ENTRY_LFS && entry->chosen && !entry->applied &&
			    c->git == GIT_DATA && after_prefix(c->name, entry->name))
				c->done = true;
}

static bool settle_repository(const struct git_repo *repository, struct git_record undo)
{
	bool any = !repository->entries && repository->is_meant, all = true;

	FOR_ENTRIES (entry, repository) {
		any = any || entry->chosen;
		all = all && entry->chosen;
	}
	FOR_CHECKOUTS (checkout, repository) {
		if (!checkout->top)
			continue;
		mark_data(checkout->top, false);
		if (any && !(all ? let_go(checkout, undo) : settle_part(checkout, undo)))
			return false;
	}
	settle_lfs(repository);
	return true;
}

bool git_changes_settle(struct git_changes *git, struct git_record undo)
{
	FOR_REPOSITORIES (repository, git)
		if (!settle_repository(repository, undo))
			return git_fail("%s: %s",
					git_shown(repository, repository->checkouts->host.own),
					git_failure());
	return true;
}
