#include <ctype.h>
#include <fnmatch.h>
#include <string.h>

#include "compiler/features/hosts/hosts.h"
#include "compiler/features/identity/identity.h"
#include "compiler/features/secrets/secrets.h"

#define REPOSITORY "+([a-z0-9_-])/@([*]|+([a-z0-9._-]))"
#define MAX_REPOSITORY 140

static const struct type ssh_agent = { "a kind of agent", WORDS("none", "proxy") };
static const struct type ssh_account = { "a table", FIELDS({ .name = "host", &host_type },
							   { .name = "key", &path_type },
							   { .name = "agent", &ssh_agent }) };
static const struct type git_account = { "a table", FIELDS({ .name = "name", &line_type },
							   { .name = "email", &line_type },
							   { .name = "signing_key", &path_type }) };

/* GitHub ignores letter case, and a clone's URL ends in ".git". */
static json_t *read_repository(struct checker *k, const struct toml_node *node,
			       const struct type *type)
{
	const char *text = expect_line(k, node, type->noun);
	AUTO_FREE char *name = text ? format("%s", text) : NULL;

	if (!name)
		return NULL;
	for (char *letter = name; *letter; letter++)
		*letter = (char)tolower((unsigned char)*letter);
	if (fnmatch("*/?*.git", name, 0) == 0)
		*strrchr(name, '.') = '\0';
	if (strlen(name) <= MAX_REPOSITORY && fnmatch(REPOSITORY, name, FNM_EXTMATCH) == 0 &&
	    fnmatch("*/+(.)", name, FNM_EXTMATCH) != 0)
		return json_string(name);
	diag_error(k->c, node->at, "\"%s\" is not a repository", text);
	diag_hint(k->c, "write \"OWNER/NAME\", or \"OWNER/*\" for all of one owner's");
	return NULL;
}

static const struct type repository = { .noun = "a repository", .read = read_repository };
static const struct type gh_account = {
	"a table", FIELDS({ .name = "host", &host_type }, { .name = "user", &name_type },
			  { "repos", &repository, .list = true }, { .name = "push", &boolean_type },
			  { "requests", &request_type, .list = true })
};

/* clang-format off */
const struct key identity_keys[] = {
	{ "identity.ssh", SHAPE_ONE, &ssh_account, RULE_AGREE, "the one ssh key that may sign" },
	{ "identity.git", SHAPE_ONE, &git_account, RULE_AGREE, "the author of commits" },
	{ "identity.gh", SHAPE_ONE, &gh_account, RULE_AGREE, "the account that gh uses" },
	{ 0 },
};
/* clang-format on */
