/*
 * snugc's passes: load, check, resolve, lower. They share one `struct compiler`. Strings come from
 * its arena and JSON values are never released, so an error path owns nothing.
 *
 * A path is a template, as in the plan: "{home}/.cache", with "{{" for a brace.
 */
#ifndef SNUG_COMPILER_H
#define SNUG_COMPILER_H

#include <stdio.h>

#include "compiler/profile/map.h"
#include "grammar/toml.h"

enum { EXIT_NO = 1, EXIT_USAGE = 64, EXIT_POLICY = 65 };

/* What the command line asks to have compiled. Starts as { 0 }. */
struct request {
	json_t *profiles, *files; /* arrays of names, and of -f files; may be NULL */
	bool no_defaults, portable;
	bool to_sign;	       /* -f files must have been allowed */
	bool quiet;	       /* no warnings */
	const char *directory; /* NULL is "." */
	char **command;	       /* to compile into the plan, or NULL */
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
	struct arena arena;
	FILE *messages; /* stderr, unless set */
	size_t errors;
	bool muted; /* the last error or warning was not shown */

	json_t *variables;	   /* this host's home, config, state, data and target */
	const char *target_parent; /* what {target_parent} is written as */
	json_t *defaults;
	struct location defaults_at;
	json_int_t tmpfs_size;
	struct map profiles;   /* all that are loaded; a built-in is loaded on first use */
	bool unread;	       /* a file could not be read or parsed, so profiles may be missing */
	json_t *profile_files; /* those of profiles.d, and config.toml */

	json_t *chosen;	     /* the names of the defaults and of -p, sorted */
	struct map selected; /* with their includes, sorted */
	struct map settings; /* by key */
	struct map askers;   /* by key: the profiles that have it */

	json_t *plan;
	struct map places;	/* lower/grants.c */
	struct map environment; /* lower/environ.c */
};

/* compile.c. The plan, unsigned. After mistakes it reports them all and exits with EXIT_POLICY. */
json_t *compile(const struct request *request);
/* The same, leaving `c` to be looked at; NULL after mistakes. `c` starts as { .request = ... }. */
json_t *compile_with(struct compiler *c);

/*
 * diag.c. A location whose `file` is NULL is no place. A hint or a note belongs to the error or
 * warning before it. Text is escaped on output.
 */
#define NOWHERE ((struct location){ 0 })
#define DIAGNOSTIC __attribute__((format(printf, 3, 4)))
DIAGNOSTIC void diag_error(struct compiler *c, struct location at, const char *fmt, ...);
DIAGNOSTIC void diag_warning(struct compiler *c, struct location at, const char *fmt, ...);
DIAGNOSTIC void diag_note(struct compiler *c, struct location at, const char *fmt, ...);
__attribute__((format(printf, 2, 3))) void diag_hint(struct compiler *c, const char *fmt, ...);
/* Whether so many errors have been shown that further ones are only counted. */
bool diag_full(const struct compiler *c);

/* spelling.c. Start with { .word = ... }, offer candidates; `best` stays NULL if none is near. */
struct guess {
	const char *word, *best;
	size_t distance;
};
void guess_offer(struct guess *guess, const char *candidate);
/* "did you mean", or else `otherwise` if that is not NULL. */
void guess_hint(struct compiler *c, const struct guess *guess, const char *otherwise);

/* templates.c */
/* A template for exactly this text. */
const char *template_literal(struct compiler *c, const char *text);
/* A template for a path of this host, starting with {target} or {home} where it can. */
const char *template_for(struct compiler *c, const char *path);
/* The path that a template stands for on this host. */
const char *on_host(struct compiler *c, const char *template);
/* Whether text has a control or a bidirectional override. With `lines`, newline and tab pass. */
bool has_control(const char *text, size_t length, bool lines);
/* Whether bytes from the host are UTF-8 with none of those. */
bool fits_in_plan(const char *text, bool lines);

/* load.c. Reads config.toml, profiles.d and the -f files, and checks each profile. */
void load_all(struct compiler *c);
void load_text(struct compiler *c, const char *file, const char *text, size_t length);
/* NULL if there is none. */
struct profile *profile_find(struct compiler *c, const char *name);
void load_every_builtin(struct compiler *c);
/* A built-in's TOML, by its name with the "@"; or NULL. */
const char *builtin_text(const char *name);
/* Reports an error and returns NULL if the file cannot be read or is past the limit. */
const char *load_file(struct compiler *c, const char *file, size_t *length);
const struct toml_node *load_toml(struct compiler *c, const char *file, const char *text,
				  size_t length);
/* preferences.c */
void load_preferences(struct compiler *c);

/* check.c, resolve.c, lower/lower.c */
void check_profile(struct compiler *c, struct profile *profile);
void resolve(struct compiler *c);
/* Reports that there is no such profile. */
void unknown_profile(struct compiler *c, struct location at, const char *name);
/* Reports two resolved settings that cannot both hold, at both places. */
void report_disagreement(struct compiler *c, const struct setting *a, const struct setting *b,
			 const char *what);
void lower(struct compiler *c);

/* target.c. Binds the target in c->variables, unless it is refused. */
void target_bind(struct compiler *c);
/* The plan's "forbidden". */
json_t *forbidden_targets(void);

/* links.c. What becomes of a host path, given as it is on this host. */
struct followed {
	const char *real;    /* NULL unless it has a link that snugx would not follow */
	const char *refusal; /* NULL if snugc may resolve that link, or else why not */
};
struct followed follow_user_links(struct compiler *c, const char *path, json_t *writable);
/* Whether a link on the way to `path`, which is absolute, lies in one of that set of paths. */
bool has_writable_link(struct compiler *c, const char *path, json_t *writable);
/* A path from the command line, made absolute with no link followed. */
const char *from_here(struct compiler *c, const char *path);

/* stores.c. Where people keep credentials, as templates; NULL ends the list. */
extern const char *const secret_stores[];
/* A new set: where those really are on this host, after links and variables such as GNUPGHOME. */
json_t *real_secret_stores(const json_t *variables);

/* approvals.c. `file` is a profile file given with -f, and `text` what was read from it. */
bool approval_holds(struct compiler *c, const char *file, const char *text, size_t length);
void approval_record(struct compiler *c, const char *file, const char *text, size_t length);

/* plan.c. The plan as a reviewer reads it, one entry a line. */
char *plan_text(json_t *plan);
/* A path by which a program that this one starts can read the plan, which stays in memory. */
char *plan_in_memory(json_t *plan);
/* Becomes snugx. `plan` is signed, and `command` may be NULL. */
_Noreturn void plan_run(json_t *plan, char *const command[]);

/* sign.c. The bytes that are signed: the plan without its signature, compact and sorted. */
char *plan_canonical(json_t *plan);
/* With the user's own key, made at first use, or through ssh-keygen with `public_key`. */
void plan_sign(json_t *plan, const char *public_key);
/* signing_key.c. Returns "ssh-ed25519 AAAA...". `secret` takes libsodium's 64 bytes. */
char *signing_key_load(unsigned char *secret);
char *base64_of(const void *bytes, size_t length);
/* The key in a line, `ssh-ed25519 AAAA... comment`, or else NULL. `comment` may be NULL. */
char *public_key_parse(const char *line, char **comment);
/* The same for a file ("-" is stdin). Dies unless it holds exactly one. */
char *public_key_read(const char *file, char **comment);

/* save.c. Writes a whole file or nothing, and follows no link at `path`. False sets errno. */
enum save { SAVE_REPLACE, SAVE_NEW };
bool save_file(const char *path, const char *text, mode_t mode, enum save how);

#endif
