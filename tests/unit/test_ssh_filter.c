#include <openssl/core_names.h>
#include <openssl/evp.h>
#include <openssl/rsa.h>
#include <sodium.h>
#include <string.h>

#include "executor/helpers/ssh-filter/hostkey.h"
#include "executor/helpers/ssh-filter/policy.h"
#include "executor/lib/util/util.h"
#include "tests/unit/unit.h"

#define SESSION "a session's identifier"

struct server {
	unsigned char secret[crypto_sign_SECRETKEYBYTES];
	struct buffer key;
};

static struct server known, stranger;
static struct policy policy;
static struct binding binding;

static void add_text(struct buffer *buffer, const char *text)
{
	buffer_add_field(buffer, text, strlen(text));
}

static void make_server(struct server *server)
{
	unsigned char public[crypto_sign_PUBLICKEYBYTES];

	crypto_sign_keypair(public, server->secret);
	add_text(&server->key, "ssh-ed25519");
	buffer_add_field(&server->key, public, sizeof(public));
}

static void connect_anew(void)
{
	binding = (struct binding){ 0 };
	if (known.key.length > 0)
		return;
	make_server(&known);
	make_server(&stranger);
	buffer_add_field(&policy.host_keys, known.key.data, known.key.length);
	buffer_add_text(&policy.login_key, "login");
	buffer_add_text(&policy.signing_key, "signing");
}

/* Also requires that the request is refused when it is cut short, or has a byte too many. */
static enum verdict judge(struct buffer *request)
{
	struct binding scratch = binding;
	enum verdict verdict = policy_judge(&policy, &binding, buffer_reader(request));

	/* The monitor refuses no request that the parser passes on, and signs with no other key. */
	if (verdict == VERDICT_SIGN || verdict == VERDICT_BIND)
		CU_ASSERT(policy_may_reach_agent(&policy, buffer_reader(request)));
	if (verdict == VERDICT_REFUSE && !binding.forwarded && request->data[0] != AGENT_EXTENSION)
		CU_ASSERT_FALSE(policy_may_reach_agent(&policy, buffer_reader(request)));
	for (size_t length = 0; length < request->length; length++)
		CU_ASSERT(policy_judge(&policy, &scratch,
				       (struct reader){ request->data, length }) == VERDICT_REFUSE);
	buffer_add_number(request, 1, 0);
	CU_ASSERT(policy_judge(&policy, &scratch, buffer_reader(request)) == VERDICT_REFUSE);
	return verdict;
}

static enum verdict bind_to(const struct server *named, const struct server *signer,
			    bool forwarding)
{
	AUTO_BUFFER struct buffer request = { 0 };
	AUTO_BUFFER struct buffer signature = { 0 };
	unsigned char value[crypto_sign_BYTES];

	crypto_sign_detached(value, NULL, (const unsigned char *)SESSION, strlen(SESSION),
			     signer->secret);
	add_text(&signature, "ssh-ed25519");
	buffer_add_field(&signature, value, sizeof(value));
	buffer_add_number(&request, 1, AGENT_EXTENSION);
	add_text(&request, "session-bind@openssh.com");
	buffer_add_field(&request, named->key.data, named->key.length);
	add_text(&request, SESSION);
	buffer_add_field(&request, signature.data, signature.length);
	buffer_add_number(&request, 1, forwarding);
	return judge(&request);
}

static enum verdict sign(const char *key, const struct buffer *data)
{
	AUTO_BUFFER struct buffer request = { 0 };

	buffer_add_number(&request, 1, AGENT_SIGN);
	add_text(&request, key);
	buffer_add_field(&request, data->data, data->length);
	buffer_add_number(&request, 4, 0);
	return judge(&request);
}

static enum verdict log_in(const char *key, const char *session)
{
	AUTO_BUFFER struct buffer data = { 0 };

	add_text(&data, session);
	buffer_add_number(&data, 1, 50);
	add_text(&data, "git");
	add_text(&data, "ssh-connection");
	add_text(&data, "publickey");
	buffer_add_number(&data, 1, true);
	add_text(&data, "ssh-ed25519");
	add_text(&data, key);
	return sign(key, &data);
}

static enum verdict sign_in_namespace(const char *key, const char *namespace)
{
	AUTO_BUFFER struct buffer data = { 0 };

	buffer_add_text(&data, "SSHSIG");
	add_text(&data, namespace);
	add_text(&data, "");
	add_text(&data, "sha512");
	add_text(&data, "a hash");
	return sign(key, &data);
}

TEST(a_login_is_signed_for_the_bound_session_alone)
{
	connect_anew();
	CU_ASSERT(log_in("login", SESSION) == VERDICT_REFUSE_LOGIN);
	CU_ASSERT(log_in("login", "") == VERDICT_REFUSE_LOGIN);
	CU_ASSERT(bind_to(&known, &known, false) == VERDICT_BIND);
	CU_ASSERT(log_in("login", SESSION) == VERDICT_SIGN);
	CU_ASSERT(log_in("login", "another session") == VERDICT_REFUSE_LOGIN);
	CU_ASSERT(log_in("signing", SESSION) == VERDICT_REFUSE);
}

TEST(a_binding_needs_the_signature_of_a_known_key)
{
	connect_anew();
	CU_ASSERT(bind_to(&stranger, &stranger, false) == VERDICT_REFUSE);
	CU_ASSERT(bind_to(&known, &stranger, false) == VERDICT_REFUSE);
	CU_ASSERT(log_in("login", SESSION) == VERDICT_REFUSE_LOGIN);
	CU_ASSERT(bind_to(&known, &known, false) == VERDICT_BIND);
}

TEST(a_connection_is_bound_once)
{
	connect_anew();
	CU_ASSERT(bind_to(&known, &known, false) == VERDICT_BIND);
	CU_ASSERT(bind_to(&known, &known, false) == VERDICT_REFUSE);
}

TEST(a_forwarded_connection_gets_nothing)
{
	connect_anew();
	CU_ASSERT(bind_to(&known, &known, true) == VERDICT_REFUSE);
	connect_anew();
	CU_ASSERT(bind_to(&stranger, &stranger, true) == VERDICT_REFUSE);
	CU_ASSERT(sign_in_namespace("signing", "git") == VERDICT_REFUSE);
	CU_ASSERT(bind_to(&known, &known, false) == VERDICT_REFUSE);
	CU_ASSERT(log_in("login", SESSION) == VERDICT_REFUSE);
}

TEST(pinned_keys_sign_in_the_namespace_git_alone)
{
	connect_anew();
	CU_ASSERT(sign_in_namespace("login", "git") == VERDICT_SIGN);
	CU_ASSERT(sign_in_namespace("signing", "git") == VERDICT_SIGN);
	CU_ASSERT(sign_in_namespace("another", "git") == VERDICT_REFUSE);
	CU_ASSERT(sign_in_namespace("login", "gitx") == VERDICT_REFUSE);
	CU_ASSERT(sign_in_namespace("login", "snug-plan") == VERDICT_REFUSE);
}

TEST(no_other_request_passes)
{
	connect_anew();
	for (int type = 0; type <= UINT8_MAX; type++)
		CU_ASSERT(policy_judge(&policy, &binding,
				       (struct reader){ &(uint8_t){ (uint8_t)type }, 1 }) ==
			  (type == AGENT_LIST ? VERDICT_LIST : VERDICT_REFUSE));
}

static void add_rsa_number(struct buffer *key, const EVP_PKEY *pair, const char *name)
{
	BIGNUM *number = NULL;
	uint8_t bytes[257];
	int length;

	CU_ASSERT_FATAL(EVP_PKEY_get_bn_param(pair, name, &number));
	length = BN_bn2binpad(number, bytes, BN_num_bits(number) / 8 + 1);
	buffer_add_field(key, bytes, (size_t)length);
	BN_free(number);
}

TEST(an_rsa_signature_may_come_without_its_leading_zeros)
{
	AUTO_BUFFER struct buffer key = { 0 };
	EVP_PKEY *pair = EVP_RSA_gen(2048);
	uint8_t value[256] = { 1 };
	uint32_t session = 0;
	struct reader data = { (const uint8_t *)&session, sizeof(session) };

	add_text(&key, "ssh-rsa");
	add_rsa_number(&key, pair, OSSL_PKEY_PARAM_RSA_E);
	add_rsa_number(&key, pair, OSSL_PKEY_PARAM_RSA_N);
	while (value[0] != 0 || value[1] == 0) {
		EVP_MD_CTX *context = EVP_MD_CTX_new();
		size_t size = sizeof(value);

		session++;
		CU_ASSERT_FATAL(EVP_DigestSignInit(context, NULL, EVP_sha256(), NULL, pair) == 1 &&
				EVP_DigestSign(context, value, &size, data.next, data.left) == 1);
		EVP_MD_CTX_free(context);
	}
	for (size_t dropped = 0; dropped <= 2; dropped++) {
		AUTO_BUFFER struct buffer signature = { 0 };

		add_text(&signature, "rsa-sha2-256");
		buffer_add_field(&signature, value + dropped, sizeof(value) - dropped);
		CU_ASSERT(host_key_signed(buffer_reader(&key), buffer_reader(&signature), data) ==
			  (dropped < 2));
	}
	EVP_PKEY_free(pair);
}
