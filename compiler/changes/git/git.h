/*
 * The git side of `snugc changes`. The data of a staged git directory is never copied: it is shown
 * and applied as entries, one for each ref, HEAD, index, list of stashes and set of LFS objects.
 * An entry is named like a path: .git/refs/heads/main, .git/HEAD, .git/index.
 *
 * These take the reviews of all the stages of one workspace, scanned and with `chosen` set, because
 * a linked worktree has its files in one stage and its git directory in another. What is refused is
 * said with a warning, and sets the review's `incomplete`.
 */
#ifndef SNUG_CHANGES_GIT_H
#define SNUG_CHANGES_GIT_H

#include "compiler/changes/changes.h"

/* Where an action keeps what takes it back: a record's directory, and the target as it is now. */
struct git_record {
	const char *path, *target;
};

/* Why the latest function of this folder that returned false or NULL has failed. */
const char *git_failure(void);

/* find.c. Finds the entries, and chooses those that the user's paths name. */
struct git_changes *git_changes_open(struct review *reviews, size_t count);
void git_changes_close(struct git_changes *git);

/* list.c. Prints the chosen entries, or with an array adds them to that. */
void git_changes_list(struct git_changes *git, json_t *array);
/* diff.c. Prints their commits and patches, as lines that start with "# ". */
void git_changes_diff(struct git_changes *git);

/* together.c */
/* Before the files are judged: an entry of a checkout chooses the others, and their files. */
void git_changes_choose(struct git_changes *git);
/* After that: if one of them stays, all do. Returns whether it cleared `chosen` on anything. */
bool git_changes_sift(struct git_changes *git);
void git_changes_choose_to_discard(struct git_changes *git);
bool git_changes_any_chosen(const struct git_changes *git);

/* apply.c. Once the files are in place, brings the objects in and moves refs and indexes. */
bool git_changes_apply(struct git_changes *git, struct git_record undo);

/*
 * settle.c. Takes the chosen entries out of the stage. If a repository has no other, its GIT_DATA
 * changes become `done`.
 */
bool git_changes_settle(struct git_changes *git, struct git_record undo);

/*
 * branch.c. Makes a commit of the chosen files on top of the sandbox's HEAD, and sets `done` on
 * those. It chooses the entries that this replaces. Nothing of the host's has changed yet.
 */
bool git_branch_prepare(struct git_changes *git, const char *branch);
bool git_branch_make(struct git_changes *git, struct git_record undo);

/* base.c. What the index had for this file when the oldest run began. Free the content. */
bool git_base_read(struct git_changes *git, const struct review *review,
		   const struct change *change, struct bytes *content);

/* undo.c */
/* Whether taking the record back would overwrite nothing that was moved since. */
bool git_can_undo(struct git_record undo);
/* These take back the host's side and the stage's, however far they got, and may be run again. */
bool git_undo_host(struct git_record undo);
bool git_undo_staged(struct git_record undo);

/* host.c. Whether this entry of a git directory on the host is one that an apply or git makes. */
bool git_made_entry(int directory, const char *name);

#endif
