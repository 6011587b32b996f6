/* Walks a path as the sandbox would: through the plan's mounts and the host's links within them. */
#include <limits.h>
#include <string.h>
#include <unistd.h>

#include "compiler/report/why/why.h"
#include "executor/lib/host/pattern.h"
#include "executor/lib/plan/variables.h"
#include "executor/lib/util/json.h"

#define MAX_LINKS 40

/* The target of the link that the sandbox finds at `path`, or NULL. */
static const char *link_at(struct report *report, const char *path)
{
	const struct node *own = tree_node(&report->tree, path, "symlink");
	struct access access = tree_access(&report->tree, path);
	AUTO_FREE char *source = tree_source(&access, path);
	char target[PATH_MAX];
	ssize_t length;

	if (own && text_at(own->entry, "source"))
		return report_expand(report, text_at(own->entry, "source"));
	/* A grant of a link shows what the link leads to. */
	if (!source || strcmp(access.grant->at, path) == 0)
		return NULL;
	length = readlink(report->is_inside ? path : source, target, sizeof(target));
	return length > 0 ? report_text(report, "%.*s", (int)length, target) : NULL;
}

static const char *walk(struct report *report, const char *rest, int *links)
{
	AUTO_FREE char *path = allocate(strlen(rest) + 2, 1);

	while (*(rest += strspn(rest, "/"))) {
		size_t length = strcspn(rest, "/"), parent = strlen(path);
		const char *target = NULL;

		if (length == 2 && strncmp(rest, "..", 2) == 0 && parent > 0) {
			*strrchr(path, '/') = '\0';
		} else if (length > 2 || strspn(rest, ".") < length) {
			path[parent] = '/';
			*(char *)mempcpy(path + parent + 1, rest, length) = '\0';
			target = *links < MAX_LINKS ? link_at(report, path) : NULL;
		}
		rest += length;
		if (target) {
			++*links;
			return walk(report,
				    report_text(report, "%.*s/%s%s",
						target[0] == '/' ? 0 : (int)parent, path, target,
						rest),
				    links);
		}
	}
	return report_text(report, "%s", *path ? path : "/");
}

/* A pattern may name a file by its path in the sandbox, or by the host's. */
static bool is_matched(struct report *report, const json_t *entry, const struct lookup *lookup)
{
	const char *template = text(entry, "at");
	AUTO_FREE char *source = tree_source(&lookup->access, lookup->path);
	AUTO_FREE char *pattern = NULL;

	if (!source || !template || !is_template(template))
		return false;
	pattern = pattern_expand(report->variables, template);
	return pattern_covers(pattern, lookup->path) || pattern_covers(pattern, source);
}

/* A match is restricted as if the plan had a mount for it. */
static void apply_pattern(struct report *report, const json_t *entry, struct lookup *lookup)
{
	bool hides = text_is(entry, "kind", "hide");
	bool protects = text_is(entry, "kind", "protect") && lookup->access.level > LEVEL_READ;
	struct node *node;

	if ((!hides && !protects) || lookup->access.level == LEVEL_DEVICE ||
	    !is_matched(report, entry, lookup))
		return;
	node = arena_alloc(&report->arena, sizeof(*node));
	node->entry = entry;
	node->kind = text(entry, "kind");
	node->mount.kind = kind_named(node->kind);
	node->at = arena_format(&report->arena, "%s", lookup->path);
	lookup->by_pattern = true;
	lookup->access = hides ? (struct access){ LEVEL_NONE, .decider = node }
			       : (struct access){ LEVEL_READ, node, .grant = lookup->access.grant };
}

struct lookup look_up(struct report *report, const char *path)
{
	int links = 0;
	struct lookup lookup = { .path = walk(report, path, &links) };
	json_t *service = NULL, *entry;

	lookup.followed = links > 0;
	lookup.access = tree_access(&report->tree, lookup.path);
	while ((service = report_service(report, "match", service)))
		FOR_EACH (entry, member(member(service, "config"), "patterns"))
			apply_pattern(report, entry, &lookup);
	return lookup;
}

bool is_sandboxs_own(const struct lookup *lookup)
{
	const struct node *node = lookup->access.decider;

	if (!node || lookup->access.grant || lookup->access.private || node_is(node, "hide"))
		return false;
	return strcmp(node->at, lookup->path) == 0 || node_is(node, "cache") ||
	       node_is(node, "devpts") || path_within(lookup->path, "/proc");
}

const char *host_side(struct report *report, const struct lookup *lookup)
{
	AUTO_FREE char *source = tree_source(&lookup->access, lookup->path);

	return source && !report->is_inside ? report_text(report, "%s", source) : lookup->path;
}
