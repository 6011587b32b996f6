/* The sandbox in which git reads a staged git directory. */
#include <stdlib.h>
#include <string.h>

#include "compiler/changes/git/run.h"
#include "compiler/host/save.h"
#include "compiler/lower/compile.h"
#include "compiler/sign/sign.h"
#include "executor/lib/host/hostprog.h"
#include "executor/lib/util/json.h"

/* NULL for a path that is not UTF-8. */
static json_t *as_template(const char *path)
{
	AUTO_FREE char *text = allocate(2 * strlen(path) + 1, 1);

	for (char *end = text; *path; path++) {
		*end++ = *path;
		if (*path == '{')
			*end++ = '{';
	}
	return json_string(text);
}

static bool add_mount(json_t *plan, const char *kind, const char *at, const char *key,
		      const char *path)
{
	json_t *mount = json_pack("{ss so so s[s]}", "kind", kind, "at", as_template(at), key,
				  as_template(path), "from", "snug");

	if (!mount)
		return git_fail("the path %s is not UTF-8; rename it", path);
	append(member(plan, "mounts"), mount);
	return true;
}

static bool is_granted(const json_t *plan, const char *path)
{
	json_t *mount;

	FOR_EACH (mount, member(plan, "mounts"))
		if (text_is(mount, "kind", "ro") && path_within(path, text(mount, "at")))
			return true;
	return false;
}

/* A git that is not the system's brings its own libraries. */
static bool add_git(json_t *plan)
{
	static const char *const parts[] = { ".", "../lib", "../libexec" };
	AUTO_FREE char *found = host_program_find("git");
	AUTO_FREE char *git = found ? realpath(found, NULL) : NULL;

	if (!git || is_granted(plan, git))
		return true;
	*strrchr(git, '/') = '\0';
	for (size_t i = 0; i < ARRAY_LEN(parts); i++) {
		AUTO_FREE char *named = format("%s/%s", git, parts[i]);
		AUTO_FREE char *real = realpath(named, NULL);

		if (real && !is_granted(plan, real) && !add_mount(plan, "ro", real, "source", real))
			return false;
	}
	return true;
}

static json_t *system_plan(void)
{
	static struct compiler compiler = {
		.request = { .no_defaults = true, .portable = true, .quiet = true }
	};

	if (!compiler.request.profiles) {
		compiler.request.profiles = json_pack("[ss]", "@sys", "@target-ro");
		compile_with(&compiler);
	}
	return compiler.errors ? NULL : json_deep_copy(compiler.plan);
}

/* git starts in the target, and has no need of what is in it. */
static void empty_target(json_t *plan)
{
	json_t *mount;

	FOR_EACH (mount, member(plan, "mounts"))
		if (text_is(mount, "at", "{target}"))
			json_object_set_new(mount, "kind", json_string("dir"));
}

bool git_sandbox_write(const char *plan_file, const char *directory, const json_t *objects)
{
	json_auto_t *plan = system_plan();
	AUTO_FREE char *written = NULL;

	if (!plan)
		return git_fail("no sandbox can be made for git; mend the profile named above");
	empty_target(plan);
	if (!add_git(plan) || !add_mount(plan, "cache", SANDBOX_GIT_DIRECTORY, "store", directory))
		return false;
	for (size_t i = 0; i < json_array_size(objects); i++) {
		AUTO_FREE char *at = format(SANDBOX_OBJECTS "/%zu", i);

		if (!add_mount(plan, "ro", at, "source",
			       json_string_value(json_array_get(objects, i))))
			return false;
	}
	plan_sign(plan, NULL);
	written = plan_text(plan);
	return save_file(plan_file, written, 0600, SAVE_REPLACE) ||
	       git_fail("cannot write %s: %m; make room there", plan_file);
}
