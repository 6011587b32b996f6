/* Real sandboxes, started only to see whether they start. */
#include <fcntl.h>
#include <ftw.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "compiler/doctor/checks.h"
#include "compiler/host/target.h"
#include "compiler/lower/compile.h"
#include "compiler/lower/lower.h"
#include "compiler/profile/load.h"
#include "compiler/profile/resolve.h"
#include "compiler/sign/sign.h"
#include "executor/lib/host/hostprog.h"
#include "executor/lib/plan/services.h"
#include "executor/lib/plan/variables.h"
#include "executor/lib/util/json.h"

#define MAX_MESSAGES ((size_t)1 << 20)

const char *scratch_make(void)
{
	const char *places[] = { getenv("TMPDIR"), "/tmp" };

	for (size_t i = 0; i < ARRAY_LEN(places); i++) {
		AUTO_FREE char *name = format("%s/snug-XXXXXX", places[i] ? places[i] : "");

		if (places[i] && places[i][0] == '/' && mkdtemp(name))
			return realpath(name, NULL);
	}
	die("cannot make a temporary directory: %m; set TMPDIR to one that you can write");
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
	(void)status, (void)type, (void)walk;
	return remove(path);
}

void scratch_remove(const char *directory)
{
	if (nftw(directory, remove_entry, 16, FTW_DEPTH | FTW_PHYS) != 0)
		warning("cannot remove %s: %m; remove it yourself", directory);
}

static json_t *compile_alone(const char *scratch, const char *target, const char *lines)
{
	static struct compiler c;
	const char *text = format("[profile.trial]\n%s\n", lines);

	setenv("HOME", scratch, 1);
	unsetenv("XDG_CONFIG_HOME");
	unsetenv("XDG_STATE_HOME");
	unsetenv("XDG_DATA_HOME");
	c.request =
		(struct request){ json_pack("[s]", "trial"), .directory = target, .quiet = true };
	c.variables = user_variables();
	c.profile_files = json_array();
	target_bind(&c);
	assume_preferences(&c);
	load_text(&c, "trial", text, strlen(text));
	resolve(&c);
	if (!c.errors)
		lower(&c);
	if (c.errors)
		_exit(EXIT_POLICY);
	return c.plan;
}

/* Usually pasta comes up beside the command, and a trial's would end too soon to tell. */
static void wait_for_pasta(json_t *plan)
{
	json_t *pasta = plan_service(plan, "pasta");

	if (pasta && !member(pasta, "config"))
		json_object_set_new(pasta, "config", json_pack("{sb}", "before_command", true));
}

_Noreturn static void become_sandbox(const char *scratch, const char *lines, const char *script,
				     int messages)
{
	const char *target = format("%s/project", scratch);
	char *command[] = { "/bin/sh", "-c", (char *)script, NULL };
	int null = open("/dev/null", O_RDWR | O_CLOEXEC);
	json_t *plan;

	if (dup2(messages, STDERR_FILENO) < 0 || dup2(null, STDIN_FILENO) < 0 ||
	    dup2(null, STDOUT_FILENO) < 0 || setsid() < 0 || prctl(PR_SET_PDEATHSIG, SIGKILL) < 0 ||
	    !make_directories(target))
		die("cannot prepare a trial: %m");
	plan = lines ? compile_alone(scratch, target, lines)
		     : compile(&(struct request){ .directory = target, .quiet = true });
	wait_for_pasta(plan);
	plan_sign(plan, NULL);
	plan_run_for("doctor", plan, NULL, command);
}

/* The advice that follows the cause is usually to run the doctor. */
static const char *first_cause(int messages, int status)
{
	size_t length = 0;
	char *text =
		lseek(messages, 0, SEEK_SET) < 0 ? NULL : read_all(messages, MAX_MESSAGES, &length);
	char *advice;

	if (!text || !length)
		return format("it ended with status %d", status);
	text[strcspn(text, "\n")] = '\0';
	advice = strstr(text, "; run `snugc doctor`");
	if (advice)
		*advice = '\0';
	return text;
}

const char *trial_of(const char *lines, const char *script)
{
	AUTO_CLOSE int messages = memfd_create("messages", MFD_CLOEXEC);
	const char *scratch = scratch_make();
	pid_t pid = messages < 0 ? -1 : fork();
	int status;

	if (pid == 0)
		become_sandbox(scratch, lines, script, messages);
	status = pid < 0 ? -1 : host_program_wait(pid);
	scratch_remove(scratch);
	if (pid < 0)
		return "no process could be started";
	return status ? first_cause(messages, status) : NULL;
}

const char *trial(const char *lines)
{
	return trial_of(lines, ":");
}

const char *trial_base(void)
{
	static const char *base;
	static bool tried;

	if (!tried)
		base = !trial("") ? "" : !trial(HOST_PROC) ? HOST_PROC : NULL;
	tried = true;
	return base;
}
