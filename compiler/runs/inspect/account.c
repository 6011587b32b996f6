/* Sorts a record's events into lists, and keeps of each running total the last. */
#include <string.h>

#include "compiler/runs/inspect/inspect.h"
#include "executor/lib/util/entries.h"

struct sorting {
	json_t *account;
	json_t *totals; /* by subject: the event in its list */
	json_t *execs;	/* the same by number */
};

static json_t *empty_account(const char *id, bool is_running)
{
	static const char *const unknown[] = {
		"name",	   "target",  "profiles",    "command",		"signer",	"digest",
		"network", "helpers", "for",	     "format",		"launched",	"started",
		"exited",  "cpu_ms",  "peak_memory", "largest_process", "memory_kills",
	};
	json_t *account = json_pack("{ss sb sb}", "id", id, "running", is_running, "kept", true);

	FOR_ITEMS (key, unknown, ARRAY_LEN(unknown))
		bytes_put(account, *key, json_null());
	FOR_ITEMS (kind, kinds, kind_count)
		if (kind->list)
			bytes_put(account, kind->list, json_array());
	bytes_put(account, "dropped", json_object());
	bytes_put(account, "damaged_bytes", json_integer(0));
	return account;
}

/* A member of another type is damaged, and stays unknown. */
static void copy_as(json_t *account, const char *key, json_t *value, json_type type)
{
	if (value && json_typeof(value) == type)
		json_object_set(account, key, value);
}

static void copy(json_t *account, const json_t *event, const char *key, json_type type)
{
	copy_as(account, key, member(event, key), type);
}

static void take_launch(json_t *account, const json_t *launch)
{
	static const char *const texts[] = { "target", "signer", "digest", "network", "for" };

	FOR_ITEMS (key, texts, ARRAY_LEN(texts))
		copy(account, launch, *key, JSON_STRING);
	if (*text(launch, "name"))
		copy(account, launch, "name", JSON_STRING);
	copy(account, launch, "profiles", JSON_ARRAY);
	copy(account, launch, "command", JSON_ARRAY);
	copy(account, launch, "helpers", JSON_ARRAY);
	copy(account, launch, "format", JSON_INTEGER);
	copy(account, launch, "kept", JSON_FALSE);
	copy_as(account, "launched", member(launch, "time"), JSON_INTEGER);
}

/* "time" stays that of the first, and "last_time" becomes that of the last. */
static void update_totals(json_t *listed, json_t *event)
{
	json_auto_t *first = json_incref(member(listed, "time"));

	json_object_update(listed, event);
	json_object_set(listed, "last_time", member(event, "time"));
	json_object_set(listed, "time", first);
}

static char *exec_number(const json_t *event)
{
	return format("%" JSON_INTEGER_FORMAT, number(event, "number"));
}

static void add_to_list(struct sorting *sorting, const char *list, json_t *event)
{
	AUTO_FREE char *subject = subject_of(event);
	AUTO_FREE char *exec = strcmp(list, "execs") == 0 ? exec_number(event) : NULL;
	json_t *listed = subject ? member(sorting->totals, subject) : NULL;

	if (listed) {
		update_totals(listed, event);
		return;
	}
	listed = json_copy(event);
	append(member(sorting->account, list), listed);
	if (subject)
		json_object_set(sorting->totals, subject, listed);
	if (exec)
		json_object_set(sorting->execs, exec, listed);
}

static void take_about_run(struct sorting *sorting, json_t *event)
{
	AUTO_FREE char *exec = exec_number(event);
	json_t *account = sorting->account;

	if (text_is(event, "event", "launch") && !text(account, "target")) {
		take_launch(account, event);
	} else if (text_is(event, "event", "command")) {
		copy(account, event, "command", JSON_ARRAY);
	} else if (text_is(event, "event", "started")) {
		copy_as(account, "started", member(event, "time"), JSON_INTEGER);
	} else if (text_is(event, "event", "totals")) {
		copy(account, event, "peak_memory", JSON_INTEGER);
		copy(account, event, "cpu_ms", JSON_INTEGER);
		copy(account, event, "memory_kills", JSON_INTEGER);
	} else if (text_is(event, "event", "exited")) {
		json_object_set(account, "exited", event);
		copy(account, event, "largest_process", JSON_INTEGER);
	} else if (text_is(event, "event", "exec-ended")) {
		json_object_set(member(sorting->execs, exec), "end", event);
	} else if (text_is(event, "event", "dropped")) {
		json_object_set(member(account, "dropped"), text(event, "of"),
				member(event, "count"));
	} else if (text_is(event, "event", "damaged")) {
		bytes_put(account, "damaged_bytes",
			  json_integer(number(account, "damaged_bytes") + number(event, "bytes")));
	}
}

json_t *account_of(const char *id, const json_t *events, bool is_running)
{
	json_auto_t *totals = json_object(), *execs = json_object();
	struct sorting sorting = { empty_account(id, is_running), totals, execs };
	json_t *event;

	FOR_EACH (event, events) {
		const char *list = kind_of(event)->list;

		if (list)
			add_to_list(&sorting, list, event);
		else
			take_about_run(&sorting, event);
	}
	bytes_put(sorting.account, "unseen", unseen_in(sorting.account));
	return sorting.account;
}
