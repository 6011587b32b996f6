#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

#include "executor/lib/util/util.h"

const char *program_name = "snugx";
int failure_status = EXIT_REFUSED;
void (*before_dying)(void);

/* Messages quote names that a sandbox chose, so no byte may reach the terminal as a control. */
__attribute__((format(printf, 1, 0))) static void report(const char *fmt, va_list args)
{
	char message[4096];
	char shown[4 * sizeof(message)];
	size_t length = 0;

	vsnprintf(message, sizeof(message), fmt, args);
	for (const unsigned char *c = (unsigned char *)message; *c; c++)
		length += (size_t)snprintf(shown + length, sizeof(shown) - length,
					   *c >= ' ' && *c <= '~' ? "%c" : "\\x%02x", *c);
	/* The terminal may be in raw mode. */
	dprintf(STDERR_FILENO, "%s: %.*s%s\n", program_name, (int)length, shown,
		isatty(STDERR_FILENO) ? "\r" : "");
}

void warning(const char *fmt, ...)
{
	va_list args;

	va_start(args, fmt);
	report(fmt, args);
	va_end(args);
}

void die(const char *fmt, ...)
{
	va_list args;

	va_start(args, fmt);
	report(fmt, args);
	va_end(args);
	if (before_dying)
		before_dying();
	_exit(failure_status);
}
