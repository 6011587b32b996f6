/*
 * Exchanges placeholders and secrets in headers. A URL or a body is never touched. A secret goes
 * out in two forms, as it is and within base64, and a response is searched for both.
 */
#include <sodium.h>
#include <stdlib.h>
#include <string.h>

#include "executor/helpers/gateway/sender/sender.h"

#define BASIC "Basic "
#define BASE64 sodium_base64_VARIANT_ORIGINAL
#define BASE64_DIGITS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"

enum {
	SHORTEST_TO_HIDE = 8, /* anything shorter turns up in a response by chance */
	GROUP_DIGITS = 4,     /* of base64, which stand for three bytes */
};

/* Where secrets are put in. With no header, they are taken out. */
struct place {
	const struct host *destination;
	const char *header;
	bool *carried; /* if set, it gets a mark for each that is put in */
};

static const struct place in_response = { NULL, NULL, NULL };

struct secrets secrets;

/* Servers quote a header that they cannot understand, and a body is not searched. */
static bool may_go_into(const struct secret *secret, struct place place)
{
	json_t *name;
	size_t i;

	if (!host_list_has(&secret->hosts, place.destination, host_allows))
		return false;
	json_array_foreach (secret->headers, i, name)
		if (strcasecmp(json_string_value(name), place.header) == 0)
			return true;
	return !secret->headers;
}

/* Its length, if `text` starts with it; else 0. */
static size_t length_at_start(struct reader text, const char *word)
{
	size_t length = (uint8_t)*word == *text.next ? strlen(word) : SIZE_MAX;

	return length <= text.left && memcmp(text.next, word, length) == 0 ? length : 0;
}

/* How much at the start of `text` is to be exchanged for this secret. */
static size_t match(struct reader text, const struct secret *secret, struct place place)
{
	size_t length = length_at_start(text, place.header ? secret->placeholder : secret->value);

	if (place.header)
		return length > 0 && may_go_into(secret, place) ? length : 0;
	for (size_t i = 0; i < ARRAY_LEN(secret->former) && secret->former[i]; i++)
		if (length_at_start(text, secret->former[i]) > length)
			length = strlen(secret->former[i]);
	return length < SHORTEST_TO_HIDE ? 0 : length;
}

/* Copies `text` in one pass, so that what is put in is not searched again. Returns the count. */
static size_t replace(struct reader text, struct place place, struct buffer *out)
{
	bool in = place.header;
	size_t count = 0;

	while (text.left > 0 && !out->overflowed) {
		size_t taken = 0;

		for (size_t i = 0; i < secrets.count && !taken; i++) {
			const struct secret *secret = &secrets.items[i];

			taken = match(text, secret, place);
			if (!taken)
				continue;
			buffer_add_text(out, in ? secret->value : secret->placeholder);
			if (place.carried)
				place.carried[i] = true;
			count++;
		}
		if (!taken)
			buffer_add(out, text.next, ++taken);
		text = (struct reader){ text.next + taken, text.left - taken };
	}
	return count;
}

static struct reader as_bytes(const char *text)
{
	return (struct reader){ (const uint8_t *)text, strlen(text) };
}

/* Adds `plain` in base64, but only if something in it was replaced. Returns whether it was. */
static bool replace_and_encode(struct reader plain, struct place place, struct buffer *out)
{
	AUTO_BUFFER struct buffer replaced = { .limit = out->limit };
	AUTO_FREE char *encoded = NULL;
	size_t size;

	if (replace(plain, place, &replaced) == 0)
		return false;
	size = sodium_base64_ENCODED_LEN(replaced.length, BASE64);
	encoded = allocate(size, 1);
	out->overflowed |= replaced.overflowed;
	buffer_add_text(out,
			sodium_bin2base64(encoded, size, replaced.data, replaced.length, BASE64));
	return true;
}

static void set_field(char **field, const char *text)
{
	free(*field);
	*field = format("%s", text);
}

/* Only a login is decoded: the client has put that in base64, and nothing else. */
static bool swap_in(struct http_header *header, struct place place)
{
	AUTO_BUFFER struct buffer out = { .limit = HTTP_MAX_HEAD_BYTES };
	const char *value = header->value;
	size_t length = strlen(value), skip = strlen(BASIC);
	AUTO_FREE uint8_t *decoded = allocate(length + 1, 1);
	struct reader login = { decoded, 0 };
	bool changed;

	if (strcasecmp(header->name, "Authorization") == 0 &&
	    strncasecmp(value, BASIC, skip) == 0 &&
	    sodium_base642bin(decoded, length, value + skip, length - skip, " ", &login.left, NULL,
			      BASE64) == 0) {
		buffer_add_text(&out, BASIC);
		changed = replace_and_encode(login, place, &out);
	} else {
		changed = replace(as_bytes(value), place, &out) > 0;
	}
	if (changed && !out.overflowed)
		set_field(&header->value, buffer_text(&out));
	return !out.overflowed;
}

bool swap_in_secrets(struct http_head *request, const struct host *destination)
{
	size_t total = 0;

	for (size_t i = 0; i < request->header_count; i++) {
		struct http_header *header = &request->headers[i];
		struct place place = { destination, header->name, NULL };

		if (strcasecmp(header->name, "Host") != 0 && !swap_in(header, place))
			return false;
		total += strlen(header->value);
		if (total >= HTTP_MAX_HEAD_BYTES)
			return false;
	}
	return true;
}

void find_carried_secrets(const struct http_head *request, const struct host *destination,
			  bool carried[])
{
	memset(carried, 0, secrets.count * sizeof(*carried));
	FOR_ITEMS (header, request->headers, request->header_count) {
		struct http_header copy = { header->name, format("%s", header->value) };

		if (strcasecmp(header->name, "Host") != 0)
			swap_in(&copy, (struct place){ destination, header->name, carried });
		free(copy.value);
	}
}

/* Returns false, having added nothing, unless `count` digits of base64 hold a secret. */
static bool mask_digits(const char *digits, size_t count, struct buffer *out)
{
	/* A server may have cut them anywhere, so the last group is filled with zeros. */
	AUTO_FREE char *filled = format("%.*sAAA", (int)count, digits);
	size_t size = (count + GROUP_DIGITS - 1) / GROUP_DIGITS * GROUP_DIGITS;
	AUTO_FREE uint8_t *decoded = allocate(size, 1);

	return sodium_base642bin(decoded, size, filled, size, NULL, NULL, NULL, BASE64) == 0 &&
	       replace_and_encode((struct reader){ decoded, count * 3 / GROUP_DIGITS }, in_response,
				  out);
}

/* Searches each run of base64 digits, as if its first `skip` were other text. */
static void mask_base64(const char *text, size_t skip, struct buffer *out)
{
	while (*text) {
		size_t before = strcspn(text, BASE64_DIGITS);
		size_t count = strspn(text + before, BASE64_DIGITS);
		size_t kept = count > skip + SHORTEST_TO_HIDE ? skip : count;

		buffer_add(out, text, before + kept);
		text += before + kept;
		count -= kept;
		if (count > 0 && mask_digits(text, count, out))
			count += strspn(text + count, "=");
		else
			buffer_add(out, text, count);
		text += count;
	}
}

/* What is cut short may end in a part of a secret, so none of it is kept. */
static void set_masked(char **field, struct buffer *masked)
{
	set_field(field, masked->overflowed ? "snug-too-long-to-mask" : buffer_text(masked));
	buffer_clear(masked);
}

void swap_out(char **field)
{
	struct buffer masked = { .limit = HTTP_MAX_RESPONSE_HEAD_BYTES };

	replace(as_bytes(*field), in_response, &masked);
	set_masked(field, &masked);
	for (size_t skip = 0; skip < GROUP_DIGITS; skip++) {
		mask_base64(*field, skip, &masked);
		set_masked(field, &masked);
	}
}

void swap_out_secrets(struct http_head *response)
{
	if (response->target)
		swap_out(&response->target);
	for (size_t i = 0; i < response->header_count; i++) {
		swap_out(&response->headers[i].name);
		swap_out(&response->headers[i].value);
	}
}
