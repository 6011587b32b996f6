#include <sodium.h>
#include <string.h>

#include "executor/helpers/ssh-filter/events.h"
#include "executor/lib/service/events.h"
#include "executor/lib/service/monitor.h"

#define UNPADDED sodium_base64_VARIANT_ORIGINAL_NO_PADDING

/* As `ssh-keygen -l` prints it. */
static json_t *fingerprint(struct reader key)
{
	unsigned char hash[crypto_hash_sha256_BYTES];
	char encoded[2 * sizeof(hash)];

	crypto_hash_sha256(hash, key.next, key.left);
	return json_sprintf("SHA256:%s", sodium_bin2base64(encoded, sizeof(encoded), hash,
							   sizeof(hash), UNPADDED));
}

void note_if_signing(const struct policy *policy, const char *host, struct reader request)
{
	struct binding unbound = { 0 };
	struct reader key, rest = request;
	uint8_t type;
	bool is_login;

	if (!read_u8(&rest, &type) || type != AGENT_SIGN ||
	    !read_field(&rest, AGENT_MAX_MESSAGE, &key))
		return;
	/* Without a binding, all that is signed is git's objects. */
	is_login = policy_judge(policy, &unbound, request) != VERDICT_SIGN;
	event_add(json_pack("{ss ss so ss*}", "event", "signature", "for",
			    is_login ? "login" : "git", "key", fingerprint(key), "host",
			    is_login ? host : NULL));
}

void tell_of_refusal(enum verdict verdict)
{
	json_auto_t *words = json_pack("[s]", verdict == VERDICT_REFUSE_LOGIN ? "login" : "other");

	monitor_tell(words);
}

void note_refusal(char *const words[], size_t count)
{
	(void)count;
	event_add(json_pack("{ss ss}", "event", "unsigned", "for",
			    strcmp(words[0], "login") == 0 ? "login" : "other"));
}
