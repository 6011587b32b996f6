/* The sandbox can provoke a 401, and so could a sender that was taken over. The rates are set here.
 */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "executor/helpers/gateway/monitor/monitor.h"
#include "executor/lib/plan/variables.h"
#include "executor/lib/service/events.h"
#include "executor/lib/util/json.h"

enum {
	FILE_GAP_MS = 250,
	/* Between two renewals after a 401. It doubles each time, until there is a quiet spell. */
	FIRST_GAP_MS = 5000,
	LAST_GAP_MS = 80000,
	QUIET_MS = 600000,
	PATIENCE_MS = 10000, /* after this, requests go on with the old value */
	MAX_REASON = 400,
};

static struct renewal {
	struct credential *credential;
	const char *file;	 /* its template; NULL for a command */
	char *path;		 /* NULL unless that is a regular file */
	struct timespec changed; /* the file's ctime when it was last fetched */
	unsigned int refresh_ms;
	bool is_hidden; /* the file lies in a grant, under a cover */
	struct timer timer;
	int worker; /* where the answer will come, or -1 */
	long long started;
	long long awaited_until; /* 0 unless the sender waits */
	bool follows_refusal;
	long long last_refusal, gap;
} * renewals;

static size_t renewal_count;

static void tell_sender(struct renewal *renewal, int value)
{
	renewal->awaited_until = 0;
	child_order(&sender, ORDER_RENEWED, NULL, renewal->credential->name, value);
}

/* What a command has printed may hold a value that nobody here knows, so it stays off the disk. */
static void report_failure_of(const struct renewal *renewal, const char *why)
{
	const char *name = renewal->credential->name, *quote = strstr(why, BEFORE_QUOTE);
	AUTO_FREE char *reason = format("%.*s", quote ? (int)(quote - why) : MAX_REASON, why);
	AUTO_FREE char *notice =
		format("could not renew %s, which keeps its old value: %s", name, reason);
	AUTO_FREE char *words = format("%s%s", notice, quote ? quote : "");

	event_add(json_pack("{ss ss sb so so}", "event", "renewal", "secret", name, "succeeded",
			    false, "reason", redacted(reason, MAX_REASON), "notice",
			    redacted(notice, PACKET_TEXT_SIZE)));
	note_only(words);
}

static void take_value(const struct renewal *renewal, struct fingerprint print)
{
	struct fingerprint *known = renewal->credential->prints;

	if (print.length != known->length || print.hash != known->hash) {
		memmove(known + 1, known, (REMEMBERED_VALUES - 1) * sizeof(*known));
		*known = print;
		event_add(json_pack("{ss ss sb}", "event", "renewal", "secret",
				    renewal->credential->name, "succeeded", true));
	} else if (renewal->follows_refusal) {
		report_failure_of(renewal,
				  "a server answered 401, and the source has no newer value; "
				  "renew that on the host");
	}
}

static void await_worker(void *data)
{
	struct renewal *renewal = data;
	long long left = renewal->awaited_until - loop_now();
	struct fingerprint print;
	struct packet answer;
	AUTO_CLOSE int value = -1;
	bool answered = packet_receive(renewal->worker, &answer, &value, 1);

	if (!answered && errno == EAGAIN) {
		if (left > 0)
			loop_wake(renewal->worker, (unsigned int)left);
		else if (renewal->awaited_until)
			tell_sender(renewal, -1);
		return;
	}
	loop_close(renewal->worker);
	renewal->worker = -1;
	if (value >= 0 && fingerprint_parse(answer.text, &print))
		take_value(renewal, print);
	else if (!parser.is_ending)
		report_failure_of(renewal, answered && !answer.code ? answer.text
								    : "fetching it was cut short");
	renewal->follows_refusal = false;
	tell_sender(renewal, value);
}

/* Zero for a file that is absent. */
static struct timespec time_of_change(const char *path)
{
	struct stat status;

	return path && stat(path, &status) == 0 ? status.st_ctim : (struct timespec){ 0 };
}

static void start(struct renewal *renewal)
{
	int ends[2];

	if (renewal->worker >= 0) {
		loop_wake(renewal->worker, 0);
		return;
	}
	renewal->started = loop_now();
	renewal->changed = time_of_change(renewal->path);
	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) < 0) {
		report_failure_of(renewal, strerror(errno));
		tell_sender(renewal, -1);
		return;
	}
	child_order(&renewer, ORDER_RENEW, NULL, renewal->credential->name, ends[1]);
	close(ends[1]);
	renewal->worker = ends[0];
	loop_watch(renewal->worker, await_worker, renewal);
}

static void ring(void *data)
{
	struct renewal *renewal = data;

	if (renewal->refresh_ms)
		timer_set(&renewal->timer, renewal->refresh_ms);
	start(renewal);
}

static bool may_follow_refusal(struct renewal *renewal)
{
	long long since = loop_now() - renewal->last_refusal;

	if (renewal->gap && since < renewal->gap)
		return false;
	if (!renewal->gap || since > QUIET_MS)
		renewal->gap = FIRST_GAP_MS;
	else if (renewal->gap < LAST_GAP_MS)
		renewal->gap *= 2;
	renewal->last_refusal = loop_now();
	return true;
}

/* The kernel takes a cover away with the file that it lay on. */
static void warn_of_lost_cover(const struct renewal *renewal)
{
	AUTO_FREE char *words =
		format("the file of %s was replaced, and the sandbox may be able to read "
		       "the new one; keep it outside all that is granted",
		       renewal->credential->name);

	note_only(words);
}

static void serve(struct renewal *renewal, enum call why)
{
	long long wait = renewal->started + FILE_GAP_MS - loop_now();

	renewal->awaited_until = loop_now() + PATIENCE_MS;
	if (why == CALL_FILE_REPLACED && renewal->is_hidden)
		warn_of_lost_cover(renewal);
	if (why != CALL_VALUE_REFUSED) {
		timer_set(&renewal->timer, wait > 0 ? (unsigned int)wait : 0);
	} else if (may_follow_refusal(renewal)) {
		renewal->follows_refusal = true;
		start(renewal);
	} else {
		tell_sender(renewal, -1);
	}
}

bool renewals_serve(enum call why, const char *name)
{
	FOR_ITEMS (renewal, renewals, renewal_count)
		if (strcmp(renewal->credential->name, name) == 0 &&
		    (renewal->file || why == CALL_VALUE_REFUSED)) {
			serve(renewal, why);
			return true;
		}
	return false;
}

bool renewals_catch_up(void)
{
	bool is_behind = false;

	FOR_ITEMS (renewal, renewals, renewal_count) {
		struct timespec now = time_of_change(renewal->path);

		if (now.tv_sec != renewal->changed.tv_sec ||
		    now.tv_nsec != renewal->changed.tv_nsec)
			start(renewal);
		is_behind |= renewal->path && renewal->worker >= 0;
	}
	return is_behind;
}

/* A pipe gives its content only once. */
static char *regular_file(const json_t *variables, const char *template)
{
	AUTO_FREE char *path = template ? expand(variables, template) : NULL;
	struct stat status;

	return path && stat(path, &status) == 0 && S_ISREG(status.st_mode) ? format("%s", path)
									   : NULL;
}

static bool plan_hides(const json_t *plan, const char *template)
{
	json_t *mount;

	FOR_EACH (mount, member(plan, "mounts"))
		if (text_is(mount, "kind", "hide") && text_is(mount, "at", template))
			return true;
	return false;
}

void renewals_prepare(const struct service *service)
{
	json_t *entries = member(service->config, "secrets"), *entry;

	renewals = allocate(json_array_size(entries) + 1, sizeof(*renewals));
	FOR_EACH (entry, entries) {
		struct renewal *renewal = &renewals[renewal_count];

		*renewal = (struct renewal){ .credential = credential_named(text(entry, "name")),
					     .file = text(entry, "from_file"),
					     .refresh_ms =
						     (unsigned int)number(entry, "refresh") * 1000,
					     .worker = -1 };
		if (!renewal->credential || member(entry, "from_env"))
			continue;
		renewal->path = regular_file(service->variables, renewal->file);
		renewal->changed = time_of_change(renewal->path);
		renewal->is_hidden = renewal->file && plan_hides(service->plan, renewal->file);
		timer_open(&renewal->timer, ring, renewal);
		if (renewal->refresh_ms)
			timer_set(&renewal->timer, renewal->refresh_ms);
		renewal_count++;
	}
}
