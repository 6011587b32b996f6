/* The rules of the seccomp filter, which is a deny list. */
#include <seccomp.h>
#include <string.h>

#include "compiler/lower/keys.h"
#include "compiler/lower/lower.h"
#include "compiler/profile/keys.h"

const char *const syscall_groups[] = { "io_uring", "nesting", "perf", "ptrace", NULL };

/* A rule holds unless its group is allowed. Numbers here are the same on every supported CPU. */
static const struct {
	const char *group, *json;
} rules[] = {
	{ NULL, "{\"deny\": [\"add_key\", \"keyctl\", \"request_key\"], \"errno\": \"EPERM\"}" },
	{ NULL, "{\"deny\": [\"bpf\", \"userfaultfd\"], \"errno\": \"EPERM\"}" },
	{ NULL,
	  "{\"deny\": [\"ioctl\"], \"arg\": 1, \"values\": [21522, 21532], \"errno\": \"EPERM\","
	  "\"note\": \"TIOCSTI and TIOCLINUX, which type into a terminal\"}" },
	{ "perf", "{\"deny\": [\"perf_event_open\"], \"errno\": \"EPERM\"}" },
	{ "io_uring", "{\"deny\": [\"io_uring_enter\", \"io_uring_register\", \"io_uring_setup\"],"
		      "\"errno\": \"EPERM\"}" },
	/* io_uring makes sockets that no filter sees, so with it these two would be a pretence. */
	{ "io_uring",
	  "{\"deny\": [\"socket\", \"socketpair\"], \"arg\": 0,"
	  "\"values\": [3, 4, 5, 6, 7, 8, 9, 11, 12, 13, 14, 15], \"above\": 16,"
	  "\"errno\": \"EAFNOSUPPORT\", \"note\": \"every family but Unix, IP and netlink\"}" },
	{ "io_uring",
	  "{\"deny\": [\"socketcall\"], \"arg\": 0, \"values\": [1, 8], \"errno\": \"EAFNOSUPPORT\","
	  "\"note\": \"making a socket, since the family is out of the filter's sight\"}" },
	{ "nesting",
	  "{\"deny\": [\"fsconfig\", \"fsmount\", \"fsopen\", \"fspick\", \"mount\", \"mount_setattr\","
	  "\"move_mount\", \"open_tree\", \"pivot_root\", \"umount\", \"umount2\"], \"numbers\": [467],"
	  "\"errno\": \"EPERM\", \"note\": \"467 is open_tree_attr\"}" },
	{ "nesting",
	  "{\"deny\": [\"clone\", \"unshare\"], \"arg\": 0, \"mask\": 268435456,"
	  "\"values\": [268435456], \"errno\": \"EPERM\", \"note\": \"CLONE_NEWUSER\"}" },
	{ "nesting",
	  "{\"deny\": [\"clone3\"], \"errno\": \"ENOSYS\","
	  "\"note\": \"its flags are out of the filter's sight; libc then uses clone\"}" },
	{ "ptrace", "{\"deny\": [\"pidfd_getfd\", \"process_vm_readv\", \"process_vm_writev\","
		    "\"ptrace\"], \"errno\": \"EPERM\"}" },
};

/* init runs under the filter too. With these it starts a command, in a terminal, and tends it. */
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
	guess_hint(
		k->c, &guess,
		"the groups are io_uring, nesting, perf and ptrace; `man syscalls` has the calls");
	return NULL;
}

bool syscalls_allowed(struct compiler *c, const char *group)
{
	return !setting_with(c, "syscalls.deny", group) &&
	       (strcmp(group, "ptrace") == 0 || setting_with(c, "syscalls.allow", group));
}

/* No call is left to two rules: one that denies it outright stands, and any other gives way. */
static void settle_overlap(struct compiler *c, json_t *rule, json_t *denied_outright)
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

	if (denied && strcmp(group, "ptrace") == 0)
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
		rule = json_loads(rules[i].json, 0, NULL);
		settle_overlap(c, rule, denied_outright);
		json_object_set(rule, "from", who_denies(c, group));
		if (json_array_size(json_object_get(rule, "deny")))
			json_array_append_new(all, rule);
	}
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
