#include <ctype.h>
#include <sodium.h>
#include <string.h>

#include "executor/lib/plan/variables.h"

char *sha256_hex(const char *text)
{
	unsigned char hash[crypto_hash_sha256_BYTES];
	size_t size = 2 * sizeof(hash) + 1;

	crypto_hash_sha256(hash, (const unsigned char *)text, strlen(text));
	return sodium_bin2hex(allocate(size, 1), size, hash, sizeof(hash));
}

void bind_name(json_t *variables, const char *name)
{
	/* It becomes part of a path and of messages. */
	for (size_t i = 0; name && (i == 0 || name[i]); i++)
		if (i == 64 || !(isalnum((unsigned char)name[i]) || (i && strchr("._-", name[i]))))
			die("\"%s\" cannot be a name; use up to 64 letters, digits and . _ -, "
			    "starting with a letter or digit",
			    name);
	bind_variable(variables, "name", name ? name : "");
}

void bind_target(json_t *variables, const char *target)
{
	AUTO_FREE char *hash = sha256_hex(target);
	AUTO_FREE char *store = format("%s/targets/%.32s", variable(variables, "data"), hash);

	bind_variable(variables, "target", target);
	bind_variable(variables, "store", store);
}
