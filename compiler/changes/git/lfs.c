/* Git LFS keeps each large file as lfs/objects/AB/CD/ABCD..., named by its SHA-256. */
#include <errno.h>
#include <fcntl.h>
#include <sodium.h>
#include <string.h>
#include <unistd.h>

#include "compiler/changes/git/repository.h"
#include "executor/lib/util/entries.h"

#define OBJECTS "lfs/objects"
enum { NAME_DIGITS = 2 * crypto_hash_sha256_BYTES, LEVELS = 2 };

static char *directory_for(const char *name)
{
	return format(OBJECTS "/%.2s/%.2s", name, name + 2);
}

static bool is_new_object(int host, const char *directory, const char *name)
{
	bool is_hash = strlen(name) == NAME_DIGITS && !name[strspn(name, "0123456789abcdef")];
	AUTO_FREE char *right = is_hash ? directory_for(name) : NULL;
	AUTO_FREE char *path = format("%s/%s", directory, name);

	return right && strcmp(directory, right) == 0 && faccessat(host, path, F_OK, 0) < 0;
}

static void search(struct layers view, const char *directory, int level, struct git_move found)
{
	AUTO_LAYERS struct layers inside = layers_enter(layers_plain(view.upper), directory);
	json_auto_t *entries = layers_entries(inside);
	const char *name;
	json_t *unused;

	json_object_foreach (entries, name, unused) {
		AUTO_FREE char *path = format("%s/%s", directory, name);

		if (level < LEVELS)
			search(view, path, level + 1, found);
		else if (is_new_object(view.lower, directory, name))
			move_add(found, name, "", path);
	}
}

void lfs_find(struct git_repo *repository)
{
	AUTO_LAYERS struct layers view = checkout_layers(repository->checkouts);
	AUTO_MOVE struct git_move found = move_new();
	struct entry *entry;

	search(view, OBJECTS, 0, found);
	if (!json_object_size(found.to))
		return;
	entry = entry_add(repository->checkouts, ENTRY_LFS, "lfs");
	json_object_update(entry->move.to, found.to);
}

static bool has_hash(int directory, const char *file, const char *hash)
{
	AUTO_CLOSE int fd = open_regular(directory, file);
	unsigned char block[CONTENT_BLOCK_BYTES], digest[crypto_hash_sha256_BYTES];
	char digits[NAME_DIGITS + 1];
	crypto_hash_sha256_state state;
	ssize_t got;

	crypto_hash_sha256_init(&state);
	while ((got = read(fd, block, sizeof(block))) > 0 && !stop_requested)
		crypto_hash_sha256_update(&state, block, (size_t)got);
	crypto_hash_sha256_final(&state, digest);
	sodium_bin2hex(digits, sizeof(digits), digest, sizeof(digest));
	return got == 0 && strcmp(digits, hash) == 0;
}

static bool import_one(struct layers view, int host, const char *name)
{
	AUTO_FREE char *directory = directory_for(name);
	AUTO_FREE char *temporary = format("%s.snug", name);
	AUTO_LAYERS struct layers from = layers_enter(layers_plain(view.upper), directory);
	AUTO_CLOSE int to = -1;
	bool copied;

	if (!has_hash(from.upper, name, name))
		return git_fail("the content of the LFS object %s does not fit its name", name);
	to = open_making(host, directory);
	unlinkat(to, temporary, 0);
	copied = (to >= 0 && file_copy(from.upper, name, to, temporary) &&
		  file_sync(to, temporary) && renameat(to, temporary, to, name) == 0) ||
		 git_fail("cannot write the LFS object %s: %m", name);
	unlinkat(to, temporary, 0);
	return copied;
}

bool lfs_import(const struct entry *entry)
{
	AUTO_LAYERS struct layers view = checkout_layers(entry->checkout);
	AUTO_CLOSE int host = host_open(entry->checkout->host.own);
	const char *name;
	json_t *unused;

	json_object_foreach (entry->move.to, name, unused)
		if (!import_one(view, host, name))
			return false;
	return true;
}
