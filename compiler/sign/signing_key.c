/* The user's own key, and public keys as OpenSSH writes them. */
#include <errno.h>
#include <fcntl.h>
#include <sodium.h>
#include <stdlib.h>
#include <string.h>

#include "compiler/host/save.h"
#include "compiler/profile/compiler.h"
#include "compiler/sign/sign.h"
#include "executor/lib/plan/variables.h"

#define KEY_HEAD "\0\0\0\013ssh-ed25519\0\0\0\040"
#define SEED_LABEL "snug-ed25519-seed "
#define LARGEST_KEY_FILE 65536

struct key_blob {
	unsigned char head[sizeof(KEY_HEAD) - 1], key[crypto_sign_PUBLICKEYBYTES];
};

char *base64_of(const void *bytes, size_t length)
{
	size_t size = sodium_base64_encoded_len(length, sodium_base64_VARIANT_ORIGINAL);

	return sodium_bin2base64(allocate(size, 1), size, bytes, length,
				 sodium_base64_VARIANT_ORIGINAL);
}

static bool decodes_to(void *bytes, size_t size, const char *base64, size_t length)
{
	size_t decoded;

	return sodium_base642bin(bytes, size, base64, length, NULL, &decoded, NULL,
				 sodium_base64_VARIANT_ORIGINAL) == 0 &&
	       decoded == size;
}

static char *read_key_file(const char *path)
{
	AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY);
	size_t length;

	return fd < 0 ? NULL : read_all(fd, LARGEST_KEY_FILE, &length);
}

/* Of several first runs at once, one links its key into place, and all then read that. */
static void make_key(const char *state, const char *path)
{
	unsigned char seed[crypto_sign_SEEDBYTES];
	AUTO_FREE char *encoded = NULL;
	AUTO_FREE char *text = NULL;

	randombytes_buf(seed, sizeof(seed));
	encoded = base64_of(seed, sizeof(seed));
	text = format(SEED_LABEL "%s\n", encoded);
	if (!make_directories(state) || (!save_file(path, text, 0600, SAVE_NEW) && errno != EEXIST))
		die("cannot make your signing key in %s: %m; make room there, or set XDG_STATE_HOME",
		    state);
	sodium_memzero(seed, sizeof(seed));
	sodium_memzero(encoded, strlen(encoded));
	sodium_memzero(text, strlen(text));
}

static void read_seed(const char *state, const char *path, unsigned char *seed)
{
	AUTO_FREE char *text = read_key_file(path);
	size_t label = strlen(SEED_LABEL);

	if (!text && errno == ENOENT) {
		make_key(state, path);
		text = read_key_file(path);
	}
	if (!text)
		die("cannot read your signing key %s: %m; make it readable, or set XDG_STATE_HOME",
		    path);
	if (strncmp(text, SEED_LABEL, label) != 0 ||
	    !decodes_to(seed, crypto_sign_SEEDBYTES, text + label, strcspn(text + label, "\r\n")))
		die("your signing key %s is damaged; restore it, or remove it and compile your "
		    "plans again",
		    path);
	sodium_memzero(text, strlen(text));
}

/* snugx reads only this half. */
static void keep_public_half(const char *private, const char *key)
{
	AUTO_FREE char *path = format("%s.pub", private);
	AUTO_FREE char *line = format("%s snug\n", key);
	AUTO_FREE char *present = read_key_file(path);

	if ((!present || strcmp(present, line) != 0) && !save_file(path, line, 0644, SAVE_REPLACE))
		die("cannot write %s: %m; make room there, or set XDG_STATE_HOME", path);
}

char *signing_key_load(unsigned char *secret)
{
	const char *state = variable(user_variables(), "state");
	AUTO_FREE char *path = format("%s/signing_key", state);
	AUTO_FREE char *encoded = NULL;
	unsigned char seed[crypto_sign_SEEDBYTES];
	struct key_blob blob;
	char *key;

	if (sodium_init() < 0)
		die("cannot start libsodium; install it again");
	read_seed(state, path, seed);
	memcpy(blob.head, KEY_HEAD, sizeof(blob.head));
	crypto_sign_seed_keypair(blob.key, secret, seed);
	sodium_memzero(seed, sizeof(seed));
	encoded = base64_of(&blob, sizeof(blob));
	key = format("ssh-ed25519 %s", encoded);
	keep_public_half(path, key);
	return key;
}

char *public_key_parse(const char *line, char **comment)
{
	const char *type = line + strspn(line, "\xef\xbb\xbf \t");
	size_t length = strcspn(type, " \t\r\n");
	const char *encoded = type + length + strspn(type + length, " \t"), *rest;
	struct key_blob blob;

	if (length != strlen("ssh-ed25519") || strncmp(type, "ssh-ed25519", length) != 0)
		return NULL;
	length = strcspn(encoded, " \t\r\n");
	if (!decodes_to(&blob, sizeof(blob), encoded, length) ||
	    memcmp(blob.head, KEY_HEAD, sizeof(blob.head)) != 0)
		return NULL;
	rest = encoded + length + strspn(encoded + length, " \t");
	if (comment)
		*comment = format("%.*s", (int)strcspn(rest, "\r\n"), rest);
	return format("ssh-ed25519 %.*s", (int)length, encoded);
}

char *public_key_read(const char *file, char **comment)
{
	AUTO_FREE char *text = read_key_file(strcmp(file, "-") == 0 ? "/dev/stdin" : file);
	char *key = NULL;

	if (!text)
		die("cannot read the key %s: %m; name a public key's file", file);
	if (strstr(text, "PRIVATE KEY") || strstr(text, SEED_LABEL))
		die("%s is a private key; name its .pub file", file);
	for (char *rest = text, *line; (line = strsep(&rest, "\n"));) {
		char *found = public_key_parse(line, key ? NULL : comment);

		if (found && key)
			die("%s holds several keys; give each in a file of its own", file);
		key = found ? found : key;
	}
	if (!key)
		die("%s holds no Ed25519 public key, the one kind that signs plans; make one with "
		    "`ssh-keygen -t ed25519`",
		    file);
	return key;
}
