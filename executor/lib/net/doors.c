#include <string.h>
#include <unistd.h>

#include "executor/lib/net/doors.h"
#include "executor/lib/plan/variables.h"

char *doors_name_prefix(const char *target)
{
	AUTO_FREE char *digest = sha256_hex(target);

	return format("snug/doors/%u/%.32s/", geteuid(), digest);
}

socklen_t doors_address(struct sockaddr_un *address, const char *name)
{
	size_t length = strnlen(name, sizeof(address->sun_path) - 1);

	*address = (struct sockaddr_un){ .sun_family = AF_UNIX };
	memcpy(address->sun_path + 1, name, length);
	return (socklen_t)(offsetof(struct sockaddr_un, sun_path) + 1 + length);
}

bool peer_is_this_user(int socket)
{
	struct ucred peer;
	socklen_t size = sizeof(peer);

	return getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 &&
	       peer.uid == geteuid();
}
