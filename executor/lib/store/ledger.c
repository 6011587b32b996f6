/*
 * overlayfs does not record what a change was based on, so the ledger does. A later record
 * replaces an earlier one. A TIME is SECONDS.NANOSECONDS.
 *
 *	root PATH		the staged directory
 *	began TIME		a run began
 *	ended TIME		each path that the runs since TIME changed has a base
 *	watch PATH		held back until it is named
 *	from BASE PATH		what the sandbox started from; BASE is a struct base, see below
 *	base STAMP PATH		the same, as version 0.1.0 wrote it
 *	touched TIME PATH	the sandbox wrote the file, and left it as it was
 *	forget PATH		the path is no longer staged
 *	applied TIME		the latest modification time of a file that was applied
 */
#include <errno.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "executor/lib/store/stage.h"
#include "executor/lib/util/entries.h"

enum { NANOSECONDS = 1000000000 };

/* After BASE's letter, each behind a colon. */
enum base_field {
	HIDES,
	MODE,
	INODE,
	SIZE,
	MODIFIED_SECONDS,
	MODIFIED_NANOSECONDS,
	CHANGED_SECONDS,
	CHANGED_NANOSECONDS,
	COPY,
	BASE_FIELDS
};

bool record_append(int fd, const char *record)
{
	off_t end = lseek(fd, 0, SEEK_END);
	int cause;

	if (write_all(fd, record, strlen(record) + 1))
		return true;
	/* Half a record would run into the next one. */
	cause = errno;
	if (ftruncate(fd, end) < 0)
		die("cannot write to snug's store: %m; check that disk");
	errno = cause;
	return false;
}

const char *record_value(const char *record, const char *kind)
{
	size_t length = strlen(kind);

	return strncmp(record, kind, length) == 0 && record[length] == ' ' ? record + length + 1
									   : NULL;
}

static struct timespec parse_time(const char *text)
{
	char *end;
	struct timespec time = { .tv_sec = (time_t)strtoll(text, &end, 10) };

	if (*end == '.')
		time.tv_nsec = (long)(strtoul(end + 1, NULL, 10) % NANOSECONDS);
	return time;
}

/* `value` is a word, a space and a path. */
static void put_by_path(json_t *map, const char *value)
{
	const char *space = strchr(value, ' ');

	if (space)
		bytes_put(map, space + 1, json_stringn_nocheck(value, (size_t)(space - value)));
}

static void take_in_began(struct stage *stage, struct timespec time)
{
	if (!stage->first_began.tv_sec || is_later(stage->first_began, time))
		stage->first_began = time;
	stage->began = time;
	stage->ended = false;
}

/* Version 0.1.0 wrote the path from the root on. */
static void take_in_watch(struct stage *stage, const char *path)
{
	AUTO_FREE char *whole = *path == '/' || !stage->root
					? format("%s", path)
					: format("%s%s%s", stage->root, *path ? "/" : "", path);

	bytes_put(stage->watched, whole, json_true());
}

static void take_in(struct stage *stage, const char *record)
{
	const char *value;

	if ((value = record_value(record, "root"))) {
		free((char *)stage->root);
		stage->root = format("%s", value);
	} else if ((value = record_value(record, "began"))) {
		take_in_began(stage, parse_time(value));
	} else if (record_value(record, "ended")) {
		stage->ended = true;
	} else if ((value = record_value(record, "applied"))) {
		stage->applied = parse_time(value);
	} else if ((value = record_value(record, "watch"))) {
		take_in_watch(stage, value);
	} else if ((value = record_value(record, "from")) ||
		   (value = record_value(record, "base"))) {
		put_by_path(stage->bases, value);
	} else if ((value = record_value(record, "touched"))) {
		put_by_path(stage->touched, value);
	} else if ((value = record_value(record, "forget"))) {
		json_object_del(stage->bases, value);
	}
}

static void start_over(json_t **map)
{
	json_decref(*map);
	*map = json_object();
}

void ledger_parse(struct stage *stage, const char *bytes, size_t length)
{
	free((char *)stage->root);
	stage->root = NULL;
	stage->ended = false;
	stage->first_began = stage->began = stage->applied = (struct timespec){ 0 };
	start_over(&stage->watched);
	start_over(&stage->bases);
	start_over(&stage->touched);
	for (const char *end; length && (end = memchr(bytes, '\0', length)); bytes = end + 1) {
		take_in(stage, bytes);
		length -= (size_t)(end + 1 - bytes);
	}
}

void ledger_read(struct stage *stage)
{
	size_t length = 0, whole;
	AUTO_FREE char *bytes = lseek(stage->ledger, 0, SEEK_SET) == 0
					? read_all(stage->ledger, SIZE_MAX, &length)
					: NULL;

	for (whole = length; bytes && whole && bytes[whole - 1];)
		whole--;
	if (!bytes ||
	    (stage->locked && whole < length && ftruncate(stage->ledger, (off_t)whole) < 0))
		die("cannot read %s/ledger: %m; check that disk", stage->store);
	ledger_parse(stage, bytes, whole);
}

bool ledger_add(struct stage *stage, const char *kind, const char *value)
{
	AUTO_FREE char *record = format("%s %s", kind, value);

	if (!record_append(stage->ledger, record))
		return false;
	take_in(stage, record);
	return true;
}

void ledger_note(struct stage *stage, const char *kind, const char *value)
{
	if (!ledger_add(stage, kind, value))
		die("cannot write %s/ledger: %m; make room there, or set XDG_DATA_HOME",
		    stage->store);
}

bool ledger_add_time(struct stage *stage, const char *kind, struct timespec time)
{
	AUTO_FREE char *value = format("%jd.%09ld", (intmax_t)time.tv_sec, time.tv_nsec);

	return ledger_add(stage, kind, value);
}

bool ledger_add_touched(struct stage *stage, const char *path, struct timespec time)
{
	AUTO_FREE char *value = format("%jd.%09ld %s", (intmax_t)time.tv_sec, time.tv_nsec, path);

	return ledger_add(stage, "touched", value);
}

bool ledger_find_touched(const struct stage *stage, const char *path, struct timespec *time)
{
	const char *text = json_string_value(json_object_get(stage->touched, path));

	if (text)
		*time = parse_time(text);
	return text;
}

bool ledger_add_base(struct stage *stage, const char *path, const struct base *base)
{
	const struct version *v = &base->version;
	AUTO_FREE char *value =
		format("%c:%d:%u:%jd:%jd:%jd:%ld:%jd:%ld:%jd %s", base->kind, base->hides, v->mode,
		       (intmax_t)v->inode, (intmax_t)v->size, (intmax_t)v->modified.tv_sec,
		       v->modified.tv_nsec, (intmax_t)v->changed.tv_sec, v->changed.tv_nsec,
		       (intmax_t)base->copy, path);

	return ledger_add(stage, "from", value);
}

static bool parse_base(const char *text, struct base *base)
{
	static const char kinds[] = { BASE_KNOWN, BASE_LOST, BASE_DOUBTED, BASE_REMOVED };
	long long field[BASE_FIELDS];
	char *rest = (char *)text + 1;

	if (!memchr(kinds, text[0], sizeof(kinds)))
		return false;
	for (size_t i = 0; i < BASE_FIELDS; i++) {
		if (*rest != ':')
			return false;
		field[i] = strtoll(rest + 1, &rest, 10);
	}
	*base = (struct base){
		.kind = (enum base_kind)text[0],
		.version = { .mode = (mode_t)field[MODE],
			     .inode = (ino_t)field[INODE],
			     .size = field[SIZE],
			     .modified = { field[MODIFIED_SECONDS], field[MODIFIED_NANOSECONDS] },
			     .changed = { field[CHANGED_SECONDS], field[CHANGED_NANOSECONDS] } },
		.copy = field[COPY],
		.hides = field[HIDES],
		.noted = true,
	};
	return true;
}

/* Version 0.1.0 wrote "-" for nothing, INODE/MODE for a directory, and else INODE:CTIME. */
static bool has_old_stamp(const struct version *version, const char *stamp)
{
	AUTO_FREE char *own =
		S_ISDIR(version->mode)
			? format("%ju/%o", (uintmax_t)version->inode, version->mode & 0777)
			: format("%ju:%jd.%ld", (uintmax_t)version->inode,
				 (intmax_t)version->changed.tv_sec, version->changed.tv_nsec);

	/* A "?" before the stamp let an absent path pass too. */
	if (!version->mode)
		return stamp[0] == '-' || stamp[0] == '?';
	return strcmp(stamp + (stamp[0] == '?'), own) == 0;
}

bool ledger_find_base(const struct stage *stage, const char *path, const struct version *host,
		      struct base *base)
{
	const char *text = json_string_value(json_object_get(stage->bases, path));

	if (!text || parse_base(text, base))
		return text;
	*base = (struct base){ .kind = BASE_KNOWN, .copy = -1 };
	if (has_old_stamp(host, text))
		base->version = *host;
	else if (strcmp(text, "-") != 0)
		base->kind = BASE_LOST;
	return true;
}
