/*
 * The state that snugc's passes share: load, check, resolve, lower. Strings come from its arena
 * and JSON values are never released, so an error path owns nothing.
 *
 * A path is a template, as in the plan: "{home}/.cache", with "{{" for a brace.
 */
#ifndef SNUG_COMPILER_H
#define SNUG_COMPILER_H

#include <stdio.h>

#include "compiler/profile/map.h"
#include "executor/lib/host/grant_command.h"
#include "grammar/toml.h"

enum { EXIT_NO = 1, EXIT_USAGE = 64, EXIT_POLICY = 65 };

/* What the command line asks to have compiled. Starts as { 0 }. */
struct request {
	json_t *profiles, *files; /* arrays of names, and of -f files; may be NULL */
	bool no_defaults, portable;
	bool to_sign;	       /* -f files must have been allowed */
	bool quiet;	       /* no warnings */
	bool unverified;       /* it is taken from a plan that no trusted key has signed */
	const char *directory; /* NULL is the project that "." lies in, or else "." */
	char **command;	       /* to compile into the plan, or NULL */
	const char *expires;   /* the same */
};

#define PROJECTS "{config}/projects"

/* A directory's set-up, as `snugc init` and `snugc grant` keep it. Paths are real. */
struct project_setup {
	const char *file;      /* NULL if there is none */
	const char *directory; /* the one that was set up */
	const char *top;       /* that one, or a linked worktree of it */
	const char *start;     /* where the command starts, if not in the target */
	const char *text;      /* if set, this stands in for what the file holds */
	bool has_lapsed;       /* `top` was such a worktree, and no longer is */
};

/* One value of a key. Each element of a list is a setting of its own. */
struct setting {
	const struct key *key;
	const char *name; /* NAME, in `secrets.NAME` or `environ.set.NAME` */
	json_t *value;	  /* as its type in keys.h describes */
	struct location at;
	json_t *from;	      /* once resolved: the profiles that said it, sorted */
	bool optional;	      /* each of them lists its path under `optional` */
	bool names_parent;    /* it was written with {target_parent} */
	const char *declared; /* the type that `environ.types` gives this variable */
	struct setting *next;
};

struct profile {
	const char *name, *description;
	struct location at;
	const struct toml_node *table;
	struct setting *settings; /* a NULL value stands for an empty list */
	bool broken;
	enum { UNVISITED, VISITING, VISITED } state;
};

struct compiler {
	struct request request;
	struct project_setup project;
	struct arena arena;
	FILE *messages; /* stderr, unless set */
	size_t errors;
	bool muted; /* the last error or warning was not shown */

	/* Optional. Sees each -f file before it is parsed, and may report an error. */
	void (*check_file)(struct compiler *c, const char *file, const char *text, size_t length);
	/* The same for config.toml, the set-up and each file of profiles.d. */
	void (*check_settings)(struct compiler *c, const char *file, const char *text,
			       size_t length);

	json_t *variables;	   /* this host's home, config, state, data and target */
	const char *target_parent; /* what {target_parent} is written as */
	json_t *defaults;
	struct location defaults_at;
	json_int_t tmpfs_size, record_days;
	struct map profiles; /* all that are loaded; a built-in is loaded on first use */
	bool unread;	     /* a file could not be read or parsed, so profiles may be missing */
	struct toml_quota mount_quota; /* what the user's files have left of it */
	json_t *profile_files;	       /* those of profiles.d, and config.toml */

	json_t *chosen;	     /* the names of the defaults and of -p, sorted */
	struct map selected; /* with their includes, sorted */
	struct map settings; /* by key */
	struct map askers;   /* by key: the profiles that have it */

	json_t *plan;
	struct map patterns;	/* restrictions with wildcards, as grants */
	struct map places;	/* lower/grants.c */
	struct map environment; /* lower/environ.c */
};

#endif
