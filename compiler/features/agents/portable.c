/* A portable plan cannot hold the place where this host has an agent. */
#include <string.h>

#include "compiler/features/agents/agents.h"
#include "compiler/lower/tools.h"
#include "executor/lib/host/hostprog.h"
#include "executor/lib/plan/variables.h"
#include "executor/lib/util/json.h"

/* The compiler's own {home} is no real path here. */
static const char *template_in_home(struct compiler *c, const char *path)
{
	const char *rest = path_within(path, variable(user_variables(), "home"));

	return arena_format(&c->arena, "%s%s", rest ? "{home}" : "",
			    template_literal(c, rest ? rest : path));
}

static bool is_granted(struct compiler *c, const char *path)
{
	const struct grant *deciding = grant_deciding(c, template_in_home(c, path));

	return shows_host(deciding) && !deciding->source;
}

static bool is_listed(struct compiler *c, const char *key, const char *directory)
{
	json_t *element;

	FOR_SETTINGS (s, c, key) {
		if (strcmp(s->name, "PATH") != 0)
			continue;
		if (json_is_true(s->value))
			return true;
		FOR_EACH (element, s->value)
			if (strcmp(json_string_value(element), template_in_home(c, directory)) == 0)
				return true;
	}
	return false;
}

static bool is_searched(struct compiler *c, const char *directory)
{
	static const char *const usual[] = { "/bin", "/run/current-system/sw/bin", "/usr/bin",
					     "/usr/local/bin", NULL };

	return usual[index_of(directory, usual)] || is_listed(c, "environ.merge", directory) ||
	       is_listed(c, "environ.prepend", directory) ||
	       is_listed(c, "environ.sanitise", directory);
}

/* It runs no program: without a target, PATH cannot be cleared of the project's. */
void warn_if_not_found(struct compiler *c, const char *name)
{
	const char *own = arena_format(&c->arena, "/snug/bin/%s", name);
	const struct grant *given = grant_deciding(c, own);
	AUTO_FREE char *found = host_program_find(name);
	const char *real = real_path(c, found);

	if (given && strcmp(given->at, own) == 0)
		return;
	if (!real) {
		diag_warning(c, NOWHERE,
			     "%s is not installed here, and a portable plan does not look for it",
			     name);
		diag_hint(c, "where the plan runs, install %s under /usr or in the project", name);
	} else if (!is_granted(c, real) || !is_granted(c, found)) {
		diag_warning(
			c, NOWHERE,
			"%s is left out: a portable plan cannot hold the place where this host has it",
			is_granted(c, real) ? found : real);
		diag_hint(
			c,
			"install %s under /usr or in the project, or grant its usual place with `ro`",
			name);
	} else if (!is_searched(c, parent_path(c, found))) {
		diag_warning(c, NOWHERE,
			     "%s will not be found: its directory is not on the plan's PATH",
			     found);
		diag_hint(c, "add environ.merge.PATH = [\"%s\"]",
			  template_in_home(c, parent_path(c, found)));
	}
}
