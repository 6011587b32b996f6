/* What `snugc doctor` tries and `snugc fix` mends. The tables are in doctor.c and fix.c. */
#ifndef SNUG_DOCTOR_CHECKS_H
#define SNUG_DOCTOR_CHECKS_H

#include <pwd.h>

#include "compiler/host/kernel.h"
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

/* The command that applies the cures, with this snugc's path: sudo has a PATH of its own. */
const char *fix_command(void);

/* Whom a fix is for: this user, or the one who ran sudo. NULL for root itself. */
const struct passwd *find_caller(void);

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

/* Like trial, but runs `script` with sh. */
const char *trial_of(const char *lines, const char *script);

/* system.c. Each returns allocated memory. */
/* NULL if the file cannot be read. */
char *file_text(const char *path);
/* "" if the file cannot be read. */
char *first_line(const char *path);
/* Looks on PATH, and in the directories that only root's PATH has. NULL if it is absent. */
char *find_admin_program(const char *name);

/* settings.c */
#define ENOUGH_NAMESPACES "15000"
/* The advice to set it by hand. */
const char *raise_setting(const char *name, const char *value);
bool needs_settings(void);
fix_function fix_settings;

/* host.c, features.c */
check_function check_kernel, check_namespaces, check_proc, check_seccomp;
check_function check_profiles, check_defaults, check_overlay, check_landlock, check_pasta,
	check_perf, check_nesting, check_cgroup;

/* tun.c */
#define TUN "/dev/net/tun"
#define OR_A_LIST "; allow_hosts works without it"
check_function check_tun;
bool needs_tun(void);
fix_function fix_tun;

/* apparmor.c */
bool needs_apparmor(void);
fix_function fix_apparmor;

/* containers.c, subuid.c */
check_function check_podman, check_podman_helpers, check_subordinate_ids;
bool needs_subuid(void);
fix_function fix_subuid;

#endif
