/* An agent's skills, rules and profiles, where this host has them. A portable plan has none of it.
 */
#include <dirent.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "compiler/features/agents/agents.h"
#include "compiler/host/links.h"
#include "compiler/lower/grants.h"
#include "compiler/lower/tools.h"
#include "executor/lib/host/hostprog.h"
#include "executor/lib/store/stage.h"
#include "executor/lib/util/entries.h"

#define PROFILE_SUFFIX ".config.toml"
#define PROFILE_LETTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_-"

/* A path inside, and the host's file that is seen there. */
struct seen {
	const char *at, *path;
};

/* An absolute path without its empty parts, "." and "..", by its spelling alone. */
static const char *plain_path(struct compiler *c, const char *path)
{
	char *rest = arena_format(&c->arena, "%s", path);
	const char *plain = "/";

	for (const char *name; (name = strsep(&rest, "/"));)
		if (strcmp(name, "..") == 0)
			plain = parent_path(c, plain);
		else if (*name && strcmp(name, ".") != 0)
			plain = arena_format(&c->arena, "%s/%s", plain[1] ? plain : "", name);
	return plain;
}

const char *agent_directory(struct compiler *c, const struct agent *agent)
{
	const char *moved = c->request.portable ? NULL : getenv(agent->variable);

	if (!moved || moved[0] != '/' || !fits_in_plan(moved, false))
		return on_host(c, agent->directory);
	return plain_path(c, moved);
}

void move_built_in_grants(struct compiler *c, const struct agent *agent)
{
	const char *usual = on_host(c, agent->directory), *moved = agent_directory(c, agent);

	for (size_t i = 0; i < c->places.count && strcmp(usual, moved) != 0; i++) {
		const struct place *place = c->places.items[i].value;
		const char *rest = path_within(place->path, usual);

		/* A grant of the user's at the same path would ask for another source. */
		if (!rest || place->rivals->rival || !grant_is(place->rivals, "ro") ||
		    place->rivals->source || !place->rivals->where.file ||
		    place->rivals->where.file[0] != '@')
			continue;
		place->rivals->source =
			template_for(c, arena_format(&c->arena, "%s%s", moved, rest));
	}
}

static json_t *entries_of(const char *directory)
{
	AUTO_CLOSE int fd = open(directory, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

	return fd < 0 ? NULL : directory_entries(fd);
}

void add_profile_files(struct compiler *c, const struct agent *agent, const struct setting *asked)
{
	json_t *entries = c->request.portable ? NULL : entries_of(agent_directory(c, agent)), *type;
	const char *name;

	json_object_foreach (entries, name, type)
		if (name[0] != '.' &&
		    strcmp(name + strspn(name, PROFILE_LETTERS), PROFILE_SUFFIX) == 0)
			generated_file(c, arena_format(&c->arena, "%s/%s", agent->directory, name),
				       agent->name, asked->from, asked->at);
}

/* Whether the link at `path` may bring `real` in, though no profile names that. */
static bool may_bring(struct compiler *c, const char *path, const char *real)
{
	struct stat status;

	return !follow_user_links(c, path, writable_paths(c)).refusal && stat(real, &status) == 0 &&
	       (S_ISDIR(status.st_mode) || S_ISREG(status.st_mode)) &&
	       is_allowed_at(&(struct grant){ .kind = "ro" }, real);
}

/* Shows the host's file wherever the link leads inside. The helper announces those that fail. */
static void follow_link(struct compiler *c, struct seen link, const struct setting *asked)
{
	AUTO_FREE char *text = link_read(AT_FDCWD, link.path);
	const char *real = real_path(c, link.path), *at;
	const struct grant *there, *around;
	bool is_visible;

	if (!text || !real || !fits_in_plan(text, false) || host_path_is_sandboxs(link.path))
		return;
	at = plain_path(c, arena_format(&c->arena, "%s/%s",
					text[0] == '/' ? "" : parent_path(c, link.at), text));
	there = grant_deciding(c, template_for(c, at));
	around = grant_deciding(c, template_for(c, real));
	is_visible = shows_host(around) && !around->source;
	if (grant_is(there, "hide") || grant_is(around, "hide"))
		return;
	/* In a directory of the host, the rest of the way is the host's own. */
	if (shows_host(there))
		at = real;
	if (map_get(&c->places, at) || (is_visible && strcmp(at, real) == 0))
		return;
	if (!is_visible && !may_bring(c, link.path, real))
		return;
	if (!is_allowed_at(&(struct grant){ .kind = "ro" }, at))
		return;
	grant_add(c, &(struct grant){ "ro", template_for(c, at), template_for(c, real),
				      .from = asked->from, .where = asked->at, .optional = true,
				      .weak = true });
}

/*
 * Only the links directly in the directory bring anything in: those are the user's. One that lies
 * deeper may have come with a stranger's skill.
 */
static void follow_links(struct compiler *c, struct seen directory, const struct setting *asked)
{
	json_t *entries = entries_of(directory.path);
	AUTO_FREE const char **names = sorted_keys(entries);

	for (const char **name = names; *name; name++) {
		struct seen link = { arena_format(&c->arena, "%s/%s", directory.at, *name),
				     arena_format(&c->arena, "%s/%s", directory.path, *name) };

		if (**name != '.' && json_integer_value(json_object_get(entries, *name)) == DT_LNK)
			follow_link(c, link, asked);
	}
}

void grant_linked_extensions(struct compiler *c, const struct agent *agent,
			     const struct setting *asked)
{
	if (c->request.portable)
		return;
	restrict_host_path(c);
	for (size_t i = 0; i < ARRAY_LEN(agent->linked) && agent->linked[i]; i++) {
		const char *at = on_host(c, agent->linked[i]);
		const struct grant *shown = grant_deciding(c, agent->linked[i]);

		if (shows_host(shown) && strcmp(on_host(c, shown->at), at) == 0)
			follow_links(c, (struct seen){ at, grant_source(c, shown) }, asked);
	}
}
