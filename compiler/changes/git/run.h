/* Running git: over a staged directory in a sandbox, and on the host over what has been checked. */
#ifndef SNUG_CHANGES_GIT_RUN_H
#define SNUG_CHANGES_GIT_RUN_H

#include <stdio.h>

#include "compiler/changes/git/git.h"

/* Where a sandbox sees the directory that git_sandbox was given, and the host's objects. */
#define SANDBOX_GIT_DIRECTORY "/git"
#define SANDBOX_OBJECTS "/objects"

#define GIT_ARGS(...) ((const char *const[]){ __VA_ARGS__, NULL })
#define NO_INPUT ((struct bytes){ 0 })

/* A git directory, and how git is to run in it. */
struct git_place {
	const char *directory;
	const char *work_tree, *index; /* may be NULL */
	const char *plan, *target;     /* if set, git runs in this sandbox */
	bool is_hosts; /* its config is read, so use only commands that run nothing */
	bool sha256;
};

/* Sets the text of git_failure, in which %m works, and returns false. */
PRINTF_LIKE bool git_fail(const char *fmt, ...);

/* Returns git's status, and sets the failure unless that is 0. A descriptor of -1 is /dev/null. */
int git_stream(const struct git_place *place, const char *const args[], int input, int output);
/* The same. `output` may be NULL; it is NUL-terminated, and the caller's to free. */
int git_status(const struct git_place *place, const char *const args[], struct bytes input,
	       struct bytes *output);
bool git_run(const struct git_place *place, const char *const args[], struct bytes input,
	     struct bytes *output);
/* The first line of its output, for the caller to free; or NULL. */
char *git_line(const struct git_place *place, const char *const args[], struct bytes input);

/* A file in memory, to be read from its start. */
int memory_file(struct bytes content);
/* Ends the field at `*at` where `separator` is, and returns it. NULL once `text` is used up. */
char *next_field(struct bytes text, size_t *at, char separator);

/* Text that grows. Open it with draft_open, write to `file`, and read it with draft_bytes. */
struct draft {
	FILE *file;
	char *data;
	size_t length;
};
#define AUTO_DRAFT __attribute__((cleanup(draft_close)))
void draft_open(struct draft *draft);
struct bytes draft_bytes(struct draft *draft);
void draft_close(struct draft *draft);

/*
 * sandbox.c. Writes the plan for a sandbox that has the system's programs, `directory` writable,
 * and each path of the array `objects` read-only as SANDBOX_OBJECTS/N. It has no network.
 */
bool git_sandbox_write(const char *plan_file, const char *directory, const json_t *objects);

#endif
