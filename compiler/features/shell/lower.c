/* `shell` and `ro_scripts`. startup.c says how each shell comes to run snug's part. */
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "compiler/features/shell/shell.h"
#include "compiler/lower/grants.h"
#include "executor/lib/host/pattern.h"
#include "executor/lib/plan/variables.h"

static bool is_hidden_by_pattern(struct compiler *c, const char *at)
{
	for (size_t i = 0; i < c->patterns.count; i++) {
		const struct grant *g = c->patterns.items[i].value;
		AUTO_FREE char *pattern = pattern_expand(c->variables, g->at);

		if (grant_is(g, "hide") && pattern_covers(pattern, on_host(c, at)))
			return true;
	}
	return false;
}

/* Whichever profile shows the host's file there, that gives way to snug's, which loads it. */
static void show_elsewhere(struct compiler *c, const struct startup_file *file)
{
	const struct place *place = map_get(&c->places, on_host(c, file->at));

	for (struct grant *g = place ? place->rivals : NULL; g; g = g->rival) {
		struct grant moved = *g;

		if (!grant_is(g, "ro"))
			continue;
		moved.source = g->source ? g->source : g->at;
		moved.at = file->original;
		g->kind = NULL;
		/* If the file is a link, the plan keeps no path that the pattern would match. */
		if (!is_hidden_by_pattern(c, file->at))
			grant_add(c, &moved);
	}
}

static void add_startup_file(struct compiler *c, const struct setting *asked,
			     const struct startup_file *file)
{
	if (file->original)
		show_elsewhere(c, file);
	grant_add(c,
		  &(struct grant){ "file", file->at, .from = asked->from, .where = asked->at,
				   .more = json_pack("{ss}", "text", file->text), .weak = true });
}

/* The template of what a variable of the host names, if that is of this type; or NULL. */
static const char *named_by(struct compiler *c, const char *name, mode_t type)
{
	const char *value = getenv(name);
	char *path = arena_format(&c->arena, "%s", value ? value : "");
	struct stat status;

	for (size_t end = strlen(path); end > 1 && path[end - 1] == '/'; end--)
		path[end - 1] = '\0';
	if (path[0] != '/' || !path_is_plain(path) || !fits_in_plan(path, false) ||
	    stat(path, &status) < 0 || (status.st_mode & S_IFMT) != type)
		return NULL;
	return template_for(c, path);
}

static void follow_variables(struct compiler *c, const struct setting *asked)
{
	static const char *const files[] = { "INPUTRC", "STARSHIP_CONFIG" };
	const char *at = named_by(c, "ZDOTDIR", S_IFDIR);

	/* The home's scripts are not all start-up files. */
	if (at && strcmp(on_host(c, at), variable(c->variables, "home")) != 0) {
		grant_scripts(c, asked, at);
		variable_add(c, "ZDOTDIR", json_pack("{ss}", "value", at), asked->from, true);
	}
	for (size_t i = 0; i < ARRAY_LEN(files); i++) {
		at = named_by(c, files[i], S_IFREG);
		if (!at)
			continue;
		if (!shows_host(grant_deciding(c, at)) && !grant_is(grant_deciding(c, at), "hide"))
			grant_setting(c, asked, (struct grant){ "ro", at, .optional = true });
		variable_add(c, files[i], json_pack("{ss}", "value", at), asked->from, true);
	}
}

static void lower_scripts(struct compiler *c)
{
	const struct setting *first = settings(c, "ro_scripts");

	if (first && c->request.portable) {
		diag_warning(c, first->at,
			     "a portable plan has nothing of `ro_scripts`: only this "
			     "host knows what lies in those directories");
		diag_hint(c, "leave out --portable, or name the files under `ro`");
		return;
	}
	FOR_SETTINGS (s, c, "ro_scripts")
		if (check_no_wildcard(c, s, json_string_value(s->value)))
			grant_scripts(c, s, json_string_value(s->value));
}

/* A shell rewrites its history, and would do that through a link that another run has left. */
static void add_history(struct compiler *c, const struct setting *asked)
{
	json_t *more = json_pack("{ss sb}", "store", "{store}/history", "no_links", 1);

	grant_add(c, &(struct grant){ "cache", SHELL_HISTORY, .from = asked->from, .more = more });
}

void lower_shell(struct compiler *c)
{
	const struct setting *asked = settings(c, "shell");

	lower_scripts(c);
	if (!asked)
		return;
	if (!c->request.portable)
		follow_variables(c, asked);
	for (const struct startup_file *file = startup_files; file->at; file++)
		add_startup_file(c, asked, file);
	add_history(c, asked);
}
