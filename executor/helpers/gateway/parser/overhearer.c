/*
 * Under @net no question about a name has to pass the gateway. A raw socket gets a copy of each,
 * so nothing waits for this process, and nothing depends on it but the run's record.
 */
#include <arpa/inet.h>
#include <linux/filter.h>
#include <netinet/ip.h>
#include <netinet/udp.h>
#include <unistd.h>

#include "executor/helpers/gateway/parser/parser.h"
#include "executor/lib/net/relay.h"
#include "executor/lib/service/confine.h"

/* The longest header of IP, and the longest question. */
#define MAX_BYTES 512
#define WORD_BYTES 4

static int copies = -1;

static void hear(struct reader datagram)
{
	size_t header = (size_t)(*datagram.next & 0x0f) * WORD_BYTES + sizeof(struct udphdr);
	struct dns_query query;

	if (read_bytes(&datagram, header, NULL) && dns_parse(datagram, &query) &&
	    !dns_completes_pair(&query))
		monitor_tell(CALL_LOOKED_UP, query.is_host ? &query.name : NULL);
}

static void read_copies(void *unused)
{
	(void)unused;
	for (size_t round = 0; round < RELAY_ROUNDS; round++) {
		uint8_t bytes[MAX_BYTES];
		ssize_t length = recv(copies, bytes, sizeof(bytes), 0);

		if (length <= 0)
			return;
		hear((struct reader){ bytes, (size_t)length });
	}
	loop_wake(copies, 0);
}

static bool keep_only_questions(const char *resolver)
{
	struct sock_filter code[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct iphdr, daddr)),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, ntohl(inet_addr(resolver)), 0, 4),
		BPF_STMT(BPF_LDX | BPF_B | BPF_MSH, 0),
		BPF_STMT(BPF_LD | BPF_H | BPF_IND, offsetof(struct udphdr, uh_dport)),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, PORT_DNS, 0, 1),
		BPF_STMT(BPF_RET, MAX_BYTES),
		BPF_STMT(BPF_RET, 0),
	};
	struct sock_fprog filter = { ARRAY_LEN(code), code };

	return setsockopt(copies, SOL_SOCKET, SO_ATTACH_FILTER, &filter, sizeof(filter)) == 0;
}

void overhearer_run(const struct service *service, const char *resolver)
{
	service_enter_network(service);
	copies = socket(AF_INET, SOCK_RAW | SOCK_CLOEXEC, IPPROTO_UDP);
	if (copies >= 0 && keep_only_questions(resolver))
		loop_watch(copies, read_copies, NULL);
	else
		warning("the record of this run will lack the names that it looks up: %m");
	child_confine(CONFINE_NOTHING);
	loop_end_on(CHILD_ORDERS_FD);
	monitor_tell(CALL_READY, NULL);
	loop_run();
	_exit(0);
}
