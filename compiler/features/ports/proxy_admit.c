#include <sodium.h>
#include <string.h>
#include <strings.h>

#include "compiler/features/ports/proxy.h"

void secret_draw(char secret[SECRET_DIGITS + 1])
{
	unsigned char bytes[SECRET_DIGITS / 2];

	randombytes_buf(bytes, sizeof(bytes));
	sodium_bin2hex(secret, SECRET_DIGITS + 1, bytes, sizeof(bytes));
}

static const char *after(const char *text, const char *prefix)
{
	return strncmp(text, prefix, strlen(prefix)) == 0 ? text + strlen(prefix) : NULL;
}

static bool is_secret(const char *text, const char *secret)
{
	return strlen(text) == SECRET_DIGITS && sodium_memcmp(text, secret, SECRET_DIGITS) == 0;
}

/* Adds the other cookies of one header to `kept`. */
static bool has_session(const char *header, const char *session, struct buffer *kept)
{
	AUTO_FREE char *copy = format("%s", header);
	char *rest = copy;
	bool found = false;

	for (const char *cookie; (cookie = strsep(&rest, ";"));) {
		const char *value;

		cookie += strspn(cookie, " \t");
		value = after(cookie, COOKIE_NAME "=");
		if (value)
			found |= is_secret(value, session);
		else if (*cookie)
			buffer_format(kept, "%s%s", kept->length ? "; " : "", cookie);
	}
	return found;
}

static bool take_session(struct http_head *request, const char *session)
{
	AUTO_BUFFER struct buffer kept = { 0 };
	bool found = false;

	for (size_t i = 0; i < request->header_count; i++)
		if (strcasecmp(request->headers[i].name, "Cookie") == 0)
			found |= has_session(request->headers[i].value, session, &kept);
	http_remove_header(request, "Cookie");
	if (kept.length)
		http_add_header(request, "Cookie", buffer_text(&kept));
	return found;
}

/* A browser says "none" of what the user typed or opened. Other clients say nothing. */
static bool comes_from_other_site(const struct entrance *entrance, const struct http_head *request)
{
	const char *origin = http_header(request, "Origin");
	const char *site = http_header(request, "Sec-Fetch-Site");
	const char *authority = origin ? after(origin, "http://") : NULL;

	if (origin && (!authority || strcmp(authority, entrance->authority) != 0))
		return true;
	return site && strcmp(site, "same-origin") != 0 && strcmp(site, "none") != 0;
}

enum admission admit(const struct entrance *entrance, struct http_head *request)
{
	const char *host = http_header(request, "Host");
	const char *token = after(request->target, TOKEN_PATH);

	if (!host || strcmp(host, entrance->authority) != 0)
		return ADMIT_WRONG_HOST;
	if (comes_from_other_site(entrance, request))
		return ADMIT_OTHER_SITE;
	if (token)
		return is_secret(token, entrance->token) ? ADMIT_TOKEN : ADMIT_SPENT_TOKEN;
	return take_session(request, entrance->session) ? ADMIT_PASS : ADMIT_NO_SESSION;
}
