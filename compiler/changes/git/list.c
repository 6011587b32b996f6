/* The entries in `snugc changes list`. */
#include <string.h>

#include "compiler/changes/git/repository.h"
#include "compiler/report/output.h"
#include "executor/lib/util/json.h"

#define MAX_COMMITS 50
#define ONE_MORE "--max-count=51"
enum { SHORT_DIGITS = 7 };

static const char *const kind_names[] = { "ref", "head", "index", "stash", "lfs", "repository" };

static const char *status_name(const struct entry *entry)
{
	if (entry->kind == ENTRY_REF && !*state_value(entry->move.to, entry->name))
		return "deleted";
	if (entry->kind == ENTRY_REF)
		return *state_value(entry->move.from, entry->name) ? "modified" : "added";
	return entry->checkout->on_host && entry->kind != ENTRY_LFS ? "modified" : "added";
}

void write_range(FILE *out, const struct entry *entry)
{
	const char *old = entry->kind == ENTRY_REF ? entry_object(entry, OF_HOST) : "";

	if (entry->trouble || entry->kind == ENTRY_INDEX || entry->kind == ENTRY_LFS)
		return;
	write_tips(out, entry);
	if (ftell(out) > 0 && *old)
		fprintf(out, "^%s\n", old);
	else if (ftell(out) > 0)
		write_hosts_tips(out, entry->checkout->repository);
}

/* What the ref, or the list of stashes, would no longer lead to. */
static void write_dropped_range(FILE *out, const struct entry *entry)
{
	const char *key, *new = entry->kind == ENTRY_REF ? entry_object(entry, OF_SANDBOX) : "";
	json_t *value;

	if (entry->trouble || (!entry->held && !entry->conflict))
		return;
	if (*new &&*entry_object(entry, OF_HOST))
		fprintf(out, "%s\n^%s\n", entry_object(entry, OF_HOST), new);
	json_object_foreach (entry->move.to, key, value)
		if (entry->kind == ENTRY_STASH && !json_string_length(value))
			fprintf(out, "%s^!\n", after_prefix(key, STASH_PREFIX));
}

/* A stash is a merge of commits that are of no interest by themselves. */
static json_t *find_commits(const struct entry *entry, void (*write)(FILE *, const struct entry *))
{
	const char *walk = entry->kind == ENTRY_STASH ? "--merges" : "--topo-order";
	AUTO_DRAFT struct draft range = { 0 };
	AUTO_BYTES struct bytes lines = { 0 };
	json_t *commits = json_array();
	char *subject;

	draft_open(&range);
	write(range.file, entry);
	if (draft_bytes(&range).length &&
	    !git_run(checked(entry->checkout->repository),
		     GIT_ARGS("log", "--stdin", walk, ONE_MORE, "-z", "--format=%H %s"),
		     draft_bytes(&range), &lines))
		die("cannot list the commits of %s: %s", entry->path, git_failure());
	for (size_t at = 0; (subject = next_field(lines, &at, '\0'));) {
		const char *id = strsep(&subject, " ");

		append(commits, json_pack("{so so}", "id", output_string(id), "subject",
					  output_string(subject ? subject : "")));
	}
	return commits;
}

static const char *brief(const struct git_repo *repository, const char *value)
{
	return symbolic_target(value) ? symbolic_target(value)
				      : KEEP(repository, "%.*s", SHORT_DIGITS, value);
}

const char *entry_summary(const struct entry *entry)
{
	const struct git_repo *repository = entry->checkout->repository;
	const char *old = brief(repository, state_value(entry->move.from, entry->name));
	const char *new = brief(repository, state_value(entry->move.to, entry->name));
	size_t count = json_object_size(entry->move.to);

	if (entry->kind == ENTRY_WHOLE)
		return "the repository";
	if (entry->kind == ENTRY_INDEX || entry->kind == ENTRY_LFS)
		return KEEP(repository, "%zu %s%s", count,
			    entry->kind == ENTRY_LFS ? "object" : "path", count == 1 ? "" : "s");
	if (entry->kind == ENTRY_STASH)
		return KEEP(repository, "%zu stash%s", count, count == 1 ? "" : "es");
	return KEEP(repository, "%s%s%s%s", new, *new &&*old ? ", " : "", *old ? "was " : "", old);
}

static void print_commits(const json_t *commits, enum style style, const char *mark)
{
	for (size_t i = 0; i < json_array_size(commits) && i < MAX_COMMITS; i++) {
		const json_t *commit = json_array_get(commits, i);

		printf("%11s %s%.*s%s ", mark, output_style(style), SHORT_DIGITS,
		       text(commit, "id"), output_style(STYLE_PLAIN));
		output_text(STYLE_PLAIN, text(commit, "subject"));
		putchar('\n');
	}
	if (json_array_size(commits) > MAX_COMMITS)
		printf("%11s and older ones\n", mark);
}

static void print_entry(const struct entry *entry, const json_t *added, const json_t *dropped)
{
	const struct git_repo *repository = entry->checkout->repository;
	const char *status = status_name(entry);
	enum style style = *status == 'a' ? STYLE_GREEN : *status == 'd' ? STYLE_RED : STYLE_YELLOW;

	printf("%s%-9s%s", output_style(style), status, output_style(STYLE_PLAIN));
	output_text(STYLE_PLAIN, git_shown(repository, entry->path));
	list_remark(STYLE_DIM, entry_summary(entry));
	if (entry->held || entry->conflict)
		list_remark(STYLE_YELLOW,
			    KEEP(repository, "held back until it is named%s%s",
				 entry->held ? ": " : "", entry->held ? entry->held : ""));
	if (entry->conflict)
		list_remark(STYLE_RED, KEEP(repository, "conflict: %s", entry->conflict));
	if (entry->trouble)
		list_remark(STYLE_RED, KEEP(repository, "refused: %s", entry->trouble));
	putchar('\n');
	print_commits(added, STYLE_GREEN, "+");
	print_commits(dropped, STYLE_RED, "-");
}

static json_t *optional_string(const char *value)
{
	return value && *value ? output_string(value) : NULL;
}

/* A ref is shown as the file that git would keep it in. */
static json_t *version_json(bool exists)
{
	return exists ? json_pack("{ssss}", "type", "file", "mode", "644") : json_null();
}

static json_t *entry_json(const struct entry *entry, json_t *added, json_t *dropped)
{
	const char *status = status_name(entry);
	json_t *git =
		json_pack("{ss so* so* so* so* sO sO}", "kind", kind_names[entry->kind], "old",
			  optional_string(text(entry->move.from, entry->name)), "new",
			  optional_string(text(entry->move.to, entry->name)), "held",
			  optional_string(entry->held), "conflict",
			  optional_string(entry->conflict), "commits", added, "dropped", dropped);

	return json_pack("{so ss so so sb sb so* so}", "path",
			 output_string(git_shown(entry->checkout->repository, entry->path)),
			 "status", status, "host", version_json(strcmp(status, "added") != 0),
			 "staged", version_json(strcmp(status, "deleted") != 0), "held",
			 entry->held || entry->conflict, "conflict", entry->conflict != NULL,
			 "unreadable", optional_string(entry->trouble), "git", git);
}

void git_changes_list(struct git_changes *git, json_t *array)
{
	FOR_REPOSITORIES (repository, git)
		FOR_ENTRIES (entry, repository) {
			json_auto_t *added =
				entry->chosen ? find_commits(entry, write_range) : NULL;
			json_auto_t *dropped =
				added ? find_commits(entry, write_dropped_range) : NULL;

			if (added && array)
				append(array, entry_json(entry, added, dropped));
			else if (added)
				print_entry(entry, added, dropped);
		}
}
