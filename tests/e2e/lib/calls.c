/* Makes one system call, named by the argument, and prints the errno that it gave, or "ok". */
#include <errno.h>
#include <linux/sched.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#define HIGH_BITS (1L << 32)
#define QUOTACTL_FD 443
#define OPEN_TREE_ATTR 467
#define FILE_GETATTR 468
#define FAN_REPORT_FID 0x200
#define KEYCTL_ON_I386 288
#define SOCKETCALL_ON_I386 102

/* The arguments are wrong or harmless, so that without a filter none of these gives EPERM. */
static const struct {
	const char *name;
	long number, arguments[3];
} calls[] = {
	{ "add_key", SYS_add_key, { 0 } },
	{ "keyctl", SYS_keyctl, { -1 } },
	{ "request_key", SYS_request_key, { 0 } },
	{ "bpf", SYS_bpf, { -1 } },
	{ "userfaultfd", SYS_userfaultfd, { 1 } },
	{ "perf_event_open", SYS_perf_event_open, { 0 } },
	{ "io_uring_enter", SYS_io_uring_enter, { -1 } },
	{ "mount", SYS_mount, { 0 } },
	{ "open_tree", SYS_open_tree, { -1 } },
	{ "open_tree_attr", OPEN_TREE_ATTR, { -1 } },
	{ "unshare_user", SYS_unshare, { CLONE_NEWUSER } },
	{ "unshare_files", SYS_unshare, { CLONE_FILES } },
	{ "clone_user", SYS_clone, { CLONE_NEWUSER | CLONE_FS } },
	{ "clone3", SYS_clone3, { 0 } },
	{ "ptrace", SYS_ptrace, { -1 } },
	{ "setns", SYS_setns, { -1 } },
	{ "chroot", SYS_chroot, { 0 } },
	{ "quotactl", SYS_quotactl, { -1 } },
	{ "quotactl_fd", QUOTACTL_FD, { -1 } },
	{ "mbind", SYS_mbind, { 0 } },
	{ "get_mempolicy", SYS_get_mempolicy, { 0 } },
	{ "move_pages", SYS_move_pages, { 0 } },
	{ "personality", SYS_personality, { -1 } },
	{ "kcmp", SYS_kcmp, { -1 } },
	{ "process_madvise", SYS_process_madvise, { -1 } },
	{ "fanotify_init", SYS_fanotify_init, { FAN_REPORT_FID } },
	{ "file_getattr", FILE_GETATTR, { -1 } },
	{ "uname", SYS_uname, { 0 } },
	{ "tiocsti", SYS_ioctl, { -1, TIOCSTI } },
	{ "tiocsti_high", SYS_ioctl, { -1, TIOCSTI | HIGH_BITS } },
	{ "tioclinux", SYS_ioctl, { -1, TIOCLINUX } },
	{ "tiocgwinsz", SYS_ioctl, { -1, TIOCGWINSZ } },
	{ "vsock", SYS_socket, { AF_VSOCK, -1 } },
	{ "vsock_high", SYS_socket, { AF_VSOCK | HIGH_BITS, -1 } },
	{ "ax25", SYS_socket, { AF_AX25, -1 } },
	{ "unix", SYS_socket, { AF_UNIX, SOCK_STREAM } },
	{ "inet", SYS_socket, { AF_INET, SOCK_STREAM } },
	{ "netlink", SYS_socket, { AF_NETLINK, SOCK_RAW } },
};

#ifdef __x86_64__
static long call_as_i386(long number, long argument)
{
	long result;

	__asm__ volatile("int $0x80"
			 : "=a"(result)
			 : "a"(number), "b"(argument), "c"(0)
			 : "memory", "r8", "r9", "r10", "r11");
	errno = (int)-result;
	return (int)result;
}
#endif

static long call(const char *name)
{
	for (size_t i = 0; i < sizeof(calls) / sizeof(*calls); i++)
		if (strcmp(calls[i].name, name) == 0)
			return syscall(calls[i].number, calls[i].arguments[0],
				       calls[i].arguments[1], calls[i].arguments[2], 0, 0, 0);
#ifdef __x86_64__
	if (strcmp(name, "keyctl_i386") == 0)
		return call_as_i386(KEYCTL_ON_I386, -1);
	if (strcmp(name, "socketcall_i386") == 0)
		return call_as_i386(SOCKETCALL_ON_I386, 1);
#endif
	errno = ENOMSG;
	return -1;
}

int main(int argc, char **argv)
{
	return argc != 2 || puts(call(argv[1]) < 0 ? strerrorname_np(errno) : "ok") < 0;
}
