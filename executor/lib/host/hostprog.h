/* Running the host's own programs without running one that a sandbox wrote. */
#ifndef SNUG_HOSTPROG_H
#define SNUG_HOSTPROG_H

#include "executor/lib/util/util.h"

/*
 * Every function below takes the paths on the writable list for a sandbox's. This adds `writable`,
 * an array of resolved paths: the target and the grants of the plan in hand.
 */
void host_path_restrict(json_t *writable);

/* Whether `path` is relative, or a sandbox could have changed what it leads to. */
bool host_path_is_sandboxs(const char *path);
/* The first such absolute path in an argument or a command line, or NULL. The caller's to free. */
char *host_text_writable_path(const char *text);

/* A new array: the names of the variables that hold such a path, and so reach no host program. */
json_t *host_variables_withheld(void);
/* Like setenv, for a value of snug's own making, which is never withheld. */
void host_variable_set(const char *name, const char *value);
/* Takes such entries, and the shims' directory, out of this process's PATH. */
void host_path_clean(void);

/*
 * Where `name` is on PATH, or `name` itself if that is absolute. NULL if it is absent, or if a
 * sandbox could have written it or its interpreter. A shim is passed over. The caller's to free.
 */
char *host_program_find(const char *name);
/* If host_program_find passes over the `name` that a shell would run: which, and why. Or NULL. */
char *host_program_refusal(const char *name);
/*
 * A program's PATH also loses each directory in which a word of its arguments names a sandbox's
 * program. This says which is the first, and why; or returns NULL.
 */
char *host_arguments_refusal(const char *const arguments[]);

/*
 * Starts argv in /, with a cleaned environment, default signals, `streams` as its 0, 1 and 2 (-1 is
 * /dev/null) and no other descriptor. It is killed if this process dies. Returns -1 if it cannot be
 * found.
 */
pid_t host_program_start(const char *const argv[], const int streams[3]);
/* The same, but the child calls `prepare` just before it becomes the program. */
pid_t host_program_start_after(void (*prepare)(void), const char *const argv[],
			       const int streams[3]);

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
