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
#include "executor/lib/util/json.h"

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
	if (!c->errors && c->request.to_sign && c->project.file) {
		place_remember(c);
		if (strcmp(c->project.top, c->project.directory) != 0)
			worktree_remember(c);
	}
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

json_t *compile_built_ins(const json_t *profiles, const char *lines, json_t *variables,
			  bool unverified)
{
	struct compiler *c = allocate(1, sizeof(*c));
	/* A profile of the user's may be all that showed the target. */
	const char *source = arena_format(
		&c->arena, "[profile.target]\nro = [\"{target}\"]\n[profile.more]\n%s", lines);
	json_t *name;

	c->request =
		(struct request){ json_pack("[ss]", "target", "more"), .no_defaults = true,
				  .portable = !variables, .quiet = true, .unverified = unverified };
	FOR_EACH (name, profiles)
		if (builtin_text(json_string_value(name)))
			json_array_append(c->request.profiles, name);
	c->messages = fopen("/dev/null", "we");
	c->variables = variables ? json_copy(variables) : user_variables();
	c->tmpfs_size = 1 << 30;
	if (!variables)
		target_bind(c);
	load_text(c, "@more", source, strlen(source));
	resolve(c);
	if (!c->errors)
		lower(c);
	if (c->messages)
		fclose(c->messages);
	return c->errors ? NULL : c->plan;
}
