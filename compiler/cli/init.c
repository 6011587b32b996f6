/* snugc init: proposes a project's profiles, shows what they allow, and remembers them. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "compiler/changes/changes.h"
#include "compiler/cli/cli.h"
#include "compiler/cli/setup/setup.h"
#include "compiler/host/project.h"
#include "compiler/profile/load.h"
#include "compiler/profile/templates.h"
#include "compiler/report/model.h"
#include "compiler/report/report.h"
#include "compiler/sign/approvals.h"

/* `after` is plain text, and `name` may be a sandbox's choice. */
static void print_with(const char *before, const char *name, const char *after)
{
	fputs(before, stdout);
	output_text(STYLE_PLAIN, name);
	fputs(after, stdout);
}

static void take_proposal(struct setup_draft *draft)
{
	json_t *proposal = propose_profiles(&draft->c), *reason;
	const char *name;

	print_with("Proposed for ", draft->c.project.top,
		   json_object_size(proposal) ? ":\n" : ": only the defaults.\n");
	json_object_foreach (proposal, name, reason) {
		printf("  %-14s", name);
		print_with("", json_string_value(reason), "\n");
		setup_add(draft, (struct setup_line){ "include", .value = json_string(name) });
	}
	if (access(on_host(&draft->c, "{target}/snug.toml"), F_OK) == 0)
		puts("snug.toml has not been read. To use it: snugc init -f snug.toml -p NAME");
	putchar('\n');
}

static const char *absolute(struct compiler *c, const char *file)
{
	AUTO_FREE char *here = getcwd(NULL, 0);
	AUTO_FREE char *path = here ? path_plain(here, file) : NULL;

	if (!path || !fits_in_plan(path, false))
		die("a set-up cannot hold the path of %s; rename it", file);
	return arena_format(&c->arena, "%s", path);
}

static void take_selection(struct setup_draft *draft, const struct request *select)
{
	json_t *name;

	FOR_EACH (name, select->files) {
		const char *path = absolute(&draft->c, json_string_value(name));
		const char *rest = path_within(path, draft->c.project.top);
		bool is_relative = rest && *rest && rest[1] != '~';

		setup_add(draft,
			  (struct setup_line){ "files", json_string(is_relative ? rest + 1 : path),
					       .is_top = true });
	}
	if (select->no_defaults)
		setup_add(draft, (struct setup_line){ "defaults", json_false(), LINE_WHOLE,
						      .is_top = true });
	FOR_EACH (name, select->profiles) {
		if (!fits_in_plan(json_string_value(name), false))
			usage_error("\"%s\" cannot be a profile's name", json_string_value(name));
		setup_add(draft, (struct setup_line){ "include", .value = name });
	}
}

static bool is_confirmed(void)
{
	char answer[16] = "";

	output_end();
	if (!isatty(STDIN_FILENO)) {
		warning("nothing is saved, as there is no terminal to ask at; to accept this, add -y");
		return false;
	}
	fputs("Remember this for the project? [y/N] ", stderr);
	fflush(stderr);
	if (fgets(answer, sizeof(answer), stdin))
		answer[strcspn(answer, " \r\n")] = '\0';
	if (strcasecmp(answer, "y") == 0 || strcasecmp(answer, "yes") == 0)
		return true;
	warning("nothing is saved; to choose the profiles yourself, name them with -p");
	return false;
}

static bool has_network(const json_t *plan, const struct compiler *c)
{
	return !text_is(member(plan, "network"), "mode", "none") ||
	       map_get(&c->askers, "allow_hosts");
}

static void tell_of_hosts(const json_t *plan)
{
	const char *host = likely_host(member(plan, "profiles"));
	json_t *name;

	printf("\nThe sandbox has no network. To find the hosts that it needs, grant the first one.\n"
	       "Each run then ends with the hosts that were refused.\n"
	       "  snugc grant host %s\n",
	       host ? host : "NAME");
	FOR_EACH (name, member(plan, "profiles")) {
		AUTO_FREE char *with_hosts = format("%s-net", json_string_value(name));

		if (builtin_text(with_hosts))
			printf("For the hosts of %s:\n  snugc grant %s\n", json_string_value(name),
			       with_hosts);
	}
}

/* To remember a file is not to have read it. */
static void tell_of_approval(struct compiler *c, const char *file, const char *text, size_t length)
{
	if (!approval_holds(c, file, text, length))
		warning("%s is not allowed yet, and no run starts until it is; read it, then run "
			"`snugc allow` on it",
			file);
}

int verb_init(int argc, char **argv)
{
	static const struct option names[] = { { "yes", no_argument, NULL, 'y' }, { 0 } };
	struct request select = { 0 };
	struct command_line line = { .argc = argc, .argv = argv, .select = &select };
	/* An unverified request starts no program of the host's. */
	struct compiler c = { .request.unverified = true, .check_file = tell_of_approval };
	struct setup_draft draft;
	bool accepts = false;
	json_t *plan;

	while (next_option(&line, "y", names) != -1)
		accepts = true;
	expect_operands(&line, 0, 1);
	refuse_inside("init");
	setup_open(&draft, line.operands[0], true);
	setup_read(&draft, accepts);
	setup_tell_if_shadowing(&draft);
	tell_if_moved(&draft.c);
	if (draft.saved)
		puts("This adds to the set-up that is there. `snugc grant --remove` takes from it.\n");
	if (select.profiles || select.files || select.no_defaults)
		take_selection(&draft, &select);
	else
		take_proposal(&draft);
	output_end();
	plan = setup_compile(&draft, draft.c.project.text, &c, true);
	if (!plan)
		die("nothing is saved; correct the selection");
	warn_of_repositories(&c);
	report_explain_unpaged(plan);
	putchar('\n');
	if (!accepts && !is_confirmed())
		return EXIT_NO;
	setup_save(&draft);
	puts(FROM_NEXT_START);
	if (!has_network(plan, &c))
		tell_of_hosts(plan);
	return 0;
}
