/* The user's own set-up, and what only some profiles need of the host. */
#include <errno.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "compiler/doctor/checks.h"
#include "compiler/profile/load.h"
#include "executor/lib/host/hostprog.h"

struct finding check_profiles(void)
{
	static struct compiler c = { .request.quiet = true };
	char *messages = NULL;
	size_t length = 0;

	c.messages = open_memstream(&messages, &length);
	if (!c.messages)
		die("out of memory");
	load_all(&c);
	if (fclose(c.messages) != 0)
		die("out of memory");
	if (!c.errors)
		return (struct finding){ "config.toml and profiles.d have no mistakes", NULL };
	return (struct finding){ format("%.*s", (int)strcspn(messages, "\n"), messages),
				 "correct the file; `snugc profile list` shows every mistake" };
}

struct finding check_defaults(void)
{
	const char *refusal = trial(NULL);

	if (!refusal)
		return (struct finding){ "ran a command with your default profiles", NULL };
	return (struct finding){ refusal,
				 "mend what failed above, or else what this message names" };
}

struct finding check_overlay(void)
{
	/* A ceiling permits this wherever it permits a writable target. */
	const char *refusal = trial(format("%soverlay = [\"{target}\"]", trial_base()));

	if (!refusal)
		return (struct finding){ "a throw-away overlay can be mounted", NULL };
	return (struct finding){ refusal, "mend what this message names" };
}

struct finding check_landlock(void)
{
	const uint64_t scope_abstract_sockets[] = { 0, 0, 1 };

	if (syscall(SYS_landlock_create_ruleset, scope_abstract_sockets,
		    sizeof(scope_abstract_sockets), 0) >= 0)
		return (struct finding){ "can keep the host's abstract sockets out of reach",
					 NULL };
	return (struct finding){
		"under @net-host, the host's abstract sockets (X11, D-Bus) can be reached",
		errno == EOPNOTSUPP ? "add landlock to the kernel's lsm= parameter, or use @net"
				    : "upgrade to Linux 6.12 or later, or use @net"
	};
}

struct finding check_pasta(void)
{
	const char *pasta = host_program_find("pasta"), *refusal;

	if (!pasta)
		return (struct finding){ "pasta is not on PATH",
					 "install the package passt" OR_A_LIST };
	refusal = trial(format("%snetwork = \"egress\"", trial_base()));
	if (!refusal)
		return (struct finding){ format("%s starts, and serves a sandbox", pasta), NULL };
	return (struct finding){
		refusal,
		check_tun().cure
			? "mend " TUN " first"
			: "upgrade the package passt, and look in `journalctl -k` for a denial "
			  "by AppArmor or SELinux" OR_A_LIST
	};
}

struct finding check_perf(void)
{
	const char *level = setting_value(PERF_PARANOID);
	int cause = perf_error();

	if (!cause)
		return (struct finding){ "a program can profile itself", NULL };
	if (cause == EACCES && strtol(level, NULL, 10) > 2)
		return (struct finding){ format(PERF_PARANOID
						" is %s, which denies perf to every ordinary user",
						level),
					 raise_setting(PERF_PARANOID, "2") };
	return (struct finding){ format("perf_event_open fails: %s", strerror(cause)),
				 "use a kernel with CONFIG_PERF_EVENTS, outside any container" };
}

struct finding check_nesting(void)
{
	const char *refusal = trial_of(format("%sinclude = [\"@nesting\"]", trial_base()),
				       "unshare --user --mount true");

	if (!refusal && needs_apparmor())
		return (struct finding){
			"snug's AppArmor profile is out of date, and lets any user's command past "
			"the restriction on namespaces",
			format("run `%s`", fix_command())
		};
	if (!refusal)
		return (struct finding){ "a sandbox can make namespaces of its own", NULL };
	if (apparmor_restricts_namespaces())
		return (struct finding){
			"AppArmor gives a namespace that the command makes no capabilities",
			"switch off the program's own sandbox, as with Chromium's --no-sandbox"
		};
	return (struct finding){ refusal, "mend what this message names" };
}

/* The helper's refusal ends with its own cure. */
struct finding check_cgroup(void)
{
	const char *refusal =
		trial(format("%slimits = { memory = \"1GiB\", cpus = 1 }", trial_base()));
	const char *cure = refusal ? strrchr(refusal, ';') : NULL;

	if (!refusal)
		return (struct finding){ "a sandbox's memory and processors can be capped", NULL };
	if (!cure)
		return (struct finding){ refusal, "mend what this message names" };
	return (struct finding){ format("%.*s", (int)(cure - refusal), refusal), cure + 2 };
}
