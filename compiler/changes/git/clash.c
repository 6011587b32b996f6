/* Which entries would take something from the host: a commit, a stash, or what it has staged. */
#include <string.h>

#include "compiler/changes/git/repository.h"
#include "executor/lib/util/entries.h"
#include "executor/lib/util/json.h"

static bool is_ancestor(const struct git_repo *repository, const char *older, const char *newer)
{
	return *older && *newer &&
	       git_run(checked(repository), GIT_ARGS("merge-base", "--is-ancestor", older, newer),
		       NO_INPUT, NULL);
}

static bool host_changed(const struct checkout *checkout, const char *key)
{
	return !states_agree(checkout->state[OF_HOST], checkout->state[OF_BASE], key);
}

static void hold(struct entry *entry, const char *reason)
{
	entry->held = entry->held
			      ? KEEP(entry->checkout->repository, "%s, and %s", reason, entry->held)
			      : reason;
}

static void judge_ref(struct entry *entry)
{
	const char *old = state_value(entry->move.from, entry->name);
	const char *new = state_value(entry->move.to, entry->name);
	bool is_tag = after_prefix(entry->name, "refs/tags/");
	bool only_adds = !is_tag && !symbolic_target(old) && !symbolic_target(new) &&
			 is_ancestor(entry->checkout->repository, old, new);

	if (only_adds &&
	    (!host_changed(entry->checkout, entry->name) || !*entry_object(entry, OF_BASE) ||
	     is_ancestor(entry->checkout->repository, entry_object(entry, OF_BASE), old)))
		return;
	if (host_changed(entry->checkout, entry->name))
		entry->conflict = *old ? "the host moved it too" : "the host deleted it";
	else if (*old && !*new)
		hold(entry, "it was deleted");
	else if (*old)
		hold(entry, is_tag || symbolic_target(old) ? "it was moved" : "it was rewound");
}

static void judge_stashes(struct entry *entry)
{
	const char *key;
	json_t *value;

	json_object_foreach (entry->move.to, key, value)
		if (!json_string_length(value)) {
			hold(entry, "a stash of the host's was dropped");
			return;
		}
}

static bool same_head(const struct checkout *checkout, enum mirror one, enum mirror other)
{
	return states_agree(checkout->state[one], checkout->state[other], "HEAD") &&
	       strcmp(resolve_ref(checkout, one, "HEAD"), resolve_ref(checkout, other, "HEAD")) ==
		       0;
}

/* The sandbox's index fits the commit that it has checked out, and no other. */
static bool heads_have_parted(const struct checkout *checkout)
{
	return !same_head(checkout, OF_SANDBOX, OF_BASE) &&
	       !same_head(checkout, OF_HOST, OF_BASE) && !same_head(checkout, OF_HOST, OF_SANDBOX);
}

static void judge_head(struct entry *entry)
{
	const struct checkout *checkout = entry->checkout;
	const char *old = state_value(entry->move.from, "HEAD");

	if (!same_head(checkout, OF_HOST, OF_BASE))
		entry->conflict = "the host has committed, or checked out another commit";
	else if (*old && !symbolic_target(old) &&
		 !is_ancestor(checkout->repository, old, entry_object(entry, OF_SANDBOX)))
		hold(entry, "it leaves a detached commit behind");
}

static void judge_index(struct entry *entry)
{
	const struct checkout *checkout = entry->checkout;
	const char *key;
	json_t *unused;

	if (heads_have_parted(checkout) && !checkout->head && !is_bound(checkout))
		entry->conflict = "the host has checked out another commit";
	json_object_foreach (entry->move.to, key, unused)
		if (!entry->conflict && host_changed(checkout, key))
			entry->conflict =
				KEEP(checkout->repository, "the host changed %s in it too",
				     after_prefix(key, INDEX_PREFIX));
}

bool is_bound(const struct checkout *checkout)
{
	return branch_entry(checkout, OF_HOST) &&
	       review_holding(checkout->repository->git, checkout->host.work_tree) &&
	       (checkout->head ||
		states_agree(checkout->state[OF_HOST], checkout->state[OF_SANDBOX], "HEAD"));
}

static bool is_bound_in(const struct git_repo *repository, const struct entry *branch,
			const char *work_tree)
{
	FOR_CHECKOUTS (checkout, repository)
		if ((strcmp(work_tree, checkout->host.work_tree) == 0 ||
		     strcmp(work_tree, checkout->host.own) == 0) &&
		    branch_entry(checkout, OF_HOST) == branch && is_bound(checkout))
			return true;
	return false;
}

/* A branch that moves below a checkout makes its index look like a revert. */
static bool judge_other_checkouts(struct git_repo *repository)
{
	struct git_place host = hosts_place(&repository->checkouts->host);
	AUTO_BYTES struct bytes lines = { 0 };
	const char *line, *work_tree = "";

	if (!git_run(&host, GIT_ARGS("worktree", "list", "--porcelain"), NO_INPUT, &lines))
		return false;
	for (size_t at = 0; (line = next_field(lines, &at, '\n'));) {
		const char *branch = after_prefix(line, "branch ");

		if (after_prefix(line, "worktree "))
			work_tree = after_prefix(line, "worktree ");
		FOR_ENTRIES (entry, repository)
			if (branch && strcmp(entry->name, branch) == 0 && !entry->conflict &&
			    !is_bound_in(repository, entry, work_tree))
				entry->conflict =
					KEEP(repository, "it is checked out in %s", work_tree);
	}
	return true;
}

/* Each directory of the host's refs, with a ref in it. */
static json_t *ref_directories(json_t *state)
{
	json_t *directories = json_object(), *unused;
	const char *name;

	json_object_foreach (state, name, unused)
		for (const char *slash = name;
		     is_ref_key(name) && (slash = strchr(slash + 1, '/'));)
			json_object_setn_new_nocheck(directories, name, (size_t)(slash - name),
						     json_string_nocheck(name));
	return directories;
}

/* refs/heads/a and refs/heads/a/b cannot both exist. */
static void judge_name(struct entry *entry, const json_t *directories)
{
	const json_t *state = entry->checkout->state[OF_HOST];
	const char *other = text(directories, entry->name);

	for (const char *slash = entry->name; (slash = strchr(slash + 1, '/'));)
		if (json_object_getn(state, entry->name, (size_t)(slash - entry->name)))
			other = KEEP(entry->checkout->repository, "%.*s",
				     (int)(slash - entry->name), entry->name);
	if (other)
		hold(entry, KEEP(entry->checkout->repository, "%s must go first", other));
}

bool clashes_find(struct git_repo *repository)
{
	json_auto_t *directories = ref_directories(repository->checkouts->state[OF_HOST]);
	bool has_refs = false;

	FOR_ENTRIES (entry, repository) {
		if (entry->trouble)
			continue;
		has_refs = has_refs || entry->kind == ENTRY_REF;
		if (entry->kind == ENTRY_REF) {
			judge_ref(entry);
			judge_name(entry, directories);
		} else if (entry->kind == ENTRY_STASH) {
			judge_stashes(entry);
		} else if (entry->kind == ENTRY_HEAD) {
			judge_head(entry);
		} else if (entry->kind == ENTRY_INDEX) {
			judge_index(entry);
		}
	}
	return !has_refs || !repository->checkouts->on_host || judge_other_checkouts(repository);
}
