#include "compiler/changes/git/run.h"

#include <signal.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "executor/lib/host/hostprog.h"
#include "executor/lib/util/json.h"

#define MAX_OUTPUT_BYTES ((size_t)1 << 30)
enum { MAX_FAILURE_BYTES = 600 };

/* An earlier sandbox may have written the host's config, so all that it could run is turned off. */
static const char *const settings[] = { "core.hooksPath=/dev/null", "core.fsmonitor=false",
					"core.quotePath=false" };

static char failure[MAX_FAILURE_BYTES];
static const struct git_place *starting;

const char *git_failure(void)
{
	return failure;
}

bool git_fail(const char *fmt, ...)
{
	char text[sizeof(failure)];
	va_list args;

	va_start(args, fmt);
	vsnprintf(text, sizeof(text), fmt, args);
	va_end(args);
	memcpy(failure, text, sizeof(failure));
	return false;
}

/* Of git's own variables, only those that say who the user is are kept. */
static void drop_git_variables(void)
{
	static const char *const kept[] = { "GIT_AUTHOR_", "GIT_COMMITTER_", "GIT_CONFIG_GLOBAL=",
					    "GIT_CONFIG_SYSTEM=", "GIT_CONFIG_NOSYSTEM=" };

	for (size_t at = 0; environ[at];) {
		AUTO_FREE char *name = format("%.*s", (int)strcspn(environ[at], "="), environ[at]);
		bool keep = strncmp(name, "GIT_", 4) != 0 || !strchr(environ[at], '=');

		for (size_t i = 0; i < ARRAY_LEN(kept); i++)
			keep = keep || strncmp(environ[at], kept[i], strlen(kept[i])) == 0;
		if (keep || unsetenv(name) < 0)
			at++;
	}
}

static void prepare_child(void)
{
	/* After TERM, git removes its lock files. */
	prctl(PR_SET_PDEATHSIG, SIGTERM);
	drop_git_variables();
	host_variable_set("LC_ALL", "C");
	/* In a partial clone, git would fetch a missing object. */
	host_variable_set("GIT_ALLOW_PROTOCOL", "none");
	if (starting->index)
		host_variable_set("GIT_INDEX_FILE", starting->index);
	if (starting->is_hosts)
		return;
	host_variable_set("GIT_CONFIG_GLOBAL", "/dev/null");
	host_variable_set("GIT_CONFIG_NOSYSTEM", "1");
}

static void add(json_t *words, const char *const more[])
{
	for (; *more; more++)
		append(words, json_string_nocheck(*more));
}

/* A recent git also finds hooks in the config. Each has a name, by which it can be turned off. */
static bool disable_configured_hooks(const struct git_place *place, json_t *words)
{
	AUTO_BYTES struct bytes keys = { 0 };
	const char *key;

	if (git_status(place, GIT_ARGS("config", "-z", "--name-only", "--get-regexp", "^hook\\."),
		       NO_INPUT, &keys) > 1)
		return false;
	for (size_t at = 0; (key = next_field(keys, &at, '\0'));) {
		AUTO_FREE char *off =
			format("%.*s.enabled=false", (int)(strrchr(key, '.') - key), key);

		if (strchr(key, '='))
			return git_fail("its config has the strange key %s; remove that", key);
		add(words, GIT_ARGS("-c", off));
	}
	return true;
}

static json_t *command_words(const struct git_place *place, const char *const args[])
{
	AUTO_FREE char *snugx = installed_path("bin/snugx"), *found = host_program_find("git");
	AUTO_FREE char *git = found ? realpath(found, NULL) : NULL;
	json_auto_t *words = json_array();

	if (!git) {
		git_fail("git is not on PATH, outside of what a sandbox could write; install it");
		return NULL;
	}
	if (place->plan)
		add(words,
		    GIT_ARGS(snugx, "--for=changes", "-C", place->target, place->plan, "--"));
	add(words, GIT_ARGS(place->plan ? git : found, "--no-replace-objects"));
	add(words, GIT_ARGS("--git-dir", place->directory));
	if (place->work_tree)
		add(words, GIT_ARGS("-C", place->work_tree, "--work-tree", place->work_tree));
	for (size_t i = 0; i < ARRAY_LEN(settings); i++)
		add(words, GIT_ARGS("-c", settings[i]));
	if (place->is_hosts && strcmp(args[0], "config") != 0 &&
	    !disable_configured_hooks(place, words))
		return NULL;
	add(words, args);
	return json_incref(words);
}

static void note_errors(const char *command, int status, int errors)
{
	char said[MAX_FAILURE_BYTES] = "";
	ssize_t length = pread(errors, said, sizeof(said) - 1, 0);

	while (length > 0 && said[length - 1] == '\n')
		said[--length] = '\0';
	for (char *newline; (newline = strchr(said, '\n'));)
		*newline = ' ';
	if (*said)
		git_fail("git %s says: %s", command, said);
	else
		git_fail("git %s ended with status %d", command, status);
}

int git_stream(const struct git_place *place, const char *const args[], int input, int output)
{
	json_auto_t *words = command_words(place, args);
	AUTO_FREE const char **argv = allocate(json_array_size(words) + 1, sizeof(*argv));
	AUTO_CLOSE int errors = memory_file(NO_INPUT);
	int status;
	pid_t pid;

	if (!words)
		return EXIT_NOT_FOUND;
	for (size_t i = 0; i < json_array_size(words); i++)
		argv[i] = json_string_value(json_array_get(words, i));
	starting = place;
	pid = host_program_start_after(prepare_child, argv, (const int[]){ input, output, errors });
	starting = NULL;
	status = pid < 0 ? EXIT_NOT_FOUND : host_program_wait(pid);
	if (status != 0)
		note_errors(args[0], status, errors);
	return status;
}

int git_status(const struct git_place *place, const char *const args[], struct bytes input,
	       struct bytes *output)
{
	AUTO_CLOSE int in = memory_file(input), out = memory_file(NO_INPUT);
	int status = git_stream(place, args, in, out);

	if (!output)
		return status;
	*output = (struct bytes){ 0 };
	if (lseek(out, 0, SEEK_SET) == 0)
		output->data = read_all(out, MAX_OUTPUT_BYTES, &output->length);
	if (output->data)
		return status;
	git_fail("cannot take the output of git %s: %m", args[0]);
	return EXIT_REFUSED;
}

bool git_run(const struct git_place *place, const char *const args[], struct bytes input,
	     struct bytes *output)
{
	return git_status(place, args, input, output) == 0;
}

char *git_line(const struct git_place *place, const char *const args[], struct bytes input)
{
	AUTO_BYTES struct bytes output = { 0 };

	if (!git_run(place, args, input, &output))
		return NULL;
	return format("%.*s", (int)strcspn(output.data, "\n"), output.data);
}

int memory_file(struct bytes content)
{
	int fd = memfd_create("git", MFD_CLOEXEC);

	if (fd < 0 || !write_all(fd, content.data, content.length) || lseek(fd, 0, SEEK_SET) < 0)
		die("cannot make a memory file: %m");
	return fd;
}

char *next_field(struct bytes text, size_t *at, char separator)
{
	char *start, *end;

	if (*at >= text.length)
		return NULL;
	start = (char *)text.data + *at;
	end = memchr(start, separator, text.length - *at);
	*at = end ? (size_t)(end + 1 - text.data) : text.length;
	if (end)
		*end = '\0';
	return start;
}

void draft_open(struct draft *draft)
{
	draft->file = open_memstream(&draft->data, &draft->length);
	if (!draft->file)
		die("out of memory");
}

struct bytes draft_bytes(struct draft *draft)
{
	if (fflush(draft->file) != 0)
		die("out of memory");
	return (struct bytes){ draft->data, draft->length };
}

void draft_close(struct draft *draft)
{
	if (draft->file)
		fclose(draft->file);
	free(draft->data);
}
