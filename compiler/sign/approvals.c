/* Asks for the approvals that executor/lib/host/approvals.h describes, and records them. */
#include <stdlib.h>
#include <unistd.h>

#include "compiler/host/links.h"
#include "compiler/host/save.h"
#include "compiler/profile/diag.h"
#include "compiler/profile/templates.h"
#include "compiler/sign/approvals.h"
#include "executor/lib/host/approvals.h"
#include "executor/lib/plan/variables.h"

static char *approved_name(struct compiler *c, const char *file)
{
	AUTO_FREE char *here = getcwd(NULL, 0);
	json_auto_t *projects = json_object();

	json_object_set_nocheck(projects, here, json_true());
	json_object_set_nocheck(projects, variable(c->variables, "target"), json_true());
	return approval_name(c->variables, projects, from_here(c, file));
}

bool approval_holds(struct compiler *c, const char *file, const char *text, size_t length)
{
	AUTO_FREE char *name = approved_name(c, file);

	return approval_is_stored(c->variables, name, text, length);
}

void approval_require(struct compiler *c, const char *file, const char *text, size_t length)
{
	if (approval_holds(c, file, text, length))
		return;
	diag_error(c, (struct location){ .file = file },
		   "this file has not been allowed, or has changed since");
	diag_hint(c, "a sandbox may have written it; read it, then run `snugc allow %s`", file);
}

void approval_require_if_writable(struct compiler *c, const char *file, const char *text,
				  size_t length)
{
	if (setting_needs_approval(c->variables, file))
		approval_require(c, file, text, length);
}

/* A file that is allowed through a link is allowed under its real name too. */
void approval_record(struct compiler *c, const char *file, const char *text, size_t length)
{
	const char *directory = on_host(c, APPROVALS);
	AUTO_FREE char *approval = approval_text(text, length);
	AUTO_FREE char *named = approved_name(c, file), *real = realpath(file, NULL);
	const char *names[] = { named, real };

	for (size_t i = 0; i < ARRAY_LEN(names) && names[i]; i++) {
		AUTO_FREE char *path = approval_file(c->variables, names[i]);

		if (!make_directories(directory) || !save_file(path, approval, 0600, SAVE_REPLACE))
			die("cannot record the approval in %s: %m; make room there, or set "
			    "XDG_STATE_HOME",
			    directory);
	}
}
