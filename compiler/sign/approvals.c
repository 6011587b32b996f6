/* An approval is a file of snug's state, named for a profile file's path, that holds its digest. */
#include <fcntl.h>
#include <sodium.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "compiler/host/links.h"
#include "compiler/host/save.h"
#include "compiler/profile/diag.h"
#include "compiler/profile/templates.h"
#include "compiler/sign/approvals.h"
#include "executor/lib/host/hostprog.h"
#include "executor/lib/host/links.h"
#include "executor/lib/plan/variables.h"

/* A project's links are not followed, or a sandbox could link to another file that is approved. */
static const char *approved_name(struct compiler *c, const char *file)
{
	const char *target = variable(c->variables, "target");
	const char *path = from_here(c, file);
	AUTO_FREE char *here = getcwd(NULL, 0);
	struct link_rule rule = { variable(c->variables, "home"), json_object(), NULL };
	AUTO_FREE char *real = NULL;

	json_object_set_nocheck(rule.writable, here, json_true());
	json_object_set_nocheck(rule.writable, target, json_true());
	real = follow_host_links(&rule, path);
	return real ? arena_format(&c->arena, "%s", real) : path;
}

static const char *approval_path(struct compiler *c, const char *path)
{
	AUTO_FREE char *name = sha256_hex(path);

	return arena_format(&c->arena, "%s/%s", on_host(c, "{state}/approvals"), name);
}

static const char *approval_for(struct compiler *c, const char *text, size_t length)
{
	unsigned char hash[crypto_hash_sha256_BYTES];
	char hex[2 * sizeof(hash) + 1];

	crypto_hash_sha256(hash, (const unsigned char *)text, length);
	return arena_format(&c->arena, "sha256:%s\n",
			    sodium_bin2hex(hex, sizeof(hex), hash, sizeof(hash)));
}

bool approval_holds(struct compiler *c, const char *file, const char *text, size_t length)
{
	const char *wanted = approval_for(c, text, length);
	AUTO_CLOSE int fd = open(approval_path(c, approved_name(c, file)), O_RDONLY | O_CLOEXEC);
	AUTO_FREE char *recorded = read_all(fd, strlen(wanted), &length);

	return recorded && strcmp(recorded, wanted) == 0;
}

void approval_require(struct compiler *c, const char *file, const char *text, size_t length)
{
	if (approval_holds(c, file, text, length))
		return;
	diag_error(c, (struct location){ .file = file },
		   "this file has not been allowed, or has changed since");
	diag_hint(c, "a sandbox may have written it; read it, then run `snugc allow %s`", file);
}

/* snug's own directory is hidden from every sandbox, but a dotfile manager's link leads out of it.
 */
static bool was_writable(struct compiler *c, const char *file)
{
	AUTO_FREE char *own = realpath(on_host(c, "{config}"), NULL);
	AUTO_FREE char *real = realpath(file, NULL);

	if (own && real && path_within(real, own))
		return has_writable_link(c, file, NULL);
	return host_path_is_sandboxs(file);
}

void approval_require_if_writable(struct compiler *c, const char *file, const char *text,
				  size_t length)
{
	if (was_writable(c, file))
		approval_require(c, file, text, length);
}

/* A file that is allowed through a link is allowed under its real name too. */
void approval_record(struct compiler *c, const char *file, const char *text, size_t length)
{
	const char *directory = on_host(c, "{state}/approvals");
	const char *approval = approval_for(c, text, length);
	AUTO_FREE char *real = realpath(file, NULL);
	const char *names[] = { approved_name(c, file), real };

	for (size_t i = 0; i < ARRAY_LEN(names) && names[i]; i++)
		if (!make_directories(directory) ||
		    !save_file(approval_path(c, names[i]), approval, 0600, SAVE_REPLACE))
			die("cannot record the approval in %s: %m; make room there, or set "
			    "XDG_STATE_HOME",
			    directory);
}
