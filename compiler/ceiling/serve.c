/* snugx asks here, once it has bound the target, if the machine may have a ceiling. */
#include <fnmatch.h>
#include <stdlib.h>
#include <unistd.h>

#include "compiler/ceiling/machine.h"
#include "compiler/report/model.h"
#include "executor/lib/service/service.h"
#include "executor/lib/store/gitdir.h"

#define PLAN_IN_WORKSPACE "staged/*/" GIT_SCRATCH "/*/plan"

static bool lies_in(const char *path, const char *directory)
{
	AUTO_FREE char *real = realpath(path, NULL);
	AUTO_FREE char *real_directory = realpath(directory, NULL);

	return real && real_directory && path_within(real, real_directory);
}

static bool has_no_way_out(const json_t *plan)
{
	json_t *service;

	FOR_EACH (service, member(plan, "services"))
		if (!text_is(service, "helper", "terminal") &&
		    !text_is(service, "helper", "missing"))
			return false;
	return text_is(member(plan, "network"), "mode", "none") && !member(plan, "engine");
}

static bool writes_only_in(const json_t *plan, const json_t *variables, const char *directory)
{
	json_t *entry;

	FOR_EACH (entry, member(plan, "mounts")) {
		struct mount_entry mount = mount_decode(entry);
		AUTO_FREE char *store = mount.store ? expand(variables, mount.store) : NULL;

		if (mount.kind == KIND_RW || mount.kind == KIND_STAGED ||
		    (store && !lies_in(store, directory)))
			return false;
	}
	return true;
}

/* Much else in snug's data is a sandbox's to write: a cache, for one. */
static bool lies_in_git_scratch(const char *file, const json_t *variables)
{
	static const char *const places[] = { "/targets/*/" PLAN_IN_WORKSPACE,
					      "/targets/*/named/*/" PLAN_IN_WORKSPACE };
	AUTO_FREE char *data = realpath(variable(variables, "data"), NULL);
	const char *rest = file && data ? path_within(file, data) : NULL;

	FOR_ITEMS (place, places, ARRAY_LEN(places))
		if (rest && fnmatch(*place, rest, FNM_PATHNAME) == 0)
			return true;
	return false;
}

/*
 * `snugc changes` reads staged commits with git in a sandbox, which no profile chooses and which
 * must work under any ceiling. Its plan lies in snug's own data, beside all that it can write.
 */
static bool is_for_reading_commits(const struct service *service)
{
	const char *file = text(service->config, "file");
	AUTO_FREE char *directory = format("%s", file ? file : "");

	return lies_in_git_scratch(file, service->variables) && path_go_up(directory) &&
	       has_no_way_out(service->plan) &&
	       writes_only_in(service->plan, service->variables, directory);
}

void ceiling_serve(void)
{
	struct service service;
	AUTO_FREE char *refusal = NULL;

	service_open(&service);
	program_name = "snugx";
	if (!is_for_reading_commits(&service))
		refusal = ceiling_refusal(service.plan, service.variables);
	if (refusal)
		die("the plan %s", refusal);
	service_ready(&service);
	_exit(0);
}
