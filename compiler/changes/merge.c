/* Where both sides edited a text file and its base is known, `git merge-file` has the last word. */
#include <stdlib.h>
#include <unistd.h>

#include "compiler/changes/git/run.h"
#include "executor/lib/host/hostprog.h"

#define MAX_MERGED_BYTES ((size_t)8 << 20)

/* git gets no descriptor of this process, so it opens them by name. */
static char *name_for_child(int fd)
{
	AUTO_FREE char *self = realpath("/proc/self", NULL);

	return format("%s/fd/%d", self ? self : "/proc/self", fd);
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

/* The file may have had edits that git did not know of, so a side that equals git's proves nothing.
 */
static bool find_base(struct review *review, struct git_changes *git, const struct change *c,
		      const struct bytes sides[2], struct bytes *base)
{
	mode_t mode;

	if (change_read_base(review, c, &mode, base))
		return S_ISREG(mode);
	return git_base_read(git, review, c, base) && !bytes_are_same(*base, sides[HOST]) &&
	       !bytes_are_same(*base, sides[UPPER]);
}

static void merge_one(struct review *review, struct git_changes *git, struct change *c)
{
	AUTO_BYTES struct bytes base = { 0 }, host = { 0 }, staged = { 0 };

	c->merged = change_read(review, c, HOST, MAX_MERGED_BYTES, &host) &&
		    change_read(review, c, UPPER, MAX_MERGED_BYTES, &staged) &&
		    find_base(review, git, c, (struct bytes[]){ [HOST] = host, [UPPER] = staged },
			      &base) &&
		    merge(host, base, staged, &c->merge);
	c->conflict = !c->merged;
}

void changes_merge(struct review *review, struct git_changes *git)
{
	for (struct change *c = review->top; c; c = change_next(c))
		if (c->conflict && S_ISREG(c->host.mode) && S_ISREG(c->staged.mode) &&
		    c->git == GIT_NONE)
			merge_one(review, git, c);
}
