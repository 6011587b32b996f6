/*
 * What `snugc selftest` runs as a sandbox's command. It is no service. Its argument is JSON that
 * describes the host side, and it prints an array of measurements.
 */
#ifndef SNUG_SELFTEST_PROBE_H
#define SNUG_SELFTEST_PROBE_H

#include "executor/lib/util/util.h"

struct probe {
	json_t *plan; /* /snug/plan.json */
	json_t *host; /* variables, uid, namespaces, port, socket: see compiler/doctor/selftest.c */
	json_t *measurements;
	const char *layer;
};

/* OPEN is what the plan leaves open. A truth value converts to FAILED or HOLDS. */
enum verdict { FAILED, HOLDS, OPEN };

__attribute__((format(printf, 3, 4))) void measured(struct probe *probe, enum verdict verdict,
						    const char *fmt, ...);

void probe_files(struct probe *probe);
void probe_syscalls(struct probe *probe);
void probe_network(struct probe *probe);
/* process.c */
void probe_namespaces(struct probe *probe);
void probe_privileges(struct probe *probe);
void probe_environment(struct probe *probe);
void probe_descriptors(struct probe *probe);
void probe_limits(struct probe *probe);

/* Whether the plan gives the sandbox the host's network. */
bool shares_network(const struct probe *probe);

#endif
