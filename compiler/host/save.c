#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "compiler/host/save.h"
#include "compiler/profile/compiler.h"

bool save_file(const char *path, const char *text, mode_t mode, enum save how)
{
	int directory = (int)(basename(path) - path);
	AUTO_FREE char *temporary = format("%.*s.snug-XXXXXX", directory, path);
	AUTO_CLOSE int fd = mkostemp(temporary, O_CLOEXEC);
	mode_t mask = umask(0);
	bool saved;
	int cause;

	umask(mask);
	if (fd < 0)
		return false;
	saved = fchmod(fd, mode & ~mask) == 0 && write_all(fd, text, strlen(text)) &&
		fsync(fd) == 0 && (how == SAVE_NEW ? link : rename)(temporary, path) == 0;
	cause = errno;
	if (!saved || how == SAVE_NEW)
		unlink(temporary);
	errno = cause;
	return saved;
}
