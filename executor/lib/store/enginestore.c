#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "executor/lib/store/enginestore.h"
#include "executor/lib/util/util.h"

bool store_lock(int lock_file, enum store_lock which, short type, bool wait)
{
	struct flock lock = { .l_type = type, .l_start = which, .l_len = 1 };

	return TEMP_FAILURE_RETRY(fcntl(lock_file, wait ? F_OFD_SETLKW : F_OFD_SETLK, &lock)) == 0;
}

bool store_is_locked(int lock_file, enum store_lock which)
{
	struct flock lock = { .l_type = F_WRLCK, .l_start = which, .l_len = 1 };

	return fcntl(lock_file, F_OFD_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
}

char *store_holder(int lock_file)
{
	char words[512] = "";

	if (pread(lock_file, words, sizeof(words) - 1, 0) <= 0)
		return format("another run");
	return format("%s", words);
}
