/* snugc shim: makes, removes and lists the shims. */
#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "compiler/cli/cli.h"
#include "compiler/features/shims/shims.h"
#include "compiler/host/sandboxed.h"
#include "compiler/host/save.h"
#include "compiler/report/output.h"
#include "executor/lib/host/executable.h"
#include "executor/lib/host/inside.h"
#include "executor/lib/host/shim.h"
#include "executor/lib/plan/variables.h"
#include "executor/lib/util/entries.h"
#include "executor/lib/util/json.h"

enum action { MAKE, REMOVE = 'd', RUN = 'r', LIST_AS_JSON = 'j' };

/* It becomes a file's name, and a word of a script. */
static bool is_plain_name(const char *name)
{
	if (!(isalnum((unsigned char)name[0]) || name[0] == '_') || strlen(name) > NAME_MAX)
		return false;
	for (; *name; name++)
		if (!isalnum((unsigned char)*name) && !strchr("._+-@", *name))
			return false;
	return true;
}

static void check_name(const char *directory, const char *name, enum action action)
{
	static const char *const own[] = { "snug", "snugc", "snugx", NULL };
	AUTO_FREE char *path = format("%s/%s", directory, name);
	struct stat status;

	if (!is_plain_name(name))
		usage_error("\"%s\" cannot have a shim: name a program without its directory, in "
			    "letters, digits and . _ + - @",
			    name);
	if (own[index_of(name, own)])
		usage_error("%s cannot have a shim: it is snug's own", name);
	if (is_shim(path))
		return;
	if (lstat(path, &status) == 0)
		die("%s is no shim, and is left as it is; move it away first", path);
	if (action == REMOVE)
		die("%s has no shim; `snugc shim` lists them", name);
}

/* A new set. */
static json_t *shims_in(const char *directory)
{
	AUTO_CLOSE int fd = open(directory, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	json_auto_t *entries = fd < 0 ? NULL : directory_entries(fd);
	json_t *names = json_object(), *unused;
	const char *name;

	if (!entries && errno != ENOENT)
		die("cannot read %s: %m; check its mode", directory);
	json_object_foreach (entries, name, unused) {
		AUTO_FREE char *path = format("%s/%s", directory, name);

		if (is_plain_name(name) && is_shim(path))
			set_add(names, name);
	}
	return names;
}

/* Returns the program that a shell finds before the shim, or NULL. Any file can look like a shim.
 */
static char *found_before_shim(const char *directory, const char *name)
{
	AUTO_FREE char *shim = format("%s/%s", directory, name);
	AUTO_FREE char *list = format("%s", getenv("PATH") ? getenv("PATH") : "");

	for (char *rest = list, *entry; (entry = strsep(&rest, ":"));) {
		AUTO_FREE char *path = format("%s/%s", *entry ? entry : ".", name);

		if (is_program(path) || (is_shim(path) && access(path, X_OK) == 0))
			return is_same_file(path, shim) ? NULL : format("%s", path);
	}
	return NULL;
}

static bool is_on_path(const char *directory)
{
	AUTO_FREE char *list = format("%s", getenv("PATH") ? getenv("PATH") : "");

	for (char *rest = list, *entry; (entry = strsep(&rest, ":"));)
		if (entry[0] == '/' && is_same_file(entry, directory))
			return true;
	return false;
}

static json_t *survey(const char *directory)
{
	json_auto_t *set = shims_in(directory);
	AUTO_FREE const char **names = sorted_keys(set);
	json_t *shims = json_array();

	for (const char **name = names; *name; name++) {
		AUTO_FREE char *other = found_before_shim(directory, *name);

		append(shims, json_pack("{ss so?}", "name", *name, "unconfined",
					other ? output_string(other) : NULL));
	}
	return json_pack("{so sb so}", "directory", output_string(directory), "on_path",
			 is_on_path(directory), "shims", shims);
}

static void print_survey(const json_t *found)
{
	bool on_path = flag(found, "on_path"), is_late = false;
	json_t *shim;

	if (json_array_size(member(found, "shims")) == 0) {
		puts("There are no shims. Make some with `snugc shim PROGRAM...`.");
		return;
	}
	FOR_EACH (shim, member(found, "shims")) {
		fputs(text(shim, "name"), stdout);
		if (on_path && text(shim, "unconfined")) {
			fputs("  runs unconfined, as PATH first finds ", stdout);
			output_text(STYLE_PLAIN, text(shim, "unconfined"));
			is_late = true;
		}
		putchar('\n');
	}
	putchar('\n');
	output_text(STYLE_PLAIN, text(found, "directory"));
	if (on_path && !is_late) {
		puts(" is on PATH, early enough.");
		return;
	}
	puts(on_path ? " is on PATH, but too late." : " is not on PATH, so no shim is used.");
	puts("Put it first, at the end of your shell's start-up file:\n"
	     "  export PATH=\"${XDG_DATA_HOME:-$HOME/.local/share}/snug/shims:$PATH\"");
}

static void save(const char *directory, const char *name, const char *content, mode_t mode)
{
	AUTO_FREE char *path = format("%s/%s", directory, name);

	if (!save_file(path, content, mode, SAVE_REPLACE))
		die("cannot write %s: %m; check that its directory can be written", path);
}

/* The shims that exist are written anew too, so that all of them find this snugc. */
static void make_shims(const char *directory, char **names)
{
	json_auto_t *all = shims_in(directory);
	const char *name;
	json_t *unused;

	if (!make_directories(directory))
		die("cannot make %s: %m; check that its parent can be written", directory);
	save(directory, SHIMS_MARK, "", 0644);
	for (; *names; names++) {
		AUTO_FREE char *real = program_on_host(".", *names);

		if (!real)
			warning("%s is not on PATH; it gets its shim all the same", *names);
		set_add(all, *names);
	}
	json_object_foreach (all, name, unused) {
		AUTO_FREE char *script = shim_script(name);

		save(directory, name, script, 0755);
	}
}

static void remove_shims(const char *directory, char **names)
{
	for (; *names; names++) {
		AUTO_FREE char *path = format("%s/%s", directory, *names);

		if (unlink(path) < 0 && errno != ENOENT)
			die("cannot remove %s: %m; check that its directory can be written", path);
	}
}

int verb_shim(int argc, char **argv)
{
	static const struct option names[] = {
		{ "remove", no_argument, NULL, REMOVE },
		{ "run", no_argument, NULL, RUN },
		{ "json", no_argument, NULL, LIST_AS_JSON },
		{ 0 },
	};
	struct command_line line = { .argc = argc, .argv = argv };
	enum action action = MAKE;
	const char *directory;

	for (int option; (option = next_option(&line, NULL, names)) != -1;) {
		if (action != MAKE)
			usage_error("choose one of --remove, --run and --json");
		action = (enum action)option;
	}
	expect_operands(&line, action == REMOVE || action == RUN,
			action == LIST_AS_JSON ? 0 : (size_t)argc);
	if (action == RUN)
		shim_run(line.operands);
	if (is_in_sandbox())
		die("already inside a sandbox, and shims are the host's; run `snugc shim` there");
	directory = expand(user_variables(), SHIMS_DIRECTORY);
	for (char **name = line.operands; *name; name++)
		check_name(directory, *name, action);
	if (action == REMOVE)
		remove_shims(directory, line.operands);
	else if (line.operand_count > 0)
		make_shims(directory, line.operands);
	if (action == LIST_AS_JSON)
		output_json(survey(directory));
	else
		print_survey(survey(directory));
	return 0;
}
