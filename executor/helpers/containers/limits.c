/* Limits on a container: those of ulimit hold, and those that need cgroups do not. */
#include <string.h>
#include <sys/resource.h>

#include "executor/helpers/containers/filter.h"

static const struct resource {
	const char *name;
	unsigned int number;
} resources[] = {
	{ "nofile", RLIMIT_NOFILE },
	{ "nproc", RLIMIT_NPROC },
	{ "core", RLIMIT_CORE },
	{ "cpu", RLIMIT_CPU },
	{ "data", RLIMIT_DATA },
	{ "fsize", RLIMIT_FSIZE },
	{ "locks", RLIMIT_LOCKS },
	{ "memlock", RLIMIT_MEMLOCK },
	{ "msgqueue", RLIMIT_MSGQUEUE },
	{ "nice", RLIMIT_NICE },
	{ "rss", RLIMIT_RSS },
	{ "rtprio", RLIMIT_RTPRIO },
	{ "rttime", RLIMIT_RTTIME },
	{ "stack", RLIMIT_STACK },
	{ "sigpending", RLIMIT_SIGPENDING },
};

/* The first two of `resources`. */
enum { RAISED_BY_PODMAN = 2 };

struct spelling {
	const char *name, *soft, *hard;
};

static const struct spelling *spelling_of(const struct judgement *judgement)
{
	static const struct spelling docker = { "Name", "Soft", "Hard" };
	static const struct spelling libpod = { "type", "soft", "hard" };

	return judgement->libpod ? &libpod : &docker;
}

/* What this run has, and so the most that a container can have. */
static json_int_t ceiling_of(const struct resource *resource)
{
	struct rlimit own;

	if (getrlimit(resource->number, &own) < 0 || own.rlim_max >= (rlim_t)NO_LIMIT)
		return NO_LIMIT;
	return (json_int_t)own.rlim_max;
}

/* Returns whether the value had to be lowered. */
static bool lower_to(json_t *limit, const char *key, json_int_t ceiling)
{
	json_int_t value = number(limit, key);

	if (ceiling == NO_LIMIT || (value >= 0 && value <= ceiling))
		return false;
	set_member(limit, key, json_integer(ceiling));
	return true;
}

/* Returns whether `limits` has this resource. */
static bool fit_limit(struct judgement *judgement, json_t *limits, const struct resource *resource)
{
	const struct spelling *keys = spelling_of(judgement);
	json_int_t ceiling = ceiling_of(resource);
	bool found = false;
	json_t *limit;

	FOR_EACH (limit, limits) {
		if (!strcasestr(text_of(limit, keys->name), resource->name))
			continue;
		found = true;
		lower_to(limit, keys->soft, ceiling);
		if (lower_to(limit, keys->hard, ceiling))
			append(judgement->warnings,
			       json_sprintf(WARNING_PREFIX
					    "the ulimit %s is %" JSON_INTEGER_FORMAT
					    ", the most that this run has; raise it on the host",
					    resource->name, ceiling));
	}
	return found;
}

/*
 * Once a container has any ulimit, podman raises those on files and on processes too, which only
 * the machine's root may. So they are given, at what this run has.
 */
void complete_limits(struct judgement *judgement, json_t *limits)
{
	const struct spelling *keys = spelling_of(judgement);

	if (!json_is_array(limits))
		return;
	for (size_t i = 0; i < ARRAY_LEN(resources); i++) {
		json_int_t ceiling = ceiling_of(&resources[i]);

		if (!fit_limit(judgement, limits, &resources[i]) && i < RAISED_BY_PODMAN &&
		    ceiling != NO_LIMIT)
			append(limits, json_pack("{ss sI sI}", keys->name, resources[i].name,
						 keys->soft, ceiling, keys->hard, ceiling));
	}
}

/* The engine never sees it. docker does the same on a host without cgroups, and warns too. */
bool discard_limit(struct judgement *judgement, json_t *settings, const char *key)
{
	json_t *value = member(settings, key);

	if (!is_empty(value) && json_integer_value(value) != -1)
		append(judgement->warnings,
		       json_sprintf(WARNING_PREFIX
				    "the limit %s is not enforced: the engine has no cgroups",
				    key));
	return json_object_del(settings, key) == 0;
}
