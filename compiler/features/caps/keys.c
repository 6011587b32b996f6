#include <stdlib.h>

#include "compiler/features/caps/caps.h"

/* The kernel grants no less than a millisecond in each tenth of a second. */
#define FEWEST_CPUS "0.01"
#define MOST_CPUS "65536"

static json_t *read_cpus(struct checker *k, const struct toml_node *node, const struct type *type)
{
	double cpus;

	if (node->type != TOML_FLOAT && !expect_type(k, node, TOML_INTEGER, type->noun))
		return NULL;
	cpus = node->type == TOML_FLOAT ? strtod(node->string, NULL) : (double)node->integer;
	if (cpus >= strtod(FEWEST_CPUS, NULL) && cpus <= strtod(MOST_CPUS, NULL))
		return json_integer((json_int_t)(cpus * MILLICPUS_PER_CPU + 0.5));
	diag_error(k->c, node->at, "this is out of range");
	diag_hint(k->c, "give from " FEWEST_CPUS " to " MOST_CPUS);
	return NULL;
}

static const struct type cpus_type = { "a number, such as 1.5", read_cpus,
				       .schema = "{\"type\": \"number\", \"minimum\": " FEWEST_CPUS
						 ", \"maximum\": " MOST_CPUS "}" };

/* clang-format off */
const struct key caps_keys[] = {
	{ "limits.memory", SHAPE_ONE, &size_type, RULE_TIGHTEST, "memory in all, with no swap" },
	{ "limits.cpus", SHAPE_ONE, &cpus_type, RULE_TIGHTEST, "processors' worth of time in all" },
	{ 0 },
};
/* clang-format on */
