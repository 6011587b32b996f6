/* The plan names files and variables. The gateway fills those that this user needs, at launch. */
#include <string.h>

#include "compiler/features/hosts/hosts.h"
#include "compiler/features/trust/trust.h"
#include "compiler/lower/tools.h"
#include "executor/lib/net/trust.h"
#include "executor/lib/settings/rules.h"

static void add_file(struct compiler *c, const char *at, json_t *from, bool weak)
{
	grant_add(c, &(struct grant){ .kind = "file",
				      .at = at,
				      .more = json_pack("{ss}", "service", GATEWAY),
				      .from = from,
				      .weak = weak });
}

static void add_variable(struct compiler *c, const char *name, json_t *from, bool weak)
{
	variable_add(c, name, json_pack("{ss}", "service", GATEWAY), from, weak);
}

static void add_variables(struct compiler *c, const char *const *names, json_t *from)
{
	for (; *names; names++)
		add_variable(c, *names, from, true);
}

void lower_trust(struct compiler *c, json_t *config, json_t *from)
{
	json_object_set_new(config, "trust", json_true());
	for (size_t i = 0; i < TRUST_FILE_COUNT; i++)
		add_file(c, trust_files[i], from, false);
	/* OpenSSL's two are one entry, so that a plan with secrets has it too. */
	for (const struct trust_variable *each = trust_variables; each->name; each++)
		add_variable(c, each->file == TRUST_BUNDLE ? "SSL_CERT_*" : each->name, from, true);
	add_variables(c, trust_switches, from);
}

/* A profile that hides the system's file, or puts another in its place, has decided. */
static bool may_cover(struct compiler *c, const char *at)
{
	const struct grant *around = grant_showing(c, at);

	return !around || (shows_host(around) && !around->source);
}

/* A portable plan names every system's file, and the gateway fills those that it finds. */
static void cover_system_files(struct compiler *c, const char *const *paths, json_t *from)
{
	for (; *paths; paths++) {
		const char *real = c->request.portable ? *paths : real_path(c, *paths);
		const char *at = real ? template_literal(c, real) : NULL;

		if (at && may_cover(c, at))
			add_file(c, at, from, true);
	}
}

static bool carries_java_options(struct compiler *c)
{
	FOR_SETTINGS (item, c, "settings.carry")
		if (setting_matches(json_string_value(item->value), "maven:JAVA_TOOL_OPTIONS"))
			return true;
	return false;
}

void lower_authority(struct compiler *c, json_t *from)
{
	variable_add(c, "SSL_CERT_FILE", json_pack("{ss}", "value", GATEWAY_CA_BUNDLE), from,
		     false);
	for (const struct trust_variable *each = trust_variables; each->name; each++)
		if (each->is_reserved && each->file != TRUST_BUNDLE)
			add_variable(c, each->name, from, false);
	cover_system_files(c, system_bundles, from);
	cover_system_files(c, system_p11_kit_files, from);
	add_file(c, TRUST_JAVA_STORE, from, true);
	/* Under its whole name, the host's own value would be taken to go in, and not announced. */
	if (!carries_java_options(c))
		add_variable(c, "JAVA_TOOL_*", from, true);
}

static bool names_proxy(struct compiler *c, const char *key)
{
	FOR_SETTINGS (item, c, key)
		for (const char *const *name = proxy_variables; *name; name++)
			if (setting_matches(item->name, *name))
				return true;
	return false;
}

void lower_proxy(struct compiler *c, json_t *config, json_t *from)
{
	/* A profile that gives one of these variables has chosen the proxy, or none. */
	if (names_proxy(c, "environ.set") || names_proxy(c, "environ.inherit"))
		return;
	json_object_set_new(config, "proxy", json_true());
	add_variables(c, proxy_variables, from);
	add_variables(c, no_proxy_variables, from);
	add_variable(c, NODE_USES_PROXY, from, true);
}
