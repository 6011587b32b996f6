#include "compiler/features/packages/packages.h"

static const struct type manager = { "a package manager", WORDS(PACKAGE_MANAGERS) };

/* clang-format off */
const struct key packages_keys[] = {
	{ "package_managers", SHAPE_LIST, &manager, RULE_UNION, "tools that get your settings, without tokens" },
	{ 0 },
};
/* clang-format on */
