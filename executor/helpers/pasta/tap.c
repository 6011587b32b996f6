/* The sandbox's network device: making it, and what keeps packets from leaving by it. */
#include <arpa/inet.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/if_tun.h>
#include <linux/pkt_cls.h>
#include <linux/pkt_sched.h>
#include <net/if.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "executor/helpers/pasta/pasta.h"
#include "executor/lib/host/hostprog.h"

#define CREATE (NLM_F_CREATE | NLM_F_APPEND)

static struct mnl_socket *netlink;
static int tap;

/* A tap that goes with its last descriptor holds pasta's exit up for tens of milliseconds. */
static void make_persistent_tap(void)
{
	struct ifreq request = { .ifr_name = TAP_NAME, .ifr_flags = IFF_TAP | IFF_NO_PI };
	AUTO_CLOSE int tun = open("/dev/net/tun", O_RDWR | O_CLOEXEC);

	if (tun < 0 || ioctl(tun, TUNSETIFF, &request) < 0 || ioctl(tun, TUNSETPERSIST, 1) < 0)
		die("the internet is reached through /dev/net/tun: %m; run `snugc doctor` for the "
		    "cure, or use allow_hosts, which does without");
}

static bool switch_off(const char *setting)
{
	AUTO_CLOSE int fd = open(setting, O_WRONLY | O_CLOEXEC);

	return fd >= 0 && write_all(fd, "0", 1);
}

/* Until pasta comes, the tap has no carrier. The kernel may notice that late, and drop what waits.
 */
static bool keep_packets_without_carrier(void)
{
	return switch_off("/proc/sys/net/ipv4/conf/" TAP_NAME "/arp_evict_nocarrier") &&
	       switch_off("/proc/sys/net/ipv6/conf/" TAP_NAME "/ndisc_evict_nocarrier");
}

/*
 * A child does the work, so that this process stays in the host's network. Using the child's socket
 * takes no capability: whoever made a user namespace has them all over it, from outside.
 */
bool tap_make(const struct service *service)
{
	struct ifreq request = { .ifr_name = TAP_NAME };
	int ends[2], fd;
	bool keeps_packets;
	pid_t child;

	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0 || (child = fork()) < 0)
		die("cannot start a process: %m; check `ulimit -a`");
	if (child == 0) {
		service_enter_network(service);
		make_persistent_tap();
		netlink = netlink_open(0);
		if (!netlink || !send_fd(ends[1], mnl_socket_get_fd(netlink)))
			die("cannot open a routing socket: %m; run `snugc doctor`");
		_exit(keep_packets_without_carrier() ? 0 : 1);
	}
	close(ends[1]);
	if (!receive_fd(ends[0], &fd))
		_exit(host_program_wait(child));
	keeps_packets = host_program_wait(child) == 0;
	close(ends[0]);
	netlink = mnl_socket_fdopen(fd);
	if (!netlink || ioctl(fd, SIOCGIFINDEX, &request) < 0)
		die("cannot find " TAP_NAME " in the sandbox: %m; run `snugc doctor`");
	tap = request.ifr_ifindex;
	return keeps_packets;
}

uint32_t tap_index(void)
{
	return (uint32_t)tap;
}

bool tap_ask(const union netlink_request *request, mnl_cb_t handle, void *data)
{
	return netlink_ask(netlink, request, handle, data);
}

/* Asks for a change to the sandbox's network. Returns whether it holds. */
static bool change(const union netlink_request *request)
{
	return netlink_ask(netlink, request, NULL, NULL) || errno == EEXIST;
}

bool tap_turn_back(const struct prefix *prefix)
{
	union netlink_request request = { 0 };
	struct rtmsg *route = netlink_begin(&request, RTM_NEWROUTE, CREATE, sizeof(*route));

	*route = (struct rtmsg){ .rtm_family = prefix->family,
				 .rtm_dst_len = prefix->length,
				 .rtm_table = RT_TABLE_LOCAL,
				 .rtm_protocol = RTPROT_STATIC,
				 .rtm_scope = RT_SCOPE_HOST,
				 .rtm_type = RTN_LOCAL };
	mnl_attr_put(&request.header, RTA_DST, prefix->family == AF_INET ? 4 : 16, prefix->bytes);
	mnl_attr_put_u32(&request.header, RTA_OIF, (uint32_t)tap);
	/* Ahead of the kernel's own IPv6 routes on the tap, and behind those on lo. */
	mnl_attr_put_u32(&request.header, RTA_PRIORITY, 1);
	return change(&request);
}

static bool add_filter_hook(void)
{
	union netlink_request request = { 0 };
	struct tcmsg *hook = netlink_begin(&request, RTM_NEWQDISC, CREATE, sizeof(*hook));

	hook->tcm_ifindex = tap;
	hook->tcm_handle = TC_H_MAKE(TC_H_CLSACT, 0);
	hook->tcm_parent = TC_H_CLSACT;
	mnl_attr_put_strz(&request.header, TCA_KIND, "clsact");
	return change(&request);
}

static bool add_outgoing_filter(const struct sock_filter *program, uint16_t length)
{
	union netlink_request request = { 0 };
	struct tcmsg *filter = netlink_begin(&request, RTM_NEWTFILTER, CREATE, sizeof(*filter));
	struct nlattr *options;

	filter->tcm_ifindex = tap;
	filter->tcm_parent = TC_H_MAKE(TC_H_CLSACT, TC_H_MIN_EGRESS);
	filter->tcm_info = htons(ETH_P_ALL);
	mnl_attr_put_strz(&request.header, TCA_KIND, "bpf");
	options = mnl_attr_nest_start(&request.header, TCA_OPTIONS);
	mnl_attr_put_u16(&request.header, TCA_BPF_OPS_LEN, length);
	mnl_attr_put(&request.header, TCA_BPF_OPS, length * sizeof(*program), program);
	mnl_attr_put_u32(&request.header, TCA_BPF_FLAGS, TCA_BPF_FLAG_ACT_DIRECT);
	mnl_attr_nest_end(&request.header, options);
	return change(&request);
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

	if (!add_filter_hook() || !add_outgoing_filter(program, ARRAY_LEN(program)))
		die("cannot keep multicast from the host: %m; load the kernel modules sch_ingress and "
		    "cls_bpf, or use allow_hosts, which does without");
}
