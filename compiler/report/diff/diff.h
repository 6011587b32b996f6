/* The change in meaning from one plan to another. */
#ifndef SNUG_DIFF_H
#define SNUG_DIFF_H

#include "compiler/report/model.h"

/* In the order of printing. */
enum verdict { WIDENS, NARROWS, NEITHER, VERDICT_COUNT };

struct change {
	enum verdict verdict;
	const struct row *before, *after; /* one is NULL if the row was added or removed */
	const char *remark;		  /* optional; never holds text of the plans */
};

/* A mount is judged in each of these. A portable plan's target may lie in the home or outside. */
enum setting_of_plan { TARGET_OUTSIDE_HOME, TARGET_IN_HOME, ON_THIS_HOST, SETTING_COUNT };

/* The two plans' mounts, in one setting. */
struct tree_pair {
	struct tree before, after;
	const json_t *variables;
	bool is_this_host; /* the plans are judged for this host and one target alone */
};

struct diff {
	struct report *before, *after;
	struct tree_pair trees[2][SETTING_COUNT]; /* by in_engine, then by setting */
	json_t *kept;				  /* an array of what the trees borrow */
	json_t *signatures[2];			  /* before and after; either may be NULL */
	struct change *changes;
	size_t count, capacity;
	size_t totals[VERDICT_COUNT];
};

/* compare.c. The plans are borrowed. */
struct diff *diff_new(json_t *before, json_t *after);
/* The same for this host alone, with `variables` bound as at a launch. Less is then in doubt. */
struct diff *diff_on_host(json_t *before, json_t *after, json_t *variables);
void diff_free(struct diff *diff);
void diff_add(struct diff *diff, struct change change);
void diff_revise(struct diff *diff, struct change *change, enum verdict verdict,
		 const char *remark);
/* The key that a plan names as its signer, or NULL. No signature is checked. */
const char *diff_signer(const struct diff *diff, bool of_after);
bool diff_changes_signer(const struct diff *diff);

/* mounts.c: sets the verdict and the remark on a change of a mount. */
void judge_mount(const struct diff *diff, struct change *change);
/* links.c. Whether snugx may follow a link on the way to a path: never in the home or the target.
 */
bool may_be_link(const json_t *variables, const char *path);
/* A new view with the mounts of `view`, in their order, where this host's links would put them. */
json_t *view_on_this_host(const json_t *view, const json_t *variables);
/* environ.c, once the rows are paired */
void diff_inheritance(struct diff *diff);
/* syscalls.c */
void diff_syscalls(struct diff *diff, bool in_engine);

/* services.c, after all else */
void diff_services(struct diff *diff);

/* risks.c. A new array of sentences, the worst first. */
json_t *diff_new_risks(const struct diff *diff);
bool risk_is_way_out(const char *risk);

/* print.c. Only `was` and `remark` may be NULL. */
struct change_words {
	const char *kind, *subject, *detail, *was, *from, *remark;
};

struct change_words change_words(const struct diff *diff, const struct change *change);
/* "ro ~/data (work)" */
const char *change_phrase(const struct diff *diff, const struct change *change);
/* The new row, or the old one if there is no other. */
const struct row *change_row(const struct change *change);
/* The helper that fills in this file or variable, or NULL. */
const char *change_filler(const struct change *change);
const char *verdict_heading(enum verdict verdict);
/* A new array: the indexes of the changes with that verdict, in the order of printing. */
json_t *diff_in_order(const struct diff *diff, enum verdict verdict);
/* A new array of phrases: "has ro ~/data (work)", "lacks limit timeout 1 hour (company)". */
json_t *diff_widenings(const struct diff *diff);
void diff_print(const struct diff *diff);
/* Counts what helpers fill in. What is neither wider nor narrower is shown only if that is all. */
void diff_print_briefly(const struct diff *diff);
void diff_print_rows(const struct diff *diff, enum verdict verdict);
json_t *diff_changes_json(const struct diff *diff, enum verdict verdict);
json_t *diff_json(const struct diff *diff);

/* markdown.c */
void diff_print_markdown(const struct diff *diff);

#endif
