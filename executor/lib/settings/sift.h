/* Sifts a tree of a tool's settings, and its variables, through a table. */
#ifndef SNUG_SETTINGS_SIFT_H
#define SNUG_SETTINGS_SIFT_H

#include "executor/lib/host/grant_command.h"
#include "executor/lib/host/inside.h"
#include "executor/lib/service/service.h"

/*
 * Each list has keys between spaces, and the first that has a key decides. A key in a table is
 * named with its parents: "install.registry". * stands for any text. Case, "-" and "_" are
 * ignored, so that one row serves ignore-scripts, ignoreScripts and IGNORE_SCRIPTS. In the name of
 * a variable, so is ".". A key that no list has is left out.
 */
struct table {
	const char *wholes;  /* announced, or carried on request, with all that is below them */
	const char *places;  /* carried: a server's address, or a path that must be there */
	const char *secret;  /* sift.c adds those whose names give them away */
	const char *carried; /* data, or it only restricts */
	const char *trust;   /* a file of certificates: carried where it is visible, and fits */
	const char *by_name; /* below one of `wholes`, and announced until a profile names it too */
	const char *network; /* left out, and announced if the run has a network */
	const char *announced; /* left out: it runs a program, or changes the result */
	const char *sections;  /* top-level tables whose keys count as top-level ones */
	bool has_prose;	       /* a value may have lines, and one under `carried` is not changed */
};

/* A setting's name as the user wrote it, and that name less its section or its prefix. */
struct name {
	const char *whole, *key;
	bool is_variable;
	bool is_asked_for; /* it lies below one of `wholes` that a profile carries */
};

struct sifter {
	struct service *service;
	struct inside inside;
	struct grant_site site;
	bool has_network;
	const char *tool;
	const json_t *choices; /* the plan's "carry" and "omit" for this tool */
	json_t *left_out;      /* a set: the keys to announce */
	json_t *said;	       /* a set: the lines that have been printed */
};

/* sift.c. The caller sets `tool` and `choices`. */
struct sifter sifter_open(struct service *service);
/* A new object: what the sandbox gets of a file's settings. */
json_t *sift_settings(struct sifter *sifter, const struct table *table, json_t *settings);
/* Gives the sandbox what the table lets through of the variables with one of these prefixes. */
void sift_variables(struct sifter *sifter, const struct table *table, const char *prefixes);
/* Whether a name gives away that its value is a credential. */
bool name_has_secret(const char *key);
/* Announces the tool's settings that have been left out. */
void sifter_finish(struct sifter *sifter);

/* keys.c. A new array of the words of a list, which may be NULL. */
json_t *words_of(const char *list);
/* The name of a setting that has no other. */
struct name plain_name(const char *key);
/* Whether a list of keys, as in a table, has this one. */
bool name_is_among(struct name name, const char *list);
/* Whether the plan has it under `choice`, which is "carry" or "omit". */
bool name_is_chosen(const struct sifter *sifter, const char *choice, struct name name);

/* addresses.c */
/* The first variable that `text` names as ${NAME} and the sandbox lacks, or NULL; to be freed. */
char *missing_variable(const struct sifter *sifter, const char *text);
/* Whether `text` is nothing but the name of a variable that the sandbox has, or "Bearer" and that.
 */
bool is_reference(const struct sifter *sifter, const char *text);
/* Warns of each path in `text` that the host has and the sandbox has not. */
void announce_hidden_paths(struct sifter *sifter, const char *key, const char *text);

/* say.c */
/*
 * Says that `what` stays out, and `why`, which names a cure. If it `may_name_server` and the run
 * has a network, requests would go elsewhere than on the host, and so the launch is refused.
 */
void say_lost(struct sifter *sifter, const char *what, const char *why, bool may_name_server);
/*
 * Whether the user hides the host's file `path`, or the place `at` of the sandbox's version. Of the
 * first it says so.
 */
bool is_kept_out(struct sifter *sifter, const char *path, const char *at);
/* Prints a warning about the tool, and returns true, unless the same one has been printed. */
__attribute__((format(printf, 2, 3))) bool say(struct sifter *sifter, const char *fmt, ...);
/* The same for a warning that advises settings.omit for `key`. It adds the command for that. */
__attribute__((format(printf, 3, 4))) void say_or_omit(struct sifter *sifter, const char *key,
						       const char *fmt, ...);
/* Like die, for a message with that advice. */
__attribute__((format(printf, 3, 4))) _Noreturn void
refuse_or_omit(const struct sifter *sifter, const char *key, const char *fmt, ...);

#endif
