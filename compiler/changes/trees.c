/*
 * Whole entries of the project or of a record, by path. Each function leaves every mode as it
 * found it, so that a rename afterwards does not carry a lent one away.
 */
#include <errno.h>
#include <fcntl.h>
#include <sodium.h>
#include <stdint.h>
#include <string.h>
#include <unistd.h>

#include "compiler/changes/record.h"
#include "executor/lib/store/reclaim.h"
#include "executor/lib/util/entries.h"

#define READABLE (S_IRUSR | S_IXUSR)
#define SPARE_SUFFIX ".spare"
enum { FINGERPRINT_BYTES = 16 };

static bool finished(struct stage *stage, bool result)
{
	journal_undo(stage);
	return result;
}

static bool is_absent(int cause)
{
	return cause == ENOENT || cause == ENOTDIR || cause == ELOOP;
}

bool tree_version(struct stage *stage, enum side side, const char *path, struct version *version)
{
	AUTO_CLOSE int parent = stage_open_parent(stage, side, path, 0);

	*version = (struct version){ 0 };
	return finished(stage, parent < 0 ? is_absent(errno)
					  : version_read(parent, basename(path), version));
}

/* Files of one size often share a time too, so the start of a readable file counts. */
static void hash_start(crypto_generichash_state *hash, int parent, const char *name, mode_t mode)
{
	static unsigned char block[CONTENT_BLOCK_BYTES];
	AUTO_CLOSE int fd = S_ISREG(mode) ? open_regular(parent, name) : -1;
	ssize_t length = fd >= 0 ? read(fd, block, sizeof(block))
				 : readlinkat(parent, name, (char *)block, sizeof(block));

	if (length > 0)
		crypto_generichash_update(hash, block, (size_t)length);
}

/* A directory's own time moves with each temporary file in it, so it does not count. */
static bool hash_entry(struct stage *stage, crypto_generichash_state *hash, int parent,
		       const char *path, int depth, bool in_git)
{
	AUTO_FREE const char **names = NULL;
	json_auto_t *entries = NULL;
	AUTO_FREE char *line = NULL;
	AUTO_CLOSE int inside = -1;
	struct version v;

	if (depth > STAGE_MAX_DEPTH || !version_read(parent, basename(path), &v))
		return false;
	if (S_ISDIR(v.mode))
		v = (struct version){ .mode = v.mode };
	line = format("%d %o %jd %jd.%ld %s", depth, v.mode, (intmax_t)v.size,
		      (intmax_t)v.modified.tv_sec, v.modified.tv_nsec, depth ? basename(path) : "");
	crypto_generichash_update(hash, (const unsigned char *)line, strlen(line) + 1);
	if (!S_ISDIR(v.mode)) {
		hash_start(hash, parent, basename(path), v.mode);
		return true;
	}
	inside = stage_open_path(stage, HOST, parent, path, READABLE);
	entries = directory_entries(inside);
	names = sorted_keys(entries);
	for (const char **name = names; *name; name++) {
		AUTO_FREE char *below = format("%s/%s", path, *name);

		/* What git keeps there is judged by what it says. */
		if (in_git && git_made_entry(inside, *name))
			continue;
		if (!hash_entry(stage, hash, inside, below, depth + 1,
				in_git || after_dot_git(*name)))
			return false;
	}
	return entries;
}

struct fingerprint step_fingerprint(const struct step *step, const char *path)
{
	struct stage *stage = step->stage;
	unsigned char digest[FINGERPRINT_BYTES];
	struct fingerprint fingerprint;
	crypto_generichash_state hash;
	AUTO_CLOSE int parent = -1;
	struct version version;

	if (!tree_version(stage, HOST, path, &version))
		return NOT_KNOWN;
	if (!version.mode)
		return NO_ENTRY;
	parent = stage_open_parent(stage, HOST, path, 0);
	crypto_generichash_init(&hash, NULL, 0, sizeof(digest));
	if (!finished(stage, parent >= 0 && hash_entry(stage, &hash, parent, path, 0,
						       after_dot_git(step->path))))
		return NOT_KNOWN;
	crypto_generichash_final(&hash, digest, sizeof(digest));
	sodium_bin2hex(fingerprint.text, sizeof(fingerprint.text), digest, sizeof(digest));
	return fingerprint;
}

bool fingerprints_match(struct fingerprint one, struct fingerprint other)
{
	return strcmp(one.text, other.text) == 0 && strcmp(one.text, NOT_KNOWN.text) != 0;
}

/* An entry to copy. */
struct source {
	struct stage *stage;
	enum side side;
	int parent;
	const char *path;
};

static bool copy_entry(struct source source, int to, const char *name);

static bool copy_directory(struct source source, int to, const char *name, mode_t mode)
{
	AUTO_CLOSE int from =
		stage_open_path(source.stage, source.side, source.parent, source.path, READABLE);
	json_auto_t *entries = directory_entries(from);
	AUTO_CLOSE int made = -1;
	const char *entry;
	json_t *type;

	if (!entries || mkdirat(to, name, S_IRWXU) < 0 ||
	    (made = openat(to, name, DIRECTORY_FLAGS)) < 0)
		return false;
	json_object_foreach (entries, entry, type) {
		AUTO_FREE char *below = format("%s/%s", source.path, entry);

		if (!copy_entry((struct source){ source.stage, source.side, from, below }, made,
				entry))
			return false;
	}
	return file_copy_access(from, made, mode);
}

static bool copy_file(struct source source, int to, const char *name, const struct version *v)
{
	AUTO_CLOSE int from =
		stage_open_path(source.stage, source.side, source.parent, source.path, S_IRUSR);
	AUTO_CLOSE int made =
		from < 0 ? -1 : openat(to, name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);

	return made >= 0 && file_copy_content(from, made, v->size) &&
	       file_copy_access(from, made, v->mode & 07777);
}

static bool copy_entry(struct source source, int to, const char *name)
{
	AUTO_FREE char *target = NULL;
	struct version v;
	bool made;

	if (!version_read(source.parent, basename(source.path), &v))
		return false;
	if (S_ISDIR(v.mode))
		made = copy_directory(source, to, name, v.mode & 07777);
	else if (S_ISREG(v.mode))
		made = copy_file(source, to, name, &v);
	else if (S_ISLNK(v.mode))
		made = (target = link_read(source.parent, basename(source.path))) &&
		       symlinkat(target, to, name) == 0;
	else
		made = mknodat(to, name, v.mode, 0) == 0;
	return made && utimensat(to, name, (struct timespec[]){ v.modified, v.modified },
				 AT_SYMLINK_NOFOLLOW) == 0;
}

bool tree_copy(struct stage *stage, enum side side, const char *path, int to, const char *name)
{
	AUTO_CLOSE int parent = stage_open_parent(stage, side, path, 0);

	return finished(stage,
			parent >= 0 &&
				copy_entry((struct source){ stage, side, parent, path }, to, name));
}

static bool is_there(int parent, const char *name)
{
	struct stat status;

	return fstatat(parent, name, &status, AT_SYMLINK_NOFOLLOW) == 0;
}

/* NFS and some others take no flag for a rename. */
static bool move_to_free_name(int parent, const char *from, const char *to)
{
	return renameat2(parent, from, parent, to, RENAME_NOREPLACE) == 0 ||
	       (errno == EINVAL && renameat(parent, from, parent, to) == 0);
}

/* If this is killed, `spare` holds what was at `name`, and tree_mend_swap puts that right. */
static bool exchange_in_steps(int parent, const char *name, const char *other, const char *spare)
{
	return renameat(parent, name, parent, spare) == 0 &&
	       renameat(parent, other, parent, name) == 0 &&
	       renameat(parent, spare, parent, other) == 0;
}

static bool swap_in(int parent, const char *name, const char *other)
{
	AUTO_FREE char *spare = format("%s" SPARE_SUFFIX, other);

	if (!is_there(parent, other))
		return move_to_free_name(parent, name, other);
	if (!is_there(parent, name))
		return move_to_free_name(parent, other, name);
	return renameat2(parent, other, parent, name, RENAME_EXCHANGE) == 0 ||
	       (errno == EINVAL && exchange_in_steps(parent, name, other, spare));
}

bool tree_swap(struct stage *stage, const char *path, const char *temporary)
{
	AUTO_CLOSE int parent = stage_open_parent(stage, HOST, path, S_IRWXU);

	return finished(stage, parent >= 0 && swap_in(parent, basename(path), basename(temporary)));
}

bool tree_mend_swap(struct stage *stage, const char *path, const char *temporary)
{
	AUTO_FREE char *spare = format("%s" SPARE_SUFFIX, temporary);
	struct version left, other;

	if (!tree_version(stage, HOST, spare, &left) ||
	    !tree_version(stage, HOST, temporary, &other))
		return false;
	return !left.mode || tree_swap(stage, other.mode ? path : temporary, spare);
}

bool tree_drop(struct stage *stage, const char *path)
{
	AUTO_CLOSE int parent = -1;
	struct version version;

	if (!tree_version(stage, HOST, path, &version))
		return false;
	if (!version.mode)
		return true;
	parent = stage_open_parent(stage, HOST, path, S_IRWXU);
	return finished(stage, parent >= 0 && tree_remove_all(parent, basename(path)));
}

/* Only the owner may call chmod, even to no effect, and the owner may be a container's user. */
bool tree_set_mode(struct stage *stage, const char *path, mode_t mode)
{
	AUTO_CLOSE int parent = stage_open_parent(stage, HOST, path, 0);
	struct version now;

	return finished(
		stage, parent >= 0 && version_read(parent, basename(path), &now) &&
			       ((now.mode && (now.mode & 0777) == (mode & 0777)) ||
				fchmodat(parent, basename(path), (now.mode & 07000) | (mode & 0777),
					 AT_SYMLINK_NOFOLLOW) == 0));
}

bool tree_set_time(struct stage *stage, const char *path, struct timespec time)
{
	AUTO_CLOSE int parent = stage_open_parent(stage, HOST, path, 0);
	const struct timespec times[] = { { .tv_nsec = UTIME_OMIT }, time };

	return finished(stage, parent >= 0 && utimensat(parent, basename(path), times,
							AT_SYMLINK_NOFOLLOW) == 0);
}
