#include "compiler/features/desktop/desktop.h"

static const struct type part = { "a part of the desktop", WORDS("wayland", "x11", "clipboard") };

/* clang-format off */
const struct key desktop_keys[] = {
	{ "devices", SHAPE_LIST, &host_path_type, RULE_UNION, "device nodes" },
	{ "desktop", SHAPE_LIST, &part, RULE_UNION, "displays, and the terminal's clipboard" },
	{ 0 },
};
/* clang-format on */
