/*
 * A record is what one apply or discard did, and all that it took away. Each step is logged before
 * it is taken. So one procedure takes an action back, whether it failed, was killed or is undone.
 *
 *	undo/NUMBER/log		"ACTION TOKEN TARGET", then the steps; a later line replaces an
 *earlier undo/NUMBER/STEP	the entry that this step took from the project or the upper layer
 *	undo/NUMBER/stages/	each stage's ledger and copies, as they were before
 *	undo/pending		a link to the record of an action that has not ended
 */
#ifndef SNUG_CHANGES_RECORD_H
#define SNUG_CHANGES_RECORD_H

#include "compiler/changes/git/git.h"

/* Tells whether an entry, with all below it, has changed. */
struct fingerprint {
	char text[33];
};

#define NO_ENTRY ((struct fingerprint){ "-" })
#define NOT_KNOWN ((struct fingerprint){ "?" })

/* In a stage's directory: what is about to change places with an entry of the upper layer. */
#define SPARE_ENTRY "spare"
#define CHANGED_MEANWHILE "the host changed it while this ran"

enum step_kind {
	STEP_SWAP = 's',    /* puts an entry into the project, takes one out, or both */
	STEP_MODE = 'm',    /* changes the mode of one of the project's directories */
	STEP_TOUCH = 't',   /* changes the modification time of one of its files */
	STEP_UNSTAGE = 'u', /* takes an entry out of the upper layer */
	STEP_WIDEN = 'w',   /* turns a whiteout into a directory of whiteouts */
};

struct step {
	enum step_kind kind;
	size_t number;
	struct stage *stage;
	char *path;
	struct version old; /* the log has its mode, inode and modification time */
	mode_t new_mode;
	struct fingerprint before, after;
	struct timespec new_time; /* not in the log */
};

struct record {
	char *path;
	char *action, *target;
	char *token; /* random; part of each temporary name */
	int directory, log;
	struct step **steps;
	size_t count, capacity;
	char *failure; /* the first thing that went wrong */
};

/* record.c. These die on failure, unless they return false. */
/* Starts a pending record. */
void record_start(struct record *record, struct session *session, const char *action);
/* Opens the pending record, or else the last one. False if there is none. */
bool record_open(struct record *record, struct session *session, bool pending);
void record_set_pending(const struct record *record, bool pending);
/* Removes it, and that it is pending. */
void record_remove(const struct record *record);
/* Keeps its files until they expire, but no longer as something to undo. */
void record_retire(const struct record *record);
void record_close(struct record *record);
/* A new step, which is not yet logged. */
struct step *record_add_step(struct record *record, enum step_kind kind, struct stage *stage,
			     const char *path);
bool record_log(struct record *record, const struct step *step);
/* Notes why the action fails: this path, and errno unless `why` is given. Returns false. */
bool record_fail(struct record *record, const struct stage *stage, const char *path,
		 const char *why);
/* Where the record keeps what it knows of a stage. */
char *record_stage_path(const struct record *record, const struct stage *stage);
/* Where a step's entry lies in the record, as a path from the stage's STORE side. */
char *step_kept_path(const struct record *record, const struct step *step);
/* The path beside a step's own that holds first the new entry, and after the swap the old one. */
char *step_temporary_path(const struct record *record, const struct step *step);

static inline struct git_record record_for_git(const struct record *record)
{
	return (struct git_record){ record->path, record->target };
}

/* times.c */
struct timetable {
	const struct stage *stage;
	struct timespec *staged; /* the times that are renewed, in order; the caller's to free */
	size_t count;
	struct timespec now;
};
void timetable_make(struct timetable *table, const struct review *review);
/* The time for a file that the sandbox left with the time `staged`. */
struct timespec timetable_find(const struct timetable *table, struct timespec staged);
/* A time after all of those. */
struct timespec timetable_end(const struct timetable *table);

/* prepare.c. Adds the steps for the chosen changes, and writes each new entry beside its place. */
bool apply_prepare(struct record *record, struct review *review);

/* apply.c */
/* Takes the prepared steps. */
bool apply_steps(struct record *record);
/* Moves what they replaced from the project into the record. */
bool apply_keep_old(struct record *record);
/* Whether taking a step in the project back would overwrite nothing that was edited since. */
bool apply_can_take_back(const struct step *step);
/* Takes it back, however far it got. If it would overwrite something, `kept` is set instead. */
bool apply_take_back(struct record *record, const struct step *step, bool *kept);

/* unstage.c. Moves all that is `done`, or no different, from the upper layer into the record. */
bool unstage(struct record *record, struct review *review, bool discarding);

/* restage.c. `saved` is the stage as the record has it. */
bool restage_is_possible(struct record *record, const struct step *step);
bool restage_step(struct record *record, const struct step *step, const struct stage *saved);
/* Has the stage watch these paths, as they are once the directory `from` has moved to `to`. */
void watches_move(struct stage *stage, json_t *watched, const char *from, const char *to);
/* Gives a stage that was cleared its root again. */
void restage_root(const struct record *record, const char *target, struct stage *stage,
		  const struct stage *saved);
/* Puts the bases back, and git's. */
bool restage_bases(struct stage *stage, const struct stage *saved);

/* trees.c. These take paths from a side's top, follow no link, and set errno when they fail. */
/* Of the step's entry, which is at `path`. NO_ENTRY if it is absent, NOT_KNOWN if unreadable. */
struct fingerprint step_fingerprint(const struct step *step, const char *path);
bool fingerprints_match(struct fingerprint one, struct fingerprint other);
bool tree_version(struct stage *stage, enum side side, const char *path, struct version *version);
/* Copies an entry with all below it, its times and its attributes, to `name` in `to`. */
bool tree_copy(struct stage *stage, enum side side, const char *path, int to, const char *name);
/* Exchanges two entries of one directory of the project. Either may be absent. */
bool tree_swap(struct stage *stage, const char *path, const char *temporary);
/* Completes or reverts a swap that was killed on a file system that needs three steps for it. */
bool tree_mend_swap(struct stage *stage, const char *path, const char *temporary);
bool tree_drop(struct stage *stage, const char *path);
/* Sets the permission bits of the project's directory. Its setgid and sticky bits stay. */
bool tree_set_mode(struct stage *stage, const char *path, mode_t mode);
bool tree_set_time(struct stage *stage, const char *path, struct timespec time);

/* files.c */
/* Gives `to` the group, the extended attributes and the ACL of `from`, and then `mode`. */
bool file_copy_access(int from, int to, mode_t mode);
/* `mode`, less what the ACL of `fd` denies anybody. It is for a copy that will not have that ACL.
 */
mode_t file_mode_without_acl(int fd, mode_t mode);

#endif
