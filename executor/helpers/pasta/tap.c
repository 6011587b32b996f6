/* The sandbox's network device: making it, and what keeps packets from leaving by it. */
#include <arpa/inet.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/if_tun.h>
#include <linux/pkt_cls.h>
#include <linux/pkt_sched.h>
#include <linux/rtnetlink.h>
#include <net/if.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "executor/helpers/pasta/pasta.h"
#include "executor/lib/host/hostprog.h"
#include "executor/lib/util/buffer.h"

static int netlink = -1;
static int tap;

int netlink_open(uint32_t groups)
{
	struct sockaddr_nl address = { .nl_family = AF_NETLINK, .nl_groups = groups };
	int fd = socket(AF_NETLINK, SOCK_RAW | SOCK_CLOEXEC, NETLINK_ROUTE);

	if (fd < 0 || bind(fd, (const struct sockaddr *)&address, sizeof(address)) < 0)
		die("cannot open a routing socket: %m; run `snugc doctor`");
	return fd;
}

/* A tap that goes with its last descriptor holds pasta's exit up for tens of milliseconds. */
static void make_persistent_tap(void)
{
	struct ifreq request = { .ifr_name = TAP_NAME, .ifr_flags = IFF_TAP | IFF_NO_PI };
	AUTO_CLOSE int tun = open("/dev/net/tun", O_RDWR | O_CLOEXEC);

	if (tun < 0 || ioctl(tun, TUNSETIFF, &request) < 0 || ioctl(tun, TUNSETPERSIST, 1) < 0)
		die("the internet is reached through /dev/net/tun: %m; run `snugc doctor` for the "
		    "cure, or use allow_hosts, which does without");
}

/*
 * A child does the work, so that this process stays in the host's network. Using the child's socket
 * takes no capability: whoever made a user namespace has them all over it, from outside.
 */
void tap_make(const struct service *service)
{
	struct ifreq request = { .ifr_name = TAP_NAME };
	int ends[2];
	pid_t child;

	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0 || (child = fork()) < 0)
		die("cannot start a process: %m; check `ulimit -a`");
	if (child == 0) {
		service_enter_network(service);
		make_persistent_tap();
		_exit(send_fd(ends[1], netlink_open(0)) ? 0 : EXIT_REFUSED);
	}
	close(ends[1]);
	if (!receive_fd(ends[0], &netlink))
		_exit(host_program_wait(child));
	host_program_wait(child);
	close(ends[0]);
	if (ioctl(netlink, SIOCGIFINDEX, &request) < 0)
		die("cannot find " TAP_NAME " in the sandbox: %m; run `snugc doctor`");
	tap = request.ifr_ifindex;
}

static void add_attribute(struct buffer *to, unsigned short type, const void *value, size_t size)
{
	static const uint8_t padding[RTA_ALIGNTO];
	struct rtattr attribute = { (unsigned short)(sizeof(attribute) + size), type };

	buffer_add(to, &attribute, sizeof(attribute));
	buffer_add(to, value, size);
	buffer_add(to, padding, -size % sizeof(padding));
}

#define CREATE (NLM_F_CREATE | NLM_F_APPEND)

/* Asks for a change to the sandbox's network. Returns whether it now holds. */
static bool change(uint16_t type, uint16_t how, const void *head, size_t size,
		   const struct buffer *attributes)
{
	struct nlmsghdr header = {
		.nlmsg_len = (uint32_t)(sizeof(header) + size + attributes->length),
		.nlmsg_type = type,
		.nlmsg_flags = NLM_F_REQUEST | NLM_F_ACK | how,
	};
	AUTO_BUFFER struct buffer request = { 0 };
	uint8_t reply[1024];
	struct prefix unused;
	ssize_t length;

	buffer_add(&request, &header, sizeof(header));
	buffer_add(&request, head, size);
	buffer_add(&request, attributes->data, attributes->length);
	if (send(netlink, request.data, request.length, 0) < 0 ||
	    (length = recv(netlink, reply, sizeof(reply), 0)) < 0)
		die("cannot change the sandbox's network: %m; it is offline, so start it again");
	return route_read(&(struct reader){ reply, (size_t)length }, &unused) == ROUTE_END ||
	       errno == EEXIST;
}

bool tap_turn_back(const struct prefix *prefix)
{
	/* Ahead of the kernel's own IPv6 routes on the tap, and behind those on lo. */
	static const uint32_t metric = 1;
	struct rtmsg route = { .rtm_family = prefix->family,
			       .rtm_dst_len = prefix->length,
			       .rtm_table = RT_TABLE_LOCAL,
			       .rtm_protocol = RTPROT_STATIC,
			       .rtm_scope = RT_SCOPE_HOST,
			       .rtm_type = RTN_LOCAL };
	AUTO_BUFFER struct buffer attributes = { 0 };

	add_attribute(&attributes, RTA_DST, prefix->bytes, prefix->family == AF_INET ? 4 : 16);
	add_attribute(&attributes, RTA_OIF, &tap, sizeof(tap));
	add_attribute(&attributes, RTA_PRIORITY, &metric, sizeof(metric));
	return change(RTM_NEWROUTE, CREATE, &route, sizeof(route), &attributes);
}

/*
 * pasta drops what the host's socket has no room for, and says nothing. At the usual 200 ms before
 * sending again, a fast upload would do little but wait. Reno, which every kernel has, does not
 * pace what only crosses to another process.
 */
static void hasten(uint8_t family, const char *gateway)
{
	static const uint32_t locked = 1 << RTAX_RTO_MIN, milliseconds = 2;
	struct rtmsg route = { .rtm_family = family,
			       .rtm_table = RT_TABLE_MAIN,
			       .rtm_protocol = RTPROT_STATIC,
			       .rtm_type = RTN_UNICAST };
	AUTO_BUFFER struct buffer attributes = { 0 }, metrics = { 0 };
	uint8_t address[16];

	inet_pton(family, gateway, address);
	add_attribute(&metrics, RTAX_LOCK, &locked, sizeof(locked));
	add_attribute(&metrics, RTAX_RTO_MIN, &milliseconds, sizeof(milliseconds));
	add_attribute(&metrics, RTAX_CC_ALGO, "reno", sizeof("reno"));
	add_attribute(&attributes, RTA_GATEWAY, address, family == AF_INET ? 4 : 16);
	add_attribute(&attributes, RTA_OIF, &tap, sizeof(tap));
	add_attribute(&attributes, RTA_METRICS, metrics.data, metrics.length);
	/* This fails for a family to which pasta has given no route. */
	change(RTM_NEWROUTE, NLM_F_REPLACE, &route, sizeof(route), &attributes);
}

void tap_hasten_retransmission(void)
{
	hasten(AF_INET, GATEWAY_IPV4);
	hasten(AF_INET6, GATEWAY_IPV6);
}

/*
 * For a socket bound to a device, IPv4 consults no route about 224.0.0.1, which is the host too.
 * And an old pasta replies to the last IPv6 source that it saw, even the "::" of an address probe.
 */
void tap_filter(void)
{
	enum { TYPE = 2 * ETH_ALEN, IPV4_DESTINATION = ETH_HLEN + 16, IPV6_SOURCE = ETH_HLEN + 8 };
	static const struct sock_filter program[] = {
		BPF_STMT(BPF_LD | BPF_H | BPF_ABS, TYPE),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, ETH_P_IP, 0, 2),
		BPF_STMT(BPF_LD | BPF_B | BPF_ABS, IPV4_DESTINATION),
		BPF_JUMP(BPF_JMP | BPF_JGE | BPF_K, 224, 3, 4),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, ETH_P_IPV6, 0, 3),
		BPF_STMT(BPF_LD | BPF_B | BPF_ABS, IPV6_SOURCE),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, 0, 0, 1),
		BPF_STMT(BPF_RET, TC_ACT_SHOT),
		BPF_STMT(BPF_RET, TC_ACT_OK),
	};
	static const uint16_t length = ARRAY_LEN(program);
	static const uint32_t flags = TCA_BPF_FLAG_ACT_DIRECT;
	struct tcmsg hook = { .tcm_ifindex = tap,
			      .tcm_handle = TC_H_MAKE(TC_H_CLSACT, 0),
			      .tcm_parent = TC_H_CLSACT };
	struct tcmsg filter = { .tcm_ifindex = tap,
				.tcm_parent = TC_H_MAKE(TC_H_CLSACT, TC_H_MIN_EGRESS),
				.tcm_info = htons(ETH_P_ALL) };
	AUTO_BUFFER struct buffer of_hook = { 0 }, of_filter = { 0 }, options = { 0 };

	add_attribute(&of_hook, TCA_KIND, "clsact", sizeof("clsact"));
	add_attribute(&options, TCA_BPF_OPS_LEN, &length, sizeof(length));
	add_attribute(&options, TCA_BPF_OPS, program, sizeof(program));
	add_attribute(&options, TCA_BPF_FLAGS, &flags, sizeof(flags));
	add_attribute(&of_filter, TCA_KIND, "bpf", sizeof("bpf"));
	add_attribute(&of_filter, TCA_OPTIONS, options.data, options.length);
	if (!change(RTM_NEWQDISC, CREATE, &hook, sizeof(hook), &of_hook) ||
	    !change(RTM_NEWTFILTER, CREATE, &filter, sizeof(filter), &of_filter))
		die("cannot keep multicast from the host: %m; load the kernel modules sch_ingress and "
		    "cls_bpf, or use allow_hosts, which does without");
}
