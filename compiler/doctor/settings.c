/* The kernel's settings: switching namespaces back on. */
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "compiler/cli/cli.h"
#include "compiler/doctor/checks.h"
#include "compiler/host/save.h"

/* Files are read in the order of their names, and this must follow the one that set the 0. */
#define SETTINGS_FILE "/etc/sysctl.d/zz-snug.conf"

/* No sandbox starts while one of these is 0. */
static const struct kernel_setting {
	const char *name, *value;
} switches[] = {
	{ "kernel.unprivileged_userns_clone", "1" },
	{ "user.max_user_namespaces", ENOUGH_NAMESPACES },
	{ "user.max_mnt_namespaces", ENOUGH_NAMESPACES },
	{ "user.max_pid_namespaces", ENOUGH_NAMESPACES },
	{ "user.max_ipc_namespaces", ENOUGH_NAMESPACES },
	{ "user.max_uts_namespaces", ENOUGH_NAMESPACES },
	{ "user.max_cgroup_namespaces", ENOUGH_NAMESPACES },
	{ "user.max_net_namespaces", ENOUGH_NAMESPACES },
};

const char *raise_setting(const char *name, const char *value)
{
	return format("run `sudo sysctl -w %s=%s`, and keep that setting in " SETTINGS_FILE, name,
		      value);
}

bool needs_settings(void)
{
	for (size_t i = 0; i < ARRAY_LEN(switches); i++)
		if (setting_is(switches[i].name, "0"))
			return true;
	return false;
}

static bool set_now(const struct kernel_setting *setting)
{
	AUTO_FREE char *path = setting_path(setting->name);
	AUTO_CLOSE int fd = open(path, O_WRONLY | O_CLOEXEC);

	if (fd >= 0 && write_all(fd, setting->value, strlen(setting->value)))
		return true;
	warning("cannot set %s: %m; in a container, set it on the host", setting->name);
	return false;
}

static bool set_at_boot(const char *line)
{
	AUTO_FREE char *old = file_text(SETTINGS_FILE);
	AUTO_FREE char *text = NULL;

	if (old && *old)
		text = format("%s%s%s\n", old, old[strlen(old) - 1] == '\n' ? "" : "\n", line);
	else
		text = format("%s\n", line);
	if (save_file(SETTINGS_FILE, text, 0644, SAVE_REPLACE))
		return true;
	warning("cannot write " SETTINGS_FILE ": %m; have `%s` set at each boot yourself", line);
	return false;
}

int fix_settings(bool apply)
{
	umask(022);
	for (const struct kernel_setting *each = switches; each < switches + ARRAY_LEN(switches);
	     each++) {
		AUTO_FREE char *line = format("%s = %s", each->name, each->value);

		if (!setting_is(each->name, "0"))
			continue;
		if (apply && (!set_now(each) || !set_at_boot(line)))
			return EXIT_NO;
		printf(SETTINGS_FILE ": %s\n", line);
	}
	return 0;
}
