#include <string.h>

#include "executor/lib/host/lsp.h"

const char *filter_descriptor(char *const command[])
{
	size_t prefix = strlen(LSP_FILTER_PREFIX);

	if (!command || !command[0] || strncmp(command[0], LSP_FILTER_PREFIX, prefix) != 0)
		return NULL;
	if (!command[1] || strcmp(command[1], LSP_FILTER_FLAG) != 0 || !command[2])
		return NULL;
	return command[0] + prefix;
}

char **command_without_filter(char **command)
{
	return filter_descriptor(command) ? command + 2 : command;
}
