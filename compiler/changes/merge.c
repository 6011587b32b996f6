/* Where both sides edited a text file and its base is known, `git merge-file` has the last word. */
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "compiler/changes/changes.h"
#include "executor/lib/host/hostprog.h"

#define MAX_MERGED_BYTES ((size_t)8 << 20)

/* git gets no descriptor of this process, so it opens them by name. */
static char *name_for_child(int fd)
{
	AUTO_FREE char *self = realpath("/proc/self", NULL);

	return format("%s/fd/%d", self ? self : "/proc/self", fd);
}

static int memory_file(struct bytes content)
{
	int fd = memfd_create("merge", MFD_CLOEXEC);

	if (fd < 0 || !write_all(fd, content.data, content.length))
		die("cannot hold a file in memory: %m");
	return fd;
}

/* False if the edits meet, if a file is binary, or if there is no git. */
static bool merge(struct bytes host, struct bytes base, struct bytes staged, struct bytes *result)
{
	AUTO_CLOSE int ours = memory_file(host), common = memory_file(base);
	AUTO_CLOSE int theirs = memory_file(staged);
	AUTO_FREE char *first = name_for_child(ours), *second = name_for_child(common);
	AUTO_FREE char *third = name_for_child(theirs);
	struct host_result git = host_program_run(
		(const char *[]){ "git", "merge-file", "-p", first, second, third, NULL }, NULL);

	free(git.errors);
	*result = (struct bytes){ git.output, git.length };
	if (git.status != 0)
		bytes_free(result);
	return git.status == 0;
}

static void merge_one(struct review *review, struct change *c)
{
	AUTO_BYTES struct bytes base = { 0 }, host = { 0 }, staged = { 0 };
	mode_t mode;

	c->merged = change_read_base(review, c, &mode, &base) && S_ISREG(mode) &&
		    change_read(review, c, HOST, MAX_MERGED_BYTES, &host) &&
		    change_read(review, c, UPPER, MAX_MERGED_BYTES, &staged) &&
		    merge(host, base, staged, &c->merge);
	c->conflict = !c->merged;
}

void changes_merge(struct review *review)
{
	for (struct change *c = review->top; c; c = change_next(c))
		if (c->conflict && S_ISREG(c->host.mode) && S_ISREG(c->staged.mode) &&
		    !after_dot_git(c->path))
			merge_one(review, c);
}
