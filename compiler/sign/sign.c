/* Signs a plan in OpenSSH's SSHSIG form (PROTOCOL.sshsig). */
#include <arpa/inet.h>
#include <sodium.h>
#include <stdlib.h>
#include <string.h>

#include "compiler/profile/compiler.h"
#include "compiler/sign/sign.h"
#include "executor/lib/host/hostprog.h"

#define NAMESPACE "snug-plan"
#define KEY_TYPE "ssh-ed25519"

/* Every length here is fixed, and the largest message is under 200 bytes. */
struct message {
	unsigned char bytes[256];
	size_t length;
};

static void put(struct message *m, const void *bytes, size_t length)
{
	memcpy(m->bytes + m->length, bytes, length);
	m->length += length;
}

static void put_field(struct message *m, const void *bytes, size_t length)
{
	uint32_t prefix = htonl((uint32_t)length);

	put(m, &prefix, sizeof(prefix));
	put(m, bytes, length);
}

static void put_typed(struct message *m, const unsigned char *bytes, size_t length)
{
	struct message inner = { .length = 0 };

	put_field(&inner, KEY_TYPE, strlen(KEY_TYPE));
	put_field(&inner, bytes, length);
	put_field(m, inner.bytes, inner.length);
}

static void put_options(struct message *m)
{
	put_field(m, NAMESPACE, strlen(NAMESPACE));
	put_field(m, "", 0);
	put_field(m, "sha512", strlen("sha512"));
}

static json_t *sign_with_own_key(const char *canonical)
{
	unsigned char secret[crypto_sign_SECRETKEYBYTES], public[crypto_sign_PUBLICKEYBYTES];
	unsigned char hash[crypto_hash_sha512_BYTES], signature[crypto_sign_BYTES];
	struct message data = { "SSHSIG", 6 }, blob = { "SSHSIG\0\0\0\001", 10 };
	AUTO_FREE char *key = signing_key_load(secret);
	AUTO_FREE char *encoded = NULL;

	crypto_hash_sha512(hash, (const unsigned char *)canonical, strlen(canonical));
	put_options(&data);
	put_field(&data, hash, sizeof(hash));
	crypto_sign_detached(signature, NULL, data.bytes, data.length, secret);
	crypto_sign_ed25519_sk_to_pk(public, secret);
	sodium_memzero(secret, sizeof(secret));
	put_typed(&blob, public, sizeof(public));
	put_options(&blob);
	put_typed(&blob, signature, sizeof(signature));
	encoded = base64_of(blob.bytes, blob.length);
	return json_pack("{ss ss}", "key", key, "sshsig", encoded);
}

static json_t *sign_through_agent(const char *canonical, const char *file)
{
	AUTO_FREE char *key = public_key_read(file);
	AUTO_FREE char *path = realpath(file, NULL);
	const char *argv[] = {
		"ssh-keygen", "-q", "-Y", "sign", "-n", NAMESPACE, "-f", path, NULL
	};
	const char *agent = getenv("SSH_AUTH_SOCK");
	struct host_result result;
	char *end;

	if (!path)
		die("--key needs a file that ssh-keygen can open too; save the public key in one");
	/* It may lie in a /tmp that was once granted, but no other agent can sign with this key. */
	if (agent)
		host_variable_set("SSH_AUTH_SOCK", agent);
	result = host_program_run(argv, canonical);
	if (result.status == EXIT_NOT_FOUND)
		die("--key needs ssh-keygen, which is not on PATH; install OpenSSH's client");
	if (result.status != 0 || !strstr(result.output, "-----BEGIN SSH SIGNATURE-----"))
		die("ssh-keygen cannot sign with %s (%.*s); load the key with `ssh-add`", file,
		    (int)strcspn(result.errors, "\r\n"), result.errors);
	end = result.output;
	for (char *rest = result.output, *line; (line = strsep(&rest, "\r\n"));)
		while (*line && *line != '-') /* the armour's lines start with one */
			*end++ = *line++;
	return json_pack("{ss ss#}", "key", key, "sshsig", result.output,
			 (int)(end - result.output));
}

char *plan_canonical(json_t *plan)
{
	json_t *unsigned_plan = json_copy(plan);
	char *canonical;

	json_object_del(unsigned_plan, "signature");
	canonical = json_dumps(unsigned_plan, JSON_COMPACT | JSON_SORT_KEYS);
	if (!canonical)
		die("out of memory");
	return canonical;
}

void plan_sign(json_t *plan, const char *public_key)
{
	AUTO_FREE char *canonical = plan_canonical(plan);

	json_object_set_new(plan, "signature",
			    public_key ? sign_through_agent(canonical, public_key)
				       : sign_with_own_key(canonical));
}
