/* Reads a plan and checks its shape, so that the other steps can take its members on trust. */
#include "executor/snugx/snugx.h"

#define MAX_KEYS 16

/* What the member of that name holds, or each of its elements, as a format for json_unpack. */
static const struct shape {
	const char *name, *format, *keys[MAX_KEYS];
} shapes[] = {
	{ "plan",
	  "{si s[*] s?{*} s?[*] s?s s{*} s[*] s{*} s?[*] s?[*] s[*] s[*] s[*] s?[*] s[*] s?{*}}",
	  { "snug_plan", "profiles", "pinned", "command", "hostname", "forbidden", "private",
	    "network", "not_root", "sysctls", "mounts", "environ", "syscalls", "limits", "services",
	    "engine" } },
	{ "engine",
	  "{ss s[*] s[*] s[*] s?[*] s[*] s[*] s[*] s?s}",
	  { "ids", "mounts", "environ", "syscalls", "sysctls", "capabilities", "command", "from",
	    "note" } },
	{ "mounts",
	  "{ss ss s?s s?b s?I s?s s?s s?s s?s s?s s[*] s?s}",
	  { "at", "kind", "source", "optional", "size", "mode", "text", "template", "service",
	    "store", "from", "note" } },
	{ "environ",
	  "{ss s?s s?b s?[*] s?s s?s s[*] s?s}",
	  { "name", "value", "inherit", "list", "service", "type", "from", "note" } },
	{ "syscalls",
	  "{s?[*] s?[*] ss s?i s?I s?[*] s?I s[*] s?s}",
	  { "deny", "numbers", "errno", "arg", "mask", "values", "above", "from", "note" } },
	{ "services",
	  "{ss s?s s?s s?[*] s?{*} s[*] s?s}",
	  { "helper", "name", "when", "listen", "config", "from", "note" } },
	{ "listen",
	  "{s?i s?i s?s s?s s?b s?s s?s s?s}",
	  { "tcp", "udp", "address", "side", "optional", "unix", "to", "name" } },
	{ "network", "{ss s?s s[*] s?s}", { "mode", "landlock", "from", "note" } },
	{ "pinned", "{ss ss}", { "home", "target" } },
	{ "forbidden", "{s[*] s[*]}", { "at_or_above", "within" } },
	{ "not_root", "{ss s[*] s?s}", { "why", "from", "note" } },
	{ "sysctls", "{ss ss s[*] s?s}", { "name", "value", "from", "note" } },
	{ "limits", "{ss sI s[*] s?s}", { "name", "value", "from", "note" } },
	{ "numbers", "i", { 0 } },
	{ "values", "I", { 0 } },
	{ NULL, "s", { 0 } }, /* any other array holds strings */
};

static void check_shape(const char *name, json_t *value)
{
	const struct shape *shape = shapes;
	const char *const *k;
	json_error_t error;
	json_t *inner, *element;

	while (shape->name && strcmp(shape->name, name) != 0)
		shape++;
	k = shape->keys;
	if (json_unpack_ex(value, &error, JSON_VALIDATE_ONLY | JSON_STRICT, shape->format, k[0],
			   k[1], k[2], k[3], k[4], k[5], k[6], k[7], k[8], k[9], k[10], k[11],
			   k[12], k[13], k[14], k[15]) < 0)
		die("the plan's \"%s\" has an unknown key or a wrong value (%s); compile it again "
		    "with this version of snugc",
		    name, error.text);
	json_object_foreach (value, name, inner) {
		/* A helper checks its own config. */
		if (json_is_object(inner) && strcmp(name, "config") != 0)
			check_shape(name, inner);
		FOR_EACH (element, inner)
			check_shape(name, element);
	}
}

void plan_check_shape(json_t *plan)
{
	check_shape("plan", plan);
	if (json_array_size(member(plan, "mounts")) > PLAN_MAX_MOUNTS)
		die("the plan is past the limit of 10,000 mounts; grant a common parent instead");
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

json_t *plan_parse(const char *bytes, size_t length)
{
	size_t bom = strncmp(bytes, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
	json_error_t error;
	json_t *plan = json_loadb(bytes + bom, length - bom, JSON_REJECT_DUPLICATES, &error);

	if (plan ? !nests_within(plan, PLAN_MAX_DEPTH)
		 : json_error_code(&error) == json_error_stack_overflow)
		die("the plan nests past the limit of 128 levels; compile it again with snugc");
	if (!plan)
		die("the plan is damaged, or is not JSON in UTF-8 (line %d: %s); compile it again "
		    "with snugc",
		    error.line, length ? error.text : "it is empty");
	if (number(plan, "snug_plan") > PLAN_FORMAT)
		die("the plan has a newer format than this snugx reads; upgrade snug");
	if (number(plan, "snug_plan") != PLAN_FORMAT)
		die("this is not a plan: it lacks \"snug_plan\": 1; make one with snugc");
	return plan;
}

void plan_load(struct run *run, const char *file)
{
	AUTO_CLOSE int fd =
		strcmp(file, "-") ? open(file, O_RDONLY | O_CLOEXEC | O_NOCTTY) : dup(0);
	AUTO_FREE char *self = format("/proc/self/fd/%d", fd);
	size_t length = 0;
	AUTO_FREE char *bytes = fd < 0 ? NULL : read_all(fd, PLAN_MAX_BYTES, &length);

	if (!bytes && errno == EFBIG)
		die("the plan is past the limit of 16 MiB; compile it from smaller profiles");
	if (!bytes)
		die("cannot read the plan %s: %m; make one with `snugc -o FILE`", file);
	/* A pipe or a memory file has no path. */
	run->plan_file = realpath(self, NULL);
	if (!run->plan_file && errno != ENOENT && errno != EACCES)
		die("cannot find where the plan %s lies: %m", file);
	/* Through its stdin the sandbox could read the signed plan again. */
	if (strcmp(file, "-") == 0 && dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), 0) < 0)
		die("cannot open /dev/null: %m");
	run->plan = plan_parse(bytes, length);
}
