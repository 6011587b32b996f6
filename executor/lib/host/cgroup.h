/* The host's cgroups, of version 2. Each is named by its directory. Strings are the caller's. */
#ifndef SNUG_HOST_CGROUP_H
#define SNUG_HOST_CGROUP_H

#include "executor/lib/util/util.h"

#define CGROUPS "/sys/fs/cgroup"

/* This process's; NULL unless version 2 is mounted at CGROUPS, and shows it. */
char *cgroup_own(void);
char *cgroup_above(const char *cgroup);
/* Whether this user may make cgroups in it, and move processes between those. */
bool cgroup_is_delegated(const char *cgroup);

/* The text of one of its files, or NULL. */
char *cgroup_read(const char *cgroup, const char *file);
/* The number after `label` in one of its files, or -1. */
json_int_t cgroup_number(const char *cgroup, const char *file, const char *label);
/* False with errno. */
bool cgroup_write(const char *cgroup, const char *file, const char *value);

#endif
