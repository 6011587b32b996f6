/*
 * From a second mount namespace a hidden file can be renamed. That copies it into the upper layer,
 * where the next run would read it. A directory of the host cannot be renamed in an overlay.
 */
#include <stdlib.h>
#include <sys/stat.h>

#include "executor/helpers/layers/layers.h"
#include "executor/lib/host/pattern.h"
#include "executor/lib/plan/services.h"
#include "executor/lib/plan/variables.h"
#include "executor/lib/util/json.h"

struct overlay {
	const json_t *variables;
	const char *at, *source, *real; /* inside, on the host, and there without links */
};

static bool is_file_in(const struct overlay *overlay, const char *template)
{
	AUTO_FREE char *path = expand(overlay->variables, template);
	const char *rest = path_within(path, overlay->at);
	AUTO_FREE char *on_host = format("%s%s", rest ? overlay->real : "", rest ? rest : path);
	AUTO_FREE char *real = realpath(on_host, NULL);
	struct stat status;

	return real && path_within(real, overlay->real) && stat(real, &status) == 0 &&
	       !S_ISDIR(status.st_mode);
}

static bool may_match_in(const struct overlay *overlay, const char *template)
{
	AUTO_FREE char *pattern = pattern_expand(overlay->variables, template);

	return pattern_leads_below(pattern, overlay->at) ||
	       pattern_leads_below(pattern, overlay->source) ||
	       pattern_leads_below(pattern, overlay->real);
}

static bool hides_file_in(const json_t *plan, const struct overlay *overlay)
{
	json_t *entry;

	FOR_EACH (entry, member(plan, "mounts"))
		if (text_is(entry, "kind", "hide") && is_file_in(overlay, text(entry, "at")))
			return true;
	FOR_EACH (entry, member(plan, "private"))
		if (is_file_in(overlay, json_string_value(entry)))
			return true;
	FOR_EACH (entry, member(member(plan_service(plan, "match"), "config"), "patterns"))
		if (text_is(entry, "kind", "hide") && text(entry, "at") &&
		    may_match_in(overlay, text(entry, "at")))
			return true;
	return false;
}

/* A plan has that service if its sandbox can get a second mount namespace. */
bool mount_points_can_move(const struct service *service)
{
	return plan_service(service->plan, "moved") != NULL;
}

bool hidden_file_can_move(const struct service *service, const json_t *mount)
{
	const json_t *variables = service->variables;
	AUTO_FREE char *at = expand(variables, text(mount, "at"));
	AUTO_FREE char *source =
		expand(variables, text(mount, member(mount, "source") ? "source" : "at"));
	AUTO_FREE char *real = realpath(source, NULL);

	return real && mount_points_can_move(service) &&
	       hides_file_in(service->plan, &(struct overlay){ variables, at, source, real });
}
