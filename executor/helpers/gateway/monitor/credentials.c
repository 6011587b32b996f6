/* Keeps the secrets' values out of the record, wherever the user or the sandbox has put one. */
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>

#include "executor/helpers/gateway/monitor/monitor.h"
#include "executor/lib/plan/variables.h"
#include "executor/lib/runs/record.h"
#include "executor/lib/service/events.h"
#include "executor/lib/util/json.h"

enum { MAX_METHOD = 16, MAX_PATH = 512, MAX_RULE = 512 };

static struct credential *credentials;
static size_t credential_count;

void credentials_load(const struct service *service, const json_t *prints)
{
	json_t *entries = member(service->config, "secrets"), *entry;

	credentials = allocate(json_array_size(entries) + 1, sizeof(*credentials));
	FOR_EACH (entry, entries) {
		struct credential *next = &credentials[credential_count];
		const char *print = text(prints, text(entry, "name"));

		*next = (struct credential){ .name = text(entry, "name"),
					     .placeholder = text(entry, "placeholder") };
		if (print && fingerprint_parse(print, &next->prints[0]))
			credential_count++;
	}
}

struct credential *credential_named(const char *name)
{
	FOR_ITEMS (credential, credentials, credential_count)
		if (strcmp(credential->name, name) == 0)
			return credential;
	return NULL;
}

/* An array with an element for each byte: the secret whose value covers it, or NULL. */
static const struct credential **find_values(const char *text)
{
	const struct credential **covers = allocate(strlen(text) + 1, sizeof(struct credential *));

	FOR_ITEMS (credential, credentials, credential_count)
		FOR_ITEMS (print, credential->prints, REMEMBERED_VALUES)
			for (const char *at = text; (at = fingerprint_find(print, at));)
				for (size_t i = 0; i < print->length; i++)
					covers[at++ - text] = credential;
	return covers;
}

static void redact(const char *text, struct buffer *out)
{
	AUTO_FREE const struct credential **covers = find_values(text);

	for (size_t i = 0; text[i]; i++)
		if (!covers[i])
			buffer_add(out, &text[i], 1);
		else if (i == 0 || covers[i - 1] != covers[i])
			buffer_add_text(out, covers[i]->placeholder);
}

/* A child may have chosen the text, and each other byte would take several in the record. */
json_t *redacted(const char *text, size_t limit)
{
	AUTO_BUFFER struct buffer out = { 0 };

	redact(text, &out);
	for (size_t i = 0; i < out.length; i++)
		if (out.data[i] < ' ' || out.data[i] > '~')
			out.data[i] = '?';
	if (out.length > limit)
		return json_sprintf("%.*s...", (int)limit, buffer_text(&out));
	return json_string(buffer_text(&out));
}

json_t *redacted_words(const json_t *words)
{
	json_t *result = json_array(), *word;

	FOR_EACH (word, words) {
		AUTO_BUFFER struct buffer out = { 0 };

		redact(json_is_string(word) ? json_string_value(word) : "", &out);
		append(result, record_text(buffer_text(&out)));
	}
	return result;
}

/* `snugc ps` reads it too, so it is written even where records are not kept. */
void record_command(const struct service *service, char *const command[])
{
	AUTO_FREE char *path = expand(service->variables, RUN_RECORDS "/{run}");
	AUTO_CLOSE int record = open(path, O_WRONLY | O_APPEND | O_CLOEXEC);
	json_auto_t *words = json_array();

	for (; *command; command++)
		append(words, json_string_nocheck(*command));
	record_write(record,
		     json_pack("{ss so}", "event", "command", "command", redacted_words(words)));
}

bool record_request(const struct host *destination, const char *lines, bool allowed)
{
	AUTO_FREE char *copy = format("%s", lines);
	char *rule = copy;
	const char *name = strsep(&rule, "\n"), *method = strsep(&rule, "\n");
	const char *path = strsep(&rule, "\n");
	AUTO_FREE char *words = NULL;

	if (!rule || !credential_named(name))
		return false;
	if (!allowed) {
		words = format("refused %s for %s %s%s: %s", name, method, destination->name, path,
			       rule);
		note_only(words);
	}
	event_add(json_pack("{ss ss so so so sb so* so*}", "event", "request", "secret", name,
			    "host", redacted(destination->name, HOST_NAME_SIZE), "method",
			    redacted(method, MAX_METHOD), "path", redacted(path, MAX_PATH),
			    "allowed", allowed, "rule", *rule ? redacted(rule, MAX_RULE) : NULL,
			    "notice", words ? redacted(words, MAX_PATH + MAX_RULE) : NULL));
	return true;
}
