/* The system calls that a confined process may make. */
#include <errno.h>
#include <fcntl.h>
#include <linux/filter.h>
#include <netinet/in.h>
#include <sched.h>
#include <seccomp.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>

#include "executor/lib/service/calls.h"
#include "executor/lib/service/confine.h"
#include "executor/lib/util/util.h"

#define ANY_SOCKET (CONFINE_INET | CONFINE_UNIX | CONFINE_NETLINK)
#define OPEN_TO_CHANGE (O_ACCMODE | O_CREAT | O_TRUNC)
#define SOCKET_TYPE 0xfU /* without SOCK_CLOEXEC and SOCK_NONBLOCK */
#define WHOLE 0xffffffffU
/* TCGETS2 and TCSETS2, which glibc uses from 2.42 on. Its headers cannot name them. */
#define GET_MODES_2 0x802c542aU
#define SET_MODES_2 0x402c542bU
#ifdef SYS_fcntl64
#define FCNTL SCMP_SYS(fcntl64)
#else
#define FCNTL SCMP_SYS(fcntl)
#endif

/* Holds when (the argument of that index & mask) == value. One without a mask is unused. */
struct condition {
	unsigned int argument, mask, value;
};

enum { MAX_CONDITIONS = 2 };

/* clang-format off */
#define IS(argument, value) { (argument), WHOLE, (value) }
#define LACKS(argument, bits) { (argument), (bits), 0 }
#define HAS(argument, bits) { (argument), (bits), (bits) }
#define ALWAYS(name) { .call = SCMP_SYS(name) }
#define WITH(need, name) { .call = SCMP_SYS(name), .needs = (need) }
/* clang-format on */

/* A call is permitted when its conditions hold, to a process with any one of `needs`. */
static const struct permit {
	int call; /* negative where this architecture has no such call */
	unsigned int needs;
	struct condition conditions[MAX_CONDITIONS];
} permits[] = {
	ALWAYS(read),
	ALWAYS(write),
	ALWAYS(recvfrom),
	/* With MSG_FASTOPEN, sending connects a TCP socket to any address. */
	{ SCMP_SYS(sendto), 0, { LACKS(3, MSG_FASTOPEN) } },
	{ SCMP_SYS(sendmsg), 0, { LACKS(2, MSG_FASTOPEN) } },
	{ SCMP_SYS(sendmmsg), 0, { LACKS(3, MSG_FASTOPEN) } },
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
	ALWAYS(accept),
	ALWAYS(accept4),
	ALWAYS(shutdown),
	ALWAYS(getsockname),
	ALWAYS(getpeername),
	ALWAYS(getsockopt),
	/* The other levels can route a connected socket's packets elsewhere. */
	{ SCMP_SYS(setsockopt), 0, { IS(1, SOL_SOCKET) } },
	{ SCMP_SYS(setsockopt), 0, { IS(1, IPPROTO_TCP) } },
	WITH(ANY_SOCKET, setsockopt),
	ALWAYS(close),
	ALWAYS(dup),
	/* F_SETOWN and O_ASYNC are left out: they make the kernel signal other processes. */
	{ FCNTL, 0, { IS(1, F_SETFL), LACKS(2, O_ASYNC) } },
	{ FCNTL, 0, { IS(1, F_GETFL) } },
	{ FCNTL, 0, { IS(1, F_GETFD) } },
	{ FCNTL, 0, { IS(1, F_SETFD) } },
	{ FCNTL, 0, { IS(1, F_DUPFD_CLOEXEC) } },
	{ FCNTL, 0, { IS(1, F_SETPIPE_SZ) } },
	{ FCNTL, 0, { IS(1, F_OFD_GETLK) } },
	{ FCNTL, 0, { IS(1, F_OFD_SETLK) } },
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
	{ SCMP_SYS(prlimit64), 0, { IS(0, 0) } },
	{ SCMP_SYS(ioctl), 0, { IS(1, TCGETS) } },
	{ SCMP_SYS(ioctl), 0, { IS(1, FIONREAD) } },
	{ SCMP_SYS(ioctl), CONFINE_NETLINK, { IS(1, SIOCGIFINDEX) } },
	{ SCMP_SYS(socket), CONFINE_INET, { IS(0, AF_INET) } },
	{ SCMP_SYS(socket), CONFINE_INET, { IS(0, AF_INET6) } },
	{ SCMP_SYS(socket), CONFINE_UNIX, { IS(0, AF_UNIX) } },
	{ SCMP_SYS(socket), CONFINE_NETLINK, { IS(0, AF_NETLINK) } },
	WITH(CONFINE_UNIX, socketpair),
	/* One end of a datagram pair could send to any address. */
	{ SCMP_SYS(socketpair),
	  CONFINE_PAIRS,
	  { IS(0, AF_UNIX), { 1, SOCKET_TYPE, SOCK_STREAM } } },
	{ SCMP_SYS(socketpair),
	  CONFINE_PAIRS,
	  { IS(0, AF_UNIX), { 1, SOCKET_TYPE, SOCK_SEQPACKET } } },
	WITH(ANY_SOCKET, connect),
	WITH(CONFINE_NETLINK | CONFINE_LISTEN, bind),
	WITH(CONFINE_LISTEN, listen),
	{ SCMP_SYS(openat), CONFINE_READ, { LACKS(2, OPEN_TO_CHANGE) } },
	WITH(CONFINE_READ, readlink),
	WITH(CONFINE_READ | CONFINE_LINKS, readlinkat),
	WITH(CONFINE_READ, getdents64),
	WITH(CONFINE_READ, fgetxattr),
	WITH(CONFINE_REMOVE, unlinkat),
	WITH(CONFINE_READ, access),
	WITH(CONFINE_READ, faccessat),
	WITH(CONFINE_READ, faccessat2),
	{ SCMP_SYS(clone), CONFINE_THREADS, { HAS(0, CLONE_THREAD) } },
	WITH(CONFINE_THREADS, set_robust_list),
	WITH(CONFINE_THREADS, rseq),
	WITH(CONFINE_THREADS, sched_getaffinity),
	{ SCMP_SYS(ioctl), 0, { IS(1, GET_MODES_2) } },
	{ SCMP_SYS(ioctl), CONFINE_TERMINAL, { IS(1, TCSETS) } },
	{ SCMP_SYS(ioctl), CONFINE_TERMINAL, { IS(1, SET_MODES_2) } },
	{ SCMP_SYS(ioctl), CONFINE_TERMINAL, { IS(1, TIOCGPGRP) } },
	{ SCMP_SYS(ioctl), CONFINE_TERMINAL, { IS(1, TIOCGWINSZ) } },
	{ SCMP_SYS(ioctl), CONFINE_TERMINAL, { IS(1, TIOCSWINSZ) } },
	WITH(CONFINE_TERMINAL, getpgid),
	WITH(CONFINE_TERMINAL, getpgrp),
	WITH(CONFINE_TERMINAL, getppid),
	{ SCMP_SYS(kill), CONFINE_TERMINAL, { IS(0, 0), IS(1, SIGTSTP) } },
	{ SCMP_SYS(kill), CONFINE_TERMINAL, { IS(0, 0), IS(1, SIGTTIN) } },
	{ SCMP_SYS(pidfd_send_signal), CONFINE_TERMINAL, { IS(1, SIGTSTP) } },
	WITH(CONFINE_CHILDREN, pidfd_send_signal),
	ALWAYS(wait4),
	WITH(CONFINE_CHILDREN, waitid),
};

/* In instructions. */
enum {
	CONDITION_LENGTH = 3,
	LONGEST_PERMIT = MAX_CONDITIONS * CONDITION_LENGTH + 3,
	FILTER_FRAME = 5,
};

struct filter {
	struct sock_filter code[ARRAY_LEN(permits) * LONGEST_PERMIT + FILTER_FRAME];
	unsigned short length;
};

static void emit(struct filter *filter, uint16_t operation, size_t operand)
{
	filter->code[filter->length++] = (struct sock_filter)BPF_STMT(operation, (uint32_t)operand);
}

/* The next `count` instructions run only if the accumulator is `value`. */
static void emit_if(struct filter *filter, uint32_t value, size_t count)
{
	filter->code[filter->length++] =
		(struct sock_filter)BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, value, 0, (uint8_t)count);
}

/* The next `count` instructions run only if the condition holds. */
static void emit_condition(struct filter *filter, const struct condition *condition, size_t count)
{
	size_t low_half = __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? sizeof(uint32_t) : 0;
	size_t argument =
		offsetof(struct seccomp_data, args) + condition->argument * sizeof(uint64_t);

	emit(filter, BPF_LD | BPF_ABS, argument + low_half);
	emit(filter, BPF_ALU | BPF_AND, condition->mask);
	emit_if(filter, condition->value, count);
}

/* Expects the call's number in the accumulator, and leaves it there. */
static void emit_permit(struct filter *filter, const struct permit *permit)
{
	size_t count = 0;

	while (count < MAX_CONDITIONS && permit->conditions[count].mask)
		count++;
	emit_if(filter, (uint32_t)permit->call, count ? count * CONDITION_LENGTH + 2 : 1);
	for (size_t i = 0; i < count; i++)
		emit_condition(filter, &permit->conditions[i],
			       (count - i - 1) * CONDITION_LENGTH + 1);
	emit(filter, BPF_RET, SECCOMP_RET_ALLOW);
	if (count)
		emit(filter, BPF_LD | BPF_ABS, offsetof(struct seccomp_data, nr));
}

/* Assembled here because libseccomp takes longer over an allow list than a whole launch does. */
void restrict_calls(unsigned int needs)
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
