#include <stdlib.h>
#include <string.h>

#include "compiler/report/model.h"
#include "executor/lib/plan/variables.h"

static enum level level_of_kind(enum mount_kind kind)
{
	static const enum level levels[KIND_HIDE + 1] = {
		[KIND_RO] = LEVEL_READ,	 [KIND_OVERLAY] = LEVEL_COPY, [KIND_STAGED] = LEVEL_STAGE,
		[KIND_RW] = LEVEL_WRITE, [KIND_SHARED] = LEVEL_WRITE, [KIND_DEV] = LEVEL_DEVICE,
	};

	return levels[kind];
}

static const struct node *last_at(const struct tree *tree, const char *path)
{
	const json_t *number = json_object_get(tree->index, path);

	return number ? &tree->nodes[json_integer_value(number)] : NULL;
}

static void add_node(struct tree *tree, const json_t *entry, const json_t *variables)
{
	struct node *node = &tree->nodes[tree->count];

	node->entry = entry;
	node->mount = mount_decode(entry);
	node->kind = mount_kind_names[node->mount.kind];
	node->at = expand(variables, node->mount.at);
	node->level = level_of_kind(node->mount.kind);
	if (node->level != LEVEL_NONE)
		node->source =
			expand(variables, node->mount.source ? node->mount.source : node->mount.at);
	node->next = last_at(tree, node->at);
	json_object_set_new(tree->index, node->at, json_integer((json_int_t)tree->count++));
}

void tree_build(struct tree *tree, const json_t *view, const json_t *variables)
{
	const json_t *mounts = json_object_get(view, "mounts");
	json_t *entry;
	size_t i;

	*tree = (struct tree){
		.nodes = allocate(json_array_size(mounts), sizeof(*tree->nodes)),
		.index = json_object(),
		.private = json_object(),
	};
	json_array_foreach (mounts, i, entry)
		add_node(tree, entry, variables);
	json_array_foreach (json_object_get(view, "private"), i, entry) {
		AUTO_FREE char *path = expand(variables, json_string_value(entry));

		json_object_set_new(tree->private, path, json_null());
	}
}

void tree_free(struct tree *tree)
{
	for (size_t i = 0; i < tree->count; i++) {
		free(tree->nodes[i].at);
		free(tree->nodes[i].source);
	}
	free(tree->nodes);
	json_decref(tree->index);
	json_decref(tree->private);
}

bool node_is(const struct node *node, const char *kind)
{
	return node && strcmp(node->kind, kind) == 0;
}

bool path_go_up(char *path)
{
	char *slash = strrchr(path, '/');

	if (!slash || strcmp(path, "/") == 0)
		return false;
	slash[slash == path] = '\0';
	return true;
}

bool node_restricts(const struct node *node)
{
	return node && kind_restricts(node->mount.kind);
}

static const struct node *find(const struct tree *tree, const char *path, const char *kind,
			       const struct node *left_out)
{
	const struct node *found = NULL;

	for (const struct node *node = last_at(tree, path); node; node = node->next)
		if (node != left_out && (kind ? node_is(node, kind) : !node_restricts(node)) &&
		    (!found || kind_outranks(node->mount.kind, found->mount.kind)))
			found = node;
	return found;
}

const struct node *tree_node(const struct tree *tree, const char *path, const char *kind)
{
	return find(tree, path, kind, NULL);
}

/* The part of `path` that is below `directory`, put below `other` instead. */
static char *rebase(const char *path, const char *directory, const char *other)
{
	const char *rest = strcmp(path, directory) == 0 ? "" : path_within(path, directory);

	return format("%s%s", *rest && strcmp(other, "/") == 0 ? "" : other, rest);
}

char *tree_source(const struct access *access, const char *path)
{
	return access->grant ? rebase(path, access->grant->at, access->grant->source) : NULL;
}

bool path_is_private(const struct tree *tree, const char *host_path)
{
	AUTO_FREE char *above = format("%s", host_path);

	do {
		if (json_object_get(tree->private, above))
			return true;
	} while (path_go_up(above));
	return false;
}

struct access tree_access_without(const struct tree *tree, const char *path,
				  const struct node *left_out)
{
	AUTO_FREE char *above = format("%s", path);
	AUTO_FREE char *source = NULL;
	struct access access = { 0 };
	const struct node *node;

	/* A protect shows what is beneath it, so the search goes on past one. */
	do {
		node = find(tree, above, "hide", left_out);
		if (!node && !access.decider)
			access.decider = find(tree, above, "protect", left_out);
		if (!node)
			node = find(tree, above, NULL, left_out);
	} while (!node && path_go_up(above));
	if (!access.decider || node_is(node, "hide"))
		access.decider = node;
	if (!node || !node->source)
		return access;
	access.grant = node;
	access.level =
		node == access.decider || node->level == LEVEL_DEVICE ? node->level : LEVEL_READ;
	source = tree_source(&access, path);
	if (path_is_private(tree, source))
		return (struct access){ .decider = access.decider, .private = true };
	return access;
}

struct access tree_access(const struct tree *tree, const char *path)
{
	return tree_access_without(tree, path, NULL);
}

bool node_shows(const struct tree *tree, const struct node *node)
{
	return node->source && tree_access(tree, node->at).grant == node;
}

static struct access widest(const struct tree *tree, const char *host_path, bool or_below)
{
	struct access best = { 0 };

	for (size_t i = 0; i < tree->count; i++) {
		const struct node *node = &tree->nodes[i];
		AUTO_FREE char *inside = NULL;
		struct access access;

		if (node->source && path_within(host_path, node->source))
			inside = rebase(host_path, node->source, node->at);
		else if (node->source && or_below && path_within(node->source, host_path))
			inside = format("%s", node->at);
		else
			continue;
		access = tree_access(tree, inside);
		if (access.grant == node && access.level > best.level)
			best = access;
	}
	return best;
}

struct access tree_exposure(const struct tree *tree, const char *host_path)
{
	return widest(tree, host_path, false);
}

struct access tree_partial_exposure(const struct tree *tree, const char *host_path)
{
	return widest(tree, host_path, true);
}
