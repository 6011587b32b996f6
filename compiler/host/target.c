/* Finds the target, and refuses one that is no project's own directory. */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "compiler/host/links.h"
#include "compiler/host/project.h"
#include "compiler/host/target.h"
#include "compiler/profile/diag.h"
#include "compiler/profile/templates.h"
#include "executor/lib/host/hostprog.h"
#include "executor/lib/host/links.h"
#include "executor/lib/host/stores.h"
#include "executor/lib/plan/variables.h"

/* A portable plan is lowered for a home and a target that are no real path, nor in one another. */
#define ANY_HOME "/\001home"
#define ANY_TARGET "/\001target"

static const char *const at_or_above[] = {
	"{home}",	"/home",	  "/media",	    "/mnt",	  "/nix/store",
	"/opt",		"/root",	  "/run",	    "/srv",	  "/tmp",
	"/usr/include", "/usr/local/bin", "/usr/local/lib", "/usr/share", "/usr/src",
	"/var/cache",	"/var/lib",	  "/var/log",	    "/var/tmp",
};
static const char *const within[] = {
	"/bin",	 "/boot", "/dev", "/etc",     "/lib",	  "/lib64",	"/proc",
	"/sbin", "/snug", "/sys", "/usr/bin", "/usr/lib", "/usr/lib64", "/usr/sbin",
};

static json_t *array_of(const char *const strings[], size_t count)
{
	json_t *array = json_array();

	for (size_t i = 0; i < count; i++)
		json_array_append_new(array, json_string(strings[i]));
	return array;
}

json_t *forbidden_targets(void)
{
	return json_pack("{so so}", "at_or_above", array_of(at_or_above, ARRAY_LEN(at_or_above)),
			 "within", array_of(within, ARRAY_LEN(within)));
}

const char *why_forbidden(const char *home, const char *target)
{
	if (strcmp(target, home) == 0)
		return "it is your home, with all of your keys";
	if (strcmp(target, "/tmp") == 0 || strcmp(target, "/var/tmp") == 0)
		return "every program on the machine shares it";
	if (path_within(home, target))
		return "your home lies in it";
	for (size_t i = 0; i < ARRAY_LEN(at_or_above); i++)
		if (path_within(at_or_above[i], target))
			return "it is a system directory";
	for (size_t i = 0; i < ARRAY_LEN(within); i++)
		if (path_within(target, within[i]))
			return "it lies in a system directory";
	return NULL;
}

void distrust_if_project(const char *directory)
{
	json_auto_t *variables = user_variables();
	json_auto_t *avoided = json_array();
	AUTO_FREE char *real = realpath(directory, NULL);

	if (real && !why_forbidden(variable(variables, "home"), real))
		json_array_append_new(avoided, json_string_nocheck(real));
	host_path_restrict(avoided);
}

/* $PWD is stale if a program, and not a shell, chose the directory. Its way is then unknown. */
static bool way_is_known(const char *named)
{
	AUTO_FREE char *here = get_current_dir_name();
	const char *pwd = getenv("PWD");

	return named[0] == '/' || (here && pwd && strcmp(here, pwd) == 0);
}

/* `cd` follows a link before snug starts, so the way is judged as the shell remembers it. */
static const char *why_way_is_refused(struct compiler *c, const char *named, const char *real)
{
	const char *refusal = follow_user_links(c, from_here(c, named), json_object()).refusal;
	const char *way = from_pwd(c, named);
	AUTO_CLOSE int without_links = open_without_links(AT_FDCWD, way, 0);

	if (refusal)
		return refusal;
	if (!way_is_known(named) && lies_in_secret_store(c->variables, real))
		return "it lies in a store of secrets, and a link may have led there";
	if (without_links >= 0)
		return NULL;
	if (has_writable_link(c, way, NULL))
		return "the way to it has a link that a sandbox could have planted";
	if (leads_to_secrets(c, way, real))
		return "it is a link that leads to a store of secrets";
	return NULL;
}

static const char *find_target(struct compiler *c, const char *named)
{
	AUTO_FREE char *real = realpath(named, NULL);
	const char *refusal;
	struct stat status;

	if (!real || stat(real, &status) < 0 || !S_ISDIR(status.st_mode)) {
		diag_error(c, NOWHERE, "%s cannot be the target: %s", named,
			   real ? "it is not a directory" : strerror(errno));
		diag_hint(c, "name the project's directory; a command goes after \"--\"");
		return NULL;
	}
	refusal = why_way_is_refused(c, named, real);
	if (refusal) {
		diag_error(c, NOWHERE, "%s cannot be the target: %s",
			   strcmp(named, ".") == 0 ? "this directory" : named, refusal);
		diag_hint(c, "if %s is what you mean, name that", real);
		return NULL;
	}
	return arena_format(&c->arena, "%s", real);
}

static void bind_real_target(struct compiler *c)
{
	const char *target = find_target(c, c->request.directory ? c->request.directory : ".");
	const char *home = variable(c->variables, "home"), *why;
	size_t parent;

	if (!target)
		return;
	target = project_choose(c, target);
	why = why_forbidden(home, target);
	if (why) {
		diag_error(c, NOWHERE, "%s cannot be the target: %s", target, why);
		diag_hint(c, "use a project's own directory");
	} else if (!fits_in_plan(target, false) || !fits_in_plan(home, false)) {
		diag_error(c, NOWHERE, "the path %s holds a control character, or is not UTF-8",
			   fits_in_plan(target, false) ? home : target);
		diag_hint(c, "rename it");
	} else {
		parent = (size_t)(strrchr(target, '/') - target);
		c->target_parent =
			template_for(c, arena_copy(&c->arena, target, parent ? parent : 1));
		bind_target(c->variables, target);
	}
}

static void bind_project(struct compiler *c)
{
	const char *named = find_target(c, c->request.directory ? c->request.directory : ".");

	if (named)
		project_choose(c, named);
}

void target_bind(struct compiler *c)
{
	if (!c->request.portable) {
		bind_real_target(c);
		return;
	}
	if (project_is_asked_for(&c->request))
		bind_project(c);
	bind_variable(c->variables, "home", ANY_HOME);
	bind_target(c->variables, ANY_TARGET);
}
