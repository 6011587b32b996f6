/* The inside of a report, for the code that builds and prints one. Features need only facts.h. */
#ifndef SNUG_MODEL_H
#define SNUG_MODEL_H

#include "compiler/report/facts.h"
#include "compiler/report/output.h"
#include "compiler/report/tree.h"
#include "executor/lib/plan/plan.h"
#include "executor/lib/plan/variables.h"
#include "executor/lib/util/json.h"
#include "grammar/arena.h"

/* A fact, and where it came from. */
struct row {
	struct fact fact;
	bool in_engine;		 /* part of the engine's own view */
	bool shown_only;	 /* diff compares its part of the plan as a whole instead */
	const struct node *node; /* if it is a mount */
};

struct report {
	struct arena arena;
	json_t *plan;
	json_t *variables; /* home, target and the rest */
	struct tree tree, engine_tree;
	struct row *rows;
	size_t row_count, row_capacity;
	bool in_engine; /* for the rows that are added next */
	/* Objects used as ordered sets. In `prose`, a sentence maps to its list's items, or null.
	 */
	json_t *prose[SECTION_COUNT];
	json_t *shares;
	json_t *taken;
	json_t *purposes;
	json_t *stores;	     /* secret_stores, expanded at first use */
	json_t *real_stores; /* where they are on this host; NULL until it is needed */
	json_t *wildcards;   /* the inherited names that end in "*" */
	const char *start;   /* where the command starts; NULL for the target */
	bool is_inside;	     /* this process runs in the sandbox, and cannot see the host */
	bool provided[ASSET_COUNT];
};

/* model.c. `plan` must be one in which plan_fault finds none. The report takes over `variables`. */
struct report *report_new(json_t *plan, json_t *variables);
void report_free(struct report *report);
void report_shown_only(struct report *report, const struct fact *fact);
bool report_is_taken(const struct report *report, const json_t *object, const char *key);
/* The profiles behind a fact: an array, or NULL. */
const json_t *fact_from(const struct fact *fact);
/* `key` identifies `object` for as long as both live. The caller frees it. */
char *identity_key(const json_t *object, const char *key);
/* "sha256:...", as snugx --verify prints it. */
const char *report_digest(struct report *report);
/* The host's paths that the sandbox can write, as a new array. */
json_t *report_writable(const struct report *report);

/* places.c: the variables to read a plan with. */
/* A pinned plan's own. A portable one gets stand-ins, with the target in the home or outside. */
json_t *variables_of_plan(const json_t *plan, bool target_in_home);
/* As snugx would bind them for this user; `target` (resolved) serves if the plan is portable. */
json_t *variables_of_host(const json_t *plan, const char *target);
/* A template made into a path. */
const char *report_expand(struct report *report, const char *template);
/* A path that starts with "~" if it can. */
const char *report_from_home(struct report *report, const char *path);
/* A path as a profile would spell it, from "~" or "{target}" where it can. */
const char *report_abbreviate(struct report *report, const char *path);
/* A path as the command would take it, made absolute. */
const char *report_from_start(struct report *report, const char *path);
/* "~/src/app", or NULL for a portable plan. */
const char *report_target(struct report *report);

/* text.c */
/* The string at `key`, or NULL. */
const char *text_at(const json_t *object, const char *key);
bool array_has(const json_t *array, const char *text);
/* The keys of an object, as a new array. */
json_t *set_members(json_t *set);
/* "a, b and c", from an array of strings; past `most` of them, "a, b and 7 more". */
const char *report_series(struct report *report, const json_t *items, size_t most);
/* Words as a shell would need them quoted. */
const char *report_words(struct report *report, const json_t *words);
const char *report_duration(struct report *report, int64_t seconds);

/* describe/: `view` is the plan, or its "engine". */
void describe_launch(struct report *report);
void describe_network_mode(struct report *report);
void describe_mounts(struct report *report, const struct tree *tree);
void describe_environ(struct report *report, const json_t *view);
void describe_syscalls(struct report *report, const json_t *view);
void describe_sysctls(struct report *report, const json_t *view);
void describe_limits(struct report *report);
void describe_engine_view(struct report *report);
void describe_processes(struct report *report);
void describe_services(struct report *report);
/* What there is to say of a mount besides its kind and path. */
const char *mount_detail(struct report *report, const struct node *node);

/* prose/ */
void tell_files(struct report *report);
void tell_environ(struct report *report);
void tell_syscalls(struct report *report);
void tell_exposed(struct report *report);
void tell_absent(struct report *report);
void tell_general_risks(struct report *report);
/* The store of secrets ("~/.ssh") that a host path lies in, or with `or_above` holds; or NULL. */
const char *secret_store(struct report *report, const char *path, bool or_above);
/* Whether what is written at a host path could later run outside the sandbox. */
bool is_obeyed_by_host(struct report *report, const char *path);

/* Items of a sentence that are named if they are few, and else counted: "9 paths (@node)". */
struct tally {
	const char *noun;
	json_t *names, *profiles;
};

/* Whether only snug and its built-in profiles asked for an entry. */
bool is_built_in(const json_t *entry);
struct tally tally_new(const char *noun);
void tally_add(struct tally *tally, const char *name, const json_t *entry);
/* Adds it to a sentence, as report_list does, and frees it. */
void tally_end(struct report *report, struct tally *tally, enum section section,
	       const char *sentence);

/* row.c: a line of a table, folded on a terminal. Any cell may be NULL. */
struct cells {
	const char *mark; /* one character, in the margin */
	enum style style;
	const char *kind, *subject, *detail, *from, *note;
};

void print_row(const struct cells *cells);
/* Like output_wrapped, for text beside a table: no part of it looks like columns. */
void print_prose(const char *text, size_t column, size_t indent);
/* Starts the output of a report, with a pager that is not of the sandbox's making. */
void report_begin_output(struct report *report);
/* A row as schema/dry-run.schema.json describes it. */
json_t *row_json(struct report *report, const struct row *row);
/* A sentence of `prose` with the items of its list, cut short past `room` bytes. */
const char *report_fill_in(struct report *report, const char *sentence, json_t *items, size_t room);
/* "A sandbox for ~/src/app, made from ..." */
const char *report_summary(struct report *report);
/* What each report's JSON starts with: the digest, the target and the profiles. */
json_t *report_json_head(struct report *report);

/* Whether a variable entry's name, which may end in "*", stands for `name`. */
bool variable_matches(const char *pattern, const char *name);
/* The last entry of the plan's environ that gives `name`, or NULL. */
const json_t *variable_entry(const json_t *plan, const char *name);
/* Whether the name suggests that the variable holds a credential. */
bool variable_is_secret(const char *name);
/* What a service is called: its name, or else its helper's. */
const char *service_name(const json_t *service);
/* Whether a rule of the sandbox's filter names the system call. */
bool call_is_denied(const struct report *report, const char *call);
/* The condition of a system call rule, as words; "" if it has none. */
const char *rule_condition(struct report *report, const json_t *rule);
extern const char *const topic_names[TOPIC_COUNT];

#endif
