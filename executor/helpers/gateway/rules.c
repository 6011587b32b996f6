/* What keeps a request on the host that was allowed. */
#include <string.h>

#include "executor/helpers/gateway/gateway.h"

static bool names_destination(const char *header, const struct host *destination)
{
	struct host named;

	return header && host_parse_bytes(header, strlen(header), &named) &&
	       strcmp(named.name, destination->name) == 0 &&
	       (!named.port || named.port == destination->port);
}

/* After any other upgrade, such as h2c, further requests would go unchecked. */
static enum http_verdict allow_only_websocket(struct http_head *request)
{
	const char *upgrade = http_header(request, "Upgrade");

	if (!upgrade || strcasecmp(upgrade, "websocket") != 0)
		return HTTP_FORWARD;
	/* A second such header would offer the server another protocol. */
	http_set_header(request, "Upgrade", upgrade);
	return HTTP_UPGRADE;
}

enum http_verdict check_request(struct http_proxy *proxy, struct http_head *request,
				const struct host *destination)
{
	const char *host = http_header(request, "Host");
	AUTO_FREE char *words = NULL;

	if (!host && request->minor_version == 0)
		http_add_header(request, "Host", host_text(destination).text);
	else if (!names_destination(host, destination))
		words = report_refusal("refused a request to", destination,
				       "its Host header is for \"%.100s\"", host ? host : "");
	return words ? http_refuse(proxy, 403, "%s", words) : allow_only_websocket(request);
}
