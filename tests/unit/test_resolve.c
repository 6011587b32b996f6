/* How snugx turns a plan's mounts into those that it makes, on a host made of real files. */
#include <sys/wait.h>

#include "executor/snugx/snugx.h"
#include "tests/unit/unit.h"

#define MOUNT(kind, at) "{\"kind\": \"" kind "\", \"at\": \"" at "\"}"

static char *home;

/* A home with a project, and beside it a directory that only its mode makes the system's. */
static void make_host(void)
{
	AUTO_FREE char *made = format("%s/XXXXXX", getenv("TMPDIR") ? getenv("TMPDIR") : "/tmp");

	CU_ASSERT_PTR_NOT_NULL_FATAL(mkdtemp(made));
	free(home);
	home = realpath(made, NULL);
	CU_ASSERT_FATAL(chdir(home) == 0 && setenv("HOME", home, 1) == 0);
	CU_ASSERT_FATAL(unsetenv("XDG_STATE_HOME") == 0);
	CU_ASSERT_FATAL(make_directories("project/ci/plans") && make_directories("elsewhere"));
}

static void print_mount(FILE *out, const struct mount *m)
{
	const char *rest = path_within(m->at, home);

	fprintf(out, "%s %s%s\n", m->alias ? "alias" : mount_kind_names[m->kind], rest ? "~" : "",
		rest ? rest : m->at);
}

_Noreturn static void resolve_into(int fd, const char *mounts, const char *plan_file)
{
	const char *plan = format("{\"private\": [\"{state}\"], \"mounts\": [%s]}", mounts);
	struct run run = { .plan = json_loads(plan, 0, NULL), .variables = user_variables() };
	FILE *out = fdopen(fd, "w");

	dup2(fd, STDERR_FILENO);
	run.plan_file = plan_file ? format("%s/%s", home, plan_file) : NULL;
	run.links = (struct link_rule){ home, json_object(), NULL };
	bind_target(run.variables, format("%s/project", home));
	box_resolve(&run, run.plan);
	for (size_t i = 0; i < run.box.count; i++)
		print_mount(out, &run.box.mounts[i]);
	_exit(fclose(out));
}

/* One line for each mount, or snugx's refusal. A refusal ends the process, so a child does it. */
static char *resolved(const char *mounts, const char *plan_file)
{
	size_t length;
	char *lines;
	int ends[2];
	pid_t child;

	CU_ASSERT_FATAL(pipe(ends) == 0);
	child = fork();
	if (child == 0)
		resolve_into(ends[1], mounts, plan_file);
	close(ends[1]);
	lines = read_all(ends[0], 1 << 20, &length);
	close(ends[0]);
	CU_ASSERT_FATAL(waitpid(child, NULL, 0) == child && lines);
	return lines;
}

static void expect(const char *mounts, const char *plan_file, const char *expected)
{
	AUTO_FREE char *lines = resolved(mounts, plan_file);

	if (strcmp(lines, expected) != 0)
		printf("# got:\n%s", lines);
	CU_ASSERT_STRING_EQUAL(lines, expected);
}

static void expect_refusal(const char *mounts, const char *cause)
{
	AUTO_FREE char *lines = resolved(mounts, NULL);

	CU_ASSERT_PTR_NOT_NULL(strstr(lines, cause));
}

TEST(a_directory_comes_before_what_lies_in_it)
{
	make_host();
	expect(MOUNT("ro", "{target}/a/b") "," MOUNT("rw", "{target}") "," MOUNT("tmpfs", "{home}"),
	       NULL, "tmpfs ~\nrw ~/project\nro ~/project/a/b\n");
}

TEST(restrictions_lie_on_a_grant_in_their_order_and_once)
{
	make_host();
	expect(MOUNT("hide", "{target}") "," MOUNT("protect", "{target}") "," MOUNT(
		       "hide", "{home}/project") "," MOUNT("pin", "{target}") "," MOUNT("rw",
											"{target}"),
	       NULL, "rw ~/project\nprotect ~/project\nhide ~/project\n");
}

TEST(one_grant_under_two_names_is_made_once_and_two_kinds_are_refused)
{
	make_host();
	expect(MOUNT("rw", "{target}") "," MOUNT("rw", "{home}/project"), NULL, "rw ~/project\n");
	expect_refusal(MOUNT("rw", "{target}") "," MOUNT("ro", "{home}/project"), "meet at");
}

TEST(snugs_state_is_hidden_under_a_grant_and_its_parents_are_pinned_if_writable)
{
	make_host();
	expect(MOUNT("ro", "{home}"), NULL, "ro ~\nhide ~/.local/state/snug\n");
	expect(MOUNT("rw", "{home}"), NULL,
	       "rw ~\npin ~/.local\npin ~/.local/state\nhide ~/.local/state/snug\n");
	expect_refusal(MOUNT("ro", "{state}/x"), "snug's own keys or state");
}

TEST(the_running_plan_is_protected_and_its_parents_are_pinned)
{
	make_host();
	expect(MOUNT("rw", "{target}"), "elsewhere/plan.json", "rw ~/project\n");
	expect(MOUNT("rw", "{target}"), "project/ci/plans/plan.json",
	       "rw ~/project\npin ~/project/ci\npin ~/project/ci/plans\n"
	       "protect ~/project/ci/plans/plan.json\n");
}

TEST(a_grant_behind_a_link_that_a_sandbox_could_plant_is_refused)
{
	make_host();
	expect(MOUNT("ro", "{target}/link"), NULL, "ro ~/project/link\n");
	CU_ASSERT_FATAL(symlink("../elsewhere", "project/link") == 0);
	expect_refusal(MOUNT("ro", "{target}/link"), "could have planted");
}

/* /proc/self is a link that only the system can have made, on every host. */
TEST(a_grant_behind_the_systems_link_stands_at_its_end_with_its_restrictions)
{
	AUTO_FREE char *lines = NULL;
	int grant = 0, hidden = -1, end = 0;

	make_host();
	lines = resolved(MOUNT("ro", "/proc/self") "," MOUNT("hide", "/proc/self/environ"), NULL);
	/* NOLINTNEXTLINE(cert-err34-c): the numbers are the kernel's */
	sscanf(lines,
	       "ro /proc/%d hide /proc/%d/environ alias /proc/self hide /proc/self/environ %n",
	       &grant, &hidden, &end);
	CU_ASSERT(grant == hidden && (size_t)end == strlen(lines));
}
