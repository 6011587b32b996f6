#include "compiler/features/network/network.h"

static const struct type network = { "a kind of network", WORDS("egress", "host") };
static const struct type mtu = { "a number", read_integer, .least = 1280, .most = 65520 };

/* clang-format off */
const struct key network_keys[] = {
	{ "network", SHAPE_ONE, &network, RULE_WIDEST, "the internet, or the host's own network" },
	{ "dns", SHAPE_ONE, &boolean_type, RULE_UNION, "a resolver" },
	{ "mtu", SHAPE_ONE, &mtu, RULE_AGREE, "the largest packet on the way out" },
	{ 0 },
};
/* clang-format on */
