/* The user's own key, and public keys as OpenSSH writes them. */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pwd.h>
#include <sodium.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "compiler/host/save.h"
#include "compiler/profile/compiler.h"
#include "compiler/profile/templates.h"
#include "compiler/sign/sign.h"
#include "executor/lib/plan/signers.h"
#include "executor/lib/plan/variables.h"
#include "executor/lib/util/json.h"

#define SEED_LABEL "snug-ed25519-seed "
#define LARGEST_KEY_FILE ((size_t)1 << 20)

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

/* USER@HOST, as ssh-keygen has it. */
static char *whose_key(void)
{
	const struct passwd *account = getpwuid(getuid());
	char host[HOST_NAME_MAX + 1] = "";
	AUTO_FREE char *owner = NULL;

	gethostname(host, sizeof(host) - 1);
	owner = account ? format("%s@%s", account->pw_name, host) : format("%u@%s", getuid(), host);
	return format("%s", fits_in_plan(owner, false) ? owner : "snug");
}

static bool holds_only(const char *text, const char *key)
{
	AUTO_FREE char *held = text ? public_key_parse(text, NULL) : NULL;

	return held && strcmp(held, key) == 0 && strcspn(text, "\n") + 1 >= strlen(text);
}

/* snugx reads only this half, and trusts each key in it. The comment is the user's to change. */
static void keep_public_half(const char *private, const char *key)
{
	AUTO_FREE char *path = format("%s.pub", private);
	AUTO_FREE char *present = read_key_file(path);
	AUTO_FREE char *owner = holds_only(present, key) ? NULL : whose_key();
	AUTO_FREE char *line = owner ? format("%s %s\n", key, owner) : NULL;

	if (line && !save_file(path, line, 0644, SAVE_REPLACE))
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

json_t *own_signer(void)
{
	unsigned char secret[crypto_sign_SECRETKEYBYTES];
	AUTO_FREE char *path = expand(user_variables(), "{state}/signing_key.pub");

	free(signing_key_load(secret));
	sodium_memzero(secret, sizeof(secret));
	return json_array_get(signers_read(path), 0);
}

json_t *signers_read(const char *file)
{
	AUTO_FREE char *text = read_key_file(strcmp(file, "-") == 0 ? "/dev/stdin" : file);
	json_t *signers = json_array(), *passed_over = json_array(), *lines, *line, *number;

	if (!text)
		die("cannot read the key %s: %m; name a public key's file", file);
	if (strstr(text, "PRIVATE KEY") || strstr(text, SEED_LABEL))
		die("%s is a private key; name its .pub file", file);
	lines = text_lines(text);
	FOR_EACH (line, lines) {
		json_t *signer = signer_parse(json_string_value(line));

		if (signer)
			append(signers, signer);
		else if (line_says_something(json_string_value(line)))
			append(passed_over, json_integer((json_int_t)line_at + 1));
	}
	if (json_array_size(signers) == 0)
		die("%s holds no Ed25519 public key, the one kind that signs plans; make one with "
		    "`ssh-keygen -t ed25519`",
		    file);
	FOR_EACH (number, passed_over)
		warning("%s:%lld is no Ed25519 key, or has a wrong limit, and is left out", file,
			json_integer_value(number));
	return signers;
}

char *public_key_read(const char *file)
{
	json_t *signers = signers_read(file);

	if (json_array_size(signers) > 1)
		die("%s holds several keys; give the one that signs a file of its own", file);
	return format("%s", text(json_array_get(signers, 0), "key"));
}
