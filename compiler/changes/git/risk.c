/* Which entries bring something that the host might run, now or at a later checkout. */
#include <string.h>

#include "compiler/changes/git/repository.h"
#include "executor/lib/util/entries.h"
#include "executor/lib/util/json.h"

#define RAW_DIFF "-r", "--raw", "-z", "--no-renames", "--ignore-submodules=none"

/* A branch can be checked out in any of the repository's work trees. */
static bool is_watched(const struct git_repo *repository, const char *path, bool is_link)
{
	FOR_CHECKOUTS (checkout, repository) {
		AUTO_FREE char *whole = format("%s/%s", checkout->host.work_tree, path);
		const struct review *review = review_holding(repository->git, whole);

		if (*checkout->host.work_tree && review &&
		    stage_watches(review->stage, path_within(whole, review->stage->root) + 1,
				  is_link))
			return true;
	}
	return false;
}

/* Each of `old` and `new` starts with a mode, unless there is nothing. */
static const char *risk_of_path(const struct git_repo *repository, const char *path,
				const char *old, const char *new)
{
	if (is_watched(repository, path, strstr(new, SYMLINK_MODE " ")))
		return KEEP(repository, "touches the watched path %s", path);
	if (strstr(new, GITLINK_MODE " ") && !strstr(old, GITLINK_MODE " "))
		return KEEP(repository, "adds the gitlink %s", path);
	if (strcasecmp(basename(path), "HEAD") == 0 && *new && !*old)
		return KEEP(repository, "adds %s, which can make a repository", path);
	return NULL;
}

static char *mode_in(const char *field)
{
	return format("%.*s", after_prefix(field, "000000") ? 0 : (int)strlen(GITLINK_MODE " "),
		      field);
}

/* `about` is ":OLD_MODE NEW_MODE ...". */
static const char *risk_of_record(const struct git_repo *repository, const char *about,
				  const char *path)
{
	AUTO_FREE char *old = mode_in(about + 1), *new = mode_in(strchrnul(about, ' ') + 1);

	return risk_of_path(repository, path ? path : "", old, new);
}

/* `line` is a commit and its parents. Returns the commit. */
static const char *inherit_risks(json_t *risks, char *line)
{
	const char *commit = strsep(&line, " ");

	for (const char *parent; (parent = strsep(&line, " "));)
		if (member(risks, parent) && !member(risks, commit))
			json_object_set(risks, commit, member(risks, parent));
	return commit;
}

/* One pass over all the new commits, parents first. A merge is compared with each parent. */
static bool judge_commits(struct git_repo *repository)
{
	AUTO_DRAFT struct draft range = { 0 };
	AUTO_BYTES struct bytes fields = { 0 };
	const char *commit = "", *risk;
	char *field;

	draft_open(&range);
	FOR_ENTRIES (entry, repository)
		if (!entry->trouble && entry->kind != ENTRY_INDEX)
			write_tips(range.file, entry);
	if (!draft_bytes(&range).length)
		return true;
	write_hosts_tips(range.file, repository);
	if (!git_run(checked(repository),
		     GIT_ARGS("log", "--stdin", "--topo-order", "--reverse", "--root", "-m",
			      RAW_DIFF, "--format=%H %P"),
		     draft_bytes(&range), &fields))
		return false;
	for (size_t at = 0; (field = next_field(fields, &at, '\0'));) {
		field += strspn(field, "\n");
		if (*field != ':')
			commit = inherit_risks(repository->risks, field);
		else if ((risk = risk_of_record(repository, field, next_field(fields, &at, '\0'))))
			state_put(repository->risks, commit,
				  KEEP(repository, "commit %.7s %s", commit, risk));
	}
	return true;
}

const char *risk_of_commit(const struct git_repo *repository, const char *commit)
{
	return text(repository->risks, commit);
}

/* A ref may also move to a commit that the host has, but has never checked out. */
static bool judge_net_change(struct entry *entry, const char *old, const char *new)
{
	struct git_repo *repository = entry->checkout->repository;
	AUTO_BYTES struct bytes fields = { 0 };
	const char *field, *risk = NULL;

	if (!git_run(checked(repository), GIT_ARGS("diff-tree", RAW_DIFF, old, new), NO_INPUT,
		     &fields))
		return false;
	for (size_t at = 0; !risk && (field = next_field(fields, &at, '\0'));)
		risk = risk_of_record(repository, field, next_field(fields, &at, '\0'));
	if (risk)
		entry->held = KEEP(repository, "it %s", risk);
	return true;
}

/* refs/replace changes what git shows for any object, and tools give other names their meaning. */
static bool is_ordinary(const char *name)
{
	static const char *const kinds[] = { "HEAD", "refs/heads/", "refs/notes/", "refs/remotes/",
					     "refs/tags/" };

	for (size_t i = 0; i < ARRAY_LEN(kinds); i++)
		if (after_prefix(name, kinds[i]))
			return true;
	return false;
}

/* `commit` is what the ref's new object peels to, or NULL. */
static bool judge_ref(struct entry *entry, const char *commit)
{
	const char *old = entry_object(entry, OF_HOST),
		   *value = state_value(entry->move.to, entry->name);
	bool is_branch = entry->kind == ENTRY_HEAD || after_prefix(entry->name, "refs/heads/");

	if (!is_ordinary(entry->name))
		entry->held = after_prefix(entry->name, "refs/replace/")
				      ? "it makes git show one object in place of another"
				      : "it is no branch, tag or note";
	else if (is_branch && entry->kind == ENTRY_REF && symbolic_target(value))
		entry->held = "it stands for another ref";
	else if (!commit && *entry_object(entry, OF_SANDBOX) && !symbolic_target(value))
		entry->held = "it names no commit";
	else if (commit)
		entry->held = risk_of_commit(entry->checkout->repository, commit);
	return entry->held || !commit || !is_branch || !*old || strcmp(old, commit) == 0 ||
	       judge_net_change(entry, old, commit);
}

static bool names_an_object(const struct entry *entry)
{
	return !entry->trouble && (entry->kind == ENTRY_REF || entry->kind == ENTRY_HEAD);
}

static bool judge_refs(struct git_repo *repository)
{
	AUTO_DRAFT struct draft names = { 0 };
	AUTO_BYTES struct bytes lines = { 0 };
	size_t at = 0;

	draft_open(&names);
	FOR_ENTRIES (entry, repository)
		if (names_an_object(entry))
			fprintf(names.file, "%s^{commit}\n", entry_object(entry, OF_SANDBOX));
	if (!git_run(checked(repository), GIT_ARGS("cat-file", "--batch-check=%(objectname)"),
		     draft_bytes(&names), &lines))
		return false;
	FOR_ENTRIES (entry, repository) {
		const char *line = names_an_object(entry) ? next_field(lines, &at, '\n') : NULL;

		if (line &&
		    !judge_ref(entry, is_object_id(checked(repository), line) ? line : NULL))
			return false;
	}
	return true;
}

static void judge_stashes(struct entry *entry)
{
	const char *key;
	json_t *unused;

	json_object_foreach (entry->move.to, key, unused)
		if (!entry->held)
			entry->held = risk_of_commit(entry->checkout->repository,
						     after_prefix(key, STASH_PREFIX));
}

/* What HEAD has too is judged with the commits. */
static bool judge_index(struct entry *entry)
{
	struct checkout *checkout = entry->checkout;
	const struct entry *branch = branch_entry(checkout, OF_SANDBOX);
	bool is_sound =
		!(branch && branch->trouble) && !(checkout->head && checkout->head->trouble);
	const char *head = is_sound ? resolve_ref(checkout, OF_SANDBOX, "HEAD") : "";
	json_auto_t *committed = state_of_commit(checked(checkout->repository), head);
	const char *key, *risk;
	json_t *value;

	checkout->sound_head = head;
	checkout->uncommitted = json_object();
	json_object_foreach (entry->move.to, key, value) {
		if (committed && states_agree(committed, entry->move.to, key))
			continue;
		bytes_put(checkout->uncommitted, key, json_incref(value));
		risk = risk_of_path(checkout->repository, after_prefix(key, INDEX_PREFIX),
				    state_value(entry->move.from, key), json_string_value(value));
		if (risk && !entry->held)
			entry->held = KEEP(checkout->repository, "it %s", risk);
	}
	return committed;
}

bool risks_find(struct git_repo *repository)
{
	repository->risks = json_object();
	if (!judge_commits(repository) || !judge_refs(repository))
		return false;
	FOR_ENTRIES (entry, repository)
		if (!entry->trouble && entry->kind == ENTRY_STASH)
			judge_stashes(entry);
		else if (!entry->trouble && entry->kind == ENTRY_INDEX && !judge_index(entry))
			return false;
	return true;
}
