/* snugc proxy [DIR]: serves the HTTP doors of the sandboxes that run on DIR, until they end. */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sodium.h>
#include <string.h>
#include <unistd.h>

#include "compiler/cli/cli.h"
#include "compiler/features/ports/proxy.h"
#include "executor/lib/net/doors.h"
#include "executor/lib/net/drain.h"
#include "executor/lib/net/loop.h"
#include "executor/lib/plan/variables.h"
#include "executor/lib/service/confine.h"

#define MAX_TABLE_BYTES ((size_t)256 << 20)
#define NAME_CHARACTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_"

struct sandbox {
	int helper;
	struct door **doors;
	size_t count;
};

static size_t running;

/* The set of the abstract sockets whose names start with `prefix`. */
static json_t *find_helpers(const char *prefix)
{
	AUTO_CLOSE int fd = open("/proc/net/unix", O_RDONLY | O_CLOEXEC);
	size_t length;
	AUTO_FREE char *table = fd < 0 ? NULL : read_all(fd, MAX_TABLE_BYTES, &length);
	json_t *names = json_object();

	if (!table)
		die("cannot read /proc/net/unix: %m; mount /proc");
	for (const char *at = table; (at = strstr(at, prefix)); at += length) {
		length = strcspn(at, "\n");
		json_object_setn_new(names, at, length, json_true());
	}
	return names;
}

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

/* Any user can bind an abstract socket, so connect without blocking and check the peer's uid. */
static void connect_to_helper(const char *name)
{
	int helper = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
	struct sockaddr_un address;
	json_t *greeting = NULL;

	if (connect(helper, (struct sockaddr *)&address, doors_address(&address, name)) == 0 &&
	    peer_is_this_user(helper) && fcntl(helper, F_SETFL, 0) == 0)
		greeting = receive_json(helper);
	if (greeting)
		open_doors(helper, json_object_get(greeting, "names"));
	else
		close_fd(&helper);
}

int verb_proxy(int argc, char **argv)
{
	struct command_line line = { .argc = argc, .argv = argv };
	AUTO_FREE char *prefix = NULL;
	const char *target, *name;
	json_t *helpers, *unused;

	while (next_option(&line, "", NULL) != -1)
		continue;
	expect_operands(&line, 0, 1);
	target = variable(variables_for_target(line.operands[0]), "target");
	if (sodium_init() < 0)
		die("cannot start libsodium");
	signal(SIGPIPE, SIG_IGN);
	prefix = doors_name_prefix(target);
	helpers = find_helpers(prefix);
	json_object_foreach (helpers, name, unused)
		connect_to_helper(name);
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
