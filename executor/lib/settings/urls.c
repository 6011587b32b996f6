#include "executor/lib/settings/urls.h"

#include <string.h>

#include "executor/lib/util/buffer.h"
#include "executor/lib/util/util.h"

#define AFTER_SCHEME "://"
#define BLANKS " \t\r\n"
#define SHELL_MARKS "\"'`\\;|<>)"
#define LIST_MARKS ",|"

/* Below, `url` is what follows a scheme, and `length` is how far that URL reaches. */

static size_t length_before(const char *url, size_t length, const char *marks)
{
	size_t before = strcspn(url, marks);

	return before < length ? before : length;
}

/* A list may part its URLs with blanks, commas or bars. The last two may also be in a password. */
static size_t url_length(const char *url)
{
	const char *next = strstr(url, AFTER_SCHEME);
	size_t length = strcspn(url, BLANKS);

	if (!next || next > url + length)
		return length;
	while (next > url && !strchr(LIST_MARKS, *next))
		next--;
	return next > url ? (size_t)(next - url) : length;
}

/* A variable may stand for the port. */
static bool has_port_or_no_colon(const char *host, size_t length)
{
	const char *colon = memchr(host, ':', length);

	return !colon || host[0] == '[' || strncmp(colon, ":${", strlen(":${")) == 0 ||
	       (colon + 1 < host + length &&
		colon + 1 + strspn(colon + 1, "0123456789") >= host + length);
}

/* A password with a slash or a blank in it is a mistake, but still a password. */
static const char *end_of_odd_login(const char *url, size_t length, bool is_command)
{
	const char *first = memchr(url, '@', length), *end = memrchr(url, '@', length);
	const char *next = strstr(url, AFTER_SCHEME);

	if (!first && !is_command)
		return memchr(url, '@', next ? (size_t)(next - url) : strlen(url));
	/* "/@" starts a scope. */
	while (end != first && end[-1] == '/')
		end = memrchr(url, '@', (size_t)(end - url));
	return end;
}

/* How much of the URL is the login with its "@". */
static size_t login_length(const char *url, size_t length, bool is_command)
{
	size_t authority = length_before(url, length, "/?");
	const char *end = memrchr(url, '@', authority);

	if (!end && !has_port_or_no_colon(url, authority))
		end = end_of_odd_login(url, length, is_command);
	return end ? (size_t)(end + 1 - url) : 0;
}

/* Under any scheme but ssh, a name alone may be a token. Everybody is "git" to a forge. */
static bool is_only_a_name(const char *text, const char *url, size_t login)
{
	size_t scheme = strlen("ssh://");
	bool is_ssh =
		(size_t)(url - text) >= scheme && strncmp(url - scheme, "ssh://", scheme) == 0;

	return (is_ssh && !memchr(url, ':', login)) ||
	       (login == strlen("git@") && strncmp(url, "git@", login) == 0);
}

/* A command's first word is no URL. */
static bool looks_like_command(const char *text)
{
	return !memmem(text, strcspn(text, BLANKS), AFTER_SCHEME, strlen(AFTER_SCHEME));
}

char *without_logins(const char *text)
{
	AUTO_BUFFER struct buffer kept = { 0 };
	bool is_command = looks_like_command(text);

	for (const char *url; (url = strstr(text, AFTER_SCHEME));) {
		size_t login;

		url += strlen(AFTER_SCHEME);
		login = login_length(url, url_length(url), is_command);
		buffer_add(&kept, text, (size_t)(url - text));
		text = is_only_a_name(text, url, login) ? url : url + login;
	}
	return format("%s%s", buffer_text(&kept), text);
}

char *without_logins_or_queries(const char *text)
{
	AUTO_BUFFER struct buffer kept = { 0 };
	AUTO_FREE char *bare = without_logins(text);
	const char *ends = looks_like_command(text) ? SHELL_MARKS : "", *rest = bare;

	for (const char *url; (url = strstr(rest, AFTER_SCHEME));) {
		size_t length, query;

		url += strlen(AFTER_SCHEME);
		length = url_length(url);
		query = length_before(url, length, "?");
		buffer_add(&kept, rest, (size_t)(url + query - rest));
		rest = url + query + length_before(url + query, length - query, ends);
	}
	return format("%s%s", buffer_text(&kept), rest);
}

char *proxy_without_login(const char *address)
{
	const char *at = strrchr(address, '@');
	size_t scheme = strspn(address, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ45");
	bool has_scheme = strncmp(address + scheme, AFTER_SCHEME, strlen(AFTER_SCHEME)) == 0;
	size_t kept = has_scheme ? scheme + strlen(AFTER_SCHEME) : 0;

	return at ? format("%.*s%s", (int)kept, address, at + 1) : format("%s", address);
}

char *proxies_without_logins(const char *list)
{
	AUTO_BUFFER struct buffer kept = { 0 };

	while (*list) {
		size_t length = strcspn(list, LIST_MARKS),
		       marks = strspn(list + length, LIST_MARKS);
		AUTO_FREE char *address = format("%.*s", (int)length, list);
		AUTO_FREE char *bare = proxy_without_login(address);

		buffer_add_text(&kept, strstr(address, AFTER_SCHEME) ? address : bare);
		buffer_add(&kept, list + length, marks);
		list += length + marks;
	}
	return format("%s", buffer_text(&kept));
}
