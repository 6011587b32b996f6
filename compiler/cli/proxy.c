/* snugc proxy [DIR]: serves the HTTP doors of the sandboxes that run on DIR, until they end. */
#include <errno.h>
#include <signal.h>
#include <sodium.h>
#include <string.h>
#include <unistd.h>

#include "compiler/cli/cli.h"
#include "compiler/features/ports/proxy.h"
#include "compiler/runs/choose.h"
#include "executor/lib/net/drain.h"
#include "executor/lib/net/loop.h"
#include "executor/lib/plan/variables.h"
#include "executor/lib/runs/list.h"
#include "executor/lib/service/confine.h"
#include "executor/lib/util/json.h"

#define NAME_CHARACTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_"

struct sandbox {
	int helper;
	struct door **doors;
	size_t count;
};

static size_t running;

static void notice_end(void *data)
{
	struct sandbox *sandbox = data;
	char byte;

	if (read(sandbox->helper, &byte, 1) < 0 && errno == EAGAIN)
		return;
	loop_close(sandbox->helper);
	for (size_t i = 0; i < sandbox->count; i++)
		door_close(sandbox->doors[i]);
	if (--running == 0)
		loop_stop();
}

static void open_doors(int helper, const json_t *names)
{
	struct sandbox *sandbox = allocate(1, sizeof(*sandbox));

	sandbox->helper = helper;
	sandbox->doors = allocate(json_array_size(names), sizeof(struct door *));
	while (sandbox->count < json_array_size(names)) {
		const char *name = json_string_value(json_array_get(names, sandbox->count));
		int way;

		if (!name || name[strspn(name, NAME_CHARACTERS)] || !receive_fd(helper, &way))
			break;
		sandbox->doors[sandbox->count++] = door_open(name, way);
	}
	running++;
	loop_watch(helper, notice_end, sandbox);
}

static void connect_to_helper(const json_t *variables, const json_t *run)
{
	int helper = run_call(variables, run, json_pack("{ss}", "call", "doors"));
	json_t *greeting = receive_json(helper);

	if (greeting)
		open_doors(helper, json_object_get(greeting, "names"));
	else
		close_fd(&helper);
}

int verb_proxy(int argc, char **argv)
{
	struct command_line line = { .argc = argc, .argv = argv };
	json_t *variables, *runs, *run;
	const char *target;

	while (next_option(&line, "", NULL) != -1)
		continue;
	expect_operands(&line, 0, 1);
	variables = variables_for_runs(line.operands[0], "doors");
	target = variable(variables, "target");
	if (sodium_init() < 0)
		die("cannot start libsodium");
	signal(SIGPIPE, SIG_IGN);
	runs = runs_list(variables, false);
	FOR_EACH (run, runs) {
		if (!text_is(run, "target", target) || !has_helper(run, "doors"))
			continue;
		if (run_is_suspended(variables, run))
			warning("%s is suspended; for its doors, continue it with `fg`, and start this again",
				run_label(run));
		else
			connect_to_helper(variables, run);
	}
	if (!running) {
		warning("no sandbox with a door runs on %s; start one whose profile has listen_names, "
			"and then this again",
			target);
		return EXIT_NO;
	}
	confine(CONFINE_UNIX);
	loop_serve();
	drain_streams(-1);
	warning("the sandbox has ended");
	return 0;
}
