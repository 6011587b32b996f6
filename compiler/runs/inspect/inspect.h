/* `snugc inspect`: a record's events become an account, and the account becomes prose. */
#ifndef SNUG_RUNS_INSPECT_H
#define SNUG_RUNS_INSPECT_H

#include "executor/lib/util/json.h"
#include "grammar/arena.h"

/*
 * find.c. The id of the run that `word` names, or for NULL of this project's latest. Or it dies.
 * A run on the directory `here`, or on one between it and the project, counts as the project's.
 */
char *record_find(const json_t *variables, const char *here, const char *word);

/* Sentences about events, which are not yet escaped. */
struct telling {
	const char *target;
	json_t *lines;
	struct arena arena;
};

/* Formats in the arena of the telling `t`. */
#define PHRASE(...) arena_format(&t->arena, __VA_ARGS__)

/* What is known of one kind of event. */
struct kind {
	const char *event;
	/* The members that it must have, each behind a letter for its type: "s:host i:port". */
	const char *needs;
	/* NULL if it gets no sentence. */
	void (*tell)(struct telling *telling, const json_t *event);
	/* The account's array for it, and that array's heading. NULL if it tells of the run itself.
	 */
	const char *list, *heading;
	/* If it holds totals so far: the members that say of what. */
	const char *const *about;
};

/* kinds.c. In the order of the report. The last is for any other event, and has no `event`. */
extern const struct kind kinds[];
extern const size_t kind_count;
/* An event that lacks what its kind needs counts as any other. */
const struct kind *kind_of(const json_t *event);
/* A text that is the same for totals of the same thing; NULL for other events. To be freed. */
char *subject_of(const json_t *event);

/* sentences.c. A word of the sandbox's is quoted as for a shell, so that its end is plain. */
typedef void teller(struct telling *telling, const json_t *event);
teller tell_exec, tell_exec_end, tell_host, tell_grant, tell_lookup, tell_request, tell_renewal,
	tell_signature, tell_unsigned, tell_container, tell_build, tell_guard, tell_staged,
	tell_command, tell_dropped, tell_damage, tell_other;
/* These last as long as the telling's arena. */
const char *command_text(struct telling *telling, const json_t *words);
const char *end_text(struct telling *telling, const json_t *end);
const char *size_text(struct telling *telling, json_int_t bytes);

/* account.c. A new object, as schema/inspect.schema.json describes it. */
json_t *account_of(const char *id, const json_t *events, bool is_running);

/* unseen.c. A new array of sentences on what such a run's record cannot hold, or has lost. */
json_t *unseen_in(const json_t *account);

/* print.c */
void print_account(const json_t *account);
/* The same in three steps, for --follow. */
void print_beginning(const json_t *account);
void print_event(const json_t *account, json_t *event);
void print_conclusion(const json_t *account);

#endif
