#include "executor/lib/host/repository.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "executor/lib/util/entries.h"

#define MAX_FILE_BYTES ((size_t)1 << 20)
enum { MAX_DEPTH = 128, SHA1_BYTES = 20, SHA256_BYTES = 32 };

size_t dot_git_length(const char *path)
{
	size_t length = 0;

	for (const char *found = path; (found = strstr(found, "/.git/")); found++)
		length = (size_t)(found - path) + strlen("/.git");
	return length;
}

static char *config_value(const char *text)
{
	char *value = allocate(strcspn(text, "\n") + 1, 1);
	size_t length = 0, kept = 0;
	bool quoted = false;

	for (; *text && *text != '\n' && (quoted || !strchr("#;", *text)); text++) {
		if (*text == '"') {
			quoted = !quoted;
			continue;
		}
		text += *text == '\\' && text[1] && text[1] != '\n';
		value[length++] = *text;
		kept = quoted || !strchr(" \t\r", *text) ? length : kept;
	}
	value[kept] = '\0';
	return value;
}

static char *config_lookup(const char *text, const char *key)
{
	for (; *text; text += strcspn(text, "\n")) {
		text += strspn(text, " \t\n");
		if (strncasecmp(text, key, strlen(key)) != 0)
			continue;
		text += strlen(key);
		text += strspn(text, " \t");
		if (*text == '=')
			return config_value(text + 1 + strspn(text + 1, " \t"));
	}
	return NULL;
}

char *config_worktree(const char *text)
{
	return config_lookup(text, "worktree");
}

static char *read_text(const char *directory, const char *name)
{
	AUTO_FREE char *path = format("%s/%s", directory, name);
	AUTO_CLOSE int fd = open_regular(AT_FDCWD, path);
	size_t length;

	return fd < 0 ? NULL : read_all(fd, MAX_FILE_BYTES, &length);
}

/* The real path that the first line of `text` names, starting from `directory`. */
static char *resolve(const char *directory, const char *text)
{
	AUTO_FREE char *path = text ? format("%s/%.*s", text[0] == '/' ? "" : directory,
					     (int)strcspn(text, "\r\n"), text)
				    : NULL;

	return path ? realpath(path, NULL) : NULL;
}

static bool is_file(const char *directory, const char *name)
{
	AUTO_FREE char *path = format("%s/%s", directory, name);
	struct stat status;

	return lstat(path, &status) == 0 && !S_ISDIR(status.st_mode);
}

static void add_directory(struct repository *repository, const char *directory, int depth);

/* `config` and `commondir` count because they are protected, while a sandbox can remove HEAD. */
static bool may_be_git_directory(const json_t *entries)
{
	static const char *const files[] = { "HEAD", "commondir", "config" };

	for (size_t i = 0; i < ARRAY_LEN(files); i++) {
		const json_t *type = json_object_get(entries, files[i]);

		if (type && json_integer_value(type) != DT_DIR)
			return true;
	}
	return false;
}

/* add_directory searches the last two itself. The others can have a branch called "config". */
static bool is_gits_own(const char *name)
{
	static const char *const names[] = { "logs", "objects", "refs", "modules", "worktrees" };

	for (size_t i = 0; i < ARRAY_LEN(names); i++)
		if (strcmp(name, names[i]) == 0)
			return true;
	return false;
}

/*
 * A submodule's name may have slashes, so its directory lies at any depth. The search goes on below
 * a git directory too: a sandbox can make any directory on the way look like one.
 */
static void add_below(struct repository *repository, const char *parent, const char *name,
		      int depth)
{
	AUTO_FREE char *path = format("%s/%s", parent, name);
	AUTO_CLOSE int fd = depth < MAX_DEPTH ? open(path, DIRECTORY_FLAGS) : -1;
	json_auto_t *entries = directory_entries(fd);
	bool is_list = is_gits_own(name) && json_object_get(repository->directories, parent);
	bool is_git = !is_list && may_be_git_directory(entries);
	json_t *type;

	if (!entries && depth < MAX_DEPTH && errno == EACCES && !repository->unlisted)
		repository->unlisted = format("%s", path);
	if (is_git)
		add_directory(repository, path, depth + 1);
	json_object_foreach (entries, name, type)
		if (json_integer_value(type) == DT_DIR && !(is_git && is_gits_own(name)))
			add_below(repository, path, name, depth + 1);
}

static void add_pointer(struct repository *repository, const char *worktree)
{
	AUTO_FREE char *path = worktree ? format("%s/.git", worktree) : NULL;

	if (path && is_file(worktree, ".git"))
		bytes_put(repository->pointers, path, json_true());
}

static void add_submodule(struct repository *repository, const char *directory, const char *file)
{
	AUTO_FREE char *config = read_text(directory, file);
	AUTO_FREE char *named = config ? config_worktree(config) : NULL;
	AUTO_FREE char *submodule = resolve(directory, named);

	add_pointer(repository, submodule);
}

static void add_worktrees(struct repository *repository, const char *directory)
{
	AUTO_FREE char *back = read_text(directory, "gitdir");
	AUTO_FREE char *linked = resolve(directory, back);

	add_submodule(repository, directory, "config");
	/* `git sparse-checkout` moves core.worktree here. */
	add_submodule(repository, directory, "config.worktree");
	if (linked)
		*strrchr(linked, '/') = '\0';
	add_pointer(repository, linked);
}

static void add_directory(struct repository *repository, const char *directory, int depth)
{
	AUTO_FREE char *named = NULL, *common = NULL;

	if (!directory || depth >= MAX_DEPTH || json_object_get(repository->directories, directory))
		return;
	bytes_put(repository->directories, directory, json_true());
	add_worktrees(repository, directory);
	add_below(repository, directory, "modules", depth);
	add_below(repository, directory, "worktrees", depth);
	named = read_text(directory, "commondir");
	common = resolve(directory, named);
	add_directory(repository, common, depth + 1);
}

static char *directory_named(const char *top, const char *name)
{
	static const char prefix[] = "gitdir: ";
	AUTO_FREE char *text = read_text(top, name);
	bool points = text && strncmp(text, prefix, strlen(prefix)) == 0;

	return resolve(top, points ? text + strlen(prefix) : name);
}

char *repository_directory(const char *top)
{
	return directory_named(top, ".git");
}

void repository_find(struct repository *repository, const char *dot_git)
{
	AUTO_FREE char *top = format("%.*s", (int)(strrchr(dot_git, '/') - dot_git), dot_git);
	AUTO_FREE char *directory = directory_named(top, basename(dot_git));

	add_pointer(repository, top);
	add_directory(repository, directory, 0);
}

size_t repository_hash_bytes(const char *directory)
{
	AUTO_FREE char *named = read_text(directory, "commondir");
	AUTO_FREE char *common = resolve(directory, named);
	AUTO_FREE char *config = read_text(common ? common : directory, "config");
	AUTO_FREE char *hash = config ? config_lookup(config, "objectformat") : NULL;

	return hash && strcmp(hash, "sha256") == 0 ? SHA256_BYTES : SHA1_BYTES;
}
