/* snugc: compiles profiles into a signed plan. As `snug`, it then runs the plan. */
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "compiler/ceiling/machine.h"
#include "compiler/cli/cli.h"
#include "compiler/cli/lsp.h"
#include "compiler/cli/outdated.h"
#include "compiler/host/links.h"
#include "compiler/host/project.h"
#include "compiler/host/sandboxed.h"
#include "compiler/host/save.h"
#include "compiler/lower/compile.h"
#include "compiler/lower/tools.h"
#include "compiler/report/model.h"
#include "compiler/report/report.h"
#include "compiler/runs/widen.h"
#include "compiler/sign/sign.h"
#include "executor/lib/host/inside.h"
#include "executor/lib/plan/dates.h"
#include "executor/lib/plan/services.h"
#include "executor/lib/util/json.h"

enum action { WRITE = 'w', RUN = 'r', EXPLAIN = 'e', DRY_RUN = 'd' };

struct options {
	struct request request;
	enum action action;
	const char *output, *key, *plan, *name;
	char **command;
	bool json, lsp;
};

static void refuse_mistyped_verb(const char *word)
{
	struct guess guess = { .word = word };
	struct stat status;

	if (stat(word, &status) == 0)
		return;
	for (const struct verb *verb = verbs; verb->name; verb++)
		guess_offer(&guess, verb->name);
	if (guess.best && !guess.distance)
		usage_error("a verb comes first, before any option: `%s %s ...`", program_name,
			    guess.best);
	if (guess.best)
		usage_error("\"%s\" is no verb and no directory (did you mean `%s %s`?)", word,
			    program_name, guess.best);
}

static void refuse_misfits(const struct options *o, const struct command_line *line)
{
	const struct request *r = &o->request;
	bool reports = o->action == EXPLAIN || o->action == DRY_RUN;

	if (line->operand_count > 1)
		usage_error(
			"there can be one directory, and a command goes after \"--\": `%s %s -- "
			"%s ...`",
			program_name, line->operands[0], line->operands[1]);
	if (o->action != WRITE && (o->output || o->key))
		usage_error("-o and --key are for writing a plan: use them with snugc alone");
	if (o->action == RUN && r->portable)
		usage_error(
			"--portable is for a saved plan: write it with snugc, run it with snugx");
	if (o->action == WRITE && o->name)
		usage_error("--name is for a run, and no part of a plan: give it to snug or snugx");
	if (o->lsp && (o->action != RUN || !o->command || !o->command[0]))
		usage_error("--lsp is for running a language server: `snug --lsp -- SERVER`");
	if (!reports && (o->plan || o->json))
		usage_error("--plan and --json go with --explain or --dry-run");
	if (o->plan && (r->profiles || r->files || r->no_defaults || r->portable || r->directory ||
			r->expires || o->command))
		usage_error("--plan reads a finished plan, so it takes no selection or directory");
}

static struct options parse_options(int argc, char **argv, enum action usual)
{
	static const struct option names[] = {
		{ "run", no_argument, NULL, RUN },
		{ "explain", no_argument, NULL, EXPLAIN },
		{ "dry-run", no_argument, NULL, DRY_RUN },
		{ "portable", no_argument, NULL, 'P' },
		{ "expires", required_argument, NULL, 'x' },
		{ "key", required_argument, NULL, 'k' },
		{ "plan", required_argument, NULL, 'l' },
		{ "name", required_argument, NULL, 'n' },
		{ "lsp", no_argument, NULL, 'L' },
		{ "json", no_argument, NULL, 'j' },
		{ "version", no_argument, NULL, 'V' },
		{ 0 },
	};
	struct options o = { .action = WRITE };
	struct command_line line = { argc, argv, .select = &o.request };

	for (int option; (option = next_option(&line, "o:", names)) != -1;)
		if (option == 'o')
			o.output = optarg;
		else if (option == 'k')
			o.key = optarg;
		else if (option == 'x')
			o.request.expires = date_argument(optarg);
		else if (option == 'l')
			o.plan = optarg;
		else if (option == 'n')
			o.name = optarg;
		else if (option == 'L')
			o.lsp = true;
		else if (option == 'j')
			o.json = true;
		else if (option == 'P')
			o.request.portable = true;
		else if (option == 'V')
			finish(puts("snugc " SNUG_VERSION) < 0);
		else if (o.action == WRITE || o.action == (enum action)option)
			o.action = (enum action)option;
		else
			usage_error("choose one of --run, --explain and --dry-run");
	o.action = o.action == WRITE ? usual : o.action;
	o.request.directory = line.operands[0];
	o.command = line.command;
	if (line.operands[0])
		refuse_mistyped_verb(line.operands[0]);
	refuse_misfits(&o, &line);
	return o;
}

static void write_plan(json_t *plan, const char *file)
{
	AUTO_FREE char *text = plan_text(plan);
	struct stat status;

	if (!file || strcmp(file, "-") == 0)
		fputs(text, stdout);
	else if (lstat(file, &status) == 0 && !S_ISREG(status.st_mode) && !S_ISLNK(status.st_mode))
		die("cannot write the plan to %s, which is not a regular file; name another", file);
	else if (!save_file(file, text, 0666, SAVE_REPLACE))
		die("cannot write the plan to %s: %m; check that its directory can be written",
		    file);
}

/* A portable plan has no paths of this host, but the project is still a sandbox's to write. */
static void bind_this_host(struct compiler *c)
{
	if (c->request.portable)
		c->variables = variables_for_target(c->request.directory);
}

/* The file itself is replaced, link or not. A link on the way would choose another directory. */
static void refuse_planted_way(struct compiler *c, const char *file)
{
	const char *directory = parent_path(c, from_pwd(c, file));
	AUTO_FREE char *real = realpath(directory, NULL);

	if (real && has_writable_link(c, directory, writable_paths(c)))
		die("cannot write the plan to %s: the way to it has a link that a sandbox could have "
		    "planted; if %s is where you mean, name that",
		    file, real);
}

/* The packages helper does this where there is one. A system's program costs no search. */
static void compare_program(const json_t *plan, const char *name, json_t *told)
{
	const char *target = text(member(plan, "pinned"), "target");
	AUTO_FREE char *program = program_on_host(target, name);
	json_auto_t *variables = NULL;
	struct inside inside;

	if (!program || path_within(program, "/usr/bin") || path_within(program, "/bin") ||
	    plan_service(plan, "packages"))
		return;
	variables = variables_of_host(plan, target);
	inside = inside_open(plan, variables);
	announce_other_program(&inside, name, told);
	inside_close(&inside);
}

/* Whoever has activated an environment means it for any command. conda activates "base" unasked. */
static void compare_programs(const json_t *plan, char **command)
{
	const char *conda = getenv("CONDA_DEFAULT_ENV");
	json_auto_t *told = json_object();

	if (command && command[0])
		compare_program(plan, command[0], told);
	if (getenv("VIRTUAL_ENV") || (conda && strcmp(conda, "base") != 0))
		compare_program(plan, "python3", told);
}

static void warn_if_past_ceiling(json_t *pinned)
{
	json_auto_t *variables = variables_of_host(pinned, NULL);
	AUTO_FREE char *refusal = ceiling_refusal(pinned, variables);

	if (refusal)
		warning("this plan will not run here, as it %s", refusal);
}

static int act(const struct options *o)
{
	struct compiler c = { .request = o->request };
	json_t *plan;

	if (o->action == RUN)
		say_if_in_sandbox();
	c.request.to_sign = o->action == WRITE || o->action == RUN;
	c.request.command = o->action == RUN ? NULL : o->command;
	plan = o->plan ? report_read_plan(o->plan) : compile_with(&c);
	if (!plan)
		return EXIT_POLICY;
	if (!o->plan && !c.request.portable && !c.project.file)
		warn_of_repositories(&c);
	if (o->key || o->output)
		bind_this_host(&c);
	if (o->key)
		restrict_host_path(&c);
	if (o->output)
		refuse_planted_way(&c, o->output);
	if (o->action == WRITE && c.request.expires && date_has_passed(c.request.expires))
		warning("%s has passed, so snugx will refuse this plan", c.request.expires);
	if (c.request.to_sign)
		plan_sign(plan, o->key);
	if (o->action == RUN)
		compare_programs(plan, o->command);
	if (o->action == RUN)
		plan_run_in(plan, o->name, c.project.start, may_accept_grants(&c, plan),
			    o->lsp ? lsp_command(o->command) : o->command);
	else if (o->action == WRITE)
		write_plan(plan, o->output);
	else if (o->action == EXPLAIN)
		report_explain(plan, o->plan ? missing_protections(plan) : NULL, o->json);
	else
		report_dry_run(plan, o->json);
	if (o->action == EXPLAIN && !o->plan && !c.request.portable)
		warn_if_past_ceiling(plan);
	return 0;
}

int main(int argc, char **argv)
{
	bool runs = argc > 0 && strcmp(basename(argv[0]), "snug") == 0;
	bool forced = argc > 2 && strcmp(argv[1], "--verb") == 0;
	const struct verb *verb;
	struct options options;

	if (argc == 1 && strcmp(argv[0], "snug-ceiling") == 0)
		ceiling_serve();
	program_name = runs ? "snug" : "snugc";
	failure_status = EXIT_POLICY;
	setvbuf(stderr, NULL, _IOLBF, 0);
	verb = forced ? verb_find(argv[2]) : verb_choose(argc > 1 ? argv[1] : NULL);
	if (verb)
		finish(verb->run(argc - 1 - forced, argv + 1 + forced));
	if (forced)
		usage_error("there is no verb \"%s\"", argv[2]);
	options = parse_options(argc, argv, runs ? RUN : WRITE);
	finish(act(&options));
}
