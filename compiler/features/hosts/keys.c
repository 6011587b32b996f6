#include <string.h>

#include "compiler/features/hosts/hosts.h"

static json_t *read_host(struct checker *k, const struct toml_node *node, const struct type *type)
{
	const char *text = expect_line(k, node, type->noun);
	struct host host;
	const char *mistake;

	if (!text)
		return NULL;
	mistake = type == &host_type ? host_parse(text, &host) : host_parse_entry(text, &host);
	if (!mistake)
		return json_string(host_text(&host).text);
	diag_error(k->c, node->at, "\"%s\" is not a host", text);
	diag_hint(k->c, "%s", strcmp(text, "*") == 0 ? "for every host, include @net" : mistake);
	return NULL;
}

const struct type host_type = { .noun = "a host", .read = read_host };
static const struct type entry_type = { .noun = "a host", .read = read_host };

/* clang-format off */
const struct key hosts_keys[] = {
	{ "allow_hosts", SHAPE_LIST, &entry_type, RULE_UNION, "hosts the sandbox may connect to" },
	{ "deny_hosts", SHAPE_LIST, &entry_type, RULE_UNION, "exceptions to those" },
	{ "ask_hosts", SHAPE_ONE, &boolean_type, RULE_UNION, "put other names to `snugc ask`" },
	{ 0 },
};
/* clang-format on */
