#include "compiler/features/keep/keep.h"

/* clang-format off */
const struct key keep_keys[] = {
	{ "keep", SHAPE_LIST, &path_type, RULE_UNION, "overlays whose changes last, for the target" },
	{ 0 },
};
/* clang-format on */
