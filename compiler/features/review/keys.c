#include "compiler/features/review/review.h"

/* clang-format off */
const struct key review_keys[] = {
	{ "staged", SHAPE_LIST, &host_path_type, RULE_UNION,
	  "host content whose changes wait for review" },
	{ "watch", SHAPE_LIST, &path_pattern_type, RULE_UNION,
	  "paths reported at exit if they changed" },
	{ 0 },
};
/* clang-format on */
