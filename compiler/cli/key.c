/* `snugc key`: the user's own signing key, and the list of others whose plans may run. */
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "compiler/cli/cli.h"
#include "compiler/host/save.h"
#include "compiler/profile/templates.h"
#include "compiler/report/output.h"
#include "compiler/sign/sign.h"
#include "executor/lib/plan/dates.h"
#include "executor/lib/plan/signers.h"
#include "executor/lib/plan/variables.h"
#include "executor/lib/util/json.h"

/* A signer is an object as signer_parse makes them, and a list is an array of a file's lines. */

static char *users_list(void)
{
	return expand(user_variables(), USERS_TRUSTED_KEYS);
}

static json_t *signers_in(const json_t *lines)
{
	json_t *signers = json_array(), *line;

	FOR_EACH (line, lines)
		json_array_append_new(signers, signer_parse(json_string_value(line)));
	return signers;
}

static bool has_key(const json_t *signers, const char *key)
{
	json_t *signer;

	FOR_EACH (signer, signers)
		if (text_is(signer, "key", key))
			return true;
	return false;
}

/* As a line spells them, with a space after each. */
static char *limits_text(const json_t *signer)
{
	const char *until = text(signer, "until");
	char *limits = format("%s", "");
	json_t *directory;

	FOR_EACH (directory, member(signer, "for"))
		limits = format("%sfor=\"%s\" ", limits, json_string_value(directory));
	return until ? format("%suntil=%s ", limits, until) : limits;
}

static char *signer_line(const json_t *signer)
{
	const char *comment = text(signer, "comment");
	bool named = *comment && fits_in_plan(comment, false);

	return format("%s%s%s%s", limits_text(signer), text(signer, "key"), named ? " " : "",
		      named ? comment : "");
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
		fprintf(out, "%s\n", json_string_value(json_array_get(lines, i)));
	if (!out || fclose(out) != 0 || !save_file(file, text, 0644, SAVE_REPLACE))
		die("cannot write %s: %m; check that its directory can be written", file);
}

/* Takes out the lines that have the key of one of `signers`, and returns their signers. */
static json_t *take_out(json_t *lines, const json_t *signers)
{
	json_t *taken = json_array();

	for (size_t i = json_array_size(lines); i-- > 0;) {
		json_t *listed = signer_parse(json_string_value(json_array_get(lines, i)));

		if (listed && has_key(signers, text(listed, "key"))) {
			append(taken, listed);
			json_array_remove(lines, i);
		}
	}
	return taken;
}

static void announce_trust(const json_t *signer, const json_t *former, const json_t *revoked)
{
	const char *key = text(signer, "key");
	json_t *other;

	warning("trusted %s: whoever holds this key can now run programs as you",
		signer_line(signer));
	FOR_EACH (other, former)
		if (text_is(other, "key", key) && strcmp(limits_text(other), limits_text(signer)))
			warning("that replaces the line: %s", signer_line(other));
	if (member(revoked, key))
		warning("but its plans will not run: %s revokes it", text(revoked, key));
	if (text(signer, "until") && date_has_passed(text(signer, "until")))
		warning("but %s has passed", text(signer, "until"));
	if (!*limits_text(signer))
		return;
	if (text_is(own_signer(), "key", key))
		warning("but it is your own key, which no limit binds");
	if (has_key(signers_in(list_lines(SYSTEMS_TRUSTED_KEYS)), key))
		warning("but %s trusts it too, and these limits do not bind that",
			SYSTEMS_TRUSTED_KEYS);
}

static void trust(const char *file, json_t *limits)
{
	json_t *signers = signers_read(file), *revoked = revocations(user_variables());
	AUTO_FREE char *list = lock_users_list();
	json_t *lines = list_lines(list), *signer;
	json_t *old = json_copy(lines), *former = take_out(lines, signers);

	FOR_EACH (signer, signers) {
		json_object_update(signer, limits);
		append(lines, json_string_nocheck(signer_line(signer)));
	}
	if (!json_equal(lines, old))
		write_list(list, lines);
	FOR_EACH (signer, signers)
		announce_trust(signer, former, revoked);
}

static json_t *signers_named(const char *word, const json_t *lines)
{
	json_t *named = signer_parse(word), *listed = signers_in(lines), *signer;

	if (!named && access(word, F_OK) == 0)
		return signers_read(word);
	if (named)
		return json_pack("[o]", named);
	FOR_EACH (signer, listed) {
		const char *key = text(signer, "key");

		if (!text_is(signer, "comment", word) && strcmp(strchr(key, ' ') + 1, word) != 0)
			continue;
		if (named && !text_is(named, "key", key))
			die("several keys have the comment %s; name the key itself", word);
		named = signer;
	}
	if (!named)
		die("%s is no file, and no key that you trust; `snugc key list` shows them", word);
	return json_pack("[O]", named);
}

static void untrust(const char *word)
{
	AUTO_FREE char *list = lock_users_list();
	json_t *lines = list_lines(list), *signers = signers_named(word, lines), *signer;
	bool was_listed = json_array_size(take_out(lines, signers)) > 0;

	if (was_listed)
		write_list(list, lines);
	if (has_key(signers, text(own_signer(), "key")))
		die("your own key is always trusted; to revoke its plans, remove %s/signing_key*",
		    variable(user_variables(), "state"));
	FOR_EACH (signer, signers)
		if (has_key(signers_in(list_lines(SYSTEMS_TRUSTED_KEYS)), text(signer, "key")))
			die("%s still trusts this key; ask its administrator to take it out, or add "
			    "the key to %s",
			    SYSTEMS_TRUSTED_KEYS, expand(user_variables(), USERS_REVOKED));
	if (!was_listed)
		die("this key was not trusted; `snugc key list` shows those that are");
}

static json_t *entry_of(const json_t *signer, const char *source)
{
	json_t *entry = json_pack("{sO so ss sO*}", "key", member(signer, "key"), "comment",
				  output_string(text(signer, "comment")), "source", source, "until",
				  member(signer, "until"));
	json_t *directories = json_array(), *directory;

	FOR_EACH (directory, member(signer, "for"))
		append(directories, output_string(json_string_value(directory)));
	if (member(signer, "for"))
		json_object_set_new(entry, "for", directories);
	return entry;
}

static void add_listed(json_t *keys, const char *file, const char *source)
{
	json_t *lines = list_lines(file), *line;

	FOR_EACH (line, lines) {
		json_t *signer = signer_parse(json_string_value(line));
		const char *comment = signer ? text(signer, "comment") : "";

		if (signer)
			append(keys, entry_of(signer, source));
		else if (line_says_something(json_string_value(line)))
			warning("%s:%zu is no Ed25519 key, or has a wrong limit, and counts for "
				"nothing; correct it or take it out",
				file, line_at + 1);
		if (strstr(comment, "until=") || strstr(comment, "for="))
			warning("%s:%zu has a limit after its key, where it is only a comment; put it "
				"first",
				file, line_at + 1);
	}
}

static void print_entry(const json_t *entry)
{
	const char *until = text(entry, "until");
	json_t *directory;

	printf("%-8s%s ", text(entry, "source"), text(entry, "key"));
	output_text(STYLE_PLAIN, text(entry, "comment"));
	putchar('\n');
	FOR_EACH (directory, member(entry, "for")) {
		printf("%8sfor ", "");
		output_text(STYLE_PLAIN, json_string_value(directory));
		putchar('\n');
	}
	if (until)
		printf("%8suntil %s%s\n", "", until,
		       date_has_passed(until) ? ", which has passed" : "");
	if (member(entry, "revoked")) {
		printf("%8srevoked in ", "");
		output_text(STYLE_PLAIN, text(entry, "revoked"));
		putchar('\n');
	}
}

static void list(bool as_json)
{
	json_t *keys = json_pack("[o]", entry_of(own_signer(), "own")), *entry;
	json_t *revoked = revocations(user_variables());

	add_listed(keys, users_list(), "user");
	add_listed(keys, SYSTEMS_TRUSTED_KEYS, "system");
	FOR_EACH (entry, keys) {
		const char *place = text(revoked, text(entry, "key"));

		if (place)
			json_object_set_new(entry, "revoked", output_string(place));
		if (!as_json)
			print_entry(entry);
	}
	if (as_json)
		output_json(json_pack("{so}", "keys", keys));
}

static void limit_to_directory(json_t *limits, const char *named)
{
	const char *real = variable(variables_for_target(named), "target");
	struct stat status;

	if (stat(real, &status) < 0 || !S_ISDIR(status.st_mode))
		die("%s is not a directory; give --for the one that holds the projects", named);
	if (strchr(real, '"') || !fits_in_plan(real, false))
		die("the list of keys cannot hold %s, which has a quote or a control character; "
		    "rename it",
		    real);
	if (!member(limits, "for"))
		json_object_set_new(limits, "for", json_array());
	append(member(limits, "for"), json_string(real));
}

int verb_key(int argc, char **argv)
{
	static const struct option names[] = {
		{ "json", no_argument, NULL, 'j' },
		{ "for", required_argument, NULL, 'F' },
		{ "until", required_argument, NULL, 'u' },
		{ 0 },
	};
	struct command_line line = { .argc = argc, .argv = argv };
	json_t *limits = json_object();
	bool as_json = false, trusts, changes;
	const char *action;

	for (int option; (option = next_option(&line, NULL, names)) != -1;)
		if (option == 'F')
			limit_to_directory(limits, optarg);
		else if (option == 'u')
			json_object_set_new(limits, "until", json_string(date_argument(optarg)));
		else
			as_json = true;
	expect_operands(&line, 0, 2);
	action = line.operands[0] ? line.operands[0] : "show";
	trusts = strcmp(action, "trust") == 0;
	changes = trusts || strcmp(action, "untrust") == 0;
	expect_operands(&line, changes ? 2 : 0, changes ? 2 : 1);
	if (!trusts && json_object_size(limits) > 0)
		usage_error("--for and --until go with `key trust`");
	if (trusts)
		trust(line.operands[1], limits);
	else if (changes)
		untrust(line.operands[1]);
	else if (strcmp(action, "list") == 0)
		list(as_json);
	else if (strcmp(action, "show") != 0)
		usage_error("key takes show, list, trust or untrust, and not %s", action);
	else if (as_json)
		output_json(json_pack("{s[o]}", "keys", entry_of(own_signer(), "own")));
	else
		puts(signer_line(own_signer()));
	return 0;
}
