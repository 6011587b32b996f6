/*
 * The sandbox's way to the hosts that its plan names. A resolver inside gives each such name an
 * address of its own; a connection to that address is checked, and carried on from the host.
 *
 *   monitor/  has the host's network and the run's authority. It reads packets.
 *   parser/   reads the sandbox's DNS, TLS and HTTP. It has what the monitor hands it.
 *   sender/   has the secrets, or the way to the host's http_proxy. It reads records.
 *             The renewer is there too, which fetches values again and reads only orders.
 *   trust/    gives the sandbox the host's authorities, before it starts. The monitor runs it.
 *   broker.c  makes sockets in the sandbox's network, on the monitor's orders.
 *
 * Only the monitor writes to the run's record, and takes calls from snugc's commands.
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
/* In why a secret's command failed: what follows this is the command's own. */
#define BEFORE_QUOTE " ("
/* Of each secret, the present one included. They are kept out of responses and the record. */
#define REMEMBERED_VALUES 8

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

/* Whether they are the same, port and all. */
bool host_is(const struct host *one, const struct host *other);
void host_list_add(struct host_list *list, const struct host *host);
/* Dies if the plan's value is no pattern. */
void host_list_add_json(struct host_list *list, const json_t *text);
bool host_list_has(const struct host_list *list, const struct host *host,
		   bool (*matches)(const struct host *pattern, const struct host *host));
union socket_address socket_address_of(const struct host *address);
/* Port 53 of an address. */
struct host name_server(const char *address);
/* The caller's to free. A "%" that starts no escape stays, and so does "%00". */
char *percent_decode(const char *text);
/* A variable of the host's; NULL if it is unset or empty. */
const char *host_setting(const char *name);
/* Names, for confine, where libraries find their settings and modules. */
void allow_reading_system_files(void);

/* timer.c */
struct timer {
	int fd;
	long long due; /* 0 unless it is set */
	loop_handler *ring;
	void *data;
};

/* It takes a descriptor, so call it before those can run out. */
void timer_open(struct timer *timer, loop_handler *ring, void *data);
/* Has the event loop call `ring` once. A timer that is set already stays as it is. */
void timer_set(struct timer *timer, unsigned int milliseconds);

/* fingerprint.c. By this the monitor knows a secret's value in a text, and need not keep it. */
struct fingerprint {
	size_t length;
	unsigned int sum;
	unsigned long long hash;
};

/* As text, for fingerprint_parse. The caller's to free. */
char *fingerprint_of(const char *value);
MUST_CHECK bool fingerprint_parse(const char *text, struct fingerprint *print);
/* Where `text` first has the value, in any letter case; or NULL. */
const char *fingerprint_find(const struct fingerprint *print, const char *text);

/* loopback.c. Makes an address, or a range, the sandbox's own. `netlink` is of its network. */
struct mnl_socket;
/* Does nothing for a name. False sets errno. */
MUST_CHECK bool loopback_add(const struct mnl_socket *netlink, const struct host *rule);
/* The addresses that the gateway gives to names. */
MUST_CHECK bool loopback_add_gateways(const struct mnl_socket *netlink);

/* child.c. A child's side of the packets. */
/* Leaves the terminal's job, and calls confine. */
void child_confine(unsigned int needs);
/* These end the process if the monitor has gone. */
void monitor_tell(enum call call, const struct host *host);
void monitor_tell_text(enum call call, const struct host *host, const char *text);
int monitor_number(enum call call, const struct host *host);
/* -1 with errno, if the monitor has none to give. */
int monitor_descriptor(enum call call, const struct host *host);
/* Each has the user told "VERB HOST: REASON", and returns those words, to be freed. */
__attribute__((format(printf, 3, 4))) char *
report_failure(const char *verb, const struct host *host, const char *fmt, ...);
__attribute__((format(printf, 3, 4))) char *
report_refusal(const char *verb, const struct host *host, const char *fmt, ...);

/* rules.c. For every request. The parser applies them, and a sender does again. */
enum http_verdict check_request(struct http_proxy *proxy, struct http_head *request,
				const struct host *destination);

/* record.c. A request as the parser hands it to a sender. The sender reads no HTTP of the
 * sandbox's. */
http_writer request_write_records;
http_reader request_read_records;

/* broker.c. It answers each byte on CHILD_ORDERS_FD with a socket. */
enum broker_request { BROKER_TCP4, BROKER_TCP6, BROKER_UDP4, BROKER_RAW_TCP4, BROKER_ROUTING };

_Noreturn void broker_run(const struct service *service, const struct host_list *addresses);

#endif
