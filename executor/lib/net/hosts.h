/* Host names, addresses and the patterns of allow_hosts, as the compiler and the gateway read them.
 */
#ifndef SNUG_HOSTS_H
#define SNUG_HOSTS_H

#include <netinet/in.h>
#include <stdbool.h>
#include <stdint.h>

#define HOST_NAME_SIZE 254
#define HOST_TEXT_SIZE (HOST_NAME_SIZE + sizeof("*.[]/128:65535"))

/* The gateway answers DNS at the first of these 32,768 addresses, and gives names the others. */
#define GATEWAY_ADDRESS "198.19.0.1"
#define GATEWAY_PREFIX 17
/* Under @net it stands for the host's proxy here, above the ports that the kernel hands out. */
#define GATEWAY_PROXY_PORT 63128
/* Where the helper `pasta` answers DNS in the sandbox. */
#define EGRESS_RESOLVER "127.0.0.53"
#define GATEWAY_RESOLV_CONF "nameserver " GATEWAY_ADDRESS "\n"
/* The host's authorities and the run's; what Node should add to its own. See trust.h. */
#define GATEWAY_CA_BUNDLE "/snug/ca/bundle.pem"
#define GATEWAY_CA_EXTRA "/snug/ca/extra.pem"

enum { PORT_SSH = 22, PORT_DNS = 53, PORT_HTTP = 80, PORT_HTTPS = 443 };
enum host_kind { HOST_NAME, HOST_WILDCARD, HOST_ADDRESS, HOST_RANGE };

/* A pattern, or with a port and no wildcard, one destination. */
struct host {
	enum host_kind kind;
	char name[HOST_NAME_SIZE]; /* lower case, with no "*." or last dot; an address as text */
	struct in6_addr address;   /* also the first of a range; IPv4 is mapped */
	uint8_t bits;		   /* of a range's prefix, counted in the IPv6 form */
	uint16_t port;		   /* 0 if none was written */
};

struct host_text {
	char text[HOST_TEXT_SIZE];
};

/* NAME, *.NAME, IPv4, IPv6 or [IPv6], then perhaps :PORT. Returns NULL, or what is wrong. */
const char *host_parse(const char *text, struct host *host);
/* The same for an entry of allow_hosts or deny_hosts, which may also be ADDRESS/BITS. */
const char *host_parse_entry(const char *text, struct host *host);
/* As host_parse, for bytes from a peer, which may hold no wildcard. */
bool host_parse_bytes(const void *bytes, size_t length, struct host *host);
struct host host_from_address(const struct in6_addr *address, uint16_t port);
/* Of a sockaddr_in or a sockaddr_in6. */
struct host host_from_socket(const void *address);
/* The one spelling that host_parse_entry reads back as the same. */
struct host_text host_text(const struct host *host);
/* The usual way to allow it: without the port, if that is 80 or 443. */
struct host host_as_rule(const struct host *host);

/* Whether the pattern covers all the names that `host` stands for, on whichever port. */
bool host_covers_name(const struct host *pattern, const struct host *host);
/*
 * And all its ports. No port means 80 and 443, on either side. A range allows only public and
 * private addresses.
 */
bool host_allows(const struct host *pattern, const struct host *host);
/* The same, except that a pattern with no port denies every port. */
bool host_denies(const struct host *pattern, const struct host *host);

/* Whether some destination is allowed by both. */
bool hosts_overlap(const struct host *one, const struct host *other);

/* The IPv4 address that one in 64:ff9b::/96 leads to. Any other stays as it is. */
struct host host_beyond_nat64(const struct host *address);
/* Whether their first `bits` agree, counted in the IPv6 form. */
bool address_within(const struct in6_addr *address, const struct in6_addr *start, size_t bits);
/* What kind of address it is ("a loopback", "a private", ...), or NULL for a public one. */
const char *address_class(const struct in6_addr *address);
/* Whether it is one of the ranges for private networks, which @net reaches too. */
bool address_is_private(const struct in6_addr *address);
bool address_is_link_local(const struct in6_addr *address);
bool address_is_loopback(const struct in6_addr *address);

#define MAX_REFRESH_SECONDS 604800 /* a week */

/* What stands for a secret whose profile names no placeholder. The caller's to free. */
char *secret_placeholder(const char *name);

#endif
