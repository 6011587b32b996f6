#include "compiler/features/engine/engine.h"

static const struct type podman = { "a kind of engine", WORDS("socket", "build") };

/* clang-format off */
const struct key engine_keys[] = {
	{ "podman", SHAPE_ONE, &podman, RULE_WIDEST, "a private container engine" },
	{ 0 },
};
/* clang-format on */
