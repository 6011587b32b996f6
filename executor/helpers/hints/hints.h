/*
 * Started after a run that failed, or that left files in memory. It looks at what remains of the
 * sandbox, and says what the sandbox had to do with that. It never reads the command's output.
 */
#ifndef SNUG_HINTS_H
#define SNUG_HINTS_H

#include <sys/stat.h>

#include "executor/lib/service/remains.h"
#include "executor/lib/service/service.h"

struct aftermath {
	struct service service;
	int remains[REMAINS_COUNT];
	bool failed;
	json_t *mounts;	     /* the plan's entries, by their paths in the sandbox */
	json_t *own_devices; /* the set of the file systems that the plan has in memory */
};

/* view.c */
void view_read(struct aftermath *a);
/* An O_PATH descriptor of a path in the sandbox, reached through no link; or -1. */
int view_open(const struct aftermath *a, const char *path, struct stat *status);
bool is_in_memory(const struct aftermath *a, const struct stat *status);
/* The path as the user would write it; the caller's to free. */
char *shown_path(const struct aftermath *a, const char *path);

/* network.c, space.c, saving.c. These read what the kernel has counted. */
void hint_at_network(const struct aftermath *a);
void hint_at_space(const struct aftermath *a);
void hint_at_saving(const struct aftermath *a);

/* lost.c. It reads names that the sandbox chose, and so confines this process first. */
void name_lost_files(const struct aftermath *a);

#endif
