/*
 * A host or a name is written to the record when it first comes up, and again as its totals grow.
 * The limits here keep all of that within the room that the record has for one kind of event, so
 * that neither a flood nor a long run can keep a new host, or the last totals, out.
 */
#include <stdlib.h>
#include <string.h>

#include "executor/helpers/gateway/monitor/monitor.h"
#include "executor/lib/service/events.h"

enum {
	MAX_REASON = 160,
	MAX_NOTICE = HOST_TEXT_SIZE + MAX_REASON,
	UPDATE_BYTES = 256 << 10, /* for all that is neither a first event nor a last one */
	BYTES_PER_DOUBLING = 16 << 10,
	INTERVAL_MS = 1000,
	PROMPT_NOTICES = 16,
};

struct tally {
	struct host host;
	json_int_t count, sent, received;
	char *words; /* of the last refusal or failure */
	size_t notices;
	long long written; /* when it last was; 0 for never */
	bool has_changed;
};

static struct table {
	const char *kind;
	size_t most, count;
	struct tally *items;
} reached = { "host", 500, 0, NULL }, refused = { "host", 200, 0, NULL },
  lookups = { "lookup", 1000, 0, NULL };

static struct table *const tables[] = { &reached, &refused, &lookups };
static json_int_t dropped_hosts, dropped_lookups;
static size_t update_bytes;
static struct timer timer;

/* What follows "refused HOST: ". */
static const char *reason_in(const char *words)
{
	const char *colon = strstr(words, ": ");

	return colon ? colon + strlen(": ") : words;
}

static json_t *event_of(const struct table *table, const struct tally *tally)
{
	json_t *name = redacted(tally->host.name, HOST_NAME_SIZE);

	if (table == &lookups)
		return json_pack("{ss so sI}", "event", "lookup", "name", name, "count",
				 tally->count);
	return json_pack("{ss so si sb sI sI sI so*}", "event", "host", "host", name, "port",
			 tally->host.port, "allowed", table == &reached, "count", tally->count,
			 "sent", tally->sent, "received", tally->received, "reason",
			 tally->words ? redacted(reason_in(tally->words), MAX_REASON) : NULL);
}

static void write_event(const struct table *table, struct tally *tally, bool with_notice)
{
	json_t *event = event_of(table, tally);

	if (with_notice)
		json_object_set_new(event, "notice", redacted(tally->words, MAX_NOTICE));
	if (tally->written)
		update_bytes += json_dumpb(event, NULL, 0, JSON_COMPACT);
	tally->written = loop_now();
	tally->has_changed = false;
	event_add(event);
}

static void write_changes(size_t room)
{
	FOR_ITEMS (table, tables, ARRAY_LEN(tables))
		FOR_ITEMS (tally, (*table)->items, (*table)->count)
			if (tally->has_changed && update_bytes < room)
				write_event(*table, tally, false);
}

static void update(void *unused)
{
	(void)unused;
	write_changes(UPDATE_BYTES);
}

/* The more updates there have been, the longer the next one waits. */
static unsigned int interval(void)
{
	return (unsigned int)INTERVAL_MS << (update_bytes / BYTES_PER_DOUBLING);
}

static void note_change(const struct table *table, struct tally *tally)
{
	tally->has_changed = true;
	if (!tally->written)
		write_event(table, tally, false);
	else if (update_bytes < UPDATE_BYTES)
		timer_set(&timer, interval());
}

static void write_dropped(const char *kind, json_int_t count)
{
	if (count > 0)
		event_add(json_pack("{ss ss sI}", "event", "dropped", "of", kind, "count", count));
}

static void drop(const struct table *table)
{
	json_int_t count = table == &lookups ? ++dropped_lookups : ++dropped_hosts;

	if ((count & (count - 1)) == 0)
		write_dropped(table->kind, count);
}

static struct tally *find(const struct table *table, const struct host *host)
{
	FOR_ITEMS (tally, table->items, table->count)
		if (host_is(&tally->host, host))
			return tally;
	return NULL;
}

/* NULL if it is new and the table is full. */
static struct tally *find_or_add(struct table *table, const struct host *host)
{
	struct tally *tally = host ? find(table, host) : NULL;

	if (tally)
		return tally;
	if (!host || table->count == table->most) {
		drop(table);
		return NULL;
	}
	if (!table->items)
		table->items = allocate(table->most, sizeof(*table->items));
	table->items[table->count].host = *host;
	return &table->items[table->count++];
}

static void count_one(struct table *table, const struct host *host)
{
	struct tally *tally = find_or_add(table, host);

	if (!tally)
		return;
	tally->count++;
	note_change(table, tally);
}

/* Each `snugc exec` shows only what is written while it runs, so a notice is repeated at once. */
static void add_notice(struct table *table, const struct host *host, const char *words)
{
	struct tally *tally = find_or_add(table, host);
	bool is_due;

	if (!tally)
		return;
	free(tally->words);
	tally->words = format("%s", words);
	tally->count += table == &refused;
	is_due = ++tally->notices <= PROMPT_NOTICES || loop_now() - tally->written >= INTERVAL_MS;
	/* Half of the room is left for the totals of the hosts that are reached. */
	if (!tally->written || (is_due && update_bytes < UPDATE_BYTES / 2))
		write_event(table, tally, true);
	else
		note_change(table, tally);
}

void tally_prepare(void)
{
	timer_open(&timer, update, NULL);
}

void tally_connection(const struct host *destination)
{
	count_one(&reached, destination);
}

void tally_lookup(const struct host *name)
{
	count_one(&lookups, name);
}

void tally_refusal(const struct host *host, const char *words)
{
	add_notice(&refused, host, words);
}

void tally_failure(const struct host *destination, const char *words)
{
	add_notice(&reached, destination, words);
}

/* A parser that an attacker has taken over cannot take back what it has told. */
void tally_traffic(const struct host *destination, const char *numbers)
{
	struct tally *tally = find(&reached, destination);
	char *rest;
	json_int_t sent = strtoll(numbers, &rest, 10), received = strtoll(rest, NULL, 10);

	if (!tally || sent < tally->sent || received < tally->received)
		return;
	tally->sent = sent;
	tally->received = received;
	note_change(&reached, tally);
}

void tally_finish(void)
{
	write_changes(SIZE_MAX);
	write_dropped(reached.kind, dropped_hosts);
	write_dropped(lookups.kind, dropped_lookups);
	events_close();
}
