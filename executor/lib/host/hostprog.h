/* Running the host's own programs without running one that a sandbox wrote. */
#ifndef SNUG_HOSTPROG_H
#define SNUG_HOSTPROG_H

#include "executor/lib/util/util.h"

/*
 * Cuts this process's PATH down to the absolute entries that lie in none of `writable` (an array
 * of resolved paths), whether as spelled or once resolved. Call it before any function below.
 */
void host_path_restrict(json_t *writable);

/* Whether a sandbox can change what `path` leads to. */
bool host_path_is_sandboxs(const char *path);

/* Where `name` is on PATH (or `name` itself if absolute); NULL if absent or a sandbox's to write.
 */
char *host_program_find(const char *name);

/*
 * Starts argv in /, with default signals, `streams` as its 0, 1 and 2 (-1 is /dev/null) and no
 * other descriptor. It is killed if this process dies. Returns -1 if it cannot be found.
 */
pid_t host_program_start(const char *const argv[], const int streams[3]);

/* The exit status, or 128 plus a signal. */
int host_program_wait(pid_t pid);

struct host_result {
	int status;   /* EXIT_NOT_FOUND if there is no such program */
	char *output; /* stdout and stderr, NUL-terminated, never NULL, the caller's to free */
	char *errors;
	size_t length; /* of output */
};

/* Runs argv to its end, with `input` (or nothing, if NULL) on stdin. Streams stay in memory. */
struct host_result host_program_run(const char *const argv[], const char *input);

#endif
