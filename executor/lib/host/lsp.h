/* Under `snug --lsp`, the sandbox's command is `/proc/self/fd/N --lsp SERVER...`. */
#ifndef SNUG_HOST_LSP_H
#define SNUG_HOST_LSP_H

#define LSP_FILTER_PREFIX "/proc/self/fd/"
#define LSP_FILTER_FLAG "--lsp"

/* The N of such a command, or NULL for any other. */
const char *filter_descriptor(char *const command[]);
/* The part of a sandbox's command that the user wrote: the server's, or else all of it. */
char **command_without_filter(char **command);

#endif
