/*
 * A connection to a port with no listener never reaches the gateway: the sandbox's kernel answers
 * it with a reset. A raw socket overhears those, so that the end of the run can name the port.
 */
#include <linux/filter.h>
#include <netinet/ip.h>
#include <netinet/tcp.h>

#include "executor/helpers/gateway/parser/parser.h"
#include "executor/lib/net/relay.h"

struct reset {
	struct iphdr ip;
	struct tcphdr tcp;
};

static int resets = -1;

static void note_closed_port(const struct reset *reset)
{
	struct sockaddr_in place = { AF_INET, reset->tcp.th_sport, { reset->ip.saddr }, { 0 } };
	struct host dialled = names_dialled_at(&place);

	if (dialled.port &&
	    (dialled.kind == HOST_NAME || host_list_has(&listed, &dialled, host_covers_name)))
		monitor_tell(CALL_CLOSED_PORT, &dialled);
}

static void read_resets(void *unused)
{
	(void)unused;
	for (size_t round = 0; round < RELAY_ROUNDS; round++) {
		struct reset reset;
		ssize_t length = recv(resets, &reset, sizeof(reset), 0);

		if (length < 0)
			return;
		if (length == sizeof(reset))
			note_closed_port(&reset);
	}
	loop_wake(resets, 0);
}

/* Only the answer to a SYN has these flags and the number 0. Loopback is the sandbox's own. */
void closed_ports_watch(void)
{
	static struct sock_filter code[] = {
		BPF_STMT(BPF_LD | BPF_B | BPF_ABS, offsetof(struct reset, tcp.th_flags)),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, TH_RST | TH_ACK, 0, 5),
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct reset, tcp.th_seq)),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, 0, 0, 3),
		BPF_STMT(BPF_LD | BPF_B | BPF_ABS, offsetof(struct reset, ip.saddr)),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, IN_LOOPBACKNET, 1, 0),
		BPF_STMT(BPF_RET, sizeof(struct reset)),
		BPF_STMT(BPF_RET, 0),
	};
	struct sock_fprog filter = { ARRAY_LEN(code), code };

	/* Where a security module forbids the socket, the ports are as closed, and go unreported.
	 */
	resets = monitor_descriptor(CALL_RAW_TCP, NULL);
	if (setsockopt(resets, SOL_SOCKET, SO_ATTACH_FILTER, &filter, sizeof(filter)) < 0)
		close_fd(&resets);
	else
		loop_watch(resets, read_resets, NULL);
}
