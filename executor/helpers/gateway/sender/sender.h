/*
 * The processes that add a credential to requests. Each takes requests as records from the parser,
 * and servers from the monitor, which also says whose they are. Neither can make a connection.
 */
#ifndef SNUG_GATEWAY_SENDER_H
#define SNUG_GATEWAY_SENDER_H

#include <sys/stat.h>

#include "executor/helpers/gateway/trust/trust.h"
#include "executor/lib/net/request_rules.h"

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

	/* Of the request that is being served. */
	struct http_proxy *proxy;
	struct http_head *request;
	enum http_verdict verdict;
	bool *carried;	    /* for each of `secrets` */
	long long renewals; /* how many there had been when it was sent */
	struct exchange *next_waiting;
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
	json_t *headers;	    /* the names of those that may carry it; NULL for any */
	const json_t *entry;	    /* the plan's */
	struct request_rule *rules; /* NULL for any request */
	size_t rule_count;
	json_t *authorities; /* of its ca_file, or NULL */
	struct ssl_ctx_st *context;

	/* For renewal.c. A server may still repeat a former value. */
	char *former[REMEMBERED_VALUES - 1];
	bool is_renewable, is_awaited;
	long long renewed; /* renewal_count, as its last renewal left that */
	char *file;
	struct stat status; /* of the file, before it was last read */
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

/* source.c */
#define COMMAND_SECONDS 120 /* long enough to type a passphrase */

/* Either the text, or why there is none and what to do. Both are the caller's to free. */
struct fetched {
	char *text, *absence;
	bool is_fault; /* even for an optional secret */
};

/* A value that a header can hold. `entry` is the plan's. */
struct fetched source_fetch(const json_t *entry, const json_t *variables);

/* renewer.c. Another process. On each order it fetches a value, as the sender does at launch. */
_Noreturn void renewer_run(const struct service *service, const json_t *entries);

/* renewal.c. The sender's side. */
extern long long renewal_count;

/* Call it before the value is first fetched. */
void renewal_prepare(struct secret *secret, const json_t *variables);
/* Asks for one if the secret's file has changed. Returns whether one is awaited. */
bool renewal_is_awaited(struct secret *secret);
/* For a value that a server has refused. */
void renewal_after_refusal(struct secret *secret);
/* Carries out ORDER_RENEWED. It takes `value`, a file or -1. */
void renewal_take(const char *name, int value);

/* command.c */
/* If an argument names a place that a sandbox could have written: which, and the cure. Or NULL. */
char *command_objection(const char *const argv[]);
/* What a program of the host's prints. It is killed after `seconds`, or past MAX_SOURCE_BYTES. */
struct fetched command_fetch(const char *const argv[], unsigned int seconds, const char *cure);

/* swap.c */
/* False if the headers would grow past their limit. */
MUST_CHECK bool swap_in_secrets(struct http_head *request, const struct host *destination);
/* Sets carried[i] to whether swap_in_secrets would put secrets.items[i] into the request. */
void find_carried_secrets(const struct http_head *request, const struct host *destination,
			  bool carried[]);
/* Replaces the text with one that has placeholders for values. */
void swap_out(char **field);
/* For a response's head, or its trailers. */
void swap_out_secrets(struct http_head *response);

/* requests.c. Judges the secrets that the exchange's request would carry. */
/* Whether its body has to be judged too. */
bool requests_need_body(const struct exchange *exchange);
/* If it may not go: why, to be freed, and the monitor has been told. `body` may be NULL. */
char *requests_objection(const struct exchange *exchange, const struct buffer *body);
void requests_report_sent(const struct exchange *exchange);

/* overrides.c. Each says how a request asks to be taken for another, or returns NULL. */
const char *override_in_head(const struct http_head *request);
bool may_have_form(const struct http_head *request);
/* With no body yet, it says if that could not be judged. */
const char *override_in_form(const struct http_head *request, const struct buffer *body);

/* trust.c */
/* Call it before confine. */
void tls_trust(struct server_trust servers);
/* Puts TLS on the stream. The handshake fails unless the server is the destination's. */
void tls_connect(struct stream *server, const struct host *destination);

#endif
