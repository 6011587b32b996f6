/* Has git change the refs, the stashes or the index of one git directory. */
#include <string.h>

#include "compiler/changes/git/state.h"
#include "executor/lib/util/json.h"

#define LOG_MESSAGE "snugc changes"

enum ref_set { DELETED = 1, WRITTEN = 2, OWN_HEAD = 4 };

struct git_move move_new(void)
{
	return (struct git_move){ json_object(), json_object() };
}

void move_add(struct git_move move, const char *key, const char *from, const char *to)
{
	state_put(move.from, key, from);
	state_put(move.to, key, to);
}

void move_free(struct git_move *move)
{
	json_decref(move->from);
	json_decref(move->to);
}

bool move_has_index(struct git_move move)
{
	const char *key;
	json_t *unused;

	json_object_foreach (move.to, key, unused)
		if (after_prefix(key, INDEX_PREFIX))
			return true;
	return false;
}

/* An old value that is left empty is not checked, and git cannot check a symbolic one. */
static void write_command(FILE *out, const char *name, const char *old, const char *new)
{
	const char *expected = symbolic_target(old) ? "" : old;

	if (!*new)
		fprintf(out, "delete %s%c%s%c", name, '\0', expected, '\0');
	else if (!*old)
		fprintf(out, "create %s%c%s%c", name, '\0', new, '\0');
	else
		fprintf(out, "update %s%c%s%c%s%c", name, '\0', new, '\0', expected, '\0');
}

static bool transact(const struct git_place *place, struct git_move move, unsigned int sets)
{
	AUTO_DRAFT struct draft commands = { 0 };
	const char *name;
	json_t *value;

	draft_open(&commands);
	json_object_foreach (move.to, name, value) {
		const char *new = json_string_value(value);
		enum ref_set set = strcmp(name, "HEAD") == 0 ? OWN_HEAD : *new ? WRITTEN : DELETED;

		if (is_ref_key(name) && !symbolic_target(new) && sets & set)
			write_command(commands.file, name, state_value(move.from, name), new);
	}
	return !draft_bytes(&commands).length ||
	       git_run(place,
		       GIT_ARGS("update-ref", "-m", LOG_MESSAGE, "--no-deref", "-z", "--stdin"),
		       draft_bytes(&commands), NULL);
}

static bool moves_ref_above(struct git_move move, const char *name)
{
	for (const char *slash = name; (slash = strchr(slash + 1, '/'));)
		if (json_object_getn(move.to, name, (size_t)(slash - name)))
			return true;
	return false;
}

/* git refuses to delete refs/heads/a and make refs/heads/a/b in one transaction. */
static bool must_delete_first(struct git_move move)
{
	const char *name;
	json_t *unused;

	json_object_foreach (move.to, name, unused)
		if (is_ref_key(name) && moves_ref_above(move, name))
			return true;
	return false;
}

static bool move_symbolic_refs(const struct git_place *place, struct git_move move)
{
	const char *name;
	json_t *value;

	json_object_foreach (move.to, name, value) {
		const char *target = symbolic_target(json_string_value(value));

		if (is_ref_key(name) && target &&
		    !git_run(place, GIT_ARGS("symbolic-ref", "-m", LOG_MESSAGE, name, target),
			     NO_INPUT, NULL))
			return false;
	}
	return true;
}

static bool drop_stash(const struct git_place *place, const char *id)
{
	AUTO_BYTES struct bytes ids = { 0 };
	AUTO_FREE char *entry = NULL;
	size_t count = 0;
	const char *line;

	if (!git_run(place, GIT_ARGS("rev-list", "-g", "refs/stash", "--"), NO_INPUT, &ids))
		return false;
	for (size_t at = 0; (line = next_field(ids, &at, '\n')); count++)
		if (!entry && strcmp(line, id) == 0)
			entry = format("refs/stash@{%zu}", count);
	if (count <= 1)
		return git_run(place, GIT_ARGS("update-ref", "-d", "refs/stash", id), NO_INPUT,
			       NULL);
	return !entry ||
	       git_run(place, GIT_ARGS("reflog", "delete", "--updateref", "--rewrite", entry),
		       NO_INPUT, NULL);
}

static bool push_stash(const struct git_place *place, const char *id, const char *message)
{
	return git_run(place,
		       GIT_ARGS("update-ref", "--create-reflog", "-m", message, "refs/stash", id),
		       NO_INPUT, NULL);
}

static bool move_stashes(const struct git_place *place, struct git_move move)
{
	const char *key;
	json_t *value;

	json_object_foreach (move.to, key, value) {
		const char *id = after_prefix(key, STASH_PREFIX),
			   *message = json_string_value(value);

		if (id && !(*message ? push_stash(place, id, message) : drop_stash(place, id)))
			return false;
	}
	return true;
}

/* HEAD comes by itself, because git refuses a transaction that moves it and its branch. */
bool move_refs(const struct git_place *place, struct git_move move)
{
	bool moved = must_delete_first(move)
			     ? transact(place, move, DELETED) && transact(place, move, WRITTEN)
			     : transact(place, move, DELETED | WRITTEN);

	return moved && transact(place, move, OWN_HEAD) && move_symbolic_refs(place, move) &&
	       move_stashes(place, move);
}

static void write_stages(FILE *out, const char *path, const char *value)
{
	AUTO_FREE char *stages = format("%s", value);

	for (char *rest = *stages ? stages : NULL, *stage; (stage = strsep(&rest, ","));)
		fprintf(out, "%s\t%s%c", stage, path, '\0');
}

/* Mode 0 removes all of a path's stages, whatever the id. */
bool move_index(const struct git_place *place, json_t *to)
{
	AUTO_DRAFT struct draft records = { 0 };
	const char *key, *path;
	json_t *value;

	draft_open(&records);
	json_object_foreach (to, key, value)
		if ((path = after_prefix(key, INDEX_PREFIX)))
			fprintf(records.file, "0 %s\t%s%c", empty_tree(place), path, '\0');
	json_object_foreach (to, key, value)
		if ((path = after_prefix(key, INDEX_PREFIX)))
			write_stages(records.file, path, json_string_value(value));
	return !draft_bytes(&records).length ||
	       git_run(place, GIT_ARGS("update-index", "--no-split-index", "-z", "--index-info"),
		       draft_bytes(&records), NULL);
}
