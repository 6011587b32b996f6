/* What the agent is told is what `snugc --explain` tells the user, so the two cannot differ. */
#include <stdlib.h>
#include <string.h>

#include "executor/helpers/agent/agent.h"
#include "executor/lib/host/hostprog.h"

static const char opening[] =
	"# This sandbox\n"
	"\n"
	"You are running in a snug sandbox. The account below is drawn from the plan that built it,\n"
	"which is in /snug/plan.json. A missing file, a read-only path or a refused connection is\n"
	"likely to be that plan at work, and nothing inside can change it. Do not look for a way\n"
	"round: tell the user what you need. On the host, `snugc why PATH` or `snugc why HOST` shows\n"
	"them the line that grants it.\n";

void give_instructions(struct setup *setup, const char *at, const char *own)
{
	AUTO_FREE char *snugc = installed_path("../bin/snugc");
	AUTO_FREE char *plan = json_dumps(setup->service->plan, JSON_COMPACT);
	/* snugc is trusted as this helper is, wherever the two were installed. */
	struct host_result explained =
		host_program_run((const char *[]){ snugc, "--explain", "--plan", "-", NULL }, plan);
	AUTO_FREE char *text = NULL;

	if (explained.status != 0)
		die("%s cannot describe the sandbox: %.*s; install snug's programs together", snugc,
		    (int)strcspn(explained.errors, "\n"), explained.errors);
	text = format("%s%s%s\n%s", own ? own : "", own ? "\n" : "", opening, explained.output);
	free(explained.output);
	free(explained.errors);
	service_give_file(setup->service, at, text);
}
