/*
 * A sandbox can plant a link for a later run to follow. So a path is first freed of the links
 * that only the system could have made, and then opened with no link followed at all: one that
 * appears in between makes the open fail.
 */
#include <fcntl.h>
#include <limits.h>
#include <linux/openat2.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "executor/lib/host/links.h"
#include "executor/lib/host/writable.h"
#include "executor/lib/util/json.h"

#define MAX_LINKS 40

int open_without_links(int root, const char *path, int flags)
{
	struct open_how how = {
		.flags = (unsigned int)(flags | O_PATH | O_CLOEXEC),
		.resolve = RESOLVE_NO_SYMLINKS | (root == AT_FDCWD ? 0 : RESOLVE_IN_ROOT),
	};

	return (int)syscall(SYS_openat2, root, *path ? path : "/", &how, sizeof(how));
}

typedef bool directory_test(const struct link_rule *rule, const char *directory);

static bool is_out_of_reach(const struct link_rule *rule, const char *directory)
{
	return !json_object_get(rule->writable, directory) && !writable_list_has(directory);
}

static bool is_systems(const struct link_rule *rule, const char *directory)
{
	struct stat status;

	if (json_object_get(rule->writable, directory) || strcmp(rule->home, directory) == 0 ||
	    stat(directory, &status) < 0 || status.st_mode & S_IWOTH)
		return false;
	/* A sandbox can write no more than its user can, and root can write anywhere. */
	if (geteuid() != 0 && (status.st_uid == geteuid() || access(directory, W_OK) == 0))
		return false;
	/* A container can give a project's directory to a subordinate id, but not to root. */
	return (geteuid() != 0 && status.st_uid == 0) || !writable_list_has(directory);
}

static bool every_parent(directory_test *test, const struct link_rule *rule, const char *link)
{
	AUTO_FREE char *directory = format("%s", link);

	for (char *slash; (slash = strrchr(directory, '/'));) {
		*slash = '\0';
		if (!test(rule, *directory ? directory : "/"))
			return false;
	}
	return true;
}

bool link_is_out_of_reach(const struct link_rule *rule, const char *link)
{
	return every_parent(is_out_of_reach, rule, link);
}

static char *follow(const struct link_rule *rule, const char *path, int links_left)
{
	AUTO_FREE char *real = allocate(strlen(path) + 2, 1);
	char destination[PATH_MAX];

	while (*(path += strspn(path, "/"))) {
		size_t length = strcspn(path, "/"), parent = strlen(real);
		ssize_t size = -1;

		if (length == 2 && strncmp(path, "..", 2) == 0 && parent) {
			*strrchr(real, '/') = '\0';
		} else if (length > 2 || strspn(path, ".") < length) {
			snprintf(real + parent, length + 2, "/%s", path);
			size = readlink(real, destination, sizeof(destination));
		}
		path += length;
		if (size > 0) {
			AUTO_FREE char *rest =
				format("%.*s/%.*s%s", destination[0] == '/' ? 0 : (int)parent, real,
				       (int)size, destination, path);
			bool trusted = every_parent(is_systems, rule, real) ||
				       (rule->also && rule->also(rule, real));

			return links_left && trusted ? follow(rule, rest, links_left - 1) : NULL;
		}
	}
	return format("%s", *real ? real : "/");
}

char *follow_host_links(const struct link_rule *rule, const char *path)
{
	return follow(rule, path, MAX_LINKS);
}

bool has_planted_link(const struct link_rule *rule, const char *path)
{
	struct link_rule lenient = { rule->home, rule->writable, link_is_out_of_reach };
	/* $PWD still has the links that the shell's `cd` followed. */
	AUTO_FREE char *here = path[0] == '/' ? NULL : get_current_dir_name();
	AUTO_FREE char *way = format("%s/%s", here ? here : "", path);
	AUTO_FREE char *real = follow_host_links(&lenient, way);

	return !real;
}

static bool note_link(const struct link_rule *rule, const char *link)
{
	set_add(rule->writable, link);
	return true;
}

char *follow_every_link(const char *path, json_t *links)
{
	/* With / for a home, no link is the system's, and so each comes to note_link. */
	struct link_rule rule = { "/", links, note_link };

	return follow_host_links(&rule, path);
}
