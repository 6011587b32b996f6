/* `system`: what a program looks up through its cgroup, TERM and LANG. */
#include <glob.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "compiler/host/links.h"
#include "compiler/lower/grants.h"
#include "executor/lib/host/cgroup.h"

#define TERMINALS "/snug/terminfo"
#define LOCALES "/snug/locale"

/* A profile that names any of the host's cgroups gets those, and not the sandbox's own. */
static void add_cgroup(struct compiler *c, json_t *from)
{
	if (grant_showing(c, CGROUPS))
		return;
	for (size_t i = 0; i < c->places.count; i++)
		if (path_within(c->places.items[i].name, CGROUPS))
			return;
	grant_add(c, &(struct grant){ "cgroup", CGROUPS, .from = from, .weak = true });
}

static const char *host_value(const char *name)
{
	const char *value = getenv(name);

	return value ? value : "";
}

/* The first regular file `name` in a list of directories, or NULL. */
static const char *search(struct compiler *c, const char *directories, const char *name)
{
	char *rest = arena_format(&c->arena, "%s", directories);
	struct stat status;

	for (const char *directory; (directory = strsep(&rest, ":"));) {
		const char *path = arena_format(&c->arena, "%s/%s", directory, name);

		if (directory[0] == '/' && stat(path, &status) == 0 && S_ISREG(status.st_mode))
			return path;
	}
	return NULL;
}

/* Shows `path` at `at`, unless a profile hides it or a sandbox could have chosen where it leads. */
static bool bring(struct compiler *c, const char *path, const char *at, json_t *from)
{
	AUTO_FREE char *real = realpath(path, NULL);
	const char *source;

	if (!real || !fits_in_plan(real, false) || !fits_in_plan(at, false) ||
	    follow_user_links(c, path, writable_paths(c)).refusal)
		return false;
	source = template_for(c, arena_format(&c->arena, "%s", real));
	if (grant_is(grant_showing(c, source), "hide"))
		return false;
	grant_add(c, &(struct grant){ "ro", template_literal(c, at), source, .from = from,
				      .optional = true, .weak = true });
	return true;
}

/* Whether the variable that led to `path` leads there inside too. */
static bool is_seen(struct compiler *c, const char *path)
{
	AUTO_FREE char *real = realpath(path, NULL);

	return real && shows_host(grant_showing(c, template_literal(c, path))) &&
	       shows_host(grant_showing(c, template_literal(c, real)));
}

/* The variable keeps those of its directories that are granted, after `first` if there is one. */
static void pass_on(struct compiler *c, const char *name, const char *first, json_t *from)
{
	variable_add(c, name, json_pack("{s[s* s]}", "list", first, "{host}"), from, true);
}

/* ncurses looks in these places, in this order, before the system's. */
static bool bring_terminal(struct compiler *c, json_t *from)
{
	const char *term = host_value("TERM");
	const char *name = arena_format(&c->arena, "%.1s/%s", term, term);
	const char *found =
		search(c,
		       arena_format(&c->arena, "%s:%s:%s", host_value("TERMINFO"),
				    on_host(c, "{home}/.terminfo"), host_value("TERMINFO_DIRS")),
		       name);

	return found && !strchr(term, '/') && term[0] != '.' && !is_seen(c, found) &&
	       bring(c, found, arena_format(&c->arena, TERMINALS "/%s", name), from);
}

static void add_terminfo(struct compiler *c, json_t *from)
{
	if (!c->request.portable && bring_terminal(c, from))
		variable_add(c, "TERMINFO", json_pack("{ss}", "value", TERMINALS), from, true);
	else
		pass_on(c, "TERMINFO", NULL, from);
	pass_on(c, "TERMINFO_DIRS", NULL, from);
}

/* A locale is a directory that has an LC_CTYPE. Of two with one name, the first counts. */
static bool bring_locales_in(struct compiler *c, const char *directory, json_t *from)
{
	bool any = false;
	glob_t found;

	if (glob(arena_format(&c->arena, "%s/*/LC_CTYPE", directory), 0, NULL, &found) == 0)
		for (size_t i = 0; i < found.gl_pathc; i++) {
			char *locale = found.gl_pathv[i];
			const char *at;

			*strrchr(locale, '/') = '\0';
			at = arena_format(&c->arena, LOCALES "%s", strrchr(locale, '/'));
			if (!is_seen(c, locale) && !map_get(&c->places, at))
				any |= bring(c, locale, at, from);
		}
	globfree(&found);
	return any;
}

static void add_locale(struct compiler *c, json_t *from)
{
	char *rest =
		arena_format(&c->arena, "%s", c->request.portable ? "" : host_value("LOCPATH"));
	bool any = false;

	for (const char *directory; (directory = strsep(&rest, ":"));)
		if (directory[0] == '/')
			any |= bring_locales_in(c, directory, from);
	pass_on(c, "LOCPATH", any ? LOCALES : NULL, from);
	pass_on(c, "LOCALE_ARCHIVE", NULL, from);
}

void lower_system(struct compiler *c)
{
	FOR_SETTINGS (s, c, "system") {
		const char *part = json_string_value(s->value);

		if (strcmp(part, "cgroup") == 0)
			add_cgroup(c, s->from);
		else if (strcmp(part, "terminfo") == 0)
			add_terminfo(c, s->from);
		else
			add_locale(c, s->from);
	}
}
