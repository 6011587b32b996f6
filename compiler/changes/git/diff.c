/* The entries in `snugc changes diff`. The host's git reads the very objects that an apply brings.
 */
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "compiler/changes/git/repository.h"

#define PATCH "-p", "--no-ext-diff", "--no-textconv", "--ignore-submodules=none"

static void comment(const char *text)
{
	AUTO_FREE char *line = format("%s\n", text);

	patch_comment(line, strlen(line));
}

/* A patch may be larger than memory, so it passes through a file. */
static bool comment_output(const struct git_repo *repository, const struct git_place *place,
			   const char *const args[], struct bytes input)
{
	AUTO_CLOSE int in = memory_file(input);
	int out = openat(repository->scratch.fd, "patch", O_RDWR | O_CREAT | O_TRUNC | O_CLOEXEC,
			 0600);
	FILE *lines = out < 0 ? NULL : fdopen(out, "r");
	AUTO_FREE char *line = NULL;
	size_t room = 0;
	bool complete;

	if (!lines) {
		close_fd(&out);
		return git_fail("cannot write to snug's store: %m; make room there");
	}
	complete = git_stream(place, args, in, out) == 0;
	rewind(lines);
	for (ssize_t length; (length = getline(&line, &room, lines)) > 0;)
		patch_comment(line, (size_t)length);
	fclose(lines);
	return complete;
}

/* `shown` has a line "^ID" for each tip whose commits an earlier entry has shown. */
static bool show_commits(const struct entry *entry, struct draft *shown)
{
	const struct git_repo *repository = entry->checkout->repository;
	const char *tip = entry->kind == ENTRY_REF ? entry_object(entry, OF_SANDBOX) : "";
	AUTO_DRAFT struct draft range = { 0 };

	draft_open(&range);
	write_range(range.file, entry);
	if (!draft_bytes(&range).length)
		return true;
	fputs(draft_bytes(shown).data, range.file);
	if (*tip && !*entry_object(entry, OF_HOST))
		fprintf(shown->file, "^%s\n", tip);
	return comment_output(repository, checked(repository),
			      GIT_ARGS("log", "--stdin", "--topo-order", "--reverse", "--root",
				       "-m", "--no-notes", "--no-mailmap", PATCH),
			      draft_bytes(&range));
}

static bool show_uncommitted(const struct checkout *checkout)
{
	const char *head = checkout->sound_head;
	struct git_place place;

	if (!json_object_size(checkout->uncommitted))
		return true;
	comment("added to the index, and not committed:");
	return place_with_index(checkout, head, &place) &&
	       move_index(&place, checkout->uncommitted) &&
	       comment_output(
		       checkout->repository, &place,
		       GIT_ARGS("diff-index", "--cached", PATCH, *head ? head : empty_tree(&place)),
		       NO_INPUT);
}

static bool show_entry(const struct entry *entry, struct draft *shown)
{
	const struct git_repo *repository = entry->checkout->repository;

	if (entry->trouble)
		return git_fail("%s", entry->trouble);
	comment(KEEP(repository, "git %s: %s", git_shown(repository, entry->path),
		     entry_summary(entry)));
	if (entry->held)
		comment(KEEP(repository, "held back until it is named: %s", entry->held));
	if (entry->conflict)
		comment(KEEP(repository, "conflict: %s", entry->conflict));
	return entry->kind == ENTRY_INDEX ? show_uncommitted(entry->checkout)
					  : show_commits(entry, shown);
}

void git_changes_diff(struct git_changes *git)
{
	FOR_REPOSITORIES (repository, git) {
		AUTO_DRAFT struct draft shown = { 0 };

		draft_open(&shown);
		FOR_ENTRIES (entry, repository)
			if (entry->chosen && !show_entry(entry, &shown)) {
				warning("%s is not in the patch: %s",
					git_shown(repository, entry->path), git_failure());
				repository->review->incomplete = true;
			}
	}
}
