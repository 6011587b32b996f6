/* Profiles for a project, from the names of its files and of the installed programs alone. */
#include <dirent.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <string.h>
#include <unistd.h>

#include "compiler/cli/setup/setup.h"
#include "compiler/profile/load.h"
#include "executor/lib/host/inside.h"
#include "executor/lib/plan/variables.h"
#include "executor/lib/util/entries.h"
#include "executor/lib/util/json.h"

/* Deep enough for packages/NAME/package.json. */
#define DEEPEST 2
#define MOST_DIRECTORIES 2000
#define PASSED_OVER "@(.*|node_modules|vendor|third_party|venv|build|target|dist|test*|example*)"

static const struct toolchain {
	const char *profile, *program, *files, *host;
} toolchains[] = {
	{ "@node", "node", "@(package.json|bun.lock|pnpm-workspace.yaml)", "registry.npmjs.org" },
	{ "@python", "python3",
	  "@(pyproject.toml|requirements*.txt|setup.py|setup.cfg|Pipfile|environment.yml)",
	  "pypi.org" },
	{ "@rust", "cargo", "Cargo.toml", "index.crates.io" },
	{ "@go", "go", "go.@(mod|work)", "proxy.golang.org" },
	{ "@java", "java", "@(pom.xml|build.sbt|@(build|settings).gradle?(.kts))",
	  "repo.maven.apache.org" },
	{ "@c", "cc", "@(CMakeLists.txt|meson.build|configure.ac|*.c|*.cc|*.cpp)", NULL },
};

struct search {
	struct compiler *c;
	const char *signs[ARRAY_LEN(toolchains)]; /* the first file that speaks for each */
	size_t directories;
};

static bool matches(const char *pattern, const char *name)
{
	return fnmatch(pattern, name, FNM_EXTMATCH) == 0;
}

/* `path` is empty, or ends in a slash. No link is followed, and no file is opened. */
static void search_directory(struct search *s, int parent, const char *name, const char *path,
			     int depth)
{
	AUTO_CLOSE int fd = openat(parent, name, DIRECTORY_FLAGS);
	json_auto_t *entries = fd < 0 ? NULL : directory_entries(fd);
	AUTO_FREE const char **names = sorted_keys(entries);

	for (const char **each = names; *each; each++)
		for (size_t i = 0; i < ARRAY_LEN(toolchains); i++)
			if (!s->signs[i] && matches(toolchains[i].files, *each))
				s->signs[i] = arena_format(&s->c->arena, "%s%s", path, *each);
	for (const char **each = names; *each && depth < DEEPEST; each++)
		if (number(entries, *each) == DT_DIR && !matches(PASSED_OVER, *each) &&
		    s->directories++ < MOST_DIRECTORIES)
			search_directory(s, fd, *each,
					 arena_format(&s->c->arena, "%s%s/", path, *each),
					 depth + 1);
}

/* A program in the project is no installation: a sandbox may have put it there. */
static bool is_installed(const char *target, const char *name)
{
	AUTO_FREE char *program = program_on_host(target, name);

	return program && !path_within(program, target);
}

static void propose(json_t *proposal, const char *profile, const char *reason)
{
	if (builtin_text(profile))
		json_object_set_new(proposal, profile, json_string_nocheck(reason));
}

json_t *propose_profiles(struct compiler *c)
{
	static const char *const agents[] = { "@claude", "@codex" };
	const char *target = variable(c->variables, "target");
	struct search s = { .c = c };
	json_t *proposal = json_object();

	search_directory(&s, AT_FDCWD, target, "", 0);
	for (size_t i = 0; i < ARRAY_LEN(toolchains); i++) {
		const char *program = toolchains[i].program;
		const char *lack = arena_format(&c->arena, ", though %s is not on PATH", program);

		if (s.signs[i])
			propose(proposal, toolchains[i].profile,
				arena_format(&c->arena, "the project has %s%s", s.signs[i],
					     is_installed(target, program) ? "" : lack));
	}
	if (access(arena_format(&c->arena, "%s/.git", target), F_OK) == 0)
		propose(proposal, "@git", "the project has .git");
	for (size_t i = 0; i < ARRAY_LEN(agents); i++)
		if (is_installed(target, agents[i] + 1))
			propose(proposal, agents[i],
				arena_format(&c->arena, "%s is installed", agents[i] + 1));
	propose(proposal, "@shell", "your prompt and aliases, and a history for this project");
	propose(proposal, "@keep-caches", "downloads and builds last from run to run");
	return proposal;
}

const char *likely_host(const json_t *profiles)
{
	json_t *name;

	for (size_t i = 0; i < ARRAY_LEN(toolchains); i++)
		FOR_EACH (name, profiles)
			if (strcmp(json_string_value(name), toolchains[i].profile) == 0)
				return toolchains[i].host;
	return NULL;
}
