/*
 * snugx follows only the system's links. Dotfile managers and installers put theirs in the home
 * and its dot directories; snugc resolves those, and the plan names where they led.
 */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "compiler/host/links.h"
#include "compiler/host/stores.h"
#include "compiler/profile/templates.h"
#include "executor/lib/host/links.h"
#include "executor/lib/plan/variables.h"

static bool lies_in_writable(const struct link_rule *rule, const char *link)
{
	for (size_t length = strlen(link); length-- > 1;)
		if (link[length] == '/' && json_object_getn(rule->writable, link, length))
			return true;
	return false;
}

static bool is_users(const struct link_rule *rule, const char *link)
{
	const char *rest = path_within(link, rule->home);

	return rest && *rest && (rest[1] == '.' || !strchr(rest + 1, '/')) &&
	       !lies_in_writable(rule, link);
}

/* A store may itself be a link, and a grant that names the store means it. */
static bool leads_to_secrets(struct compiler *c, const char *named, const char *real)
{
	for (const char *const *template = secret_stores; *template; template ++) {
		const char *store = on_host(c, *template);
		AUTO_FREE char *real_store = realpath(store, NULL);

		if (path_within(named, store) || path_within(store, named))
			continue;
		if (path_within(real, store) || path_within(store, real) ||
		    (real_store &&
		     (path_within(real, real_store) || path_within(real_store, real))))
			return true;
	}
	return false;
}

struct followed follow_user_links(struct compiler *c, const char *path, json_t *writable)
{
	struct link_rule rule = { variable(c->variables, "home"), writable, NULL };
	AUTO_CLOSE int direct = open_without_links(AT_FDCWD, path, 0);
	bool plain = direct >= 0 || errno != ELOOP;
	AUTO_FREE char *by_system = plain ? NULL : follow_host_links(&rule, path);
	AUTO_FREE char *real = NULL;
	const char *refusal = NULL;

	if (plain || by_system)
		return (struct followed){ 0 };
	rule.also = is_users;
	real = follow_host_links(&rule, path);
	if (!real) {
		refusal = "the way to it has a link that a sandbox could have planted";
		real = realpath(path, NULL);
	} else if (leads_to_secrets(c, path, real)) {
		refusal = "it is a link that leads to a store of secrets";
	} else if (!fits_in_plan(real, false)) {
		refusal = "it leads to a path that holds a control character, or is not UTF-8";
	}
	return (struct followed){ arena_format(&c->arena, "%s", real ? real : path), refusal };
}

static bool is_out_of_reach(const struct link_rule *rule, const char *link)
{
	return !lies_in_writable(rule, link);
}

bool has_writable_link(struct compiler *c, const char *path, json_t *writable)
{
	struct link_rule rule = { variable(c->variables, "home"), writable, is_out_of_reach };
	AUTO_FREE char *real = follow_host_links(&rule, path);

	return !real;
}

const char *from_here(struct compiler *c, const char *path)
{
	AUTO_FREE char *here = path[0] == '/' ? NULL : getcwd(NULL, 0);

	while (strncmp(path, "./", 2) == 0)
		path += 1 + strspn(path + 1, "/");
	return here ? arena_format(&c->arena, "%s/%s", here, path) : path;
}
