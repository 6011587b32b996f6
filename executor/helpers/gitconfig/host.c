/*
 * The host's git reads the files, but it is never pointed at the repository, which is the sandbox's
 * to write. So conditional includes are decided here; they then hold before `git init`, too.
 */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "executor/helpers/gitconfig/gitconfig.h"
#include "executor/helpers/gitconfig/glob.h"
#include "executor/helpers/gitconfig/remotes.h"
#include "executor/lib/host/hidden.h"
#include "executor/lib/host/hostfile.h"
#include "executor/lib/host/hostprog.h"
#include "executor/lib/plan/variables.h"
#include "executor/lib/util/entries.h"
#include "executor/lib/util/json.h"

#define MAX_INCLUDE_DEPTH 10

struct search {
	const struct service *service;
	const char *directory;
	struct remote_reader remotes;
	json_t *entries;
	json_t *hidden;	 /* for each file that has been met, whether the user hides it */
	json_t *trusted; /* the set of files that were met before `doubted` */
	char *doubted;	 /* the first file that a sandbox could write, and that includes another */
};

const char *after(const char *text, const char *prefix)
{
	return strncmp(text, prefix, strlen(prefix)) == 0 ? text + strlen(prefix) : NULL;
}

static json_t *host_entry(const char *key, const char *value, const char *origin)
{
	return json_pack("{so so* so}", "key", json_string_nocheck(key), "value",
			 json_string_nocheck(value), "origin", json_string_nocheck(origin));
}

/* The field after this one, in output whose fields end with NUL. */
static const char *next_field(const char *field)
{
	return field + strlen(field) + 1;
}

/* `path` as it is meant in the file `origin`. */
static char *absolute(const struct search *search, const char *origin, const char *path)
{
	if (after(path, "~/"))
		return format("%s%s", variable(search->service->variables, "home"), path + 1);
	if (path[0] == '/')
		return format("%s", path);
	return format("%.*s%s", (int)(basename(origin) - origin), origin, path);
}

/* The target's path has no links, so a pattern's plain start is tried without them too. */
static char *without_links(const char *pattern)
{
	AUTO_FREE char *start = format("%.*s", (int)strcspn(pattern, "*?[\\"), pattern);
	char *slash = strrchr(start, '/');
	AUTO_FREE char *real = NULL;

	if (slash) {
		*slash = '\0';
		real = realpath(start, NULL);
	}
	return real ? format("%s%s", real, pattern + (slash - start)) : format("%s", pattern);
}

/* The pattern that the `glob` of a gitdir condition stands for. */
static char *directory_pattern(const struct search *search, const char *origin, const char *glob)
{
	bool anchored = after(glob, "/") || after(glob, "~/") || after(glob, "./");
	AUTO_FREE char *start = anchored ? absolute(search, origin, glob + (glob[0] == '.' ? 2 : 0))
					 : format("**/%s", glob);

	return format("%s%s", start, *basename(start) ? "" : "**");
}

static bool directory_matches(const struct search *search, const char *origin, const char *glob,
			      bool any_case)
{
	AUTO_FREE char *pattern = directory_pattern(search, origin, glob);
	AUTO_FREE char *real = without_links(pattern);

	return glob_matches(pattern, search->directory, any_case) ||
	       glob_matches(real, search->directory, any_case);
}

/* `key` is what follows "includeif." */
static bool is_included(const struct search *search, const char *origin, const char *key)
{
	const char *dot = strrchr(key, '.');
	AUTO_FREE char *condition = format("%.*s", dot ? (int)(dot - key) : 0, key);
	const char *glob;

	if (!dot || strcmp(dot, ".path") != 0)
		return false;
	if ((glob = after(condition, "gitdir:")))
		return directory_matches(search, origin, glob, false);
	if ((glob = after(condition, "gitdir/i:")))
		return directory_matches(search, origin, glob, true);
	glob = after(condition, "hasconfig:remote.*.url:");
	return glob && remote_reader_ask(&search->remotes, glob);
}

/* The sandbox has one config for all its repositories, and that is the target's. */
static void announce_if_below(const struct search *search, const char *origin, const char *key,
			      const char *path)
{
	const char *target = variable(search->service->variables, "target");
	const char *glob = after(key, "includeif.gitdir:");
	AUTO_FREE char *pattern = NULL, *start = NULL;
	const char *rest;

	if (!glob)
		glob = after(key, "includeif.gitdir/i:");
	if (!glob || setting_is_chosen(search->service->config, "omit", key))
		return;
	pattern = directory_pattern(search, origin, glob);
	start = without_links(pattern);
	start[strcspn(start, "*?[\\")] = '\0';
	if (!strchr(start, '/'))
		return;
	*strrchr(start, '/') = '\0';
	rest = path_within(start, target);
	if (rest && *rest && !path_within(rest, "/.git"))
		warning("git goes without %s, which your includeIf gives to repositories in %s; make "
			"one of those the target, or put \"git:includeif.*\" in settings.omit",
			path, start);
}

static void read_config(struct search *search, const char *file, int depth);

static void include(struct search *search, const char *origin, const char *path, int depth)
{
	AUTO_FREE char *file = absolute(search, origin, path);
	AUTO_CLOSE int fd = host_file_open(search->service->writable, file);

	if (depth == MAX_INCLUDE_DEPTH)
		die("git's config includes %s in a circle; correct it on the host", file);
	if (fd >= 0)
		read_config(search, file, depth + 1);
	else if (errno != ENOENT)
		warning("%s, a part of git's config, is not read: %s", file, host_file_error());
}

/*
 * A sandbox's config can include a file that it wrote in a place that is on no list. git does not
 * say where an include ends, so each file that is new from then on counts as that config.
 */
static const char *author_of(struct search *search, const char *origin, const char *key)
{
	if (!search->doubted && (after(key, "include.") || after(key, "includeif.")) &&
	    path_passes_through(search->service->writable, origin))
		search->doubted = format("%s", origin);
	if (!search->doubted)
		set_add(search->trusted, origin);
	return member(search->trusted, origin) ? origin : search->doubted;
}

/* Whoever hides ~/.gitconfig itself means to go without the settings. */
static void announce_hidden(const struct service *service, const char *file)
{
	AUTO_FREE char *own = expand(service->variables, "{home}/.gitconfig");

	if (flag(service->config, "settings") &&
	    !setting_is_chosen(service->config, "omit", basename(file)) &&
	    !plan_hides_name(service->plan, service->variables, own, HIDDEN_BY_USER))
		warning("git goes without %s, but for your name and email: a profile hides it; to "
			"silence this, put \"git:%s\" in settings.omit",
			file, basename(file));
}

static bool is_hidden(struct search *search, const char *file)
{
	const struct service *service = search->service;
	bool hidden;

	if (member(search->hidden, file))
		return flag(search->hidden, file);
	hidden = file[0] == '/' &&
		 plan_hides(service->plan, service->variables, file, HIDDEN_BY_USER);
	bytes_put(search->hidden, file, json_boolean(hidden));
	if (hidden)
		announce_hidden(service, file);
	return hidden;
}

static void take_entry(struct search *search, const char *origin, const char *entry, int depth)
{
	AUTO_FREE char *key = format("%.*s", (int)strcspn(entry, "\n"), entry);
	const char *value = after(entry + strlen(key), "\n");
	const char *author = author_of(search, origin, key);

	/* Without these two, a commit would bear another name than on the host. */
	if (strcmp(key, "user.name") == 0 || strcmp(key, "user.email") == 0 ||
	    !is_hidden(search, origin))
		append(search->entries, host_entry(key, value, author));
	if (!value || !after(key, "includeif."))
		return;
	if (is_included(search, origin, after(key, "includeif.")))
		include(search, origin, value, depth);
	else
		announce_if_below(search, origin, key, value);
}

/* Reads `file`, or with NULL the system's and the user's. */
static void read_config(struct search *search, const char *file, int depth)
{
	const char *argv[] = { "git",
			       "config",
			       "--list",
			       "--null",
			       "--show-origin",
			       "--includes",
			       file ? "--file" : NULL,
			       file,
			       NULL };
	struct host_result list = host_program_run(argv, NULL);
	const char *end = list.output + list.length;

	if (list.status != 0 && list.status != EXIT_NOT_FOUND)
		die("the host's git cannot read its config: %.*s; correct it there",
		    (int)strcspn(list.errors, "\n"), list.errors);
	for (const char *origin = list.output; origin < end && next_field(origin) < end;
	     origin = next_field(next_field(origin)))
		take_entry(search, after(origin, "file:") ? after(origin, "file:") : "/",
			   next_field(origin), depth);
	free(list.output);
	free(list.errors);
}

/* Inside, XDG_CONFIG_HOME is the usual one, so git's default for these two is another file. */
static void add_default_file(struct search *search, const char *key, const char *name)
{
	const char *moved = getenv("XDG_CONFIG_HOME");
	AUTO_FREE char *usual = expand(search->service->variables, "{home}/.config");
	AUTO_FREE char *file = NULL;

	if (!moved || moved[0] != '/' || strcmp(moved, usual) == 0)
		return;
	file = format("%s/git/%s", moved, name);
	append(search->entries, host_entry(key, file, "/"));
}

static void add_variable(struct search *search, const char *key, const char *name)
{
	if (getenv(name))
		append(search->entries, host_entry(key, getenv(name), "/"));
}

/* The host's git runs in /, where such a path means another file than in the project. */
static void drop_if_relative(const struct service *service, const char *name)
{
	const char *value = getenv(name);

	if (!value || !*value || value[0] == '/')
		return;
	if (!setting_is_chosen(service->config, "omit", name))
		warning("git goes without your %s, which is a relative path; make it absolute, or put "
			"\"git:%s\" in settings.omit",
			name, name);
	host_variable_set(name, "/dev/null");
}

/* The host's git gets no variable that names a path which a sandbox could write. */
static void prepare_variables(const struct service *service)
{
	AUTO_FREE char *usual = expand(service->variables, "{home}/.config");
	json_auto_t *withheld = host_variables_withheld();
	json_t *each;

	FOR_EACH (each, withheld) {
		const char *name = json_string_value(each);
		AUTO_FREE char *value = format("%s", getenv(name));
		AUTO_FREE char *path = host_text_writable_path(value);
		bool names_config =
			strcmp(name, "GIT_CONFIG_GLOBAL") == 0 ||
			strcmp(name, "GIT_CONFIG_SYSTEM") == 0 ||
			(strcmp(name, "XDG_CONFIG_HOME") == 0 && strcmp(value, usual) != 0);

		/* These hold settings, which git only lists, as it does those of a file. */
		if (after(name, "GIT_CONFIG_VALUE_") || after(name, "GIT_CONFIG_KEY_") ||
		    strcmp(name, "GIT_CONFIG_PARAMETERS") == 0)
			host_variable_set(name, value);
		else if (names_config && !setting_is_chosen(service->config, "omit", name))
			warning("git goes without your %s, which names %s: %s; move that, or put "
				"\"git:%s\" in settings.omit",
				name, path, path_refusal(), name);
	}
	drop_if_relative(service, "GIT_CONFIG_GLOBAL");
	drop_if_relative(service, "GIT_CONFIG_SYSTEM");
	/* `git config` would list this file alone, and no other command of git's reads it. */
	unsetenv("GIT_CONFIG");
}

json_t *host_settings(const struct service *service, const char *directory, const char *common)
{
	AUTO_FREE char *config = format("%s/config", common);
	struct search search = { .service = service,
				 .directory = directory,
				 .remotes = remote_reader_start(config),
				 .entries = json_array(),
				 .hidden = json_object(),
				 .trusted = json_object() };

	host_path_restrict(service->writable);
	/* A hook that runs snug has the repository in this variable. /dev is never one. */
	if (setenv("GIT_DIR", "/dev", 1) < 0)
		die("out of memory");
	prepare_variables(service);
	add_default_file(&search, "core.excludesfile", "ignore");
	add_default_file(&search, "core.attributesfile", "attributes");
	add_variable(&search, "user.email", "EMAIL");
	read_config(&search, NULL, 0);
	add_variable(&search, "author.name", "GIT_AUTHOR_NAME");
	add_variable(&search, "author.email", "GIT_AUTHOR_EMAIL");
	add_variable(&search, "committer.name", "GIT_COMMITTER_NAME");
	add_variable(&search, "committer.email", "GIT_COMMITTER_EMAIL");
	remote_reader_stop(&search.remotes);
	json_decref(search.hidden);
	json_decref(search.trusted);
	free(search.doubted);
	return search.entries;
}
