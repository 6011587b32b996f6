/* For --status-fd and the record: what the kernel says of the sandbox, and then how it ended. */
#include <sys/capability.h>
#include <sys/prctl.h>

#include "executor/snugx/snugx.h"

json_t *namespace_identities(void)
{
	static const char *const kinds[] = { "user", "mnt", "pid", "ipc", "uts", "cgroup", "net" };
	json_t *identities = json_object();
	struct stat status;

	for (size_t i = 0; i < ARRAY_LEN(kinds); i++) {
		if (stat(format("/proc/self/ns/%s", kinds[i]), &status) < 0)
			die("cannot examine the %s namespace: %m", kinds[i]);
		json_object_set_new(identities, kinds[i], json_integer((json_int_t)status.st_ino));
	}
	return identities;
}

static bool report(const struct run *run, const json_t *event)
{
	AUTO_FREE char *line = json_dumps(event, JSON_COMPACT);

	return line && dprintf(run->status_fd, "%s\n", line) > 0;
}

void status_started(const struct run *run, const json_t *host_namespaces, bool landlock)
{
	json_t *namespaces = namespace_identities(), *identity, *layers;
	struct statvfs root = { 0 };
	const char *kind;

	json_object_foreach (namespaces, kind, identity)
		json_object_set_new(
			namespaces, kind,
			json_boolean(!json_equal(identity, member(host_namespaces, kind))));
	statvfs("/", &root);
	layers = json_pack("{so sb sb sb sb sb}", "namespaces", namespaces, "read_only_root",
			   (root.f_flag & ST_RDONLY) != 0, "no_capabilities",
			   cap_compare(cap_get_proc(), cap_init()) == 0, "no_new_privs",
			   prctl(PR_GET_NO_NEW_PRIVS, 0, 0, 0, 0) == 1, "seccomp",
			   prctl(PR_GET_SECCOMP) == 2, "landlock", landlock);
	if (!report(run, json_pack("{ss ss si ss ss so}", "event", "started", "id",
				   variable(run->variables, "run"), "pid", run->init, "signer",
				   run->signer, "digest", run->digest, "layers", layers)))
		die("cannot write to the status descriptor: %m; open it for writing");
}

static void tell(const struct run *run, json_t *event)
{
	if (run->status_fd >= 0)
		report(run, event);
	record_write(run->record, event);
}

void status_exited(const struct run *run, const struct ending *ending)
{
	bool out_of_memory = false;
	json_t *event;

	/*
	 * A helper's reply has no "event". It is still unread if the launch failed. The terminal's
	 * relay has parsed the sandbox's output, so nothing that it has sent is read.
	 */
	FOR_EACH_HELPER (helper, run)
		while (helper != run->terminal &&
		       fcntl(helper->control, F_SETFL, O_NONBLOCK) == 0 &&
		       (event = receive_json(helper->control)))
			if (text(event, "event")) {
				out_of_memory |= number(event, "memory_kills") > 0;
				tell(run, event);
			} else if (member(event, "record")) {
				record_write(run->record, member(event, "record"));
			}
	event = exited_event(ending->status, ending->signal, ending->out_of_time, out_of_memory);
	if (ending->service_failed)
		json_object_set_new(event, "cause", json_string("service"));
	json_object_set_new(event, "largest_process", json_integer(ending->peak_bytes));
	tell(run, event);
}
