/* Reads a plan for review. It need not be signed, so nothing about its shape is taken on trust. */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

#include "compiler/report/model.h"
#include "compiler/report/report.h"
#include "executor/lib/plan/plan.h"

enum type {
	STRING,
	TEMPLATE,
	TEMPLATES,
	PATH,
	DIRECTORY,
	NUMBER,
	BOOLEAN,
	STRINGS,
	NUMBERS,
	OBJECT,
	OBJECTS
};

struct field {
	const char *name;
	enum type type;
	bool required;
	const struct field *inside; /* an object's fields; NULL if any will do */
};

#define MUST(name, type)                                                                           \
	{                                                                                          \
		name, type, true, NULL                                                             \
	}
#define MAY(name, type)                                                                            \
	{                                                                                          \
		name, type, false, NULL                                                            \
	}
#define NESTED(name, type, inside)                                                                 \
	{                                                                                          \
		name, type, false, inside                                                          \
	}
#define END_OF_ENTRY                                                                               \
	MAY("from", STRINGS), MAY("note", STRING),                                                 \
	{                                                                                          \
		0                                                                                  \
	}

/* clang-format off */
static const struct field pinned[] = { MUST("home", DIRECTORY), MUST("target", DIRECTORY), END_OF_ENTRY };
static const struct field forbidden[] = {
	MAY("at_or_above", STRINGS), MAY("within", STRINGS), END_OF_ENTRY
};
static const struct field network[] = {
	MUST("mode", STRING), MAY("landlock", STRING), END_OF_ENTRY
};
static const struct field reason[] = { MUST("why", STRING), END_OF_ENTRY };
static const struct field sysctl[] = { MUST("name", STRING), MUST("value", STRING), END_OF_ENTRY };
static const struct field mount[] = {
	MUST("at", PATH), MUST("kind", STRING), MAY("source", TEMPLATE), MAY("optional", BOOLEAN),
	MAY("size", NUMBER), MAY("mode", STRING), MAY("text", STRING), MAY("template", STRING),
	MAY("service", STRING), MAY("store", STRING), END_OF_ENTRY
};
static const struct field setting[] = {
	MUST("name", STRING), MAY("type", STRING), MAY("value", STRING), MAY("inherit", BOOLEAN),
	MAY("list", STRINGS), MAY("service", STRING), END_OF_ENTRY
};
static const struct field rule[] = {
	MAY("deny", STRINGS), MAY("numbers", NUMBERS), MUST("errno", STRING), MAY("arg", NUMBER),
	MAY("mask", NUMBER), MAY("values", NUMBERS), MAY("above", NUMBER), END_OF_ENTRY
};
static const struct field limit[] = { MUST("name", STRING), MUST("value", NUMBER), END_OF_ENTRY };
static const struct field service[] = {
	MUST("helper", STRING), MAY("name", STRING), MAY("when", STRING), MAY("listen", OBJECTS),
	MAY("config", OBJECT), END_OF_ENTRY
};
static const struct field engine[] = {
	MAY("ids", STRING), NESTED("mounts", OBJECTS, mount), NESTED("environ", OBJECTS, setting),
	NESTED("syscalls", OBJECTS, rule), NESTED("sysctls", OBJECTS, sysctl),
	MAY("capabilities", STRINGS), MAY("command", STRINGS), END_OF_ENTRY
};
static const struct field whole_plan[] = {
	MUST("snug_plan", NUMBER), MAY("profiles", STRINGS), NESTED("pinned", OBJECT, pinned),
	MAY("command", STRINGS), MAY("hostname", STRING), NESTED("forbidden", OBJECT, forbidden),
	MAY("private", TEMPLATES), NESTED("network", OBJECT, network),
	NESTED("not_root", OBJECTS, reason), NESTED("sysctls", OBJECTS, sysctl),
	{ "mounts", OBJECTS, true, mount }, NESTED("environ", OBJECTS, setting),
	NESTED("syscalls", OBJECTS, rule), NESTED("limits", OBJECTS, limit),
	NESTED("services", OBJECTS, service), NESTED("engine", OBJECT, engine),
	MAY("signature", OBJECT), { 0 }
};
/* clang-format on */

bool is_template(const char *text)
{
	static const char *const names[] = { "{{",	"{home}", "{target}", "{config}",
					     "{state}", "{data}", "{store}",  "{user}",
					     "{group}", "{uid}",  "{gid}",    "{shell}" };

	while (text && strchr(text, '{')) {
		size_t i = 0;

		text = strchr(text, '{');
		while (i < ARRAY_LEN(names) && strncmp(text, names[i], strlen(names[i])) != 0)
			i++;
		text = i < ARRAY_LEN(names) ? text + strlen(names[i]) : NULL;
	}
	return text != NULL;
}

/* With a ".." in it, a path would not be where the reports say it is. */
static bool is_plain(const char *path)
{
	AUTO_FREE char *closed = format("%s/", path);

	return *path && strlen(path) < PATH_MAX && !strstr(closed, "//") &&
	       !strstr(closed, "/./") && !strstr(closed, "/../");
}

static bool is_path(const char *text)
{
	static const char *const roots[] = { "{home}",	"{target}", "{config}",
					     "{state}", "{data}",   "{store}" };

	if (!is_template(text) || !is_plain(text))
		return false;
	for (size_t i = 0; i < ARRAY_LEN(roots); i++)
		if (strncmp(text, roots[i], strlen(roots[i])) == 0)
			return true;
	return text[0] == '/';
}

static bool has_type(const json_t *value, enum type type);

static bool is_array_of(const json_t *array, enum type type)
{
	json_t *item;
	size_t i;

	json_array_foreach (array, i, item)
		if (!has_type(item, type))
			return false;
	return json_is_array(array);
}

static bool has_type(const json_t *value, enum type type)
{
	const char *text = json_string_value(value);

	switch (type) {
	case STRING:
		return text != NULL;
	case TEMPLATE:
		return is_template(text);
	case PATH:
		return is_path(text);
	case DIRECTORY:
		return text && text[0] == '/' && (!text[1] || is_plain(text));
	case NUMBER:
		return json_is_integer(value);
	case BOOLEAN:
		return json_is_boolean(value);
	case OBJECT:
		return json_is_object(value);
	case STRINGS:
		return is_array_of(value, STRING);
	case TEMPLATES:
		return is_array_of(value, TEMPLATE);
	case NUMBERS:
		return is_array_of(value, NUMBER);
	case OBJECTS:
		return is_array_of(value, OBJECT);
	}
	return false;
}

/* The name of the first field that is missing or wrong, or NULL. */
static const char *bad_field(const json_t *object, const struct field *fields)
{
	const char *bad = NULL;

	for (const struct field *field = fields; !bad && field && field->name; field++) {
		const json_t *value = json_object_get(object, field->name);

		if (value ? !has_type(value, field->type) : field->required)
			return field->name;
		if (json_is_object(value))
			bad = bad_field(value, field->inside);
		for (size_t i = 0; !bad && i < json_array_size(value); i++)
			bad = bad_field(json_array_get(value, i), field->inside);
	}
	/* A link may lead anywhere. Any other source is the host's. */
	if (!bad && fields == mount && !text_is(object, "kind", "symlink") &&
	    text_at(object, "source") && !is_path(text_at(object, "source")))
		return "source";
	return bad;
}

static bool is_deeper_than(json_t *value, size_t depth)
{
	const char *key;
	json_t *item;
	size_t i;

	if (depth == 0)
		return json_is_array(value) || json_is_object(value);
	json_array_foreach (value, i, item)
		if (is_deeper_than(item, depth - 1))
			return true;
	json_object_foreach (value, key, item)
		if (is_deeper_than(item, depth - 1))
			return true;
	return false;
}

char *plan_fault(json_t *plan)
{
	const json_t *version = json_object_get(plan, "snug_plan");
	const json_t *engine_mounts = json_object_get(json_object_get(plan, "engine"), "mounts");
	const char *bad = bad_field(plan, whole_plan);

	if (!json_is_integer(version))
		return format(
			"is not a plan: it has no \"snug_plan\"; make one with snugc -o FILE");
	if (json_integer_value(version) != PLAN_FORMAT)
		return format(
			"is a plan of format %lld, and this snug reads format %d; upgrade snug, or compile it again",
			json_integer_value(version), PLAN_FORMAT);
	if (is_deeper_than(plan, PLAN_MAX_DEPTH))
		return format("is nested deeper than the limit for a plan, %d", PLAN_MAX_DEPTH);
	if (bad)
		return format("is damaged: a \"%s\" is missing or malformed; compile it again",
			      bad);
	if (json_array_size(json_object_get(plan, "mounts")) > PLAN_MAX_MOUNTS ||
	    json_array_size(engine_mounts) > PLAN_MAX_MOUNTS)
		return format("is past the limit of 10,000 mounts; grant a common parent instead");
	return NULL;
}

json_t *report_read_plan(const char *file)
{
	static const char bom[] = "\xef\xbb\xbf";
	AUTO_CLOSE int fd = strcmp(file, "-") == 0 ? dup(0) : open(file, O_RDONLY | O_CLOEXEC);
	size_t length = 0;
	AUTO_FREE char *text = fd < 0 ? NULL : read_all(fd, PLAN_MAX_BYTES, &length);
	AUTO_FREE char *fault = NULL;
	json_error_t error;
	json_t *plan;
	size_t skip;

	if (!text && errno == EFBIG)
		die("%s is larger than the limit for a plan, 16 MiB", file);
	if (!text)
		die("cannot read the plan %s: %m; make one with snugc -o FILE", file);
	skip = strncmp(text, bom, strlen(bom)) == 0 ? strlen(bom) : 0;
	plan = json_loadb(text + skip, length - skip, JSON_REJECT_DUPLICATES, &error);
	if (!plan)
		die("%s is not a plan: line %d: %s; make one with snugc -o FILE", file, error.line,
		    error.text);
	fault = plan_fault(plan);
	if (fault)
		die("%s %s", file, fault);
	return plan;
}

static const struct field *find_field(const struct field *field, const char *name)
{
	while (field->name && strcmp(field->name, name) != 0)
		field++;
	return field->name ? field : NULL;
}

static const char *entry_label(const json_t *entry)
{
	static const char *const keys[] = { "at", "name", "helper" };

	for (size_t i = 0; i < ARRAY_LEN(keys); i++)
		if (text_at(entry, keys[i]))
			return text_at(entry, keys[i]);
	return "";
}

static void describe_strays(struct report *report, json_t *object, const struct field *fields,
			    const char *prefix)
{
	const char *key;
	json_t *value, *item;
	size_t i;

	json_object_foreach (object, key, value) {
		const struct field *field = find_field(fields, key);

		if (!field) {
			report_fact(report,
				    &(struct fact){
					    .topic = TOPIC_LAUNCH,
					    .kind = "unknown key",
					    .subject = report_text(report, "%s%s", prefix, key),
					    .detail = report_value(report, value),
					    .entry = object,
				    });
			report_list(report, SECTION_RISKS,
				    "The plan has keys that this snug does not know: {}.", key);
		}
		if (!field || !field->inside)
			continue;
		describe_strays(report, value, field->inside,
				report_text(report, "%s%s.", prefix, key));
		json_array_foreach (value, i, item)
			describe_strays(
				report, item, field->inside,
				report_text(report, "%s%s[%s].", prefix, key, entry_label(item)));
	}
}

void describe_unknown_keys(struct report *report)
{
	describe_strays(report, report->plan, whole_plan, "");
}
