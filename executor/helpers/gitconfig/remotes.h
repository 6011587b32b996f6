/* The URLs of a repository's remotes. Its config is the sandbox's to write. */
#ifndef SNUG_GIT_REMOTES_H
#define SNUG_GIT_REMOTES_H

#include "executor/lib/util/util.h"

/* remotes.c. Whether `config` has a remote.*.url that matches. A malformed one has none. */
bool config_has_remote(const char *config, const char *glob);

/* reader.c. A confined process that reads the config, and answers yes or no. */
struct remote_reader {
	pid_t pid;
	int channel;
};

/* It is a fork, so start it before anything of the host's is read. */
struct remote_reader remote_reader_start(const char *config_path);
bool remote_reader_ask(const struct remote_reader *reader, const char *glob);
void remote_reader_stop(struct remote_reader *reader);

#endif
