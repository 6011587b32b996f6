/* The user's start-up files, with a prompt that shows the sandbox and a history for the target. */
#ifndef SNUG_FEATURE_SHELL_H
#define SNUG_FEATURE_SHELL_H

#include "compiler/lower/lower.h"
#include "compiler/profile/keys.h"
#include "compiler/report/facts.h"

/* In the sandbox. Only the second can be written, and no shell loads code from it. */
#define SHELL_FILES "/snug/shell"
#define SHELL_HISTORY "/snug/history"

extern const struct key shell_keys[];
lowering_step lower_shell;
describer describe_shell;

/* startup.c. A NULL `at` ends the table. */
extern const struct startup_file {
	const char *at, *text;
	const char *original; /* where the host's file of that path is shown instead, or NULL */
} startup_files[];

/* scripts.c. Grants the start-up code in a directory, which is a template, and nothing else. */
void grant_scripts(struct compiler *c, const struct setting *asked, const char *directory);

#endif
