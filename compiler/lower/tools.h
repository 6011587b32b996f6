/* What the lowering of git and of the agents share. */
#ifndef SNUG_LOWER_TOOLS_H
#define SNUG_LOWER_TOOLS_H

#include "compiler/lower/lower.h"

/* tools.c. A file whose content `service` gives at launch. It gives way to a profile's own. */
void generated_file(struct compiler *c, const char *at, const char *service, json_t *from,
		    struct location where);
/* Keeps the host's programs that the sandbox could have written off this process's PATH. */
void restrict_host_path(struct compiler *c);
/* The first line that a host's program prints, from the arena; NULL if it fails or may not run. */
const char *ask_host(struct compiler *c, const char *const argv[], const char *input);
/* The real path, from the arena. NULL if there is none, or none that a plan could spell. */
const char *real_path(struct compiler *c, const char *path);
const char *parent_path(struct compiler *c, const char *path);
/* The start of a regular file, from the arena; NULL for anything else, a link included. */
const char *file_start(struct compiler *c, const char *path, size_t limit);

#endif
