/* Knowing the wrappers of `snugc shim`, which snug's own searches of PATH pass over. */
#ifndef SNUG_HOST_SHIM_H
#define SNUG_HOST_SHIM_H

#include <stdbool.h>

/* The shims of every version start with these lines. Never change them. */
#define SHIM_SECOND_LINE "# A shim of snug"
#define SHIM_START "#!/bin/sh\n" SHIM_SECOND_LINE "\n"
/* A file that marks the shims' directory, by whichever path and XDG_DATA_HOME it is reached. */
#define SHIMS_MARK ".snug-shims"

/* Whether `path` leads to a shim, or to a copy of one. */
bool is_shim(const char *path);
bool is_shims_directory(const char *directory);

#endif
