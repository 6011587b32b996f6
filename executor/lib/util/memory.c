#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "executor/lib/util/util.h"

void *allocate(size_t count, size_t size)
{
	void *memory = calloc(count ? count : 1, size);

	if (!memory)
		die("out of memory");
	return memory;
}

char *format(const char *fmt, ...)
{
	va_list args;
	char *text;

	va_start(args, fmt);
	if (vasprintf(&text, fmt, args) < 0)
		die("out of memory");
	va_end(args);
	return text;
}

void free_pointer(void *address_of_pointer)
{
	free(*(void **)address_of_pointer);
}
