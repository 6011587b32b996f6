/*
 * The settings of a health check. It is a command in the container, as `exec` runs one. podman
 * runs it and counts its failures, but leaves the timing to systemd; here watch.c does that.
 */
#include <string.h>

#include "executor/helpers/containers/filter.h"

#define NANOSECONDS_IN_MS 1000000
#define LONGEST_MS (24 * 60 * 60 * 1000)
#define MOST_RETRIES 1000000

/* docker's defaults. */
enum { INTERVAL_MS = 30000, TIMEOUT_MS = 30000, START_INTERVAL_MS = 5000, RETRIES = 3 };

static bool survives_splitting(const json_t *word)
{
	const char *text = json_string_value(word);

	for (const char *c = text; *c; c++)
		if (*c <= ' ' || *c > '~')
			return false;
	return *text;
}

static void add_quoted(struct buffer *line, const char *word)
{
	buffer_add_text(line, " '");
	for (const char *c = word; *c; c++)
		if (*c == '\'')
			buffer_add_text(line, "'\\''");
		else
			buffer_add(line, c, 1);
	buffer_add_text(line, "'");
}

/* For docker's API, podman joins a command's words and splits them at blanks again. */
static void keep_words_whole(json_t *health)
{
	json_t *test = member(health, "Test"), *word;
	AUTO_BUFFER struct buffer line = { 0 };
	bool needs_quotes = false;

	if (strcmp(json_string_value(json_array_get(test, 0)), "CMD") != 0)
		return;
	for (size_t i = 1; (word = json_array_get(test, i)); i++) {
		needs_quotes |= !survives_splitting(word);
		add_quoted(&line, json_string_value(word));
	}
	if (needs_quotes)
		set_member(
			health, "Test",
			json_pack("[so]", "CMD-SHELL", json_sprintf("exec%s", buffer_text(&line))));
}

static bool is_command(json_t *test)
{
	json_t *word;

	FOR_EACH (word, test)
		if (!json_is_string(word))
			return false;
	return json_array_size(test) > 0;
}

static bool finish_health(struct judgement *judgement, json_t *health)
{
	if (!is_command(member(health, "Test")))
		return refuse(
			judgement,
			"a health check without a command is refused: the engine would ignore "
			"its settings; give the command too");
	json_object_set(judgement->record, "StartInterval", member(health, "StartInterval"));
	if (!judgement->libpod)
		keep_words_whole(health);
	return true;
}

bool check_health(struct judgement *judgement, json_t *container, const char *key)
{
	static const struct shape settings = {
		.plain = "Test Interval Timeout Retries StartPeriod StartInterval",
		.finish = finish_health,
	};

	if (is_empty(member(container, key)))
		return json_object_del(container, key) == 0;
	return judge_object(judgement, &settings, member(container, key));
}

static long long milliseconds(const json_t *settings, const char *key, long long usual)
{
	json_int_t given = number(settings, key) / NANOSECONDS_IN_MS;

	if (given <= 0)
		return usual;
	return given < LONGEST_MS ? given : LONGEST_MS;
}

bool health_is_checked(const json_t *record)
{
	const char *kind =
		json_string_value(json_array_get(member(member(record, "check"), "Test"), 0));

	return kind && strcasecmp(kind, "NONE") != 0;
}

long long health_pause(const json_t *record, long long age)
{
	const json_t *check = member(record, "check");

	if (text_is(record, "health", "starting") && age < milliseconds(check, "StartPeriod", 0))
		return milliseconds(record, "StartInterval", START_INTERVAL_MS);
	return milliseconds(check, "Interval", INTERVAL_MS);
}

long long health_patience(const json_t *record, long long age)
{
	const json_t *check = member(record, "check");
	long long starting = milliseconds(check, "StartPeriod", 0) - age;
	long long interval = milliseconds(check, "Interval", INTERVAL_MS);
	json_int_t retries = number(check, "Retries");

	if (retries < 1 || retries > MOST_RETRIES)
		retries = RETRIES;
	return (starting > 0 ? starting : 0) +
	       retries * (milliseconds(check, "Timeout", TIMEOUT_MS) + interval) - interval;
}
