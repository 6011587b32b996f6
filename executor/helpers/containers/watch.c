/*
 * Follows each running container that has published ports or a health check. It holds the ports,
 * and has the engine run the check. While there is one, it asks every second which are running.
 */
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>

#include "executor/helpers/containers/filter.h"

#define NEVER LLONG_MAX
#define LOOK_MS 1000
/* The engine may restart a container that has ended, so the looking goes on for a while. */
#define LAST_LOOKS 10
#define STOP_SECONDS 10

struct watched {
	struct watched *next;
	json_t *record;
	char *id;
	size_t starts;	 /* requests to start it that are not answered yet */
	long long since; /* when it was last known to have started */
	struct port_relay *relays;
	struct call *check;
	long long due; /* of the next check, or of the answer to `check` */
};

static struct {
	struct filter *filter;
	struct watched *first;
	int timer;
	struct call *look;
	long long looked;
	int looks_left;
} watch;

static struct watched *find(const char *id)
{
	struct watched *each = watch.first;

	while (each && strcmp(each->id, id) != 0)
		each = each->next;
	return each;
}

static struct watched *add(const char *id, json_t *record)
{
	struct watched *added = allocate(1, sizeof(*added));

	*added = (struct watched){ watch.first, json_incref(record), format("%s", id),
				   .due = NEVER };
	set_member(record, "watched", json_true());
	watch.first = added;
	return added;
}

static void release(struct watched *container)
{
	struct watched **link = &watch.first;

	while (*link != container)
		link = &(*link)->next;
	*link = container->next;
	call_cancel(&container->check);
	ports_close(watch.filter, container->record, container->relays);
	json_object_del(container->record, "watched");
	json_decref(container->record);
	free(container->id);
	free(container);
}

static void plan_check(struct watched *container)
{
	long long now = loop_now();

	json_object_del(container->record, "overdue");
	if (health_is_checked(container->record))
		container->due = now + health_pause(container->record, now - container->since);
	loop_wake(watch.timer, 0);
}

static void note_start(struct watched *container)
{
	call_cancel(&container->check);
	container->since = loop_now();
	if (health_is_checked(container->record))
		set_member(container->record, "health", json_string("starting"));
	plan_check(container);
}

static void on_checked(json_t *result, void *data)
{
	struct watched *container = data;
	const char *health = text_of(result, "Status");

	container->check = NULL;
	if (has_word("starting healthy unhealthy", health))
		set_member(container->record, "health", json_string(health));
	plan_check(container);
}

static void run_check(struct watched *container)
{
	AUTO_FREE char *target = format(LIBPOD_API "/containers/%s/healthcheck", container->id);
	long long now = loop_now();

	container->check = call_engine("GET", target, on_checked, container);
	container->due =
		now + (container->check ? health_patience(container->record, now - container->since)
					: LOOK_MS);
}

/* podman waits for a check that hangs, where docker would have given up on it by now. */
static void give_up_check(struct watched *container)
{
	set_member(container->record, "overdue", json_true());
	set_member(container->record, "health", json_string("unhealthy"));
	container->due = NEVER;
}

static bool is_listed(const json_t *running, const char *id)
{
	json_t *container;

	FOR_EACH (container, running)
		if (text_is(container, "Id", id))
			return true;
	return false;
}

static void resume(const char *id, json_t *record)
{
	struct judgement quiet = { .filter = watch.filter };
	struct watched *container = add(id, record);

	if (!ports_open(&quiet, record, &container->relays))
		warning("the container %.200s has restarted, but %s", text_of(record, "name"),
			quiet.refusal);
	note_start(container);
}

/* A container that has started since the list was asked for need not be in it. */
static void compare_with(const json_t *running, long long asked)
{
	json_t *container;

	if (!json_is_array(running))
		return;
	for (struct watched *each = watch.first, *next; each; each = next) {
		next = each->next;
		if (each->starts == 0 && each->since < asked && !is_listed(running, each->id))
			release(each);
	}
	FOR_EACH (container, running) {
		json_t *record = record_of(watch.filter, container);

		if (flag(record, "may_restart") && !flag(record, "watched"))
			resume(text_of(container, "Id"), record);
	}
}

static void on_looked(json_t *running, void *data)
{
	(void)data;
	watch.look = NULL;
	compare_with(running, watch.looked);
	loop_wake(watch.timer, 0);
}

/* Returns when to look next. */
static long long look_if_due(long long now)
{
	if (watch.first)
		watch.looks_left = LAST_LOOKS;
	if (watch.look || watch.looks_left == 0)
		return NEVER;
	if (now >= watch.looked + LOOK_MS) {
		watch.looked = now;
		watch.looks_left--;
		watch.look = call_engine("GET", RUNNING_CONTAINERS, on_looked, NULL);
	}
	return watch.looked + LOOK_MS;
}

static void on_timer(void *data)
{
	long long now = loop_now(), next = look_if_due(now);

	(void)data;
	for (struct watched *each = watch.first; each; each = each->next) {
		if (each->due <= now && each->check)
			give_up_check(each);
		else if (each->due <= now)
			run_check(each);
		if (each->due < next)
			next = each->due;
	}
	if (next != NEVER)
		loop_wake(watch.timer, next - now < LOOK_MS ? (unsigned int)(next - now) : LOOK_MS);
}

void watch_begin(struct filter *filter)
{
	watch.filter = filter;
	watch.timer = eventfd(0, EFD_CLOEXEC);
	if (watch.timer < 0)
		die("cannot make a timer: %m; check `ulimit -n`");
	loop_watch(watch.timer, on_timer, NULL);
}

bool watch_is_busy(void)
{
	return watch.first;
}

/* A client that gave --rm waits for the removal of a container that has failed to start. */
static bool refuse_start(struct watched *container, const json_t *inspected)
{
	AUTO_FREE char *target = format("/containers/%s?v=1", container->id);

	if (flag(member(inspected, "HostConfig"), "AutoRemove"))
		call_engine("DELETE", target, NULL, NULL);
	release(container);
	return false;
}

static bool claim(struct judgement *judgement, const json_t *inspected, json_t *record)
{
	struct watched *container = add(text_of(inspected, "Id"), record);
	bool is_running = flag(member(inspected, "State"), "Running");

	return (ports_open(judgement, record, &container->relays) &&
		(is_running || ports_are_free(judgement, record))) ||
	       refuse_start(container, inspected);
}

bool decide_start(struct judgement *judgement)
{
	json_t *inspected = answer_about(judgement, ABOUT_CONTAINER);
	json_t *record = record_of(judgement->filter, inspected);
	json_t *policy = member(member(inspected, "HostConfig"), "RestartPolicy");
	const char *id = text_of(inspected, "Id");

	compare_with(answer_about(judgement, ABOUT_RUNNING), judgement->began);
	if (!record)
		return true;
	set_member(record, "name", json_string(name_of(inspected)));
	json_object_set(record, "check", member(member(inspected, "Config"), "Healthcheck"));
	if (json_array_size(member(record, "ports")) == 0 && !health_is_checked(record))
		return true;
	if (!find(id) && !claim(judgement, inspected, record))
		return false;
	set_member(record, "may_restart",
		   json_boolean(
			   has_word("always unless-stopped on-failure", text_of(policy, "Name"))));
	judgement->starting = find(id);
	judgement->starting->starts++;
	return true;
}

/* Unless a container has a time of its own, podman would kill it at once for docker's clients. */
bool decide_stop(struct judgement *judgement)
{
	json_t *record = record_of(judgement->filter, answer_about(judgement, ABOUT_CONTAINER));
	AUTO_FREE char *target = format("%s?t=%d", judgement->request->target, STOP_SECONDS);

	if (!judgement->libpod && record && !flag(record, "has_stop_timeout") &&
	    !strchr(judgement->request->target, '?'))
		http_set_target(judgement->request, target);
	return true;
}

bool decide_restart(struct judgement *judgement)
{
	return decide_stop(judgement) && decide_start(judgement);
}

void watch_outcome(struct judgement *judgement, int status)
{
	const char *id = text_of(answer_about(judgement, ABOUT_CONTAINER), "Id");
	struct watched *container = judgement->starting;
	bool succeeded = status / 100 == 2;

	judgement->starting = NULL;
	if (container) {
		container->starts--;
		if (succeeded || container->since == 0)
			note_start(container);
	} else if (succeeded && judgement->route->flags & STOPS) {
		container = find(id);
		if (container && container->starts == 0)
			release(container);
	}
}
