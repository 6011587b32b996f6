/*
 * A stage is what snug keeps for one `staged` directory: overlayfs's upper layer, a ledger of what
 * the sandbox started from, copies of those files, and a journal of modes to restore after a crash.
 * The helper and `snugc changes` share this code. All that is in the upper layer is hostile.
 */
#ifndef SNUG_STAGE_H
#define SNUG_STAGE_H

#include <sys/stat.h>

#include "executor/lib/store/content.h"

#define STAGE_MAX_DEPTH 128
#define OPAQUE_ATTRIBUTE "user.overlay.opaque"

struct watched;

/* Where a path starts: in the host's directory, the upper layer, or the stage's own directory. */
enum side { HOST, UPPER, STORE };

struct stage {
	const char *store; /* where all of this lies */
	const char *root;  /* the host's directory; NULL if no run has begun */
	int directory, ledger, copies, journal;
	int top[2]; /* HOST and UPPER; -1 if absent */
	bool locked;
	bool confined;		     /* this process may not change a mode */
	bool orphaned;		     /* the project is gone: compare with the bases alone */
	bool has_lent;		     /* the journal may hold something */
	bool ended;		     /* the ledger has a base for all that the last run changed */
	struct timespec first_began; /* the oldest run whose changes still wait */
	struct timespec began;	     /* the oldest run that changed a path with no base yet */
	struct timespec applied;     /* the latest staged modification time that was applied */
	json_t *watched;	     /* set of absolute paths and patterns */
	struct watched *found;	     /* what those stand for, once that was asked */
	json_t *bases;		     /* by path: the text of its ledger record */
	json_t *touched;	     /* by path: when the sandbox last wrote it to no effect */
};

enum base_kind {
	BASE_KNOWN = 'k',
	BASE_LOST = 'l',    /* the host changed the path before its base was noted */
	BASE_DOUBTED = 'd', /* nothing was there, but the host had changed the directory */
	BASE_REMOVED = 'r', /* the same, and the staged entry began as a copy of a host's entry */
};

/* What the sandbox started from at one path. */
struct base {
	enum base_kind kind;
	struct version version;
	off_t copy; /* where its content lies in the file "copies"; -1 if nowhere */
	bool hides; /* each entry that the host had below it has a base too */
	bool noted; /* the ledger has it */
};

/* What a path is to git; see gitdir.h. */
enum git_role {
	GIT_NONE,
	GIT_TOP,   /* a git directory */
	GIT_DATA,  /* in one: it travels as refs and a pack, and is neither read nor copied here */
	GIT_PLAIN, /* in one: a harmless file, or a directory on the way to one */
	GIT_CODE,  /* in one: all else */
};

/* A path that is in the upper layer, or that something there hides. */
struct change {
	const char *path; /* below the root; "" for the root itself */
	const char *name;
	struct version host, staged;
	struct base base;
	mode_t mode; /* the permission bits that applying it gives */
	bool in_upper;
	bool covers;	   /* the host's entries below it are hidden */
	bool moved;	   /* the host may have moved it, or a directory above it, into place */
	bool copied_up;	   /* the staged entry began as a copy of one of the host's */
	bool same_content; /* on both sides, modes apart */
	bool differs;
	bool conflict;	     /* the host's content is not what the sandbox started from */
	const char *trouble; /* why what is below it could not be read */
	bool held;	     /* the host may run it, so it is applied only when named */
	enum git_role git;
	size_t git_top; /* where its path within its own git directory starts */
	struct change *parent, *children, *next;

	/* For `snugc changes`. */
	bool chosen, done;
	bool merged;	    /* both sides edited it, and applying it writes `merge` */
	struct bytes merge; /* owned */
	struct change *renamed_from, *renamed_to;
};

#define FOR_CHILDREN(child, parent)                                                                \
	for (struct change * (child) = (parent)->children; (child); (child) = (child)->next)

/* stage.c. These die on failure. */
/* Opens `store`, making it if need be, and reads the ledger. */
void stage_open(struct stage *stage, const char *store);
void stage_close(struct stage *stage);
/* Takes the lock, and restores the modes that a killed process lent. False if it is in use. */
bool stage_lock(struct stage *stage);
/* Opens the two top directories. */
void stage_open_tops(struct stage *stage);
/* Whether the upper layer has no entry. */
bool stage_is_empty(const struct stage *stage);
/* Removes the upper layer, the ledger and the copies. */
void stage_clear(struct stage *stage);
/* Moves an entry out of the upper layer in one step; stage_empty_trash frees its space. */
bool stage_throw_away(struct stage *stage, int parent, const char *name);
void stage_empty_trash(struct stage *stage);

/* ledger.c. Ledger and journal are sequences of records, each ended by a NUL. */
void ledger_parse(struct stage *stage, const char *bytes, size_t length);
/* Reads the file; with the lock, it also cuts off a record that a crash left half written. */
void ledger_read(struct stage *stage);
/* Appends "KIND VALUE", and takes it in. These return false with errno set. */
bool ledger_add(struct stage *stage, const char *kind, const char *value);
/* The same, or dies. */
void ledger_note(struct stage *stage, const char *kind, const char *value);
bool ledger_add_time(struct stage *stage, const char *kind, struct timespec time);
bool ledger_add_base(struct stage *stage, const char *path, const struct base *base);
bool ledger_add_touched(struct stage *stage, const char *path, struct timespec time);
/* False if the path has none. A record of version 0.1.0 is understood by comparing with `host`. */
bool ledger_find_base(const struct stage *stage, const char *path, const struct version *host,
		      struct base *base);
bool ledger_find_touched(const struct stage *stage, const char *path, struct timespec *time);
/* Appends one record to a file of them, or leaves the file as it was. */
bool record_append(int fd, const char *record);
/* What follows "KIND " in a record of that kind, or else NULL. */
const char *record_value(const char *record, const char *kind);

/* journal.c */
/*
 * Opens a file or a directory for reading, following no link. If its mode lacks one of the owner's
 * bits in `needed`, they are lent until journal_undo. With S_IXUSR it must be a directory.
 */
int stage_open_entry(struct stage *stage, enum side side, int parent, const struct change *change,
		     mode_t needed);
/* The same, for the last component of `path`. */
int stage_open_path(struct stage *stage, enum side side, int parent, const char *path,
		    mode_t needed);
/* The same, for the directory that holds `path`, which is reached from the side's top. */
int stage_open_parent(struct stage *stage, enum side side, const char *path, mode_t needed);
void journal_undo(struct stage *stage);

/* scan.c. Compares the two sides. The result is the root's entry, with children in byte order. */
struct change *stage_scan(struct stage *stage);
void changes_free(struct change *top);
/* The entry after this one, parents first; NULL at the end. */
struct change *change_next(const struct change *change);

/* judge.c. The descriptors are the change's directory on each side, or -1. */
/* Finds its base, and sets `differs`, `conflict` and `mode`. Its parent has been judged. */
void change_judge(const struct stage *stage, struct change *change, const int parents[2]);
/* Once its children are judged. */
void change_judge_directory(struct change *change);
/* "added", "deleted", "replaced" or "modified", for one that differs from `old`. */
const char *change_status(const struct version *old, const struct change *change);
/* Once `covers` is set: whether the host may have moved this directory into place. */
bool change_may_have_moved(const struct stage *stage, const struct change *change);

/* base.c */
/* Notes each base that the ledger lacks, with a copy, and forgets the rest. False sets errno. */
bool bases_note(struct stage *stage, struct change *top);
/* The base's content, for the caller to free. False if there is no copy. */
bool base_read(const struct stage *stage, const struct base *base, struct bytes *content);
/* Gives `base` a copy of `content` in this stage. False sets errno. */
bool base_keep(struct stage *stage, struct base *base, struct bytes content);

static inline bool is_special(mode_t mode)
{
	return mode && !S_ISREG(mode) && !S_ISDIR(mode) && !S_ISLNK(mode);
}

/* Whether the sandbox sees nothing of what the host has below this path. */
static inline bool change_hides(const struct change *change)
{
	return change->covers || !S_ISDIR(change->staged.mode);
}

/* hold.c. Sets `held` on git's code. The descriptors are its directory on each side, or -1. */
void change_hold(struct change *change, const int parents[2]);
/* Sets `held` on what is watched. */
void changes_hold_watched(struct stage *stage, struct change *top);
/* Whether a path below the root, which need not exist, is watched. */
bool stage_watches(struct stage *stage, const char *path, bool is_link);
/* Where the first component that is ".git" ends; NULL if there is none. */
const char *after_dot_git(const char *path);

#endif
