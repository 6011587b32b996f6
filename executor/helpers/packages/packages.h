/*
 * Package managers' settings for one run. Each of the host's files is read into a tree, the tree is
 * sifted key by key, and what is left is written anew. Variables go through the same tables.
 */
#ifndef SNUG_PACKAGES_H
#define SNUG_PACKAGES_H

#include "executor/helpers/packages/formats/formats.h"
#include "executor/lib/settings/sift.h"

#define MAX_FILE ((size_t)1 << 20)

/* A file of settings, or a family of variables, or both. */
struct source {
	const struct table *table;
	const char *at; /* the file inside, as the plan spells it */
	/*
	 * Where else the host may have it, between spaces and before `at`. One that starts with
	 * $NAME counts if that variable is set, and any other if it exists.
	 */
	const char *from;
	const struct format *format;
	const char *variables; /* prefixes, between spaces */
	/* Called last, if the host has the file or `always` is set. It may add settings. */
	void (*complete)(struct sifter *sifter, json_t *settings);
	bool always;
};

/* Each list has words between spaces. */
struct tool {
	const char *name;
	const struct source *sources; /* one with no table ends them */
	const char *programs;	      /* that should be the same inside as on the host */
	const char *scripts;	      /* paths of settings that are programs, and stay out */
	const char *project_files;    /* beside one of these, a script's URL may be a registry */
	const char *network_files;    /* paths of settings that stay out, and concern a network */
	const char *in_parents;	      /* a file that it looks for in each directory upwards */
	/* Binds what its sources' `from` name, besides the plan's variables. */
	void (*prepare)(json_t *variables);
};

/* tools/ */
extern const struct tool bun_tool, cargo_tool, go_tool, gradle_tool, maven_tool, npm_tool, pip_tool,
	pnpm_tool, uv_tool, yarn_tool;

/* files.c. The path that a word of a source's `from` stands for, or NULL. The caller's to free. */
char *place_path(const struct sifter *sifter, const char *word);
/* What the user cannot read, the tool on the host cannot read either. */
bool has_settings(const char *path);
void give_file(struct sifter *sifter, const struct source *source);

/* unread.c */
void announce_unread_files(struct sifter *sifter, const struct tool *tool);

#endif
