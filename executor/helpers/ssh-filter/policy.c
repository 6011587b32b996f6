#include <string.h>

#include "executor/helpers/ssh-filter/hostkey.h"
#include "executor/helpers/ssh-filter/policy.h"
#include "executor/lib/util/util.h"

#define USERAUTH_REQUEST 50
#define SSHSIG_MAGIC "SSHSIG"
#define SESSION_BIND "session-bind@openssh.com"

static MUST_CHECK bool read_string(struct reader *reader, struct reader *field)
{
	return read_field(reader, AGENT_MAX_MESSAGE, field);
}

bool has_field(struct reader fields, struct reader wanted)
{
	for (struct reader field; read_string(&fields, &field);)
		if (reader_equal(field, wanted))
			return true;
	return false;
}

static bool is_key(const struct buffer *pinned, struct reader key)
{
	return pinned->length > 0 && reader_equal(buffer_reader(pinned), key);
}

/* OpenSSH's PROTOCOL.sshsig. The namespace is what keeps a plan from being signed. */
static bool is_git_object(struct reader data)
{
	struct reader magic, namespace, reserved, algorithm, hash;

	return read_bytes(&data, strlen(SSHSIG_MAGIC), &magic) && reader_is(magic, SSHSIG_MAGIC) &&
	       read_string(&data, &namespace) && reader_is(namespace, "git") &&
	       read_string(&data, &reserved) && read_string(&data, &algorithm) &&
	       read_string(&data, &hash) && data.left == 0;
}

/* RFC 4252, section 7, and OpenSSH's variant that ends with the server's key. */
static bool read_login(struct reader data, struct reader key, struct reader *session)
{
	struct reader user, service, method, algorithm, its_key, host_key;
	uint8_t type, signs;

	if (!read_string(&data, session) || !read_u8(&data, &type) || type != USERAUTH_REQUEST ||
	    !read_string(&data, &user) || !read_string(&data, &service) ||
	    !reader_is(service, "ssh-connection") || !read_string(&data, &method) ||
	    !read_u8(&data, &signs) || signs != 1 || !read_string(&data, &algorithm) ||
	    !read_string(&data, &its_key) || !reader_equal(its_key, key))
		return false;
	if (reader_is(method, "publickey-hostbound-v00@openssh.com"))
		return read_string(&data, &host_key) && data.left == 0;
	return reader_is(method, "publickey") && data.left == 0;
}

static enum verdict judge_signing(const struct policy *policy, struct binding *binding,
				  struct reader request)
{
	struct reader key, data, session, bound = { binding->session, binding->length };
	uint32_t flags;

	if (!read_string(&request, &key) || !read_string(&request, &data) ||
	    !read_u32(&request, &flags) || request.left > 0)
		return VERDICT_REFUSE;
	if (!is_key(&policy->login_key, key) && !is_key(&policy->signing_key, key))
		return VERDICT_REFUSE;
	if (is_git_object(data))
		return VERDICT_SIGN;
	if (!is_key(&policy->login_key, key) || !read_login(data, key, &session))
		return VERDICT_REFUSE;
	return bound.left > 0 && reader_equal(session, bound) ? VERDICT_SIGN : VERDICT_REFUSE_LOGIN;
}

/*
 * OpenSSH's PROTOCOL.agent. A session's identifier is a hash over the server's key among other
 * things, so one that a known key has signed belongs to no other server. The signature is checked
 * here because not every agent does.
 */
static enum verdict judge_extension(const struct policy *policy, struct binding *binding,
				    struct reader request)
{
	struct reader name, host_key, session, signature;
	uint8_t forwarding;

	if (!read_string(&request, &name) || !reader_is(name, SESSION_BIND) ||
	    !read_string(&request, &host_key) || !read_field(&request, MAX_SESSION_ID, &session) ||
	    !read_string(&request, &signature) || !read_u8(&request, &forwarding) ||
	    request.left > 0)
		return VERDICT_REFUSE;
	/* ssh forwards whatever the answer is, so it is the later requests that have to fail. */
	binding->forwarded = forwarding;
	if (forwarding || binding->length > 0)
		return VERDICT_REFUSE;
	if (!has_field(buffer_reader(&policy->host_keys), host_key))
		return VERDICT_REFUSE;
	if (!host_key_signed(host_key, signature, session))
		return VERDICT_REFUSE;
	memcpy(binding->session, session.next, session.left);
	binding->length = session.left;
	return VERDICT_BIND;
}

static enum verdict judge_listing(const struct policy *policy, struct binding *binding,
				  struct reader request)
{
	(void)policy;
	(void)binding;
	return request.left == 0 ? VERDICT_LIST : VERDICT_REFUSE;
}

static const struct {
	enum agent_message type;
	enum verdict (*judge)(const struct policy *, struct binding *, struct reader);
} permitted[] = {
	{ AGENT_LIST, judge_listing },
	{ AGENT_SIGN, judge_signing },
	{ AGENT_EXTENSION, judge_extension },
};

enum verdict policy_judge(const struct policy *policy, struct binding *binding,
			  struct reader request)
{
	uint8_t type;

	if (binding->forwarded || !read_u8(&request, &type))
		return VERDICT_REFUSE;
	for (size_t i = 0; i < ARRAY_LEN(permitted); i++)
		if (permitted[i].type == type)
			return permitted[i].judge(policy, binding, request);
	return VERDICT_REFUSE;
}

bool policy_may_reach_agent(const struct policy *policy, struct reader request)
{
	struct binding unbound = { 0 };
	struct reader name;
	uint8_t type;

	if (!read_u8(&request, &type))
		return false;
	if (type == AGENT_SIGN)
		return judge_signing(policy, &unbound, request) != VERDICT_REFUSE;
	return type == AGENT_EXTENSION && read_string(&request, &name) &&
	       reader_is(name, SESSION_BIND);
}

static void list_key(struct buffer *answer, const struct buffer *key, const char *comment)
{
	buffer_add_field(answer, key->data, key->length);
	buffer_add_field(answer, comment, strlen(comment));
}

void policy_list(const struct policy *policy, struct buffer *answer)
{
	bool login = policy->login_key.length > 0;
	bool signing = policy->signing_key.length > 0 &&
		       !is_key(&policy->login_key, buffer_reader(&policy->signing_key));

	buffer_add_number(answer, 1, AGENT_IDENTITIES);
	buffer_add_number(answer, 4, (size_t)login + signing);
	if (login)
		list_key(answer, &policy->login_key, "identity.ssh");
	if (signing)
		list_key(answer, &policy->signing_key, "identity.git");
}
