#include <stdlib.h>
#include <string.h>

#include "compiler/features/ports/ports.h"

static int64_t port_in(const char *text, size_t length)
{
	return length && length <= 5 && strspn(text, "0123456789") >= length
		       ? strtoll(text, NULL, 10)
		       : 0;
}

/* The value is {"host": PORT, "guest": PORT}. */
static json_t *read_ports(struct checker *k, const struct toml_node *node, const struct type *type)
{
	int64_t host = node->integer, guest = host;

	if (node->type != TOML_INTEGER) {
		const char *text = expect_line(k, node, type->noun);
		size_t length = text ? strcspn(text, ":") : 0;

		if (!text)
			return NULL;
		host = port_in(text, length);
		guest = text[length] ? port_in(text + length + 1, strlen(text + length + 1)) : host;
	}
	if (host >= 1 && host <= UINT16_MAX && guest >= 1 && guest <= UINT16_MAX)
		return json_pack("{si si}", "host", (int)host, "guest", (int)guest);
	diag_error(k->c, node->at, "this is not a port");
	diag_hint(k->c, "write a number from 1 to 65535, or two as \"HOST:GUEST\"");
	return NULL;
}

static const struct type ports = {
	"a port, or \"HOST:GUEST\"", read_ports,
	.schema =
		"{\"anyOf\": [{\"type\": \"integer\", \"minimum\": 1, \"maximum\": 65535}," MATCHING(
			"^[0-9]{1,5}(:[0-9]{1,5})?$") "]}"
};

/* clang-format off */
const struct key ports_keys[] = {
	{ "host_ports", SHAPE_LIST, &ports, RULE_UNION, "ports of the host's loopback to reach" },
	{ "publish", SHAPE_LIST, &ports, RULE_UNION, "ports to offer on the host's loopback" },
	{ "listen_names", SHAPE_LIST, &name_type, RULE_UNION, "HTTP doors for `snugc proxy`" },
	{ 0 },
};
/* clang-format on */
