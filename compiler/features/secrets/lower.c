/* secrets and identity.gh. The plan says where a value comes from, and never what it is. */
#include <stdlib.h>
#include <string.h>

#include "compiler/features/hosts/hosts.h"
#include "compiler/features/secrets/secrets.h"
#include "compiler/features/trust/trust.h"
#include "compiler/lower/grants.h"
#include "executor/lib/net/request_rules.h"
#include "executor/lib/util/json.h"

enum { MAX_SECRETS = 256 };

static const char *field(const json_t *table, const char *name)
{
	return json_string_value(json_object_get(table, name));
}

static bool may_be_reached(struct compiler *c, const json_t *hosts)
{
	json_t *text;
	size_t i;

	json_array_foreach (hosts, i, text) {
		struct host wanted = host_of(text);

		FOR_SETTINGS (item, c, "allow_hosts") {
			struct host allowed = host_of(item->value);

			if (host_allows(&allowed, &wanted) || host_allows(&wanted, &allowed))
				return true;
		}
	}
	return settings(c, "network") || settings(c, "ask_hosts");
}

static bool share_host(const json_t *entry, const json_t *other)
{
	json_t *first, *second;

	FOR_EACH (first, member(entry, "hosts"))
		FOR_EACH (second, member(other, "hosts")) {
			struct host one = host_of(first), another = host_of(second);

			if (hosts_overlap(&one, &another))
				return true;
		}
	return false;
}

static bool differ_in_authorities(const json_t *entry, const json_t *other)
{
	const json_t *file = member(entry, "ca_file"), *other_file = member(other, "ca_file");

	return (file || other_file) && !json_equal(file, other_file);
}

static void check_against_others(struct compiler *c, const json_t *entry, const json_t *others,
				 struct location at)
{
	const char *placeholder = field(entry, "placeholder");
	json_t *other;
	size_t i;

	json_array_foreach (others, i, other) {
		const char *rival = field(other, "placeholder");

		if (strcmp(field(entry, "name"), field(other, "name")) == 0) {
			diag_error(c, at, "identity.gh and a secret both provide %s",
				   field(entry, "name"));
			diag_hint(c, "keep one of the two");
		} else if (strstr(placeholder, rival) || strstr(rival, placeholder)) {
			diag_error(c, at, "the placeholders of %s and %s cannot be told apart",
				   field(entry, "name"), field(other, "name"));
			diag_hint(c, "change one, so that neither holds the other");
		} else if (differ_in_authorities(entry, other) && share_host(entry, other)) {
			diag_error(c, at, "%s and %s share a host, and differ in ca_file",
				   field(entry, "name"), field(other, "name"));
			diag_hint(c, "give both the same one");
		}
	}
}

static void check_secret(struct compiler *c, const json_t *entry, const struct setting *setting)
{
	const char *name = field(entry, "name"), *variable = field(entry, "from_env");
	const json_t *hosts = json_object_get(entry, "hosts");

	if (setting_with(c, "network", "host")) {
		diag_error(c, setting->at,
			   "%s cannot be masked: in the host's network nothing stands in between",
			   name);
		diag_hint(c, "use @net or allow_hosts in place of network = \"host\"");
	} else if (!may_be_reached(c, hosts)) {
		diag_warning(c, setting->at, "%s is of no use: none of its hosts is allowed", name);
		diag_hint(c, "add allow_hosts = [\"%s\"], or include @net",
			  json_string_value(json_array_get(hosts, 0)));
		diag_offer_grant(c, arena_format(&c->arena, "allow_hosts = [\"%s\"]",
						 json_string_value(json_array_get(hosts, 0))));
	}
	FOR_SETTINGS (inherited, c, "environ.inherit") {
		if (!variable || strcmp(inherited->name, variable) != 0 ||
		    strcmp(variable, name) == 0)
			continue;
		diag_error(c, inherited->at, "this would give the sandbox the secret %s", name);
		diag_hint(c, "take this line out");
		diag_note(c, setting->at, "the secret comes from %s", variable);
	}
}

static void add_secret(struct compiler *c, json_t *entries, const char *name, json_t *members,
		       const struct setting *setting)
{
	AUTO_FREE char *placeholder = secret_placeholder(name);
	json_t *entry = json_pack("{ss ss}", "name", name, "placeholder", placeholder);

	if (json_array_size(entries) == MAX_SECRETS) {
		diag_error(c, setting->at, "this secret is past the limit of %d", MAX_SECRETS);
		return;
	}
	json_object_update(entry, members);
	json_object_set(entry, "from", setting->from);
	check_secret(c, entry, setting);
	check_against_others(c, entry, entries, setting->at);
	json_array_append_new(entries, entry);
	variable_add(c, name, json_pack("{ss}", "service", GATEWAY), setting->from, false);
}

static json_t *gh_source(const json_t *account, const char *host)
{
	json_t *push = member(account, "push");

	return json_pack("{ss sO* sO* sO*}", "host", host, "user", member(account, "user"), "repos",
			 member(account, "repos"), "push", json_is_false(push) ? push : NULL);
}

static void add_gh(struct compiler *c, json_t *entries, const struct setting *gh)
{
	const char *name = field(gh->value, "host") ? field(gh->value, "host") : "github.com";
	struct host host = host_of(json_string(name));
	bool is_default = strcmp(name, "github.com") == 0;
	bool hosted = github_is_hosted(name);
	json_t *hosts = hosted ? json_pack("[s+ s s+]", "api.", name, name, "uploads.", name)
			       : json_pack("[s]", name);

	if (host.kind == HOST_WILDCARD) {
		diag_error(c, gh->at, "identity.gh cannot be for a wildcard");
		diag_hint(c, "name one host, as \"github.com\"");
	}
	add_secret(c, entries, hosted ? "GH_TOKEN" : "GH_ENTERPRISE_TOKEN",
		   json_pack("{so so s[s] sO*}", "from_gh", gh_source(gh->value, name), "hosts",
			     hosts, "headers", "Authorization", "requests",
			     member(gh->value, "requests")),
		   gh);
	if (!is_default)
		variable_add(c, "GH_HOST", json_pack("{ss}", "value", name), gh->from, true);
}

json_t *lower_secrets(struct compiler *c, json_t *config)
{
	const struct setting *gh = settings(c, "identity.gh");
	json_t *entries = json_array(), *from = gh ? gh->from : NULL;

	FOR_SETTINGS (secret, c, "secrets") {
		add_secret(c, entries, secret->name, secret->value, secret);
		from = from_union(from, secret->from);
	}
	if (gh)
		add_gh(c, entries, gh);
	if (!from)
		return NULL;
	json_object_set_new(config, "secrets", entries);
	lower_authority(c, from);
	return from;
}

static void hide_if_shown(struct compiler *c, const char *at, const struct setting *setting)
{
	if (shows_host(grant_deciding(c, at)))
		grant_add(c, &(struct grant){
				     .kind = "hide",
				     .at = at,
				     .more = json_pack("{ss}", "note", "it holds a secret"),
				     .from = setting->from,
				     .where = setting->at,
			     });
}

/* A portable plan cannot know this host's links. */
static const char *real_path(struct compiler *c, const char *path)
{
	AUTO_FREE char *real = c->request.portable ? NULL : realpath(path, NULL);

	return real && fits_in_plan(real, false) ? arena_format(&c->arena, "%s", real) : path;
}

/* The file, the grant or both may be named through a link, as dotfile managers make them. */
static void hide_everywhere(struct compiler *c, const char *file, const struct setting *setting)
{
	const char *named = on_host(c, file), *real = real_path(c, named);

	hide_if_shown(c, file, setting);
	for (size_t i = 0, count = c->places.count; i < count; i++) {
		struct grant mount = place_decide(c, c->places.items[i].value, false).mount;
		const char *source = shows_host(&mount) ? grant_source(c, &mount) : NULL;
		const char *rest = source ? path_within(real, real_path(c, source)) : NULL;
		const char *at;

		if (source && !rest)
			rest = path_within(named, source);
		if (!rest)
			continue;
		at = arena_format(&c->arena, "%s%s", strcmp(mount.at, "/") == 0 ? "" : mount.at,
				  template_literal(c, rest));
		if (strcmp(on_host(c, at), named) != 0)
			hide_if_shown(c, at, setting);
	}
}

void hide_secret_files(struct compiler *c)
{
	const struct setting *gh = settings(c, "identity.gh");

	FOR_SETTINGS (secret, c, "secrets")
		if (field(secret->value, "from_file"))
			hide_everywhere(c, field(secret->value, "from_file"), secret);
	if (gh)
		hide_everywhere(c, "{home}/.config/gh/hosts.yml", gh);
}
