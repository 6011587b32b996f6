/* What the lowering of git and of the agents share. */
#ifndef SNUG_LOWER_TOOLS_H
#define SNUG_LOWER_TOOLS_H

#include "compiler/lower/lower.h"

/* tools.c. A file whose content `service` gives at launch. It gives way to a profile's own. */
void generated_file(struct compiler *c, const char *at, const char *service, json_t *from,
		    struct location where);
/* Keeps the host's programs that the sandbox could have written off this process's PATH. */
void restrict_host_path(struct compiler *c);
/* The real path, from the arena. NULL if there is none, or none that a plan could spell. */
const char *real_path(struct compiler *c, const char *path);
const char *parent_path(struct compiler *c, const char *path);
/* The start of a regular file, from the arena; NULL for anything else, a link included. */
const char *file_start(struct compiler *c, const char *path, size_t limit);

#endif
