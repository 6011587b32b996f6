/* What `snugc doctor` tries and `snugc fix` mends. The tables are in doctor.c and fix.c. */
#ifndef SNUG_DOCTOR_CHECKS_H
#define SNUG_DOCTOR_CHECKS_H

#include "executor/lib/util/util.h"

/* `cure` is NULL if the mechanism works. `detail` is what was seen, or the cause. */
struct finding {
	const char *detail;
	const char *cure;
};

/*
 * A check tries a mechanism, and reads no version. Each runs in a process of its own, which then
 * exits: it may enter namespaces, and need free nothing.
 */
typedef struct finding check_function(void);

/* Prints what it would change. With `apply` it makes the change. Returns the exit status. */
typedef int fix_function(bool apply);

/* Keeps the checks and fixes from running a program out of the project that the user is in. */
void distrust_current_directory(void);

/*
 * trial.c. Runs an empty command in a real sandbox. Returns NULL, or the first line of the refusal.
 * With `lines` the profile is @sys, @home, @target-rw and those, and nothing of the user's is read
 * or written. With NULL it is the user's own defaults, signed by the user's own key.
 */
const char *trial(const char *lines);
#define HOST_PROC "proc = \"host\"\n"
/* The lines with which a trial works on this host, "" or HOST_PROC; NULL if neither does. */
const char *trial_base(void);
/* An empty directory that scratch_remove takes away with its content. */
const char *scratch_make(void);
void scratch_remove(const char *directory);

/* host.c, features.c, apparmor.c */
check_function check_kernel, check_namespaces, check_proc, check_seccomp;
check_function check_profiles, check_defaults, check_overlay, check_landlock, check_tun,
	check_pasta;
fix_function fix_apparmor;

/* engine.c, subuid.c */
check_function check_podman, check_podman_helpers, check_subordinate_ids;
fix_function fix_subuid;

#endif
