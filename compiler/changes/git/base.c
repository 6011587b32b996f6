/* The base of a merge, for a file that the host edited before a copy of it could be taken. */
#include <string.h>

#include "compiler/changes/git/repository.h"
#include "executor/lib/store/gitdir.h"

bool git_base_read(struct git_changes *git, const struct review *review,
		   const struct change *change, struct bytes *content)
{
	AUTO_FREE char *path = change_absolute(review, change), *key = NULL, *id = NULL;
	const char *rest = path_within(path, review->target), *value;
	struct checkout *checkout = rest && *rest ? checkout_at(git, review->target) : NULL;

	*content = (struct bytes){ 0 };
	if (!checkout || !has_base(checkout, GIT_FIRST) ||
	    (!checkout->repository->past && !repository_read_past(checkout->repository, GIT_FIRST)))
		return false;
	key = format(INDEX_PREFIX "%s", rest + 1);
	value = state_value(checkout->state[OF_PAST], key);
	/* Only a regular file that is not in the middle of a merge will do. */
	if (!after_prefix(value, "100") || strcmp(strrchr(value, ' '), " 0") != 0)
		return false;
	value = strchr(value, ' ') + 1;
	id = format("%.*s", (int)strcspn(value, " "), value);
	return git_run(checked(checkout->repository), GIT_ARGS("cat-file", "blob", id), NO_INPUT,
		       content);
}
