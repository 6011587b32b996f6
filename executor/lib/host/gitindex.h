/* Reading a git index that a sandbox may have written. See gitformat-index(5). */
#ifndef SNUG_GITINDEX_H
#define SNUG_GITINDEX_H

#include "executor/lib/util/reader.h"
#include "executor/lib/util/util.h"

/*
 * Adds the name of each gitlink to the set `gitlinks`. `git status` enters those directories, and
 * obeys the config that it finds there. `hash_bytes` is the size of the repository's object ids.
 * Returns false if the index is not of version 2, 3 or 4, or is malformed; git may still read it.
 */
bool index_gitlinks(struct reader index, size_t hash_bytes, json_t *gitlinks);

struct index_entry {
	const char *name; /* borrowed; "" for one that replaces an entry of a shared index */
	bool is_gitlink, assume_unchanged, skip_worktree;
};
typedef void index_visitor(const struct index_entry *entry, void *context);

/* Calls `visit` for each entry, perhaps twice. Returns false as index_gitlinks does. */
bool index_visit(struct reader index, size_t hash_bytes, index_visitor *visit, void *context);

/*
 * Hashes each entry's name, mode, id and flags, and none of its stat data, into the 32 bytes of
 * `digest`. Returns false as index_gitlinks does.
 */
bool index_digest(struct reader index, size_t hash_bytes, unsigned char *digest);

#endif
