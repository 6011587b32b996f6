#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "executor/lib/host/lsp.h"

/* Any other text could lead on to any program, and so could a standard stream. */
static bool is_extra_descriptor(const char *text)
{
	return !text[strspn(text, "0123456789")] && strtol(text, NULL, 10) > STDERR_FILENO;
}

const char *filter_descriptor(char *const command[])
{
	size_t prefix = strlen(LSP_FILTER_PREFIX);

	if (!command || !command[0] || strncmp(command[0], LSP_FILTER_PREFIX, prefix) != 0)
		return NULL;
	if (!command[1] || strcmp(command[1], LSP_FILTER_FLAG) != 0 || !command[2])
		return NULL;
	return is_extra_descriptor(command[0] + prefix) ? command[0] + prefix : NULL;
}

char **command_without_filter(char **command)
{
	return filter_descriptor(command) ? command + 2 : command;
}
