/* Binds what a plan leaves to the launch, and refuses a caller or a target that it rules out. */
#include <grp.h>
#include <pwd.h>

#include "executor/snugx/snugx.h"

static void bind_account(const struct run *run)
{
	const struct passwd *account = getpwuid(run->uid);
	const struct group *group = getgrgid(run->gid);
	const char *shell = getenv("SHELL");

	if (!shell || shell[0] != '/')
		shell = account ? account->pw_shell : "/bin/sh";
	bind_variable(run->variables, "shell", shell);
	bind_variable(run->variables, "user", account ? account->pw_name : "user");
	bind_variable(run->variables, "group", group ? group->gr_name : "user");
	bind_variable(run->variables, "uid", format("%u", run->uid));
	bind_variable(run->variables, "gid", format("%u", run->gid));
}

/* Stores of secrets lie in the home's dot directories. snugc has judged a pinned plan's target. */
static bool may_be_linked_store(const struct run *run, const char *way, const char *target)
{
	const char *in_home = path_within(target, run->links.home);

	return !member(run->plan, "pinned") && in_home && strncmp(in_home, "/.", 2) == 0 &&
	       !follow_host_links(&run->links, way);
}

static const char *find_target(const struct run *run, const char *directory)
{
	const char *here = directory[0] == '/' ? "" : getcwd(NULL, 0);
	/* $PWD still has the links that the shell's `cd` followed. */
	const char *pwd = directory[0] == '/' ? NULL : get_current_dir_name();
	const char *target =
		here ? follow_host_links(&run->links, format("%s/%s", here, directory)) : NULL;

	if (!here)
		die("cannot tell the current directory: %m; name the target with -C");
	if (!target || (pwd && has_planted_link(&run->links, pwd)))
		die("the way to the target %s has a link that a sandbox could have planted, so the "
		    "plan is stale; check where it leads, and name the real path",
		    directory);
	if (pwd && may_be_linked_store(run, pwd, target))
		die("a link has led to %s, which may hold secrets; to use it, name it with -C",
		    target);
	return target;
}

static void refuse_forbidden(const struct run *run, const char *target)
{
	json_t *forbidden = member(run->plan, "forbidden"), *path;

	FOR_EACH (path, member(forbidden, "at_or_above"))
		if (path_within(expand(run->variables, json_string_value(path)), target))
			die("%s cannot be the target: it is the home, a system directory or above "
			    "one; use a project's own directory",
			    target);
	FOR_EACH (path, member(forbidden, "within"))
		if (path_within(target, expand(run->variables, json_string_value(path))))
			die("%s cannot be the target: it lies in a system directory; use a "
			    "project's own directory",
			    target);
}

static void refuse_untrusted_target(const struct run *run, const char *target)
{
	json_t *directory;

	FOR_EACH (directory, run->trusted_within)
		if (path_within(target, json_string_value(directory)))
			return;
	if (run->trusted_within)
		die("the plan's signer is trusted only for other directories than %s; see `snugc key list`",
		    target);
}

/* Only its owner may open a file with O_NOATIME, and /proc belongs to the machine's own root. */
static void refuse_real_root(const struct run *run)
{
	json_t *reason = json_array_get(member(run->plan, "not_root"), 0);

	if (reason && (open("/proc", O_RDONLY | O_NOATIME | O_CLOEXEC) >= 0 || errno != EPERM))
		die("this plan cannot be enforced for root: %s; run it as an ordinary user",
		    text(reason, "why"));
}

void variables_bind(struct run *run, const char *directory)
{
	json_t *pinned = member(run->plan, "pinned");
	const char *home = variable(run->variables, "home");
	const char *target;

	refuse_real_root(run);
	bind_account(run);
	if (pinned && !text_is(pinned, "home", home))
		die("the plan is pinned to the home %s, and yours is %s; compile your own, or share "
		    "one made with --portable",
		    text(pinned, "home"), home);
	target = find_target(run, directory ? directory : pinned ? text(pinned, "target") : ".");
	if (pinned && !text_is(pinned, "target", target))
		die("the plan is pinned to %s, not %s; compile it again there, or with --portable",
		    text(pinned, "target"), target);
	bind_target(run->variables, target);
	set_add(run->links.writable, target);
	refuse_forbidden(run, target);
	refuse_untrusted_target(run, target);
}
