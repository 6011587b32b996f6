/* snugc fix apparmor: the profile that lets this installation make user namespaces. */
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "compiler/doctor/checks.h"
#include "compiler/host/save.h"
#include "compiler/profile/templates.h"
#include "executor/lib/host/hostprog.h"
#include "executor/lib/util/buffer.h"

#define PROFILE_FILE "/etc/apparmor.d/snugx"
#define LOADED_PROFILES "/sys/kernel/security/apparmor/profiles"
#define PLACEHOLDER "@PREFIX@"

static const char template[] =
#include "apparmor.inc"
	;

static char *find_snugx(void)
{
	AUTO_FREE char *named = installed_path("bin/snugx");
	char *path = realpath(named, NULL);

	if (!path)
		die("cannot find %s: %m; install snug again", named);
	if (strpbrk(path, "*?[]{}^\"\\@,") || !fits_in_plan(path, false))
		die("AppArmor would read part of %s as a pattern; install snug under a plainer path",
		    path);
	return path;
}

static void warn_unless_roots(const char *snugx)
{
	AUTO_FREE char *path = format("%s", snugx);
	struct stat status;

	for (; *path; *strrchr(path, '/') = '\0')
		if (stat(path, &status) < 0 || status.st_uid != 0 || status.st_mode & S_IWOTH) {
			warning("%s is not root's alone, and any program put in snugx's place gets its "
				"permission; `sudo make install` avoids that",
				path);
			return;
		}
}

static bool parser_accepts(const char *const argv[], const char *input, const char *otherwise)
{
	struct host_result result = host_program_run(argv, input);
	const char *reason = result.errors;

	/* Complaints about its cache come first. */
	for (const char *end; (end = strchr(reason, '\n')) && end[1];)
		reason = end + 1;
	if (result.status != 0)
		warning("%.*s; %s", (int)strcspn(reason, "\n"), reason, otherwise);
	free(result.output);
	free(result.errors);
	return result.status == 0;
}

/* A file that does not parse would make AppArmor's service fail at every boot. */
static bool install(const char *profile)
{
	AUTO_FREE char *parser = find_admin_program("apparmor_parser");

	if (!parser) {
		warning("there is no apparmor_parser, so AppArmor is not the cause; run `snugc doctor`");
		return false;
	}
	if (!parser_accepts(
		    (const char *[]){ parser, "--skip-kernel-load", "--skip-cache", NULL }, profile,
		    "nothing was written: only AppArmor 4 restricts user namespaces, and an "
		    "older one needs no profile"))
		return false;
	umask(022);
	if (!save_file(PROFILE_FILE, profile, 0644, SAVE_REPLACE)) {
		warning("cannot write " PROFILE_FILE ": %m; run this with sudo");
		return false;
	}
	return parser_accepts((const char *[]){ parser, "--replace", PROFILE_FILE, NULL }, NULL,
			      PROFILE_FILE " is written, but not loaded: restart the machine");
}

static char *make_profile(const char *snugx)
{
	AUTO_FREE char *prefix = format("%s", snugx);
	struct buffer profile = { 0 };
	const char *rest = template;

	/* Drops "/bin/snugx". */
	for (int i = 0; i < 2 && *prefix; i++)
		*strrchr(prefix, '/') = '\0';
	for (const char *place; (place = strstr(rest, PLACEHOLDER));) {
		buffer_add(&profile, rest, (size_t)(place - rest));
		buffer_add(&profile, prefix, strlen(prefix));
		rest = place + strlen(PLACEHOLDER);
	}
	buffer_add(&profile, rest, strlen(rest) + 1);
	return (char *)profile.data;
}

/* Only root can see which profiles are loaded. */
bool needs_apparmor(void)
{
	if (!apparmor_restricts_namespaces())
		return false;

	AUTO_FREE char *snugx = find_snugx();
	AUTO_FREE char *wanted = make_profile(snugx);
	AUTO_FREE char *written = file_text(PROFILE_FILE);
	AUTO_FREE char *loaded = file_text(LOADED_PROFILES);

	return !written || strcmp(written, wanted) != 0 ||
	       (loaded && !strstr(loaded, "snugx-command ("));
}

int fix_apparmor(bool apply)
{
	AUTO_FREE char *snugx = find_snugx();
	AUTO_FREE char *profile = make_profile(snugx);

	warn_unless_roots(snugx);
	if (!apply)
		fputs(profile, stdout);
	else if (install(profile))
		puts("Wrote and loaded " PROFILE_FILE ".");
	else
		return EXIT_NO;
	return 0;
}
