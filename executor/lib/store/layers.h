/* A directory as overlayfs shows it, read without a mount. No link is followed. */
#ifndef SNUG_LAYERS_H
#define SNUG_LAYERS_H

#include "executor/lib/store/stage.h"

/* Either descriptor may be -1. */
struct layers {
	int upper, lower;
	int error; /* why it could not be opened, or 0; an absent directory is no error */
};

static inline struct layers layers_plain(int directory)
{
	return (struct layers){ directory, -1, 0 };
}

static inline struct layers stage_layers(const struct stage *stage)
{
	return (struct layers){ stage->top[UPPER], stage->top[HOST], 0 };
}

void layers_close(struct layers *layers);
#define AUTO_LAYERS __attribute__((cleanup(layers_close)))

/* The directory at the relative `path`, which may be "". */
struct layers layers_enter(struct layers from, const char *path);
/* Opens a regular file. Anything else counts as absent: -1 with ENOENT. */
int layers_open(struct layers from, const char *path);
/* Its bytes, NUL-terminated, for the caller to free. NULL sets errno. */
char *layers_read(struct layers from, const char *path, size_t limit, size_t *length);
/* Like directory_entries, with the regular files and directories alone. */
json_t *layers_entries(struct layers from);

enum layers_method { LAYERS_COPY, LAYERS_LINK /* a hard link where that is possible */ };

/*
 * Copies the file or the tree at `path` to the same path below `to`. Links, special files and
 * git's *.lock files are left out, and an absent path is no failure. False sets errno.
 */
bool layers_copy(struct layers from, const char *path, int to, enum layers_method method);

/* These are for plain directories, and set errno when they fail. */
/* Opens the directory at the relative `path`, making what is missing. */
int open_making(int parent, const char *path);
/* Copies a regular file to a new one, with its mode, its times and its holes. */
bool file_copy(int from, const char *name, int to, const char *new_name);
bool file_sync(int directory, const char *name);
/* Writes a new file. */
bool file_make(int directory, const char *name, const char *content);
/* Like tree_remove, by unlinking alone, which is all that a confined helper may do. */
bool tree_unlink(int parent, const char *name);

#endif
