/*
 * overlayfs does not record what a change was based on, so the ledger does:
 *
 *	root PATH		the staged directory
 *	began SECONDS.NANOS	when the oldest unapplied run began
 *	watch PATH		held back until it is named
 *	base STAMP PATH		the host's version; a later record replaces an earlier one
 */
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "executor/lib/store/stage.h"
#include "executor/lib/util/entries.h"

#define NOTHING "-"
#define OR_NOTHING "?"
#define MATCHES_NO_VERSION "!"

static const char *value_of(const char *record, const char *kind)
{
	size_t length = strlen(kind);

	return strncmp(record, kind, length) == 0 && record[length] == ' ' ? record + length + 1
									   : NULL;
}

static void take_in(struct stage *stage, const char *record)
{
	const char *value, *space;
	char *end;

	if ((value = value_of(record, "root"))) {
		free((char *)stage->root);
		stage->root = format("%s", value);
	} else if ((value = value_of(record, "began"))) {
		stage->began.tv_sec = (time_t)strtoll(value, &end, 10);
		stage->began.tv_nsec = *end == '.' ? strtol(end + 1, NULL, 10) : 0;
	} else if ((value = value_of(record, "watch"))) {
		bytes_put(stage->watched, value, json_true());
	} else if ((value = value_of(record, "base")) && (space = strchr(value, ' '))) {
		bytes_put(stage->bases, space + 1,
			  json_stringn_nocheck(value, (size_t)(space - value)));
	}
}

void ledger_parse(struct stage *stage, const char *bytes, size_t length)
{
	free((char *)stage->root);
	json_decref(stage->watched);
	json_decref(stage->bases);
	stage->root = NULL;
	stage->began = (struct timespec){ 0 };
	stage->watched = json_object();
	stage->bases = json_object();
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

	if (!write_all(stage->ledger, record, strlen(record) + 1))
		return false;
	take_in(stage, record);
	return true;
}

/* A directory's ctime moves with its entries, and those are judged by themselves. */
static char *stamp(const struct version *version)
{
	if (!version->mode)
		return format(NOTHING);
	if (S_ISDIR(version->mode))
		return format("%ju/%o", (uintmax_t)version->inode, version->mode & 0777);
	return format("%ju:%jd.%ld", (uintmax_t)version->inode, (intmax_t)version->changed.tv_sec,
		      version->changed.tv_nsec);
}

static bool add_stamp(struct stage *stage, const char *path, const char *mark, const char *text)
{
	AUTO_FREE char *value = format("%s%s %s", mark, text, path);

	return ledger_add(stage, "base", value);
}

bool ledger_add_base(struct stage *stage, const char *path, const struct version *version,
		     bool or_nothing)
{
	AUTO_FREE char *text = stamp(version);

	return add_stamp(stage, path, or_nothing ? OR_NOTHING : "", text);
}

int ledger_has_base(const struct stage *stage, const char *path, const struct version *version)
{
	const char *base = json_string_value(json_object_get(stage->bases, path));
	AUTO_FREE char *text = stamp(version);

	if (!base)
		return -1;
	if (base[0] == OR_NOTHING[0])
		return !version->mode || strcmp(base + 1, text) == 0;
	return strcmp(base, text) == 0;
}

bool ledger_add_bases(struct stage *stage, const struct change *top)
{
	for (const struct change *c = top; c; c = change_next(c))
		if (c->differs && !json_object_get(stage->bases, c->path) &&
		    !(c->conflict ? add_stamp(stage, c->path, MATCHES_NO_VERSION, "")
				  : ledger_add_base(stage, c->path, &c->host, false)))
			return false;
	return true;
}
