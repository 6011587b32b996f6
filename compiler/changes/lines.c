#include "compiler/changes/lines.h"

#include <sodium.h>
#include <stdlib.h>
#include <string.h>

static uint32_t hash_line(const char *line, size_t length)
{
	static const unsigned char key[crypto_shorthash_KEYBYTES];
	unsigned char digest[crypto_shorthash_BYTES];
	uint32_t hash;

	crypto_shorthash(digest, (const unsigned char *)line, length, key);
	memcpy(&hash, digest, sizeof(hash));
	return hash;
}

static int compare_hashes(const void *left, const void *right)
{
	const uint32_t *one = left, *other = right;

	return (*one > *other) - (*one < *other);
}

struct lines lines_of_text(struct bytes text)
{
	AUTO_FREE uint32_t *all = allocate(text.length / 2 + 1, sizeof(*all));
	struct lines lines = { 0 };
	size_t count = 0;

	for (size_t at = 0, length; at < text.length; at += length + 1) {
		const char *end = memchr(text.data + at, '\n', text.length - at);

		length = end ? (size_t)(end - text.data) - at : text.length - at;
		if (length)
			all[count++] = hash_line(text.data + at, length);
	}
	qsort(all, count, sizeof(*all), compare_hashes);
	lines.hashes = allocate(count + 1, sizeof(*all));
	for (size_t i = 0; i < count; i++)
		if (i == 0 || all[i] != all[i - 1])
			lines.hashes[lines.count++] = all[i];
	return lines;
}

size_t lines_likeness(struct lines one, struct lines other)
{
	size_t shared = 0, longer = one.count > other.count ? one.count : other.count;

	for (size_t i = 0, j = 0; i < one.count && j < other.count;) {
		uint32_t first = one.hashes[i], second = other.hashes[j];

		shared += first == second;
		i += first <= second;
		j += second <= first;
	}
	return longer ? 100 * shared / longer : 0;
}
