/* init is born in new user and pid namespaces. It makes the others, and furnishes them. */
#include <net/if.h>
#include <sched.h>
#include <sys/ioctl.h>

#include "executor/snugx/snugx.h"

void map_ids(const struct run *run, uid_t outer_uid, gid_t outer_gid)
{
	write_setting("/proc/self/setgroups", "deny");
	write_setting("/proc/self/uid_map", format("%u %u 1", run->uid, outer_uid));
	write_setting("/proc/self/gid_map", format("%u %u 1", run->gid, outer_gid));
}

void sysctls_apply(const struct run *run)
{
	json_t *entry;

	FOR_EACH (entry, member(run->box.plan, "sysctls"))
		write_setting(format("/proc/sys/%s", text(entry, "name")),
			      expand(run->variables, text(entry, "value")));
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

	if (unshare(CLONE_NEWNS | CLONE_NEWIPC | CLONE_NEWUTS | CLONE_NEWCGROUP | net) < 0)
		die("cannot create the namespaces: %m; run `snugc doctor` for the cause and the cure");
	if (run->engine) {
		/* Subordinate ids can be mapped only from outside, by the system's own programs. */
		ids = service_named(run, text(member(run->plan, "engine"), "ids"));
		service_introduce(run, ids);
		service_await(ids);
	} else {
		map_ids(run, run->uid, run->gid);
	}
	if (hostname && sethostname(hostname, strlen(hostname)) < 0)
		die("cannot set the host name: %m; run `snugc doctor` for the cause and the cure");
	if (net)
		raise_loopback();
	sysctls_apply(run);
}
