/* The rules of the seccomp filter, which is a deny list. */
#include <seccomp.h>
#include <string.h>

#include "compiler/lower/keys.h"
#include "compiler/lower/lower.h"
#include "compiler/profile/keys.h"

const char *const syscall_groups[] = {
	"io_uring", "nesting", "numa", "perf", "ptrace", "rare", NULL
};
static const char *const allowed_by_default[] = { "ptrace", "rare", NULL };

/*
 * A rule holds unless its group is allowed. docs/syscalls.md compares these with Docker's and
 * Flatpak's. A call that libseccomp 2.5.3 may not know goes by its number, which is the same on
 * every supported CPU.
 */
/* clang-format off */
static const struct call_rule {
	const char *group, *error;
	const char *names; /* between spaces */
	const char *more;  /* further members of the plan's entry, as JSON */
	const char *note;
} rules[] = {
	{ NULL, "EPERM", "acct add_key bpf keyctl quotactl request_key syslog uselib userfaultfd",
	  "{\"numbers\": [443]}", "443 is quotactl_fd" },
	{ NULL, "EPERM", "ioctl", "{\"arg\": 1, \"values\": [21522, 21532]}",
	  "TIOCSTI and TIOCLINUX, which type into a terminal" },
	{ "numa", "ENOSYS", "get_mempolicy mbind migrate_pages move_pages set_mempolicy",
	  "{\"numbers\": [450]}", "450 is set_mempolicy_home_node; as on a kernel without NUMA" },
	{ "perf", "EPERM", .names = "perf_event_open" },
	{ "io_uring", "EPERM", .names = "io_uring_enter io_uring_register io_uring_setup" },
	/* io_uring makes sockets that no filter sees, so these two rules are lifted with it. */
	{ "io_uring", "EAFNOSUPPORT", "socket socketpair",
	  "{\"arg\": 0, \"values\": [3, 4, 5, 6, 7, 8, 9, 11, 12, 13, 14, 15], \"above\": 16}",
	  "every family but Unix, IP and netlink" },
	{ "io_uring", "EAFNOSUPPORT", "socketcall", "{\"arg\": 0, \"values\": [1, 8]}",
	  "making a socket, since the family is out of the filter's sight" },
	{ "nesting", "EPERM",
	  "chroot fsconfig fsmount fsopen fspick mount mount_setattr move_mount open_tree "
	  "pivot_root setdomainname sethostname setns umount umount2 unshare",
	  "{\"numbers\": [467]}", "467 is open_tree_attr" },
	{ "nesting", "EPERM", "clone",
	  "{\"arg\": 0, \"mask\": 268435456, \"values\": [268435456]}", "CLONE_NEWUSER" },
	{ "nesting", "ENOSYS", "clone3",
	  .note = "its flags are out of the filter's sight; libc then uses clone" },
	{ "ptrace", "EPERM", .names = "pidfd_getfd process_vm_readv process_vm_writev ptrace" },
	{ "rare", "EPERM",
	  "fanotify_init kcmp modify_ldt personality process_madvise sysfs ustat",
	  "{\"numbers\": [459, 460, 461]}", "459 to 461 are the lsm_ calls" },
	{ "rare", "EPERM",
	  "clock_settime clock_settime64 delete_module finit_module init_module ioperm iopl "
	  "kexec_file_load kexec_load lookup_dcookie open_by_handle_at pciconfig_iobase "
	  "pciconfig_read pciconfig_write reboot settimeofday stime swapoff swapon vhangup",
	  .note = "for the machine's administrator" },
	{ "rare", "EPERM",
	  "bdflush get_tls nice oldfstat oldlstat oldolduname oldstat olduname readdir sgetmask "
	  "sigaction signal sigpending sigsuspend ssetmask usr26 usr32 vm86 vm86old",
	  .note = "obsolete calls of the 32-bit ABIs" },
};
/* clang-format on */

/* Docker denies whatever it has not listed. From 512 on, the numbers are those of the x32 ABI. */
enum { FIRST_UNREVIEWED_CALL = 468, LAST_UNREVIEWED_CALL = 511 };

/* init runs under the filter too. It needs these to start the command and to wait for it. */
static const char *const needed_by_init[] = {
	"alarm",     "clone",	"close_range", "dup2",		 "dup3",    "execve", "exit_group",
	"getitimer", "getpgid", "getpid",      "ioctl",		 "kill",    "openat", "poll",
	"ppoll",     "read",	"recvmsg",     "rt_sigprocmask", "sendmsg", "sendto", "setitimer",
	"setpgid",   "setsid",	"signalfd4",   "umask",		 "wait4",   NULL,
};

static bool is_among(const char *name, const char *const *names)
{
	for (; *names; names++)
		if (strcmp(*names, name) == 0)
			return true;
	return false;
}

static bool is_group(const char *name)
{
	return is_among(name, syscall_groups);
}

json_t *read_syscall(struct checker *k, const struct toml_node *node, const struct type *type)
{
	struct guess guess = { .word = expect_line(k, node, type->noun) };

	if (guess.word && is_among(guess.word, needed_by_init)) {
		diag_error(k->c, node->at,
			   "%s cannot be denied: snug needs it to start and end the command",
			   guess.word);
		diag_hint(k->c, "take it out; `limits` bounds processes and time");
		return NULL;
	}
	if (!guess.word || is_group(guess.word) ||
	    seccomp_syscall_resolve_name(guess.word) != __NR_SCMP_ERROR)
		return json_string(guess.word);
	for (const char *const *group = syscall_groups; *group; group++)
		guess_offer(&guess, *group);
	diag_error(k->c, node->at, "\"%s\" is no group, nor a system call that libseccomp knows",
		   guess.word);
	guess_hint(k->c, &guess, "`man snug-profile` has the groups, and `man syscalls` the calls");
	return NULL;
}

bool syscalls_allowed(struct compiler *c, const char *group)
{
	return !setting_with(c, "syscalls.deny", group) &&
	       (is_among(group, allowed_by_default) || setting_with(c, "syscalls.allow", group));
}

static json_t *plan_entry(const struct call_rule *rule)
{
	json_t *names = json_array(), *entry = json_pack("{so}", "deny", names);

	for (const char *name = rule->names; *name; name += strspn(name, " ")) {
		size_t length = strcspn(name, " ");

		json_array_append_new(names, json_stringn(name, length));
		name += length;
	}
	if (rule->more)
		json_object_update_new(entry, json_loads(rule->more, 0, NULL));
	json_object_update_new(entry,
			       json_pack("{ss ss*}", "errno", rule->error, "note", rule->note));
	return entry;
}

static json_t *unreviewed_calls(json_t *from)
{
	json_t *numbers = json_array();

	for (int number = FIRST_UNREVIEWED_CALL; number <= LAST_UNREVIEWED_CALL; number++)
		json_array_append_new(numbers, json_integer(number));
	return json_pack("{s[] so ss ss sO}", "deny", "numbers", numbers, "errno", "ENOSYS", "note",
			 "calls newer than Linux 6.15", "from", from);
}

/*
 * Each call gets one rule. If a profile denies a call by name, a rule that denies it only for some
 * arguments drops it. A rule that denies it outright stays, and is noted in `denied_outright`.
 */
static void resolve_overlap(struct compiler *c, json_t *rule, json_t *denied_outright)
{
	json_t *names = json_object_get(rule, "deny");

	for (size_t i = json_array_size(names); i-- > 0;) {
		const char *name = json_string_value(json_array_get(names, i));

		if (!json_object_get(rule, "arg"))
			json_object_set(denied_outright, name, json_true());
		else if (setting_with(c, "syscalls.deny", name))
			json_array_remove(names, i);
	}
}

static json_t *who_denies(struct compiler *c, const char *group)
{
	const struct setting *denied = group ? setting_with(c, "syscalls.deny", group) : NULL;

	if (denied && is_among(group, allowed_by_default))
		return denied->from;
	return from_union(from_snug(), denied ? denied->from : NULL);
}

json_t *syscall_rules(struct compiler *c, bool nesting)
{
	json_t *all = json_array(), *denied_outright = json_object();

	for (size_t i = 0; i < ARRAY_LEN(rules); i++) {
		const char *group = rules[i].group;
		json_t *rule;

		if (group && (syscalls_allowed(c, group) || (nesting && !strcmp(group, "nesting"))))
			continue;
		rule = plan_entry(&rules[i]);
		resolve_overlap(c, rule, denied_outright);
		json_object_set(rule, "from", who_denies(c, group));
		if (json_array_size(json_object_get(rule, "deny")))
			json_array_append_new(all, rule);
	}
	if (!syscalls_allowed(c, "rare"))
		json_array_append_new(all, unreviewed_calls(who_denies(c, "rare")));
	FOR_SETTINGS (s, c, "syscalls.deny")
		if (!is_group(json_string_value(s->value)) &&
		    !json_object_get(denied_outright, json_string_value(s->value)))
			json_array_append_new(all, json_pack("{s[O] ss sO}", "deny", s->value,
							     "errno", "EPERM", "from", s->from));
	return all;
}

void lower_syscalls(struct compiler *c)
{
	json_object_set_new(c->plan, "syscalls", syscall_rules(c, false));
}
