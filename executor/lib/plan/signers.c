#include "executor/lib/plan/signers.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <sodium.h>
#include <string.h>
#include <sys/stat.h>

#include "executor/lib/plan/dates.h"
#include "executor/lib/plan/plan.h"
#include "executor/lib/plan/variables.h"
#include "executor/lib/util/json.h"

#define KEY_TYPE "ssh-ed25519"
#define DIGEST_TYPE "sha256:"
#define DIGEST_DIGITS 64
#define BLANKS " \t\r"
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

static bool is_key_blob(const char *base64, size_t length)
{
	unsigned char blob[sizeof(KEY_HEAD) - 1 + crypto_sign_PUBLICKEYBYTES];
	size_t decoded;

	return sodium_base642bin(blob, sizeof(blob), base64, length, NULL, &decoded, NULL,
				 sodium_base64_VARIANT_ORIGINAL) == 0 &&
	       decoded == sizeof(blob) && memcmp(blob, KEY_HEAD, sizeof(KEY_HEAD) - 1) == 0;
}

char *public_key_parse(const char *line, char **comment)
{
	const char *type = line + strspn(line, BYTE_ORDER_MARK " \t");
	size_t length = strcspn(type, BLANKS "\n");
	const char *encoded = type + length + strspn(type + length, " \t"), *rest;

	if (length != strlen(KEY_TYPE) || strncmp(type, KEY_TYPE, length) != 0)
		return NULL;
	length = strcspn(encoded, BLANKS "\n");
	if (!is_key_blob(encoded, length))
		return NULL;
	rest = encoded + length + strspn(encoded + length, " \t");
	if (comment)
		*comment = format("%.*s", (int)strcspn(rest, "\r\n"), rest);
	return format(KEY_TYPE " %.*s", (int)length, encoded);
}

/* If `*line` starts with `name` and a value, bare or in quotes, steps over both. */
static char *take_value(const char **line, const char *name)
{
	const char *value, *end;
	bool is_quoted;

	if (strncmp(*line, name, strlen(name)) != 0)
		return NULL;
	value = *line + strlen(name);
	is_quoted = *value == '"';
	value += is_quoted;
	end = is_quoted ? strchr(value, '"') : strpbrk(value, BLANKS);
	if (!end)
		return NULL;
	*line = end + is_quoted;
	*line += strspn(*line, BLANKS);
	return format("%.*s", (int)(end - value), value);
}

static bool take_limit(const char **line, json_t *signer)
{
	const char *rest = *line;
	AUTO_FREE char *directory = take_value(&rest, "for=");
	AUTO_FREE char *date = directory ? NULL : take_value(&rest, "until=");

	if (directory && (directory[0] == '/' || path_within(directory, "~"))) {
		if (!member(signer, "for"))
			json_object_set_new(signer, "for", json_array());
		append(member(signer, "for"), json_string_nocheck(directory));
	} else if (date && date_read(date, &(time_t){ 0 }) && !member(signer, "until")) {
		json_object_set_new(signer, "until", json_string_nocheck(date));
	} else {
		return false;
	}
	*line = rest;
	return true;
}

json_t *signer_parse(const char *line)
{
	json_auto_t *signer = json_object();
	AUTO_FREE char *comment = NULL;
	AUTO_FREE char *key = NULL;

	line += strspn(line, BYTE_ORDER_MARK BLANKS);
	while (take_limit(&line, signer))
		continue;
	key = public_key_parse(line, &comment);
	if (!key)
		return NULL;
	json_object_set_new(signer, "key", json_string(key));
	json_object_set_new(signer, "comment", json_string_nocheck(comment));
	return json_incref(signer);
}

bool line_says_something(const char *line)
{
	line += strspn(line, BYTE_ORDER_MARK BLANKS);
	return *line && *line != '#';
}

/* A CR before LF stays, so that a list which is written back keeps its line ends. */
json_t *text_lines(const char *text)
{
	json_t *lines = json_array();

	while (*text) {
		size_t length = strcspn(text, "\r\n");

		length += strncmp(text + length, "\r\n", 2) == 0;
		append(lines, json_stringn_nocheck(text, length));
		text += length + (text[length] != '\0');
	}
	return lines;
}

json_t *list_lines(const char *file)
{
	AUTO_CLOSE int fd = open(file, O_RDONLY | O_CLOEXEC | O_NOCTTY);
	size_t length;
	AUTO_FREE char *text = fd < 0 ? NULL : read_all(fd, PLAN_MAX_BYTES, &length);

	if (!text && errno != ENOENT && errno != ENOTDIR)
		die("cannot read %s: %m; check its permissions", file);
	if (text && strlen(text) != length)
		die("%s holds a NUL byte; save it as plain text in UTF-8", file);
	return text_lines(text ? text : "");
}

/* The key or the digest that one word stands for, in the spelling that snugx has; or NULL. */
static char *revoked_by_word(const char *word)
{
	char *digest;

	if (is_key_blob(word, strlen(word)))
		return format(KEY_TYPE " %s", word);
	if (strncasecmp(word, DIGEST_TYPE, strlen(DIGEST_TYPE)) == 0)
		word += strlen(DIGEST_TYPE);
	if (strlen(word) != DIGEST_DIGITS || word[strspn(word, "0123456789abcdefABCDEF")])
		return NULL;
	digest = format(DIGEST_TYPE "%s", word);
	for (char *c = digest; *c; c++)
		*c = (char)tolower((unsigned char)*c);
	return digest;
}

/* Any word counts, so a line can be pasted from trusted_keys, a plan or `snugx --verify`. */
static void add_revoked(json_t *revoked, const char *line, const char *place)
{
	AUTO_FREE char *words = format("%s", line + strspn(line, BYTE_ORDER_MARK));
	bool is_understood = !line_says_something(line);

	for (char *rest = words, *word; (word = strsep(&rest, BLANKS "\",`")) && *word != '#';) {
		AUTO_FREE char *name = revoked_by_word(word);

		if (name)
			json_object_set_new(revoked, name, json_string_nocheck(place));
		is_understood |= name != NULL;
	}
	if (!is_understood)
		die("%s is no Ed25519 public key and no plan's digest, so no plan runs; correct "
		    "that line, or start it with #",
		    place);
}

static void add_revoked_file(json_t *revoked, const char *file)
{
	json_auto_t *lines = list_lines(file);
	struct stat status;
	json_t *line;

	if (stat(file, &status) < 0 && lstat(file, &status) == 0)
		die("%s is a link to nothing, so no plan runs; repair it", file);
	FOR_EACH (line, lines) {
		AUTO_FREE char *place = format("%s:%zu", file, line_at + 1);

		add_revoked(revoked, json_string_value(line), place);
	}
}

json_t *revocations(const json_t *variables)
{
	AUTO_FREE char *users = expand(variables, USERS_REVOKED);
	json_t *revoked = json_object();

	add_revoked_file(revoked, users);
	add_revoked_file(revoked, SYSTEMS_REVOKED);
	return revoked;
}
