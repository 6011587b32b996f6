#include "executor/lib/findings/snapshot.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sodium.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "executor/lib/host/gitindex.h"
#include "executor/lib/host/repository.h"
#include "executor/lib/util/entries.h"
#include "executor/lib/util/json.h"

#define MAX_INDEX_BYTES ((size_t)512 << 20)
enum { BLOCK_BYTES = 16384, DIGEST_BYTES = 16 };

/* For what cannot be read, the time of its last change stands in for its content. */
static json_t *stamp_by_time(const char *word, const char *path)
{
	struct stat s = { 0 };

	lstat(path, &s);
	return json_sprintf("%s %ju %o %jd.%ld", word, (uintmax_t)s.st_ino, s.st_mode,
			    (intmax_t)s.st_ctim.tv_sec, s.st_ctim.tv_nsec);
}

/* Any owner but root may be one of the user's subordinate ids, which no mode keeps a container
 * from. */
static bool may_be_containers(const struct stat *status, bool has_containers)
{
	return has_containers && status->st_uid != 0 && status->st_uid != geteuid();
}

/*
 * A sandbox can write below a directory and leave no trace on it. It needs only the right to search
 * it, and a nested one needs not even that, in a directory of the user's.
 */
static json_t *stamp_of_closed(const char *path, bool has_containers)
{
	AUTO_FREE char *inside = format("%s/.", path);
	struct stat status;
	bool can_be_entered = lstat(path, &status) < 0 || status.st_uid == geteuid() ||
			      may_be_containers(&status, has_containers) ||
			      lstat(inside, &status) == 0;

	return stamp_by_time(can_be_entered ? STAMP_UNLISTED : STAMP_CLOSED, path);
}

/* Blocks of zeros are left out, so a hole costs nothing and has the digest of its zeros. */
static bool hash_blocks(int fd, off_t size, crypto_generichash_state *state)
{
	static const unsigned char zeros[BLOCK_BYTES];
	unsigned char block[BLOCK_BYTES];

	for (off_t offset = 0; offset < size; offset += BLOCK_BYTES) {
		off_t data = lseek(fd, offset, SEEK_DATA);
		ssize_t length;

		if (data < 0)
			return errno == ENXIO;
		offset = data - data % BLOCK_BYTES;
		length = pread(fd, block, sizeof(block), offset);
		if (length < 0)
			return false;
		if (memcmp(block, zeros, (size_t)length) == 0)
			continue;
		crypto_generichash_update(state, (const unsigned char *)&offset, sizeof(offset));
		crypto_generichash_update(state, block, (size_t)length);
	}
	return true;
}

static bool hash_content(const char *path, const struct stat *status,
			 crypto_generichash_state *state)
{
	AUTO_CLOSE int fd = S_ISREG(status->st_mode) ? open_regular(AT_FDCWD, path) : -1;
	char destination[PATH_MAX];
	ssize_t length;

	if (S_ISREG(status->st_mode))
		return fd >= 0 && hash_blocks(fd, status->st_size, state);
	length = readlink(path, destination, sizeof(destination));
	if (length > 0)
		crypto_generichash_update(state, (unsigned char *)destination, (size_t)length);
	return length > 0;
}

static json_t *stamp_of(const char *path, bool has_containers)
{
	unsigned char digest[DIGEST_BYTES];
	char hex[2 * DIGEST_BYTES + 1];
	crypto_generichash_state state;
	struct stat status;

	if (lstat(path, &status) < 0)
		return json_string(STAMP_ABSENT);
	if (S_ISDIR(status.st_mode))
		return json_sprintf(STAMP_DIRECTORY " %o", status.st_mode);
	crypto_generichash_init(&state, NULL, 0, sizeof(digest));
	if (!hash_content(path, &status, &state))
		return stamp_by_time(S_ISREG(status.st_mode) &&
						     may_be_containers(&status, has_containers)
					     ? STAMP_UNLISTED
					     : "unread",
				     path);
	crypto_generichash_final(&state, digest, sizeof(digest));
	return json_sprintf("%o %jd %s", status.st_mode, (intmax_t)status.st_size,
			    sodium_bin2hex(hex, sizeof(hex), digest, sizeof(digest)));
}

/* A hook is often a link to a script. When the script changes, so does the hook. */
static void add_ends_to_links(json_t *snapshot, const struct watched *watched)
{
	const char *path;
	json_t *end;

	json_object_foreach (watched->entries, path, end) {
		const char *stamp =
			json_is_string(end) ? text(snapshot, json_string_value(end)) : NULL;

		if (stamp)
			bytes_put(snapshot, path,
				  json_sprintf("%s %s", text(snapshot, path), stamp));
	}
}

/* git writes no holes, and with them a sandbox could make any number of huge files for nothing. */
static bool is_worth_reading(int fd)
{
	struct stat status;

	return fstat(fd, &status) == 0 && (uintmax_t)status.st_size <= MAX_INDEX_BYTES &&
	       lseek(fd, 0, SEEK_HOLE) == status.st_size && lseek(fd, 0, SEEK_SET) == 0;
}

/* git follows a link in the place of an index. */
static bool read_gitlinks(const struct watched *watched, const char *path, size_t hash_bytes,
			  json_t *gitlinks)
{
	AUTO_FREE char *real = realpath(path, NULL), *bytes = NULL;
	AUTO_CLOSE int fd = -1;
	size_t length;

	if (!real)
		return errno == ENOENT;
	if (watched_may_read(watched, real))
		fd = open_regular(AT_FDCWD, real);
	if (fd >= 0 && is_worth_reading(fd))
		bytes = read_all(fd, MAX_INDEX_BYTES, &length);
	return bytes &&
	       index_gitlinks((struct reader){ (uint8_t *)bytes, length }, hash_bytes, gitlinks);
}

/* An index that cannot be understood is watched whole. A split one has a part in sharedindex.*. */
static void add_gitlinks(json_t *snapshot, const struct watched *watched, const char *directory)
{
	static const char shared[] = "sharedindex.";
	AUTO_CLOSE int fd = open(directory, DIRECTORY_FLAGS);
	json_auto_t *entries = directory_entries(fd), *gitlinks = json_object();
	size_t hash_bytes = repository_hash_bytes(directory);
	const char *name;
	json_t *unused;

	json_object_foreach (entries, name, unused) {
		AUTO_FREE char *path = NULL;

		if (strcasecmp(name, "index") != 0 &&
		    strncasecmp(name, shared, strlen(shared)) != 0)
			continue;
		path = format("%s/%s", directory, name);
		if (!read_gitlinks(watched, path, hash_bytes, gitlinks))
			bytes_put(snapshot, path, stamp_by_time("unread", path));
	}
	json_object_foreach (gitlinks, name, unused) {
		AUTO_FREE char *key = format("%s/index" GITLINK_SEPARATOR "%s", directory, name);

		bytes_put(snapshot, key, json_string("gitlink"));
	}
}

json_t *snapshot_take(const struct watched *watched, bool has_containers)
{
	json_t *snapshot = json_object(), *unused;
	const char *path;

	json_object_foreach (watched->absent, path, unused)
		bytes_put(snapshot, path, json_string(STAMP_ABSENT));
	json_object_foreach (watched->entries, path, unused)
		bytes_put(snapshot, path, stamp_of(path, has_containers));
	add_ends_to_links(snapshot, watched);
	json_object_foreach (watched->closed, path, unused)
		bytes_put(snapshot, path, stamp_of_closed(path, has_containers));
	json_object_foreach (watched->git_directories, path, unused)
		add_gitlinks(snapshot, watched, path);
	return snapshot;
}
