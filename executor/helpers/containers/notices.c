/* What a client would not show its user, the run says itself, on its own stderr. */
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "executor/helpers/containers/filter.h"

/* Libraries drop the warnings in an answer. The command-line clients print all of them. */
void announce_warnings(const struct judgement *judgement)
{
	static bool announced;
	const char *first = json_string_value(json_array_get(judgement->warnings, 0));

	if (!first || announced)
		return;
	announced = true;
	warning("in a container, %s", first + strlen(WARNING_PREFIX));
}

/* `docker stats` prints dashes for a refusal, and ends with 0. */
void announce_refusal(const struct http_head *request)
{
	static bool announced;

	if (!strstr(request->target, "/stats?") || announced)
		return;
	announced = true;
	warning("`stats` has no figures: the engine has no cgroups");
}

/* podman 4.3 stops reading its events at that time, and so before it has read any. */
bool check_until(struct judgement *judgement, json_t *query, const char *key)
{
	static bool announced;
	char *end;
	double until = strtod(text_of(query, key), &end);

	if (!judgement->libpod && !*end && until < (double)(time(NULL) + 1) && !announced) {
		announced = true;
		warning("`events --until` may miss events if that time has passed; use --until -2s");
	}
	return true;
}

/* Of a failed attach, docker prints only the status. */
void announce_failed_attach(const struct buffer *body)
{
	json_auto_t *answer = read_json(body, 0, NULL);

	if (*text_of(answer, "message"))
		warning("%.500s", text_of(answer, "message"));
}
