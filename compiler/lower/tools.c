#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "compiler/lower/tools.h"
#include "compiler/profile/diag.h"
#include "executor/lib/host/hostprog.h"

void generated_file(struct compiler *c, const char *at, const char *service, json_t *from,
		    struct location where)
{
	grant_add(c,
		  &(struct grant){ .kind = "file",
				   .at = at,
				   .more = json_pack("{ss ss}", "service", service, "mode", "600"),
				   .from = from,
				   .where = where,
				   .weak = true });
}

void restrict_host_path(struct compiler *c)
{
	json_t *set = writable_paths(c), *paths = json_array(), *unused;
	const char *path;

	json_object_foreach (set, path, unused)
		json_array_append_new(paths, json_string_nocheck(path));
	host_path_restrict(paths);
}

const char *ask_host(struct compiler *c, const char *const argv[], const char *input)
{
	struct host_result answer;
	const char *line;

	if (c->request.unverified) {
		diag_warning(c, NOWHERE,
			     "%s is not run, as no key that you trust has signed the plan",
			     argv[0]);
		diag_hint(c, "the plan may seem stale for that alone; compile your own to compare");
		return NULL;
	}
	restrict_host_path(c);
	answer = host_program_run(argv, input);
	line = arena_copy(&c->arena, answer.output, strcspn(answer.output, "\n"));
	free(answer.output);
	free(answer.errors);
	return answer.status == 0 ? line : NULL;
}

const char *real_path(struct compiler *c, const char *path)
{
	AUTO_FREE char *real = path ? realpath(path, NULL) : NULL;

	if (!real || has_control(real, strlen(real), false))
		return NULL;
	return json_string(real) ? arena_format(&c->arena, "%s", real) : NULL;
}

const char *parent_path(struct compiler *c, const char *path)
{
	const char *slash = strrchr(path, '/');

	return slash && slash != path ? arena_format(&c->arena, "%.*s", (int)(slash - path), path)
				      : "/";
}

const char *file_start(struct compiler *c, const char *path, size_t limit)
{
	AUTO_CLOSE int fd = open(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
	struct stat status;
	char *text;

	if (fd < 0 || fstat(fd, &status) < 0 || !S_ISREG(status.st_mode))
		return NULL;
	if ((size_t)status.st_size < limit)
		limit = (size_t)status.st_size;
	text = arena_alloc(&c->arena, limit + 1);
	return read(fd, text, limit) < 0 ? NULL : text;
}
