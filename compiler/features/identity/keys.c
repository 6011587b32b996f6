#include "compiler/features/hosts/hosts.h"
#include "compiler/features/identity/identity.h"

static const struct type ssh_agent = { "a kind of agent", WORDS("none", "proxy") };
static const struct type ssh_account = { "a table", FIELDS({ .name = "host", &host_type },
							   { .name = "key", &path_type },
							   { .name = "agent", &ssh_agent }) };
static const struct type git_account = { "a table", FIELDS({ .name = "name", &line_type },
							   { .name = "email", &line_type },
							   { .name = "signing_key", &path_type }) };
static const struct type gh_account = { "a table", FIELDS({ .name = "host", &host_type },
							  { .name = "user", &name_type }) };

/* clang-format off */
const struct key identity_keys[] = {
	{ "identity.ssh", SHAPE_ONE, &ssh_account, RULE_AGREE, "the one ssh key that may sign" },
	{ "identity.git", SHAPE_ONE, &git_account, RULE_AGREE, "the author of commits" },
	{ "identity.gh", SHAPE_ONE, &gh_account, RULE_AGREE, "the account that gh uses" },
	{ 0 },
};
/* clang-format on */
