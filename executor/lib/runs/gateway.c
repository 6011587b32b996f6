#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/socket.h>

#include "executor/lib/plan/variables.h"
#include "executor/lib/runs/gateway.h"

/* Of the target's hash: as many as fit into any off_t. */
#define OFFSET_DIGITS (2 * sizeof(off_t) - 1)

void gateway_limit_wait(int connection)
{
	static const struct timeval patience = { .tv_sec = GATEWAY_PATIENCE_SECONDS };

	setsockopt(connection, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof(patience));
}

json_t *gateway_request(int connection, json_t *message)
{
	json_auto_t *taken = message;

	errno = 0;
	return send_json(connection, taken) ? receive_json(connection) : NULL;
}

int askers_open(const json_t *variables)
{
	AUTO_FREE char *path = expand(variables, "{state}/askers");

	return open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
}

static struct flock byte_of_target(const json_t *variables)
{
	AUTO_FREE char *hash = sha256_hex(variable(variables, "target"));

	hash[OFFSET_DIGITS] = '\0';
	return (struct flock){ .l_type = F_WRLCK, .l_start = strtoll(hash, NULL, 16), .l_len = 1 };
}

bool askers_join(int askers, const json_t *variables)
{
	struct flock lock = byte_of_target(variables);

	return fcntl(askers, F_OFD_SETLK, &lock) == 0;
}

bool askers_has_one(int askers, const json_t *variables)
{
	struct flock lock = byte_of_target(variables);

	return fcntl(askers, F_OFD_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
}
