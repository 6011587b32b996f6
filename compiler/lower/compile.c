/* The passes, in order. */
#include <string.h>
#include <unistd.h>

#include "compiler/host/project.h"
#include "compiler/host/target.h"
#include "compiler/lower/compile.h"
#include "compiler/lower/lower.h"
#include "compiler/profile/load.h"
#include "compiler/profile/resolve.h"
#include "compiler/sign/approvals.h"
#include "executor/lib/plan/variables.h"

json_t *compile_with(struct compiler *c)
{
	c->variables = user_variables();
	if (c->request.to_sign) {
		c->check_file = approval_require;
		c->check_settings = approval_require_if_writable;
	}
	target_bind(c);
	load_all(c);
	resolve(c);
	if (!c->errors)
		lower(c);
	if (!c->errors && c->request.to_sign && c->project.file &&
	    strcmp(c->project.top, c->project.directory) != 0)
		worktree_remember(c);
	return c->errors ? NULL : c->plan;
}

json_t *compile(const struct request *request)
{
	struct compiler *c = allocate(1, sizeof(*c));

	c->request = *request;
	if (!compile_with(c))
		_exit(EXIT_POLICY);
	return c->plan;
}
