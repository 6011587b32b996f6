/* The facts about where a plan runs, what it starts, and the kernel settings around it. */
#include <string.h>

#include "compiler/report/model.h"
#include "executor/lib/plan/dates.h"

static void restriction(struct report *report, const char *kind, const char *subject,
			const char *detail)
{
	report_fact(report, &(struct fact){ .topic = TOPIC_LAUNCH,
					    .effect = EFFECT_RESTRICTION,
					    .kind = kind,
					    .subject = subject,
					    .detail = detail });
}

static void restrict_each(struct report *report, const json_t *paths, const char *kind,
			  const char *detail)
{
	json_t *path;
	size_t i;

	json_array_foreach (paths, i, path)
		restriction(report, kind, report_path(report, json_string_value(path)), detail);
}

/*
 * Root is refused because /proc is uncovered. Dropping that rule widens nothing if /proc is
 * covered.
 */
static bool root_is_harmless(struct report *other, const struct fact *fact)
{
	(void)fact;
	return json_array_size(json_object_get(other->plan, "not_root")) > 0 ||
	       (!json_object_get(other->plan, "engine") &&
		tree_node(&other->tree, "/proc/sys", "protect"));
}

/* snugx refuses a plan whose date it cannot read, so that one ranks as the earliest. */
static void describe_expiry(struct report *report, const char *date)
{
	time_t end;

	report_fact(report, &(struct fact){ .topic = TOPIC_LAUNCH,
					    .effect = EFFECT_RESTRICTION,
					    .kind = "expires",
					    .detail = date,
					    .rank = date_read(date, &end) ? end : 0 });
	report_say(report, SECTION_GUARDS, "It cannot be started after %s.", date);
}

void describe_launch(struct report *report)
{
	const json_t *pinned = json_object_get(report->plan, "pinned");
	const json_t *command = json_object_get(report->plan, "command");
	const json_t *forbidden = json_object_get(report->plan, "forbidden");
	json_t *item;
	size_t i;

	json_array_foreach (json_object_get(report->plan, "profiles"), i, item)
		report_fact(report, &(struct fact){ .topic = TOPIC_LAUNCH,
						    .effect = EFFECT_NEUTRAL,
						    .kind = "profile",
						    .subject = json_string_value(item) });
	if (pinned) {
		restriction(report, "pinned", "{target}", text_at(pinned, "target"));
		restriction(report, "pinned", "~", text_at(pinned, "home"));
	}
	if (command)
		restriction(report, "only runs", NULL, report_words(report, command));
	if (text_at(report->plan, "expires"))
		describe_expiry(report, text_at(report->plan, "expires"));
	if (json_object_get(report->plan, "hostname"))
		report_fact(report, &(struct fact){ .topic = TOPIC_LAUNCH,
						    .effect = EFFECT_NEUTRAL,
						    .kind = "host name",
						    .detail = text_at(report->plan, "hostname") });
	restrict_each(report, json_object_get(forbidden, "at_or_above"), "no target at", NULL);
	restrict_each(report, json_object_get(forbidden, "within"), "no target in", NULL);
	restrict_each(report, json_object_get(report->plan, "private"), "never granted", NULL);
	json_array_foreach (json_object_get(report->plan, "not_root"), i, item)
		report_fact(report, &(struct fact){ .topic = TOPIC_LAUNCH,
						    .effect = EFFECT_RESTRICTION,
						    .kind = "not as root",
						    .subject = text_at(item, "why"),
						    .entry = item,
						    .implied = root_is_harmless });
}

static bool has_own_network(struct report *other, const struct fact *fact)
{
	(void)fact;
	return !text_is(json_object_get(other->plan, "network"), "mode", "host");
}

static void describe_mode(struct report *report, const json_t *network)
{
	static const char *const modes[][2] = {
		{ "none", "a loopback of its own, and no route out" },
		{ "egress", "the internet, but none of the host's addresses" },
		{ "host", "the host's own network, its loopback included" },
	};
	const char *mode = network ? text_at(network, "mode") : "none";
	size_t rank = 0;

	while (rank < ARRAY_LEN(modes) && strcmp(modes[rank][0], mode) != 0)
		rank++;
	report_fact(report,
		    &(struct fact){ .topic = TOPIC_NETWORK,
				    .effect = EFFECT_GRANT,
				    .kind = "mode",
				    .detail = mode,
				    .rank = (int64_t)rank,
				    .entry = network,
				    .note = rank < ARRAY_LEN(modes) ? modes[rank][1] : "unknown" });
	if (rank >= 1)
		report_provides(report, ASSET_INTERNET);
	if (rank >= 2) {
		report_provides(report, ASSET_HOST_SERVICES);
		/* X11 listens on an abstract socket, which only a recent Landlock can withhold. */
		report_provides(report, ASSET_DISPLAY);
	}
}

void describe_network_mode(struct report *report)
{
	const json_t *network = json_object_get(report->plan, "network");

	describe_mode(report, network);
	if (text_at(network, "landlock"))
		report_fact(
			report,
			&(struct fact){ .topic = TOPIC_NETWORK,
					.effect = EFFECT_RESTRICTION,
					.kind = "landlock",
					.subject = "abstract sockets",
					.detail = text_at(network, "landlock"),
					.note = "the host's are out of reach only from Linux 6.12",
					.entry = network,
					.implied = has_own_network });
}

static enum effect effect_of_sysctl(const char *name)
{
	if (strcmp(name, "net/ipv4/ip_unprivileged_port_start") == 0)
		return EFFECT_GRANT;
	/* A ping reaches no further than the network's mode allows. */
	if (strcmp(name, "net/ipv4/ping_group_range") == 0 ||
	    strcmp(name, "net/ipv4/tcp_wmem") == 0)
		return EFFECT_NEUTRAL;
	return EFFECT_UNKNOWN;
}

void describe_sysctls(struct report *report, const json_t *view)
{
	json_t *entry;
	size_t i;

	json_array_foreach (json_object_get(view, "sysctls"), i, entry) {
		const char *name = text_at(entry, "name");

		report_fact(
			report,
			&(struct fact){
				.topic = path_within(name, "net") ? TOPIC_NETWORK : TOPIC_LIMITS,
				.effect = effect_of_sysctl(name),
				.kind = "sysctl",
				.subject = name,
				.detail = report_text(report, "= %s", text_at(entry, "value")),
				.entry = entry });
	}
}

void describe_engine_view(struct report *report)
{
	const json_t *engine = json_object_get(report->plan, "engine");
	json_t *capability;
	size_t i;

	if (!engine)
		return;
	report_provides(report, ASSET_CONTAINERS);
	report_fact(report, &(struct fact){ .topic = TOPIC_ENGINE,
					    .effect = EFFECT_GRANT,
					    .kind = "engine",
					    .subject = "beside the sandbox",
					    .entry = engine });
	report->in_engine = true;
	report_fact(report, &(struct fact){ .topic = TOPIC_LAUNCH,
					    .kind = "command",
					    .detail = report_words(
						    report, json_object_get(engine, "command")),
					    .entry = engine });
	report_fact(report, &(struct fact){ .topic = TOPIC_LAUNCH,
					    .kind = "ids from",
					    .detail = text_at(engine, "ids"),
					    .entry = engine });
	json_array_foreach (json_object_get(engine, "capabilities"), i, capability)
		report_fact(report, &(struct fact){ .topic = TOPIC_LAUNCH,
						    .effect = EFFECT_GRANT,
						    .kind = "capability",
						    .subject = json_string_value(capability),
						    .entry = engine });
	describe_mounts(report, &report->engine_tree);
	describe_environ(report, engine);
	describe_sysctls(report, engine);
	describe_syscalls(report, engine);
	report->in_engine = false;
}
