/* What a plan lacks for one of the host's programs to run inside. For advice only. */
#ifndef SNUG_HOST_NEEDS_H
#define SNUG_HOST_NEEDS_H

#include "executor/lib/host/inside.h"

/* Paths are the host's, and need not be UTF-8. No directory among them is thought to hold secrets.
 */
struct needs {
	json_t *paths;	     /* the set of real paths to grant read-only */
	json_t *links;	     /* a link that lies in none of those, to its real path */
	json_t *searched;    /* the set of directories to put on PATH */
	const char *builtin; /* if set, that profile serves better than the rest */
};

#define AUTO_NEEDS __attribute__((cleanup(needs_free)))

/*
 * Follows the program's links, interpreters and paths of libraries, and takes the installation of
 * each. `program` is absolute. With `by_name`, a search of PATH inside must lead to it too.
 */
struct needs needs_of(const struct inside *inside, const char *program, bool by_name);
void needs_free(struct needs *needs);

#endif
