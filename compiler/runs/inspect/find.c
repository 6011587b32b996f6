/* Finds a record among thousands, and reads only those that could be the one. */
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "compiler/runs/choose.h"
#include "compiler/runs/inspect/inspect.h"
#include "executor/lib/plan/variables.h"
#include "executor/lib/runs/list.h"
#include "executor/lib/runs/record.h"
#include "executor/lib/util/entries.h"

/* A file's time may be coarser than an event's. */
#define SLACK_SECONDS 2

struct file {
	const char *id;
	time_t written;
};

struct search {
	const json_t *variables;
	const char *here, *word;
	json_t *runs;		    /* those read so far */
	json_t *best;		    /* the latest of them that is exactly what is asked for */
	const struct file *damaged; /* the first whose launch could not be read */
};

static int latest_first(const void *left, const void *right)
{
	const struct file *a = left, *b = right;

	return (a->written < b->written) - (a->written > b->written);
}

/* A NULL id ends them. The ids are borrowed from `names`. */
static struct file *files_by_time(int directory, json_t *names)
{
	struct file *files = allocate(json_object_size(names) + 1, sizeof(*files));
	struct stat status;
	size_t count = 0;
	const char *id;
	json_t *unused;

	json_object_foreach (names, id, unused)
		if (is_run_id(id) && fstatat(directory, id, &status, 0) == 0 && status.st_size > 0)
			files[count++] = (struct file){ id, status.st_mtime };
	qsort(files, count, sizeof(*files), latest_first);
	return files;
}

static bool is_later_run(const json_t *run, const json_t *other)
{
	return !other || number(run, "time") > number(other, "time");
}

/* No run began after its record was last written. */
static bool may_be_later(const struct file *file, const json_t *run)
{
	return !run || file->written >= number(run, "time") / 1000 - SLACK_SECONDS;
}

static void consider(struct search *search, const struct file *file)
{
	AUTO_CLOSE int record = record_of_run(search->variables, file->id);
	json_auto_t *run = run_summary(record);

	if (!run && record >= 0 && !search->damaged)
		search->damaged = file;
	if (!run || member(run, "for"))
		return;
	json_object_set_new(run, "id", json_string(file->id));
	json_array_append(search->runs, run);
	if (path_within(search->here, text(run, "target")) &&
	    path_within(text(run, "target"), variable(search->variables, "target")) &&
	    (!search->word || text_is(run, "name", search->word)) &&
	    is_later_run(run, search->best))
		search->best = run;
}

/* Such as a run of the project above this directory, or one with that name in another. */
static void settle_for_nearest(struct search *search)
{
	json_auto_t *found =
		runs_matching(search->runs, search->word, variable(search->variables, "target"));
	json_t *run;

	FOR_EACH (run, found)
		if ((!search->word || text_is(run, "name", search->word)) &&
		    is_later_run(run, search->best))
			search->best = run;
}

/* By the files' names, so that it also finds a record whose launch is damaged. */
static char *by_start_of_id(const struct file *files, const char *word)
{
	const char *found = NULL;

	for (; strlen(word) >= SHORTEST_ID && files->id; files++) {
		if (strncmp(files->id, word, strlen(word)) != 0)
			continue;
		if (found)
			die("%s could be %s or %s; give more of the id", word, found, files->id);
		found = files->id;
	}
	if (!found)
		die("no record has the name or id %s; `snugc ps -a` lists those that are kept",
		    word);
	return format("%s", found);
}

char *record_find(const json_t *variables, const char *here, const char *word)
{
	AUTO_FREE char *path = expand(variables, RUN_RECORDS);
	AUTO_CLOSE int directory = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	json_auto_t *names = directory_entries(directory), *runs = json_array();
	struct search search = { variables, here, word, .runs = runs };
	AUTO_FREE struct file *files = NULL;

	if (word && is_run_id(word) && member(names, word))
		return format("%s", word);
	files = files_by_time(directory, names);
	for (const struct file *file = files; file->id && may_be_later(file, search.best); file++)
		consider(&search, file);
	if (!search.best)
		settle_for_nearest(&search);
	if (!search.best && word)
		return by_start_of_id(files, word);
	if (search.damaged && may_be_later(search.damaged, search.best))
		warning("a damaged record may be the one that you mean; see `snugc inspect %s`",
			search.damaged->id);
	if (!search.best)
		die("no run in %s has a record; `snugc ps -a` lists those of other projects, and "
		    "`snugc config` shows for how many days they are kept",
		    variable(variables, "target"));
	return format("%s", text(search.best, "id"));
}
