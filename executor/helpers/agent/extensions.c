/* Announces what extends or restricts the agent on the host, and is missing inside. */
#include <dirent.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "executor/helpers/agent/agent.h"
#include "executor/lib/host/hostfile.h"
#include "executor/lib/host/stores.h"
#include "executor/lib/plan/variables.h"
#include "executor/lib/settings/rules.h"
#include "executor/lib/util/entries.h"
#include "executor/lib/util/json.h"

/* skills/NAME/SKILL.md lies two levels below its directory. */
#define LEVELS 2

struct extension {
	const char *name; /* for settings.omit */
	const char *path; /* on the host */
	const char *at;	  /* in the sandbox */
};

/* The cure never names a place that a sandbox may have chosen. */
static void announce_link(struct setup *setup, struct extension link)
{
	AUTO_FREE char *real = realpath(link.path, NULL);

	if (!real || shows_file(setup, link.at, real) || is_hidden(setup, real) ||
	    is_hidden(setup, link.at) || is_omitted(setup, link.name))
		return;
	if (path_passes_through(setup->service->writable, link.path))
		say(&setup->sifter, "the link %s is not followed: %s", link.path, path_refusal());
	else if (overlaps_secret_store(setup, real))
		say(&setup->sifter,
		    "the link %s is not followed: it leads to a store of secrets; find out who made it",
		    link.path);
	else
		say(&setup->sifter,
		    "%s is a link to %s, which is not there inside; add ro = [\"%s\"] to a profile, or "
		    "settings.omit = [\"%s:%s\"]",
		    link.path, real, real, setup->agent->name, link.name);
}

static void announce_links(struct setup *setup, struct extension directory, int levels)
{
	AUTO_CLOSE int fd = open(directory.path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	json_auto_t *entries = fd < 0 ? NULL : directory_entries(fd);
	const char *entry;
	json_t *type;

	json_object_foreach (entries, entry, type) {
		AUTO_FREE char *name = format("%s/%s", directory.name, entry);
		AUTO_FREE char *path = format("%s/%s", directory.path, entry);
		AUTO_FREE char *at = format("%s/%s", directory.at, entry);

		if (entry[0] == '.')
			continue;
		if (json_integer_value(type) == DT_LNK)
			announce_link(setup, (struct extension){ name, path, at });
		if (levels > 1 && shows_file(setup, at, path))
			announce_links(setup, (struct extension){ name, path, at }, levels - 1);
	}
}

static bool has_content(const char *path)
{
	AUTO_CLOSE int fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	json_auto_t *entries = fd < 0 ? NULL : directory_entries(fd);

	return entries ? json_object_size(entries) > 0 : access(path, R_OK) == 0;
}

static void announce_absence(struct setup *setup, struct extension extension)
{
	const json_t *mount = member(setup->sifter.inside.mounts, extension.at);
	bool is_moved = strcmp(extension.path, extension.at) != 0;
	const char *agent = setup->agent->name;

	if (is_hidden(setup, extension.at) || is_omitted(setup, extension.name))
		return;
	if (!mount && path_passes_through(setup->service->writable, extension.path))
		say(&setup->sifter, "%s stays out: %s", extension.path, path_refusal());
	else if (!mount)
		say(&setup->sifter,
		    "%s stays out; add ro = [\"%s%s%s\"] to a profile if it holds no secret, or else "
		    "settings.omit = [\"%s:%s\"]",
		    extension.path, extension.path, is_moved ? ":" : "",
		    is_moved ? extension.at : "", agent, extension.name);
	else if (is_moved)
		say(&setup->sifter,
		    "%s stays out, as the plan has another in its place; compile one on this host "
		    "with %s set, or add settings.omit = [\"%s:%s\"]",
		    extension.path, setup->agent->variable, agent, extension.name);
}

void announce_missing_extensions(struct setup *setup)
{
	json_auto_t *words = words_of(setup->agent->extensions);
	json_t *word;

	FOR_EACH (word, words) {
		const char *name = json_string_value(word);
		AUTO_FREE char *own =
			strchr(name, '/') ? expand(setup->service->variables, name) : NULL;
		AUTO_FREE char *path = format("%s/%s", setup->directory, name);
		AUTO_FREE char *at = format("%s/%s", setup->inside_directory, name);
		struct extension extension = { basename(name), own ? own : path, own ? own : at };
		bool is_shown = shows_file(setup, extension.at, extension.path);

		if (!has_content(extension.path))
			continue;
		settings_note(setup->service, setup->agent->name, extension.name,
			      is_shown ? TREAT_CARRIED : TREAT_ANNOUNCED);
		if (is_shown)
			announce_links(setup, extension, LEVELS);
		else
			announce_absence(setup, extension);
	}
}

void drop_for_nesting(struct setup *setup, json_t *settings, const char *key, bool restricts)
{
	bool is_quiet = is_omitted(setup, key);

	if (json_object_del(settings, key) == 0)
		settings_note(setup->service, setup->agent->name, key,
			      is_quiet ? TREAT_OMITTED : TREAT_ANNOUNCED);
	if (restricts && !is_quiet)
		say(&setup->sifter,
		    "%s is left out, as the agent's own sandbox cannot be built; include @nesting, or "
		    "add settings.omit = [\"%s:%s\"] to a profile",
		    key, setup->agent->name, key);
}
