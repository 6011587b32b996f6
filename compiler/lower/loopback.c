/* What a sandbox with a network of its own needs, to behave like a host. */
#include "compiler/lower/lower.h"
#include "executor/lib/plan/services.h"

/* Where /proc cannot be mounted afresh, /proc/sys is read-only. */
static void allow_ping(struct compiler *c)
{
	/* With containers, the network belongs to a namespace in which the user's group is 0. */
	const char *groups = settings(c, "podman") ? "0 0" : "{gid} {gid}";

	if (!settings(c, "proc"))
		plan_add(c, "sysctls",
			 json_pack("{ss ss}", "name", "net/ipv4/ping_group_range", "value", groups),
			 from_snug());
}

static bool has_way_out(struct compiler *c)
{
	return plan_service(c->plan, "gateway") || plan_service(c->plan, "pasta") ||
	       settings(c, "host_ports");
}

/* These try again and again, npm for more than a minute, where no attempt can succeed. */
static void end_retries(struct compiler *c)
{
	static const struct {
		const char *variable;
		const char *only_with; /* a package manager that lies in the home; else NULL */
	} retries[] = {
		{ "CARGO_NET_RETRY", "cargo" },	      { "PIP_RETRIES", NULL },
		{ "UV_HTTP_RETRIES", "uv" },	      { "YARN_HTTP_RETRY", "yarn" },
		{ "npm_config_fetch_retries", NULL }, { "pnpm_config_fetch_retries", "pnpm" },
	};

	FOR_ITEMS (tool, retries, ARRAY_LEN(retries))
		if (!tool->only_with || setting_with(c, "package_managers", tool->only_with))
			variable_add(
				c, tool->variable,
				json_pack("{ss ss}", "value", "0", "note", "there is no network"),
				from_snug(), true);
}

void lower_loopback(struct compiler *c)
{
	if (setting_with(c, "network", "host"))
		return;
	allow_ping(c);
	if (!has_way_out(c))
		end_retries(c);
}
