/* Compares the three states. An entry is what the sandbox moved, and the host does not have yet. */
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "compiler/changes/git/repository.h"
#include "executor/lib/store/gitdir.h"
#include "executor/lib/util/entries.h"
#include "executor/lib/util/json.h"

struct entry *entry_add(struct checkout *checkout, enum entry_kind kind, const char *name)
{
	struct git_repo *repository = checkout->repository;
	struct entry *entry = arena_alloc(&repository->git->arena, sizeof(*entry));

	*entry = (struct entry){ .kind = kind,
				 .checkout = checkout,
				 .name = KEEP(repository, "%s", name),
				 .path = KEEP(repository, "%s/%s", checkout->host.own, name),
				 .move = move_new(),
				 .next = repository->entries };
	repository->entries = entry;
	return entry;
}

struct entry *branch_entry(const struct checkout *checkout, enum mirror mirror)
{
	const char *branch = state_branch(checkout->state[mirror]);

	FOR_ENTRIES (entry, checkout->repository)
		if (entry->kind == ENTRY_REF && strcmp(entry->name, branch) == 0)
			return entry;
	return NULL;
}

const char *entry_object(const struct entry *entry, enum mirror mirror)
{
	return resolve_ref(entry->checkout, mirror, entry->name);
}

static bool differs(const struct checkout *checkout, enum mirror mirror, const char *key)
{
	return state_key_differs(checkout->state[OF_SANDBOX], checkout->state[mirror], key);
}

static struct git_move find_move(const struct checkout *checkout)
{
	static const enum mirror sources[] = { OF_BASE, OF_SANDBOX };
	struct git_move move = move_new();
	const char *key;
	json_t *unused;

	for (size_t i = 0; i < ARRAY_LEN(sources); i++)
		json_object_foreach (checkout->state[sources[i]], key, unused)
			if (differs(checkout, OF_BASE, key) && differs(checkout, OF_HOST, key))
				move_add(move, key, state_value(checkout->state[OF_HOST], key),
					 state_value(checkout->state[OF_SANDBOX], key));
	return move;
}

/* One entry for all the keys that start with `prefix`, or NULL if there are none. */
static struct entry *gather(struct checkout *checkout, struct git_move all, const char *prefix,
			    enum entry_kind kind, const char *name)
{
	struct entry *entry = NULL;
	const char *key;
	json_t *value;

	json_object_foreach (all.to, key, value) {
		if (!after_prefix(key, prefix))
			continue;
		entry = entry ? entry : entry_add(checkout, kind, name);
		move_add(entry->move, key, state_value(all.from, key), json_string_value(value));
	}
	return entry;
}

/* Entries are added at the front, so this goes backwards. */
static void add_refs(struct checkout *checkout, struct git_move all)
{
	AUTO_FREE const char **keys = sorted_keys(all.to);

	for (size_t i = json_object_size(all.to); i-- > 0;)
		if (after_prefix(keys[i], "refs/"))
			move_add(entry_add(checkout, ENTRY_REF, keys[i])->move, keys[i],
				 state_value(all.from, keys[i]), state_value(all.to, keys[i]));
}

void entries_find(struct git_repo *repository)
{
	FOR_CHECKOUTS (checkout, repository) {
		AUTO_MOVE struct git_move all = find_move(checkout);

		gather(checkout, all, STASH_PREFIX, ENTRY_STASH, "refs/stash");
		add_refs(checkout, all);
		checkout->index = gather(checkout, all, INDEX_PREFIX, ENTRY_INDEX, "index");
		checkout->head = gather(checkout, all, "HEAD", ENTRY_HEAD, "HEAD");
	}
}

static bool host_wrote_index_since(const struct checkout *checkout)
{
	AUTO_CLOSE int own = host_open(checkout->host.own);
	struct version index;

	return !version_read(own, "index", &index) ||
	       is_later(index.changed, checkout->repository->review->stage->first_began);
}

static bool is_in_upper(const struct checkout *checkout, const char *path)
{
	AUTO_FREE char *whole = format("%s/%s", checkout->host.work_tree, path);
	const struct review *review = review_holding(checkout->repository->git, whole);

	return review &&
	       faccessat(review->stage->top[UPPER], path_within(whole, review->stage->root) + 1,
			 F_OK, AT_SYMLINK_NOFOLLOW) == 0;
}

static void entry_remove(struct entry *entry)
{
	struct entry **link = &entry->checkout->repository->entries;

	while (*link != entry)
		link = &(*link)->next;
	*link = entry->next;
}

/*
 * A path in which the two indexes differ is the sandbox's doing if the host has staged nothing
 * there, and the sandbox has committed it or changed the file.
 */
static bool narrow_index(struct checkout *checkout)
{
	const struct git_place *place = checked(checkout->repository);
	json_auto_t *hosts = state_of_commit(place, resolve_ref(checkout, OF_HOST, "HEAD"));
	json_auto_t *staged = state_of_commit(place, resolve_ref(checkout, OF_SANDBOX, "HEAD"));
	struct git_move move = checkout->index->move;
	const char *key;
	json_t *unused;
	void *next;

	if (!hosts)
		return false;
	json_object_foreach_safe (move.to, next, key, unused) {
		bool is_committed = staged && !states_agree(hosts, staged, key);

		if (is_committed && !states_agree(hosts, move.from, key))
			state_put(checkout->state[OF_BASE], key, state_value(hosts, key));
		if (is_committed || (states_agree(hosts, move.from, key) &&
				     is_in_upper(checkout, after_prefix(key, INDEX_PREFIX))))
			continue;
		json_object_del(move.from, key);
		json_object_del(move.to, key);
	}
	if (json_object_size(move.to))
		return true;
	entry_remove(checkout->index);
	checkout->index = NULL;
	return true;
}

bool entries_narrow(struct git_repo *repository)
{
	FOR_CHECKOUTS (checkout, repository)
		if (checkout->index && checkout->on_host &&
		    !git_is_frozen(repository->review->stage->directory, checkout->path) &&
		    host_wrote_index_since(checkout) && !narrow_index(checkout))
			return false;
	return true;
}
