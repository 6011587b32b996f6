/*
 * snugc selftest: runs libexec/snug/selftest as a sandbox's command, and prints what it measured.
 * The program goes in as a descriptor, so the sandbox is exactly the plan's.
 */
#include <arpa/inet.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include "compiler/cli/cli.h"
#include "compiler/doctor/checks.h"
#include "compiler/host/project.h"
#include "compiler/lower/compile.h"
#include "compiler/report/output.h"
#include "compiler/report/report.h"
#include "compiler/sign/sign.h"
#include "executor/lib/host/hostprog.h"
#include "executor/lib/plan/plan.h"
#include "executor/lib/plan/variables.h"

#define TEXT_COLUMN 21
/* Above those that a plan may hand to its command. */
#define HIGH_FD 200

static void add(json_t *measurements, const char *verdict, const char *text)
{
	json_array_append_new(measurements, json_pack("{ss ss so}", "layer", "signature", "verdict",
						      verdict, "text", output_string(text)));
}

/* With the target, as a signer may be trusted only for some, and admit_probe changes the signer. */
static struct host_result verify(json_t *plan)
{
	AUTO_FREE char *here = getcwd(NULL, 0);
	const char *pinned = variable(json_object_get(plan, "pinned"), "target");

	if (!pinned && !here)
		die("cannot tell the current directory: %m; change to the project's");
	return plan_verify_for(plan, pinned ? pinned : here);
}

static void measure_signature(json_t *plan, json_t *measurements)
{
	struct host_result result = verify(plan);
	json_t *altered = json_copy(plan);
	char *rest = result.output;
	bool refused;

	if (result.status != 0)
		die("%.*s", (int)strcspn(result.errors, "\n"),
		    *result.errors ? result.errors : "cannot run snugx; install snug again");
	for (const char *line; (line = strsep(&rest, "\n")) && *line;)
		add(measurements, "ok", line);
	json_object_set_new(altered, "hostname", json_string("altered"));
	refused = verify(altered).status == EXIT_REFUSED;
	add(measurements, refused ? "ok" : "failed",
	    refused ? "an altered copy is refused" : "an altered copy is accepted");
}

/* A plan that chooses its commands would refuse the probe. The copy never leaves memory. */
static void admit_probe(json_t *plan)
{
	json_t *services = json_object_get(plan, "services");
	bool changed = json_object_del(plan, "command") == 0;

	for (size_t i = json_array_size(services); i-- > 0;)
		if (strcmp(variable(json_array_get(services, i), "helper"), "commands") == 0)
			changed |= json_array_remove(services, i) == 0;
	if (!changed)
		return;
	json_object_del(plan, "signature");
	plan_sign(plan, NULL);
}

/* Bound with no name, a socket gets a free port or a free abstract name. */
static bool listen_at(void *address, socklen_t given, socklen_t room)
{
	struct sockaddr *any = address;
	int fd = socket(any->sa_family, SOCK_STREAM | SOCK_CLOEXEC, 0);

	return fd >= 0 && bind(fd, any, given) == 0 && listen(fd, 1) == 0 &&
	       getsockname(fd, any, &room) == 0;
}

static int inheritable(int fd, const char *what)
{
	int copy = fd < 0 ? -1 : fcntl(fd, F_DUPFD, HIGH_FD);

	if (copy < 0)
		die("cannot open %s: %m; install snug again, or raise `ulimit -n`", what);
	close(fd);
	return copy;
}

/* What the probe compares itself with, and the baits that it should not reach. */
static char *describe_host(const json_t *plan)
{
	static const char *const kinds[] = { "user", "mnt", "pid", "ipc", "uts", "cgroup", "net" };
	struct sockaddr_in loopback = { .sin_family = AF_INET,
					.sin_addr.s_addr = htonl(INADDR_LOOPBACK) };
	struct sockaddr_un abstract = { .sun_family = AF_UNIX };
	json_t *namespaces = json_object();
	struct stat status;

	for (size_t i = 0; i < ARRAY_LEN(kinds); i++) {
		AUTO_FREE char *path = format("/proc/self/ns/%s", kinds[i]);

		if (stat(path, &status) < 0)
			die("cannot examine %s: %m; run `snugc doctor`", path);
		json_object_set_new(namespaces, kinds[i], json_integer((json_int_t)status.st_ino));
	}
	if (!listen_at(&abstract, sizeof(sa_family_t), sizeof(abstract) - 1))
		die("cannot make a socket: %m; check `ulimit -n`");
	/* Where loopback is down, the port stays 0 and is not tried. */
	listen_at(&loopback, sizeof(loopback), sizeof(loopback));
	return json_dumps(
		json_pack("{so sI so si ss si}", "variables",
			  variables_for_target(variable(json_object_get(plan, "pinned"), "target")),
			  "uid", (json_int_t)geteuid(), "namespaces", namespaces, "port",
			  ntohs(loopback.sin_port), "socket", abstract.sun_path + 1, "descriptor",
			  inheritable(open("/", O_RDONLY | O_CLOEXEC), "/")),
		JSON_COMPACT);
}

_Noreturn static void become_snugx(json_t *plan, char *host, int output)
{
	char *snugx = installed_path("bin/snugx"),
	     *program = installed_path("libexec/snug/selftest");
	int probe = inheritable(open(program, O_RDONLY | O_CLOEXEC), program);
	char *argv[] = { snugx,
			 "--for=selftest",
			 "--keep-fd",
			 format("%d", probe),
			 plan_in_memory(plan),
			 "--",
			 format("/proc/self/fd/%d", probe),
			 host,
			 NULL };

	if (dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO) >= 0 &&
	    dup2(output, STDOUT_FILENO) >= 0 && prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 &&
	    setenv("SELFTEST_BAIT", "1", 1) == 0)
		execv(snugx, argv);
	die("cannot run %s: %m; install snug again", snugx);
}

static bool is_measurement(json_t *value)
{
	const char *text;

	return json_unpack(value, "{ss ss ss !}", "layer", &text, "verdict", &text, "text",
			   &text) == 0;
}

static bool measure_inside(json_t *plan, json_t *measurements)
{
	AUTO_FREE char *host = describe_host(plan);
	AUTO_FREE char *text = NULL;
	json_t *found, *each;
	size_t length = 0, i;
	int ends[2], status;
	pid_t pid;

	if (pipe2(ends, O_CLOEXEC) < 0 || (pid = fork()) < 0)
		die("cannot start a process: %m; check `ulimit -u`");
	if (pid == 0)
		become_snugx(plan, host, ends[1]);
	close(ends[1]);
	text = read_all(ends[0], PLAN_MAX_BYTES, &length);
	close(ends[0]);
	status = host_program_wait(pid);
	found = text ? json_loadb(text, length, 0, NULL) : NULL;
	json_array_foreach (found, i, each)
		if (!is_measurement(each))
			found = NULL;
	if (status == 0 && json_array_size(found))
		return json_array_extend(measurements, found) == 0;
	warning("nothing was measured, as the run ended with status %d%s", status,
		status == EXIT_NOT_FOUND ? "; the probe needs the system's libraries: select @sys"
					 : "");
	return false;
}

static void print(const json_t *measurements, bool holds)
{
	const char *layer = "";
	json_t *each;
	size_t i;

	output_begin(NULL);
	json_array_foreach (measurements, i, each) {
		const char *verdict = variable(each, "verdict");
		bool ok = strcmp(verdict, "ok") == 0, open = strcmp(verdict, "open") == 0;
		AUTO_FREE char *heading = output_escaped(
			strcmp(layer, variable(each, "layer")) ? variable(each, "layer") : "",
			true);

		layer = variable(each, "layer");
		printf("%-13s%s%-8s%s", heading,
		       output_style(ok	   ? STYLE_GREEN
				    : open ? STYLE_YELLOW
					   : STYLE_RED),
		       ok     ? "ok"
		       : open ? "open"
			      : "FAILED",
		       output_style(STYLE_PLAIN));
		output_wrapped(STYLE_PLAIN, variable(each, "text"), TEXT_COLUMN, TEXT_COLUMN);
	}
	puts(holds ? "\nThe sandbox is what its plan says."
		   : "\nThe sandbox is NOT what its plan says.");
	output_end();
}

static int selftest(json_t *plan, bool as_json)
{
	json_t *measurements = json_array(), *each;
	bool holds = true;
	size_t i;

	measure_signature(plan, measurements);
	admit_probe(plan);
	if (!measure_inside(plan, measurements))
		return EXIT_NO;
	json_array_foreach (measurements, i, each)
		holds &= !strcmp(variable(each, "verdict"), "ok") ||
			 !strcmp(variable(each, "verdict"), "open");
	if (as_json)
		output_json(json_pack("{sb so}", "holds", holds, "measurements", measurements));
	else
		print(measurements, holds);
	return holds ? 0 : EXIT_NO;
}

int verb_selftest(int argc, char **argv)
{
	static const struct option names[] = { { "json", no_argument, NULL, 'j' }, { 0 } };
	struct request request = { .to_sign = true };
	struct command_line line = { .argc = argc, .argv = argv, .select = &request };
	bool as_json = false;
	json_t *plan;
	int status;

	while (next_option(&line, NULL, names) != -1)
		as_json = true;
	expect_operands(&line, 0, 1);
	signal(SIGCHLD, SIG_DFL);
	if (line.operand_count && (request.profiles || request.files || request.no_defaults))
		usage_error("selftest takes a plan or a selection, not both");
	if (line.operand_count)
		return selftest(report_read_plan(line.operands[0]), as_json);
	if (request.no_defaults || !is_in_project())
		request.directory = scratch_make();
	plan = compile_with(&(struct compiler){ .request = request });
	if (plan)
		plan_sign(plan, NULL);
	status = plan ? selftest(plan, as_json) : EXIT_POLICY;
	if (request.directory)
		scratch_remove(request.directory);
	return status;
}
