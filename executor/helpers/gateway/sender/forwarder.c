/* The process that addresses plain HTTP to the host's http_proxy. */
#include "executor/helpers/gateway/sender/sender.h"
#include "executor/lib/service/confine.h"

/* It has no host, so it is taken out of responses and never swapped into a request. */
static struct secret proxy_login = { .placeholder = "snug-proxy-login" };

static bool address_to_proxy(struct http_head *request, const struct host *destination)
{
	AUTO_FREE char *url = format("http://%s%s", host_text(destination).text, request->target);
	AUTO_FREE char *authorization = NULL;

	http_set_target(request, url);
	if (proxy_login.value) {
		authorization = format("Basic %s", proxy_login.value);
		http_set_header(request, "Proxy-Authorization", authorization);
	}
	return true;
}

static void start(struct exchange *exchange)
{
	exchange->add_credentials = address_to_proxy;
	exchange_begin(exchange);
}

void forwarder_run(char *login)
{
	child_confine(CONFINE_NOTHING);
	proxy_login.value = login;
	secrets = (struct secrets){ &proxy_login, login ? 1 : 0 };
	exchanges_serve(start);
}
