/* The name and email that the host's git would use in the target. */
#ifndef SNUG_GIT_AUTHOR_H
#define SNUG_GIT_AUTHOR_H

#include "executor/lib/service/service.h"

/* Each is the caller's to free, or NULL. */
struct author {
	char *name, *email;
};

/* `directory` is the target's git directory, which need not exist; `common` holds its config. */
struct author author_of_host(const struct service *service, const char *directory,
			     const char *common);

#endif
