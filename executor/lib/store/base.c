/*
 * Notes what the sandbox started from, while the host still has it. The content goes to the end of
 * the file "copies", which a confined helper can write because it is already open.
 */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "executor/lib/store/stage.h"
#include "executor/lib/util/entries.h"

#define MAX_COPY_BYTES ((off_t)8 << 20)
#define MAX_BYTES_OF_ALL ((off_t)256 << 20)
/* A file that the sandbox deleted is never merged, so those may not crowd out the others. */
#define MAX_BYTES_WITH_DELETED ((off_t)32 << 20)

bool base_read(const struct stage *stage, const struct base *base, struct bytes *content)
{
	off_t size = base->version.size;
	char *data;

	*content = (struct bytes){ 0 };
	if (base->copy < 0 || size < 0 || size > MAX_COPY_BYTES)
		return false;
	data = allocate((size_t)size + 1, 1);
	*content = (struct bytes){ data, (size_t)size };
	if (pread(stage->copies, data, (size_t)size, base->copy) != size)
		bytes_free(content);
	return content->data;
}

bool base_keep(struct stage *stage, struct base *base, struct bytes content)
{
	off_t end = lseek(stage->copies, 0, SEEK_END);
	bool kept = end >= 0 && write_all(stage->copies, content.data, content.length);

	base->copy = kept ? end : -1;
	return kept;
}

static bool is_worth_copying(const struct stage *stage, const struct change *c)
{
	const struct version *base = &c->base.version;

	return (S_ISREG(base->mode) || S_ISLNK(base->mode)) && base->size <= MAX_COPY_BYTES &&
	       lseek(stage->copies, 0, SEEK_END) + base->size <=
		       (c->staged.mode ? MAX_BYTES_OF_ALL : MAX_BYTES_WITH_DELETED);
}

/* A base without a copy still tells whether the host has changed, so a failure is no error. */
static void copy_content(struct stage *stage, struct change *c, int host)
{
	AUTO_BYTES struct bytes content = { 0 };
	struct version after;

	if (is_worth_copying(stage, c) &&
	    content_read(host, c->name, c->host.mode, (size_t)c->host.size, &content) &&
	    version_read(host, c->name, &after) && after.inode == c->host.inode &&
	    is_same_time(after.changed, c->host.changed) && (off_t)content.length == c->host.size)
		base_keep(stage, &c->base, content);
}

static bool note_children(struct stage *stage, struct change *directory, int host, json_t *unused);

/* A directory comes after its entries, because `hides` promises that those are noted. */
static bool note(struct stage *stage, struct change *c, int host, json_t *unused)
{
	AUTO_CLOSE int inside = c->children ? openat(host, c->name, DIRECTORY_FLAGS) : -1;
	bool hides = change_hides(c) && !c->trouble;

	json_object_del(unused, c->path);
	if (!note_children(stage, c, inside, unused))
		return false;
	if (c->base.noted && c->base.hides == hides)
		return true;
	if (!c->base.noted)
		copy_content(stage, c, host);
	c->base.hides = hides;
	c->base.noted = ledger_add_base(stage, c->path, &c->base);
	return c->base.noted;
}

static bool note_children(struct stage *stage, struct change *directory, int host, json_t *unused)
{
	/* Below a directory that could not be read, paths are staged that the scan did not see. */
	if (directory->trouble)
		json_object_clear(unused);
	FOR_CHILDREN (c, directory) {
		errno = EINTR;
		if (stop_requested || (c->git != GIT_DATA && !note(stage, c, host, unused)))
			return false;
	}
	return true;
}

static json_t *noted_paths(const struct stage *stage)
{
	json_t *paths = json_object(), *base;
	const char *path;

	json_object_foreach (stage->bases, path, base)
		bytes_put(paths, path, json_true());
	return paths;
}

static bool was_all_read(const struct change *top)
{
	while (top && !top->trouble)
		top = change_next(top);
	return !top;
}

bool bases_note(struct stage *stage, struct change *top)
{
	json_auto_t *unused = noted_paths(stage);
	const char *path;
	json_t *value;

	errno = EINTR;
	if (stop_requested || !note_children(stage, top, stage->top[HOST], unused))
		return false;
	json_object_foreach (unused, path, value)
		if (!ledger_add(stage, "forget", path))
			return false;
	return stage->ended || !was_all_read(top) || ledger_add_time(stage, "ended", stage->began);
}
