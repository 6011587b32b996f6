/* `snugc key`: the user's own signing key, and the list of others whose plans may run. */
#include <errno.h>
#include <fcntl.h>
#include <sodium.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include "compiler/cli/cli.h"
#include "compiler/host/save.h"
#include "compiler/profile/templates.h"
#include "compiler/report/output.h"
#include "compiler/sign/sign.h"
#include "executor/lib/plan/plan.h"
#include "executor/lib/plan/variables.h"

#define SYSTEM_LIST "/etc/snug/trusted_keys"

static char *own_key(void)
{
	unsigned char secret[crypto_sign_SECRETKEYBYTES];
	char *key = signing_key_load(secret);

	sodium_memzero(secret, sizeof(secret));
	return key;
}

static char *users_list(void)
{
	return expand(user_variables(), "{config}/trusted_keys");
}

/* Each line of a list, as {"line", "key"?, "comment"?}. */
static json_t *read_list(const char *file)
{
	AUTO_CLOSE int fd = open(file, O_RDONLY | O_CLOEXEC);
	json_t *lines = json_array();
	size_t length;
	AUTO_FREE char *text = fd < 0 ? NULL : read_all(fd, PLAN_MAX_BYTES, &length);

	if (!text && errno != ENOENT)
		die("cannot read %s: %m; check its permissions", file);
	/* snugx reads past a NUL, and rewriting the file here would drop what follows it. */
	if (text && strlen(text) != length)
		die("%s holds a NUL byte; save it as plain text in UTF-8", file);
	for (char *rest = text, *line; (line = strsep(&rest, "\n")) && (rest || *line);) {
		AUTO_FREE char *comment = NULL;
		AUTO_FREE char *key = public_key_parse(line, &comment);

		json_array_append_new(
			lines, json_pack("{so ss* so*}", "line", json_string_nocheck(line), "key",
					 key, "comment", key ? output_string(comment) : NULL));
	}
	return lines;
}

static bool holds(const json_t *line, const char *member, const char *value)
{
	const char *held = json_string_value(json_object_get(line, member));

	return held && strcmp(held, value) == 0;
}

static bool lists(const json_t *lines, const char *key)
{
	for (size_t i = 0; i < json_array_size(lines); i++)
		if (holds(json_array_get(lines, i), "key", key))
			return true;
	return false;
}

/* The lock lasts until this process ends. The list may be a dotfile manager's link. */
static char *lock_users_list(void)
{
	const char *directory = variable(user_variables(), "config");
	int fd = make_directories(directory) ? open(directory, O_RDONLY | O_CLOEXEC) : -1;
	char *real;

	if (fd < 0 || flock(fd, LOCK_EX) < 0)
		die("cannot use %s: %m; check its permissions, or set XDG_CONFIG_HOME", directory);
	real = realpath(users_list(), NULL);
	return real ? real : users_list();
}

static void write_list(const char *file, const json_t *lines)
{
	AUTO_FREE char *text = NULL;
	size_t length;
	FILE *out = open_memstream(&text, &length);

	for (size_t i = 0; out && i < json_array_size(lines); i++)
		fprintf(out, "%s\n",
			json_string_value(json_object_get(json_array_get(lines, i), "line")));
	if (!out || fclose(out) != 0 || !save_file(file, text, 0644, SAVE_REPLACE))
		die("cannot write %s: %m; check that its directory can be written", file);
}

static void trust(const char *file)
{
	AUTO_FREE char *comment = NULL;
	AUTO_FREE char *key = public_key_read(file, &comment);
	AUTO_FREE char *list = lock_users_list();
	json_t *lines = read_list(list);

	if (!lists(lines, key)) {
		bool named = *comment && fits_in_plan(comment, false);

		json_array_append_new(lines, json_pack("{ss++}", "line", key, named ? " " : "",
						       named ? comment : ""));
		write_list(list, lines);
	}
	warning("trusted %s%s%s: whoever holds this key can now run programs as you", key,
		*comment ? " " : "", comment);
}

static char *key_named(const char *word, const json_t *lines)
{
	char *key = public_key_parse(word, NULL);

	if (key || access(word, F_OK) == 0)
		return key ? key : public_key_read(word, NULL);
	for (size_t i = 0; i < json_array_size(lines); i++) {
		const json_t *line = json_array_get(lines, i);
		const char *listed = json_string_value(json_object_get(line, "key"));

		if (!listed ||
		    (!holds(line, "comment", word) && strcmp(strchr(listed, ' ') + 1, word)))
			continue;
		if (key && strcmp(key, listed) != 0)
			die("several keys have the comment %s; name the key itself", word);
		key = key ? key : format("%s", listed);
	}
	if (!key)
		die("%s is no file, and no key that you trust; `snugc key list` shows them", word);
	return key;
}

static void untrust(const char *word)
{
	AUTO_FREE char *list = lock_users_list();
	json_t *lines = read_list(list);
	AUTO_FREE char *key = key_named(word, lines);
	AUTO_FREE char *own = own_key();
	size_t count = json_array_size(lines);

	for (size_t i = count; i-- > 0;)
		if (holds(json_array_get(lines, i), "key", key))
			json_array_remove(lines, i);
	if (count != json_array_size(lines))
		write_list(list, lines);
	if (strcmp(key, own) == 0)
		die("your own key is always trusted; to revoke its plans, remove %s/signing_key*",
		    variable(user_variables(), "state"));
	if (lists(read_list(SYSTEM_LIST), key))
		die("%s still trusts this key; ask its administrator to take it out", SYSTEM_LIST);
	if (count == json_array_size(lines))
		die("this key was not trusted; `snugc key list` shows those that are");
}

static void add_listed(json_t *keys, const char *file, const char *source)
{
	json_t *lines = read_list(file), *line;
	size_t index;

	json_array_foreach (lines, index, line) {
		const char *text = json_string_value(json_object_get(line, "line"));

		text += strspn(text, "\xef\xbb\xbf \t\r");
		if (!json_object_get(line, "key") && *text && *text != '#')
			warning("%s:%zu is no Ed25519 key, and counts for nothing; take it out",
				file, index + 1);
		json_object_del(line, "line");
		json_object_set_new(line, "source", json_string(source));
		if (json_object_get(line, "key"))
			json_array_append(keys, line);
	}
}

static void list(bool as_json)
{
	json_t *keys =
		json_pack("[{ss ss ss}]", "key", own_key(), "comment", "snug", "source", "own");
	json_t *entry;
	size_t index;

	add_listed(keys, users_list(), "user");
	add_listed(keys, SYSTEM_LIST, "system");
	if (as_json) {
		output_json(json_pack("{so}", "keys", keys));
		return;
	}
	json_array_foreach (keys, index, entry) {
		printf("%-8s%s ", json_string_value(json_object_get(entry, "source")),
		       json_string_value(json_object_get(entry, "key")));
		output_text(STYLE_PLAIN, json_string_value(json_object_get(entry, "comment")));
		putchar('\n');
	}
}

int verb_key(int argc, char **argv)
{
	static const struct option names[] = { { "json", no_argument, NULL, 'j' }, { 0 } };
	struct command_line line = { .argc = argc, .argv = argv };
	bool as_json = false, changes;
	const char *action;

	while (next_option(&line, NULL, names) != -1)
		as_json = true;
	expect_operands(&line, 0, 2);
	action = line.operands[0] ? line.operands[0] : "show";
	changes = strcmp(action, "trust") == 0 || strcmp(action, "untrust") == 0;
	expect_operands(&line, changes ? 2 : 0, changes ? 2 : 1);
	if (changes)
		(strcmp(action, "trust") == 0 ? trust : untrust)(line.operands[1]);
	else if (strcmp(action, "list") == 0)
		list(as_json);
	else if (strcmp(action, "show") != 0)
		usage_error("key takes show, list, trust or untrust, and not %s", action);
	else if (as_json)
		output_json(json_pack("{s[{ss ss ss}]}", "keys", "key", own_key(), "comment",
				      "snug", "source", "own"));
	else
		printf("%s snug\n", own_key());
	return 0;
}
