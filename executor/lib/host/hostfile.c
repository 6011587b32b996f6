#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "executor/lib/host/hostfile.h"
#include "executor/lib/host/links.h"
#include "executor/lib/host/writable.h"

#define MAX_LINKS 40
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

/* The listed path that the last refusal is owed to; NULL if it is owed to this run's grants. */
static char *listed_place;

static bool is_writable(const json_t *writable, const char *path)
{
	for (size_t i = 0; i < json_array_size(writable); i++)
		if (path_within(path, json_string_value(json_array_get(writable, i))))
			return true;
	return false;
}

static void replace(char **text, char *with)
{
	free(*text);
	*text = with;
}

static void go_up(char *path)
{
	char *slash = strrchr(path, '/');

	if (slash)
		*slash = '\0';
}

/* `path` has no link above it, and its parents have been judged. */
static bool is_refused(const json_t *writable, const char *path)
{
	replace(&listed_place, NULL);
	if (is_writable(writable, path))
		return true;
	if (writable && writable_list_has(path))
		listed_place = format("%s", path);
	return listed_place != NULL;
}

/* realpath would not tell that a link led into the project, and another one out again. */
static char *resolve(const json_t *writable, const char *path)
{
	AUTO_FREE char *walked = format("%s", "");
	AUTO_FREE char *ahead = format("%s", path);
	char *rest = ahead, link[PATH_MAX];
	int links = 0;

	for (const char *name; (name = strsep(&rest, "/"));) {
		ssize_t length;

		if (strcmp(name, "..") == 0)
			go_up(walked);
		if (!*name || strcmp(name, ".") == 0 || strcmp(name, "..") == 0)
			continue;
		replace(&walked, format("%s/%s", walked, name));
		if (is_refused(writable, walked) || links > MAX_LINKS) {
			errno = links > MAX_LINKS ? ELOOP : EXDEV;
			return NULL;
		}
		length = readlink(walked, link, sizeof(link));
		if (length < 0 && errno != EINVAL)
			return NULL;
		if (length <= 0)
			continue;
		links++;
		go_up(walked);
		if (link[0] == '/')
			walked[0] = '\0';
		replace(&ahead, format("%.*s/%s", (int)length, link, rest ? rest : ""));
		rest = ahead;
	}
	return format("%s", walked);
}

bool path_passes_through(const json_t *writable, const char *path)
{
	AUTO_FREE char *real = resolve(writable, path);

	return !real && (errno == EXDEV || is_writable(writable, path));
}

const char *path_refusal(void)
{
	static char *words;
	AUTO_FREE char *entry = listed_place ? writable_list_entry(listed_place) : NULL;

	if (!entry)
		return "the sandbox can change it";
	replace(&words, format("an earlier sandbox could write %s (once you have checked what is "
			       "there, remove %s)",
			       listed_place, entry));
	return words;
}

bool path_refusal_is_listed(void)
{
	return listed_place != NULL;
}

int host_file_open(const json_t *writable, const char *path)
{
	AUTO_FREE char *real = resolve(writable, path);
	int fd = real ? open(real, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC) : -1;
	struct stat status;

	if (fd >= 0 && (fstat(fd, &status) < 0 || !S_ISREG(status.st_mode))) {
		close_fd(&fd);
		errno = EINVAL;
	}
	return fd;
}

char *host_file_read(const json_t *writable, const char *path, size_t limit)
{
	AUTO_CLOSE int fd = host_file_open(writable, path);
	size_t length, mark = strlen(BYTE_ORDER_MARK);
	char *text = fd < 0 ? NULL : read_all(fd, limit, &length);

	if (text && strncmp(text, BYTE_ORDER_MARK, mark) == 0)
		memmove(text, text + mark, length - mark + 1);
	return text;
}

int host_socket_open(const char *path)
{
	/* This run's writable grants are on the list before any helper starts. */
	struct link_rule rule = { "", NULL, link_is_out_of_reach };
	AUTO_FREE char *real = follow_host_links(&rule, path);

	errno = ELOOP;
	return real ? open_without_links(AT_FDCWD, real, 0) : -1;
}

const char *host_file_error(void)
{
	if (errno == ELOOP)
		return "the way to it has a link that loops, or that a sandbox could have planted";
	if (errno == EXDEV)
		return path_refusal();
	return errno == EINVAL ? "it is not a regular file" : strerror(errno);
}
