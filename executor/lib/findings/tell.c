#include "executor/lib/findings/tell.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "executor/lib/runs/record.h"
#include "executor/lib/util/entries.h"
#include "executor/lib/util/json.h"

/* The first is for each entry of the project, so that a flood in one cannot push out another. */
enum { MAX_LINES_FOR_ONE = 10, MAX_LINES = 50 };
/* How much is shown of each end of a sentence that a long name has filled. */
enum { END_BYTES = 300 };

static const struct wording {
	const char *change, *happened, *advice;
} wordings[] = {
	{ "created", "was created", "; check it before the host uses it" },
	{ "changed", "was changed", "; check it before the host uses it" },
	{ "appeared", "was written, moved or linked into place",
	  "; check it before the host uses it" },
	{ "removed", "was removed", "" },
	{ "gitlink", "gained the submodule ", "; git obeys the config that it finds there" },
	{ "closed", "cannot be listed, and what it holds may have changed",
	  "; make it readable, and check it for a .git and for settings" },
	{ "moved", "was moved, removed or replaced", "" },
};

static const char *text_or_empty(const json_t *finding, const char *key)
{
	return text(finding, key) ? text(finding, key) : "";
}

json_t *findings_waiting(const struct record *list)
{
	json_auto_t *latest = json_object();
	json_t *findings = json_array(), *finding;
	AUTO_FREE const char **keys = NULL;
	const char *id;

	for (const struct record *record = list; record; record = record->next)
		json_object_foreach (record->findings, id, finding) {
			AUTO_FREE char *key =
				format("%s\1%s\1%s", text(finding, "path"), text(finding, "change"),
				       text_or_empty(finding, "name"));

			if (!flag(finding, "accepted") &&
			    number(finding, "time") >= number(member(latest, key), "time"))
				bytes_put(latest, key, json_incref(finding));
		}
	keys = sorted_keys(latest);
	for (const char **key = keys; *key; key++)
		append(findings, json_incref(member(latest, *key)));
	return findings;
}

bool finding_is_move(const json_t *finding)
{
	return text_is(finding, "change", "moved");
}

bool record_concerns(const struct record *record, const char *path)
{
	const char *id;
	json_t *finding;

	json_object_foreach (record->findings, id, finding) {
		const char *root = text(finding, "root");

		if (root && (path_within(root, path) || path_within(path, root) ||
			     text_is(finding, "target", path)))
			return true;
	}
	return false;
}

const char *path_from(const char *target, const char *path)
{
	const char *rest = path_within(path, target);

	return rest && *rest ? rest + 1 : path;
}

static const char *when(const json_t *finding, bool is_this_run)
{
	if (is_this_run)
		return "during the run";
	if (text_is(finding, "seen", "after a kill"))
		return "during a run that was killed, or after it";
	if (text_is(finding, "seen", "while running"))
		return "during another run";
	return "during an earlier run";
}

static char *whereabouts(const json_t *finding)
{
	if (text(finding, "inode"))
		return format("; `find -inum %s` in %s shows where it went", text(finding, "inode"),
			      text_or_empty(finding, "root"));
	return format("%s", finding_is_move(finding) ? "; see `snugc changes --all`" : "");
}

char *finding_sentence(const json_t *finding, const char *target, bool is_this_run)
{
	const struct wording *wording = &wordings[1];
	AUTO_FREE char *where = whereabouts(finding);

	for (size_t i = 0; i < ARRAY_LEN(wordings); i++)
		if (text_is(finding, "change", wordings[i].change))
			wording = &wordings[i];
	return format("the %s path %s %s%s %s%s%s",
		      text(finding, "kind") ? text(finding, "kind") : "watched",
		      path_from(target, text(finding, "path")), wording->happened,
		      text_or_empty(finding, "name"), when(finding, is_this_run), wording->advice,
		      where);
}

json_t *findings_json(const json_t *findings)
{
	static const char *const keys[] = { "path", "change", "name", "kind", "target", "seen" };
	json_t *shown = json_array(), *finding;

	FOR_EACH (finding, findings) {
		json_t *item = json_object();

		for (size_t i = 0; i < ARRAY_LEN(keys); i++)
			if (text(finding, keys[i]))
				bytes_put(item, keys[i], record_text(text(finding, keys[i])));
		bytes_put(item, "time", json_integer(number(finding, "time")));
		bytes_put(item, "refuses_launch", json_boolean(finding_is_move(finding)));
		append(shown, item);
	}
	return shown;
}

static void say_shortened(const char *sentence)
{
	size_t length = strlen(sentence);

	if (length > (size_t)2 * END_BYTES)
		warning("%.*s...%s", END_BYTES, sentence, sentence + length - END_BYTES);
	else
		warning("%s", sentence);
}

void findings_tell(const json_t *findings, const char *target, bool is_this_run)
{
	json_auto_t *counts = json_object();
	size_t said = 0;
	json_t *finding;

	FOR_EACH (finding, findings) {
		const char *path = path_from(target, text(finding, "path"));
		AUTO_FREE char *top = format("%.*s", (int)strcspn(path, "/"), path);
		AUTO_FREE char *sentence = NULL;

		if (said == MAX_LINES || number(counts, top) == MAX_LINES_FOR_ONE)
			continue;
		bytes_put(counts, top, json_integer(number(counts, top) + 1));
		sentence = finding_sentence(finding, target, is_this_run);
		say_shortened(sentence);
		said++;
	}
	if (said < json_array_size(findings))
		warning("%zu more paths changed; `snugc guard` lists them all",
			json_array_size(findings) - said);
}
