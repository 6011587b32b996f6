/* What this host's kernel withholds, whatever a plan allows. Settings are named as by sysctl. */
#ifndef SNUG_HOST_KERNEL_H
#define SNUG_HOST_KERNEL_H

#include <stdbool.h>

#define PERF_PARANOID "kernel.perf_event_paranoid"

/* Both return allocated memory. The value is "" if this kernel has no such setting. */
char *setting_path(const char *name);
char *setting_value(const char *name);
bool setting_is(const char *name, const char *value);

bool apparmor_restricts_namespaces(void);
/* 0 if this process can profile itself, or else the errno. */
int perf_error(void);

#endif
