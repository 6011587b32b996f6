/* `snugc help`, drawn from the tables of verbs and of keys. */
#include <string.h>

#include "compiler/cli/cli.h"
#include "compiler/profile/keys.h"
#include "compiler/report/report.h"

static const char usage[] =
	"snug runs a command with the host's tools and one project, and nothing else.\n"
	"\n"
	"usage: snug  [SELECT] [--name NAME] [--lsp] [DIR] [-- COMMAND...]\n"
	"                                                run a command, or a shell, in a sandbox\n"
	"       snugc [SELECT] [--portable] [--expires DATE] [--key PUBKEY] [-o FILE] [DIR]\n"
	"             [-- COMMAND...]                    write a signed plan, for snugx to run\n"
	"       snugc --explain | --dry-run [--json] [SELECT] [DIR] | --plan FILE\n"
	"                                                read a plan back, in prose or in full\n"
	"       snugc --run ...                          the same as snug\n"
	"       snugc [--verb] VERB ...\n"
	"\n"
	"SELECT: -p NAME[,NAME]...   add profiles to the defaults (@sys @home @target-rw)\n"
	"        -f FILE             load more profiles from a file\n"
	"        --no-defaults       start with no profile, and no set-up\n"
	"\n"
	"verbs:\n";

static void list_keys(void)
{
	FOR_KEYS (key)
		printf("%-22s%s\n", key->name, key->summary);
}

int verb_help(int argc, char **argv)
{
	const char *topic = argc > 1 && argv[1][0] != '-' ? argv[1] : argc > 1 ? argv[0] : NULL;
	const struct verb *verb = topic ? verb_find(topic) : NULL;

	if (verb) {
		printf("usage: snugc %s %s\n  %s\n", verb->name, verb->arguments, verb->summary);
	} else if (topic && strcmp(topic, "keys") == 0) {
		list_keys();
	} else if (topic && strcmp(topic, "schema") == 0) {
		puts(json_dumps(plan_schema(), JSON_INDENT(2)));
	} else if (topic) {
		usage_error("there is no verb \"%s\"", topic);
	} else {
		fputs(usage, stdout);
		for (verb = verbs; verb->name; verb++)
			printf("  %-10s%s\n", verb->name, verb->summary);
		puts("\nMore: `snugc help VERB`, `snugc help keys`, snugc(1), snug-profile(5).");
	}
	return 0;
}
