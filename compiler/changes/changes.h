/* The parts of `snugc changes`. Most work on the tree that stage_scan returns. */
#ifndef SNUG_CHANGES_H
#define SNUG_CHANGES_H

#include <stdio.h>

#include "compiler/report/output.h"
#include "executor/lib/store/workspace.h"

/* One stage, and what the user asked of it. The reviews of a workspace share their sets. */
struct review {
	const char *target;
	json_t *paths;	 /* the set that the user named, absolute; if empty, all are meant */
	json_t *matched; /* those of them that a change was found for */
	bool force, on_terminal;
	bool incomplete; /* something that was asked for was not done */
	struct stage *stage;
	struct change *top;
};

/* One use of `snugc changes`: a review for each stage in which something may wait. */
struct session {
	struct workspace workspace;
	struct review request; /* what each review starts as */
	struct review *reviews;
	size_t count;
	struct git_changes *git; /* see git/git.h */
};

#define FOR_REVIEWS(review, session) FOR_ITEMS (review, (session)->reviews, (session)->count)

/* session.c */
/*
 * Opens the workspace at `path`, gives the user what containers own in it, and takes back an action
 * that was interrupted. Set `request`.
 */
void session_open(struct session *session, const char *path, bool locked);
/* Scans each stage, finds its renames, and chooses what the user's paths name. */
void session_scan(struct session *session);
void session_close(struct session *session);
/* Opens the stage's two tops. It is orphaned if its root is gone, or is another project's. */
void session_open_tops(const struct session *session, struct stage *stage);

/* actions.c. Each needs the lock and a scan, and does all that it has chosen or nothing. */
void action_apply(struct session *session);
void action_branch(struct session *session, const char *branch);
void action_discard(struct session *session);
/* Drops all changes and all records for good. It needs no scan, and no room on the disk. */
void action_forget(struct session *session);

/* undo.c. These need the lock. */
/* Takes back the last apply or discard. False, with a warning, if that would overwrite something.
 */
bool action_undo(struct session *session);
/* Takes back the action that is pending, if there is one. */
void action_roll_back(struct session *session);

/* projects.c */
/* Prints the workspaces of all projects in which something waits, or adds them to `array`. */
void projects_list(const json_t *variables, json_t *array);
/* Gives the session's locked workspace, whose project is gone, to the target in `variables`. */
void project_recover(struct session *session, const char *name, const json_t *variables);
/* Does that for the workspaces that this target left behind when it was moved. */
void project_follow_move(const json_t *variables);
/* Names this target's other workspaces in which something waits. False if there is none. */
bool project_point_to_others(const json_t *variables);

/* select.c */
/* `path` made absolute and plain without a look at the disk, so that no link is followed. */
char *path_plain(const char *directory, const char *path);
/* `path` as it is once the directory `from` has moved to `to`. */
char *path_moved(const char *path, const char *from, const char *to);
/* As the user would write it: relative to the target, where it lies in there. */
char *path_shown(const char *target, const struct stage *stage, const char *path);
char *change_shown(const struct review *review, const struct change *change);
/* Sets `chosen` on all that lies at or below the user's paths. */
void choose_named(struct review *review);
/* Whether a change that is held back was named, itself or by the path that holds it. */
bool is_released(const struct review *review, const struct change *change);

/* choose.c. These say what they leave out. */
/* Leaves `chosen` on the changes that may be applied. */
void choose_to_apply(struct review *review);
/* Clears `chosen` on each change that depends on one that stays. Returns whether it found any. */
bool choose_whole(struct review *review);
/* Sets `done` on the changes to discard. Dies if one cannot go alone. */
void choose_to_discard(struct review *review);

/* renames.c. Sets `renamed_from` and `renamed_to`. */
void changes_find_renames(struct review *review);

/* merge.c. Turns each conflict that git can merge into a change that is `merged`. */
void changes_merge(struct review *review, struct git_changes *git);

/* versions.c. These set errno when they fail, to EFBIG past `limit`. Free the content. */
/* What one side has at this path: a file's content, or a link's target. */
bool change_read(struct review *review, const struct change *change, enum side side, size_t limit,
		 struct bytes *content);
/* What the sandbox started from. `mode` becomes 0 for nothing. */
bool change_read_base(struct review *review, const struct change *change, mode_t *mode,
		      struct bytes *content);

/* list.c. Prints the chosen changes, or with an array adds them to that. */
void changes_list(const struct review *review, json_t *array);
void list_remark(enum style style, const char *text);

/* patch.c. Prints the chosen changes in git's format. */
void changes_diff(struct review *review);
/* Prints whole lines of untrusted text, each behind "# ". */
void patch_comment(const char *text, size_t length);

/* hunks.c. Writes the "@@" hunks that turn one text into the other. */
void hunks_write(FILE *out, struct bytes old, struct bytes new);

/* binary.c. Writes git's "index" line and binary patch. A side that is absent has no `data`. */
void binary_write(FILE *out, struct bytes old, struct bytes new);

#endif
