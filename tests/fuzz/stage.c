/* The bytes as a stage's ledger, as a git config, and as a path. */
#include <stdlib.h>
#include <string.h>

#include "compiler/changes/changes.h"
#include "executor/lib/host/repository.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static struct stage stage;
	AUTO_FREE char *text = memcpy(allocate(size + 1, 1), data, size);
	AUTO_FREE char *worktree = config_worktree(text);
	AUTO_FREE char *plain = path_plain("/a", text), *closed = format("%s/", plain);
	struct change top = { .path = "" };
	struct change change = { .path = plain + 1, .name = basename(plain), .parent = &top };

	ledger_parse(&stage, (const char *)data, size);
	ledger_find_base(&stage, text, &change.host, &change.base);
	if (worktree && strchr(worktree, '\n'))
		abort();
	if (plain[0] != '/' || strstr(plain, "//") || strstr(closed, "/./") ||
	    strstr(closed, "/../"))
		abort();
	change_hold(&change, (int[]){ -1, -1 });
	if (change.git_top > strlen(change.path) || dot_git_length(plain) > strlen(plain))
		abort();
	return 0;
}
