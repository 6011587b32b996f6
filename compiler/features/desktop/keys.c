#include "compiler/features/desktop/desktop.h"

static const struct type display = { "a display", WORDS("wayland", "x11") };

/* clang-format off */
const struct key desktop_keys[] = {
	{ "devices", SHAPE_LIST, &host_path_type, RULE_UNION, "device nodes" },
	{ "desktop", SHAPE_LIST, &display, RULE_UNION, "display sockets" },
	{ 0 },
};
/* clang-format on */
