/* A value's length and hash. Letter case is ignored, because a host's name loses it. */
#include <ctype.h>
#include <sodium.h>
#include <stdlib.h>
#include <string.h>

#include "executor/helpers/gateway/gateway.h"

static uint8_t folded(char byte)
{
	return (uint8_t)tolower((unsigned char)byte);
}

static unsigned long long hash_of(const char *bytes, size_t length)
{
	AUTO_FREE uint8_t *lower = allocate(length + 1, 1);
	unsigned long long hash;
	uint8_t digest[crypto_generichash_BYTES];

	for (size_t i = 0; i < length; i++)
		lower[i] = folded(bytes[i]);
	crypto_generichash(digest, sizeof(digest), lower, length, NULL, 0);
	explicit_bzero(lower, length);
	memcpy(&hash, digest, sizeof(hash));
	return hash;
}

char *fingerprint_of(const char *value)
{
	uint8_t sum = 0;

	for (const char *byte = value; *byte; byte++)
		sum += folded(*byte);
	return format("%zu %u %llu", strlen(value), sum, hash_of(value, strlen(value)));
}

bool fingerprint_parse(const char *text, struct fingerprint *print)
{
	char *rest;

	print->length = strtoul(text, &rest, 10);
	print->sum = (uint8_t)strtoul(rest, &rest, 10);
	print->hash = strtoull(rest, &rest, 10);
	return print->length > 0 && !*rest;
}

/* The sum of the bytes moves along the text, and spares hashing nearly all of it. */
const char *fingerprint_find(const struct fingerprint *print, const char *text)
{
	uint8_t sum = 0;

	for (size_t end = 0; print->length > 0 && text[end]; end++) {
		const char *start;

		sum += folded(text[end]);
		if (end + 1 < print->length)
			continue;
		start = text + end + 1 - print->length;
		if (sum == print->sum && hash_of(start, print->length) == print->hash)
			return start;
		sum -= folded(*start);
	}
	return NULL;
}
