/* Patterns, proxy settings and the headers in which secrets are swapped. */
#include <stdlib.h>
#include <string.h>

#include "executor/helpers/gateway/monitor/monitor.h"
#include "executor/helpers/gateway/sender/sender.h"
#include "tests/fuzz/fuzz.h"

static void check_spelling(const char *text)
{
	struct host host, again;

	if (host_parse_entry(text, &host))
		return;
	if (host_parse_entry(host_text(&host).text, &again) || !host_allows(&host, &again) ||
	    !host_allows(&again, &host) || strpbrk(host.name, "\"\\, \n"))
		abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static struct host own = { .name = "a.test", .port = PORT_HTTPS };
	static const struct host other = { .name = "b.test", .port = PORT_HTTPS };
	static char value[] = "the value";
	static struct secret secret = { "T", "PLACE", value, .hosts = { &own, 1 } };
	AUTO_FREE char *text = format("%.*s", (int)size, size ? (const char *)data : "");
	struct upstream upstream = { 0 };
	struct http_head head = { 0 };

	check_spelling(text);
	no_proxy_exempts(text, &own);
	if (!upstream_parse(text, &upstream) && upstream.login && strpbrk(upstream.login, "\r\n"))
		abort();
	free(upstream.login);

	secrets = (struct secrets){ &secret, 1 };
	http_add_header(&head, "Authorization", text);
	if (swap_in_secrets(&head, &other) && strcmp(head.headers[0].value, text) != 0)
		abort();
	if (swap_in_secrets(&head, &own))
		swap_out_secrets(&head);
	http_head_clear(&head);
	return 0;
}
