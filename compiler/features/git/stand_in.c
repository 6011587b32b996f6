/*
 * Without @git, the directory that a worktree's or a submodule's `.git` names is absent, and git
 * says only "not a git repository". A stand-in at that path has a config that git cannot accept.
 * git fails as it would have, and quotes the value, which names the cure. So the advice reaches
 * whoever runs git, at any depth of a build, and nobody else.
 */
#include <stdlib.h>

#include "compiler/features/git/git.h"
#include "compiler/lower/grants.h"

#define CONFIG                                                                                     \
	"[core]\n\trepositoryformatversion = "                                                     \
	"\"snug: the git directory lies outside the target, so add -p @git\"\n"

static bool overlaps(const char *one, const char *other)
{
	return other && (path_within(one, other) || path_within(other, one));
}

/* Links are resolved later, and may yet move a grant to this directory. */
static bool is_spoken_for(struct compiler *c, const char *directory)
{
	for (size_t i = 0; i < c->places.count; i++) {
		const struct place *place = c->places.items[i].value;

		for (const struct grant *g = place->rivals; g; g = g->rival) {
			AUTO_FREE char *real = shows_host(g) ? realpath(place->path, NULL) : NULL;

			if (path_within(place->path, directory) || overlaps(directory, real))
				return true;
		}
	}
	return false;
}

static void add(struct compiler *c, const char *directory, const char *name, const char *text)
{
	const char *path = arena_format(&c->arena, "%s/%s", directory, name);

	grant_add(c, &(struct grant){ .kind = text ? "file" : "dir",
				      .at = template_for(c, path),
				      .more = json_pack("{ss* ss}", "text", text, "note",
							"has git name @git when it fails"),
				      .from = from_snug(),
				      .weak = true });
}

void add_stand_in(struct compiler *c)
{
	const char *own = claimed_git_directory(c);
	const struct grant *around = own ? grant_deciding(c, template_for(c, own)) : NULL;

	if (!own || (around && !grant_is(around, "tmpfs")) || is_spoken_for(c, own))
		return;
	add(c, own, "HEAD", "ref: refs/heads/none\n");
	add(c, own, "config", CONFIG);
	add(c, own, "objects", NULL);
	add(c, own, "refs", NULL);
}
