/*
 * Picks the start-up code out of a directory in which a program also keeps its history or its
 * variables. To hide those would not do: a file that the host replaces by a rename loses its
 * cover. So the directory itself is never granted, but only entries whose names say what they are.
 */
#include <dirent.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "compiler/features/shell/shell.h"
#include "compiler/lower/tools.h"
#include "executor/lib/util/entries.h"
#include "executor/lib/util/json.h"

enum { MOST_DEPTH = 4 };

#define SHELL_SCRIPTS "*.bash", "*.fish", "*.sh", "*.zsh", "*.zsh-theme"

static const char *const shell_scripts[] = { SHELL_SCRIPTS, NULL };
static const char *const code_files[] = {
	SHELL_SCRIPTS, "*.lua",	      "*.vim",	      "*aliases",   "*aliasrc", "*bashrc",
	"*functions",  "*vimrc",      "*zshrc",	      ".zlogin",    ".zlogout", ".zprofile",
	".zshenv",     "env",	      "exports",      "inputrc",    "options",	"profile",
	"prompt",      "*-lock.json", "lazyvim.json", ".zpreztorc", NULL,
};
static const char *const code_directories[] = {
	"*.d",	    "after",	"autoload", "bundle",	  "colors", "compiler", "completion*",
	"custom",   "ftdetect", "ftplugin", "*functions", "indent", "lib",	"lsp",
	"lua",	    "modules",	"pack",	    "plugged",	  "plugin", "plugins",	"runcoms",
	"snippets", "syntax",	"themes",   NULL,
};

static bool matches(const char *name, const char *const patterns[])
{
	for (; *patterns; patterns++)
		if (fnmatch(*patterns, name, 0) == 0)
			return true;
	return false;
}

static json_t *list(const char *path)
{
	AUTO_CLOSE int fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

	return directory_entries(fd);
}

/* Such as the clone of a plug-in. A framework's cache has scripts too, among what it remembers. */
static bool is_code_directory(const char *path, const char *name)
{
	json_auto_t *entries = NULL;
	const char *entry;
	json_t *type;

	if (matches(name, code_directories))
		return true;
	if (matches(name, (const char *const[]){ "*cache*", "log", NULL }))
		return false;
	entries = list(path);
	json_object_foreach (entries, entry, type)
		if (matches(entry, shell_scripts))
			return true;
	return false;
}

static bool has_link(const char *path)
{
	json_auto_t *entries = list(path);
	const char *entry;
	json_t *type;

	json_object_foreach (entries, entry, type)
		if (json_integer_value(type) == DT_LNK)
			return true;
	return false;
}

/* A grant of an entry would lie deeper than a `hide` above it, and so win. */
static bool is_hidden(struct compiler *c, const char *at)
{
	const char *real = real_path(c, on_host(c, at));

	return grant_is(grant_deciding(c, at), "hide") ||
	       (real && fits_in_plan(real, false) &&
		grant_is(grant_deciding(c, template_for(c, real)), "hide"));
}

/* Below the top, all is code. A directory there is taken apart only so that its links resolve. */
static void grant_entries(struct compiler *c, const struct setting *asked, const char *directory,
			  int depth)
{
	json_auto_t *entries = list(on_host(c, directory));
	AUTO_FREE const char **names = sorted_keys(entries);

	for (const char **name = names; *name; name++) {
		const char *at, *path;
		struct stat status;

		if (!fits_in_plan(*name, false))
			continue;
		at = arena_format(&c->arena, "%s/%s", directory,
				  template_literal(c, arena_format(&c->arena, "%s", *name)));
		path = on_host(c, at);
		if (stat(path, &status) < 0 ||
		    !(S_ISREG(status.st_mode) || S_ISDIR(status.st_mode)))
			continue;
		if (depth == 0 && !(S_ISDIR(status.st_mode) ? is_code_directory(path, *name)
							    : matches(*name, code_files)))
			continue;
		if (is_hidden(c, at))
			continue;
		if (depth < MOST_DEPTH && has_link(path))
			grant_entries(c, asked, at, depth + 1);
		else
			grant_setting(c, asked, (struct grant){ "ro", at, .optional = true });
	}
}

void grant_scripts(struct compiler *c, const struct setting *asked, const char *directory)
{
	const struct grant *deciding = grant_deciding(c, directory);

	/* A profile that shows the directory, hides it or keeps one there has its way. */
	if (!deciding || grant_is(deciding, "tmpfs") || grant_is(deciding, "dir"))
		grant_entries(c, asked, directory, 0);
}
