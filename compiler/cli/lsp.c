#include <fcntl.h>
#include <string.h>

#include "compiler/cli/lsp.h"
#include "executor/lib/host/lsp.h"
#include "executor/lib/util/util.h"

/* Above those that a plan may hand to its command. */
#define HIGH_FD 200

char **lsp_command(char *const server[])
{
	AUTO_FREE char *program = installed_path("libexec/snug/lsp");
	AUTO_CLOSE int low = open(program, O_RDONLY | O_CLOEXEC);
	int filter = low < 0 ? -1 : fcntl(low, F_DUPFD, HIGH_FD);
	size_t count = 0;
	char **command;

	if (filter < 0)
		die("cannot open %s: %m; install snug again, or raise `ulimit -n`", program);
	while (server[count])
		count++;
	command = allocate(count + 3, sizeof(*command));
	command[0] = format(LSP_FILTER_PREFIX "%d", filter);
	command[1] = format(LSP_FILTER_FLAG);
	memcpy(command + 2, server, count * sizeof(*command));
	return command;
}
