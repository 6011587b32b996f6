/* The parts of `snugc changes`. Each works on the tree that stage_scan returns. */
#ifndef SNUG_CHANGES_H
#define SNUG_CHANGES_H

#include <stdio.h>

#include "executor/lib/store/stage.h"

struct review {
	const char *target;
	json_t *paths;	 /* the set that the user named, absolute; if empty, all are meant */
	json_t *matched; /* those of them that a change was found for */
	bool force, on_terminal;
	bool incomplete; /* something that was asked for was not done */
	struct stage *stage;
	struct change *top;
};

/* select.c */
/* `path` made absolute and plain without a look at the disk, so that no link is followed. */
char *path_plain(const char *directory, const char *path);
/* As the user would write it: relative to the target, where it lies in there. */
char *change_shown(const struct review *review, const struct change *change);
/* Sets `chosen` on all that lies at or below the user's paths. */
void choose_named(struct review *review);
/* Whether a change that is held back was named, itself or by the path that holds it. */
bool is_released(const struct review *review, const struct change *change);

/* list.c. Prints the chosen changes, or with an array adds them to that. */
void changes_list(const struct review *review, json_t *array);

/* patch.c. Prints the chosen changes in git's format. */
void changes_diff(struct review *review);

/* apply.c. Makes the host's side like the staged one, and sets `done` where it now is. */
void changes_apply(struct review *review);

/* settle.c. Takes all that is `done`, or no different, out of the upper layer. */
void changes_settle(struct review *review);
/* Marks the chosen changes as `done`, so that settling drops them. */
void changes_discard(struct review *review);

struct bytes {
	const char *data;
	size_t length;
};

/* hunks.c. Writes the "@@" hunks that turn one text into the other. */
void hunks_write(FILE *out, struct bytes old, struct bytes new);

/* binary.c. Writes git's "index" line and binary patch. A side that is absent has no `data`. */
void binary_write(FILE *out, struct bytes old, struct bytes new);

#endif
