/* Claude Code loads each file that its instructions name as "@PATH", along with them. */
#ifndef SNUG_IMPORTS_H
#define SNUG_IMPORTS_H

#include "executor/lib/util/util.h"

/* Whether the file at `path` is one of those instructions: a CLAUDE.md, or a rule. */
bool may_import(const char *path);
/* A new set of each PATH in `text`, as it is spelled. It may have more than Claude Code would. */
json_t *imports_of(const char *text, size_t length);
/* The same, less those in code and in comments, which Claude Code passes over. */
json_t *imports_in_prose(const char *markdown);

#endif
