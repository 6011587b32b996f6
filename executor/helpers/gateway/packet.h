/* All that passes between the monitor and its children. */
#ifndef SNUG_GATEWAY_PACKET_H
#define SNUG_GATEWAY_PACKET_H

#include "executor/lib/net/hosts.h"
#include "executor/lib/util/reader.h"

/* A child starts with these descriptors and no other, besides /dev/null and a pipe for stderr. */
enum {
	CHILD_CALLS_FD = 3,
	CHILD_ORDERS_FD, /* from the monitor; it ends with the run */
};

enum { PACKET_TEXT_SIZE = 1400, PACKET_MAX_FDS = 2 };

struct packet {
	int32_t code;
	char host[HOST_TEXT_SIZE];
	char text[PACKET_TEXT_SIZE];
};

/* `host` may be NULL. A text that is too long is cut. */
void packet_fill(struct packet *packet, int32_t code, const struct host *host, const char *text);
/* Whether it names one host, and no pattern. */
MUST_CHECK bool packet_host(const struct packet *packet, struct host *host);
/* The descriptors stay the caller's. The first that is -1 ends the list. */
bool packet_send(int channel, const struct packet *packet, const int *fds, size_t count);
/*
 * A descriptor that was not sent or did not fit is -1, and any beyond `count` is closed. Fails with
 * EAGAIN, with EPIPE at the end, or with EBADMSG.
 */
MUST_CHECK bool packet_receive(int channel, struct packet *packet, int *fds, size_t count);

/* The code of a child's packet. Each is about the packet's host, unless that is said. */
enum call {
	/* These get no answer. A sender may make the first two, as the parser may. */
	CALL_FAILED,  /* tell the user the text */
	CALL_REFUSED, /* the same, for what the child itself has refused */
	CALL_READY,   /* the sandbox may start; no host */
	/* Only the sender: lines with a secret's name, the method, the path, and the rule. */
	CALL_REQUEST_SENT,
	CALL_REQUEST_REFUSED,
	/* Only the sender. The text is a secret's name, and ORDER_RENEWED will follow; no host. */
	CALL_FILE_CHANGED,
	CALL_FILE_REPLACED,
	CALL_VALUE_REFUSED,
	/* Only the overhearer. With no host, the name was none that a host may have. */
	CALL_LOOKED_UP,
	/* The rest are the parser's. */
	CALL_TRAFFIC,	  /* the text has two numbers: the bytes sent and received so far */
	CALL_CLOSED_PORT, /* the sandbox dialled a port that has no listener */
	/* The answer's code is a number. */
	CALL_JUDGE_NAME,    /* 1 if the name is to have an address */
	CALL_JUDGE_ADDRESS, /* the same for a question about its address: a refusal is noted */
	CALL_ROUTE,	    /* enum route */
	/* The answer is a descriptor, or an errno in its code. These are in the sandbox's network.
	 */
	CALL_LISTEN_TCP,
	CALL_LISTEN_UDP,
	CALL_LISTEN_AS_PROXY, /* no host; ENOENT if the sandbox is given no proxy */
	CALL_RESOLVER_TCP,    /* connected to the resolver of @net; no host */
	CALL_RESOLVER_UDP,
	CALL_RAW_TCP, /* no host */
	/* A file with a key and a certificate, as PEM. Only for the host of a secret. */
	CALL_CERTIFY,
	/* A socket on which one packet will come, with an enum outcome. Close it to give up. */
	CALL_REACH,
	CALL_REACH_FOR_HTTP,	/* plain HTTP, which may go to the host's http_proxy */
	CALL_REACH_WITH_SECRETS /* through the sender, which speaks TLS to the server */
};

/* The code of the monitor's packet on CHILD_ORDERS_FD. */
enum order {
	ORDER_SERVE, /* to a sender, with the connections to the server and to the parser */
	ORDER_OFFER, /* to the parser: a new entry of the list, and a descriptor to close when done
		      */
	/* The text is a secret's name. */
	ORDER_RENEW,   /* to the renewer, with a socket for its answer */
	ORDER_RENEWED, /* to the sender, with a file if there is a value */
};

enum route {
	ROUTE_HAS_SECRET = 1 << 0,
	ROUTE_DIFFERS_FOR_HTTP = 1 << 1,
};

enum outcome {
	OUTCOME_SERVER,	 /* with a connection to the server */
	OUTCOME_SENDER,	 /* with a connection to a sender, which takes records */
	OUTCOME_REFUSED, /* by the policy; the text says why, and has been noted */
	OUTCOME_FAILED,	 /* the same, for the network */
};

#endif
