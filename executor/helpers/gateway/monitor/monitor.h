/*
 * The process that snugx starts. It has the host's network and the run's authority, and checks each
 * of the parser's calls against the plan. It reads nothing of the sandbox's, and keeps no secret.
 */
#ifndef SNUG_GATEWAY_MONITOR_H
#define SNUG_GATEWAY_MONITOR_H

#include "executor/helpers/gateway/gateway.h"

/* monitor.c */
void monitor_load_policy(const struct service *service);
/* Call it once the children are forked. It confines this process, and serves them. */
_Noreturn void monitor_run(struct service *service, char *const command[]);

/* children.c */
struct child {
	const char *name; /* as ps shows it */
	pid_t pid;	  /* 0 unless it is running */
	int pidfd, calls, orders;
	bool is_ready;	/* it has made CALL_READY */
	bool is_ending; /* it has been told that the run is over */
};

/* The forwarder is a sender that has no secret but the login for the host's http_proxy. */
extern struct child parser, broker, sender, forwarder, overhearer, renewer;

/*
 * Like fork, and returns true in the child. That has a copy of the monitor's memory, so start it
 * before reading what it must not know, and before using the event loop or confine_allow_reading.
 */
bool child_fork(struct child *child);
/* Has the event loop pass each child's calls to calls_serve. */
void children_watch(void);
/* For a child that has gone, or has broken the protocol. It ends the gateway. */
_Noreturn void child_lost(struct child *child);
/* Gives a sender a connection to serve. Returns the parser's way to it, or -1 with errno. */
int child_give_server(struct child *child, const struct host *destination, int server);
/* Sends the child an order, and `fd` unless that is -1. */
bool child_order(const struct child *child, enum order code, const struct host *host,
		 const char *text, int fd);
/* A socket of the sandbox's network, or -1. One for TCP or UDP is new and non-blocking. */
int broker_socket(enum broker_request request);
/* Ends each, once it has passed on what the command sent. */
void children_finish(void);

/* calls.c */
/* `service` is told when the children are ready. */
void calls_prepare(struct service *service);
/* Carries out a call and answers it. False if the child may not make it. */
MUST_CHECK bool calls_serve(struct child *child, const struct packet *packet);

/* callers.c. Serves `snugc grant`, `snugc ask` and the helper `control`, until the run ends. */
void callers_prepare(const struct service *service);

/* tally.c. The record's totals for each host, and for each name that was looked up. */
void tally_prepare(void);
void tally_connection(const struct host *destination);
/* `numbers` is the text of CALL_TRAFFIC. */
void tally_traffic(const struct host *destination, const char *numbers);
/* `words` are those that the user is told. A refused name has no port. */
void tally_refusal(const struct host *host, const char *words);
void tally_failure(const struct host *destination, const char *words);
/* NULL for a name that cannot be shown. */
void tally_lookup(const struct host *name);
void tally_finish(void);

/* credentials.c. What the monitor knows of the secrets that the sender has: never a value. */
struct credential {
	const char *name, *placeholder;
	struct fingerprint prints[REMEMBERED_VALUES]; /* the newest first */
};

/* `prints` is from each one's name to its fingerprint. */
void credentials_load(const struct service *service, const json_t *prints);
/* NULL if the sender has no such secret. */
struct credential *credential_named(const char *name);
/* A new string for the record: with placeholders for values, and no longer than `limit`. */
json_t *redacted(const char *text, size_t limit);
/* The same for an array of words. */
json_t *redacted_words(const json_t *words);
/* Records the run's command, which snugx has left out. Call it before confine. */
void record_command(const struct service *service, char *const command[]);
/* For CALL_REQUEST_SENT and CALL_REQUEST_REFUSED. False if the text is not one of theirs. */
MUST_CHECK bool record_request(const struct host *destination, const char *lines, bool allowed);

/* renewals.c. Decides when the renewer fetches a value, and passes that to the sender unread. */
void renewals_prepare(const struct service *service);
/* For the sender's three calls. False if no secret of that name is renewed in that way. */
MUST_CHECK bool renewals_serve(enum call why, const char *name);
/* Fetches each file that has changed. Returns whether one may hold a value that is not known yet.
 */
bool renewals_catch_up(void);

/* authority.c */
/* Returns a new set, as in trust/trust.h, with its certificate. */
json_t *authority_make(void);
/* What CALL_CERTIFY gives, or -1 with errno. */
int authority_certify(const struct host *host);

/* policy.c */
struct policy {
	struct host_list allow, deny;
	struct host_list declined;     /* by the user, in this run */
	struct host_list with_secrets; /* the hosts of the secrets that the sender has */
	bool ask;
	/* The sandbox has the internet besides, and comes here only for the hosts of secrets. */
	bool egress;
	/* With `egress`: and for any host that it would reach through the host's proxy. */
	bool is_proxy;
};
extern struct policy policy;

enum verdict { VERDICT_ALLOWED, VERDICT_UNLISTED, VERDICT_DENIED, VERDICT_DECLINED };

/* Takes the plan's network mode. Dies if a secret, or a restriction, would have no effect. */
void policy_choose_mode(const char *mode, bool restricts, bool names_hosts);
enum verdict policy_judge(const struct host *destination);
/* Before the port is known: allowed if it may be for some port. */
enum verdict policy_judge_name(const struct host *name);
/*
 * Why a name may not lead to `address`, which has the port, in words to free; NULL if it may.
 * Sets *is_unlisted if an entry of allow_hosts would admit the address.
 */
char *policy_judge_address(const struct host *address, bool own, bool *is_unlisted);

/*
 * refusals.c. What is noted goes into the record, and is said once, as soon as the screen is free.
 * Each returns its words, to be freed.
 */
char *note_verdict(const struct host *host, enum verdict verdict);
__attribute__((format(printf, 3, 4))) char *note_failure(const char *verb, const struct host *host,
							 const char *fmt, ...);
/* For a host whose address is refused. `unlisted` is that address, if allow_hosts could admit it.
 */
char *note_objection(const struct host *host, const char *objection, const struct host *unlisted);
/* For the words of a child, which may be anything. */
void note_words(const struct host *host, const char *words, bool is_refusal);
/* Says them once, and records nothing. */
void note_only(const char *words);
/* At the end of the run: what is still unsaid, and how to allow the hosts. */
void refusals_report(void);
/* Before the monitor gives up its environment. */
void refusals_prepare(const struct service *service);

/* own.c. `own` is from getifaddrs. Returns 1 or 0; or -1 with errno, if it cannot be told. */
struct ifaddrs;
int is_hosts_own(const struct ifaddrs *own, const struct host *address);

/* ask.c */
/* Before confine. */
void ask_prepare(const struct service *service);
/* Takes over a connection from `snugc ask`. */
void ask_attach(int caller);
bool asker_is_present(void);
/* Puts the destination to the user, and records any answer in the policy before `done`. */
void ask_about(const struct host *destination, void (*done)(void *data), void *data);

/* upstream.c. The proxies that the host's environment names. */
struct upstream {
	struct host host;
	const char *variable; /* that named it */
	char *login;	      /* in base64, or NULL */
	bool tunnels;	      /* by CONNECT, as opposed to taking whole requests */
};

/* Returns NULL, or what is wrong with the URL. */
const char *upstream_parse(const char *url, struct upstream *upstream);
bool no_proxy_exempts(const char *list, const struct host *destination);
/* Returns the proxy that takes whole requests, or NULL. */
const struct upstream *upstream_load_for_requests(void);
void upstream_load_for_tunnels(void);
/* The host's no_proxy. */
const char *upstream_exemptions(void);
/* NULL to go directly. */
const struct upstream *upstream_for(const struct host *destination, bool plain_http);

/* offer.c. The sandbox's variables for a proxy. */
bool host_has_proxy(void);
/* Under @net they name the gateway. Call it after upstream_load_for_requests. */
void offer_own_proxy(struct service *service);
/* Under @net-host they name the host's proxy. */
void offer_hosts_proxy(struct service *service);

/*
 * reach.c. The only way out: judges the destination (asking the user if need be), resolves it once,
 * judges its addresses, and connects to one that passed. The connection goes to the sender `via`,
 * or if that is NULL to the parser. It takes over `caller`, and sends the outcome there.
 */
void reach(const struct host *destination, const struct upstream *proxy, struct child *via,
	   int caller);

/* lookup.c */
struct found {
	struct addrinfo *addresses, *proxy_addresses;
	struct ifaddrs *own;
	int error;     /* of getaddrinfo: for the proxy, if there is one */
	int own_error; /* an errno */
};

/* `proxy` may be NULL. `done` is called later, and borrows what was found. */
void lookup_start(const struct host *destination, const struct upstream *proxy,
		  void (*done)(const struct found *found, void *data), void *data);

/* work.c */
void work_prepare(void);
/* Calls `run` on another thread, and then `done` on this one. */
void work_start(void (*run)(void *data), void (*done)(void *data), void *data);

#endif
