#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "executor/lib/host/executable.h"
#include "executor/lib/host/hostenv.h"
#include "executor/lib/host/hostfile.h"
#include "executor/lib/host/hostprog.h"
#include "executor/lib/host/shim.h"
#include "executor/lib/util/json.h"

#define MAX_OUTPUT ((size_t)64 << 20)
#define WORD_SEPARATORS " \t\n;&|()<>`'\"="
#define MAX_FIRST_LINE 256 /* the kernel reads no more of a script */

static json_t *own_variables; /* the set of those that host_variable_set has set */

/* The places that are writable besides those on the writable list. */
static json_t *writable_places(void)
{
	static json_t *places;

	if (!places)
		places = json_array();
	return places;
}

void host_path_restrict(json_t *writable)
{
	if (writable && json_array_extend(writable_places(), writable) < 0)
		die("out of memory");
}

bool host_path_is_sandboxs(const char *path)
{
	return path[0] != '/' || path_passes_through(writable_places(), path);
}

char *host_text_writable_path(const char *text)
{
	return text_writable_path(writable_places(), text);
}

static char *copy_path(void)
{
	const char *path = getenv("PATH");

	return format("%s", path ? path : "/usr/local/bin:/usr/bin:/bin");
}

static void set_variable(const char *name, const char *value)
{
	if (setenv(name, value, 1) < 0)
		die("out of memory");
}

void host_variable_set(const char *name, const char *value)
{
	if (!own_variables)
		own_variables = json_object();
	set_add(own_variables, name);
	set_variable(name, value);
}

json_t *host_variables_withheld(void)
{
	json_auto_t *suspects = environment_leading_to_writable(writable_places());
	json_t *withheld = json_array(), *suspect;

	FOR_EACH (suspect, suspects) {
		const char *name = json_string_value(suspect);

		/* PATH loses single entries. Without HOME, a program finds the home by itself. */
		if (strcmp(name, "PATH") != 0 && strcmp(name, "HOME") != 0 &&
		    !member(own_variables, name))
			append(withheld, json_incref(suspect));
	}
	return withheld;
}

/* In `sh -c "less | cat"`, any word may be a program, and ~/.local/bin/less a link to a project. */
static char *named_program_of_sandbox(const char *directory, const char *const arguments[])
{
	for (; *arguments; arguments++) {
		AUTO_FREE char *words = format("%s", *arguments);
		char *rest = words;

		for (const char *word; (word = strsep(&rest, WORD_SEPARATORS));) {
			AUTO_FREE char *path = format("%s/%s", directory, word);

			if (!strchr(word, '/') && is_program(path) && host_path_is_sandboxs(path))
				return format("%s", path);
		}
	}
	return NULL;
}

static void clean_path_for(const char *const arguments[])
{
	AUTO_FREE char *entries = copy_path();
	AUTO_FREE char *kept = allocate(strlen(entries) + 1, 1);
	char *rest = entries;
	char *end = kept;

	for (const char *entry; (entry = strsep(&rest, ":"));) {
		AUTO_FREE char *named = named_program_of_sandbox(entry, arguments);

		if (!named && !host_path_is_sandboxs(entry) && !is_shims_directory(entry))
			end = stpcpy(end == kept ? end : stpcpy(end, ":"), entry);
	}
	/* An empty PATH would mean the current directory. */
	set_variable("PATH", *kept ? kept : "/nonexistent");
}

void host_path_clean(void)
{
	clean_path_for((const char *[]){ NULL });
}

/* git's config can name any file to append a trace to, and many programs run git. */
static void switch_off_git_traces(void)
{
	set_variable("GIT_TRACE2", "0");
	set_variable("GIT_TRACE2_EVENT", "0");
	set_variable("GIT_TRACE2_PERF", "0");
}

static void clean_environment_for(const char *const arguments[])
{
	json_auto_t *withheld = host_variables_withheld();
	json_t *name;

	FOR_EACH (name, withheld)
		unsetenv(json_string_value(name));
	switch_off_git_traces();
	clean_path_for(arguments);
}

static char *search_path(const char *name, bool (*fits)(const char *path))
{
	AUTO_FREE char *entries = copy_path();
	char *rest = entries;

	if (strchr(name, '/'))
		return fits(name) ? format("%s", name) : NULL;
	for (const char *entry; (entry = strsep(&rest, ":"));) {
		char *path = format("%s/%s", entry, name);

		if (entry[0] == '/' && fits(path))
			return path;
		free(path);
	}
	return NULL;
}

/* What a host program finds on its own PATH, which has lost whole entries only. */
static bool is_on_clean_path(const char *path)
{
	AUTO_FREE char *directory = format("%.*s", (int)(basename(path) - path), path);

	return is_program(path) && !host_path_is_sandboxs(directory);
}

/* `line` is "/usr/bin/env python3", and ~/.local/bin/python3 may be a link into a project. */
static bool env_finds_writable(char *line)
{
	char *rest;
	const char *word = strtok_r(line, " \t", &rest);

	if (!word || strcmp(basename(word), "env") != 0)
		return false;
	while ((word = strtok_r(NULL, " \t", &rest))) {
		AUTO_FREE char *found = search_path(word, is_on_clean_path);

		if (found && host_path_is_sandboxs(found))
			return true;
	}
	return false;
}

/* A script in ~/.local/bin may name the Python of a project's virtual environment. */
static bool has_writable_interpreter(const char *program)
{
	AUTO_CLOSE int fd = open(program, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
	char line[MAX_FIRST_LINE + 1] = "";
	AUTO_FREE char *path = NULL;

	if (read(fd, line, MAX_FIRST_LINE) < 2 || strncmp(line, "#!", 2) != 0)
		return false;
	line[strcspn(line, "\n")] = '\0';
	path = host_text_writable_path(line + 2);
	return path || env_finds_writable(line + 2);
}

/* snug's programs trust one another, wherever they were installed. */
static bool is_snugs_own(const char *path)
{
	bool has_name =
		strcmp(basename(path), "snugx") == 0 || strcmp(basename(path), "snugc") == 0;
	AUTO_FREE char *prefix = has_name ? installed_path("") : NULL;

	return prefix && strncmp(path, prefix, strlen(prefix)) == 0;
}

static bool is_host_program(const char *path)
{
	if (!is_program(path))
		return false;
	return is_snugs_own(path) ||
	       (!host_path_is_sandboxs(path) && !has_writable_interpreter(path));
}

char *host_program_find(const char *name)
{
	return search_path(name, is_host_program);
}

char *host_program_refusal(const char *name)
{
	AUTO_FREE char *first = search_path(name, is_program);

	if (!first || first[0] != '/' || is_host_program(first))
		return NULL;
	return format("%s is not used: %s", first, path_refusal());
}

char *host_arguments_refusal(const char *const arguments[])
{
	AUTO_FREE char *entries = copy_path();
	char *rest = entries;

	for (const char *entry; (entry = strsep(&rest, ":"));) {
		AUTO_FREE char *named =
			entry[0] == '/' ? named_program_of_sandbox(entry, arguments) : NULL;

		if (named)
			return format("%s was left off its PATH, as %s is there and %s", entry,
				      basename(named), path_refusal());
	}
	return NULL;
}

static bool take_streams(const int streams[3])
{
	int null = open("/dev/null", O_RDWR | O_CLOEXEC);
	int copies[3];

	for (int i = 0; i < 3; i++)
		copies[i] = fcntl(streams[i] < 0 ? null : streams[i], F_DUPFD_CLOEXEC, 3);
	for (int i = 0; i < 3; i++)
		if (dup2(copies[i], i) < 0)
			return false;
	return close_range(3, ~0U, 0) == 0;
}

pid_t host_program_start_after(void (*prepare)(void), const char *const argv[],
			       const int streams[3])
{
	AUTO_FREE char *path = host_program_find(argv[0]);
	pid_t parent = getpid();
	sigset_t none;
	pid_t pid;

	if (!path)
		return -1;
	pid = fork();
	if (pid < 0)
		die("cannot start %s: %m", path);
	if (pid > 0)
		return pid;
	if (prctl(PR_SET_PDEATHSIG, SIGKILL) < 0 || getppid() != parent)
		_exit(EXIT_REFUSED);
	if (!is_snugs_own(path))
		clean_environment_for(argv + 1);
	sigemptyset(&none);
	signal(SIGPIPE, SIG_DFL);
	if (sigprocmask(SIG_SETMASK, &none, NULL) == 0 && chdir("/") == 0 &&
	    take_streams(streams)) {
		if (prepare)
			prepare();
		execv(path, (char *const *)argv);
	}
	warning("cannot run %s: %m", path);
	_exit(EXIT_NOT_EXECUTABLE);
}

pid_t host_program_start(const char *const argv[], const int streams[3])
{
	return host_program_start_after(NULL, argv, streams);
}

int host_program_wait(pid_t pid)
{
	int status;

	if (TEMP_FAILURE_RETRY(waitpid(pid, &status, 0)) < 0)
		die("cannot wait for a program: %m");
	return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

static int memory_stream(const char *text)
{
	int fd = memfd_create("stream", MFD_CLOEXEC);

	if (fd < 0 || !write_all(fd, text, strlen(text)) || lseek(fd, 0, SEEK_SET) < 0)
		die("cannot make a memory file: %m");
	return fd;
}

static char *read_back(int fd, const char *program, size_t *length)
{
	char *text = lseek(fd, 0, SEEK_SET) < 0 ? NULL : read_all(fd, MAX_OUTPUT, length);

	if (!text)
		die("cannot take the output of %s: %m", program);
	return text;
}

struct host_result host_program_run(const char *const argv[], const char *input)
{
	AUTO_CLOSE int in = memory_stream(input ? input : "");
	AUTO_CLOSE int out = memory_stream("");
	AUTO_CLOSE int errors = memory_stream("");
	pid_t pid = host_program_start(argv, (const int[]){ in, out, errors });
	struct host_result result = { .status = pid < 0 ? EXIT_NOT_FOUND : host_program_wait(pid) };
	size_t ignored;

	result.output = read_back(out, argv[0], &result.length);
	result.errors = read_back(errors, argv[0], &ignored);
	return result;
}
