/* Exchanges placeholders and secrets in headers. A URL or a body is never touched. */
#include <sodium.h>
#include <stdlib.h>
#include <string.h>

#include "executor/helpers/gateway/gateway.h"

#define BASIC "Basic "
#define BASE64 sodium_base64_VARIANT_ORIGINAL

/* Anything shorter turns up in a response by chance. */
#define SHORTEST_TO_HIDE 8

struct exchange {
	const struct host *destination;
	const char *header; /* of the request that secrets go into; NULL to take them out */
};

struct secrets secrets;

static bool is_for(const struct secret *secret, const struct host *destination)
{
	return host_list_has(&secret->hosts, destination, host_allows);
}

bool has_secret(const struct host *destination)
{
	for (size_t i = 0; i < secrets.count; i++)
		if (is_for(&secrets.items[i], destination))
			return true;
	return false;
}

/* Servers quote a header that they cannot understand, and a body is not searched. */
static bool may_go_into(const struct secret *secret, const char *header)
{
	json_t *name;
	size_t i;

	json_array_foreach (secret->headers, i, name)
		if (strcasecmp(json_string_value(name), header) == 0)
			return true;
	return !secret->headers;
}

/* Copies `text` in one pass, so that what is put in is not searched again. Returns the count. */
static size_t replace(struct reader text, struct exchange exchange, struct buffer *out)
{
	bool in = exchange.header;
	size_t count = 0;

	while (text.left > 0 && !out->overflowed) {
		size_t taken = 0;

		for (size_t i = 0; i < secrets.count && !taken; i++) {
			const struct secret *secret = &secrets.items[i];
			const char *old = in ? secret->placeholder : secret->value;
			size_t length = (uint8_t)*old == *text.next ? strlen(old) : SIZE_MAX;

			if (length > text.left || (!in && length < SHORTEST_TO_HIDE) ||
			    memcmp(text.next, old, length) != 0 ||
			    !is_for(secret, exchange.destination) ||
			    (in && !may_go_into(secret, exchange.header)))
				continue;
			buffer_add_text(out, in ? secret->value : secret->placeholder);
			taken = length;
			count++;
		}
		if (!taken)
			buffer_add(out, text.next, ++taken);
		text = (struct reader){ text.next + taken, text.left - taken };
	}
	return count;
}

char *basic_encode(struct reader credentials)
{
	size_t size = sodium_base64_ENCODED_LEN(credentials.left, BASE64);
	AUTO_FREE char *encoded = allocate(size, 1);

	return format(BASIC "%s",
		      sodium_bin2base64(encoded, size, credentials.next, credentials.left, BASE64));
}

/* Only a login is decoded: from another header the value could come back, in base64, unseen. */
static void swap(char **field, struct exchange exchange)
{
	AUTO_BUFFER struct buffer out = { .limit = HTTP_MAX_HEAD_BYTES };
	const char *value = *field;
	size_t length = strlen(value), skip = strlen(BASIC), decoded_length;
	AUTO_FREE uint8_t *decoded = allocate(length + 1, 1);
	bool basic = (!exchange.header || strcasecmp(exchange.header, "Authorization") == 0) &&
		     strncasecmp(value, BASIC, skip) == 0 &&
		     sodium_base642bin(decoded, length, value + skip, length - skip, " ",
				       &decoded_length, NULL, BASE64) == 0;
	struct reader text = { basic ? decoded : (const uint8_t *)value,
			       basic ? decoded_length : length };

	if (replace(text, exchange, &out) == 0)
		return;
	free(*field);
	/* What is cut short may end in a part of a secret. This is too long to be written. */
	if (out.overflowed)
		*field = format("%*s", (int)HTTP_MAX_HEAD_BYTES, "");
	else
		*field =
			basic ? basic_encode(buffer_reader(&out)) : format("%s", buffer_text(&out));
}

bool swap_in_secrets(struct http_head *request, const struct host *destination)
{
	size_t total = 0;

	for (size_t i = 0; i < request->header_count; i++) {
		struct http_header *header = &request->headers[i];

		if (strcasecmp(header->name, "Host") != 0)
			swap(&header->value, (struct exchange){ destination, header->name });
		total += strlen(header->value);
		if (total >= HTTP_MAX_HEAD_BYTES)
			return false;
	}
	return true;
}

void swap_out_secrets(struct http_head *response, const struct host *destination)
{
	struct exchange out = { destination, NULL };

	if (response->target)
		swap(&response->target, out);
	for (size_t i = 0; i < response->header_count; i++) {
		swap(&response->headers[i].name, out);
		swap(&response->headers[i].value, out);
	}
}
