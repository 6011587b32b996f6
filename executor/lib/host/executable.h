/* What a program's file names, and the kernel or the loader must find to start it. */
#ifndef SNUG_HOST_EXECUTABLE_H
#define SNUG_HOST_EXECUTABLE_H

#include <limits.h>

#include "executor/lib/util/util.h"

/* Each is "" if the file names none. The file may be hostile, and so may these. */
struct executable {
	bool is_script;
	char interpreter[PATH_MAX]; /* absolute: on a script's "#!" line, or an ELF file's loader */
	char command[NAME_MAX + 1]; /* what "#!/usr/bin/env" is to look for on PATH */
	char libraries[PATH_MAX];   /* an ELF file's RUNPATH or RPATH, as it stands there */
};

/* Whether it is a regular file that this user may execute, and no shim. `path` may be NULL. */
bool is_program(const char *path);
void executable_read(struct executable *executable, const char *path);

#endif
