/* The input is a known host key and then requests, one field each. Only a pinned key ever signs. */
#include <stdlib.h>

#include "executor/helpers/ssh-filter/policy.h"
#include "tests/fuzz/fuzz.h"

static bool names_pinned_key(struct reader request)
{
	struct reader key;
	uint8_t type;

	return read_u8(&request, &type) && type == AGENT_SIGN &&
	       read_field(&request, AGENT_MAX_MESSAGE, &key) && reader_is(key, "pinned");
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct reader input = { data, size }, field;
	struct binding binding = { 0 };
	struct policy policy = { 0 };

	buffer_add_text(&policy.login_key, "pinned");
	if (read_field(&input, AGENT_MAX_MESSAGE, &field))
		buffer_add_field(&policy.host_keys, field.next, field.left);
	while (read_field(&input, AGENT_MAX_MESSAGE, &field)) {
		enum verdict verdict = policy_judge(&policy, &binding, field);
		bool passes_gate = policy_may_reach_agent(&policy, field);

		if (verdict == VERDICT_SIGN && !names_pinned_key(field))
			abort();
		if ((verdict == VERDICT_SIGN || verdict == VERDICT_BIND) && !passes_gate)
			abort();
	}
	buffer_clear(&policy.login_key);
	buffer_clear(&policy.host_keys);
	return 0;
}
