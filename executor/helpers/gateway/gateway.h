/*
 * The sandbox's way to the hosts that its plan names. A resolver inside gives each such name an
 * address of its own; a connection to that address is checked, and carried on from the host.
 *
 *   monitor/  has the host's network and the run's authority. It reads packets.
 *   parser/   reads the sandbox's DNS, TLS and HTTP. It has what the monitor hands it.
 *   sender/   has the secrets, or the way to the host's http_proxy. It reads records.
 *   trust/    gives the sandbox the host's authorities, before it starts. The monitor runs it.
 *   broker.c  makes sockets in the sandbox's network, on the monitor's orders.
 *
 * The monitor forks the others: a program of their own would load OpenSSL again at each launch.
 * This header has what they share.
 */
#ifndef SNUG_GATEWAY_H
#define SNUG_GATEWAY_H

#include "executor/helpers/gateway/packet.h"
#include "executor/lib/net/http.h"
#include "executor/lib/service/service.h"

#define BAD_CONFIG "cannot understand the plan's config; compile the plan again"

/* common.c */
struct host_list {
	struct host *hosts;
	size_t count;
};

union socket_address {
	struct sockaddr any;
	struct sockaddr_in four;
	struct sockaddr_in6 six;
};

void host_list_add(struct host_list *list, const struct host *host);
/* Dies if the plan's value is no pattern. */
void host_list_add_json(struct host_list *list, const json_t *text);
bool host_list_has(const struct host_list *list, const struct host *host,
		   bool (*matches)(const struct host *pattern, const struct host *host));
union socket_address socket_address_of(const struct host *address);
/* Port 53 of an address. */
struct host name_server(const char *address);
/* A variable of the host's; NULL if it is unset or empty. */
const char *host_setting(const char *name);
/* Names, for confine, where libraries find their settings and modules. */
void allow_reading_system_files(void);

/* child.c. A child's side of the packets. */
/* Leaves the terminal's job, and calls confine. */
void child_confine(unsigned int needs);
/* These end the process if the monitor has gone. */
void monitor_tell(enum call call, const struct host *host);
int monitor_number(enum call call, const struct host *host);
/* -1 with errno, if the monitor has none to give. */
int monitor_descriptor(enum call call, const struct host *host);
/* Has "VERB HOST: REASON" said at the end of the run. Returns those words, to be freed. */
__attribute__((format(printf, 3, 4))) char *
report_failure(const char *verb, const struct host *host, const char *fmt, ...);

/* rules.c. For every request. The parser applies them, and a sender does again. */
enum http_verdict check_request(struct http_proxy *proxy, struct http_head *request,
				const struct host *destination);

/* record.c. A request as the parser hands it to a sender. The sender reads no HTTP of the
 * sandbox's. */
http_writer record_write;
http_reader record_read;

/* broker.c. It answers each byte on CHILD_ORDERS_FD with a new non-blocking socket. */
enum broker_request { BROKER_TCP4, BROKER_TCP6, BROKER_UDP4, BROKER_RAW_TCP4, BROKER_ASKER };

_Noreturn void broker_run(const struct service *service, const struct host_list *addresses,
			  bool may_ask);

#endif
