/*
 * The sandbox's way to the hosts that its plan names. A resolver inside gives each such name an
 * address of its own; a connection to that address is checked, and carried on from the host.
 */
#ifndef SNUG_GATEWAY_H
#define SNUG_GATEWAY_H

#include "executor/lib/net/hosts.h"
#include "executor/lib/net/http.h"
#include "executor/lib/service/service.h"

#define BAD_CONFIG "cannot understand the plan's config; compile the plan again"

struct host_list {
	struct host *hosts;
	size_t count;
};

void host_list_add(struct host_list *list, const struct host *host);
/* Dies if the plan's value is no pattern. */
void host_list_add_json(struct host_list *list, const json_t *text);
bool host_list_has(const struct host_list *list, const struct host *host,
		   bool (*matches)(const struct host *pattern, const struct host *host));

/* policy.c */
struct policy {
	struct host_list allow, deny;
	struct host_list declined; /* by the user, in this run */
	bool ask;
	/* The sandbox has the internet besides, and comes here only for the hosts of secrets. */
	bool egress;
};
extern struct policy policy;

enum verdict { VERDICT_ALLOWED, VERDICT_UNLISTED, VERDICT_DENIED, VERDICT_DECLINED };

/* Takes the plan's network mode. Dies if the gateway, or a restriction, would have no effect. */
void policy_choose_mode(const char *mode, bool restricts);
enum verdict policy_judge(const struct host *destination);
/* Before the port is known: allowed if it may be for some port. */
enum verdict policy_judge_name(const struct host *name);
/* Why a name may not lead to `address`, which has the port, in words to free; NULL if it may. */
char *policy_judge_address(const struct host *address, bool own);

/* refusals.c. What is noted is said when the run ends. Each returns its words, to be freed. */
char *note_verdict(const struct host *host, enum verdict verdict);
__attribute__((format(printf, 3, 4))) char *note_failure(const char *verb, const struct host *host,
							 const char *fmt, ...);
void refusals_report(void);

/* broker.c. A child that stays in the sandbox's network, to make sockets there. */
enum broker_request { BROKER_TCP4, BROKER_TCP6, BROKER_UDP4, BROKER_RAW_TCP4, BROKER_ASKER };

void broker_start(const struct service *service, const struct host_list *addresses);
/* A new non-blocking socket: unbound, or connected to `snugc ask`. Else -1. */
int broker_socket(enum broker_request request);
void broker_stop(void);

/* names.c */
union socket_address {
	struct sockaddr any;
	struct sockaddr_in four;
	struct sockaddr_in6 six;
};

union socket_address socket_address_of(const struct host *address);
/* A socket in the sandbox's network, bound to `address`; or -1 with errno. */
int listen_inside(const struct host *address, int type);
/* Gives the name an address, at which connections for it are accepted from now on. */
struct in_addr names_publish(const struct host *name);
/* The same for the addresses that are allowed as such. */
void names_publish_addresses(void);
/* The name that has this address now, or NULL. */
const struct host *names_find(struct in_addr address);

/* closed.c. From now on, notes the connections to a name's ports that are not open. */
void closed_ports_watch(void);

/* dns.c */
struct dns_query {
	uint16_t id, flags, type;
	struct reader question; /* as it was sent */
	bool is_host;		/* whether the name is one that a host may have */
	struct host name;
};
enum { DNS_TYPE_A = 1, DNS_TYPE_AAAA = 28 };
enum dns_status { DNS_FOUND = 0, DNS_NO_SUCH_NAME = 3 };

MUST_CHECK bool dns_parse(struct reader message, struct dns_query *query);
/* `address` may be NULL. */
void dns_write_answer(const struct dns_query *query, enum dns_status status,
		      const struct in_addr *address, struct buffer *out);

/* resolver.c. With `forward`, other names go to the resolver of the sandbox's own network. */
void resolver_start(bool forward);

/* greeting.c. What a client's first bytes say. */
enum protocol {
	PROTOCOL_UNDECIDED, /* there are too few to tell */
	PROTOCOL_TLS,
	PROTOCOL_BAD_TLS,
	PROTOCOL_HTTP,
	PROTOCOL_OTHER
};

/* For TLS, `server_name` is the one asked for; its name is "" if none was. */
enum protocol greeting_classify(struct reader bytes, struct host *server_name);

/* connection.c. Takes over a connection from the sandbox. */
void connection_start(int fd, const struct host *destination);

/* own.c. `own` is from getifaddrs. Returns 1 or 0; or -1 with errno, if it cannot be told. */
struct ifaddrs;
int is_hosts_own(const struct ifaddrs *own, const struct host *address);

/* reach.c */
struct reached {
	struct stream *server; /* connected, or else NULL */
	char *failure;	       /* if there is no server: why, already noted; the callee's to free */
	const struct upstream *forwarder; /* if `server` is a proxy that takes whole requests */
	bool refused;			  /* by the policy, as opposed to the network */
};

/*
 * The only way out: judges the destination (asking the user if need be), resolves it once, judges
 * its addresses, and connects to one that passed. `done` may be called before this returns.
 */
void reach(const struct host *destination, bool plain_http,
	   void (*done)(struct reached reached, void *data), void *data);

/* ask.c */
bool asker_is_present(void);
/* Puts the destination to the user, and records any answer in the policy before `done`. */
void ask_about(const struct host *destination, void (*done)(void *data), void *data);

/* upstream.c. The proxies that the host's environment names. */
struct upstream {
	struct host host;
	char *authorization; /* for Proxy-Authorization, or NULL */
	bool tunnels;	     /* by CONNECT, as opposed to taking whole requests */
};

/* Returns NULL, or what is wrong with the URL. */
const char *upstream_parse(const char *url, struct upstream *upstream);
bool no_proxy_exempts(const char *list, const struct host *destination);
void upstream_load(void);
/* NULL to go directly. */
const struct upstream *upstream_for(const struct host *destination, bool plain_http);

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

/* secrets.c */
struct secret {
	const char *name, *placeholder;
	char *value;
	struct host_list hosts;
	json_t *headers; /* the names of those that may carry it; NULL for any */
};

struct secrets {
	struct secret *items;
	size_t count;
};
extern struct secrets secrets;

/* Fetches each value, or refuses the launch. An optional one that is absent is left out. */
void secrets_load(struct service *service, json_t *entries);

/* swap.c */
/* "Basic " and the credentials in base64, to be freed. */
char *basic_encode(struct reader credentials);
bool has_secret(const struct host *destination);
/* False if the headers would grow past their limit. */
MUST_CHECK bool swap_in_secrets(struct http_head *request, const struct host *destination);
void swap_out_secrets(struct http_head *response, const struct host *destination);

/* tls.c */
/* Makes the run's authority and reads the host's; gives the sandbox its files of certificates. */
void tls_start(struct service *service);
/* Each puts TLS on the stream. What the client has sent so far is taken from its buffer. */
void tls_accept(struct stream *client, const struct host *destination);
void tls_connect(struct stream *server, const struct host *destination);
/* Advances the handshake. Returns whether it is over; `*failure` is NULL if it succeeded. */
bool tls_handshake(struct stream *server, const char **failure);

#endif
