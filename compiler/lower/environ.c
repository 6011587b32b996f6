/* Writes the plan's variables. */
#include <string.h>

#include "compiler/lower/grants.h"
#include "compiler/profile/keys.h"
#include "compiler/profile/resolve.h"
#include "compiler/profile/variables.h"

struct variable {
	json_t *entry, *from;
	const struct setting *setting; /* the first of a profile's, if any */
	bool weak;
};

static struct variable *put(struct compiler *c, const char *name, struct variable variable)
{
	struct variable *copy = arena_alloc(&c->arena, sizeof(*copy));

	*copy = variable;
	map_put(&c->arena, &c->environment, name, copy);
	return copy;
}

void variable_add(struct compiler *c, const char *name, json_t *entry, json_t *from, bool weak)
{
	struct variable *earlier = map_get(&c->environment, name);

	if (earlier && json_equal(earlier->entry, entry)) {
		earlier->from = from_union(earlier->from, from);
		earlier->weak &= weak;
	} else if (!earlier || earlier->weak) {
		put(c, name, (struct variable){ entry, from, .weak = weak });
	} else if (!weak) {
		diag_error(c, NOWHERE, "%s and %s each need their own %s",
			   json_string_value(json_array_get(earlier->from, 0)),
			   json_string_value(json_array_get(from, 0)), name);
		diag_hint(c, "select only one of them");
	}
}

static bool only_builtins(const json_t *from)
{
	const char *last = json_string_value(json_array_get(from, json_array_size(from) - 1));

	return json_string_value(json_array_get(from, 0))[0] == '@' && last[0] == '@';
}

/* The set of mount points and all their parents, each of which exists in the sandbox. */
static json_t *parents_of_entries(struct compiler *c)
{
	json_t *parents = json_object();

	for (size_t i = 0; i < c->places.count; i++) {
		const char *path = c->places.items[i].name;

		if (!place_decide(c, c->places.items[i].value, false).mount.kind)
			continue;
		for (size_t end = strlen(path); end > 0; end--)
			if (!path[end] || path[end] == '/')
				json_object_setn_nocheck(parents, path, end, json_true());
	}
	return parents;
}

/* A variable must name a granted path. For a search path, an empty tmpfs does not count. */
static void check_granted(struct compiler *c, const struct setting *s, const char *path,
			  json_t **parents)
{
	const struct grant *g = grant_showing(c, path);
	bool searched = json_is_array(s->value);

	if (g && !grant_is(g, "hide") &&
	    !(searched && (grant_is(g, "tmpfs") || grant_is(g, "dir"))))
		return;
	*parents = *parents ? *parents : parents_of_entries(c);
	if (json_object_get(*parents, on_host(c, path)))
		return;
	/* A grant that was left out for its link has been reported. */
	if (map_get(&c->places, on_host(c, path)) && !grant_is(g, "hide"))
		return;
	diag_error(c, s->at, "%s names %s, which nothing grants", s->name, path);
	diag_hint(c, "add ro = [\"%s\"]", path);
	diag_offer_grant(c, arena_format(&c->arena, "ro = [%s]",
					 json_dumps(json_string(path), JSON_ENCODE_ANY)));
}

/* A value that is set wins over what snug or a built-in would only have passed through. */
static void add_single(struct compiler *c, const struct setting *s, json_t *entry)
{
	struct variable *earlier = map_get(&c->environment, s->name);
	bool inherits = json_is_true(s->value);

	if (s->declared)
		json_object_set_new(entry, "type", json_string(s->declared));
	if (earlier && json_equal(earlier->entry, entry)) {
		earlier->from = from_union(earlier->from, s->from);
	} else if (!earlier || earlier->weak) {
		put(c, s->name, (struct variable){ entry, s->from, s, false });
	} else if (inherits && only_builtins(s->from)) {
		return;
	} else if (earlier->setting) {
		report_disagreement(c, earlier->setting, s, s->name);
	} else {
		diag_error(c, s->at, "snug sets %s for %s", s->name,
			   json_string_value(json_array_get(earlier->from, 0)));
		diag_hint(c, "take this line out, or leave that profile out");
	}
}

static struct variable *list_for(struct compiler *c, const struct setting *s)
{
	struct variable *list = map_get(&c->environment, s->name);

	if (!list || list->weak)
		list = put(c, s->name,
			   (struct variable){ json_pack("{s[]}", "list"), .setting = s });
	if (!json_object_get(list->entry, "list")) {
		diag_error(c, s->at, "%s is a search path here, and a single value in %s", s->name,
			   json_string_value(json_array_get(list->from, 0)));
		diag_hint(c, "make them agree, or select only one");
		if (list->setting)
			diag_note(c, list->setting->at, "it is given a single value here");
	}
	if (s->declared)
		json_object_set_new(list->entry, "type", json_string(s->declared));
	list->from = from_union(list->from, s->from);
	return list;
}

static void add_merged(struct compiler *c, json_t **parents)
{
	struct map elements = { 0 };
	json_t *element;
	size_t index;

	FOR_SETTINGS (s, c, "environ.merge") {
		json_t *list = json_object_get(list_for(c, s)->entry, "list");

		json_array_foreach (s->value, index, element) {
			check_granted(c, s, json_string_value(element), parents);
			map_put(&c->arena, &elements, json_string_value(element), element);
		}
		if (s->next && strcmp(s->next->name, s->name) == 0)
			continue;
		map_sort(&elements);
		for (size_t i = 0; i < elements.count; i++)
			json_array_append(list, elements.items[i].value);
		elements = (struct map){ 0 };
	}
}

/* /snug/bin, then what is prepended, merged and the host's, then the system's directories. */
static void add_lists(struct compiler *c, json_t **parents)
{
	json_t *path = json_pack("[s]", "/snug/bin"), *element;
	size_t index;

	put(c, "PATH", (struct variable){ json_pack("{so}", "list", path), .from = from_snug() });
	FOR_SETTINGS (s, c, "environ.prepend") {
		json_array_foreach (s->value, index, element)
			check_granted(c, s, json_string_value(element), parents);
		json_array_extend(json_object_get(list_for(c, s)->entry, "list"), s->value);
	}
	add_merged(c, parents);
	FOR_SETTINGS (s, c, "environ.sanitise")
		json_array_append_new(json_object_get(list_for(c, s)->entry, "list"),
				      json_string("{host}"));
	json_array_extend(path,
			  json_pack("[sssssss]", "/usr/local/sbin", "/usr/local/bin", "/usr/sbin",
				    "/usr/bin", "/sbin", "/bin", "/run/current-system/sw/bin"));
}

void lower_environ(struct compiler *c)
{
	json_t *parents = NULL;

	FOR_SETTINGS (s, c, "environ.set") {
		if (s->declared || variable_traits(s->name) & VARIABLE_PATH)
			check_granted(c, s, json_string_value(s->value), &parents);
		add_single(c, s, json_pack("{sO}", "value", s->value));
	}
	FOR_SETTINGS (s, c, "environ.inherit")
		add_single(c, s, json_pack("{sb}", "inherit", 1));
	add_lists(c, &parents);
	map_sort(&c->environment);
	for (size_t i = 0; i < c->environment.count; i++) {
		const struct variable *v = c->environment.items[i].value;
		json_t *entry = json_pack("{ss}", "name", c->environment.items[i].name);

		json_object_update(entry, v->entry);
		plan_add(c, "environ", entry, v->from);
	}
}
