/* snugc fix: the changes to a host that only root can make. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "compiler/cli/cli.h"
#include "compiler/doctor/checks.h"

static const struct fix {
	const char *name; /* NULL if it is made only where it is needed */
	bool (*is_needed)(void);
	fix_function *run;
	const char *reason;
} fixes[] = {
	{ NULL, needs_settings, fix_settings, "Namespaces are switched off" },
	{ "apparmor", needs_apparmor, fix_apparmor,
	  "AppArmor restricts user namespaces, and lacks this snug's profile" },
	{ NULL, needs_tun, fix_tun, "@net cannot open " TUN },
	{ "subuid", needs_subuid, fix_subuid, "Containers need subordinate ids" },
};

const char *fix_command(void)
{
	return format("sudo %s fix -w", realpath("/proc/self/exe", NULL));
}

const struct passwd *find_caller(void)
{
	const char *name = getuid() == 0 ? getenv("SUDO_USER") : NULL;
	const struct passwd *user = name ? getpwnam(name) : getpwuid(getuid());

	return user && user->pw_uid != 0 ? user : NULL;
}

static int fix_all(bool wanted)
{
	bool apply = wanted && geteuid() == 0, any = false;
	int status = 0;

	for (const struct fix *fix = fixes; fix < fixes + ARRAY_LEN(fixes); fix++) {
		if (!fix->is_needed())
			continue;
		printf("%s%s:\n", any ? "\n" : "", fix->reason);
		fflush(stdout);
		any = true;
		if (fix->run(apply) != 0)
			status = EXIT_NO;
		fflush(stdout);
	}
	if (!any) {
		puts("This host needs nothing that `snugc fix` can change. `snugc doctor` checks the rest.");
	} else if (!apply) {
		warning("nothing was changed; `%s` makes these changes", fix_command());
		if (wanted)
			status = EXIT_NO;
	}
	return status;
}

int verb_fix(int argc, char **argv)
{
	struct command_line line = { .argc = argc, .argv = argv };
	bool apply = false;

	while (next_option(&line, "w", NULL) != -1)
		apply = true;
	expect_operands(&line, 0, 1);
	distrust_current_directory();
	if (line.operand_count == 0)
		return fix_all(apply);
	for (size_t i = 0; i < ARRAY_LEN(fixes); i++)
		if (fixes[i].name && strcmp(fixes[i].name, line.operands[0]) == 0)
			return fixes[i].run(apply);
	usage_error("there is no fix for \"%s\": there are apparmor and subuid", line.operands[0]);
}
