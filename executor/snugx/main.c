/* snugx: verifies a plan, builds the sandbox that it describes, and runs a command there. */
#include <getopt.h>
#include <sched.h>
#include <sys/socket.h>

#include "executor/snugx/snugx.h"

#define USAGE                                                                                      \
	"usage: snugx [-C DIR] [--cwd DIR] [--name NAME] [--for VERB] [--verify] "                 \
	"[--expect DIGEST] [--accept-grants] [--status-fd N] [--keep-fd N]... PLAN|- [-- COMMAND...]"

struct options {
	const char *plan, *directory, *name, *expect;
	bool verify_only;
};

static int descriptor_argument(const char *word)
{
	char *end;
	long fd = strtol(word, &end, 10);

	if (*end || end == word || fd < 0 || fd >= FD_SETSIZE || fcntl((int)fd, F_GETFD) < 0)
		die("%s is not an open descriptor below %d; open it first", word, FD_SETSIZE);
	return (int)fd;
}

static struct options parse_options(struct run *run, int argc, char **argv)
{
	static const struct option known[] = {
		{ "cwd", required_argument, NULL, 'd' },
		{ "accept-grants", no_argument, NULL, 'g' },
		{ "name", required_argument, NULL, 'n' },
		{ "for", required_argument, NULL, 'f' },
		{ "verify", no_argument, NULL, 'v' },
		{ "expect", required_argument, NULL, 'e' },
		{ "status-fd", required_argument, NULL, 's' },
		{ "keep-fd", required_argument, NULL, 'k' },
		{ "help", no_argument, NULL, 'h' },
		{ "version", no_argument, NULL, 'V' },
		{ 0 },
	};
	struct options options = { 0 };
	int operands = 0;

	/* With the leading "-", an operand arrives as option 1, and "--" alone ends the options. */
	for (int option; (option = getopt_long(argc, argv, "-C:h", known, NULL)) != -1;)
		if (option == 1 && operands++ == 0)
			options.plan = optarg;
		else if (option == 'C')
			options.directory = optarg;
		else if (option == 'd')
			run->start = optarg;
		else if (option == 'g')
			run->accepts_grants = true;
		else if (option == 'n')
			options.name = optarg;
		else if (option == 'f')
			run->purpose = optarg;
		else if (option == 'v')
			options.verify_only = true;
		else if (option == 'e')
			options.expect = optarg;
		else if (option == 's')
			run->status_fd = descriptor_argument(optarg);
		else if (option == 'k')
			descriptors_keep(run, descriptor_argument(optarg));
		else if (option == 'h' || option == 'V')
			exit(puts(option == 'h' ? USAGE : "snugx " SNUG_VERSION) < 0);
		else
			die(USAGE);
	if (!options.plan)
		die(USAGE);
	run->command = argv + optind;
	return options;
}

static void choose_command(struct run *run)
{
	char **fixed = argument_vector(member(run->plan, "command"));

	for (size_t i = 0; fixed[0] && run->command[0] && (fixed[i] || run->command[i]); i++)
		if (!fixed[i] || !run->command[i] || strcmp(fixed[i], run->command[i]) != 0)
			die("this plan runs only the command that was compiled into it; give none, "
			    "or compile a plan without one");
	if (fixed[0])
		run->command = fixed;
}

static void launch(struct run *run)
{
	json_t *host_namespaces = run->status_fd < 0 ? NULL : namespace_identities();
	json_t *socket;

	services_start(run);
	run->init = spawn(CLONE_NEWUSER | CLONE_NEWPID, &run->channel);
	if (run->init == 0)
		init_run(run, host_namespaces);
	FOR_EACH (socket, run->host_sockets)
		close((int)json_integer_value(socket));
	filter_compile(&run->box);
	if (!send_byte(run->channel, FILTER_IS_READY, -1))
		shutdown(run->channel, SHUT_WR);
}

int main(int argc, char **argv)
{
	struct run run = { .uid = geteuid(),
			   .gid = getegid(),
			   .status_fd = -1,
			   .engine_listener = -1,
			   .record = -1,
			   .calls = -1 };
	struct options options;
	struct ending ending;

	descriptors_begin(&run);
	options = parse_options(&run, argc, argv);
	run.variables = user_variables();
	run.links = (struct link_rule){ variable(run.variables, "home"), json_object(), NULL };
	bind_name(run.variables, options.name);
	run.host_sockets = json_array();
	plan_load(&run, options.plan);
	signals_catch(&run);
	plan_verify(&run);
	if (options.expect && strcmp(options.expect, run.digest) != 0)
		die("the plan's digest is %s, not the expected %s; review it, or restore the other",
		    run.digest, options.expect);
	if (options.verify_only && options.directory && run.trusted_within)
		variables_bind(&run, options.directory);
	if (options.verify_only)
		_exit(dprintf(STDOUT_FILENO, "signer: %s\ndigest: %s\n", run.signer, run.digest) < 0
			      ? EXIT_REFUSED
			      : 0);
	choose_command(&run);
	descriptors_keep_named_pipes(&run);
	variables_bind(&run, options.directory);
	plan_hold_to_ceiling(&run);
	run_register(&run);
	services_start_first(&run);
	box_resolve(&run, run.plan);
	list_writable(&run.box);
	launch(&run);
	ending = supervise(&run);
	status_exited(&run, &ending);
	run_unregister(&run);
	_exit(ending.status);
}
