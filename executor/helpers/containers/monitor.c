/* The half of this helper that has the host's files and the way to the engine. */
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>

#include "executor/helpers/containers/filter.h"
#include "executor/lib/plan/variables.h"
#include "executor/lib/service/confine.h"

static int engine_socket;
static char *log_path;

static unsigned int prepare(struct service *service, struct buffer *handed)
{
	AUTO_FREE char *store = expand(service->variables, text_of(service->config, "store"));
	AUTO_FREE char *temporary = format("%s/tmp", store);
	AUTO_FREE char *policy = host_signature_policy(service);
	AUTO_FREE char *registries = host_registries(service);
	AUTO_FREE char *drop_ins = host_drop_ins(service);

	(void)handed;
	service_give_file(service, text_of(service->config, "drop_ins"), drop_ins);
	service_give_file(service, text_of(service->config, "policy"), policy);
	service_give_file(service, text_of(service->config, "registries"), registries);
	engine_socket = service->sockets[ENGINE_SOCKET];
	log_path = format("%s/engine.log", temporary);
	confine_allow_reading(temporary);
	return CONFINE_UNIX | CONFINE_READ;
}

/* The engine can put anything under that name, and a directory would lead to the host's files. */
static int open_log(void)
{
	int fd = open(log_path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
	struct stat status;

	if (fd >= 0 && (fstat(fd, &status) < 0 || !S_ISREG(status.st_mode))) {
		close_fd(&fd);
		errno = EINVAL;
	}
	return fd;
}

static int open_request(uint8_t request)
{
	return request == ENGINE_LOG ? open_log() : monitor_connect(engine_socket);
}

const struct monitor engine_monitor = { prepare, open_request, note_request };
