/* Which requests of the ssh-agent protocol (draft-miller-ssh-agent) may pass. Does no I/O. */
#ifndef SNUG_SSH_POLICY_H
#define SNUG_SSH_POLICY_H

#include "executor/lib/util/buffer.h"

#define AGENT_MAX_MESSAGE ((size_t)256 << 10)
#define MAX_SESSION_ID 64

enum agent_message {
	AGENT_FAILURE = 5,
	AGENT_SUCCESS = 6,
	AGENT_LIST = 11,
	AGENT_IDENTITIES = 12,
	AGENT_SIGN = 13,
	AGENT_SIGNATURE = 14,
	AGENT_EXTENSION = 27,
};

/* Keys are in ssh's wire form, and empty if there is none. */
struct policy {
	struct buffer login_key;   /* signs logins and git's objects */
	struct buffer signing_key; /* signs git's objects only */
	struct buffer host_keys;   /* one field each */
};

/* What one connection has proved. It starts as { 0 }. */
struct binding {
	uint8_t session[MAX_SESSION_ID];
	size_t length;
	bool forwarded; /* ssh has said that it hands this connection to a server */
};

enum verdict {
	VERDICT_REFUSE,
	VERDICT_REFUSE_LOGIN, /* worth telling the user of */
	VERDICT_LIST,
	VERDICT_BIND,
	VERDICT_SIGN,
};

/* `request` is one message without its length. */
enum verdict policy_judge(const struct policy *policy, struct binding *binding,
			  struct reader request);
/* The monitor's check. It does not ask which server a login is for, which takes cryptography. */
bool policy_may_reach_agent(const struct policy *policy, struct reader request);
/* Adds the answer to a request for the list, without its length. */
void policy_list(const struct policy *policy, struct buffer *answer);
/* Whether a sequence of fields has this one. */
bool has_field(struct reader fields, struct reader wanted);

#endif
