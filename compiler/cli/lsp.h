/* snug --lsp */
#ifndef SNUG_CLI_LSP_H
#define SNUG_CLI_LSP_H

/*
 * For plan_run_in: the command that runs `server` behind the filter. The filter goes in as a
 * descriptor, so the sandbox is exactly the plan's.
 */
char **lsp_command(char *const server[]);

#endif
