/* This run's hold on the target's store. enginestore.h has the layout. */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "executor/helpers/containers/filter.h"
#include "executor/lib/plan/variables.h"
#include "executor/lib/service/confine.h"
#include "executor/lib/store/enginestore.h"

#define MAX_LABEL_BYTES (16 << 20)
#define LAST_WORDS_BYTES 600

static int open_file(const char *directory, const char *name, int flags, mode_t mode)
{
	AUTO_FREE char *path = format("%s/%s", directory, name);
	AUTO_FREE char *parent = format("%.*s", (int)(strrchr(path, '/') - path), path);

	flags |= O_CREAT | O_NOFOLLOW | O_CLOEXEC;
	for (int tries = 0; tries < 2; tries++) {
		int fd = open(path, flags, mode);

		if (fd >= 0)
			return fd;
		if (errno != ENOENT || !make_directories(parent))
			break;
	}
	die("cannot open %s: %m; make room there, or set XDG_DATA_HOME", path);
}

/* Waits for `snugc engine gc`, which unlinks the file that it holds. */
static int open_lock(const char *directory)
{
	for (;;) {
		int fd = open_file(directory, "lock", O_RDWR, 0600);
		struct stat status;

		if (!store_lock(fd, STORE_MOUNTED, F_RDLCK, true) || fstat(fd, &status) < 0)
			die("cannot lock %s: %m; set XDG_DATA_HOME to a local disk", directory);
		if (status.st_nlink > 0)
			return fd;
		close(fd);
	}
}

static void record_target(const char *directory, const char *target)
{
	AUTO_CLOSE int fd = open_file(directory, "target", O_WRONLY, 0600);

	if (lseek(fd, 0, SEEK_END) != (off_t)strlen(target) &&
	    (lseek(fd, 0, SEEK_SET) < 0 || !write_all(fd, target, strlen(target))))
		die("cannot write in %s: %m; make room there, or set XDG_DATA_HOME", directory);
}

/* Another sandbox may read this, so it leaves out the command. */
static char *describe_run(const struct service *service)
{
	AUTO_BUFFER struct buffer words = { 0 };
	json_t *profile;
	size_t i;

	buffer_format(&words, "the run with process id %d on the host, and the profiles",
		      getppid());
	json_array_foreach (json_object_get(service->plan, "profiles"), i, profile)
		buffer_format(&words, " %s", json_string_value(profile));
	return format("%s", buffer_text(&words));
}

/* Should the filter die, its engine lives on, and a child that reads nothing keeps the lock. */
static void outlive_filter(const struct store *store)
{
	pid_t pid = fork();

	if (pid < 0)
		die("cannot start a process: %m; check `ulimit -u`");
	if (pid > 0)
		return;
	if (dup2(store->lock, STDIN_FILENO) >= 0 && close_range(1, 2, 0) == 0 &&
	    close_range(SERVICE_CONTROL_FD + 1, ~0U, 0) == 0) {
		confine(CONFINE_NOTHING);
		service_wait_for_end();
	}
	_exit(0);
}

void store_open(struct store *store, const struct service *service, const char *directory)
{
	AUTO_FREE char *temporary = format("%s/tmp", directory);

	*store = (struct store){ .lock = open_lock(directory), .holder = describe_run(service) };
	store->hosts = open_file(directory, "names/hosts", O_WRONLY | O_APPEND, 0644);
	store->labels = open_file(directory, "names/labels", O_WRONLY | O_APPEND, 0600);
	/* Containers of any user read it, whatever the caller's umask is. */
	if (fchmod(store->hosts, 0644) < 0 || (mkdir(temporary, 0700) < 0 && errno != EEXIST))
		die("cannot write in %s: %m; make room there, or set XDG_DATA_HOME", directory);
	record_target(directory, variable(service->variables, "target"));
	outlive_filter(store);
}

char *store_take(struct store *store)
{
	if (store->held)
		return NULL;
	if (!store_lock(store->lock, STORE_ENGINE, F_WRLCK, false))
		return store_holder(store->lock);
	store->held = true;
	if (ftruncate(store->lock, 0) < 0 || ftruncate(store->hosts, 0) < 0 ||
	    !write_all(store->lock, store->holder, strlen(store->holder)))
		die("cannot write to the container store: %m; make room, or set XDG_DATA_HOME");
	return NULL;
}

bool store_write_hosts(const struct store *store, const struct buffer *hosts)
{
	off_t written = lseek(store->hosts, 0, SEEK_END);

	return written >= 0 && (size_t)written <= hosts->length &&
	       write_all(store->hosts, hosts->data + written, hosts->length - (size_t)written);
}

bool store_write_labels(const struct store *store, struct buffer *line)
{
	bool written = line->length == 0 || (lseek(store->labels, 0, SEEK_END) < MAX_LABEL_BYTES &&
					     write_all(store->labels, line->data, line->length));

	buffer_clear(line);
	return written;
}

char *store_last_words(void)
{
	AUTO_CLOSE int fd = monitor_ask(ENGINE_LOG);
	off_t size = lseek(fd, 0, SEEK_END);
	char tail[LAST_WORDS_BYTES + 1] = "";
	ssize_t length = pread(fd, tail, LAST_WORDS_BYTES,
			       size > LAST_WORDS_BYTES ? size - LAST_WORDS_BYTES : 0);
	const char *line;

	while (length > 0 && tail[length - 1] == '\n')
		tail[--length] = '\0';
	line = strrchr(tail, '\n');
	return format("%s", line ? line + 1 : *tail ? tail : "it gave no reason");
}

void store_release(const struct store *store)
{
	store_lock(store->lock, STORE_ENGINE, F_UNLCK, false);
	store_lock(store->lock, STORE_MOUNTED, F_UNLCK, false);
}
