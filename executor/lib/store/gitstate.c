/* The files in which git keeps refs and the index. */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <sodium.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "executor/lib/host/gitindex.h"
#include "executor/lib/store/gitdir.h"
#include "executor/lib/util/entries.h"

#define STASH_LOG "logs/refs/stash"
#define MAX_FILE_BYTES ((size_t)512 << 20)
enum { SHA1_BYTES = 20, SHA256_BYTES = 32 };

/* `git pack-refs` writes packed-refs before it empties refs, so in this order none is missed. */
static const char *const patterns[] = { "refs",	 "packed-refs", "reftable",	"HEAD",
					"index", "shallow",	"sharedindex.*" };

static bool is_state(const char *name)
{
	for (size_t i = 0; i < ARRAY_LEN(patterns); i++)
		if (fnmatch(patterns[i], name, 0) == 0)
			return true;
	return false;
}

bool git_state_copy(struct layers from, int to)
{
	json_auto_t *entries = layers_entries(from);
	const char *name;
	json_t *type;

	for (size_t i = 0; i < ARRAY_LEN(patterns); i++)
		json_object_foreach (entries, name, type)
			if (fnmatch(patterns[i], name, 0) == 0 &&
			    !layers_copy(from, name, to, LAYERS_COPY))
				return false;
	return entries && layers_copy(from, STASH_LOG, to, LAYERS_COPY);
}

bool git_state_is_in(int directory)
{
	json_auto_t *entries = directory_entries(directory);
	const char *name;
	json_t *type;

	json_object_foreach (entries, name, type)
		if (is_state(name))
			return true;
	return false;
}

static bool move_stash_log(int from, int to)
{
	AUTO_LAYERS struct layers logs = layers_enter(layers_plain(from), "logs/refs");
	AUTO_CLOSE int place = -1;

	if (faccessat(logs.upper, "stash", F_OK, AT_SYMLINK_NOFOLLOW) < 0)
		return true;
	place = open_making(to, "logs/refs");
	return place >= 0 && renameat(logs.upper, "stash", place, "stash") == 0;
}

bool git_state_move(int from, int to)
{
	json_auto_t *entries = directory_entries(from);
	const char *name;
	json_t *type;

	json_object_foreach (entries, name, type)
		if (is_state(name) && renameat(from, name, to, name) < 0)
			return false;
	return entries && move_stash_log(from, to);
}

bool git_state_remove(int directory)
{
	AUTO_LAYERS struct layers logs = layers_enter(layers_plain(directory), "logs/refs");
	json_auto_t *entries = directory_entries(directory);
	const char *name;
	json_t *type;

	json_object_foreach (entries, name, type)
		if (is_state(name) && !tree_unlink(directory, name))
			return false;
	return entries && (logs.upper < 0 || tree_unlink(logs.upper, "stash"));
}

static json_t *digest_json(const unsigned char digest[crypto_generichash_BYTES])
{
	char hex[2 * crypto_generichash_BYTES + 1];

	return json_string(sodium_bin2hex(hex, sizeof(hex), digest, crypto_generichash_BYTES));
}

static void add_bytes(json_t *state, const char *name, const char *bytes, size_t length)
{
	unsigned char digest[crypto_generichash_BYTES];

	crypto_generichash(digest, sizeof(digest), (const unsigned char *)bytes, length, NULL, 0);
	bytes_put(state, name, digest_json(digest));
}

static bool add_file(json_t *state, struct layers from, const char *path)
{
	size_t length;
	AUTO_FREE char *bytes = layers_read(from, path, MAX_FILE_BYTES, &length);

	if (!bytes)
		return errno == ENOENT;
	add_bytes(state, path, bytes, length - (length && bytes[length - 1] == '\n'));
	return true;
}

static bool add_packed_refs(json_t *state, struct layers from)
{
	size_t length;
	AUTO_FREE char *text = layers_read(from, "packed-refs", MAX_FILE_BYTES, &length);

	if (!text)
		return errno == ENOENT;
	for (char *rest = text, *line; (line = strsep(&rest, "\n"));) {
		const char *space = strchr(line, ' ');

		if (space && line[0] != '#')
			add_bytes(state, space + 1, line, (size_t)(space - line));
	}
	return true;
}

static bool add_loose_refs(json_t *state, struct layers from, const char *directory, int depth)
{
	AUTO_LAYERS struct layers inside = layers_enter(from, directory);
	json_auto_t *entries = depth < STAGE_MAX_DEPTH ? layers_entries(inside) : NULL;
	const char *name;
	json_t *type;

	json_object_foreach (entries, name, type) {
		AUTO_FREE char *path = format("%s/%s", directory, name);

		if (json_integer_value(type) == DT_DIR
			    ? !add_loose_refs(state, from, path, depth + 1)
			    : !add_file(state, from, path))
			return false;
	}
	return entries;
}

/* A split index keeps part of what it says elsewhere. */
static bool has_split_index(struct layers from)
{
	json_auto_t *entries = layers_entries(from);
	const char *name;
	json_t *type;

	json_object_foreach (entries, name, type)
		if (fnmatch("sharedindex.*", name, 0) == 0)
			return true;
	return false;
}

/* The index does not say how long its ids are. */
static bool add_index(json_t *state, struct layers from)
{
	size_t length = 0;
	AUTO_FREE char *bytes = layers_read(from, "index", MAX_FILE_BYTES, &length);
	struct reader index = { (const uint8_t *)bytes, length };
	unsigned char digest[crypto_generichash_BYTES];

	if (!bytes)
		return errno == ENOENT;
	if (!has_split_index(from) &&
	    (index_digest(index, SHA1_BYTES, digest) || index_digest(index, SHA256_BYTES, digest)))
		bytes_put(state, "index", digest_json(digest));
	else
		add_bytes(state, "index", bytes, length);
	return true;
}

json_t *git_state_read(struct layers from)
{
	static const char *const files[] = { "HEAD", "shallow", "reftable/tables.list", STASH_LOG };
	json_auto_t *state = json_object();

	if (!add_packed_refs(state, from) || !add_loose_refs(state, from, "refs", 0) ||
	    !add_index(state, from))
		return NULL;
	for (size_t i = 0; i < ARRAY_LEN(files); i++)
		if (!add_file(state, from, files[i]))
			return NULL;
	return json_incref(state);
}
