/* init is born in new user and pid namespaces. It makes the others, and furnishes them. */
#include <net/if.h>
#include <sched.h>
#include <sys/ioctl.h>

#include "executor/snugx/snugx.h"

void sysctls_apply(const struct run *run)
{
	json_t *entry;

	FOR_EACH (entry, member(run->box.plan, "sysctls"))
		write_setting(format("/proc/sys/%s", text(entry, "name")),
			      expand(run->variables, text(entry, "value")));
}

/* Before the cgroup namespace is made, whose root this then is. */
void cgroup_join(const struct run *run)
{
	if (variable(run->variables, "cgroup"))
		write_setting(expand(run->variables, "{cgroup}/cgroup.procs"), "0");
}

static void raise_loopback(void)
{
	AUTO_CLOSE int fd = socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0);
	struct ifreq request = { .ifr_name = "lo", .ifr_flags = IFF_UP };

	if (fd < 0 || ioctl(fd, SIOCSIFFLAGS, &request) < 0)
		die("cannot bring loopback up: %m; run `snugc doctor` for the cause and the cure");
}

void namespaces_enter(struct run *run)
{
	const char *hostname = text(run->plan, "hostname");
	int net = text_is(member(run->plan, "network"), "mode", "host") ? 0 : CLONE_NEWNET;
	struct helper *ids = NULL;

	cgroup_join(run);
	if (unshare(CLONE_NEWNS | CLONE_NEWIPC | CLONE_NEWUTS | CLONE_NEWCGROUP | net) < 0)
		die("cannot create the namespaces: %m; run `snugc doctor` for the cause and the cure");
	if (run->engine) {
		/* Subordinate ids can be mapped only from outside, by the system's own programs. */
		ids = service_named(run, text(member(run->plan, "engine"), "ids"));
		service_introduce(run, ids);
		service_await(ids);
	} else {
		map_ids(run->uid, run->gid, run->uid, run->gid);
	}
	if (hostname && sethostname(hostname, strlen(hostname)) < 0)
		die("cannot set the host name: %m; run `snugc doctor` for the cause and the cure");
	if (net)
		raise_loopback();
	sysctls_apply(run);
}
