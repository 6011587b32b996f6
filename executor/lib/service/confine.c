#include <errno.h>
#include <fcntl.h>
#include <linux/capability.h>
#include <linux/filter.h>
#include <linux/landlock.h>
#include <sched.h>
#include <seccomp.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "executor/lib/service/confine.h"
#include "executor/lib/util/util.h"

#define ANY_SOCKET (CONFINE_INET | CONFINE_UNIX | CONFINE_NETLINK)
#define OPEN_TO_CHANGE (O_ACCMODE | O_CREAT | O_TRUNC)
#define REMOVING (LANDLOCK_ACCESS_FS_REMOVE_FILE | LANDLOCK_ACCESS_FS_REMOVE_DIR)
#define WHOLE 0xffffffffU
/* TCGETS2 and TCSETS2, which glibc uses from 2.42 on. Its headers cannot name them. */
#define GET_MODES_2 0x802c542aU
#define SET_MODES_2 0x402c542bU

/* A call is permitted when (argument & mask) == value, to a helper with any one of `needs`. */
static const struct permit {
	int call; /* negative where this architecture has no such call */
	unsigned int needs;
	unsigned int argument, mask, value;
} permits[] = {
#define ALWAYS(name)                                                                               \
	{                                                                                          \
		.call = SCMP_SYS(name)                                                             \
	}
#define WITH(need, name)                                                                           \
	{                                                                                          \
		.call = SCMP_SYS(name), .needs = (need)                                            \
	}
	ALWAYS(read),
	ALWAYS(write),
	ALWAYS(recvfrom),
	ALWAYS(sendto),
	ALWAYS(epoll_wait),
	ALWAYS(epoll_pwait),
	ALWAYS(epoll_ctl),
	ALWAYS(epoll_create1),
	ALWAYS(poll),
	ALWAYS(ppoll),
	ALWAYS(readv),
	ALWAYS(writev),
	ALWAYS(pread64),
	ALWAYS(lseek),
	ALWAYS(ftruncate),
	ALWAYS(recvmsg),
	ALWAYS(sendmsg),
	ALWAYS(sendmmsg),
	ALWAYS(accept),
	ALWAYS(accept4),
	ALWAYS(shutdown),
	ALWAYS(getsockname),
	ALWAYS(getpeername),
	ALWAYS(getsockopt),
	ALWAYS(setsockopt),
	ALWAYS(close),
	ALWAYS(dup),
	ALWAYS(fcntl),
	ALWAYS(fcntl64),
	ALWAYS(pipe2),
	ALWAYS(splice),
	ALWAYS(eventfd2),
	ALWAYS(memfd_create), /* service_ready sends its reply in one */
	ALWAYS(fstat),
	ALWAYS(newfstatat),
	ALWAYS(statx),
	ALWAYS(brk),
	ALWAYS(mmap),
	ALWAYS(mmap2),
	ALWAYS(munmap),
	ALWAYS(mremap),
	ALWAYS(mprotect),
	ALWAYS(madvise),
	ALWAYS(futex),
	ALWAYS(sched_yield),
	ALWAYS(getrandom),
	ALWAYS(clock_gettime),
	ALWAYS(clock_nanosleep),
	ALWAYS(gettimeofday),
	ALWAYS(getpid),
	ALWAYS(gettid),
	ALWAYS(getuid),
	ALWAYS(geteuid),
	ALWAYS(getgid),
	ALWAYS(getegid),
	ALWAYS(uname),
	ALWAYS(sysinfo),
	ALWAYS(rt_sigaction),
	ALWAYS(rt_sigprocmask),
	ALWAYS(rt_sigreturn),
	ALWAYS(sigaltstack),
	ALWAYS(restart_syscall),
	ALWAYS(exit),
	ALWAYS(exit_group),
	{ SCMP_SYS(prlimit64), 0, 0, WHOLE, 0 },
	{ SCMP_SYS(ioctl), 0, 1, WHOLE, TCGETS },
	{ SCMP_SYS(ioctl), 0, 1, WHOLE, FIONREAD },
	{ SCMP_SYS(ioctl), CONFINE_NETLINK, 1, WHOLE, SIOCGIFINDEX },
	{ SCMP_SYS(socket), CONFINE_INET, 0, WHOLE, AF_INET },
	{ SCMP_SYS(socket), CONFINE_INET, 0, WHOLE, AF_INET6 },
	{ SCMP_SYS(socket), CONFINE_UNIX, 0, WHOLE, AF_UNIX },
	{ SCMP_SYS(socket), CONFINE_NETLINK, 0, WHOLE, AF_NETLINK },
	WITH(CONFINE_UNIX, socketpair),
	WITH(ANY_SOCKET, connect),
	WITH(CONFINE_NETLINK | CONFINE_LISTEN, bind),
	WITH(CONFINE_LISTEN, listen),
	{ SCMP_SYS(openat), CONFINE_READ, 2, OPEN_TO_CHANGE, O_RDONLY },
	WITH(CONFINE_READ, readlink),
	WITH(CONFINE_READ, readlinkat),
	WITH(CONFINE_READ, getdents64),
	WITH(CONFINE_READ, fgetxattr),
	WITH(CONFINE_REMOVE, unlinkat),
	WITH(CONFINE_READ, access),
	WITH(CONFINE_READ, faccessat),
	WITH(CONFINE_READ, faccessat2),
	{ SCMP_SYS(clone), CONFINE_THREADS, 0, CLONE_THREAD, CLONE_THREAD },
	WITH(CONFINE_THREADS, set_robust_list),
	WITH(CONFINE_THREADS, rseq),
	WITH(CONFINE_THREADS, sched_getaffinity),
	{ SCMP_SYS(ioctl), 0, 1, WHOLE, GET_MODES_2 },
	{ SCMP_SYS(ioctl), CONFINE_TERMINAL, 1, WHOLE, TCSETS },
	{ SCMP_SYS(ioctl), CONFINE_TERMINAL, 1, WHOLE, SET_MODES_2 },
	{ SCMP_SYS(ioctl), CONFINE_TERMINAL, 1, WHOLE, TIOCGPGRP },
	{ SCMP_SYS(ioctl), CONFINE_TERMINAL, 1, WHOLE, TIOCGWINSZ },
	{ SCMP_SYS(ioctl), CONFINE_TERMINAL, 1, WHOLE, TIOCSWINSZ },
	WITH(CONFINE_TERMINAL, getpgid),
	WITH(CONFINE_TERMINAL, getpgrp),
	WITH(CONFINE_TERMINAL, getppid),
	WITH(CONFINE_CHILDREN | CONFINE_TERMINAL, kill),
	WITH(CONFINE_CHILDREN, pidfd_send_signal),
	ALWAYS(wait4),
	WITH(CONFINE_CHILDREN, waitid),
};

enum { LONGEST_PERMIT = 6, FILTER_FRAME = 5 };

struct filter {
	struct sock_filter code[ARRAY_LEN(permits) * LONGEST_PERMIT + FILTER_FRAME];
	unsigned short length;
};

static int ruleset = -1;

#ifdef __SANITIZE_ADDRESS__
/* LeakSanitizer would have to trace this process as it exits. */
int __lsan_is_turned_off(void);
int __lsan_is_turned_off(void)
{
	return 1;
}
#endif

static void emit(struct filter *filter, uint16_t operation, size_t operand)
{
	filter->code[filter->length++] = (struct sock_filter)BPF_STMT(operation, (uint32_t)operand);
}

/* The next `count` instructions run only if the accumulator is `value`. */
static void emit_if(struct filter *filter, uint32_t value, uint8_t count)
{
	filter->code[filter->length++] =
		(struct sock_filter)BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, value, 0, count);
}

/* Expects the call's number in the accumulator, and leaves it there. */
static void emit_permit(struct filter *filter, const struct permit *permit)
{
	size_t low_half = __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? sizeof(uint32_t) : 0;
	size_t argument = offsetof(struct seccomp_data, args) + permit->argument * sizeof(uint64_t);

	if (!permit->mask) {
		emit_if(filter, (uint32_t)permit->call, 1);
		emit(filter, BPF_RET, SECCOMP_RET_ALLOW);
		return;
	}
	emit_if(filter, (uint32_t)permit->call, LONGEST_PERMIT - 1);
	emit(filter, BPF_LD | BPF_ABS, argument + low_half);
	emit(filter, BPF_ALU | BPF_AND, permit->mask);
	emit_if(filter, permit->value, 1);
	emit(filter, BPF_RET, SECCOMP_RET_ALLOW);
	emit(filter, BPF_LD | BPF_ABS, offsetof(struct seccomp_data, nr));
}

/* Assembled here because libseccomp takes longer over an allow list than a whole launch does. */
static void restrict_calls(unsigned int needs)
{
	struct filter filter = { 0 };
	struct sock_fprog program = { .filter = filter.code };

	emit(&filter, BPF_LD | BPF_ABS, offsetof(struct seccomp_data, arch));
	filter.code[filter.length++] = (struct sock_filter)BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K,
								    seccomp_arch_native(), 1, 0);
	emit(&filter, BPF_RET, SECCOMP_RET_KILL_PROCESS);
	emit(&filter, BPF_LD | BPF_ABS, offsetof(struct seccomp_data, nr));
	for (size_t i = 0; i < ARRAY_LEN(permits); i++)
		if (permits[i].call >= 0 && (!permits[i].needs || permits[i].needs & needs))
			emit_permit(&filter, &permits[i]);
	/* ENOSYS makes the C library fall back from clone3, whose flags no filter can see. */
	emit(&filter, BPF_RET, SECCOMP_RET_ERRNO | ENOSYS);
	program.len = filter.length;
	if (prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) < 0)
		die("cannot filter this helper's system calls: %m; run `snugc doctor`");
}

/* False on a kernel without Landlock. */
static bool open_ruleset(void)
{
	struct landlock_ruleset_attr handled = {
		.handled_access_fs =
			LANDLOCK_ACCESS_FS_READ_FILE | LANDLOCK_ACCESS_FS_READ_DIR | REMOVING,
	};

	if (ruleset < 0)
		ruleset = (int)syscall(SYS_landlock_create_ruleset, &handled, sizeof(handled), 0);
	if (ruleset < 0 && errno != ENOSYS && errno != EOPNOTSUPP)
		die("cannot restrict this helper's files: %m; run `snugc doctor`");
	return ruleset >= 0;
}

static void allow(const char *path, uint64_t in_directory)
{
	AUTO_CLOSE int fd = open(path, O_PATH | O_CLOEXEC);
	struct landlock_path_beneath_attr rule = { LANDLOCK_ACCESS_FS_READ_FILE, fd };
	struct stat status;

	if (fd < 0 || fstat(fd, &status) < 0 || !open_ruleset())
		return;
	if (S_ISDIR(status.st_mode))
		rule.allowed_access |= LANDLOCK_ACCESS_FS_READ_DIR | in_directory;
	if (syscall(SYS_landlock_add_rule, ruleset, LANDLOCK_RULE_PATH_BENEATH, &rule, 0) < 0)
		die("cannot keep %s readable to this helper: %m; run `snugc doctor`", path);
}

void confine_allow_reading(const char *path)
{
	allow(path, 0);
}

void confine_allow_removing(const char *path)
{
	allow(path, REMOVING);
}

static void restrict_reading(void)
{
	if (open_ruleset() && syscall(SYS_landlock_restrict_self, ruleset, 0) < 0)
		die("cannot restrict this helper's files: %m; run `snugc doctor`");
	close_fd(&ruleset);
}

void confine(unsigned int needs)
{
	struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct none[_LINUX_CAPABILITY_U32S_3] = { 0 };

	if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) < 0 || prctl(PR_SET_DUMPABLE, 0, 0, 0, 0) < 0 ||
	    syscall(SYS_capset, &header, none) < 0)
		die("cannot drop this helper's privileges: %m; run `snugc doctor`");
	if (needs & CONFINE_READ)
		restrict_reading();
	restrict_calls(needs);
}
