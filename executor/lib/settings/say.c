/* Messages about one tool's settings. */
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "executor/lib/host/hidden.h"
#include "executor/lib/settings/sift.h"
#include "executor/lib/util/json.h"

/* Returns whether the line was new, and so was printed. */
__attribute__((format(printf, 2, 0))) static bool say_once(struct sifter *sifter, const char *fmt,
							   va_list arguments)
{
	AUTO_FREE char *line = NULL;
	bool is_new;

	if (vasprintf(&line, fmt, arguments) < 0)
		die("out of memory");
	is_new = !member(sifter->said, line);
	if (is_new)
		warning("%s: %s", sifter->tool, line);
	set_add(sifter->said, line);
	return is_new;
}

bool say(struct sifter *sifter, const char *fmt, ...)
{
	va_list arguments;
	bool is_new;

	va_start(arguments, fmt);
	is_new = say_once(sifter, fmt, arguments);
	va_end(arguments);
	return is_new;
}

void say_or_omit(struct sifter *sifter, const char *key, const char *fmt, ...)
{
	va_list arguments;

	va_start(arguments, fmt);
	if (say_once(sifter, fmt, arguments))
		offer_omitting(sifter->site, sifter->tool, key);
	va_end(arguments);
}

void refuse_or_omit(const struct sifter *sifter, const char *key, const char *fmt, ...)
{
	char *line;
	va_list arguments;

	va_start(arguments, fmt);
	if (vasprintf(&line, fmt, arguments) < 0)
		die("out of memory");
	va_end(arguments);
	warning("%s", line);
	offer_omitting(sifter->site, sifter->tool, key);
	_exit(failure_status);
}

void say_lost(struct sifter *sifter, const char *what, const char *why, bool may_name_server)
{
	const char *tool = sifter->tool;

	if (may_name_server && sifter->has_network)
		refuse_or_omit(
			sifter, "*",
			"%s could reach another server than on the host, as %s cannot go in: %s, or add "
			"settings.omit = [\"%s:*\"] to a profile",
			tool, what, why, tool);
	say(sifter, "%s stays out: %s", what, why);
}

bool is_kept_out(struct sifter *sifter, const char *path, const char *at)
{
	const struct service *service = sifter->service;
	const char *name = basename(path);

	/* Whoever hides the place inside means to go without the file. */
	if (plan_hides_name(service->plan, service->variables, at, HIDDEN_BY_USER))
		return true;
	if (!plan_hides(service->plan, service->variables, path, HIDDEN_BY_USER))
		return false;
	if (access(path, F_OK) == 0 && !name_is_chosen(sifter, "omit", plain_name(name)))
		say_or_omit(
			sifter, name,
			"%s stays out: a profile hides it; to silence this, add settings.omit = [\"%s:%s\"]",
			path, sifter->tool, name);
	return true;
}
