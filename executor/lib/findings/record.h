/*
 * What is kept of one run, where no sandbox can reach it. Before the command starts, a helper
 * writes NAME.baseline: what it looks at, and the state of that. Whoever compares that with the
 * present appends what differs to NAME.findings. The baseline goes only when the run is over and
 * its findings are stored, so after a kill the next launch or `snugc guard` finds the same.
 *
 * A baseline is one line of JSON: {"format", "target", "subject", "stamps"}. A line of findings is
 * a finding (see compare.h), {"accepted": ID}, or {"dropped": ID} for one that may be found anew.
 * In both files, "%XX" stands for a byte.
 */
#ifndef SNUG_RECORD_H
#define SNUG_RECORD_H

#include "executor/lib/plan/variables.h"

struct record {
	char *path;	  /* without the suffix */
	json_t *baseline; /* NULL once it has gone */
	json_t *findings; /* by id; "accepted" is true in those that are */
	json_t *standing; /* the set of the ids that record_add was given */
	int baseline_fd, findings_fd;
	bool is_own;  /* of the run that this process serves */
	bool is_over; /* none of the run's processes is left */
	bool unsaved; /* a finding could not be stored */
	struct record *next;
};

/* These two come before confine(CONFINE_READ | CONFINE_REMOVE), and allow what the rest need. */
/* Starts the record of the run whose init is `init`. Dies on failure. */
struct record *record_create(const char *directory, pid_t init);
/* A list of the records in `directory`, except that of the run of `init` (0 for none). */
struct record *records_open(const char *directory, pid_t init);

/* Writes the baseline. Dies on failure. */
void record_begin(struct record *record, json_t *baseline);
/* Takes an array of all that differs now, and stores what the record does not have yet. */
void record_add(struct record *record, const json_t *findings);
/* Notes that the user has seen all of its findings. False sets errno. */
bool record_accept(struct record *record);
/* If the run is over, removes the files that hold nothing of use. False sets errno. */
bool record_tidy(struct record *record);

#endif
