/*
 * The processes that add a credential to requests. Each takes requests as records from the parser,
 * and servers from the monitor, which also says whose they are. Neither can make a connection.
 */
#ifndef SNUG_GATEWAY_SENDER_H
#define SNUG_GATEWAY_SENDER_H

#include "executor/helpers/gateway/trust/trust.h"

/*
 * sender.c. It fetches the secrets, and tells the monitor with send_json: {"hosts": those that have
 * one, "fingerprints": by name, "reply": for snugx}. It speaks only TLS, and only to a server that
 * it has verified.
 */
_Noreturn void sender_run(struct service *service, json_t *entries, struct server_trust servers);
/* forwarder.c. It speaks plain HTTP to the host's http_proxy. `login` is in base64, or NULL. */
_Noreturn void forwarder_run(char *login);

/* exchange.c. One connection of the parser's, and its server. */
struct exchange {
	struct host destination;
	struct stream *client, *server;
	char *failure; /* if there is no server: why */
	/* Returns false if the headers would grow past their limit. */
	bool (*add_credentials)(struct http_head *request, const struct host *destination);
};

/* Calls `start` with each that the monitor orders, until the run ends. */
_Noreturn void exchanges_serve(void (*start)(struct exchange *exchange));
/* Passes its requests on, and frees it in the end. */
void exchange_begin(struct exchange *exchange);

/* secrets.c */
#define MAX_SOURCE_BYTES ((size_t)1 << 20)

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

/*
 * Fetches each value, or refuses the launch. An optional one that is absent is left out. Returns
 * the hosts of those that it has.
 */
json_t *secrets_load(struct service *service, json_t *entries);

/* command.c */
/* Either the text, or why there is none and what to do. Both are the caller's to free. */
struct fetched {
	char *text, *absence;
};

/* Refuses the launch if an argument names a place that a sandbox could have written. */
void command_check_arguments(const char *const argv[]);
/* What a program of the host's prints. It is killed after `seconds`, or past MAX_SOURCE_BYTES. */
struct fetched command_fetch(const char *const argv[], unsigned int seconds, const char *cure);

/* swap.c */
/* False if the headers would grow past their limit. */
MUST_CHECK bool swap_in_secrets(struct http_head *request, const struct host *destination);
/* Sets carried[i] if swap_in_secrets would put secrets.items[i] into the request. */
void find_carried_secrets(const struct http_head *request, const struct host *destination,
			  bool carried[]);
/* Replaces the text with one that has placeholders for values. */
void swap_out(char **field);
/* For a response's head, or its trailers. */
void swap_out_secrets(struct http_head *response);

/* requests.c */
/* Tells the monitor of each secret that the request is about to carry. */
void requests_report(const struct http_head *request, const struct host *destination);

/* trust.c */
/* Call it before confine. */
void tls_trust(struct server_trust servers);
/* Puts TLS on the stream. The handshake fails unless the server is the destination's. */
void tls_connect(struct stream *server, const struct host *destination);

#endif
