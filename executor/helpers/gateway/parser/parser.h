/*
 * The process that reads the sandbox's DNS, TLS and HTTP. It has no file and no variable, and can
 * neither make a socket nor connect one: it gets each from the monitor.
 */
#ifndef SNUG_GATEWAY_PARSER_H
#define SNUG_GATEWAY_PARSER_H

#include "executor/helpers/gateway/gateway.h"

/* parser.c. The plan's hosts. They say only where to listen: the monitor decides what is reached.
 */
extern struct host_list listed;

/* With `forward_dns`, other names go to the resolver of the sandbox's own network. */
_Noreturn void parser_run(const struct host_list *hosts, bool forward_dns);

/* names.c */
/* Gives the name an address, at which connections for it are accepted from now on. */
struct in_addr names_publish(const struct host *name);
/* Opens the ports of an entry of `listed`: at its address, or at those of the names in use. */
void names_offer(const struct host *rule);
/* Where a connection to `place` is going: to the name that has its address now, or else there. */
struct host names_dialled_at(const struct sockaddr_in *place);

/* ranges.c. As names_offer does for any other entry. */
void ranges_offer(const struct host *range);

/* closed.c. From now on, notes the connections to a name's ports that are not open. */
void closed_ports_watch(void);

/* traffic.c */
void traffic_prepare(void);
/* From now on, the monitor is told how much passes. */
void traffic_count(struct stream *server, const struct host *destination);
/* Tells it now. */
void traffic_tell(void);

/*
 * overhearer.c. Another process, as powerless as the parser. Under @net it tells the monitor which
 * names are put to the resolver at that address.
 */
_Noreturn void overhearer_run(const struct service *service, const char *resolver);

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
/* One lookup is two questions, for IPv4 and for IPv6. Whether this is the second of such a pair. */
bool dns_completes_pair(const struct dns_query *query);
/* `address` may be NULL. */
void dns_write_answer(const struct dns_query *query, enum dns_status status,
		      const struct in_addr *address, struct buffer *out);

/* resolver.c */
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
/* The same for one that has been read from. Its HTTP, if it speaks any, is for `read_request`. */
void connection_continue(struct stream *client, const struct host *destination,
			 http_reader *read_request);

/* proxy.c. Listens as a proxy, if the monitor has given the sandbox one. */
void proxy_start(void);
/* Reads a request whose target is a URL, as one that was sent to the server itself. */
http_reader proxy_read_request;

/* accept.c. Puts TLS on the stream. False if the monitor gave no certificate. */
MUST_CHECK bool tls_accept(struct stream *client, const struct host *destination);

#endif
