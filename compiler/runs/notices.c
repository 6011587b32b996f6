/* --status-fd of `snugc exec`: a program that reads the command's stderr gets none of snug's words
 * there. */
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "compiler/runs/join.h"
#include "executor/lib/runs/record.h"

static int status = -1;

static void send_event(json_t *event)
{
	json_auto_t *taken = event;
	AUTO_FREE char *line = json_dumps(taken, JSON_COMPACT | JSON_ENSURE_ASCII);

	if (line)
		dprintf(status, "%s\n", line);
}

static void pass_on_notices(void)
{
	static off_t passed;
	size_t length = 0;
	AUTO_FREE char *said = lseek(STDERR_FILENO, passed, SEEK_SET) < 0
				       ? NULL
				       : read_all(STDERR_FILENO, SIZE_MAX, &length);

	passed += (off_t)length;
	for (char *rest = said, *line; (line = strsep(&rest, "\n"));)
		if (*line)
			send_event(
				json_pack("{ss so}", "event", "notice", "text", record_text(line)));
}

static void report_refusal(void)
{
	status_report(exited_event(failure_status, 0, false, false));
}

void notices_divert(int status_fd)
{
	AUTO_CLOSE int said = status_fd < 0 ? -1 : memfd_create("notices", MFD_CLOEXEC);

	if (status_fd < 0)
		return;
	status = fcntl(status_fd, F_DUPFD_CLOEXEC, 0);
	if (status < 0 || fcntl(said, F_SETFL, O_APPEND) < 0 || dup2(said, STDERR_FILENO) < 0)
		die("cannot report to descriptor %d: %m; open it for writing", status_fd);
	before_dying = report_refusal;
}

void status_report(json_t *event)
{
	if (status < 0) {
		json_decref(event);
		return;
	}
	pass_on_notices();
	send_event(event);
}
