/* Reading the host's own files, and finding its administrator's programs. */
#include <fcntl.h>
#include <string.h>

#include "compiler/doctor/checks.h"
#include "executor/lib/host/hostprog.h"

#define MAX_FILE_BYTES ((size_t)16 << 20)

char *file_text(const char *path)
{
	AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC);
	size_t length;

	return fd < 0 ? NULL : read_all(fd, MAX_FILE_BYTES, &length);
}

char *first_line(const char *path)
{
	AUTO_FREE char *text = file_text(path);

	return text ? format("%.*s", (int)strcspn(text, "\n"), text) : format("%s", "");
}

char *find_admin_program(const char *name)
{
	static const char *const places[] = { "", "/usr/sbin/", "/sbin/" };
	char *found = NULL;

	for (size_t i = 0; i < ARRAY_LEN(places) && !found; i++) {
		AUTO_FREE char *path = format("%s%s", places[i], name);

		found = host_program_find(path);
	}
	return found;
}
