/* A message with any content gives only a prefix that fits its family. */
#include <stdlib.h>
#include <string.h>

#include "executor/helpers/pasta/pasta.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	size_t length = size - size % MNL_ALIGNTO;
	struct nlmsghdr *message;
	struct prefix prefix;

	if (length < sizeof(*message))
		return 0;
	message = memcpy(allocate(length, 1), data, length);
	message->nlmsg_len = (uint32_t)length;
	if (route_read(message, &prefix) == ROUTE_OWN &&
	    !(prefix.family == AF_INET ? prefix.length <= 32
				       : prefix.family == AF_INET6 && prefix.length <= 128))
		abort();
	free(message);
	return 0;
}
