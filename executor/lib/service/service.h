/* A helper's side of the conversation with snugx. */
#ifndef SNUG_SERVICE_H
#define SNUG_SERVICE_H

#include "executor/lib/util/util.h"

/* Readable (at its end) once the run is over. */
#define SERVICE_CONTROL_FD 3

struct service {
	json_t *config;	   /* never NULL; its paths are templates, for expand() */
	json_t *plan;	   /* the whole plan, without its signature */
	json_t *variables; /* home, target, store and the rest, as this run bound them */
	json_t *writable;  /* host paths that the sandbox can write, the target among them */
	const char *start; /* as snugx's --cwd gave it, or "."; NULL if that is not UTF-8 */
	json_t *listen;	   /* the plan's entries, in the order of `sockets` */
	int *sockets;	   /* blocking and close-on-exec; -1 for an optional one that is absent */
	size_t socket_count;
	pid_t pid;     /* the sandbox's init, as /proc names it; open its files before ready */
	json_t *reply; /* what service_ready sends */
};

/*
 * Waits for snugx's introduction, and puts stdin and stdout on /dev/null. Until service_ready,
 * die() refuses the launch; afterwards it ends this service alone.
 */
void service_open(struct service *service);
/* The same, leaving the standard streams as snugx had them. */
void service_open_with_streams(struct service *service);

/* A new array: the host's directory where the command starts, and each above it to the target. */
json_t *service_start_directories(const struct service *service);

/* The content (UTF-8) of the file whose "at" in the plan is `at`, spelled as it is there. */
void service_give_file(struct service *service, const char *at, const char *text);
void service_give_binary_file(struct service *service, const char *at, const void *bytes,
			      size_t length);
/* The value of a variable that the plan takes from this service. */
void service_give_variable(struct service *service, const char *name, const char *value);
/* The directory that holds the layers of the staged mount whose "at" in the plan is `at`. */
void service_give_store(struct service *service, const char *at, const char *path);
/*
 * Has init "pin", "protect" or "hide" a path of the sandbox (not a template) once the plan's own
 * mounts stand, in the order of these calls. An absent path is skipped; a link on the way refuses.
 */
void service_restrict(struct service *service, const char *kind, const char *path);
/*
 * After service_ready: snugx writes `event`, which has an "event", to --status-fd and to the run's
 * record at the end. {"record": EVENT} is for the record alone.
 */
void service_report(const json_t *event);
/* Lets the launch go on. */
void service_ready(struct service *service);
/*
 * In place of loop_end_on. `take` gets each connection to the run's control socket that asks for
 * this helper, and owns it. The caller is one of the user's own commands; executor/lib/runs/list.h
 * has its side.
 */
void service_take_calls(void (*take)(int caller));
/* Says that it is ready only once the event loop is, and runs that until the run ends. */
void service_serve(struct service *service);
/* Blocks until the run is over. */
void service_wait_for_end(void);

/*
 * Moves this process into the sandbox's user and network namespaces; sockets that it has made
 * stay where they were. Call it before service_ready, and not under network = "host".
 */
void service_enter_network(const struct service *service);

#endif
