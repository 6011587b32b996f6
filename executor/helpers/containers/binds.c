/*
 * Keeps binds away from the engine's own directories, whose writer would be past this filter.
 * A sandbox can still swap a link in between the last check and the mount. What it gains is the
 * engine, which has nothing but the sandbox's grants and the store.
 */
#include <ctype.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "executor/helpers/containers/filter.h"

#define ANONYMOUS_NAME_BYTES 64
#define MAX_LINKS 40
#define MAX_SOURCES 4096

/* The longest of `directories` that holds `path`, as a length; 0 if none does. */
static size_t depth_within(const char *path, json_t *directories)
{
	size_t deepest = 0, i;
	json_t *directory;

	json_array_foreach (directories, i, directory)
		if (path_within(path, json_string_value(directory)) &&
		    json_string_length(directory) > deepest)
			deepest = json_string_length(directory);
	return deepest;
}

static bool is_sandboxs(const struct filter *filter, const char *path)
{
	json_t *own;
	size_t i;

	json_array_foreach (filter->own, i, own)
		if (path_within(json_string_value(own), path))
			return false;
	return depth_within(path, filter->shared) > depth_within(path, filter->own);
}

/* As the sandbox would resolve it. What does not exist is taken as it is spelled. */
static char *resolve(int root, const char *path, int links_left)
{
	AUTO_FREE char *real = allocate(strlen(path) + 2, 1);
	char destination[PATH_MAX];

	while (*(path += strspn(path, "/"))) {
		size_t length = strcspn(path, "/"), parent = strlen(real);
		ssize_t size = -1;

		if (length > 2 || strspn(path, ".") < length) {
			real[parent] = '/';
			*(char *)mempcpy(real + parent + 1, path, length) = '\0';
			size = readlinkat(root, real + 1, destination, sizeof(destination));
		} else if (length == 2 && parent) {
			*strrchr(real, '/') = '\0';
		}
		path += length;
		if (size > 0) {
			AUTO_FREE char *rest =
				format("%.*s/%.*s%s", destination[0] == '/' ? 0 : (int)parent, real,
				       (int)size, destination, path);

			return links_left && strlen(rest) < PATH_MAX
				       ? resolve(root, rest, links_left - 1)
				       : NULL;
		}
	}
	return format("%s", *real ? real : "/");
}

static char *judge_source(struct judgement *judgement, const char *path)
{
	char *real = path[0] == '/' && strlen(path) < PATH_MAX
			     ? resolve(judgement->filter->root, path, MAX_LINKS)
			     : NULL;

	if (real && is_sandboxs(judgement->filter, real))
		return real;
	if (real)
		refuse(judgement,
		       "a bind of %.300s is refused: %.300s is the engine's own, or is not granted to "
		       "the sandbox; bind a path that the sandbox has",
		       path, strcmp(real, path) ? real : "it");
	else
		refuse(judgement,
		       "a bind of %.300s is refused: it is no absolute path, or it loops", path);
	free(real);
	return NULL;
}

char *bind_source(struct judgement *judgement, const char *path)
{
	json_t *bound = judgement->filter->bound;
	char *real = judge_source(judgement, path);

	if (!real || json_object_get(bound, real))
		return real;
	if (json_object_size(bound) >= MAX_SOURCES)
		refuse(judgement, "one run can bind at most 4,096 different paths; start another");
	else if (json_object_set_new(bound, real, json_null()) < 0)
		refuse(judgement, "a bind of %.300s is refused: its real path is not UTF-8", path);
	else
		return real;
	free(real);
	return NULL;
}

bool binds_still_hold(struct judgement *judgement)
{
	const char *path;
	json_t *unused;

	json_object_foreach (judgement->filter->bound, path, unused) {
		AUTO_FREE char *real = judge_source(judgement, path);

		if (!real)
			return refuse(
				judgement,
				"%.300s is bound to a container, and has become a link out of "
				"the sandbox's grants; remove the link",
				path);
	}
	return true;
}

bool judge_bind_option(struct judgement *judgement, const char *option)
{
	if (has_word(
		    "ro rw z Z bind rbind private rprivate nocopy copy cached delegated consistent "
		    "exec noexec nosuid nodev tmpcopyup notmpcopyup",
		    option) ||
	    ((strncmp(option, "size=", 5) == 0 || strncmp(option, "mode=", 5) == 0) &&
	     !strchr(option, ',')))
		return true;
	return refuse(
		judgement,
		"the mount option %.80s is refused: it is not among those that snug passes to "
		"the engine; leave it out",
		option);
}

/* Returns the question about it, or NULL if the name is refused. */
static json_t *ask_about_volume(struct judgement *judgement, const char *name)
{
	const char *end = name;

	while (isalnum((unsigned char)*end) || (end > name && *end && strchr("_.-", *end)))
		end++;
	if (end == name || *end) {
		refuse(judgement, "%.300s is neither an absolute path nor a volume's name", name);
		return NULL;
	}
	/* A later engine takes such a name for an anonymous volume's, unless a client has used it.
	 */
	if (end - name == ANONYMOUS_NAME_BYTES && !name[strspn(name, "0123456789abcdef")])
		buffer_format(&judgement->filter->labels, "%s\n", name);
	return ask_about(judgement, ABOUT_VOLUME, name);
}

bool judge_volume_name(struct judgement *judgement, const char *name)
{
	return ask_about_volume(judgement, name) != NULL;
}

static bool is_word(const char *text)
{
	while (isalnum((unsigned char)*text) || (*text && strchr("_.-:@+", *text)))
		text++;
	return !*text;
}

/* A later engine enters the volume anew. Its shell reads the line, so only plain words go in. */
bool note_volume(struct judgement *judgement, json_t *volume)
{
	json_auto_t *labels = json_object();
	AUTO_BUFFER struct buffer options = { 0 };
	const char *name = text_of(volume, "Name"), *key;
	json_t *question = *name ? ask_about_volume(judgement, name) : NULL, *value;

	if (!question)
		return !*name;
	/* podman's API has both, and merges them in this order. */
	json_object_update(labels, json_object_get(volume, "Label"));
	json_object_update(labels, json_object_get(volume, "Labels"));
	json_object_foreach (labels, key, value)
		if (*key && is_word(key) && is_word(text_of(labels, key)))
			buffer_format(&options, " --label=%s=%s", key, text_of(labels, key));
		else
			set_member(question, "left_out", json_string(key));
	set_member(question, "labels", json_string(buffer_text(&options)));
	return true;
}

/*
 * A volume that exists keeps its labels. A new one gets a line even if it has none, as an earlier
 * one of that name may have had some. The engine also answers for a longer name that starts so.
 */
bool decide_volumes(struct judgement *judgement)
{
	json_t *question;

	FOR_EACH (question, judgement->questions) {
		const char *name = text_of(question, "name");

		if (number(question, "topic") != ABOUT_VOLUME ||
		    text_is(member(question, "answer"), "Name", name))
			continue;
		buffer_format(&judgement->filter->labels, "/%s/%s\n", name,
			      text_of(question, "labels"));
		if (member(question, "left_out"))
			warning("the label %.80s of the volume %.80s lasts only for this run; to keep a "
				"label, use only letters, digits and _.-:@+",
				text_of(question, "left_out"), name);
	}
	return true;
}
