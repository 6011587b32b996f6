/* The dates at which a plan, or the trust in a key, ends. */
#ifndef SNUG_PLAN_DATES_H
#define SNUG_PLAN_DATES_H

#include <stdbool.h>
#include <time.h>

#define DATE_FORMS "a day in UTC, as 2031-12-31, or a time, as 2031-12-31T18:00:00Z"

/*
 * Reads YYYY-MM-DD, or YYYY-MM-DDThh:mm:ss with Z or an offset. `end` is the first second that is
 * too late. A day lasts to its end, in UTC.
 */
bool date_read(const char *text, time_t *end);
/* Whether that moment has come. What is no date has passed too. */
bool date_has_passed(const char *text);

#endif
