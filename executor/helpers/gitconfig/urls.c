/* URLs in git's config. People keep tokens in them. */
#include <ctype.h>
#include <string.h>

#include "executor/helpers/gitconfig/gitconfig.h"

/* Where the host's name begins, in SCHEME://USER@HOST/PATH or in USER@HOST:PATH. */
static const char *host_of(const char *url)
{
	const char *scheme_end = strstr(url, "://");
	const char *authority = scheme_end ? scheme_end + strlen("://") : url;
	const char *at = memrchr(authority, '@', strcspn(authority, "/"));

	return at ? at + 1 : authority;
}

/* `end` is the "://" of a URL in `text`. Under http, a name alone may be a token. */
static bool is_secret_login(const char *text, const char *end, const char *at)
{
	const char *scheme = end;

	while (scheme > text && isalpha((unsigned char)scheme[-1]))
		scheme--;
	return strncasecmp(scheme, "http", strlen("http")) == 0 ||
	       memchr(end + 1, ':', (size_t)(at - end - 1));
}

char *without_login(const char *text)
{
	AUTO_BUFFER struct buffer kept = { 0 };
	/* In a command, such as an alias, a URL ends with its word. Alone, it may hold a blank. */
	bool is_command = !memmem(text, strcspn(text, " \t\n"), "://", strlen("://"));

	for (const char *end; (end = strstr(text, "://"));) {
		const char *authority = end + strlen("://");
		const char *at =
			memrchr(authority, '@', strcspn(authority, is_command ? "/ \t\n" : "/"));

		buffer_add(&kept, text, (size_t)(authority - text));
		text = at && is_secret_login(text, end, at) ? at + 1 : authority;
	}
	return format("%s%s", buffer_text(&kept), text);
}

char *value_without_login(const char *key, const char *value)
{
	bool is_bare_proxy = (after(key, "http.") || after(key, "remote.")) &&
			     setting_matches("*.proxy", key) && !strstr(value, "://");

	return is_bare_proxy ? format("%s", host_of(value)) : without_login(value);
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
