/* Reads a set-up, tries it, and saves it whole or not at all. */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "compiler/cli/cli.h"
#include "compiler/cli/setup/setup.h"
#include "compiler/host/project.h"
#include "compiler/host/sandboxed.h"
#include "compiler/host/save.h"
#include "compiler/host/target.h"
#include "compiler/lower/compile.h"
#include "compiler/profile/load.h"
#include "compiler/profile/templates.h"
#include "compiler/report/output.h"
#include "executor/lib/plan/variables.h"

void refuse_inside(const char *verb)
{
	if (is_in_sandbox())
		die("this is a sandbox, which cannot see or change a set-up; run `snugc %s` on the host, "
		    "and then start the sandbox again",
		    verb);
}

void setup_open(struct setup_draft *draft, const char *directory, bool exact)
{
	struct compiler *c = &draft->c;
	const char *target;

	*draft = (struct setup_draft){ .lock = -1 };
	c->request =
		(struct request){ .directory = directory, .no_defaults = exact, .quiet = true };
	c->variables = user_variables();
	target_bind(c);
	if (c->errors)
		finish(EXIT_POLICY);
	target = variable(c->variables, "target");
	if (!c->project.file)
		c->project =
			(struct project_setup){ project_file(c, target), target, .top = target };
}

static void lock(struct setup_draft *draft)
{
	const char *directory = on_host(&draft->c, PROJECTS);

	if (draft->lock >= 0)
		return;
	if (make_directories(directory))
		draft->lock = open(directory, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	if (draft->lock < 0 || flock(draft->lock, LOCK_EX) < 0)
		die("cannot use %s: %m; correct its owner or mode, or set XDG_CONFIG_HOME",
		    directory);
}

static const char *read_saved(struct compiler *c)
{
	const char *file = c->project.file, *text;
	struct stat status;
	size_t length;

	if (lstat(file, &status) < 0 && errno == ENOENT)
		return NULL;
	text = load_file(c, file, &length);
	if (!text || !load_toml(c, file, text, length))
		finish(EXIT_POLICY);
	return text;
}

static const char *first_text(struct compiler *c)
{
	json_auto_t *directory = json_string(c->project.directory);
	AUTO_FREE char *quoted = json_dumps(directory, JSON_ENCODE_ANY);

	return arena_format(&c->arena,
			    "# Change this with `snugc grant`, or by hand; see snug-profile(5).\n"
			    "directory = %s\n\n[profile." PROJECT_PROFILE "]\n",
			    quoted);
}

void setup_read(struct setup_draft *draft, bool locks)
{
	if (locks)
		lock(draft);
	draft->saved = read_saved(&draft->c);
	draft->c.project.text = draft->saved ? draft->saved : first_text(&draft->c);
}

json_t *setup_compile(const struct setup_draft *draft, const char *text, struct compiler *c,
		      bool messages)
{
	c->request.directory = draft->c.project.top;
	c->project = draft->c.project;
	c->project.text = text;
	c->messages = messages ? NULL : fopen("/dev/null", "we");
	return compile_with(c);
}

void setup_tell_if_shadowing(struct setup_draft *draft)
{
	struct project_setup other = project_find(&draft->c, draft->c.project.top);

	if (!draft->saved && other.file)
		warning("in %s, this new set-up takes the place of the set-up of %s",
			draft->c.project.top, other.directory);
}

/* A dotfile manager may keep the file elsewhere, behind a link. */
void setup_save(struct setup_draft *draft)
{
	const struct project_setup *project = &draft->c.project;
	AUTO_FREE char *real = realpath(project->file, NULL);
	const char *now;

	lock(draft);
	now = read_saved(&draft->c);
	if (now && draft->saved ? strcmp(now, draft->saved) != 0 : now != draft->saved)
		die("%s has changed meanwhile, so nothing is saved; run this again", project->file);
	if (!save_file(real ? real : project->file, project->text, 0600, SAVE_REPLACE))
		die("cannot save %s: %m; make room there, or correct its directory's mode",
		    project->file);
	place_remember(&draft->c);
	close_fd(&draft->lock);
	fputs("Saved in ", stdout);
	output_text(STYLE_PLAIN, project->file);
	putchar('\n');
}
