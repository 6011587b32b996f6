#include "compiler/ceiling/machine.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "compiler/ceiling/ceiling.h"
#include "executor/lib/host/links.h"
#include "executor/lib/net/hosts.h"
#include "executor/lib/plan/services.h"

#define MOST_NAMED 8

/* In a user namespace the machine's root has another number, but still owns /proc. */
static bool is_root(uid_t owner)
{
	struct stat proc;

	return owner == 0 || (stat("/proc", &proc) == 0 && owner == proc.st_uid);
}

/* In a sticky directory, such as Nix's store, only its owner can replace an entry. */
static bool is_roots_alone(const char *path)
{
	struct stat status;

	if (lstat(path, &status) < 0)
		die("cannot examine %s: %m", path);
	if (!is_root(status.st_uid))
		return false;
	if (S_ISLNK(status.st_mode) || (S_ISDIR(status.st_mode) && status.st_mode & S_ISVTX))
		return true;
	return !(status.st_mode & S_IWOTH) && (geteuid() == 0 || access(path, W_OK) < 0);
}

static void require_roots_way(const char *path)
{
	AUTO_FREE char *above = format("%s", path);

	do {
		if (!is_roots_alone(above))
			die("%s must belong to root, and be writable by no user", above);
	} while (path_go_up(above));
}

static void say_that_nothing_runs(void)
{
	warning("no plan runs until root has repaired this machine's ceiling, " SYSTEMS_CEILING);
}

static json_t *read_ceiling(void)
{
	json_auto_t *links = json_object();
	AUTO_FREE char *real = follow_every_link(SYSTEMS_CEILING, links);
	AUTO_CLOSE int fd = -1;
	const char *link;
	json_t *unused;

	if (!real)
		die(SYSTEMS_CEILING " is a link that loops");
	json_object_foreach (links, link, unused)
		require_roots_way(link);
	require_roots_way(real);
	fd = open(real, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
	return plan_read(fd, SYSTEMS_CEILING);
}

/* NULL only if it is certain that there is none. */
static json_t *machines_ceiling(void)
{
	void (*usual)(void) = before_dying;
	struct stat status;
	json_t *ceiling;

	if (lstat(SYSTEMS_CEILING, &status) < 0 && (errno == ENOENT || errno == ENOTDIR))
		return NULL;
	before_dying = say_that_nothing_runs;
	ceiling = read_ceiling();
	before_dying = usual;
	return ceiling;
}

static char *refusal_for(struct ceiling_question question, const char *cure)
{
	struct diff *diff = ceiling_diff(question);
	json_auto_t *excesses = diff_widenings(diff);
	char *refusal = NULL;

	if (json_array_size(excesses) > 0)
		refusal = format("is not within this machine's ceiling, " SYSTEMS_CEILING
				 ": it %s; %s, or ask the machine's administrator",
				 report_series(diff->after, excesses, MOST_NAMED), cure);
	diff_free(diff);
	return refusal;
}

char *ceiling_refusal(json_t *plan, json_t *variables)
{
	json_auto_t *ceiling = machines_ceiling();

	if (!ceiling)
		return NULL;
	return refusal_for((struct ceiling_question){ ceiling, plan, variables, false },
			   "change the profiles and compile it again");
}

/* A run that is older than the ceiling may lack these, and would then reach the host. */
static void drop_denials_of(json_t *denials, const char *entry)
{
	struct host host, denied;

	for (size_t i = json_array_size(denials); i-- > 0;) {
		const char *rule = text(json_array_get(denials, i), "host");

		if (rule && !host_parse_entry(rule, &denied) && !host_parse_entry(entry, &host) &&
		    host_denies(&denied, &host))
			json_array_remove(denials, i);
	}
}

/* The ceiling's own lists, changed to let one more host through. */
static void allow_host(json_t *plan, const char *host)
{
	json_t *rule = json_pack("{ss}", "host", host);
	json_t *config = member(plan_service(plan, "gateway"), "config");

	if (!config) {
		config = json_object();
		append(member(plan, "services"),
		       json_pack("{ss so s[]}", "helper", "gateway", "config", config, "from"));
	}
	if (!json_is_array(member(config, "allow")))
		json_object_set_new(config, "allow", json_array());
	append(member(config, "allow"), rule);
	drop_denials_of(member(config, "deny"), host);
}

char *ceiling_host_refusal(const char *host)
{
	json_auto_t *ceiling = machines_ceiling();
	json_auto_t *wider = json_deep_copy(ceiling), *variables = NULL;

	if (!ceiling)
		return NULL;
	allow_host(wider, host);
	variables = variables_of_plan(ceiling, false);
	return refusal_for((struct ceiling_question){ ceiling, wider, variables, true },
			   "do without that host");
}
