/* The talk with the user's systemd. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <systemd/sd-bus.h>
#include <unistd.h>

#include "executor/helpers/cgroup/cgroup.h"

#define SYSTEMD "org.freedesktop.systemd1", "/org/freedesktop/systemd1", MANAGER
#define MANAGER "org.freedesktop.systemd1.Manager"
#define PATIENCE_MICROSECONDS 25000000

struct job {
	const char *unit;
	char *result; /* NULL until it has ended */
};

static int note_removed_job(sd_bus_message *signal, void *data, sd_bus_error *error)
{
	struct job *job = data;
	const char *unit, *result;

	(void)error;
	if (sd_bus_message_read(signal, "uoss", NULL, NULL, &unit, &result) >= 0 &&
	    strcmp(unit, job->unit) == 0)
		job->result = format("%s", result);
	return 0;
}

/* A container may be given the host's bus, where its process ids would mean other processes. */
static bool is_in_sight(sd_bus *bus)
{
	struct ucred peer = { 0 };
	socklen_t size = sizeof(peer);

	return getsockopt(sd_bus_get_fd(bus), SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 &&
	       peer.pid > 0;
}

/* The processes are moved by a job, which may outlast the call. Returns a negative errno. */
static int await_job(sd_bus *bus, const struct job *job)
{
	int status = 1;

	while (!job->result && status > 0) {
		status = sd_bus_process(bus, NULL);
		if (status == 0)
			status = sd_bus_wait(bus, PATIENCE_MICROSECONDS);
	}
	return status == 0 ? -ETIMEDOUT : status;
}

/* With Delegate, systemd leaves the cgroups below alone, and stops nothing after a memory kill. */
static const char *start_scope(sd_bus *bus, const char *name)
{
	__attribute__((cleanup(sd_bus_error_free))) sd_bus_error error = SD_BUS_ERROR_NULL;
	struct job job = { name, NULL };
	int status = sd_bus_match_signal(bus, NULL, SYSTEMD, "JobRemoved", note_removed_job, &job);

	if (status >= 0)
		status = sd_bus_call_method(bus, SYSTEMD, "StartTransientUnit", &error, NULL,
					    "ssa(sv)a(sa(sv))", name, "fail", 3, "PIDs", "au", 2,
					    (uint32_t)getppid(), (uint32_t)getpid(), "Delegate",
					    "b", 1, "CollectMode", "s", "inactive-or-failed", 0);
	if (status >= 0)
		status = await_job(bus, &job);
	if (status < 0 || !job.result)
		return format("%s", error.message ? error.message : strerror(-status));
	return strcmp(job.result, "done") == 0 ? NULL : format("its job ended as %s", job.result);
}

const char *scope_enter(const char *name)
{
	__attribute__((cleanup(sd_bus_close_unrefp))) sd_bus *bus = NULL;
	const char *runtime = getenv("XDG_RUNTIME_DIR");
	int status;

	if (!runtime)
		return "XDG_RUNTIME_DIR is not set";
	/* systemd is on the bus in that directory. A session may have started another. */
	unsetenv("DBUS_SESSION_BUS_ADDRESS");
	status = sd_bus_open_user(&bus);
	if (status < 0)
		return format("%s/bus: %s", runtime, strerror(-status));
	return is_in_sight(bus) ? start_scope(bus, name) : "it runs outside this container";
}
