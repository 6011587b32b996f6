#include "executor/lib/findings/compare.h"

#include <fnmatch.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>

#include "executor/lib/findings/places.h"
#include "executor/lib/findings/snapshot.h"
#include "executor/lib/plan/variables.h"
#include "executor/lib/service/confine.h"
#include "executor/lib/util/entries.h"
#include "executor/lib/util/json.h"

/* The present state of one subject. */
struct present {
	json_t *subject, *stamps;
	struct watched *watched; /* NULL for places */
};

struct comparison {
	const struct record *record;
	const struct present *present;
	json_t *before, *findings;
};

static bool is_in_roots(const json_t *subject, const char *path)
{
	json_t *root;

	FOR_EACH (root, member(subject, "roots"))
		if (path_within(path, json_string_value(root)))
			return true;
	return false;
}

/* A name in a root is not allowed by itself: it may be a link that a sandbox planted. */
void subject_allow_reading(const json_t *subject)
{
	const char *name;
	json_t *item;

	FOR_EACH (item, member(subject, "roots"))
		confine_allow_reading(json_string_value(item));
	json_object_foreach (member(subject, "watch"), name, item) {
		AUTO_FREE char *base = watched_base(name);

		if (!is_in_roots(subject, base))
			confine_allow_reading(base);
	}
}

void records_allow_reading(const struct record *list)
{
	for (; list; list = list->next)
		subject_allow_reading(member(list->baseline, "subject"));
}

static void present_free(struct present *present)
{
	json_decref(present->stamps);
	if (present->watched)
		watched_free(present->watched);
}

static struct present present_of(json_t *subject)
{
	struct watched *watched;

	if (member(subject, "places"))
		return (struct present){ subject, places_identify(member(subject, "places")),
					 NULL };
	watched = watched_find(member(subject, "watch"), member(subject, "roots"));
	return (struct present){ subject, snapshot_take(watched, flag(subject, "containers")),
				 watched };
}

json_t *baseline_take(const char *target, json_t *subject)
{
	struct present present = present_of(subject);
	json_t *baseline = json_pack("{ss sO sO}", "target", target, "subject", subject, "stamps",
				     present.stamps);

	present_free(&present);
	return baseline;
}

static const char *when_seen(const struct record *record)
{
	if (record->is_own)
		return "at exit";
	return record->is_over ? "after a kill" : "while running";
}

/*
 * The same state of the same key has the same id, so that it is found and accepted once. The time
 * of the last change is part of it: a run may write again what the user has removed meanwhile.
 */
static char *id_of(const char *key, const char *stamp)
{
	AUTO_FREE char *state = NULL;
	struct stat status = { 0 };

	lstat(key, &status);
	state = format("%jd.%ld %s\n%s", (intmax_t)status.st_ctim.tv_sec, status.st_ctim.tv_nsec,
		       stamp ? stamp : "", key);
	return sha256_hex(state);
}

static json_t *add_finding(struct comparison *c, const char *key, const char *change)
{
	AUTO_FREE char *id = id_of(key, text(c->present->stamps, key));
	json_t *finding = json_pack("{ss# ss sO sI ss}", "id", id, 32, "change", change, "target",
				    member(c->record->baseline, "target"), "time",
				    (json_int_t)time(NULL), "seen", when_seen(c->record));

	bytes_put(finding, "path", json_string_nocheck(key));
	append(c->findings, finding);
	return finding;
}

static void add_gitlink(struct comparison *c, const char *key, const char *separator)
{
	json_t *finding = add_finding(c, key, "gitlink");

	bytes_put(finding, "path", json_stringn_nocheck(key, (size_t)(separator - key)));
	bytes_put(finding, "name", json_string_nocheck(separator + strlen(GITLINK_SEPARATOR)));
}

static bool starts_with(const char *stamp, const char *word)
{
	return stamp && strncmp(stamp, word, strlen(word)) == 0;
}

static bool exists(const char *stamp)
{
	return stamp && !starts_with(stamp, STAMP_ABSENT);
}

/* Whether the baseline shows that nothing was there. If not, it may be older than the run. */
static bool was_absent(const json_t *before, const char *path)
{
	for (size_t end = strlen(path); end > 0; end--)
		if ((!path[end] || path[end] == '/') && json_object_getn(before, path, end))
			return true;
	return false;
}

/* git runs no hook that ends so, and makes a dozen of them with each repository. */
static bool is_sample(const struct watched *watched, const char *path)
{
	const char *hooks = memrchr(path, '/', (size_t)(strrchr(path, '/') - path));

	return hooks && fnmatch("/hooks/*.sample", hooks, 0) == 0 &&
	       json_object_getn(watched->git_directories, path, (size_t)(hooks - path));
}

/* Such a directory is a finding itself, and nothing is known of what it holds. */
static bool is_below_closed(const struct watched *watched, const char *path)
{
	for (size_t end = strlen(path); end-- > 1;)
		if (path[end] == '/' && json_object_getn(watched->closed, path, end))
			return true;
	return false;
}

static void compare_existing(struct comparison *c, const char *key, const char *stamp)
{
	const char *earlier = text(c->before, key), *separator = strstr(key, GITLINK_SEPARATOR);

	if (earlier && strcmp(earlier, stamp) == 0 && !starts_with(stamp, STAMP_UNLISTED))
		return;
	if (separator)
		add_gitlink(c, key, separator);
	else if (starts_with(stamp, STAMP_CLOSED))
		add_finding(c, key, "closed");
	else if (exists(earlier))
		add_finding(c, key, "changed");
	else if (starts_with(stamp, STAMP_DIRECTORY) || is_sample(c->present->watched, key))
		return;
	else
		add_finding(c, key, was_absent(c->before, key) ? "created" : "appeared");
}

/* What went with its whole repository, or with the link that led to it, cannot run any more. */
static void compare_watched(struct comparison *c)
{
	json_auto_t *all = json_copy(c->before);
	AUTO_FREE const char **keys = NULL;

	json_object_update(all, c->present->stamps);
	keys = sorted_keys(all);
	for (const char **key = keys; *key; key++) {
		const char *stamp = text(c->present->stamps, *key);

		if ((!exists(stamp) || starts_with(stamp, STAMP_CLOSED)) &&
		    is_below_closed(c->present->watched, *key))
			continue;
		if (exists(stamp))
			compare_existing(c, *key, stamp);
		else if (exists(text(c->before, *key)) && !strstr(*key, GITLINK_SEPARATOR) &&
			 watched_covers(c->present->watched, *key))
			add_finding(c, *key, "removed");
	}
}

/* A staged path is untouched again once its change has been discarded. */
static void compare_places(struct comparison *c)
{
	const char *path;
	json_t *earlier;

	json_object_foreach (c->before, path, earlier) {
		const json_t *place = member(member(c->present->subject, "places"), path);
		json_t *finding;

		if (json_equal(earlier, member(c->present->stamps, path)) ||
		    text_is(c->present->stamps, path, STAMP_UNTOUCHED))
			continue;
		finding = add_finding(c, path, "moved");
		bytes_put(finding, "kind", json_incref(member(place, "kind")));
		bytes_put(finding, "root", json_incref(member(place, "root")));
		if (!member(place, "upper"))
			bytes_put(finding, "inode",
				  json_stringn(json_string_value(earlier),
					       strcspn(json_string_value(earlier), " ")));
	}
}

static void record_check(struct record *record, const struct present *present)
{
	json_auto_t *findings = json_array();
	struct comparison c = { record, present, member(record->baseline, "stamps"), findings };

	if (present->watched)
		compare_watched(&c);
	else
		compare_places(&c);
	record_add(record, findings);
}

/* Runs on one project mostly have one subject, whose state is then read once. */
void records_check(struct record *list)
{
	struct present present = { 0 };

	for (struct record *record = list; record; record = record->next) {
		json_t *subject = member(record->baseline, "subject");

		if (subject && !json_equal(subject, present.subject)) {
			present_free(&present);
			present = present_of(subject);
		}
		if (subject)
			record_check(record, &present);
		if (!record_tidy(record))
			warning("cannot remove %s.*: %m; check its owner and mode", record->path);
	}
	present_free(&present);
}
