/* The content of a change's three versions. */
#include <errno.h>

#include "compiler/changes/changes.h"

bool change_read(struct review *review, const struct change *change, enum side side, size_t limit,
		 struct bytes *content)
{
	const struct version *version = side == HOST ? &change->host : &change->staged;
	AUTO_CLOSE int parent = -1;

	*content = (struct bytes){ 0 };
	errno = EFBIG;
	if ((size_t)version->size > limit)
		return false;
	parent = stage_open_parent(review->stage, side, change->path, 0);
	/* This lends the bit that reading needs. */
	if (parent >= 0 && side == UPPER && S_ISREG(version->mode) && !(version->mode & S_IRUSR))
		close_fd(&(int){ stage_open_entry(review->stage, side, parent, change, S_IRUSR) });
	if (parent >= 0)
		content_read(parent, change->name, version->mode, limit, content);
	journal_undo(review->stage);
	return content->data;
}

bool change_read_base(struct review *review, const struct change *change, mode_t *mode,
		      struct bytes *content)
{
	const struct base *base = &change->base;

	*content = (struct bytes){ 0 };
	*mode = base->version.mode;
	errno = ENODATA;
	if (base->kind == BASE_LOST)
		return false;
	return (!S_ISREG(*mode) && !S_ISLNK(*mode)) || base_read(review->stage, base, content);
}
