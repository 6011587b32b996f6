/* Finds the host's files of settings, and gives the sandbox their new versions. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "executor/helpers/packages/packages.h"
#include "executor/lib/host/hostfile.h"
#include "executor/lib/plan/variables.h"
#include "executor/lib/util/json.h"

/* The NAME of a word that is "$NAME/rest". */
static char *variable_in(const char *word)
{
	return format("%.*s", (int)strcspn(word + 1, "/"), word + 1);
}

/* NULL if the variable is empty. A relative path starts where the command does. */
static char *from_variable(const struct sifter *sifter, const char *word)
{
	AUTO_FREE char *name = variable_in(word);
	const char *value = getenv(name), *rest = word + 1 + strlen(name);
	json_auto_t *starts = NULL;

	if (!value || !*value)
		return NULL;
	if (value[0] == '/')
		return format("%s%s", value, rest);
	/* Their specification says to ignore a relative path in these. */
	if (strncmp(name, "XDG_", strlen("XDG_")) == 0)
		return NULL;
	if (path_within(value, "~"))
		return format("%s%s%s", variable(sifter->service->variables, "home"), value + 1,
			      rest);
	starts = service_start_directories(sifter->service);
	return format("%s/%s%s", json_string_value(json_array_get(starts, 0)), value, rest);
}

char *place_path(const struct sifter *sifter, const char *word)
{
	return word[0] == '$' ? from_variable(sifter, word)
			      : expand(sifter->service->variables, word);
}

/* If a variable decides where it is, sets *mover to its name, which is the caller's to free. */
static char *find_file(const struct sifter *sifter, const struct source *source, char **mover)
{
	json_auto_t *places = words_of(source->from);
	json_t *place;

	FOR_EACH (place, places) {
		const char *word = json_string_value(place);
		char *path = place_path(sifter, word);

		*mover = path && word[0] == '$' ? variable_in(word) : NULL;
		if (*mover || (path && access(path, F_OK) == 0))
			return path;
		free(path);
	}
	return expand(sifter->service->variables, source->at);
}

bool has_settings(const char *path)
{
	return access(path, R_OK) == 0 && strcmp(path, "/dev/null") != 0;
}

/* A new object, which is empty if the file cannot be used. */
static json_t *read_file(struct sifter *sifter, const struct source *source, const char *path)
{
	AUTO_FREE char *content = host_file_read(sifter->service->writable, path, MAX_FILE);
	AUTO_FREE char *why = content ? NULL : format("%s; keep it elsewhere", host_file_error());
	json_t *settings = content ? source->format->read(content) : NULL;

	if (json_is_object(settings))
		return settings;
	json_decref(settings);
	/* A parser's own message would quote the file. */
	if (!why)
		why = format("it is not %s that snug can read; correct it", source->format->name);
	say_lost(sifter, path, why, true);
	return json_object();
}

static void write_file(struct sifter *sifter, const struct source *source, json_t *settings)
{
	AUTO_BUFFER struct buffer content = { 0 };

	source->format->write(&content, settings);
	if (content.overflowed)
		die("%s has too many settings; shorten its files", sifter->tool);
	service_give_file(sifter->service, source->at, buffer_text(&content));
}

static bool is_inherited(const struct sifter *sifter, const char *name)
{
	return flag(inside_variable(&sifter->inside, name), "inherit");
}

/* Whether the tool inside finds the host's very file. */
static bool is_found_inside(const struct sifter *sifter, const char *path, const char *at,
			    const char *mover)
{
	bool looks_there = !mover || strcmp(at, path) == 0 || is_inherited(sifter, mover);

	return looks_there && inside_is_same(&sifter->inside, path);
}

/* A file of the project's is not read out here, but the tool can read it inside. */
static bool announce_if_in_project(struct sifter *sifter, const char *path, const char *mover)
{
	AUTO_FREE char *line = mover ? format("environ.inherit.%s = true", mover) : NULL;

	if (!mover || is_inherited(sifter, mover) || !has_settings(path) ||
	    !path_within(path, variable(sifter->service->variables, "target")))
		return false;
	if (say(sifter, "%s stays out, as %s is not set inside; add %s to a profile", path, mover,
		line))
		offer_grant(sifter->site, line);
	return true;
}

void give_file(struct sifter *sifter, const struct source *source)
{
	AUTO_FREE char *at = expand(sifter->service->variables, source->at);
	AUTO_FREE char *mover = NULL;
	AUTO_FREE char *path = find_file(sifter, source, &mover);
	const json_t *mount = inside_mount(&sifter->inside, at);
	bool is_ours = text_is(mount, "service", program_invocation_short_name);
	bool exists = has_settings(path);
	json_auto_t *host = NULL;
	json_auto_t *kept = NULL;

	/* A profile has granted the file, or hidden it, or put another one there. */
	if (is_found_inside(sifter, path, at, mover))
		return;
	if (!is_ours && (member(sifter->inside.mounts, at) || text_is(mount, "kind", "hide")))
		return;
	if (is_kept_out(sifter, path, at) || announce_if_in_project(sifter, path, mover))
		return;
	if (!is_ours && exists) {
		AUTO_FREE char *why = format("%s lies in a directory that a profile puts there; "
					     "name less than that directory",
					     at);

		say_lost(sifter, path, why, true);
	}
	if (!is_ours || !(exists || source->always))
		return;
	host = exists ? read_file(sifter, source, path) : json_object();
	kept = sift_settings(sifter, source->table, host);
	if (source->complete)
		source->complete(sifter, kept);
	if (json_object_size(kept) > 0)
		write_file(sifter, source, kept);
}
