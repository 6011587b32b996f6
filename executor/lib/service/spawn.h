/* Starting one of snug's own processes. Each function succeeds or dies. */
#ifndef SNUG_SPAWN_H
#define SNUG_SPAWN_H

#include "executor/lib/util/util.h"

/* Like fork, with a socket between the two. The child dies with its parent. */
pid_t spawn(int namespaces, int *channel);
/* A program of libexec/snug, with the command as its arguments. service.h has its side. */
pid_t spawn_helper(const char *name, char *const command[], int *control);
int exit_code(int wait_status);

void write_setting(const char *path, const char *value);
/* In a new user namespace: the one user and the one group that it has. */
void map_ids(uid_t uid, gid_t gid, uid_t outer_uid, gid_t outer_gid);

#endif
