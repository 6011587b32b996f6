/* The talk between a process and the init that it has started. */
#include "executor/snugx/snugx.h"

void exit_unless(bool succeeded)
{
	if (!succeeded)
		_exit(EXIT_REFUSED);
}

void channel_send(const struct run *run, enum message message, int fd)
{
	exit_unless(send_byte(run->channel, (unsigned char)message, fd));
}

int channel_await(const struct run *run, enum message message)
{
	int fd;

	exit_unless(receive_byte(run->channel, &fd) == (int)message);
	return fd;
}
