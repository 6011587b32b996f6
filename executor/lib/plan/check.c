/* Holds a plan against the table of keys, so that its readers can take its members on trust. */
#include <limits.h>
#include <string.h>

#include "executor/lib/plan/entries.h"
#include "executor/lib/plan/plan.h"
#include "executor/lib/plan/shape.h"
#include "executor/lib/plan/variables.h"
#include "executor/lib/util/json.h"

static char *object_fault(const json_t *plan, json_t *object, enum plan_type type);

static bool is_path(const char *template)
{
	return is_template(template) && strlen(template) < PATH_MAX && path_is_plain(template) &&
	       (template[0] == '/' || starts_with_directory(template));
}

static bool has_service(const json_t *plan, const char *name)
{
	json_t *entry;

	FOR_EACH (entry, member(plan, "services"))
		if (text_is(entry, member(entry, "name") ? "name" : "helper", name))
			return true;
	return false;
}

static bool fits(const json_t *plan, const json_t *value, const struct plan_key *key)
{
	const char *string = json_string_value(value);

	switch (key->type) {
	case PLAN_STRING:
		return string && (!key->words || key->words[index_of(string, key->words)]);
	case PLAN_TEMPLATE: /* in a variable's list, {host} stands for the host's own elements */
		return string && (is_template(string) || (key->list && !strcmp(string, "{host}")));
	case PLAN_PATH:
		return string && is_path(string);
	case PLAN_DIRECTORY:
		return string && string[0] == '/' && (!string[1] || path_is_plain(string));
	case PLAN_PROGRAM:
		return string && string[0] && !strpbrk(string, "/.");
	case PLAN_PROVIDER:
		return string && has_service(plan, string);
	case PLAN_NUMBER:
		return json_is_integer(value) && json_integer_value(value) >= 0 &&
		       (!key->most || json_integer_value(value) <= key->most);
	case PLAN_BOOLEAN:
		return json_is_boolean(value);
	default:
		return json_is_object(value);
	}
}

static char *bad_key(const char *problem, const char *name)
{
	return format("has %s \"%s\"; compile it again with this version of snugc", problem, name);
}

static char *value_fault(const json_t *plan, json_t *value, const struct plan_key *key)
{
	if (!fits(plan, value, key))
		return bad_key("a wrong value for", key->name);
	if (json_is_object(value) && key->type != PLAN_CONFIG)
		return object_fault(plan, value, key->type);
	return NULL;
}

static char *member_fault(const json_t *plan, json_t *value, const struct plan_key *key)
{
	char *fault = NULL;

	if (!key->list)
		return value_fault(plan, value, key);
	if (!json_is_array(value))
		return bad_key("no list for", key->name);
	if (key->type == PLAN_MOUNT && json_array_size(value) > PLAN_MAX_MOUNTS)
		return format(PLAN_TOO_MANY_MOUNTS);
	for (size_t i = 0; !fault && i < json_array_size(value); i++)
		fault = value_fault(plan, json_array_get(value, i), key);
	return fault;
}

static char *object_fault(const json_t *plan, json_t *object, enum plan_type type)
{
	const struct plan_key *key;
	const char *name;
	json_t *value;

	json_object_foreach (object, name, value) {
		char *fault;

		for (key = plan_keys; !(key->of & type) || strcmp(key->name, name) != 0; key++)
			if (!key->name)
				return bad_key("the unknown key", name);
		fault = member_fault(plan, value, key);
		if (fault)
			return fault;
	}
	for (key = plan_keys; key->name; key++)
		if (key->of & type && key->required && !member(object, key->name))
			return bad_key("no value for", key->name);
	/* A link may lead anywhere. Any other source is a path. */
	if (text(object, "source") && !text_is(object, "kind", "symlink") &&
	    !is_path(text(object, "source")))
		return bad_key("a wrong value for", "source");
	return NULL;
}

static bool nests_within(json_t *value, int levels)
{
	const char *key;
	json_t *inner;

	FOR_EACH (inner, value)
		if (levels == 0 || !nests_within(inner, levels - 1))
			return false;
	json_object_foreach (value, key, inner)
		if (levels == 0 || !nests_within(inner, levels - 1))
			return false;
	return true;
}

char *plan_fault(json_t *plan)
{
	if (!nests_within(plan, PLAN_MAX_DEPTH))
		return format("nests past the limit of 128 levels; compile it again");
	if (number(plan, "snug_plan") > PLAN_FORMAT)
		return format("has a newer format than this snug reads; upgrade snug");
	if (number(plan, "snug_plan") < 1)
		return format("is not a plan: it lacks \"snug_plan\"; make one with snugc");
	return object_fault(plan, plan, PLAN_WHOLE);
}
