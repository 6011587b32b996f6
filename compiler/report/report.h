/* The reports, as the rest of snugc calls them. */
#ifndef SNUG_REPORT_H
#define SNUG_REPORT_H

#include "executor/lib/util/util.h"

/* Reads a plan ("-" is stdin) without checking its signature. Dies if it is not a plan. */
json_t *report_read_plan(const char *file);

/* --explain and --dry-run, on stdout. `plan` is borrowed, signed or not. */
/* `risk` is one more sentence for that list, or NULL. */
void report_explain(json_t *plan, const char *risk, bool as_json);
void report_explain_unpaged(json_t *plan);
void report_dry_run(json_t *plan, bool as_json);

/* The JSON Schema of a plan, which the caller owns. */
json_t *plan_schema(void);

#endif
