/* Connections from the sandbox, and those to the host's agent. */
#ifndef SNUG_SSH_FILTER_H
#define SNUG_SSH_FILTER_H

#include "executor/helpers/ssh-filter/policy.h"

struct filter {
	struct policy policy;
	size_t clients;
	bool refused_login;
};

/* Adds the keys of the agent at `connection`, one field each, and closes it. False if it is mute.
 */
bool filter_ask_keys(int connection, struct buffer *keys);
/* For loop_accept, with a struct filter. */
void filter_accept(int fd, void *data);

#endif
