/* Fetches the secrets' values on the host, before the sandbox starts. No message shows one. */
#include <errno.h>
#include <fcntl.h>
#include <linux/openat2.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "executor/helpers/gateway/sender/sender.h"
#include "executor/lib/host/hostprog.h"
#include "executor/lib/plan/variables.h"

#define MAX_VALUE_BYTES ((size_t)16 << 10)
#define COMMAND_SECONDS 120 /* long enough to type a passphrase */
#define BLANKS " \t\r\n"
#define BOM "\xef\xbb\xbf"

struct source {
	const char *name, *variable, *file, *json_key;
	json_t *command, *gh;
	int optional;
};

static struct fetched from_variable(const char *name)
{
	const char *value = getenv(name);

	if (!value)
		return (struct fetched){ .absence = format("%s is not set; export it", name) };
	return (struct fetched){ .text = format("%s", value) };
}

/* A link where the sandbox can write could make any of the user's files the secret. */
static struct fetched from_file(const char *path)
{
	bool exposed = host_path_is_sandboxs(path);
	struct open_how how = { .flags = O_RDONLY | O_CLOEXEC | O_NOCTTY |
					 (exposed ? O_NONBLOCK : 0),
				.resolve = exposed ? RESOLVE_NO_SYMLINKS : 0 };
	AUTO_CLOSE int fd = (int)syscall(SYS_openat2, AT_FDCWD, path, &how, sizeof(how));
	size_t length = 0;
	char *text = fd < 0 ? NULL : read_all(fd, MAX_SOURCE_BYTES, &length);

	if (fd < 0 && errno == ELOOP)
		die("a secret's file, %s, lies behind a link that a sandbox can write; name the real "
		    "file in the profile",
		    path);
	if (!text)
		return (struct fetched){ .absence =
						 format("cannot read %s: %m; put it there", path) };
	if (strlen(text) != length)
		die("a secret's file, %s, has a NUL byte; save it as UTF-8 text", path);
	return (struct fetched){ .text = text };
}

static struct fetched from_program(const char *const argv[], const char *cure)
{
	return command_fetch(argv, COMMAND_SECONDS, cure);
}

static struct fetched from_command(const json_t *words)
{
	size_t count = json_array_size(words);
	AUTO_FREE const char **argv = allocate(count + 1, sizeof(*argv));

	for (size_t i = 0; i < count; i++)
		if (!(argv[i] = json_string_value(json_array_get(words, i))))
			die(BAD_CONFIG);
	if (!argv[0])
		die(BAD_CONFIG);
	command_check_arguments(argv);
	return from_program(argv, "make it work on the host");
}

/* Before version 2.40, gh has one account for each host, and no --user. */
static struct fetched from_older_gh(const char *host, const char *user, const char *cure)
{
	struct fetched active = from_program(
		(const char *[]){ "gh", "config", "get", "-h", host, "user", NULL }, cure);
	AUTO_FREE char *name = active.text;

	if (!name)
		return active;
	name[strcspn(name, BLANKS)] = '\0';
	if (strcasecmp(name, user) != 0)
		return (struct fetched){ .absence = format("gh is not logged in as %s; %s", user,
							   cure) };
	return from_program((const char *[]){ "gh", "auth", "token", "-h", host, NULL }, cure);
}

static struct fetched from_gh(json_t *account)
{
	static const char *const overrides[] = { "GH_TOKEN", "GITHUB_TOKEN", "GH_ENTERPRISE_TOKEN",
						 "GITHUB_ENTERPRISE_TOKEN" };
	const char *host, *user = NULL;
	AUTO_FREE char *cure = NULL;
	struct fetched fetched;

	if (json_unpack(account, "{ss s?s !}", "host", &host, "user", &user) < 0)
		die(BAD_CONFIG);
	/* gh would print one of these, whoever it belongs to. */
	for (size_t i = 0; user && i < ARRAY_LEN(overrides); i++)
		unsetenv(overrides[i]);
	cure = format("run `gh auth login --hostname %s` on the host", host);
	fetched = from_program((const char *[]){ "gh", "auth", "token", "-h", host,
						 user ? "--user" : NULL, user, NULL },
			       cure);
	if (!user || fetched.text || !strstr(fetched.absence, "unknown flag"))
		return fetched;
	free(fetched.absence);
	return from_older_gh(host, user, cure);
}

static struct fetched pick_from_json(const char *text, const char *path)
{
	json_t *document = json_loads(text, 0, NULL), *value = document;
	AUTO_FREE char *keys = format("%s", path);
	struct fetched fetched = { 0 };
	char *rest = keys;

	for (const char *key; (key = strsep(&rest, "."));)
		value = json_object_get(value, key);
	if (json_is_string(value))
		fetched.text = format("%s", json_string_value(value));
	else
		fetched.absence =
			format("its source is not JSON with a string at %s; log in on the "
			       "host, or correct json_key",
			       path);
	json_decref(document);
	return fetched;
}

/* What an editor or `echo` puts around a value is no part of it. */
static void trim(char *text)
{
	const char *start = text + (strncmp(text, BOM, strlen(BOM)) == 0 ? strlen(BOM) : 0);
	size_t length;

	start += strspn(start, BLANKS);
	for (length = strlen(start); length > 0 && strchr(BLANKS, start[length - 1]);)
		length--;
	memmove(text, start, length);
	text[length] = '\0';
}

static struct fetched fetch(const struct source *source, const json_t *variables)
{
	AUTO_FREE char *path = source->file ? expand(variables, source->file) : NULL;
	struct fetched fetched = source->variable  ? from_variable(source->variable)
				 : path		   ? from_file(path)
				 : source->command ? from_command(source->command)
						   : from_gh(source->gh);

	if (fetched.text && source->json_key) {
		AUTO_FREE char *document = fetched.text;

		trim(document);
		fetched = pick_from_json(document, source->json_key);
	}
	if (!fetched.text)
		return fetched;
	trim(fetched.text);
	if (*fetched.text)
		return fetched;
	free(fetched.text);
	return (struct fetched){ .absence = format("its source is empty; put the value there") };
}

static void check_value(const struct secret *secret)
{
	if (strlen(secret->value) > MAX_VALUE_BYTES)
		die("the secret %s is over the limit of 16 KiB; give the token alone",
		    secret->name);
	for (const unsigned char *c = (const unsigned char *)secret->value; *c; c++)
		if (*c < ' ' || *c == 0x7f)
			die("the secret %s has several lines or a control character, which no "
			    "header can hold; give the token alone",
			    secret->name);
}

static void load(struct service *service, json_t *entry, json_t *all_hosts)
{
	struct secret *secret = &secrets.items[secrets.count];
	struct source source = { 0 };
	json_t *hosts, *host, *header, *from;
	struct fetched fetched;
	size_t i;

	/* An optional secret that was absent may have had this place. */
	*secret = (struct secret){ 0 };
	if (json_unpack(entry, "{ss ss so s?o s?s s?s s?o s?o s?s s?b s?o !}", "name",
			&secret->name, "placeholder", &secret->placeholder, "hosts", &hosts,
			"headers", &secret->headers, "from_env", &source.variable, "from_file",
			&source.file, "from_command", &source.command, "from_gh", &source.gh,
			"json_key", &source.json_key, "optional", &source.optional, "from",
			&from) < 0 ||
	    !*secret->placeholder ||
	    !!source.variable + !!source.file + !!source.command + !!source.gh != 1)
		die(BAD_CONFIG);
	json_array_foreach (secret->headers, i, header)
		if (!json_is_string(header))
			die(BAD_CONFIG);
	fetched = fetch(&source, service->variables);
	if (!fetched.text && !source.optional)
		die("cannot get the secret %s: %s", secret->name, fetched.absence);
	free(fetched.absence);
	if (!fetched.text)
		return;
	secret->value = fetched.text;
	check_value(secret);
	json_array_foreach (hosts, i, host)
		host_list_add_json(&secret->hosts, host);
	json_array_extend(all_hosts, hosts);
	service_give_variable(service, secret->name, secret->placeholder);
	secrets.count++;
}

json_t *secrets_load(struct service *service, json_t *entries)
{
	json_t *hosts = json_array(), *entry;
	size_t i;

	if (!json_is_array(entries))
		die(BAD_CONFIG);
	prctl(PR_SET_DUMPABLE, 0, 0, 0, 0);
	secrets.items = allocate(json_array_size(entries), sizeof(*secrets.items));
	/* Asking gh clears variables that another secret may come from, so it goes last. */
	json_array_foreach (entries, i, entry)
		if (!json_object_get(entry, "from_gh"))
			load(service, entry, hosts);
	json_array_foreach (entries, i, entry)
		if (json_object_get(entry, "from_gh"))
			load(service, entry, hosts);
	return hosts;
}
