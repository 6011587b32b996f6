#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <sodium.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "executor/lib/net/loop.h"
#include "executor/lib/service/service.h"

void service_open_with_streams(struct service *service)
{
	json_t *introduction, *entry, *writable, *unused, *start = NULL;
	const char *path;
	int pid;

	program_name = format("snug %s", program_invocation_short_name);
	signal(SIGPIPE, SIG_IGN);
	if (fcntl(SERVICE_CONTROL_FD, F_SETFD, FD_CLOEXEC) < 0)
		die("only snugx starts this program; see snugx(1)");
	*service = (struct service){ .reply = json_pack("{s{} s{} s{} s{} s[]}", "files",
							"binary_files", "environ", "stores",
							"restrict") };
	introduction = receive_json(SERVICE_CONTROL_FD);
	/* Without one the launch has failed elsewhere, and that has been said. */
	if (!introduction)
		_exit(0);
	if (json_unpack(introduction, "{so so so so si s?o}", "service", &entry, "plan",
			&service->plan, "variables", &service->variables, "writable", &writable,
			"pid", &pid, "start", &start) < 0)
		die("cannot understand snugx; install snug's programs together");
	service->pid = pid;
	service->start = start ? json_string_value(start) : ".";
	service->writable = json_array();
	json_object_foreach (writable, path, unused)
		if (json_array_append_new(service->writable, json_string(path)) < 0)
			die("out of memory");
	service->config = json_object_get(entry, "config");
	if (!service->config)
		service->config = json_object();
	service->listen = json_object_get(entry, "listen");
	service->socket_count = json_array_size(service->listen);
	service->sockets = allocate(service->socket_count, sizeof(int));
	for (size_t i = 0; i < service->socket_count; i++)
		if (!receive_fd(SERVICE_CONTROL_FD, &service->sockets[i]))
			_exit(0);
}

void service_open(struct service *service)
{
	AUTO_CLOSE int null = -1;

	service_open_with_streams(service);
	null = open("/dev/null", O_RDWR | O_CLOEXEC);
	if (dup2(null, STDIN_FILENO) < 0 || dup2(null, STDOUT_FILENO) < 0)
		die("cannot open /dev/null: %m");
}

static void give(struct service *service, const char *group, const char *name, const char *text)
{
	if (json_object_set_new(json_object_get(service->reply, group), name, json_string(text)) <
	    0)
		die("what the host has for %s is not UTF-8; correct it there", name);
}

void service_give_file(struct service *service, const char *at, const char *text)
{
	give(service, "files", at, text);
}

void service_give_binary_file(struct service *service, const char *at, const void *bytes,
			      size_t length)
{
	size_t size = sodium_base64_encoded_len(length, sodium_base64_VARIANT_ORIGINAL);
	AUTO_FREE char *base64 = allocate(size, 1);

	give(service, "binary_files", at,
	     sodium_bin2base64(base64, size, bytes, length, sodium_base64_VARIANT_ORIGINAL));
}

void service_give_variable(struct service *service, const char *name, const char *value)
{
	give(service, "environ", name, value);
}

void service_give_store(struct service *service, const char *at, const char *path)
{
	give(service, "stores", at, path);
}

void service_restrict(struct service *service, const char *kind, const char *path)
{
	json_t *entry = json_pack("{ss ss}", "kind", kind, "at", path);

	if (json_array_append_new(json_object_get(service->reply, "restrict"), entry) < 0)
		die("cannot %s %s: its name is not UTF-8; rename it", kind, path);
}

void service_report(const json_t *event)
{
	/* EPIPE means that snugx was killed, which this process is about to be. */
	if (!send_json(SERVICE_CONTROL_FD, event) && errno != EPIPE)
		warning("cannot report to snugx: %m");
}

void service_ready(struct service *service)
{
	if (!send_json(SERVICE_CONTROL_FD, service->reply))
		_exit(0);
}

static void (*take_call)(int caller);

static void receive_calls(void *unused)
{
	int caller;

	(void)unused;
	for (errno = 0; receive_fd(SERVICE_CONTROL_FD, &caller); errno = 0)
		take_call(caller);
	if (errno != EAGAIN)
		loop_stop();
}

void service_take_calls(void (*take)(int caller))
{
	take_call = take;
	loop_watch(SERVICE_CONTROL_FD, receive_calls, NULL);
}

void service_serve(struct service *service)
{
	if (!take_call)
		loop_end_on(SERVICE_CONTROL_FD);
	service_ready(service);
	loop_run();
}

void service_wait_for_end(void)
{
	char byte;

	while (TEMP_FAILURE_RETRY(read(SERVICE_CONTROL_FD, &byte, 1)) > 0)
		continue;
}

static int open_namespace(pid_t pid, const char *kind)
{
	AUTO_FREE char *path = format("/proc/%d/ns/%s", pid, kind);

	return open(path, O_RDONLY | O_CLOEXEC);
}

void service_enter_network(const struct service *service)
{
	AUTO_CLOSE int user = open_namespace(service->pid, "user");
	AUTO_CLOSE int net = open_namespace(service->pid, "net");

	if (setns(user, CLONE_NEWUSER) < 0 || setns(net, CLONE_NEWNET) < 0)
		die("cannot enter the sandbox's network: %m; run `snugc doctor`");
}
