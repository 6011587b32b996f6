/* The user's instructions. What they import is added to their text, so no plan has to grant it. */
#include <glob.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "executor/helpers/agent/claude/claude.h"
#include "executor/lib/host/hostfile.h"
#include "executor/lib/host/imports.h"
#include "executor/lib/plan/variables.h"
#include "executor/lib/util/buffer.h"
#include "executor/lib/util/json.h"

#define MAX_HOPS 4
#define MAX_IMPORT ((size_t)1 << 20)

struct gathering {
	struct setup *setup;
	struct buffer text;
	json_t *seen; /* a set of real paths */
};

/* A file of instructions: where the host has it, and where Claude Code reads its text inside. */
struct source {
	const char *path, *at;
	int hops;
};

static void follow_imports(struct gathering *gathering, struct source source, const char *content);

static char *resolve(const struct setup *setup, const char *file, const char *import)
{
	if (path_within(import, "~"))
		return format("%s%s", variable(setup->service->variables, "home"), import + 1);
	if (import[0] == '/')
		return format("%s", import);
	return format("%.*s/%s", (int)(strrchr(file, '/') - file), file, import);
}

static bool is_file(const char *path)
{
	struct stat status;

	return stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

/* An import is relative to the file. If that is a link, both of its directories are tried. */
static char *find_import(const struct setup *setup, const char *file, const char *import)
{
	AUTO_FREE char *real = realpath(file, NULL);
	AUTO_FREE char *beside_real = real ? resolve(setup, real, import) : NULL;

	if (beside_real && is_file(beside_real))
		return format("%s", beside_real);
	return resolve(setup, file, import);
}

/* Only prose is copied: a file of another kind is as likely to hold a token as instructions. */
static char *read_import(struct setup *setup, const char *path, const char *real)
{
	AUTO_FREE char *content = host_file_read(setup->service->writable, path, MAX_IMPORT);
	const char *why = content ? NULL : host_file_error();
	json_auto_t *checked = content ? json_string(content) : NULL;

	if (!why && overlaps_secret_store(setup, real))
		why = "it lies in a store of secrets; take the import out";
	if (!why && checked && name_is_among(plain_name(real), "*.markdown *.md *.mdx *.rst *.txt"))
		return format("%s", content);
	if (why)
		say(&setup->sifter, "the import %s stays out: %s", path, why);
	else if (
		say(&setup->sifter,
		    "the import %s stays out, as it is not prose; add ro = [\"%s\"] to a profile if it "
		    "holds no secret, or else settings.omit = [\"claude:%s\"]",
		    path, path, basename(path)))
		offer_reading(setup->sifter.site, path);
	return NULL;
}

/* Claude Code loads this file itself, but may not find what it imports. */
static void follow_visible(struct gathering *gathering, struct source source)
{
	AUTO_FREE char *content =
		host_file_read(gathering->setup->service->writable, source.path, MAX_IMPORT);

	if (content)
		follow_imports(gathering, source, content);
}

static void add_import(struct gathering *gathering, struct source parent, const char *import)
{
	struct setup *setup = gathering->setup;
	AUTO_FREE char *path = find_import(setup, parent.path, import);
	AUTO_FREE char *at = resolve(setup, parent.at, import);
	AUTO_FREE char *real = is_file(path) ? realpath(path, NULL) : NULL;
	AUTO_FREE char *own = format("%s/CLAUDE.md", setup->inside_directory);
	AUTO_FREE char *content = NULL;

	if (!real || member(gathering->seen, real) || is_hidden(setup, real) ||
	    is_hidden(setup, path) || is_hidden(setup, at) || is_omitted(setup, basename(path)))
		return;
	set_add(gathering->seen, real);
	if (shows_file(setup, at, real)) {
		follow_visible(gathering, (struct source){ path, at, parent.hops + 1 });
		return;
	}
	content = read_import(setup, path, real);
	if (!content)
		return;
	buffer_format(&gathering->text, "\nContents of `%s`:\n\n%s\n", import, content);
	follow_imports(gathering, (struct source){ path, own, parent.hops + 1 }, content);
}

static void follow_imports(struct gathering *gathering, struct source source, const char *content)
{
	json_auto_t *imports = source.hops < MAX_HOPS ? imports_in_prose(content) : NULL;
	const char *import;
	json_t *unused;

	json_object_foreach (imports, import, unused)
		add_import(gathering, source, import);
}

static void follow_rules(struct gathering *gathering, const char *pattern)
{
	const struct setup *setup = gathering->setup;
	AUTO_FREE char *whole = format("%s/%s", setup->directory, pattern);
	glob_t found;

	if (glob(whole, GLOB_NOESCAPE, NULL, &found) != 0)
		return;
	for (size_t i = 0; i < found.gl_pathc; i++) {
		const char *path = found.gl_pathv[i], *rest = path_within(path, setup->directory);
		AUTO_FREE char *at = rest ? format("%s%s", setup->inside_directory, rest) : NULL;

		if (at && shows_file(setup, at, path))
			follow_visible(gathering, (struct source){ path, at, 0 });
	}
	globfree(&found);
}

char *claude_instructions(struct setup *setup)
{
	AUTO_FREE char *own = read_instructions(setup, "CLAUDE.md");
	AUTO_FREE char *path = format("%s/CLAUDE.md", setup->directory);
	AUTO_FREE char *at = format("%s/CLAUDE.md", setup->inside_directory);
	AUTO_FREE char *real = realpath(path, NULL);
	json_auto_t *seen = json_object();
	struct gathering gathering = { .setup = setup, .seen = seen };
	char *all;

	set_add(seen, real ? real : path);
	if (own) {
		buffer_add_text(&gathering.text, own);
		follow_imports(&gathering, (struct source){ path, at, 0 }, own);
	}
	follow_rules(&gathering, "rules/*.md");
	follow_rules(&gathering, "rules/*/*.md");
	if (gathering.text.overflowed)
		die("%s and its imports are past the limit of 4 MiB; shorten them", path);
	all = gathering.text.length > 0 ? format("%s", buffer_text(&gathering.text)) : NULL;
	buffer_clear(&gathering.text);
	return all;
}
