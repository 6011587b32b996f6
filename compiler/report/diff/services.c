/* What no fact about a service tells: when it starts, a second one, or any other setting. */
#include <string.h>

#include "compiler/report/diff/diff.h"

static void remember(json_t *seen, const struct row *row)
{
	AUTO_FREE char *key = row ? identity_key(row->fact.entry, "") : NULL;

	if (key)
		json_object_set_new(seen, key, json_null());
}

/* A fact's entry may be the service, or an object deep in its config. */
static bool was_seen(const json_t *seen, json_t *value)
{
	AUTO_FREE char *identity = json_is_object(value) ? identity_key(value, "") : NULL;
	const char *key;
	json_t *item;
	size_t i;

	json_array_foreach (value, i, item)
		if (was_seen(seen, item))
			return true;
	json_object_foreach (value, key, item)
		if (was_seen(seen, item))
			return true;
	return identity && json_object_get(seen, identity);
}

static json_t *without_attribution(json_t *value)
{
	json_t *copy = json_is_object(value) ? json_object() : json_array();
	const char *key;
	json_t *item;
	size_t i;

	json_array_foreach (value, i, item)
		json_array_append_new(copy, without_attribution(item));
	json_object_foreach (value, key, item)
		if (strcmp(key, "from") != 0 && strcmp(key, "note") != 0)
			json_object_set_new(copy, key, without_attribution(item));
	if (json_is_object(value) || json_is_array(value))
		return copy;
	json_decref(copy);
	return json_incref(value);
}

static const struct row *raw_row(struct report *report, json_t *service)
{
	struct row *row = arena_alloc(&report->arena, sizeof(*row));
	json_t *bare = without_attribution(service);

	row->fact = (struct fact){ .topic = TOPIC_SERVICES,
				   .kind = service_name(service),
				   .subject = "settings",
				   .detail = report_value(report, bare),
				   .entry = service };
	json_decref(bare);
	return row;
}

/* A helper that starts at another time, or never, does not enforce what its facts say. */
static bool starts_otherwise(const struct diff *diff, const json_t *service)
{
	const json_t *former = report_service(diff->before, text(service, "helper"), NULL);
	const json_t *when = member(service, "when");

	return former && when != member(former, "when") &&
	       !json_equal(when, member(former, "when"));
}

/* The facts of two gateways read as one list, but neither keeps to what the other denies. */
static bool is_second_gateway(const struct diff *diff, const json_t *service)
{
	const json_t *first = report_service(diff->after, "gateway", NULL);

	return text_is(service, "helper", "gateway") &&
	       report_service(diff->after, "gateway", first);
}

static void doubt_service(struct diff *diff, struct change *change)
{
	const struct fact *fact = change->after ? &change->after->fact : NULL;

	if (!fact || fact->topic != TOPIC_SERVICES || *fact->subject ||
	    !text(fact->entry, "helper"))
		return;
	if (starts_otherwise(diff, fact->entry))
		diff_revise(diff, change, WIDENS, "starts at another time");
	else if (is_second_gateway(diff, fact->entry))
		diff_revise(diff, change, WIDENS, "is there twice");
}

void diff_services(struct diff *diff)
{
	json_t *seen = json_object(), *by_name = json_object(), *service;
	size_t i;

	for (i = 0; i < diff->count; i++) {
		doubt_service(diff, &diff->changes[i]);
		remember(seen, diff->changes[i].before);
		remember(seen, diff->changes[i].after);
	}
	json_array_foreach (json_object_get(diff->before->plan, "services"), i, service) {
		if (!json_object_get(by_name, service_name(service)))
			json_object_set_new(by_name, service_name(service), json_array());
		json_array_append(json_object_get(by_name, service_name(service)), service);
	}
	json_array_foreach (json_object_get(diff->after->plan, "services"), i, service) {
		json_t *namesakes = json_object_get(by_name, service_name(service));
		json_t *former = json_array_get(namesakes, 0);
		struct change change = { WIDENS, .remark = "its effect is unknown" };

		json_array_remove(namesakes, 0);
		if (!former || was_seen(seen, former) || was_seen(seen, service))
			continue;
		change.before = raw_row(diff->before, former);
		change.after = raw_row(diff->after, service);
		if (strcmp(change.before->fact.detail, change.after->fact.detail) != 0)
			diff_add(diff, change);
	}
	json_decref(by_name);
	json_decref(seen);
}
