/*
 * Answers the run's control socket, and is started by the first call. It connects `snugc exec` to
 * init, and any other caller to the helper that it names. It reads nothing of the sandbox's.
 */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include "executor/lib/net/loop.h"
#include "executor/lib/plan/variables.h"
#include "executor/lib/runs/channel.h"
#include "executor/lib/runs/gateway.h"
#include "executor/lib/runs/record.h"
#include "executor/lib/service/confine.h"
#include "executor/lib/service/events.h"
#include "executor/lib/util/json.h"

struct caller {
	int fd;
	bool is_proven;
	json_int_t exec; /* its number in the record; 0 until it has joined */
};

static struct service service;
static int init;
static struct stat record;
static json_t *helpers; /* the control socket of each that takes calls, by its name */

/* Returns this side of a new channel, whose other side goes to init; or -1. */
static int open_channel(enum message purpose)
{
	int ends[2];

	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0)
		return -1;
	if (!send_byte(init, (unsigned char)purpose, ends[1]))
		close_fd(&ends[0]);
	close(ends[1]);
	return ends[0];
}

/* Until the command runs, init talks to the helpers. The sandbox cannot stop init itself. */
static void await_launch(void)
{
	static bool is_launched;
	AUTO_CLOSE int channel = is_launched ? -1 : open_channel(CLOSE_WHEN_LAUNCHED);
	int none;

	if (channel >= 0)
		receive_byte(channel, &none);
	is_launched = true;
}

static void pass_on(const struct caller *caller, const json_t *helper)
{
	await_launch();
	/* The two copies share this flag. */
	if (fcntl(caller->fd, F_SETFL, 0) == 0)
		send_fd((int)json_integer_value(helper), caller->fd);
}

/* A new reference. NULL if the gateway does not answer: the record then goes without. */
static json_t *command_for_record(const json_t *call)
{
	json_auto_t *answer = NULL;
	int ends[2];

	if (!plan_has_secrets(service.plan))
		return json_incref(member(call, "command"));
	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0)
		return NULL;
	pass_on(&(struct caller){ .fd = ends[1] }, member(helpers, "gateway"));
	close(ends[1]);
	gateway_limit_wait(ends[0]);
	answer = gateway_request(ends[0], json_pack("{ss sO*}", "want", "redaction", "words",
						    member(call, "command")));
	close(ends[0]);
	return json_incref(member(answer, "words"));
}

/* The caller gets what a helper is introduced with, and then the channel. Returns whether it did.
 */
static bool admit(struct caller *caller, const json_t *call)
{
	static json_int_t count;
	json_auto_t *greeting =
		json_pack("{sO sO sO si}", "plan", service.plan, "variables", service.variables,
			  "writable", service.writable, "pid", service.pid);
	json_auto_t *command = command_for_record(call);
	AUTO_CLOSE int channel = member(service.plan, "command") ? -1 : open_channel(JOIN);

	if (!send_json(caller->fd, greeting) || channel < 0 || !send_fd(caller->fd, channel))
		return false;
	caller->exec = ++count;
	event_add(json_pack("{ss sI sO*}", "event", "exec", "number", caller->exec, "command",
			    command));
	return true;
}

/* `end` is the caller's last word, or NULL if it was killed. */
static void note_end(const struct caller *caller, json_t *end)
{
	json_t *event = end ? json_incref(end) : json_pack("{ss}", "cause", "abandoned");

	json_object_set_new(event, "event", json_string("exec-ended"));
	json_object_set_new(event, "number", json_integer(caller->exec));
	event_add(event);
}

/*
 * A run with another XDG_STATE_HOME may be shown this one's, and a read-only grant lets it connect.
 * So a caller first shows that it can write there.
 */
static bool receive_proof(int caller)
{
	AUTO_CLOSE int fd = -1;
	struct stat status;

	return receive_fd(caller, &fd) && fstat(fd, &status) == 0 &&
	       status.st_dev == record.st_dev && status.st_ino == record.st_ino &&
	       (fcntl(fd, F_GETFL) & O_ACCMODE) == O_WRONLY;
}

static void hear(void *data)
{
	struct caller *caller = data;
	json_auto_t *message = NULL;

	errno = 0;
	caller->is_proven = caller->is_proven || receive_proof(caller->fd);
	if (caller->is_proven)
		message = receive_json(caller->fd);
	if (!message && errno == EAGAIN)
		return;
	if (caller->exec)
		note_end(caller, message);
	else if (text_is(message, "call", "exec") && admit(caller, message))
		return;
	else if (text(message, "call") && member(helpers, text(message, "call")))
		pass_on(caller, member(helpers, text(message, "call")));
	loop_close(caller->fd);
	free(caller);
}

static void accepted(int fd, void *unused)
{
	struct caller *caller = allocate(1, sizeof(*caller));

	(void)unused;
	caller->fd = fd;
	loop_watch(fd, hear, caller);
}

static int take_descriptor(void)
{
	int fd;

	if (!receive_fd(SERVICE_CONTROL_FD, &fd))
		_exit(0);
	return fd;
}

/* To any other helper, a message on its control socket would mean that the run is over. */
static void take_helpers(void)
{
	static const char *const take_calls[] = { "doors", "gateway", NULL };
	json_t *name;

	helpers = json_object();
	FOR_EACH (name, member(service.config, "helpers")) {
		int fd = take_descriptor();

		if (take_calls[index_of(json_string_value(name), take_calls)])
			json_object_set_new(helpers, json_string_value(name), json_integer(fd));
		else
			close_fd(&fd);
	}
}

int main(void)
{
	int listener;

	service_open(&service);
	listener = take_descriptor();
	init = take_descriptor();
	take_helpers();
	/* snugx need not be woken again. */
	if (fcntl(listener, F_SETFL, 0) < 0)
		die("cannot take over the control socket: %m");
	/* If it is gone, no caller can show it. */
	stat(expand(service.variables, RUN_RECORDS "/{run}"), &record);
	events_open(&service);
	loop_accept(listener, accepted, NULL);
	confine(CONFINE_PAIRS);
	service_serve(&service);
	events_close();
	_exit(0);
}
