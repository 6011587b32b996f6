/* Says what comes with a shell's start-up files. The core describes the mounts themselves. */
#include "compiler/features/shell/shell.h"
#include "compiler/report/model.h"

void describe_shell(struct report *report)
{
	if (!tree_node(&report->tree, SHELL_HISTORY, "cache"))
		return;
	report_say(report, SECTION_KEEPS,
		   "Each run here that has the shell history can read and change it.");
	report_say(report, SECTION_RISKS,
		   "A token in your shell's start-up files or your editor's settings is readable.");
}
