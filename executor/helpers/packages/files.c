/* Finds the host's files of settings, and gives the sandbox their new versions. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "executor/helpers/packages/packages.h"
#include "executor/lib/host/hostfile.h"
#include "executor/lib/plan/variables.h"
#include "executor/lib/util/json.h"

/* "$NAME/rest", or NULL if the variable holds no absolute path. */
static char *from_variable(const char *word)
{
	size_t length = strcspn(word + 1, "/");
	AUTO_FREE char *name = format("%.*s", (int)length, word + 1);
	const char *value = getenv(name);

	return value && value[0] == '/' ? format("%s%s", value, word + 1 + length) : NULL;
}

char *place_path(const struct sifter *sifter, const char *word)
{
	return word[0] == '$' ? from_variable(word) : expand(sifter->service->variables, word);
}

/* Sets *is_moved if a variable decides where it is. The sandbox has no such variable. */
static char *find_file(const struct sifter *sifter, const struct source *source, bool *is_moved)
{
	json_auto_t *places = words_of(source->from);
	json_t *place;

	FOR_EACH (place, places) {
		const char *word = json_string_value(place);
		char *path = place_path(sifter, word);

		*is_moved = path && word[0] == '$';
		if (*is_moved || (path && access(path, F_OK) == 0))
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

void give_file(struct sifter *sifter, const struct source *source)
{
	AUTO_FREE char *at = expand(sifter->service->variables, source->at);
	bool is_moved = false;
	AUTO_FREE char *path = find_file(sifter, source, &is_moved);
	const json_t *mount = inside_mount(&sifter->inside, at);
	bool is_ours = text_is(mount, "service", program_invocation_short_name);
	bool exists = has_settings(path);
	json_auto_t *host = NULL;
	json_auto_t *kept = NULL;

	/* A profile has granted the file, or hidden it, or put another one there. */
	if ((!is_moved || strcmp(at, path) == 0) && inside_is_same(&sifter->inside, path))
		return;
	if (!is_ours && (member(sifter->inside.mounts, at) || text_is(mount, "kind", "hide")))
		return;
	if (is_kept_out(sifter, path, at))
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
