#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "executor/lib/host/inside.h"
#include "executor/lib/plan/variables.h"
#include "executor/lib/util/entries.h"
#include "executor/lib/util/json.h"

#define MAX_LINKS 40

/* snugx shows a grant that is a link on the host at its real path, and keeps the link. */
static void add_mount(struct inside *inside, json_t *entry)
{
	struct mount_entry m = mount_decode(entry);
	AUTO_FREE char *at = expand(inside->variables, m.at);
	AUTO_FREE char *real = kind_shows_host(m.kind) && !m.source ? realpath(at, NULL) : NULL;

	if (m.kind == KIND_PIN || m.kind == KIND_PROTECT)
		return;
	if (!text_is(member(inside->mounts, real ? real : at), "kind", "hide"))
		bytes_put(inside->mounts, real ? real : at, json_incref(entry));
	if (real && strcmp(real, at) != 0)
		bytes_put(inside->mounts, at,
			  json_pack("{ss so}", "kind", "alias", "to", json_string_nocheck(real)));
}

struct inside inside_open(const json_t *plan, const json_t *variables)
{
	struct inside inside = { plan, variables, json_object() };
	json_t *entry;

	FOR_EACH (entry, member(plan, "mounts"))
		add_mount(&inside, entry);
	return inside;
}

void inside_close(struct inside *inside)
{
	json_decref(inside->mounts);
}

/* Sets *rest to the part of `path` that lies below the mount. */
static const json_t *deepest(const struct inside *inside, const char *path, const char **rest)
{
	for (size_t length = strlen(path); length > 0; length--) {
		const json_t *entry = json_object_getn(inside->mounts, path, length);

		*rest = path + length;
		if (entry && (!**rest || **rest == '/'))
			return entry;
	}
	return NULL;
}

static bool is_alias(const json_t *entry)
{
	return text_is(entry, "kind", "alias");
}

bool is_cover(const json_t *entry)
{
	enum mount_kind kind = kind_named(text(entry, "kind"));

	if (kind_shows_host(kind))
		return text(entry, "source") != NULL;
	return !is_alias(entry) && kind != KIND_PIN && kind != KIND_PROTECT;
}

const json_t *inside_mount(const struct inside *inside, const char *path)
{
	const char *rest;
	const json_t *entry = deepest(inside, path, &rest);

	return is_alias(entry) ? deepest(inside, text(entry, "to"), &rest) : entry;
}

/* `path` has no link above it. */
static char *host_side(const struct inside *inside, const char *path)
{
	const char *rest;
	const json_t *entry = deepest(inside, path, &rest);
	AUTO_FREE char *source = NULL;

	if (!entry || is_alias(entry) || !kind_shows_host(mount_decode(entry).kind))
		return NULL;
	if (!text(entry, "source"))
		return format("%s", path);
	source = expand(inside->variables, text(entry, "source"));
	return format("%s%s", source, rest);
}

/* Where `path` points inside, or NULL if it is no link there. */
static char *link_inside(const struct inside *inside, const char *path)
{
	const json_t *entry = member(inside->mounts, path);
	AUTO_FREE char *host = entry ? NULL : host_side(inside, path);
	char link[PATH_MAX];
	ssize_t length = host ? readlink(host, link, sizeof(link)) : -1;

	if (is_alias(entry))
		return format("%s", text(entry, "to"));
	if (text_is(entry, "kind", "symlink") && text(entry, "source"))
		return expand(inside->variables, text(entry, "source"));
	return length > 0 ? format("%.*s", (int)length, link) : NULL;
}

/* Follows `path` from the directory `from`, which is free of links and is "" for the root. */
static char *follow(const struct inside *inside, const char *from, const char *path, int *links)
{
	AUTO_FREE char *copy = format("%s", path);
	char *walked = format("%s", path[0] == '/' ? "" : from);

	for (char *rest = copy, *name; walked && (name = strsep(&rest, "/"));) {
		AUTO_FREE char *parent = NULL;
		AUTO_FREE char *link = NULL;

		if (strcmp(name, "..") == 0 && *walked)
			*strrchr(walked, '/') = '\0';
		if (!*name || strcmp(name, ".") == 0 || strcmp(name, "..") == 0)
			continue;
		parent = walked;
		walked = format("%s/%s", parent, name);
		link = link_inside(inside, walked);
		if (!link)
			continue;
		free(walked);
		walked = ++*links > MAX_LINKS ? NULL : follow(inside, parent, link, links);
	}
	return walked;
}

char *inside_to_host(const struct inside *inside, const char *path)
{
	AUTO_FREE char *real = follow(inside, "", path, &(int){ 0 });

	return real ? host_side(inside, real) : NULL;
}

bool is_same_file(const char *one, const char *other)
{
	struct stat a, b;

	return stat(one, &a) == 0 && stat(other, &b) == 0 && a.st_dev == b.st_dev &&
	       a.st_ino == b.st_ino;
}

bool inside_is_same(const struct inside *inside, const char *path)
{
	AUTO_FREE char *shown = inside_to_host(inside, path);

	return shown && is_same_file(path, shown);
}

/* What a service gives under a prefix is not known before it has been asked. */
const json_t *inside_variable(const struct inside *inside, const char *name)
{
	const json_t *found = NULL;
	json_t *entry;

	FOR_EACH (entry, member(inside->plan, "environ")) {
		const char *pattern = text(entry, "name");
		size_t prefix = strcspn(pattern, "*");

		if (flag(entry, "inherit") && !getenv(name))
			continue;
		if (pattern[prefix] ? flag(entry, "inherit") && strncmp(pattern, name, prefix) == 0
				    : strcmp(pattern, name) == 0)
			found = entry;
	}
	return found;
}
