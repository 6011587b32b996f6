/* Holds the only way to the sockets of `listen_names`, and hands it to `snugc proxy`. */
#include <errno.h>
#include <inttypes.h>
#include <sys/random.h>
#include <unistd.h>

#include "executor/lib/net/doors.h"
#include "executor/lib/net/loop.h"
#include "executor/lib/plan/variables.h"
#include "executor/lib/service/confine.h"
#include "executor/lib/service/service.h"

static struct service service;
static json_t *greeting;

static void notice_hangup(void *data)
{
	int fd = (int)(intptr_t)data;
	char byte;

	if (read(fd, &byte, 1) >= 0 || errno != EAGAIN)
		loop_close(fd);
}

static void hand_over(int fd, void *unused)
{
	bool sent = peer_is_this_user(fd) && send_json(fd, greeting);

	(void)unused;
	for (size_t i = 0; sent && i < service.socket_count; i++)
		sent = send_fd(fd, service.sockets[i]);
	if (sent) /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
		loop_watch(fd, notice_hangup, (void *)(intptr_t)fd);
	else
		close(fd);
}

static int listen_on_host(void)
{
	AUTO_FREE char *prefix = doors_name_prefix(variable(service.variables, "target"));
	AUTO_FREE char *name = NULL;
	int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
	struct sockaddr_un address;
	uint64_t ending;

	if (getrandom(&ending, sizeof(ending), 0) != sizeof(ending))
		die("cannot draw a random number: %m");
	name = format("%s%016" PRIx64, prefix, ending);
	if (fd < 0 || bind(fd, (struct sockaddr *)&address, doors_address(&address, name)) < 0 ||
	    listen(fd, SOMAXCONN) < 0)
		die("cannot listen for `snugc proxy`: %m; check `ulimit -n`");
	return fd;
}

int main(void)
{
	json_t *names = json_array(), *entry;
	size_t i;

	service_open(&service);
	if (json_unpack(service.config, "{!}") < 0)
		die("cannot understand the plan's config; compile the plan again");
	json_array_foreach (service.listen, i, entry)
		if (json_array_append(names, json_object_get(entry, "name")) < 0)
			die("a door in the plan has no name; compile the plan again");
	greeting = json_pack("{so}", "names", names);
	loop_accept(listen_on_host(), hand_over, NULL);
	confine(CONFINE_NOTHING);
	service_serve(&service);
	return 0;
}
