/* Takes credentials out of the URLs in a setting. Each result is the caller's to free. */
#ifndef SNUG_SETTINGS_URLS_H
#define SNUG_SETTINGS_URLS_H

/* `text` is a URL, a list of them, or a command. A user's name for ssh is no secret, and stays. */
char *without_logins(const char *text);
char *without_logins_or_queries(const char *text);
/* The address of one proxy needs no scheme, and all before its last "@" is the login. */
char *proxy_without_login(const char *address);
/* The same for a list with commas or bars, as in GOPROXY. It skips those that have a scheme. */
char *proxies_without_logins(const char *list);

#endif
