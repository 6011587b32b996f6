/* `apply --branch`: the sandbox's commits and files become a new branch, and nothing else moves. */
#include <string.h>

#include "compiler/changes/git/commit.h"
#include "executor/lib/store/gitdir.h"
#include "executor/lib/util/json.h"

static bool any_conflict(const struct git_changes *git)
{
	FOR_ITEMS (review, git->reviews, git->count)
		for (const struct change *c = review->top; c; c = change_next(c))
			if (c->chosen && c->conflict)
				return true;
	return false;
}

static bool head_has_moved(const struct checkout *checkout)
{
	return checkout->state[OF_SANDBOX] && strcmp(resolve_ref(checkout, OF_SANDBOX, "HEAD"),
						     resolve_ref(checkout, OF_BASE, "HEAD")) != 0;
}

/* A file that the host has changed since began from the oldest run's commit, and would revert more.
 */
static const char *find_parent(struct checkout *checkout)
{
	bool from_first = any_conflict(checkout->repository->git) && has_base(checkout, GIT_FIRST);

	if (head_has_moved(checkout))
		return resolve_ref(checkout, OF_SANDBOX, "HEAD");
	if (!repository_read_past(checkout->repository, from_first ? GIT_FIRST : ""))
		return NULL;
	return resolve_ref(checkout, OF_PAST, "HEAD");
}

static bool is_replaced(const struct checkout *checkout, const struct entry *entry)
{
	return entry == checkout->head || entry == checkout->index || entry->kind == ENTRY_WHOLE ||
	       entry == branch_entry(checkout, OF_SANDBOX);
}

/* Either the new branch may be named, or the one that the sandbox committed on. */
static bool choose_entries(const struct checkout *checkout, const char *ref)
{
	const struct git_repo *repository = checkout->repository;
	const char *path = KEEP(repository, "%s/%s", checkout->host.common, ref), *risk = NULL;
	bool named = is_named_path(repository, path);

	FOR_REPOSITORIES (other, repository->git) {
		other->is_meant = other == repository && other->is_meant;
		FOR_ENTRIES (entry, other)
			entry->chosen = other == repository &&
					(is_replaced(checkout, entry) || entry->kind == ENTRY_LFS);
	}
	FOR_ENTRIES (entry, repository) {
		if (entry->chosen && entry->trouble)
			return git_fail("%s is refused: %s", git_shown(repository, entry->path),
					entry->trouble);
		named = named || (entry->chosen && entry->named);
	}
	if (head_has_moved(checkout) && !named)
		risk = risk_of_commit(repository, resolve_ref(checkout, OF_SANDBOX, "HEAD"));
	return !risk || git_fail("%s; read it with `snugc changes diff`, and add `. %s` to take it",
				 risk, git_shown(repository, path));
}

static bool check_name(const struct checkout *checkout, const char *branch, const char *ref)
{
	const struct git_repo *repository = checkout->repository;

	if (*branch == '-' || strcmp(branch, "HEAD") == 0 ||
	    !git_run(checked(repository), GIT_ARGS("check-ref-format", ref), NO_INPUT, NULL))
		return git_fail("git takes no branch of that name; choose another");
	if (member(repository->checkouts->state[OF_HOST], ref) ||
	    strcmp(state_branch(checkout->state[OF_HOST]), ref) == 0)
		return git_fail("it exists already; choose another name");
	return true;
}

bool git_branch_prepare(struct git_changes *git, const char *branch)
{
	struct checkout *checkout = git->count ? checkout_at(git, git->reviews->target) : NULL;
	const char *parent;

	if (!git->count)
		return git_fail("no change is waiting");
	if (!checkout || !review_holding(git, checkout->host.work_tree))
		return git_fail(
			"the target is not the top of a repository of the host's; apply without "
			"--branch");
	git->branching = checkout;
	git->branch = KEEP(checkout->repository, "refs/heads/%s", branch);
	if (!choose_entries(checkout, git->branch) || !(parent = find_parent(checkout)) ||
	    !check_name(checkout, branch, git->branch) ||
	    !(git->commit = commit_files(checkout, parent)))
		return false;
	return git->commit != parent || head_has_moved(checkout) ||
	       git_fail("no change that git tracks is waiting");
}

bool git_branch_make(struct git_changes *git, struct git_record undo)
{
	struct git_repo *repository = git->branching->repository;
	const char *tip = KEEP(repository, "%s\n", git->commit);
	AUTO_MOVE struct git_move move = move_new();

	FOR_ENTRIES (entry, repository)
		if (entry->kind == ENTRY_LFS && !(entry->applied = lfs_import(entry)))
			return false;
	move_add(move, git->branch, "", git->commit);
	return objects_import(repository, (struct bytes){ tip, strlen(tip) }) &&
	       checkout_move(repository->checkouts, move, undo);
}
