/* The text of a setting. It only ever loses bytes, and no text around a URL saves its login. */
#include <stdlib.h>
#include <string.h>

#include "executor/lib/settings/urls.h"
#include "executor/lib/util/util.h"
#include "tests/fuzz/fuzz.h"

#define PASSWORD "Zq7"

static void require_part_of(const char *whole, char *(*strip)(const char *))
{
	AUTO_FREE char *stripped = strip(whole);

	for (const char *byte = stripped; *byte; byte++, whole++)
		if (!(whole = strchr(whole, *byte)))
			abort();
}

static void require_no_password(const char *text, char *(*strip)(const char *))
{
	AUTO_FREE char *setting = format("%s https://me:" PASSWORD "@a.test/ %s", text, text);
	AUTO_FREE char *stripped = strip(setting);

	if (strstr(stripped, PASSWORD))
		abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	AUTO_FREE char *text = strndup(size ? (const char *)data : "", size < 512 ? size : 512);

	require_part_of(text, without_logins);
	require_part_of(text, without_logins_or_queries);
	require_part_of(text, proxy_without_login);
	require_part_of(text, proxies_without_logins);
	if (!strchr(text, PASSWORD[0])) {
		require_no_password(text, without_logins);
		require_no_password(text, without_logins_or_queries);
	}
	return 0;
}
