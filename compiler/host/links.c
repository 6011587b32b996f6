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
#include "compiler/profile/templates.h"
#include "executor/lib/host/links.h"
#include "executor/lib/host/stores.h"
#include "executor/lib/plan/variables.h"

static bool is_users(const struct link_rule *rule, const char *link)
{
	const char *rest = path_within(link, rule->home);

	return rest && *rest && (rest[1] == '.' || !strchr(rest + 1, '/')) &&
	       link_is_out_of_reach(rule, link);
}

static bool overlap(const char *a, const char *b)
{
	return path_within(a, b) || path_within(b, a);
}

bool leads_to_secrets(struct compiler *c, const char *named, const char *real)
{
	json_auto_t *stores = named_secret_stores(c->variables);
	const char *store;
	json_t *unused;

	json_object_foreach (stores, store, unused) {
		AUTO_FREE char *real_store = realpath(store, NULL);

		/* A store may itself be a link, and a path that names the store means it. */
		if (overlap(named, store))
			continue;
		if (overlap(real, store) || (real_store && overlap(real, real_store)))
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

bool has_writable_link(struct compiler *c, const char *path, json_t *writable)
{
	struct link_rule rule = { variable(c->variables, "home"), writable, NULL };

	return has_planted_link(&rule, path);
}

static const char *from_directory(struct compiler *c, const char *here, const char *path)
{
	while (strncmp(path, "./", 2) == 0)
		path += 1 + strspn(path + 1, "/");
	return here ? arena_format(&c->arena, "%s/%s", here, path) : path;
}

const char *from_here(struct compiler *c, const char *path)
{
	AUTO_FREE char *here = path[0] == '/' ? NULL : getcwd(NULL, 0);

	return from_directory(c, here, path);
}

const char *from_pwd(struct compiler *c, const char *path)
{
	AUTO_FREE char *here = path[0] == '/' ? NULL : get_current_dir_name();

	return from_directory(c, here, path);
}
