/* `ro_entries`: a grant for each entry that a directory has now. */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>

#include "compiler/host/links.h"
#include "compiler/lower/lower.h"
#include "executor/lib/host/stores.h"
#include "executor/lib/store/stage.h"
#include "executor/lib/util/entries.h"

static bool is_snugs_own(struct compiler *c, const char *path)
{
	static const char *const own[] = { "/dev",	"/proc",    "/snug",  "/sys",
					   "/etc/snug", "{config}", "{data}", "{state}" };

	for (size_t i = 0; i < ARRAY_LEN(own); i++)
		if (path_within(path, on_host(c, own[i])))
			return true;
	return false;
}

/* A link is copied and not followed, so it leads only to what is granted anyway. */
static void grant_entry(struct compiler *c, const struct setting *s, const char *path, int type)
{
	AUTO_FREE char *target = type == DT_LNK ? link_read(AT_FDCWD, path) : NULL;
	struct grant grant = { .from = s->from, .where = s->at, .weak = true };
	const struct grant *deciding;

	if (!fits_in_plan(path, false) ||
	    (type == DT_LNK && (!target || !fits_in_plan(target, false)))) {
		diag_warning(c, s->at, "%s is left out: a plan cannot hold its name", path);
		return;
	}
	grant.at = template_for(c, path);
	deciding = grant_deciding(c, grant.at);
	/* An entry must not open up what a profile hides, nor replace what one has put there. */
	if (shows_host(deciding) || grant_is(deciding, "hide") ||
	    (deciding && !grant_is(deciding, "protect") &&
	     strcmp(on_host(c, deciding->at), path) == 0))
		return;
	grant.kind = target ? "symlink" : "ro";
	grant.source = target ? template_literal(c, arena_format(&c->arena, "%s", target)) : NULL;
	grant.optional = !target;
	grant_add(c, &grant);
}

static void grant_entries(struct compiler *c, const struct setting *s, const char *directory)
{
	json_t *writable = writable_paths(c), *entries;
	struct followed followed = follow_user_links(c, directory, writable);
	AUTO_CLOSE int fd = open(directory, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	AUTO_FREE const char **names = NULL;

	entries = followed.refusal ? NULL : directory_entries(fd);
	if (!entries && !s->optional) {
		diag_error(c, s->at, "cannot list %s: %s", directory,
			   followed.refusal ? followed.refusal : strerror(errno));
		diag_hint(c,
			  "name a directory by its real path; if it may be absent, list it under "
			  "`optional` too");
	}
	names = sorted_keys(entries);
	for (const char **name = names; *name; name++) {
		const char *path =
			arena_format(&c->arena, "%s/%s", directory[1] ? directory : "", *name);
		int type = (int)json_integer_value(json_object_get(entries, *name));

		/* Read-only would not stop a connection to a socket, or a write to a pipe. */
		if (**name != '.' && !is_snugs_own(c, path) &&
		    (type == DT_DIR || type == DT_REG || type == DT_LNK))
			grant_entry(c, s, path, type);
	}
}

static void hide_if_listed(struct compiler *c, const char *real)
{
	const char *at = fits_in_plan(real, false)
				 ? template_for(c, arena_format(&c->arena, "%s", real))
				 : NULL;
	const struct grant *deciding = at ? grant_deciding(c, at) : NULL;

	if (deciding && deciding->weak && grant_is(deciding, "ro"))
		grant_add(c, &(struct grant){ "hide", at, .from = deciding->from,
					      .more = json_pack("{ss}", "note", "credentials") });
}

/*
 * Dotfiles are left out, but ~/.ssh may be a link into a directory that was granted. Hide it there.
 */
static void hide_stores(struct compiler *c)
{
	json_auto_t *stores = real_secret_stores(c->variables);
	AUTO_FREE const char **paths = sorted_keys(stores);

	for (const char **path = paths; *path; path++)
		hide_if_listed(c, *path);
}

void lower_entries(struct compiler *c)
{
	FOR_SETTINGS (s, c, "ro_entries")
		if (may_pin(c, s->at, "a directory's list of entries") &&
		    check_no_wildcard(c, s, json_string_value(s->value)))
			grant_entries(c, s, on_host(c, json_string_value(s->value)));
	if (settings(c, "ro_entries"))
		hide_stores(c);
}
