/*
 * Which entries are chosen. A checkout's HEAD, its index, the branch that the host has checked out
 * there, and the files whose index entries change, are its members. They move together.
 */
#include <string.h>

#include "compiler/changes/git/repository.h"
#include "executor/lib/store/gitdir.h"
#include "executor/lib/util/entries.h"
#include "executor/lib/util/json.h"

struct file {
	struct review *review;
	struct change *change;
};

bool is_named_path(const struct git_repo *repository, const char *path)
{
	if (!member(repository->review->paths, path))
		return false;
	bytes_put(repository->review->matched, path, json_true());
	return true;
}

/* To name a held ref, .git/refs is enough. Naming .git is not. */
void entries_choose(struct git_repo *repository)
{
	const struct review *review = repository->review;
	const char *path;
	json_t *unused;

	FOR_ENTRIES (entry, repository) {
		entry->chosen = json_object_size(review->paths) == 0;
		json_object_foreach (review->paths, path, unused)
			if (path_within(entry->path, path)) {
				entry->chosen = is_named_path(repository, path);
				entry->named |= strlen(path) > strlen(entry->checkout->host.own);
			}
	}
}

bool is_member(const struct checkout *checkout, const struct entry *entry)
{
	return entry == checkout->head || entry == checkout->index ||
	       (entry->kind == ENTRY_WHOLE && !is_linked(checkout)) ||
	       (entry->kind == ENTRY_REF &&
		strcmp(entry->name, state_branch(checkout->state[OF_HOST])) == 0 &&
		is_bound(checkout));
}

/* Nothing can go into a repository before that is made. */
static bool needs(const struct entry *entry, const struct checkout *checkout)
{
	return is_member(checkout, entry) || (!checkout->on_host && !is_linked(checkout));
}

static bool is_needed(const struct checkout *checkout, const struct entry *entry)
{
	return is_member(checkout, entry) ||
	       (entry->kind == ENTRY_REF &&
		strcmp(entry->name, state_branch(checkout->state[OF_SANDBOX])) == 0);
}

static bool is_wanted(const struct checkout *checkout)
{
	FOR_ENTRIES (entry, checkout->repository)
		if (entry->chosen && needs(entry, checkout))
			return true;
	return false;
}

/* If the repository cannot be read, any of its files may belong to a commit. */
static bool is_member_file(const struct checkout *checkout, struct file file)
{
	const struct change *c = file.change;
	const struct entry *first = checkout->repository->entries;
	AUTO_FREE char *path = change_absolute(file.review, c), *key = NULL;
	const char *rest =
		*checkout->host.work_tree ? path_within(path, checkout->host.work_tree) : NULL;

	if (c == checkout->top)
		return !checkout->on_host;
	if (c->parent && c->parent == checkout->top)
		return is_git_progress(c->name) ||
		       (!checkout->on_host && is_linked(checkout) && c->git != GIT_DATA);
	if (!rest || !*rest || c->git != GIT_NONE)
		return false;
	if (first->kind == ENTRY_WHOLE)
		return checkout->on_host;
	key = format(INDEX_PREFIX "%s", rest + 1);
	return checkout->index && member(checkout->index->move.to, key) &&
	       !(S_ISDIR(c->staged.mode) && S_ISDIR(c->host.mode));
}

/* The next file of the checkout that differs. Start with { 0 }. */
static bool next_file(const struct checkout *checkout, struct file *file)
{
	const struct git_changes *git = checkout->repository->git;

	do {
		file->change = file->change ? change_next(file->change) : NULL;
		if (!file->change) {
			file->review = file->review ? file->review + 1 : git->reviews;
			if (file->review == git->reviews + git->count)
				return false;
			file->change = file->review->top;
		}
	} while (!file->change->differs || !is_member_file(checkout, *file));
	return true;
}

static void choose_members(const struct checkout *checkout)
{
	FOR_ENTRIES (entry, checkout->repository)
		entry->chosen = entry->chosen || is_needed(checkout, entry);
	if (checkout->repository->entries->kind == ENTRY_WHOLE)
		return;
	for (struct file file = { 0 }; next_file(checkout, &file);)
		file.change->chosen = true;
}

static bool any_chosen(const struct git_repo *repository)
{
	FOR_ENTRIES (entry, repository)
		if (entry->chosen)
			return true;
	return false;
}

void git_changes_choose(struct git_changes *git)
{
	FOR_REPOSITORIES (repository, git) {
		FOR_CHECKOUTS (checkout, repository)
			if (is_wanted(checkout))
				choose_members(checkout);
		FOR_ENTRIES (entry, repository)
			if (entry->kind == ENTRY_LFS)
				entry->chosen = any_chosen(repository);
		FOR_CHECKOUTS (checkout, repository)
			checkout->is_moving = is_wanted(checkout);
	}
}

/* Whoever names the branch or the HEAD that the host has moved too, means its index as well. */
static bool is_conflict_named(const struct entry *entry)
{
	if (entry->kind == ENTRY_INDEX)
		FOR_ENTRIES (other, entry->checkout->repository)
			if (other->named && other->conflict && is_member(entry->checkout, other))
				return true;
	return entry->named;
}

static bool may_apply(const struct entry *entry)
{
	const struct git_repo *repository = entry->checkout->repository;
	const char *shown = git_shown(repository, entry->path);
	bool is_conflict = entry->conflict && !is_conflict_named(entry);

	if (entry->trouble)
		warning("%s is not applied: %s; mend that in a run, or discard it", shown,
			entry->trouble);
	else if (is_conflict)
		warning("%s is held back: %s; name it to take the sandbox's, or keep both with "
			"`snugc changes apply --branch NAME`",
			shown, entry->conflict);
	else if (entry->held && !entry->named)
		warning("%s is held back: %s; read it with `snugc changes diff`, and name it to "
			"apply it",
			shown, entry->held);
	else
		return true;
	repository->review->incomplete |= entry->trouble || is_conflict;
	return false;
}

/* The path of a member that stays, or NULL. */
static const char *find_obstacle(const struct checkout *checkout)
{
	const struct git_repo *repository = checkout->repository;

	FOR_ENTRIES (entry, repository)
		if (!entry->chosen && is_needed(checkout, entry))
			return entry->path;
	if (is_linked(checkout) && !repository->checkouts->on_host &&
	    !repository->checkouts->is_moving)
		return checkout->host.common;
	for (struct file file = { 0 }; next_file(checkout, &file);)
		if (!file.change->chosen) {
			AUTO_FREE char *path = change_absolute(file.review, file.change);

			return KEEP(repository, "%s", path);
		}
	return NULL;
}

static void keep_members(struct checkout *checkout, const char *obstacle)
{
	const struct git_repo *repository = checkout->repository;
	size_t entries = 0, files = 0;

	checkout->is_moving = false;
	FOR_ENTRIES (entry, repository)
		if (entry->chosen && needs(entry, checkout)) {
			entry->chosen = false;
			entries++;
		}
	for (struct file file = { 0 }; next_file(checkout, &file);) {
		files += file.change->chosen;
		file.change->chosen = false;
	}
	if (entries || files)
		warning("%zu more %s for %s, as a branch, its index and their files move together",
			entries + files, entries + files == 1 ? "change waits" : "changes wait",
			git_shown(repository, obstacle));
}

bool git_changes_sift(struct git_changes *git)
{
	bool cleared = false;

	FOR_REPOSITORIES (repository, git) {
		FOR_ENTRIES (entry, repository)
			entry->chosen = entry->chosen && may_apply(entry);
		FOR_CHECKOUTS (checkout, repository) {
			const char *obstacle = checkout->is_moving ? find_obstacle(checkout) : NULL;

			if (obstacle)
				keep_members(checkout, obstacle);
			cleared = cleared || obstacle;
		}
	}
	return cleared;
}

/* The files stay, as changes that are not committed. */
static void discard_members(const struct checkout *checkout)
{
	const struct git_repo *repository = checkout->repository;
	bool wanted = false;

	FOR_ENTRIES (entry, repository)
		wanted = wanted || (entry->chosen && is_needed(checkout, entry));
	FOR_ENTRIES (entry, repository)
		if (wanted && !entry->chosen && needs(entry, checkout)) {
			warning("%s is discarded too, as a branch and its index go together",
				git_shown(repository, entry->path));
			entry->chosen = true;
		}
}

void git_changes_choose_to_discard(struct git_changes *git)
{
	FOR_REPOSITORIES (repository, git)
		FOR_CHECKOUTS (checkout, repository)
			discard_members(checkout);
}

/* Objects that no entry leads to go when their whole directory is meant. */
bool git_changes_any_chosen(const struct git_changes *git)
{
	FOR_REPOSITORIES (repository, git)
		if (any_chosen(repository) || (!repository->entries && repository->is_meant))
			return true;
	return false;
}
