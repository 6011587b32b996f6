#include <string.h>

#include "compiler/runs/inspect/inspect.h"

/* clang-format off */
#define ABOUT(...) .about = (const char *const[]){ __VA_ARGS__, NULL }

const struct kind kinds[] = {
	{ "launch", .needs = "s:target s:name" },
	{ "command", "a:command", .tell = tell_command },
	{ "listens", .needs = "" },
	{ "started", .needs = "" },
	{ "totals", .needs = "" },
	{ "exited", .needs = "i:status s:cause" },
	{ "exec-ended", "i:number s:cause", .tell = tell_exec_end },
	{ "dropped", "s:of i:count", .tell = tell_dropped },
	{ "damaged", "i:bytes", .tell = tell_damage },

	{ "guard", "b:this_run a:findings", tell_guard, "guard", .heading = "Watched files" },
	{ "host", "s:host i:port b:allowed", tell_host, "hosts", "Hosts", ABOUT("host", "port", "allowed") },
	{ "granted", "s:host", tell_grant, "grants", .heading = "Hosts granted during the run" },
	{ "lookup", "s:name", tell_lookup, "lookups", "Names looked up", ABOUT("name") },
	{ "request", "s:secret s:host s:method s:path b:allowed", tell_request, "requests", .heading = "Requests with a secret" },
	{ "renewal", "s:secret b:succeeded", tell_renewal, "renewals", .heading = "Renewals of secrets" },
	{ "signature", "s:for s:key", tell_signature, "signatures", .heading = "ssh signatures" },
	{ "unsigned", "s:for", tell_unsigned, "unsigned", .heading = "ssh signatures refused" },
	{ "container", "s:name s:image a:command", tell_container, "containers", .heading = "Containers" },
	{ "build", "", tell_build, "builds", .heading = "Builds of images" },
	{ "exec", "i:number", tell_exec, "execs", .heading = "Commands run with exec" },
	{ "staged", "a:changes", tell_staged, "staged", .heading = "Staged changes that waited at the end" },
	{ NULL, "", tell_other, "other", .heading = "Other events" },
};
/* clang-format on */

const size_t kind_count = ARRAY_LEN(kinds);

static bool has_type(const json_t *value, char letter)
{
	switch (letter) {
	case 's':
		return json_is_string(value);
	case 'i':
		return json_is_integer(value);
	case 'b':
		return json_is_boolean(value);
	default:
		return json_is_array(value);
	}
}

static bool has_members(const json_t *event, const char *needs)
{
	while (*needs) {
		const char *name = needs + strlen("s:");
		size_t length = strcspn(name, " ");

		if (!has_type(json_object_getn(event, name, length), needs[0]))
			return false;
		needs = name + length + (name[length] == ' ');
	}
	return true;
}

const struct kind *kind_of(const json_t *event)
{
	const struct kind *kind = kinds;

	while (kind->event &&
	       !(text_is(event, "event", kind->event) && has_members(event, kind->needs)))
		kind++;
	return kind;
}

char *subject_of(const json_t *event)
{
	const struct kind *kind = kind_of(event);
	json_auto_t *values = kind->about ? json_pack("[s]", kind->event) : NULL;

	for (const char *const *key = kind->about; key && *key; key++)
		json_array_append(values, member(event, *key));
	return values ? json_dumps(values, JSON_COMPACT) : NULL;
}
