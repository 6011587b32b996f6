/* snugx compiles the filter into a memory file while init builds the mounts; init then loads it. */
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <seccomp.h>
#include <sys/prctl.h>

#include "executor/snugx/snugx.h"

#define X32_BIT 0x40000000U

/* The other ABIs that a CPU runs. A call through one that is not listed kills the process. */
static const struct {
	uint32_t native, other;
} other_abis[] = {
	{ SCMP_ARCH_X86_64, SCMP_ARCH_X86 },
	{ SCMP_ARCH_X86_64, SCMP_ARCH_X32 },
	{ SCMP_ARCH_AARCH64, SCMP_ARCH_ARM },
};

static void check(int result, const char *what)
{
	if (result < 0)
		die("cannot build the system call filter (%s): %s; upgrade libseccomp", what,
		    strerror(-result));
}

static void deny_by_name(scmp_filter_ctx filter, uint32_t action, const char *name, json_t *rule)
{
	int call = seccomp_syscall_resolve_name(name);
	unsigned int arg = (unsigned int)number(rule, "arg");
	/* The kernel ignores the high half of most arguments, so a rule must ignore it too. */
	scmp_datum_t mask = member(rule, "mask") ? (scmp_datum_t)number(rule, "mask") : UINT32_MAX;
	json_t *value;

	check(call == __NR_SCMP_ERROR ? -ENOSYS : 0, name);
	if (!member(rule, "arg"))
		check(seccomp_rule_add(filter, action, call, 0), name);
	if (member(rule, "above"))
		check(seccomp_rule_add(
			      filter, action, call, 1,
			      SCMP_CMP(arg, SCMP_CMP_GT, (scmp_datum_t)number(rule, "above"), 0)),
		      name);
	FOR_EACH (value, member(rule, "values"))
		check(seccomp_rule_add(filter, action, call, 1,
				       SCMP_CMP(arg, SCMP_CMP_MASKED_EQ, mask,
						(scmp_datum_t)json_integer_value(value))),
		      name);
}

/* libseccomp cannot place a call that it cannot name. New calls have one number on every ABI. */
static void deny_by_number(int program, uint32_t action, json_int_t call)
{
	struct sock_filter code[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
		BPF_STMT(BPF_ALU | BPF_AND | BPF_K, ~X32_BIT),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, (uint32_t)call, 0, 1),
		BPF_STMT(BPF_RET | BPF_K, action),
	};

	check(write_all(program, code, sizeof(code)) ? 0 : -errno, "a call by number");
}

void filter_compile(const struct box *box)
{
	static const uint32_t codes[] = { EPERM, ENOSYS, EAFNOSUPPORT }; /* as in error_names */
	scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ALLOW);
	json_t *rule, *call;

	check(seccomp_attr_set(filter, SCMP_FLTATR_ACT_BADARCH, SCMP_ACT_KILL_PROCESS), "ABIs");
	/* The kernel tries the filter on every call as it loads it, which is quicker on a tree. */
	check(seccomp_attr_set(filter, SCMP_FLTATR_CTL_OPTIMIZE, 2), "a tree");
	for (size_t i = 0; i < ARRAY_LEN(other_abis); i++)
		if (other_abis[i].native == seccomp_arch_native())
			check(seccomp_arch_add(filter, other_abis[i].other), "ABIs");
	FOR_EACH (rule, member(box->plan, "syscalls")) {
		uint32_t action = SCMP_ACT_ERRNO(codes[index_of(text(rule, "errno"), error_names)]);

		FOR_EACH (call, member(rule, "deny"))
			deny_by_name(filter, action, json_string_value(call), rule);
		FOR_EACH (call, member(rule, "numbers"))
			deny_by_number(box->filter, action, json_integer_value(call));
	}
	check(seccomp_export_bpf(filter, box->filter), "export");
}

void filter_load(const struct box *box)
{
	static struct sock_filter code[BPF_MAXINSNS + 1];
	ssize_t size = pread(box->filter, code, sizeof(code), 0);
	struct sock_fprog program = { (unsigned short)((size_t)size / sizeof(*code)), code };

	if (size < 0 || prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) < 0)
		die("cannot load the system call filter: %m; run `snugc doctor` for the cause and "
		    "the cure");
}
