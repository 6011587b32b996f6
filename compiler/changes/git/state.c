/* Asks git what a directory says. In a sandbox its answer is hostile, so each line is checked. */
#include "compiler/changes/git/state.h"

#include <fcntl.h>
#include <stdint.h>
#include <string.h>
#include <unistd.h>

#include "executor/lib/util/entries.h"
#include "executor/lib/util/json.h"

enum { SHA1_DIGITS = 40, SHA256_DIGITS = 64, MODE_DIGITS = 6 };

#define REF_FORMAT                                                                                 \
	"--format=%(refname) %(if)%(symref)%(then)ref: %(symref)%(else)%(objectname)%(end)"

const char *state_value(const json_t *state, const char *key)
{
	const char *value = text(state, key);

	return value ? value : "";
}

void state_put(json_t *state, const char *key, const char *value)
{
	bytes_put(state, key, json_string_nocheck(value));
}

bool states_agree(const json_t *one, const json_t *other, const char *key)
{
	return strcmp(state_value(one, key), state_value(other, key)) == 0;
}

bool state_key_differs(const json_t *one, const json_t *other, const char *key)
{
	if (after_prefix(key, STASH_PREFIX))
		return !*state_value(one, key) != !*state_value(other, key);
	return !states_agree(one, other, key);
}

const char *state_branch(const json_t *state)
{
	const char *branch = symbolic_target(state_value(state, "HEAD"));

	return branch ? branch : "";
}

const char *after_prefix(const char *text, const char *prefix)
{
	return strncmp(text, prefix, strlen(prefix)) == 0 ? text + strlen(prefix) : NULL;
}

const char *symbolic_target(const char *value)
{
	return after_prefix(value, "ref: ");
}

bool is_ref_key(const char *key)
{
	return after_prefix(key, "refs/") || strcmp(key, "HEAD") == 0;
}

static size_t id_digits(const struct git_place *place)
{
	return place->sha256 ? SHA256_DIGITS : SHA1_DIGITS;
}

static bool starts_with_id(const struct git_place *place, const char *text)
{
	return strspn(text, "0123456789abcdef") == id_digits(place);
}

bool is_object_id(const struct git_place *place, const char *text)
{
	return starts_with_id(place, text) && !text[id_digits(place)];
}

const char *empty_tree(const struct git_place *place)
{
	return place->sha256 ? "6ef19b41225c5369f1c104d45d8d85efa9b057b53b14b4b9b939dd74decc5321"
			     : "4b825dc642cb6eb9a060e54bf8d69288fbee4904";
}

static const char *empty_blob(const struct git_place *place)
{
	return place->sha256 ? "473a0f4c3be8a93681a267e3b1e9a7dcda1185436fe141f7749120a303721813"
			     : "e69de29bb2d1d6434b8b29ae775ad8c2e48c5391";
}

/* The host's git checks the rest of its rules when it writes the ref. */
static bool is_ref_name(const char *name)
{
	for (const unsigned char *c = (const unsigned char *)name; *c; c++)
		if (*c <= ' ')
			return false;
	return after_prefix(name, "refs/") && !strstr(name, "/.") && !strstr(name, "//");
}

static bool put_ref(const struct git_place *place, json_t *state, const char *name,
		    const char *value)
{
	const char *target = symbolic_target(value);

	if (target ? !is_ref_name(target) : !is_object_id(place, value))
		return git_fail("the value of %s is malformed", name);
	state_put(state, name, value);
	return true;
}

/* These are traces of a bisection or a rebase in one worktree. */
static bool is_trace(const char *name)
{
	return after_prefix(name, "refs/bisect/") || after_prefix(name, "refs/rewritten/");
}

static bool read_refs(const struct git_place *place, json_t *state)
{
	AUTO_BYTES struct bytes lines = { 0 };
	char *value;

	if (!git_run(place, GIT_ARGS("for-each-ref", REF_FORMAT), NO_INPUT, &lines))
		return false;
	for (size_t at = 0; (value = next_field(lines, &at, '\n'));) {
		const char *name = strsep(&value, " ");

		if (!value || !is_ref_name(name))
			return git_fail("the name of the ref %s is malformed", name);
		if (!is_trace(name) && !put_ref(place, state, name, value))
			return false;
	}
	return true;
}

/* A reftable that was just made has no HEAD yet. */
static bool read_head(const struct git_place *place, json_t *state)
{
	AUTO_FREE char *target = git_line(place, GIT_ARGS("symbolic-ref", "-q", "HEAD"), NO_INPUT);
	AUTO_FREE char *value = target ? format("ref: %s", target) : NULL;
	AUTO_BYTES struct bytes id = { 0 };
	size_t at = 0;

	if (value)
		return put_ref(place, state, "HEAD", value);
	return git_status(place, GIT_ARGS("rev-parse", "-q", "--verify", "HEAD"), NO_INPUT, &id) <=
		       1 &&
	       put_ref(place, state, "HEAD", id.length ? next_field(id, &at, '\n') : NEW_HEAD);
}

/* The list of stashes is the log of refs/stash, newest first. */
static bool read_stashes(const struct git_place *place, json_t *state)
{
	AUTO_BYTES struct bytes lines = { 0 };
	json_auto_t *newest_first = json_array();
	const char *line;

	if (!member(state, "refs/stash"))
		return true;
	if (!git_run(place, GIT_ARGS("log", "-g", "--format=%H %gs", "refs/stash", "--"), NO_INPUT,
		     &lines))
		return false;
	for (size_t at = 0; (line = next_field(lines, &at, '\n'));)
		append(newest_first, json_string_nocheck(line));
	if (!lines.length)
		append(newest_first, json_incref(member(state, "refs/stash")));
	for (size_t i = json_array_size(newest_first); i-- > 0;) {
		AUTO_FREE char *key = NULL;

		line = json_string_value(json_array_get(newest_first, i));
		if (!starts_with_id(place, line))
			return git_fail("the list of stashes is malformed");
		key = format(STASH_PREFIX "%.*s", (int)id_digits(place), line);
		line += id_digits(place);
		state_put(state, key, *line && line[1] ? line + 1 : "stash");
	}
	json_object_del(state, "refs/stash");
	return true;
}

static bool is_index_value(const struct git_place *place, const char *value)
{
	const char *id = value + MODE_DIGITS + 1;

	return strlen(value) == MODE_DIGITS + id_digits(place) + strlen("  0") &&
	       strspn(value, "01234567") == MODE_DIGITS && id[-1] == ' ' &&
	       starts_with_id(place, id) && id[id_digits(place)] == ' ' &&
	       strchr("0123", id[id_digits(place) + 1]);
}

static void put_stage(json_t *state, const char *path, const char *value)
{
	AUTO_FREE char *key = format(INDEX_PREFIX "%s", path);
	const char *earlier = state_value(state, key);
	AUTO_FREE char *all = format("%s%s%s", earlier, *earlier ? "," : "", value);

	state_put(state, key, all);
}

/* `git add -N` leaves what ls-files shows as an empty file. Only a diff tells the two apart. */
static json_t *really_added(const struct git_place *place)
{
	AUTO_BYTES struct bytes paths = { 0 };
	const char *path;
	json_t *set;

	if (!git_run(place,
		     GIT_ARGS("diff-index", "--cached", "--ita-invisible-in-index", "--name-only",
			      "-z", empty_tree(place)),
		     NO_INPUT, &paths))
		return NULL;
	set = json_object();
	for (size_t at = 0; (path = next_field(paths, &at, '\0'));)
		bytes_put(set, path, json_true());
	return set;
}

static bool read_index(const struct git_place *place, json_t *state)
{
	AUTO_BYTES struct bytes records = { 0 };
	json_auto_t *added = NULL;
	char *path;

	if (!git_run(place, GIT_ARGS("ls-files", "--stage", "-z"), NO_INPUT, &records))
		return false;
	for (size_t at = 0; (path = next_field(records, &at, '\0'));) {
		const char *value = strsep(&path, "\t");
		bool is_empty = strstr(value, empty_blob(place));

		if (!path || !is_index_value(place, value))
			return git_fail("the index is malformed");
		if (is_empty && !added && !(added = really_added(place)))
			return false;
		if (!is_empty || member(added, path))
			put_stage(state, path, value);
	}
	return true;
}

json_t *state_read(const struct git_place *place, bool is_linked)
{
	json_auto_t *state = json_object();

	if (!is_linked && (!read_refs(place, state) || !read_stashes(place, state)))
		return NULL;
	return read_head(place, state) && read_index(place, state) ? json_incref(state) : NULL;
}

json_t *state_of_commit(const struct git_place *place, const char *commit)
{
	AUTO_BYTES struct bytes records = { 0 };
	json_t *state;
	char *rest;

	if (*commit && !git_run(place, GIT_ARGS("ls-tree", "-r", "-z", commit), NO_INPUT, &records))
		return NULL;
	state = json_object();
	/* Each record is "MODE TYPE ID\tPATH". */
	for (size_t at = 0; (rest = next_field(records, &at, '\0'));) {
		char *about = strsep(&rest, "\t");
		AUTO_FREE char *value = format("%.*s%s 0", MODE_DIGITS, about, strrchr(about, ' '));

		put_stage(state, rest, value);
	}
	return state;
}

bool state_save(int directory, const char *name, json_t *state)
{
	AUTO_CLOSE int fd =
		openat(directory, "new", O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
	AUTO_DRAFT struct draft draft = { 0 };
	struct bytes bytes;
	const char *key;
	json_t *value;

	draft_open(&draft);
	json_object_foreach (state, key, value)
		fprintf(draft.file, "%s%c%s%c", key, '\0', json_string_value(value), '\0');
	bytes = draft_bytes(&draft);
	return (fd >= 0 && write_all(fd, bytes.data, bytes.length) && fsync(fd) == 0 &&
		renameat(directory, "new", directory, name) == 0) ||
	       git_fail("cannot write to snug's store: %m; make room there");
}

json_t *state_load(int directory, const char *name)
{
	AUTO_CLOSE int fd = open_regular(directory, name);
	AUTO_BYTES struct bytes bytes = { 0 };
	const char *key, *value;
	json_t *state;

	bytes.data = fd < 0 ? NULL : read_all(fd, SIZE_MAX, &bytes.length);
	if (!bytes.data)
		return NULL;
	state = json_object();
	for (size_t at = 0;
	     (key = next_field(bytes, &at, '\0')) && (value = next_field(bytes, &at, '\0'));)
		state_put(state, key, value);
	return state;
}
