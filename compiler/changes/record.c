#include "compiler/changes/record.h"

#include <errno.h>
#include <fcntl.h>
#include <sodium.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "executor/lib/store/reclaim.h"
#include "executor/lib/util/entries.h"

static _Noreturn void cannot_write(const struct record *record)
{
	die("cannot write %s: %m; nothing is lost, so make room there and try again, or drop all "
	    "changes with `snugc changes discard --no-undo`",
	    record->path);
}

static char *pending_link(const struct record *record)
{
	return format("%.*spending", (int)(basename(record->path) - record->path), record->path);
}

/* A directory without a log is what a kill has left of a record. */
static unsigned long last_number(const char *workspace, bool with_log)
{
	AUTO_FREE char *undo = format("%s/undo", workspace);
	AUTO_CLOSE int directory = open(undo, DIRECTORY_FLAGS);
	json_auto_t *entries = directory_entries(directory);
	unsigned long last = 0;
	const char *name;
	json_t *type;

	json_object_foreach (entries, name, type) {
		AUTO_FREE char *log = format("%s/log", name);
		unsigned long number = strtoul(name, NULL, 10);

		if (number > last && (!with_log || faccessat(directory, log, F_OK, 0) == 0))
			last = number;
	}
	return last;
}

char *record_stage_path(const struct record *record, const struct stage *stage)
{
	return format("%s/stages/%s", record->path, basename(stage->store));
}

/* The copies only ever grow, so a second name for that file is enough. */
static bool save_ledger(const struct record *record, const struct stage *stage)
{
	AUTO_FREE char *path = record_stage_path(record, stage);
	AUTO_CLOSE int directory = make_directories(path) ? open(path, DIRECTORY_FLAGS) : -1;
	AUTO_CLOSE int ledger = openat(directory, "ledger", O_WRONLY | O_CREAT | O_CLOEXEC, 0600);

	return ledger >= 0 &&
	       file_copy_content(stage->ledger, ledger, lseek(stage->ledger, 0, SEEK_END)) &&
	       linkat(stage->directory, "copies", directory, "copies", 0) == 0;
}

void record_set_pending(const struct record *record, bool pending)
{
	AUTO_FREE char *link = pending_link(record);

	if (pending ? symlink(basename(record->path), link) < 0
		    : unlink(link) < 0 && errno != ENOENT)
		cannot_write(record);
}

static bool begin_log(struct record *record)
{
	AUTO_FREE char *head = format("%s %s %s", record->action, record->token, record->target);

	record->log =
		openat(record->directory, "log", O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
	return record->log >= 0 && record_append(record->log, head);
}

void record_start(struct record *record, struct session *session, const char *action)
{
	const char *workspace = session->workspace.path;
	bool saved = true;

	if (sodium_init() < 0)
		die("cannot start libsodium; install it again");
	*record = (struct record){
		.path = format("%s/undo/%lu", workspace, last_number(workspace, false) + 1),
		.action = format("%s", action),
		.target = format("%s", session->request.target),
		.token = format("%08x%08x", randombytes_random(), randombytes_random()),
		.log = -1,
	};
	record->directory =
		make_directories(record->path) ? open(record->path, DIRECTORY_FLAGS) : -1;
	if (record->directory < 0)
		cannot_write(record);
	record_set_pending(record, true);
	FOR_REVIEWS (review, session)
		saved = saved && save_ledger(record, review->stage);
	if (!saved || !begin_log(record)) {
		int cause = errno;

		record_remove(record);
		errno = cause;
		cannot_write(record);
	}
}

struct step *record_add_step(struct record *record, enum step_kind kind, struct stage *stage,
			     const char *path)
{
	struct step *step = allocate(1, sizeof(*step));

	if (record->count == record->capacity) {
		record->capacity = 2 * record->capacity + 16;
		/* NOLINTNEXTLINE: failure ends the process */
		record->steps =
			reallocarray(record->steps, record->capacity, sizeof(struct step *));
		if (!record->steps)
			die("out of memory");
	}
	*step = (struct step){ kind,
			       record->count,
			       stage,
			       format("%s", path),
			       .before = NOT_KNOWN,
			       .after = NOT_KNOWN };
	record->steps[record->count++] = step;
	return step;
}

bool record_log(struct record *record, const struct step *step)
{
	AUTO_FREE char *line =
		format("%zu %c %s %u %ju %jd %ld %u %s %s %s", step->number, step->kind,
		       basename(step->stage->store), step->old.mode, (uintmax_t)step->old.inode,
		       (intmax_t)step->old.modified.tv_sec, step->old.modified.tv_nsec,
		       step->new_mode, step->before.text, step->after.text, step->path);

	return record_append(record->log, line) ||
	       record_fail(record, step->stage, step->path, NULL);
}

static struct stage *stage_named(struct workspace *workspace, const char *name)
{
	for (size_t i = 0; i < workspace->count; i++)
		if (strcmp(basename(workspace->stages[i].store), name) == 0)
			return &workspace->stages[i];
	return NULL;
}

static bool parse_step(struct record *record, struct workspace *workspace, char *line)
{
	enum { NUMBER, KIND, STAGE, MODE, INODE, SECONDS, NANOSECONDS, NEW, BEFORE, AFTER, FIELDS };
	const char *field[FIELDS];
	struct stage *stage;
	struct step *step;
	size_t number;

	for (size_t i = 0; i < FIELDS; i++)
		field[i] = strsep(&line, " ");
	if (!line || !(stage = stage_named(workspace, field[STAGE])) ||
	    (number = strtoul(field[NUMBER], NULL, 10)) > record->count)
		return false;
	step = number < record->count
		       ? record->steps[number]
		       : record_add_step(record, (enum step_kind) * field[KIND], stage, line);
	step->old.mode = (mode_t)strtoul(field[MODE], NULL, 10);
	step->old.inode = strtoull(field[INODE], NULL, 10);
	step->old.modified.tv_sec = strtoll(field[SECONDS], NULL, 10);
	step->old.modified.tv_nsec = strtol(field[NANOSECONDS], NULL, 10);
	step->new_mode = (mode_t)strtoul(field[NEW], NULL, 10);
	snprintf(step->before.text, sizeof(step->before.text), "%s", field[BEFORE]);
	snprintf(step->after.text, sizeof(step->after.text), "%s", field[AFTER]);
	return true;
}

static bool parse_head(struct record *record, char *line)
{
	const char *action = strsep(&line, " "), *token = strsep(&line, " ");

	if (!line)
		return false;
	record->action = format("%s", action);
	record->token = format("%s", token);
	record->target = format("%s", line);
	return true;
}

/* A line without its NUL was cut short, and its step was never taken. */
static void read_log(struct record *record, struct workspace *workspace)
{
	AUTO_BYTES struct bytes log = { 0 };
	char *line, *end;

	if (!content_read(record->directory, "log", S_IFREG, SIZE_MAX, &log)) {
		if (errno == ENOENT || record->directory < 0)
			return;
		die("cannot read %s/log: %m; check that disk", record->path);
	}
	for (line = (char *)log.data;
	     (end = memchr(line, '\0', log.length - (size_t)(line - log.data))); line = end + 1)
		if (record->action ? !parse_step(record, workspace, line)
				   : !parse_head(record, line))
			die("%s/log is damaged; look through that directory, then remove it",
			    record->path);
}

bool record_open(struct record *record, struct session *session, bool pending)
{
	const char *workspace = session->workspace.path;
	AUTO_FREE char *link = format("%s/" RECORD_PENDING, workspace);
	unsigned long last = pending ? 0 : last_number(workspace, true);
	AUTO_FREE char *name = last ? format("%lu", last) : link_read(AT_FDCWD, link);

	if (!name)
		return false;
	*record = (struct record){ .path = format("%s/undo/%s", workspace, name), .log = -1 };
	record->directory = open(record->path, DIRECTORY_FLAGS);
	read_log(record, &session->workspace);
	return true;
}

void record_retire(const struct record *record)
{
	if (record->directory >= 0 && unlinkat(record->directory, "log", 0) < 0 && errno != ENOENT)
		cannot_write(record);
	record_set_pending(record, false);
}

void record_remove(const struct record *record)
{
	record_retire(record);
	if (!tree_remove_all(AT_FDCWD, record->path))
		warning("cannot remove %s: %m; remove it yourself", record->path);
}

void record_close(struct record *record)
{
	for (size_t i = 0; i < record->count; i++) {
		free(record->steps[i]->path);
		free(record->steps[i]);
	}
	free(record->steps);
	free(record->path);
	free(record->action);
	free(record->target);
	free(record->token);
	free(record->failure);
	close_fd(&record->directory);
	close_fd(&record->log);
}

static const char *cure_for(int cause)
{
	if (cause == ENOSPC || cause == EDQUOT)
		return "make room, and try again";
	return cause == EINTR ? "try again" : "check that path, and try again";
}

bool record_fail(struct record *record, const struct stage *stage, const char *path,
		 const char *why)
{
	int cause = stop_requested ? EINTR : errno;
	AUTO_FREE char *shown = path_shown(record->target, stage, path);

	if (!record->failure && why)
		record->failure = format("%s: %s; try again", shown, why);
	else if (!record->failure)
		record->failure = format("%s: %s; %s", shown, strerror(cause), cure_for(cause));
	return false;
}

char *step_kept_path(const struct record *record, const struct step *step)
{
	return format("../../undo/%s/%zu", basename(record->path), step->number);
}

char *step_temporary_path(const struct record *record, const struct step *step)
{
	return format("%.*s.snug-%s-%zu", (int)(basename(step->path) - step->path), step->path,
		      record->token, step->number);
}
