/*
 * snugx builds the sandbox that a plan describes. Unless it says otherwise, a function here
 * succeeds or dies, and what it allocates lasts as long as the process.
 */
#ifndef SNUG_SNUGX_H
#define SNUG_SNUGX_H

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/select.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "executor/lib/host/links.h"
#include "executor/lib/host/trees.h"
#include "executor/lib/plan/entries.h"
#include "executor/lib/plan/plan.h"
#include "executor/lib/plan/variables.h"
#include "executor/lib/runs/channel.h"
#include "executor/lib/runs/record.h"
#include "executor/lib/service/spawn.h"
#include "executor/lib/util/json.h"

/* <sys/mount.h> has this, but before glibc 2.36 it clashes with the kernel's header. */
#define MNT_DETACH 2
/* Where init and a joined command's parent keep their channel, once the command runs. */
#define CHANNEL_FD 3
#define READ_ONLY (MOUNT_ATTR_RDONLY | MOUNT_ATTR_NODEV)

/* A mount of the plan, or one that follows from it, as it is to be made on this host. */
struct mount {
	enum mount_kind kind;
	const char *at, *source;  /* expanded, and free of the host's links */
	struct mount_entry entry; /* all zero if it follows from another entry */
	bool alias;		  /* a symlink that stands where the host has one */
	bool moved;		  /* `at` is where one of the host's links leads */
	bool on_link;		  /* a pin that holds one of the host's links in place */
	bool soft; /* a restriction that also stands at the end of the link on its way */
	bool seal; /* made read-only once all that lies below it is in place */
};

/* Of a file that snugx makes. */
struct content {
	const char *bytes;
	size_t length;
	mode_t mode;
};

/* The sandbox, or in the engine's launcher the engine. */
struct box {
	json_t *plan;
	struct mount *mounts; /* sorted: a directory comes before what lies in it */
	size_t count;
	int root;
	int covers;	   /* the tmpfs of the files that are laid over others; -1 until one is */
	json_t *own;	   /* the set of devices that are snugx's own tmpfs */
	int filter;	   /* a memory file of seccomp instructions */
	json_t *activated; /* [{fd, name}]: listening sockets for the program */
};

struct helper {
	struct service_entry service;
	json_t *entry; /* as the plan has it */
	json_t *reply; /* NULL until it is ready */
	pid_t pid;     /* 0 unless it is running */
	int control;   /* -1 if it was never started */
	bool ends_run; /* it has exited with EXIT_ENDS_RUN */
	struct helper *next;
};

struct run {
	json_t *plan;	       /* without its signature */
	const char *canonical; /* the bytes that were signed */
	const char *signer, *digest;
	const char *plan_file; /* NULL unless the plan is a file of the host */
	json_t *variables;
	struct link_rule links;
	char **command;
	const char *start; /* where the command starts; NULL for the target */
	fd_set kept;	   /* the caller's descriptors that go in */
	int status_fd;
	const char *purpose; /* the verb of snugc that has started it, or NULL */
	bool accepts_grants;
	json_t *trusted_within; /* the targets for which the signer is trusted; NULL for all */
	int record;		/* locked for as long as the run lasts */
	int calls;		/* the control socket, until its helper has it */
	sigset_t caught, callers_mask;
	mode_t callers_umask;
	uid_t uid;
	gid_t gid;
	struct box box;
	struct helper *helpers, *terminal, *engine;
	json_t *host_sockets;
	int engine_listener;
	pid_t init;
	int channel;		/* between snugx and init */
	fsfilcnt_t first_files; /* in memory, before the command started */
};

/* How the sandbox has ended. */
struct ending {
	int status;
	int signal;	 /* that ended the command, or 0 */
	long peak_bytes; /* of its largest process */
	bool command_not_found, out_of_time, service_failed;
	json_t *remains; /* descriptors, in the order of `enum remains`; often none */
};

/* NOLINTBEGIN(bugprone-macro-parentheses): `each` is a name to declare. */
#define FOR_EACH_HELPER(each, run)                                                                 \
	for (struct helper *each = (run)->helpers; each; each = each->next)
/* NOLINTEND(bugprone-macro-parentheses) */

/* On the host, in this order: load.c, verify.c, bind.c, resolve.c. */
void plan_load(struct run *run, const char *file);
bool signature_holds(const char *key, const char *sshsig, const char *message);
void plan_verify(struct run *run);
void plan_hold_to_ceiling(struct run *run);
void variables_bind(struct run *run, const char *directory);
/* Makes run->box from `view`, which is the plan or its "engine". */
void box_resolve(struct run *run, json_t *view);

/* aliases.c. Each path at which the host shows `path`, or a part of it, as a set. */
json_t *host_aliases(const char *path);
void list_writable(const struct box *box);

/* register.c. Makes the run known to `snugc ps`, and takes that back. */
void run_register(struct run *run);
void run_unregister(const struct run *run);

/* cgroups.c. Where programs look for their limits, each with the host's directory for this one. */
json_t *own_cgroups(const struct run *run);

/* channel.c. For a talk with another of snug's processes. If that one has ended, it has said why.
 */
void exit_unless(bool succeeded);
/* `fd` is -1 for a message that carries none. */
void channel_send(const struct run *run, enum message message, int fd);
int channel_await(const struct run *run, enum message message);

/* namespaces.c */
void namespaces_enter(struct run *run);
void cgroup_join(const struct run *run);
void sysctls_apply(const struct run *run);

/* view.c. Those that return a descriptor give -1 and errno for a path that cannot be had. */
void view_begin(struct box *box);
int new_filesystem(const char *type, unsigned int attributes, const char *const options[]);
int new_tmpfs(struct box *box, json_int_t size, const char *mode);
bool is_own(const struct box *box, int fd);
bool is_directory(int fd);
int open_own_parent(struct box *box, const char *path);
int open_mount_point(struct box *box, const char *path, bool directory);
void attach(int tree, int point, const char *name);
void seal(const struct box *box, const struct mount *m);
void view_enter(struct box *box);

/* mounts.c, files.c, restrict.c, overlay.c */
void view_build(struct run *run);
void place_file(struct box *box, const char *at, struct content content);
void cover_with_file(struct box *box, int point, const char *at, struct content content);
void covers_detach(struct box *box);
void mount_file(struct run *run, const struct mount *m);
void make_node(struct box *box, const struct mount *m);
void mount_restriction(struct box *box, struct mount *m);
void restrict_as_asked(struct box *box, const json_t *reply);
int open_store(struct run *run, const struct mount *m);
void mount_overlay(struct run *run, const struct mount *m, int lower);
void mount_overlay_alone(struct run *run, const struct mount *m);

/* services.c, sockets.c */
/* Starts a helper that is no service of the plan, and introduces it. `config` may be NULL. */
struct helper *service_call(struct run *run, const char *name, json_t *config);
void services_start_first(struct run *run);
void services_start(struct run *run);
void control_start(struct run *run);
struct helper *service_named(struct run *run, const char *name);
void service_introduce(struct run *run, struct helper *helper);
json_t *service_await(struct helper *helper);
void service_ended(struct helper *helper, int wait_status);
void service_stop(const struct run *run, struct helper *helper);
void services_conclude(struct run *run, const struct ending *ending);
int listen_in(int directory, const char *name);
void host_sockets_open(struct run *run, const struct helper *helper);
int socket_for_helper(struct run *run, json_t *entry);
void sockets_activate(struct run *run);

/* descriptors.c */
void descriptors_begin(struct run *run);
void descriptors_keep(struct run *run, int fd);
void descriptors_keep_named_pipes(struct run *run);
void descriptors_replace_terminals(const struct run *run, int pty);
void descriptors_reopen(struct run *run);

/* environ.c, seccomp.c, confine.c, status.c */
char **argument_vector(const json_t *words);
void environment_build(struct run *run);
void filter_compile(const struct box *box);
void filter_load(const struct box *box);
bool landlock_apply(const struct run *run);
void capabilities_drop(const json_t *except);
unsigned int limit_seconds(const struct run *run, const char *name, unsigned int usual);
void limits_apply(const struct run *run);
json_t *namespace_identities(void);
void status_started(const struct run *run, const json_t *host_namespaces, bool landlock);
void status_exited(const struct run *run, const struct ending *ending);

/* init.c, command.c, join.c, reap.c, remains.c, supervise.c */
_Noreturn void init_run(struct run *run, const json_t *host_namespaces);
int take_terminal(struct run *run);
pid_t command_start(struct run *run, int pty);
_Noreturn void join(struct run *run, int client);
/* `seconds` is the command's time limit, or 0. */
_Noreturn void reap(struct run *run, pid_t command, int pty, unsigned int seconds);
fsfilcnt_t files_in_memory(const struct box *box);
void remains_send(const struct run *run, int status);
void signals_catch(struct run *run);
bool is_request_to_end(int signal_number);
struct ending supervise(struct run *run);

#endif
