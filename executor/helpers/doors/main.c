/*
 * Holds the only way to the sockets of `listen_names`, and hands it to `snugc proxy`: {"names":
 * [...]} by send_json, and then a descriptor for each name. To use one, connect to /proc/self/fd/N.
 */
#include <errno.h>
#include <stdint.h>
#include <unistd.h>

#include "executor/lib/net/loop.h"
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

/* The connection stays open for as long as the run lasts. */
static void hand_over(int fd)
{
	bool sent = send_json(fd, greeting);

	for (size_t i = 0; sent && i < service.socket_count; i++)
		sent = send_fd(fd, service.sockets[i]);
	if (sent) /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
		loop_watch(fd, notice_hangup, (void *)(intptr_t)fd);
	else
		close(fd);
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
	service_take_calls(hand_over);
	confine(CONFINE_NOTHING);
	service_serve(&service);
	return 0;
}
