/* Fetches a secret's value on the host, at launch and at each renewal. No message shows one. */
#include <errno.h>
#include <fcntl.h>
#include <linux/openat2.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "executor/helpers/gateway/sender/sender.h"
#include "executor/lib/host/hostprog.h"
#include "executor/lib/plan/variables.h"
#include "executor/lib/util/json.h"

#define MAX_VALUE_BYTES ((size_t)16 << 10)
#define BLANKS " \t\r\n"
#define BOM "\xef\xbb\xbf"

/* Takes `why`. */
static struct fetched fault(char *why)
{
	return (struct fetched){ .absence = why, .is_fault = true };
}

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
		return fault(
			format("its file, %s, lies behind a link that a sandbox can write; name "
			       "the real file in the profile",
			       path));
	if (!text)
		return (struct fetched){ .absence =
						 format("cannot read %s: %m; put it there", path) };
	if (strlen(text) == length)
		return (struct fetched){ .text = text };
	free(text);
	return fault(format("its file, %s, has a NUL byte; save it as UTF-8 text", path));
}

static struct fetched from_program(const char *const argv[], const char *cure)
{
	return command_fetch(argv, COMMAND_SECONDS, cure);
}

static struct fetched from_command(const json_t *words)
{
	size_t count = json_array_size(words);
	AUTO_FREE const char **argv = allocate(count + 1, sizeof(*argv));
	char *objection;

	for (size_t i = 0; i < count; i++)
		if (!(argv[i] = json_string_value(json_array_get(words, i))))
			die(BAD_CONFIG);
	if (!argv[0])
		die(BAD_CONFIG);
	objection = command_objection(argv);
	return objection ? fault(objection) : from_program(argv, "make it work on the host");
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

static struct fetched from_gh(const json_t *account)
{
	static const char *const overrides[] = { "GH_TOKEN", "GITHUB_TOKEN", "GH_ENTERPRISE_TOKEN",
						 "GITHUB_ENTERPRISE_TOKEN" };
	const char *host = text(account, "host"), *user = text(account, "user");
	AUTO_FREE char *cure = NULL;
	struct fetched fetched;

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

static struct fetched check_value(char *value)
{
	AUTO_FREE char *taken = value;

	if (!*taken)
		return (struct fetched){ .absence = format(
						 "its source is empty; put the value there") };
	if (strlen(taken) > MAX_VALUE_BYTES)
		return fault(format("it is over the limit of 16 KiB; give the token alone"));
	for (const unsigned char *c = (const unsigned char *)taken; *c; c++)
		if (*c < ' ' || *c == 0x7f)
			return fault(format("it has several lines or a control character, which no "
					    "header can hold; give the token alone"));
	return (struct fetched){ .text = format("%s", taken) };
}

static struct fetched from_source(const json_t *entry, const json_t *variables)
{
	AUTO_FREE char *path =
		text(entry, "from_file") ? expand(variables, text(entry, "from_file")) : NULL;

	if (path)
		return from_file(path);
	if (text(entry, "from_env"))
		return from_variable(text(entry, "from_env"));
	if (member(entry, "from_command"))
		return from_command(member(entry, "from_command"));
	return from_gh(member(entry, "from_gh"));
}

struct fetched source_fetch(const json_t *entry, const json_t *variables)
{
	struct fetched fetched = from_source(entry, variables);

	if (fetched.text && text(entry, "json_key")) {
		AUTO_FREE char *document = fetched.text;

		trim(document);
		fetched = pick_from_json(document, text(entry, "json_key"));
	}
	if (!fetched.text)
		return fetched;
	trim(fetched.text);
	return check_value(fetched.text);
}
