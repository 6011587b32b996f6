#include <fcntl.h>
#include <sodium.h>
#include <stdlib.h>
#include <string.h>

#include "executor/lib/host/approvals.h"
#include "executor/lib/host/hostprog.h"
#include "executor/lib/host/links.h"
#include "executor/lib/plan/variables.h"

/* A project's links are not followed, or a sandbox could link to another file that is approved. */
char *approval_name(const json_t *variables, json_t *projects, const char *path)
{
	struct link_rule rule = { variable(variables, "home"), projects, NULL };
	char *real = follow_host_links(&rule, path);

	return real ? real : format("%s", path);
}

char *approval_file(const json_t *variables, const char *name)
{
	AUTO_FREE char *directory = expand(variables, APPROVALS), *hash = sha256_hex(name);

	return format("%s/%s", directory, hash);
}

char *approval_text(const char *content, size_t length)
{
	unsigned char hash[crypto_hash_sha256_BYTES];
	char hex[2 * sizeof(hash) + 1];

	crypto_hash_sha256(hash, (const unsigned char *)content, length);
	return format("sha256:%s\n", sodium_bin2hex(hex, sizeof(hex), hash, sizeof(hash)));
}

bool approval_is_stored(const json_t *variables, const char *name, const char *content,
			size_t length)
{
	AUTO_FREE char *wanted = approval_text(content, length);
	AUTO_FREE char *file = approval_file(variables, name);
	AUTO_CLOSE int fd = open(file, O_RDONLY | O_CLOEXEC);
	AUTO_FREE char *recorded = read_all(fd, strlen(wanted), &length);

	return recorded && strcmp(recorded, wanted) == 0;
}

/* snug's own directory is hidden from every sandbox, but a dotfile manager's link leads out of it.
 */
bool setting_needs_approval(const json_t *variables, const char *file)
{
	AUTO_FREE char *own = realpath(variable(variables, "config"), NULL);
	AUTO_FREE char *real = realpath(file, NULL);
	struct link_rule rule = { variable(variables, "home"), NULL, NULL };

	if (own && real && path_within(real, own))
		return has_planted_link(&rule, file);
	return host_path_is_sandboxs(file);
}
