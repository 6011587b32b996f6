#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "executor/helpers/pasta/pasta.h"
#include "executor/lib/host/hostprog.h"
#include "executor/lib/net/drain.h"
#include "executor/lib/net/loop.h"

#define START_TIMEOUT_MS 20000
#define ANSWER_TIMEOUT_MS 3000 /* the kernel's usual patience with a gateway */
#define MAX_ARGUMENTS 64

/* Every pasta since March 2023 knows these. Each word of the first three lines closes a way in. */
#define COMMON_OPTIONS                                                                             \
	"--tcp-ports none --udp-ports none "                                                       \
	"--tcp-ns none --udp-ns none "                                                             \
	"--no-map-gw "                                                                             \
	"--foreground --quiet --no-netns-quit "                                                    \
	"--no-dhcp --no-dhcpv6 --no-ra --ns-ifname " TAP_NAME " "                                  \
	"--mac-addr 02:00:00:00:00:01 --address " ADDRESS_IPV4                                     \
	" --netmask 24 --gateway " GATEWAY_IPV4
/*
 * The AppArmor profile of Debian 12's pasta forbids looking into another process, so the namespaces
 * go in as descriptors. A recent pasta closes all but the standard three.
 */
#define STREAM_OPTIONS "--userns /proc/self/fd/0 --netns /proc/self/fd/1 --pid /proc/self/fd/2"
#define DUAL_STACK_OPTIONS "--address " ADDRESS_IPV6 " --gateway " GATEWAY_IPV6
/* pasta wants an interface to imitate. With lo it starts offline, and works once routed. */
#define IPV4_OPTIONS "--ipv4-only --interface lo"

static struct {
	int user, net; /* the sandbox's namespaces */
	bool ipv6;
	int mtu;
} wanted;

static pid_t pasta;
static int error_pipe, ending, lifeline[2];
static char last_words[512];

static int open_namespace(pid_t init, const char *kind)
{
	AUTO_FREE char *path = format("/proc/%d/ns/%s", init, kind);
	int fd = open(path, O_RDONLY | O_CLOEXEC);

	if (fd < 0)
		die("cannot open %s: %m; run `snugc doctor`", path);
	return fd;
}

/*
 * AppArmor clears the parent-death signal of a program that has a profile. So the helper holds both
 * ends of a pipe, and the kernel kills the owner of one end when the other closes.
 */
static void tie_to_helper(void)
{
	for (size_t i = 0; i < ARRAY_LEN(lifeline); i++)
		if (fcntl(lifeline[i], F_SETOWN, pasta) < 0 ||
		    fcntl(lifeline[i], F_SETSIG, SIGKILL) < 0 ||
		    fcntl(lifeline[i], F_SETFL, O_ASYNC) < 0)
			die("cannot tie pasta to its helper: %m; run `snugc doctor`");
}

static void prepare_child(void)
{
	struct stat unused;

	/* pasta reads the sandbox's packets, so it gets none of the host's variables. */
	clearenv();
	/*
	 * pasta opens this with O_CREAT. Unless the kernel has looked the name up before, it asks
	 * AppArmor whether the file may be created, and the log gets a denial at every run.
	 */
	lstat("/proc/self/fd/2", &unused);
}

static void start(void)
{
	/* Without --runas, root's pasta would become nobody, and outlive this process. */
	AUTO_FREE char *words = format(
		"pasta " COMMON_OPTIONS " " STREAM_OPTIONS " %s --mtu %d --runas %u:%u",
		wanted.ipv6 ? DUAL_STACK_OPTIONS : IPV4_OPTIONS, wanted.mtu, geteuid(), getegid());
	const char *argv[MAX_ARGUMENTS + 1] = { 0 };
	char *rest = words;
	int errors[2];

	for (size_t i = 0; rest && i < MAX_ARGUMENTS; i++)
		argv[i] = strsep(&rest, " ");
	if (pipe2(errors, O_CLOEXEC | O_NONBLOCK) < 0)
		die("cannot make a pipe: %m; check `ulimit -n`");
	pasta = host_program_start_after(prepare_child, argv,
					 (const int[]){ wanted.user, wanted.net, errors[1] });
	if (pasta < 0)
		die("cannot start pasta: %m; run `snugc doctor`");
	tie_to_helper();
	ending = (int)syscall(SYS_pidfd_open, pasta, 0);
	if (ending < 0)
		die("cannot watch pasta: %m; run `snugc doctor`");
	close(errors[1]);
	last_words[0] = '\0';
	error_pipe = errors[0];
}

void pasta_prepare(const struct service *service, bool ipv6, int mtu)
{
	AUTO_FREE char *program = host_program_find("pasta");

	if (!program)
		die("the internet is reached through pasta, which is not on PATH; install the "
		    "package passt, or use allow_hosts, which needs none");
	wanted.user = open_namespace(service->pid, "user");
	wanted.net = open_namespace(service->pid, "net");
	wanted.ipv6 = ipv6;
	wanted.mtu = mtu;
	if (pipe2(lifeline, O_CLOEXEC) < 0)
		die("cannot make a pipe: %m; check `ulimit -n`");
	gateway_allow(START_TIMEOUT_MS + ANSWER_TIMEOUT_MS);
}

/* pasta talks even when all is well, so what it says is kept for when it is not. */
static bool read_words(void)
{
	char bytes[sizeof(last_words) / 2];
	ssize_t count = read(error_pipe, bytes, sizeof(bytes));
	size_t held = strlen(last_words), room, dropped;

	if (count <= 0)
		return false;
	room = sizeof(last_words) - 1 - (size_t)count;
	dropped = held > room ? held - room : 0;
	memmove(last_words, last_words + dropped, held - dropped + 1);
	strncat(last_words, bytes, (size_t)count);
	return true;
}

static void keep_last_words(void *unused)
{
	(void)unused;
	while (read_words())
		continue;
}

/* Its last line that is not about syslog, which an old pasta adds to each message. */
static const char *last_line(void)
{
	const char *found = "it gave no reason";
	char *rest = last_words;

	keep_last_words(NULL);
	for (const char *line; (line = strsep(&rest, "\n"));)
		if (*line && !strstr(line, "syslog"))
			found = line;
	return found;
}

static void notice_end(void *unused)
{
	(void)unused;
	if (poll(&(struct pollfd){ .fd = ending, .events = POLLIN }, 1, 0) > 0)
		die("pasta ended with status %d, and the sandbox is offline; start it again",
		    host_program_wait(pasta));
}

/* The "pid file" is pasta's stderr: once the tap is set up, it writes its pid on a line there. */
static bool has_written_pid(void)
{
	AUTO_FREE char *line = format("\n%d\n", pasta);
	AUTO_FREE char *lines = format("\n%s", last_words);

	return strstr(lines, line);
}

enum outcome { SERVES, HAS_FAILED, IS_NOT_NEEDED };

/* The command runs meanwhile, so the seal must keep up with the host. */
static enum outcome await_outcome(const struct service *service, long long began)
{
	enum { ENDING, WORDS, HOST, RUN };
	struct pollfd events[] = { [ENDING] = { .fd = ending, .events = POLLIN },
				   [WORDS] = { .fd = error_pipe, .events = POLLIN },
				   [HOST] = { .fd = seal_news(), .events = POLLIN },
				   [RUN] = { .fd = SERVICE_CONTROL_FD, .events = POLLIN } };

	while (!has_written_pid()) {
		long long left = began + START_TIMEOUT_MS - loop_now();

		if (left <= 0 || poll(events, ARRAY_LEN(events), (int)left) <= 0)
			die("pasta is not ready after %lld s; run `snugc doctor`",
			    (loop_now() - began) / 1000);
		if (events[HOST].revents)
			seal_follow_host(NULL);
		if (events[ENDING].revents || events[WORDS].revents & POLLHUP)
			return HAS_FAILED;
		if (events[RUN].revents && !gateway_was_sought() && !resolver_was_asked(service))
			return IS_NOT_NEEDED;
		if (events[RUN].revents) {
			events[RUN].fd = -1;
			/* The user's signal then interrupts the poll. */
			drain_catch_signals();
		}
		read_words();
	}
	return SERVES;
}

bool pasta_start(const struct service *service)
{
	long long began = loop_now();
	enum outcome outcome;

	start();
	while ((outcome = await_outcome(service, began)) == HAS_FAILED) {
		if (!wanted.ipv6)
			die("pasta did not start (%s); run `snugc doctor`", last_line());
		/* An old pasta refuses a host whose only routes are of a kind unknown to it. */
		pasta_stop();
		close(error_pipe);
		close(ending);
		wanted.ipv6 = false;
		addresses_keep_to_ipv4();
		gateway_allow(START_TIMEOUT_MS + ANSWER_TIMEOUT_MS);
		start();
	}
	if (outcome == IS_NOT_NEEDED)
		return false;
	/* pasta may have found no use for a family. A client should then soon try the other. */
	gateway_allow(loop_now() - began + ANSWER_TIMEOUT_MS);
	loop_watch(error_pipe, keep_last_words, NULL);
	loop_watch(ending, notice_end, NULL);
	return true;
}

void pasta_stop(void)
{
	/* Failing this, the lifeline ends it when this process exits. */
	if (syscall(SYS_pidfd_send_signal, ending, SIGKILL, NULL, 0) == 0)
		host_program_wait(pasta);
}
