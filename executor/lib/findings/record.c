#include "executor/lib/findings/record.h"

#include <errno.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "executor/lib/findings/lines.h"
#include "executor/lib/findings/run_name.h"
#include "executor/lib/service/confine.h"
#include "executor/lib/util/entries.h"
#include "executor/lib/util/json.h"

#define BASELINE ".baseline"
#define FINDINGS ".findings"
#define APPENDING (O_RDWR | O_CREAT | O_APPEND | O_DSYNC)

enum { RECORD_FORMAT = 1, CREATE_TRIES = 100 };

static int open_part(const struct record *record, const char *suffix, int flags)
{
	AUTO_FREE char *path = format("%s%s", record->path, suffix);

	return open(path, flags | O_NOFOLLOW | O_CLOEXEC, 0600);
}

static bool remove_part(const struct record *record, const char *suffix)
{
	AUTO_FREE char *path = format("%s%s", record->path, suffix);

	return unlinkat(AT_FDCWD, path, 0) == 0 || errno == ENOENT;
}

static char *parent_of(const char *path)
{
	return format("%.*s", (int)(strrchr(path, '/') - path), path);
}

static struct record *record_new(const char *directory, const char *name)
{
	struct record *record = allocate(1, sizeof(*record));

	*record = (struct record){ .path = format("%s/%s", directory, name),
				   .findings = json_object(),
				   .standing = json_object(),
				   .baseline_fd = -1,
				   .findings_fd = -1 };
	return record;
}

/* The right to remove an empty directory is given on its parent. */
static void allow_tidying(const char *directory)
{
	AUTO_FREE char *parent = parent_of(directory);

	confine_allow_removing(parent);
}

struct record *record_create(const char *directory, pid_t init)
{
	AUTO_FREE char *name = run_name(init);
	struct record *record = record_new(directory, name);
	struct flock lock = { .l_type = F_WRLCK };

	/* A run that ends may remove the directory in between. */
	for (int tries = 0; record->baseline_fd < 0 && tries < CREATE_TRIES; tries++)
		if (make_directories(directory))
			record->baseline_fd =
				open_part(record, BASELINE, O_WRONLY | O_CREAT | O_EXCL);
	if (record->baseline_fd >= 0 && fcntl(record->baseline_fd, F_OFD_SETLK, &lock) == 0)
		record->findings_fd = open_part(record, FINDINGS, APPENDING);
	if (record->findings_fd < 0)
		die("cannot keep a record in %s: %m; make room there, or set XDG_DATA_HOME",
		    directory);
	record->is_own = true;
	allow_tidying(directory);
	return record;
}

void record_begin(struct record *record, json_t *baseline)
{
	json_auto_t *lines = json_pack("[O]", baseline);

	bytes_put(baseline, "format", json_integer(RECORD_FORMAT));
	if (!lines_write(record->baseline_fd, lines))
		die("cannot write %s" BASELINE ": %m; make room there, or set XDG_DATA_HOME",
		    record->path);
	record->baseline = baseline;
}

static json_t *read_part(const struct record *record, const char *suffix, int fd)
{
	json_t *lines = fd < 0 && errno == ENOENT ? json_array() : lines_read(fd);

	if (!lines)
		die("cannot read %s%s: %m; check its owner and mode", record->path, suffix);
	return lines;
}

static void read_findings(struct record *record)
{
	AUTO_CLOSE int fd = open_part(record, FINDINGS, O_RDONLY);
	json_auto_t *lines = read_part(record, FINDINGS, fd);
	json_t *line;

	FOR_EACH (line, lines) {
		const char *id = text(line, "id"), *accepted = text(line, "accepted");

		if (text(line, "dropped"))
			json_object_del(record->findings, text(line, "dropped"));
		else if (accepted && member(record->findings, accepted))
			bytes_put(member(record->findings, accepted), "accepted", json_true());
		else if (id && text(line, "path") && text(line, "change") && text(line, "target") &&
			 !member(record->findings, id))
			bytes_put(record->findings, id, json_incref(line));
	}
}

/* The helper's lock lasts through its final scan, and the run can outlast a killed helper. */
static bool is_over(const struct record *record, int baseline)
{
	struct flock lock = { .l_type = F_RDLCK };

	return !run_is_alive(basename(record->path)) && fcntl(baseline, F_OFD_GETLK, &lock) == 0 &&
	       lock.l_type == F_UNLCK;
}

/* A baseline that is not whole was being written, so its command has not started. */
static void read_baseline(struct record *record)
{
	AUTO_CLOSE int fd = open_part(record, BASELINE, O_RDONLY);
	json_auto_t *lines = NULL;

	record->is_over = fd < 0 ? errno == ENOENT : is_over(record, fd);
	lines = read_part(record, BASELINE, fd);
	record->baseline = json_incref(json_array_get(lines, 0));
	if (record->baseline && (number(record->baseline, "format") != RECORD_FORMAT ||
				 !text(record->baseline, "target")))
		die("%s" BASELINE " is of a later version of snug; upgrade, or remove that file",
		    record->path);
}

struct record *records_open(const char *directory, pid_t init)
{
	AUTO_FREE char *own = init ? run_name(init) : NULL;
	AUTO_CLOSE int fd = open(directory, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	json_auto_t *entries = directory_entries(fd), *seen = json_object();
	struct record *list = NULL;
	const char *entry;
	json_t *unused;

	if (!entries && errno != ENOENT)
		die("cannot read %s: %m; check its owner and mode", directory);
	json_object_foreach (entries, entry, unused) {
		AUTO_FREE char *name = format("%.*s", (int)strcspn(entry, "."), entry);
		struct record *record;

		if (member(seen, name) || (own && strcmp(name, own) == 0))
			continue;
		set_add(seen, name);
		record = record_new(directory, name);
		read_baseline(record);
		read_findings(record);
		if (record->baseline)
			record->findings_fd = open_part(record, FINDINGS, APPENDING);
		record->next = list;
		list = record;
	}
	allow_tidying(directory);
	return list;
}

void record_add(struct record *record, const json_t *findings)
{
	json_auto_t *fresh = json_array();
	json_t *finding;

	read_findings(record);
	FOR_EACH (finding, findings) {
		set_add(record->standing, text(finding, "id"));
		if (!member(record->findings, text(finding, "id"))) {
			bytes_put(record->findings, text(finding, "id"), json_incref(finding));
			append(fresh, json_incref(finding));
		}
	}
	if (json_array_size(fresh) && !lines_write(record->findings_fd, fresh))
		record->unsaved = true;
}

static bool has_waiting(const struct record *record)
{
	const char *id;
	json_t *finding;

	json_object_foreach (record->findings, id, finding)
		if (!flag(finding, "accepted"))
			return true;
	return false;
}

/* What has been undone is dropped, so that it is a new finding if the run does it again. */
bool record_accept(struct record *record)
{
	json_auto_t *lines = json_array();
	const char *id;
	json_t *finding;

	json_object_foreach (record->findings, id, finding) {
		if (!member(record->standing, id))
			append(lines, json_pack("{ss}", "dropped", id));
		else if (!flag(finding, "accepted"))
			append(lines, json_pack("{ss}", "accepted", id));
		bytes_put(finding, "accepted", json_true());
	}
	if (record->is_over)
		return record_tidy(record);
	return !json_array_size(lines) || lines_write(record->findings_fd, lines);
}

bool record_tidy(struct record *record)
{
	AUTO_FREE char *directory = parent_of(record->path);

	if (!record->is_over)
		return true;
	if (has_waiting(record))
		return record->unsaved || remove_part(record, BASELINE);
	if (!remove_part(record, BASELINE) || !remove_part(record, FINDINGS))
		return false;
	/* This fails while other records are there. */
	unlinkat(AT_FDCWD, directory, AT_REMOVEDIR);
	return true;
}
