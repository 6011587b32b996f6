/*
 * A stage is what snug keeps for one `staged` directory: overlayfs's upper layer, a ledger of what
 * the host had, and a journal of steps to undo after a crash. The helper and `snugc changes` share
 * this code. All that is in the upper layer is hostile.
 */
#ifndef SNUG_STAGE_H
#define SNUG_STAGE_H

#include <sys/stat.h>

#include "executor/lib/util/util.h"

#define STAGE_MAX_DEPTH 128
#define OPAQUE_ATTRIBUTE "user.overlay.opaque"

enum side { HOST, UPPER };

struct stage {
	const char *store; /* where all of this lies */
	const char *root;  /* the host's directory; NULL if no run has begun */
	int directory, ledger, journal;
	int top[2]; /* by side; -1 if absent */
	bool locked;
	bool confined;	       /* this process may not change a mode */
	struct timespec began; /* the oldest run whose changes still wait */
	json_t *watched;       /* set of paths below the root */
	json_t *bases;	       /* by path: a stamp of what the host had there */
};

/* What one side has at a path. `mode` is 0 for nothing. */
struct version {
	mode_t mode;
	ino_t inode;
	off_t size;
	struct timespec modified, changed;
};

/* A path that is in the upper layer, or that something there hides. */
struct change {
	const char *path; /* below the root; "" for the root itself */
	const char *name;
	struct version host, staged;
	bool in_upper;
	bool covers; /* the host's entries below it are hidden */
	bool moved;  /* the host may have moved it, or a directory above it, into place */
	bool differs;
	bool conflict;	     /* the host's version is newer than the sandbox's base */
	const char *trouble; /* why what is below it could not be read */
	size_t held;	     /* if it may run on the host: the length of the path to name */
	size_t git_top;	     /* in .git: where its path within its own git directory starts */
	bool chosen, done;   /* for the caller */
	struct change *parent, *children, *next;
};

#define FOR_CHILDREN(child, parent)                                                                \
	for (struct change * (child) = (parent)->children; (child); (child) = (child)->next)

/* stage.c. These die on failure. */
/* Opens `store`, making it if need be, and reads the ledger. */
void stage_open(struct stage *stage, const char *store);
/* Takes the lock, and undoes what a killed process left. False if the stage is in use. */
bool stage_lock(struct stage *stage);
/* Opens the two top directories. */
void stage_open_tops(struct stage *stage);
/* Removes the upper layer and the ledger. */
void stage_clear(struct stage *stage);
/* Moves an entry out of the upper layer in one step; stage_empty_trash frees its space. */
bool stage_throw_away(struct stage *stage, int parent, const char *name);
void stage_empty_trash(struct stage *stage);

/* ledger.c. Ledger and journal are sequences of records, each ended by a NUL. */
void ledger_parse(struct stage *stage, const char *bytes, size_t length);
/* Reads the file; with the lock, it also cuts off a record that a crash left half written. */
void ledger_read(struct stage *stage);
/* Appends "KIND VALUE", and takes it in. False sets errno. */
bool ledger_add(struct stage *stage, const char *kind, const char *value);
/* With `or_nothing`, an absent path will pass for this version too. */
bool ledger_add_base(struct stage *stage, const char *path, const struct version *version,
		     bool or_nothing);
/* 1 if the ledger has this version for the path, 0 if another, -1 if none. */
int ledger_has_base(const struct stage *stage, const char *path, const struct version *version);
/* Notes the host's version under each change that has no base yet. */
bool ledger_add_bases(struct stage *stage, const struct change *top);

/* journal.c */
/*
 * Opens a file or a directory for reading, following no link. If its mode lacks one of the owner's
 * bits in `needed`, they are lent until journal_undo.
 */
int stage_open_entry(struct stage *stage, enum side side, int parent, const struct change *change,
		     mode_t needed);
/* Says that the host's directory `directory` may hold the temporary file `name`. */
bool journal_add_temporary(struct stage *stage, const char *directory, const char *name);
void journal_undo(struct stage *stage);

/* scan.c. Compares the two sides. The result is the root's entry, with children in byte order. */
struct change *stage_scan(struct stage *stage);
/* The entry after this one, parents first; NULL at the end. */
struct change *change_next(const struct change *change);
/* False sets errno. An absent path is no failure. */
bool version_read(int parent, const char *name, struct version *version);
/* The target of a link, or NULL. */
char *link_read(int parent, const char *name);

static inline bool is_special(mode_t mode)
{
	return mode && !S_ISREG(mode) && !S_ISDIR(mode) && !S_ISLNK(mode);
}

/* hold.c. Sets `held`. The descriptors are its directory on each side, or -1. */
void change_hold(const struct stage *stage, struct change *change, const int parents[2]);
/* Where the first component that is ".git" ends; NULL if there is none. */
const char *after_dot_git(const char *path);

#endif
