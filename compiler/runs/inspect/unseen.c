/* A record that is silent must not pass for a run that did nothing. */
#include "compiler/runs/inspect/inspect.h"
#include "executor/lib/runs/list.h"
#include "executor/lib/runs/record.h"

static const struct {
	const char *helper, *unseen;
} by_helper[] = {
	{ "forward", "What passed through the ports of host_ports and publish." },
	{ "doors", "What passed through the doors of listen_names." },
	{ "ssh-filter", "What was in a signed commit, and what was done after a login." },
	{ "containers", "What went on in a container or a build, and which images were pulled." },
	{ "display", "What the sandbox did on your desktop." },
};

static void add(json_t *unseen, const char *sentence)
{
	append(unseen, json_string(sentence));
}

static void add_losses(json_t *unseen, const json_t *account)
{
	const char *kind;
	json_t *count;

	if (number(account, "format") > RECORD_FORMAT)
		add(unseen,
		    "Whatever only a newer snug, which wrote this record, can read; upgrade snug.");
	if (number(account, "damaged_bytes"))
		append(unseen,
		       json_sprintf("What stood in %lld bytes of the record, which are damaged.",
				    number(account, "damaged_bytes")));
	json_object_foreach (member(account, "dropped"), kind, count)
		append(unseen,
		       json_sprintf(
			       "%s%lld more of the events \"%s\", for which there was no room.",
			       json_is_null(member(account, "exited")) ? "At least " : "",
			       json_integer_value(count), kind));
}

static void add_missing_end(json_t *unseen, const json_t *account)
{
	if (!json_is_null(member(account, "exited")) || json_is_null(member(account, "started")))
		return;
	if (has_helper(account, "gateway") && !text_is(account, "network", "host"))
		add(unseen, "The final totals of hosts and names; those shown may be too low.");
	if (has_helper(account, "watch") || has_helper(account, "moved"))
		add(unseen,
		    "What became of watched files, which is written at the end; see `snugc guard`.");
	if (has_helper(account, "staged"))
		add(unseen, "What was staged, which is written at the end; see `snugc changes`.");
}

static void add_network(json_t *unseen, const json_t *account)
{
	if (text_is(account, "network", "host"))
		add(unseen, "Connections and lookups, other than for a secret's hosts: the sandbox "
			    "had the host's own network.");
	else if (text_is(account, "network", "egress"))
		add(unseen, "Connections, other than to a secret's hosts. The sandbox could reach "
			    "any address on the internet, with or without a lookup. Under "
			    "allow_hosts each host is recorded.");
	else if (has_helper(account, "gateway"))
		add(unseen, "What was sent to a host, or received. Bytes are counted, and only the "
			    "requests with a secret are listed.");
}

static const char *unseen_writes(const json_t *account)
{
	if (has_helper(account, "staged"))
		return "What it wrote to a grant that is not staged.";
	if (has_helper(account, "watch"))
		return "What it wrote, other than to watched files; @target-review lists more.";
	return "What it wrote, in the project or any other grant; @target-review lists that.";
}

json_t *unseen_in(const json_t *account)
{
	json_t *unseen = json_array();

	add_losses(unseen, account);
	if (!flag(account, "kept")) {
		add(unseen, "Anything that the sandbox did: record_days in config.toml was 0.");
		return unseen;
	}
	if (!json_is_array(member(account, "helpers")))
		add(unseen, "Which network and features the run had, and so what else is missing.");
	add_missing_end(unseen, account);
	add_network(unseen, account);
	add(unseen, "Which files the sandbox read, and which programs it started.");
	add(unseen, unseen_writes(account));
	add(unseen, "Its input and output, and its use of any socket or device that was granted.");
	FOR_ITEMS (row, by_helper, ARRAY_LEN(by_helper))
		if (has_helper(account, row->helper))
			add(unseen, row->unseen);
	return unseen;
}
