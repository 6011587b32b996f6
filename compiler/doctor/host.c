/*
 * What every sandbox needs of the host. A real sandbox has the last word, because AppArmor may
 * allow snugx what it denies this program. Only if none starts is each step tried here.
 */
#include <errno.h>
#include <fcntl.h>
#include <linux/mount.h>
#include <sched.h>
#include <seccomp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "compiler/doctor/checks.h"
#include "compiler/host/sandboxed.h"
#include "executor/lib/plan/variables.h"

#define OLDEST_KERNEL "5.14"
#define LOOSEN_SECCOMP                                                                             \
	"start the container with `--security-opt seccomp=unconfined`; "                           \
	"in a systemd service, remove RestrictNamespaces= and "                                    \
	"SystemCallFilter="

static const char *switch_on(const char *setting, const char *value)
{
	return format("run `%s`; or %s", fix_command(), raise_setting(setting, value));
}

/* An old kernel and an old filter both answer ENOSYS. Only the release tells them apart. */
static struct finding blame_for_missing(const char *call)
{
	struct utsname system = { 0 };

	uname(&system);
	if (prctl(PR_GET_SECCOMP) > 0 && strverscmp(system.release, OLDEST_KERNEL) >= 0)
		return (struct finding){ format("a container's seccomp filter hides %s", call),
					 LOOSEN_SECCOMP };
	return (struct finding){ format("the kernel is too old: it lacks %s", call),
				 "upgrade to Linux " OLDEST_KERNEL " or later" };
}

struct finding check_kernel(void)
{
	static const struct {
		const char *name;
		long number;
	} calls[] = {
		{ "open_tree", SYS_open_tree },
		{ "move_mount", SYS_move_mount },
		{ "fsopen", SYS_fsopen },
		{ "pidfd_open", SYS_pidfd_open },
		{ "openat2", SYS_openat2 },
		{ "close_range", SYS_close_range },
		{ "mount_setattr", SYS_mount_setattr },
	};

	/* Each refuses these arguments, if it is there. */
	for (size_t i = 0; i < ARRAY_LEN(calls); i++)
		if (syscall(calls[i].number, -1L, 0L, -1L, 0L, 0L) < 0 && errno == ENOSYS)
			return blame_for_missing(calls[i].name);
	return (struct finding){ "has the calls that mount by descriptor", NULL };
}

static struct finding blame_for_denial(const char *step, int cause, bool filtered)
{
	const char *seen = format("%s: %s", step, strerror(cause));
	const char *label = first_line("/proc/self/attr/current");

	if (filtered && is_in_sandbox())
		return (struct finding){
			"this is a snug sandbox, which denies new user namespaces",
			"run snug on the host; for a program with a sandbox of its own, use `-p @nesting`"
		};
	if (setting_is("kernel.unprivileged_userns_clone", "0"))
		return (struct finding){ "user namespaces are switched off for ordinary users",
					 switch_on("kernel.unprivileged_userns_clone", "1") };
	if (filtered)
		return (struct finding){ format("a container's seccomp filter forbids them (%s)",
						seen),
					 LOOSEN_SECCOMP };
	if (strstr(label, "(enforce)") && !strstr(label, "unprivileged_userns") &&
	    !strstr(label, "snugx-helper"))
		return (struct finding){
			format("the AppArmor profile %s forbids them (%s)", label, seen),
			"start the container with `--security-opt apparmor=unconfined`"
		};
	if (apparmor_restricts_namespaces())
		return (struct finding){
			format("AppArmor restricts user namespaces, as on Ubuntu (%s)", seen),
			format("run `%s`, which allows them to snug alone", fix_command())
		};
	return (struct finding){ seen,
				 "leave any chroot, where the kernel allows no user namespace; "
				 "or look for SELinux's denial in `journalctl -k`" };
}

static struct finding blame_for_namespace(const char *kind, int cause)
{
	const char *limit = format("max_%s_namespaces", kind);

	if (cause == ENOSPC && setting_is(format("user.%s", limit), "0"))
		return (struct finding){ format("%s namespaces are switched off", kind),
					 switch_on(format("user.%s", limit), ENOUGH_NAMESPACES) };
	if (cause == ENOSPC)
		return (struct finding){
			format("no more %s namespaces are allowed, here or outside this container",
			       kind),
			format("end some sandboxes; or on the host, %s",
			       raise_setting(format("user.%s", limit), ENOUGH_NAMESPACES))
		};
	if (cause == EINVAL)
		return (struct finding){
			format("the kernel was built without %s namespaces", kind),
			"boot a kernel that has them, such as your distribution's own"
		};
	return blame_for_denial(format("cannot make a %s namespace", kind), cause,
				filter_denies_namespaces());
}

static bool write_own(const char *name, const char *text)
{
	AUTO_CLOSE int fd = open(format("/proc/self/%s", name), O_WRONLY | O_CLOEXEC);

	return fd >= 0 && write_all(fd, text, strlen(text));
}

static struct finding blame_for_mounts(const char *call)
{
	int cause = errno;

	return blame_for_denial(format("cannot use %s in one", call), cause,
				cause == EPERM && prctl(PR_GET_SECCOMP) > 0 &&
					syscall(SYS_mount, NULL, NULL, NULL, 0, NULL) < 0 &&
					errno == EPERM);
}

static struct finding try_each_step(void)
{
	static const struct {
		const char *name;
		int flag;
	} kinds[] = { { "mnt", CLONE_NEWNS },  { "ipc", CLONE_NEWIPC },
		      { "uts", CLONE_NEWUTS }, { "cgroup", CLONE_NEWCGROUP },
		      { "net", CLONE_NEWNET }, { "pid", CLONE_NEWPID } };
	uid_t uid = geteuid();

	if (unshare(CLONE_NEWUSER) < 0)
		return blame_for_namespace("user", errno);
	if (!write_own("uid_map", format("%u %u 1", uid, uid)))
		return uid ? blame_for_denial("cannot map an id in one", errno, false)
			   : (struct finding){
				     "root may map its id only with CAP_SETFCAP",
				     "run snug as an ordinary user, or start the container "
				     "with `--cap-add SETFCAP`"
			     };
	for (size_t i = 0; i < ARRAY_LEN(kinds); i++)
		if (unshare(kinds[i].flag) < 0)
			return blame_for_namespace(kinds[i].name, errno);
	if (syscall(SYS_mount, NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL) < 0)
		return blame_for_mounts("mount");
	if (syscall(SYS_fsopen, "tmpfs", FSOPEN_CLOEXEC) < 0)
		return blame_for_mounts("fsopen");
	return (struct finding){ 0 };
}

struct finding check_namespaces(void)
{
	struct finding fault = trial_base() ? (struct finding){ 0 } : try_each_step();

	return fault.cure
		       ? fault
		       : (struct finding){ "user, mount, pid, ipc, uts, cgroup and network", NULL };
}

/* Podman's and docker's defaults do both, and snugx meets the filter first. */
struct finding check_proc(void)
{
	const char *refusal = *trial_base() ? trial("") : NULL;
	bool filtered = refusal && strstr(refusal, "host name");

	if (!refusal)
		return (struct finding){ "a fresh one can be mounted", NULL };
	return (struct finding){
		filtered
			? "a container's seccomp filter forbids setting the host name, and such "
			  "containers mask /proc too"
			: "parts of /proc are masked, as in a container, so the kernel refuses a fresh one",
		format("use `-p @host-proc`, which shows the container's processes to the sandbox, or "
		       "add \"@host-proc\" to `defaults` in %s/config.toml; or start the container with "
		       "%s`--security-opt unmask=ALL` (for docker, `systempaths=unconfined`)",
		       variable(user_variables(), "config"),
		       filtered ? "`--security-opt seccomp=unconfined` and " : "")
	};
}

struct finding check_seccomp(void)
{
	scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ALLOW);

	if (filter && seccomp_rule_add(filter, SCMP_ACT_ERRNO(EDOM), SCMP_SYS(getpgid), 0) == 0 &&
	    seccomp_load(filter) == 0 && getpgid(0) < 0 && errno == EDOM)
		return (struct finding){ "a filter loads, and holds", NULL };
	return (struct finding){ "no filter can be loaded",
				 "boot a kernel with CONFIG_SECCOMP_FILTER, and run snug natively: "
				 "emulators such as qemu-user have none" };
}
