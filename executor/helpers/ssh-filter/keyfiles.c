#include <sodium.h>
#include <string.h>

#include "executor/helpers/ssh-filter/keyfiles.h"
#include "executor/helpers/ssh-filter/policy.h"
#include "executor/lib/util/util.h"

#define MAX_KEY 16384
#define BASE64 sodium_base64_VARIANT_ORIGINAL

/* The next word of this line, which is empty at the line's end. */
static struct reader next_word(const char **text)
{
	const char *word = *text + strspn(*text, " \t");
	size_t length = strcspn(word, " \t\r\n");

	*text = word + length;
	return (struct reader){ (const uint8_t *)word, length };
}

/* OpenSSH also takes the name of a signature algorithm for the type of an RSA key. */
static bool names_type(struct reader word, struct reader type)
{
	if (reader_is(word, "rsa-sha2-256") || reader_is(word, "rsa-sha2-512"))
		return reader_is(type, "ssh-rsa");
	return reader_equal(word, type);
}

bool key_parse(const char *text, struct buffer *key)
{
	struct reader type = next_word(&text), encoded = next_word(&text), its_type;
	uint8_t bytes[MAX_KEY];
	struct reader decoded = { bytes, 0 };
	size_t length = 0;

	if (sodium_base642bin(bytes, sizeof(bytes), (const char *)encoded.next, encoded.left, NULL,
			      &length, NULL, BASE64) < 0)
		return false;
	decoded.left = length;
	if (!read_field(&decoded, MAX_KEY, &its_type) || !names_type(type, its_type))
		return false;
	buffer_add(key, bytes, length);
	return true;
}

void key_print(struct reader key, struct buffer *text)
{
	size_t size = sodium_base64_encoded_len(key.left, BASE64);
	AUTO_FREE char *encoded = allocate(size, 1);
	struct reader type;

	sodium_bin2base64(encoded, size, key.next, key.left, BASE64);
	if (read_field(&key, MAX_KEY, &type))
		buffer_format(text, "%.*s %s\n", (int)type.left, (const char *)type.next, encoded);
}

/* Takes the keys of the lines that have `marker`, or with "" of those that have none. */
static void collect(const char *lines, const char *marker, const struct buffer *except,
		    struct buffer *keys)
{
	for (const char *line = lines; *line; line += strcspn(line, "\n"), line += *line != '\0') {
		struct reader first = next_word(&line);
		AUTO_BUFFER struct buffer key = { 0 };

		if (first.left == 0 || first.next[0] == '#' ||
		    (*marker ? !reader_is(first, marker) : first.next[0] == '@'))
			continue;
		if (*marker)
			next_word(&line);
		if (key_parse(line, &key) && !has_field(buffer_reader(except), buffer_reader(&key)))
			buffer_add_field(keys, key.data, key.length);
	}
}

void known_hosts_parse(const char *lines, struct buffer *keys)
{
	AUTO_BUFFER struct buffer revoked = { 0 };

	collect(lines, "@revoked", &(struct buffer){ 0 }, &revoked);
	if (!revoked.overflowed)
		collect(lines, "", &revoked, keys);
}
