/* The frame of the plan, which the steps of lowering fill. */
#include "compiler/lower/lower.h"

#include <string.h>
#include <sys/stat.h>

#include "compiler/host/target.h"
#include "executor/lib/plan/plan.h"
#include "executor/lib/plan/variables.h"

json_t *plan_add(struct compiler *c, const char *array, json_t *entry, json_t *from)
{
	if (!json_object_get(c->plan, array))
		json_object_set_new(c->plan, array, json_array());
	if (json_object_set(entry, "from", from) < 0 ||
	    json_array_append_new(json_object_get(c->plan, array), entry) < 0)
		die("cannot make an entry of the plan's \"%s\"; report this as a bug", array);
	return entry;
}

void plan_refuse_root(struct compiler *c, const char *why, json_t *from)
{
	plan_add(c, "not_root", json_pack("{ss}", "why", why), from);
}

static json_t *compiled_command(struct compiler *c)
{
	json_t *words = c->request.command && c->request.command[0] ? json_array() : NULL;

	for (char **word = c->request.command; words && *word; word++) {
		if (!fits_in_plan(*word, true)) {
			diag_error(c, NOWHERE,
				   "a plan cannot hold the argument \"%s\": it has a control "
				   "character, or is not UTF-8",
				   *word);
			diag_hint(c, "give the command to snugx instead, which takes any bytes");
		}
		json_array_append_new(words, json_string(*word));
	}
	return words;
}

/* A dotfile manager may keep a single file elsewhere. snugx hides where such a link leads. */
static json_t *private_paths(struct compiler *c)
{
	static const char *const files[] = { "{state}/signing_key", "{state}/signing_key.pub" };
	json_t *paths = json_pack("[ssssss]", "{config}", "{config}/revoked",
				  "{config}/trusted_keys", "{data}", "{state}", "/etc/snug");
	struct stat status;

	for (size_t i = 0; i < ARRAY_LEN(files) && !c->request.portable; i++)
		if (lstat(on_host(c, files[i]), &status) == 0 && S_ISLNK(status.st_mode))
			json_array_append_new(paths, json_string(files[i]));
	return paths;
}

static json_t *frame(struct compiler *c)
{
	json_t *profiles = json_array(), *pinned = NULL;

	for (size_t i = 0; i < c->selected.count; i++)
		json_array_append_new(profiles, json_string(c->selected.items[i].name));
	if (!c->request.portable)
		pinned = json_pack("{ss ss}", "home", variable(c->variables, "home"), "target",
				   variable(c->variables, "target"));
	return json_pack("{si so so* so* ss* ss so so s{ss so} s[] s[] s[] s[]}", "snug_plan",
			 PLAN_FORMAT, "profiles", profiles, "pinned", pinned, "command",
			 compiled_command(c), "expires", c->request.expires, "hostname", "snug",
			 "forbidden", forbidden_targets(), "private", private_paths(c), "network",
			 "mode", "none", "from", from_snug(), "mounts", "environ", "syscalls",
			 "services");
}

void lower(struct compiler *c)
{
	c->plan = frame(c);
	for (lowering_step *const *step = lowering_steps; *step; step++)
		(*step)(c);
}
