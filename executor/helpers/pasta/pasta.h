/* The parts of the helper behind `network = "egress"`. */
#ifndef SNUG_PASTA_H
#define SNUG_PASTA_H

#include <stdint.h>
#include <sys/socket.h>

#include "executor/lib/net/netlink.h"
#include "executor/lib/service/service.h"

#define TAP_NAME "snug0"
#define ADDRESS_IPV4 "198.19.255.2"
#define ADDRESS_IPV6 "fd00:5e::2"
#define GATEWAY_IPV4 "198.19.255.1"
#define GATEWAY_IPV6 "fd00:5e::1"

struct families {
	bool ipv4, ipv6;
};

/* routes.c: what the kernel's routing messages say about the host. */
struct prefix {
	uint8_t family, length;
	uint8_t bytes[16];
};

enum route_news { ROUTE_OTHER, ROUTE_OWN, ROUTE_DEFAULT };

/*
 * ROUTE_OWN: the host itself receives what is sent to `prefix`. ROUTE_DEFAULT: it has a way out in
 * prefix->family.
 */
enum route_news route_read(const struct nlmsghdr *message, struct prefix *prefix);

/* tap.c */
/*
 * Makes TAP_NAME in the sandbox's network, for pasta to attach to. Returns whether packets can wait
 * there for it, which takes Linux 5.16 and a /proc/sys that can be written.
 */
bool tap_make(const struct service *service);
uint32_t tap_index(void);
/* netlink_ask, in the sandbox's network. */
bool tap_ask(const union netlink_request *request, mnl_cb_t handle, void *data);
/* Adds a local route on the tap, which must be up. False sets errno. */
bool tap_turn_back(const struct prefix *prefix);
/* Drops what is addressed to 224.0.0.0 or above, and what comes from "::". */
void tap_filter(void);

/* addresses.c */
void addresses_give(struct families wanted, int mtu);
void addresses_keep_to_ipv4(void);
/* How long a packet waits for the gateway's answer, before its sender is told that there is none.
 */
void gateway_allow(long long milliseconds);
/* Whether the sandbox has sent any packet that way. */
bool gateway_was_sought(void);

/* seal.c: keeps every address of the host inside the sandbox, where nothing answers for it. */
/* Starts to note changes to the host's addresses. Returns the families that the sandbox can use. */
struct families seal_survey(void);
/* Seals the tap, and from then on, in the event loop, each address that the host gains. */
void seal_apply(bool ipv6);
/* For a wait outside that loop: the descriptor to watch, and what to call when it can be read. */
int seal_news(void);
void seal_follow_host(void *unused);

/* launch.c: the pasta process. */
/* Refuses the launch if there is no pasta. */
void pasta_prepare(const struct service *service, bool ipv6, int mtu);
/*
 * Starts it, and waits until it serves the tap. Returns false if the run ends first, and has sent
 * nothing. If pasta ends later, so does this helper, with a message.
 */
bool pasta_start(const struct service *service);
void pasta_stop(void);

/* drain.c: what the command sent just before it ended should still arrive. */
void drain_prepare(const struct service *service);
/* `ready` is when pasta began to serve. */
void drain(const struct service *service, long long ready);

/* resolvconf.c */
#define RESOLV_CONF "/etc/resolv.conf"
#define MAX_NAME_SERVERS 3

struct resolv_conf {
	struct name_server {
		struct sockaddr_storage address;
		socklen_t length;
	} servers[MAX_NAME_SERVERS];
	size_t count;	     /* never 0: as in the C library, the default is 127.0.0.1 */
	int timeout_ms;	     /* how long the C library waits for a server */
	char settings[2048]; /* the search, domain and options lines, in printable ASCII */
};

void resolv_conf_parse(const char *text, struct resolv_conf *conf);
/* Writes out the C library's default search list: the domain of the host's name. */
void resolv_conf_imply_search(struct resolv_conf *conf, char *hostname);
/* Takes out the options that send every query over TCP. */
void resolv_conf_avoid_tcp(struct resolv_conf *conf);

/* resolver.c: passes the sandbox's DNS queries to the host's name servers, unchanged. */
/* Serves the service's sockets, and gives the sandbox a resolv.conf that names them. */
void resolver_start(struct service *service, const char *nameserver);
/* Whether a query waits. None is read until pasta serves. */
bool resolver_was_asked(const struct service *service);

#endif
