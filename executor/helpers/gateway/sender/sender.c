/* The process that has the secrets. */
#include <unistd.h>

#include "executor/helpers/gateway/sender/sender.h"
#include "executor/helpers/gateway/tls.h"
#include "executor/lib/service/confine.h"

static void verify_server(void *data)
{
	struct exchange *exchange = data;
	const char *failure;

	/* Without this, a server that never answers would keep the connection for ever. */
	while (stream_fill(exchange->client, STREAM_CHUNK) || stream_flush(exchange->client))
		continue;
	if (exchange->client->broken && exchange->client->in.length == 0) {
		exchange->failure = format("the client has gone");
	} else if (!tls_handshake(exchange->server, &failure)) {
		return;
	} else if (failure) {
		exchange->failure = report_failure(
			"sent nothing to", &exchange->destination,
			"TLS failed (%s); if a private authority signs for it, name that in "
			"the secret's ca_file, or in SSL_CERT_FILE",
			failure);
	}
	if (exchange->failure) {
		stream_close(exchange->server);
		exchange->server = NULL;
	}
	exchange_begin(exchange);
}

static void start(struct exchange *exchange)
{
	exchange->add_credentials = swap_in_secrets;
	tls_connect(exchange->server, &exchange->destination);
	loop_watch(exchange->client->fd, verify_server, exchange);
	loop_watch(exchange->server->fd, verify_server, exchange);
}

static json_t *fingerprints(void)
{
	json_t *prints = json_object();

	FOR_ITEMS (secret, secrets.items, secrets.count) {
		AUTO_FREE char *print = fingerprint_of(secret->value);

		json_object_set_new(prints, secret->name, json_string(print));
	}
	return prints;
}

void sender_run(struct service *service, json_t *entries, struct server_trust servers)
{
	json_t *hosts = secrets_load(service, entries);

	tls_trust(servers);
	allow_reading_system_files();
	child_confine(CONFINE_READ);
	if (!send_json(CHILD_CALLS_FD, json_pack("{so so so}", "hosts", hosts, "fingerprints",
						 fingerprints(), "reply", service->reply)))
		die("cannot speak to its monitor: %m; start the sandbox again");
	exchanges_serve(start);
}
