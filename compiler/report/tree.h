/* What a plan's mounts make of any one path. It reads no file. */
#ifndef SNUG_TREE_H
#define SNUG_TREE_H

#include "executor/lib/plan/entries.h"

/* What the sandbox can do to the host's file behind a path, from least to most. */
enum level {
	LEVEL_NONE, /* there is no host file behind it */
	LEVEL_READ,
	LEVEL_COPY,  /* writes go to a copy */
	LEVEL_STAGE, /* writes are kept aside */
	LEVEL_WRITE,
	LEVEL_DEVICE,
};

struct node {
	const json_t *entry;
	struct mount_entry mount;
	const char *kind;
	char *at;
	char *source; /* the host's path, or NULL if the mount shows none */
	enum level level;
	const struct node *next; /* another at the same path, as restrictions stack on a grant */
};

struct tree {
	struct node *nodes;
	size_t count;
	json_t *index;	 /* the last node's number, by its `at` */
	json_t *private; /* snug's own paths, which no grant shows */
};

struct access {
	enum level level;
	const struct node *decider; /* the deepest entry, pins aside; NULL if there is none */
	const struct node *grant;   /* the bind that shows the host's file, if one does */
	bool private;		    /* a grant would show it, but it is snug's own */
};

/* `view` is a plan or its "engine". */
void tree_build(struct tree *tree, const json_t *view, const json_t *variables);
void tree_free(struct tree *tree);

/* Paths are absolute, with no ".", ".." or empty part. */
/* The node of that kind at `path`; with NULL for a kind, the one that is no restriction. */
const struct node *tree_node(const struct tree *tree, const char *path, const char *kind);
struct access tree_access(const struct tree *tree, const char *path);
/* What the access would be without the node `left_out`. */
struct access tree_access_without(const struct tree *tree, const char *path,
				  const struct node *left_out);
/* The host's path behind `path`, for the caller to free; NULL if there is none. */
char *tree_source(const struct access *access, const char *path);

/* The widest access to the host's `path`, wherever inside it is shown. */
struct access tree_exposure(const struct tree *tree, const char *host_path);
/* The same, to the path or to anything below it. */
struct access tree_partial_exposure(const struct tree *tree, const char *host_path);

bool path_is_private(const struct tree *tree, const char *host_path);

bool node_is(const struct node *node, const char *kind);
/* hide, protect or pin */
bool node_restricts(const struct node *node);
/* Whether it is a grant that no other node at its path cancels. */
bool node_shows(const struct tree *tree, const struct node *node);
/* Cuts the last part off a path. Returns false at "/". */
bool path_go_up(char *path);

#endif
