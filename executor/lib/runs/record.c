#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

#include "executor/lib/runs/record.h"
#include "executor/lib/util/json.h"

bool record_write(int record, json_t *event)
{
	json_auto_t *taken = event;
	AUTO_FREE char *text = NULL, *line = NULL;
	struct timespec now;

	clock_gettime(CLOCK_REALTIME, &now);
	json_object_set_new(taken, "time",
			    json_integer(now.tv_sec * 1000LL + now.tv_nsec / 1000000));
	text = json_dumps(taken, JSON_COMPACT | JSON_ENSURE_ASCII);
	line = text ? format("%s\n", text) : NULL;
	return line && write_all(record, line, strlen(line));
}

json_t *record_text(const char *bytes)
{
	json_t *string = json_string(bytes);
	AUTO_FREE char *escaped = NULL;
	size_t length = 0;

	if (string)
		return string;
	escaped = allocate(strlen(bytes) + 1, strlen("\\xNN"));
	for (const unsigned char *c = (const unsigned char *)bytes; *c; c++)
		length += (size_t)snprintf(escaped + length, sizeof("\\xNN"),
					   *c < 0x80 ? "%c" : "\\x%02x", *c);
	return json_string(escaped);
}

json_t *record_words(char *const words[])
{
	json_t *array = json_array();

	for (; *words; words++)
		json_array_append_new(array, record_text(*words));
	return array;
}

bool plan_has_secrets(const json_t *plan)
{
	json_t *service;

	FOR_EACH (service, member(plan, "services"))
		if (text_is(service, "helper", "gateway") &&
		    member(member(service, "config"), "secrets"))
			return true;
	return false;
}

json_t *exited_event(int status, int signal, bool out_of_time, bool out_of_memory)
{
	const char *cause = signal ? "signal" : "exit";

	/* A shell whose child was killed exits with the same number. */
	if (out_of_memory && status == 128 + SIGKILL)
		cause = "memory";
	if (out_of_time)
		cause = "timeout";
	return json_pack("{ss si ss so*}", "event", "exited", "status", status, "cause", cause,
			 "signal", signal ? json_integer(signal) : NULL);
}
