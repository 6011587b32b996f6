/* Messages about one tool's settings. */
#include <stdarg.h>
#include <stdio.h>

#include "executor/lib/settings/sift.h"
#include "executor/lib/util/json.h"

bool say(struct sifter *sifter, const char *fmt, ...)
{
	AUTO_FREE char *line = NULL;
	va_list arguments;
	bool is_new;

	va_start(arguments, fmt);
	if (vasprintf(&line, fmt, arguments) < 0)
		die("out of memory");
	va_end(arguments);
	is_new = !member(sifter->said, line);
	if (is_new)
		warning("%s: %s", sifter->tool, line);
	set_add(sifter->said, line);
	return is_new;
}

void say_lost(struct sifter *sifter, const char *what, const char *why, bool may_name_server)
{
	const char *tool = sifter->tool;

	if (may_name_server && sifter->has_network)
		die("%s could reach another server than on the host, as %s cannot go in: %s, or add "
		    "settings.omit = [\"%s:*\"] to a profile",
		    tool, what, why, tool);
	say(sifter, "%s stays out: %s", what, why);
}
