/* URLs in git's config. People keep tokens in them. */
#include <string.h>

#include "executor/helpers/gitconfig/gitconfig.h"
#include "executor/lib/settings/urls.h"

/* Where the host's name begins, in SCHEME://USER@HOST/PATH or in USER@HOST:PATH. */
static const char *host_of(const char *url)
{
	const char *scheme_end = strstr(url, "://");
	const char *authority = scheme_end ? scheme_end + strlen("://") : url;
	const char *at = memrchr(authority, '@', strcspn(authority, "/"));

	return at ? at + 1 : authority;
}

/* A query in another value, such as a format for the log, is data. */
char *value_without_login(const char *key, const char *value)
{
	if ((after(key, "http.") || after(key, "remote.")) && setting_matches("*.proxy", key))
		return proxy_without_login(value);
	if (setting_matches("*url", key))
		return without_logins_or_queries(value);
	return without_logins(value);
}

bool rewrite_keeps_host(const char *key, const char *value)
{
	const char *start = key + strlen("url."), *end = strrchr(key, '.');
	AUTO_FREE char *base = format("%.*s", end > start ? (int)(end - start) : 0, start);
	const char *to = host_of(base), *from = host_of(value);
	size_t length = strcspn(to, ":/");

	/* An empty host, as in "https://" for "git://", is the same too. A local path is none. */
	return base[0] != '/' && strcspn(from, ":/") == length &&
	       strncasecmp(to, from, length) == 0;
}
