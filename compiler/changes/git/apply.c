/* Brings the chosen entries to the host. */
#include <fcntl.h>

#include "compiler/changes/git/repository.h"

bool checkout_move(const struct checkout *checkout, struct git_move move, struct git_record undo)
{
	return !json_object_size(move.to) ||
	       (undo_note_move(undo, &checkout->host, move, checkout->state[OF_HOST]) &&
		host_move(&checkout->host, move));
}

static struct git_move chosen_move(const struct checkout *checkout)
{
	struct git_move move = move_new();

	FOR_ENTRIES (entry, checkout->repository)
		if (entry->chosen && entry->checkout == checkout && entry->kind != ENTRY_LFS) {
			json_object_update(move.from, entry->move.from);
			json_object_update(move.to, entry->move.to);
		}
	return move;
}

/* The sandbox's config is to replace the one that was just written, and that is no conflict. */
static bool note_config(const struct checkout *checkout)
{
	AUTO_FREE char *path = format("%s/config", checkout->path);
	AUTO_CLOSE int own = host_open(checkout->host.own);
	struct base base = { .kind = BASE_KNOWN, .copy = -1 };

	return !git_made_entry(own, "config") ||
	       (version_read(own, "config", &base.version) &&
		ledger_add_base(checkout->repository->review->stage, path, &base)) ||
	       git_fail("cannot write to snug's store: %m; make room there");
}

static bool create(const struct checkout *checkout, struct git_record undo)
{
	AUTO_MOVE struct git_move move = chosen_move(checkout);

	return undo_note_move(undo, &checkout->host, move, checkout->state[OF_HOST]) &&
	       host_create(&checkout->host,
			   is_linked(checkout) ? "" : checkout->repository->shallow) &&
	       note_config(checkout);
}

static bool import(const struct git_repo *repository)
{
	AUTO_DRAFT struct draft tips = { 0 };

	draft_open(&tips);
	FOR_ENTRIES (entry, repository)
		if (entry->chosen && entry->kind != ENTRY_LFS)
			write_tips(tips.file, entry);
		else if (entry->chosen && !lfs_import(entry))
			return false;
	return !draft_bytes(&tips).length || objects_import(repository, draft_bytes(&tips));
}

/* A new directory has a HEAD already, since git knows it by that. */
static bool fill(const struct checkout *checkout, struct git_move move)
{
	json_auto_t *state = host_state(&checkout->host);

	state_put(move.from, "HEAD", state_value(state, "HEAD"));
	return state && host_move(&checkout->host, move);
}

static bool apply_repository(struct git_repo *repository, struct git_record undo)
{
	FOR_CHECKOUTS (checkout, repository)
		if (checkout->is_moving && !checkout->on_host && !create(checkout, undo))
			return false;
	if (!import(repository))
		return false;
	FOR_CHECKOUTS (checkout, repository) {
		AUTO_MOVE struct git_move move = chosen_move(checkout);

		if (checkout->on_host ? !checkout_move(checkout, move, undo)
				      : checkout->is_moving && !fill(checkout, move))
			return false;
	}
	FOR_ENTRIES (entry, repository)
		entry->applied = entry->chosen;
	return true;
}

bool git_changes_apply(struct git_changes *git, struct git_record undo)
{
	FOR_REPOSITORIES (repository, git)
		if (!apply_repository(repository, undo))
			return git_fail("%s: %s",
					git_shown(repository, repository->checkouts->host.own),
					git_failure());
	return true;
}
