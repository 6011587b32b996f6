/* Ed25519 in OpenSSH's SSHSIG form (PROTOCOL.sshsig), with one choice for each of its options. */
#include <sodium.h>

#include "executor/snugx/snugx.h"

/* All is fixed but the key and the signature, so a blob is compared rather than parsed. */
#define KEY_TYPE "\0\0\0\013ssh-ed25519"
#define OPTIONS                                                                                    \
	"\0\0\0\011snug-plan" /* no reserved data */ "\0\0\0\0"                                    \
	"\0\0\0\006sha512"
#define LENGTH(literal) (sizeof(literal) - 1)

static const char key_head[] = KEY_TYPE "\0\0\0\040";
static const char blob_head[] = "SSHSIG\0\0\0\001\0\0\0\063";
static const char blob_middle[] = OPTIONS "\0\0\0\123" KEY_TYPE "\0\0\0\100";
static const char signed_head[] = "SSHSIG" OPTIONS "\0\0\0\100";

static bool decode_exactly(void *bytes, size_t size, const char *base64)
{
	size_t length;

	return sodium_base642bin(bytes, size, base64, strlen(base64), NULL, &length, NULL,
				 sodium_base64_VARIANT_ORIGINAL) == 0 &&
	       length == size;
}

bool signature_holds(const char *key, const char *sshsig, const char *message)
{
	struct {
		unsigned char head[LENGTH(key_head)], bytes[crypto_sign_PUBLICKEYBYTES];
	} public;
	struct {
		unsigned char head[LENGTH(blob_head)], key[sizeof(public)];
		unsigned char middle[LENGTH(blob_middle)], signature[crypto_sign_BYTES];
	} blob;
	unsigned char data[LENGTH(signed_head) + crypto_hash_sha512_BYTES];

	memcpy(data, signed_head, LENGTH(signed_head));
	crypto_hash_sha512(data + LENGTH(signed_head), (const void *)message, strlen(message));
	return strncmp(key, "ssh-ed25519 ", 12) == 0 &&
	       decode_exactly(&public, sizeof(public), key + 12) &&
	       decode_exactly(&blob, sizeof(blob), sshsig) &&
	       memcmp(public.head, key_head, sizeof(public.head)) == 0 &&
	       memcmp(blob.head, blob_head, sizeof(blob.head)) == 0 &&
	       memcmp(blob.key, &public, sizeof(blob.key)) == 0 &&
	       memcmp(blob.middle, blob_middle, sizeof(blob.middle)) == 0 &&
	       crypto_sign_verify_detached(blob.signature, data, sizeof(data), public.bytes) == 0;
}

static bool lists_key(const struct run *run, const char *template)
{
	AUTO_FREE char *path = expand(run->variables, template);
	AUTO_FREE char *line = NULL;
	FILE *file = fopen(path, "re");
	bool found = false;
	char encoded[80];

	for (size_t size = 0; file && !found && getline(&line, &size, file) >= 0;) {
		const char *start = line + strspn(line, "\xef\xbb\xbf"); /* a byte order mark */

		found = sscanf(start, " ssh-ed25519 %79s", encoded) == 1 &&
			strcmp(encoded, strchr(run->signer, ' ') + 1) == 0;
	}
	if (file)
		fclose(file);
	return found;
}

static bool may_exist(const struct run *run, const char *template)
{
	return lstat(expand(run->variables, template), &(struct stat){ 0 }) == 0 ||
	       (errno != ENOENT && errno != ENOTDIR);
}

/* A helper judges all but the plain case, and says why if it refuses. */
static void admit(struct run *run)
{
	bool is_trusted = lists_key(run, "{state}/signing_key.pub") ||
			  lists_key(run, "{config}/trusted_keys") ||
			  lists_key(run, "/etc/snug/trusted_keys");
	json_t *config = json_pack("{ss ss sb}", "signer", run->signer, "digest", run->digest,
				   "trusted", is_trusted);

	if (!is_trusted || member(run->plan, "expires") || may_exist(run, "{config}/revoked") ||
	    may_exist(run, "/etc/snug/revoked"))
		run->trusted_within =
			member(service_await(service_call(run, "admit", config)), "within");
}

void plan_verify(struct run *run)
{
	json_t *signature = json_incref(member(run->plan, "signature"));
	const char *sshsig = text(signature, "sshsig");

	if (!signature)
		die("the plan is unsigned; compile it again with snugc");
	run->signer = text(signature, "key");
	json_object_del(run->plan, "signature");
	run->canonical = json_dumps(run->plan, JSON_COMPACT | JSON_SORT_KEYS);
	if (!run->canonical || sodium_init() < 0)
		die("cannot prepare to verify the plan: %m");
	if (!signature_holds(run->signer, sshsig, run->canonical))
		die("the plan's signature does not match: it was changed after it was signed; "
		    "compile it again with snugc");
	run->digest = format("sha256:%s", sha256_hex(run->canonical));
	admit(run);
}

/* What a plan grants depends on its target, so this comes after that is bound. */
void plan_hold_to_ceiling(struct run *run)
{
	if (may_exist(run, SYSTEMS_CEILING))
		service_await(
			service_call(run, "ceiling", json_pack("{ss*}", "file", run->plan_file)));
}
