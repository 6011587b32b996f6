/* Checks the grants against this host, so that a mistake shows at its line and not at launch. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "compiler/host/links.h"
#include "compiler/lower/grants.h"
#include "executor/lib/plan/variables.h"

static bool is_absent(const char *path)
{
	struct stat status;

	return lstat(path, &status) < 0;
}

/* Inside a grant of the host's directory the link itself is seen, and leads to the real path. */
static bool link_is_seen(struct compiler *c, const struct grant *g)
{
	const struct grant *above = grant_above(c, on_host(c, g->at), true);

	return !g->source && shows_host(above) && !above->source &&
	       strcmp(on_host(c, g->at), on_host(c, above->at)) != 0;
}

static void refuse_link(struct compiler *c, struct grant *g, struct followed followed)
{
	const char *named = grant_source(c, g);

	(g->optional ? diag_warning : diag_error)(c, g->where, "%s is not granted: %s", named,
						  followed.refusal);
	diag_hint(c, "if %s is what you mean, grant that, or \"%s:%s\"", followed.real,
		  followed.real, g->at);
	if (!c->request.portable)
		g->kind = NULL;
}

/* Adds the grant anew where the link leads, or keeps it in place with that source. */
static void take_link(struct compiler *c, struct grant *g, const char *real)
{
	struct grant moved = *g;

	if (!link_is_seen(c, g)) {
		g->source = template_for(c, real);
		return;
	}
	moved.at = template_for(c, real);
	g->kind = NULL;
	grant_add(c, &moved);
}

/* The link is not there inside, but another grant may show what it leads to. */
static void restrict_behind_link(struct compiler *c, const struct grant *g, const char *real)
{
	struct grant behind = *g;

	/* A link that loops, or that may not be followed and dangles, has no real path. */
	if (strcmp(real, grant_source(c, g)) == 0 || !real[1] || !is_allowed_at(g, real) ||
	    !fits_in_plan(real, false))
		return;
	behind.at = template_for(c, real);
	grant_add(c, &behind);
}

static void check_links(struct compiler *c, struct grant *g, json_t *writable)
{
	struct followed followed = follow_user_links(c, grant_source(c, g), writable);

	if (!followed.real)
		return;
	if (!followed.refusal && !is_allowed_at(g, followed.real)) {
		/* As when a history file is a link to /dev/null. */
		if (link_is_seen(c, g)) {
			g->kind = NULL;
			return;
		}
		followed.refusal = "it is a link into /dev, /proc or /sys, which belong to snug";
	}
	if (is_restriction(g) && !link_is_seen(c, g)) {
		restrict_behind_link(c, g, followed.real);
	} else if (followed.refusal) {
		/* snugx refuses a restriction that has a link on its way. */
		if (!is_restriction(g))
			refuse_link(c, g, followed);
	} else {
		take_link(c, g, followed.real);
	}
}

static void check_source(struct compiler *c, const struct grant *g, const char *const private[])
{
	const char *source = grant_source(c, g);
	bool program = path_within(g->at, "/snug/bin");
	struct stat status;

	for (; *private; private ++)
		if (path_within(source, *private)) {
			diag_error(c, g->where,
				   "%s cannot be granted: it holds snug's own keys or state",
				   source);
			diag_hint(c, "take it out: whoever has those can sign or steer later runs");
			return;
		}
	if (c->request.portable || (g->optional && !program))
		return;
	if (stat(source, &status) < 0) {
		if (g->optional)
			return;
		diag_error(c, g->where, "cannot grant %s: %s", source, strerror(errno));
		diag_hint(c, "check the path; if it may be absent, list it under `optional` too");
	} else if (program && S_ISDIR(status.st_mode)) {
		diag_error(c, g->where, "%s is a directory, and /snug/bin takes single files",
			   source);
		diag_hint(c, "grant it elsewhere, and add it to PATH with environ.merge");
	}
}

/* Reports a grant that is a link on this host, where snugx would refuse the portable plan. */
static void check_portable(struct compiler *c, const struct grant *g, json_t *host)
{
	json_t *any = c->variables;
	struct followed followed;

	c->variables = host;
	followed = follow_user_links(c, grant_source(c, g), json_object());
	c->variables = any;
	if (!followed.real)
		return;
	(g->optional ? diag_warning : diag_error)(
		c, g->where, "%s is a link to %s, which cannot go into a portable plan",
		g->source ? g->source : g->at, followed.real);
	diag_hint(c, "only this host knows it: leave out --portable, or grant the real path");
}

static json_t *host_variables(struct compiler *c)
{
	json_t *host = user_variables();

	bind_target(host, variable(c->variables, "target"));
	return host;
}

void sources_check(struct compiler *c)
{
	const char *const private[] = { on_host(c, "{config}"), on_host(c, "{data}"),
					on_host(c, "{state}"), "/etc/snug", NULL };
	json_t *writable = writable_paths(c),
	       *host = c->request.portable ? host_variables(c) : NULL;

	/* Sorted, so that a grant's links are resolved before those of what lies in it. */
	map_sort(&c->places);
	for (size_t i = 0; i < c->places.count; i++) {
		const struct place *place = c->places.items[i].value;

		for (struct grant *g = place->rivals; g; g = g->rival) {
			if (!g->where.file &&
			    !path_within(place->path, variable(c->variables, "home")))
				continue;
			if (host && shows_host(g))
				check_portable(c, g, host);
			else if (!host && (shows_host(g) || is_restriction(g)))
				check_links(c, g, writable);
			if (shows_host(g))
				check_source(c, g, private);
		}
	}
}

bool mount_point_exists(struct compiler *c, const struct grant *mount)
{
	const char *path = on_host(c, mount->at), *point;
	const struct grant *above = grant_above(c, path, true);

	if (!shows_host(above) || (shows_host(mount) && !mount->source && !above->source))
		return true;
	point = arena_format(&c->arena, "%s%s", grant_source(c, above),
			     path_within(path, on_host(c, above->at)));
	if (!grant_is(mount, "symlink") && (c->request.portable || !is_absent(point)))
		return true;
	/* If the wider grant is absent, the mount point is made on snug's own tmpfs. */
	if (!c->request.portable && is_absent(grant_source(c, above)))
		return true;
	if (mount->weak && !mount->optional && grant_is(mount, "file") &&
	    path_within(mount->at, "{home}")) {
		diag_warning(c, mount->where,
			     "%s is not generated: it is missing from %s, a directory of the host",
			     mount->at, above->at);
		diag_hint(c, "snug creates nothing there: make an empty %s for it to lie on",
			  point);
	}
	if (mount->weak || mount->optional)
		return false;
	diag_error(c, mount->where, "%s would have to be created in %s, a directory of the host",
		   mount->at, above->at);
	diag_hint(c, "snug creates nothing there: make %s yourself, or use another path", point);
	return false;
}
