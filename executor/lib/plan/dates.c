#include "executor/lib/plan/dates.h"

#include <string.h>

#define DAY_SECONDS 86400

bool date_read(const char *text, time_t *end)
{
	bool has_time = strchr(text, 'T');
	const char *form = has_time ? "%Y-%m-%dT%H:%M:%S" : "%Y-%m-%d";
	char spelled[sizeof("2031-12-31T18:00:00")];
	struct tm parts = { 0 }, zone = { 0 };
	const char *rest = strptime(text, form, &parts);
	size_t length;

	if (rest && has_time)
		rest = strptime(rest, "%z", &zone);
	if (!rest || *rest || parts.tm_year < 70)
		return false;
	*end = timegm(&parts) + (has_time ? -zone.tm_gmtoff : DAY_SECONDS);
	/* timegm has turned a 30th of February into a day of March, which is spelled otherwise. */
	length = strftime(spelled, sizeof(spelled), form, &parts);
	return length > 0 && strncmp(text, spelled, length) == 0;
}

bool date_has_passed(const char *text)
{
	time_t end;

	return !date_read(text, &end) || time(NULL) >= end;
}
