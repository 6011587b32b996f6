#include <errno.h>
#include <poll.h>
#include <string.h>

#include "compiler/ceiling/machine.h"
#include "compiler/host/project.h"
#include "compiler/report/output.h"
#include "compiler/runs/choose.h"
#include "compiler/runs/widen.h"
#include "executor/lib/net/hosts.h"
#include "executor/lib/plan/services.h"
#include "executor/lib/plan/variables.h"
#include "executor/lib/runs/gateway.h"
#include "executor/lib/runs/list.h"
#include "executor/lib/util/json.h"

struct widening {
	const json_t *variables;
	struct host host;
	json_t *deny; /* the set-up's entries, which may be newer than a run's */
};

static json_t *config_of(const json_t *plan, const char *helper)
{
	return member(plan_service(plan, helper), "config");
}

/* A project that has no set-up yet gets one from its first grant. */
bool may_accept_grants(struct compiler *c, const json_t *plan)
{
	return !c->request.no_defaults && text_is(member(plan, "network"), "mode", "none") &&
	       config_of(plan, "gateway") &&
	       (c->project.file || !project_find(c, variable(c->variables, "target")).file);
}

static bool lists_setup(const json_t *run)
{
	json_t *name;

	FOR_EACH (name, member(run, "profiles"))
		if (json_is_string(name) && strcmp(json_string_value(name), PROJECT_PROFILE) == 0)
			return true;
	return false;
}

static bool belongs_to_setup(struct compiler *c, const json_t *run)
{
	struct project_setup project = project_find(c, text(run, "target"));

	return project.file && !project.has_lapsed && strcmp(project.file, c->project.file) == 0 &&
	       (text_is(run, "target", project.top) || lists_setup(run));
}

/* Why a run of `plan` may not gain `host`; NULL if it may. */
static const char *objection_to(struct compiler *c, const json_t *plan, const struct host *host)
{
	AUTO_FREE char *beyond = ceiling_host_refusal(host_text(host).text);

	if (beyond)
		return arena_format(&c->arena, "the host %s", beyond);
	/* A connection could loop between the gateway and a forwarded port. */
	if (host->kind == HOST_ADDRESS && address_is_loopback(&host->address) &&
	    config_of(plan, "forward"))
		return "it forwards ports on loopback; start it again";
	return NULL;
}

static const char *explain_silence(void)
{
	return errno == EAGAIN
		       ? "it does not answer; if it is suspended, continue it and repeat this"
		       : "its gateway has ended; start it again";
}

/* Returns NULL, or why not. */
static const char *widen(struct compiler *c, const struct widening *widening, const json_t *run)
{
	AUTO_CLOSE int gateway =
		run_call(widening->variables, run, json_pack("{ss}", "call", "gateway"));
	AUTO_CLOSE int offered = -1;
	json_auto_t *plan = NULL, *answer = NULL;
	const char *objection;

	gateway_limit_wait(gateway);
	plan = gateway_request(gateway, json_pack("{ss}", "want", "plan"));
	if (!plan)
		return explain_silence();
	objection = objection_to(c, plan, &widening->host);
	if (objection)
		return objection;
	answer = gateway_request(gateway, json_pack("{ss ss sO}", "want", "grant", "host",
						    host_text(&widening->host).text, "deny",
						    widening->deny));
	if (!answer)
		return explain_silence();
	if (text(answer, "refusal"))
		return arena_format(&c->arena, "%s", text(answer, "refusal"));
	if (receive_fd(gateway, &offered))
		poll(&(struct pollfd){ .fd = offered }, 1, GATEWAY_PATIENCE_SECONDS * 1000);
	return NULL;
}

static void tell_outcome(const json_t *run, const char *host, const char *objection)
{
	AUTO_FREE char *line =
		objection ? format("The running sandbox %s does not gain %s: %s.", run_label(run),
				   host, objection)
			  : format("The running sandbox %s has %s now.", run_label(run), host);

	output_text(STYLE_PLAIN, line);
	putchar('\n');
}

bool widen_runs(struct compiler *c, const json_t *setup, const char *host)
{
	json_auto_t *runs = runs_list(c->variables, false), *deny = json_array();
	struct widening widening = { c->variables, .deny = deny };
	json_t *run, *rule;
	bool gained = false;

	if (host_parse_entry(host, &widening.host))
		return false;
	FOR_EACH (rule, member(config_of(setup, "gateway"), "deny"))
		json_array_append(deny, member(rule, "host"));
	FOR_EACH (run, runs) {
		const char *objection =
			"`snug` did not start it with this set-up and a list of hosts";

		/* With a network of its own, it has every host. */
		if (!text_is(run, "network", "none") || !belongs_to_setup(c, run))
			continue;
		if (flag(run, "accepts_grants"))
			objection = widen(c, &widening, run);
		tell_outcome(run, host_text(&widening.host).text, objection);
		gained |= !objection;
	}
	return gained;
}
