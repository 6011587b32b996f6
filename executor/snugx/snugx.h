/*
 * snugx builds the sandbox that a plan describes. Unless it says otherwise, a function here
 * succeeds or dies, and what it allocates lasts as long as the process.
 */
#ifndef SNUG_SNUGX_H
#define SNUG_SNUGX_H

#include <errno.h>
#include <fcntl.h>
#include <linux/mount.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/select.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "executor/lib/host/links.h"
#include "executor/lib/plan/plan.h"
#include "executor/lib/plan/variables.h"
#include "executor/lib/util/json.h"

/* Kinds up to STAGED show host content. From PIN on they restrict, and stack in this order. */
enum kind {
	KIND_RO,
	KIND_RW,
	KIND_DEV,
	KIND_OVERLAY,
	KIND_STAGED,
	KIND_CACHE,
	KIND_SHARED,
	KIND_TMPFS,
	KIND_PROC,
	KIND_DEVPTS,
	KIND_FILE,
	KIND_DIR,
	KIND_SYMLINK,
	KIND_ALIAS, /* the link that stands where the host has one */
	KIND_PIN,
	KIND_PROTECT,
	KIND_HIDE,
};

struct mount {
	enum kind kind;
	const char *at;
	const char *source;
	json_t *entry; /* NULL if it follows from another entry */
	bool moved;    /* `at` is where one of the host's links leads */
	bool soft;     /* a restriction that also stands at the end of the link on its way */
	bool seal;     /* made read-only once all that lies below it is in place */
};

/* The sandbox, or its engine. */
struct box {
	json_t *plan;
	struct mount *mounts; /* sorted: a directory comes before what lies in it */
	size_t count;
	int root;
	json_t *own;	   /* the set of devices that are snugx's own tmpfs */
	int filter;	   /* a memory file of seccomp instructions */
	json_t *activated; /* [{fd, name}]: listening sockets for the program */
};

struct helper {
	const char *name;
	json_t *entry;
	json_t *reply; /* NULL until it is ready */
	pid_t pid;     /* 0 unless it is running */
	int control;
};

struct run {
	json_t *plan;	       /* without its signature */
	const char *canonical; /* the bytes that were signed */
	const char *signer, *digest;
	const char *plan_file; /* NULL unless the plan is a file of the host */
	json_t *variables;
	struct link_rule links;
	char **command;
	fd_set kept; /* the caller's descriptors that go in */
	int status_fd;
	sigset_t caught, callers_mask;
	mode_t callers_umask;
	uid_t uid;
	gid_t gid;
	struct box sandbox, engine;
	struct helper *helpers, *terminal, keeper;
	size_t helper_count;
	json_t *host_sockets;
	pid_t init;
	int channel;	 /* between snugx and init */
	int engine_link; /* between init and the engine */
};

/* On the host, in this order: load.c, verify.c, variables.c, resolve.c. */
json_t *plan_parse(const char *bytes, size_t length);
void plan_check_shape(json_t *plan);
void plan_load(struct run *run, const char *file);
bool signature_holds(const char *key, const char *sshsig, const char *message);
void plan_verify(struct run *run);
void variables_bind(struct run *run, const char *directory);
void mounts_resolve(struct run *run, struct box *box);

/* aliases.c. Each path at which the host shows `path`, or a part of it, as a set. */
json_t *host_aliases(const char *path);

/* process.c. Like fork, with a socket between the two. The child dies with its parent. */
pid_t spawn(int namespaces, int *channel);
int exit_code(int wait_status);
void write_setting(const char *path, const char *value);

/* namespaces.c */
void namespaces_enter(struct run *run);
void map_ids(const struct run *run, uid_t outer_uid, gid_t outer_gid);
void sysctls_apply(const struct box *box);

/* view.c. Those that return a descriptor give -1 and errno for a path that cannot be had. */
void view_begin(struct box *box);
int new_filesystem(const char *type, unsigned int attributes, const char *const options[]);
int new_tmpfs(struct box *box, json_int_t size, const char *mode);
bool is_own(const struct box *box, int fd);
int open_own_parent(struct box *box, const char *path);
int open_mount_point(struct box *box, const char *path, bool directory);
int clone_tree(int source, unsigned int attributes, const char *name);
void attach(int tree, int point, const char *name);
void view_enter(struct box *box);

/* mounts.c, overlay.c */
void view_build(struct run *run, struct box *box);
int open_store(const struct run *run, const struct mount *m, const char *name, mode_t mode);
void mount_overlay(struct run *run, struct box *box, const struct mount *m, int lower);

/* services.c, sockets.c */
void services_start(struct run *run);
struct helper *service_named(struct run *run, const char *name);
void service_introduce(struct run *run, struct helper *helper);
json_t *service_await(struct helper *helper);
void service_ended(struct helper *helper, int wait_status);
void service_stop(struct helper *helper);
void service_explain_not_found(struct run *run);
void host_sockets_open(struct run *run, json_t *service);
int socket_for_helper(struct run *run, json_t *entry);
void sockets_activate(struct run *run, const struct box *box);

/* descriptors.c */
void descriptors_begin(struct run *run);
void descriptors_keep(struct run *run, int fd);
void descriptors_keep_named_pipes(struct run *run);
void descriptors_replace_terminals(const struct run *run, int pty);
void descriptors_reopen(struct run *run);

/* environ.c, seccomp.c, confine.c, status.c */
void environment_build(struct run *run, const struct box *box);
void filter_compile(const struct box *box);
void filter_load(const struct box *box);
bool landlock_apply(const struct run *run);
void capabilities_drop(const json_t *except);
void limits_apply(const struct run *run);
json_t *namespace_identities(void);
void status_started(const struct run *run, const json_t *host_namespaces, bool landlock);
void status_exited(const struct run *run, int status);

/* main.c, init.c, reap.c, engine.c, supervise.c */
char **argument_vector(const json_t *words);
_Noreturn void init_run(struct run *run, const json_t *host_namespaces);
_Noreturn void reap(const struct run *run, pid_t command, int pty);
void engine_start(struct run *run);
void engine_supply(struct run *run);
void signals_catch(struct run *run);
int supervise(struct run *run);

#endif
