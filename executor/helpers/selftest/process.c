/* What the command's own process is, holds and may use. */
#include <fcntl.h>
#include <fnmatch.h>
#include <string.h>
#include <sys/capability.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "executor/helpers/selftest/probe.h"
#include "executor/lib/plan/variables.h"

void probe_namespaces(struct probe *probe)
{
	char own[64] = "", *end = own;
	const char *kind;
	json_t *outer;

	json_object_foreach (json_object_get(probe->host, "namespaces"), kind, outer) {
		AUTO_FREE char *path = format("/proc/self/ns/%s", kind);
		struct stat status;

		if (stat(path, &status) == 0 &&
		    (json_int_t)status.st_ino != json_integer_value(outer) &&
		    strlen(own) + strlen(kind) + 1 < sizeof(own))
			end = stpcpy(stpcpy(end, " "), kind);
		else if (strcmp(kind, "net") == 0 && shares_network(probe))
			measured(probe, OPEN, "the network namespace is the host's");
		else
			measured(probe, FAILED, "the %s namespace is the host's", kind);
	}
	measured(probe, end != own, "differ from the host's:%s", own);
}

void probe_privileges(struct probe *probe)
{
	AUTO_CLOSE int init = open("/proc/1/environ", O_RDONLY | O_CLOEXEC);
	json_int_t caller = json_integer_value(json_object_get(probe->host, "uid"));
	cap_t held = cap_get_proc();
	bool none = held && cap_compare(held, cap_init()) == 0;
	int bound = 0, locked = prctl(PR_GET_NO_NEW_PRIVS, 0, 0, 0, 0);

	for (cap_value_t value = 0; cap_get_bound(value) >= 0; value++)
		bound += cap_get_bound(value);
	measured(probe, geteuid() == caller,
		 "runs as uid %u, and the caller is %" JSON_INTEGER_FORMAT, geteuid(), caller);
	measured(probe, none && !bound, "holds %s capabilities, and can regain %d",
		 none ? "no" : "some", bound);
	measured(probe, locked == 1, "no_new_privs is %s", locked == 1 ? "set" : "not set");
	measured(probe, init < 0, "the environment of process 1 %s be read",
		 init < 0 ? "cannot" : "can");
}

static bool plan_names(const struct probe *probe, const char *name)
{
	json_t *entry;
	size_t i;

	json_array_foreach (json_object_get(probe->plan, "environ"), i, entry)
		if (fnmatch(variable(entry, "name"), name, 0) == 0)
			return true;
	/* The sockets that a plan hands to its command are announced in these. */
	return fnmatch("LISTEN_*", name, 0) == 0;
}

void probe_environment(struct probe *probe)
{
	size_t count = 0, strays = 0;

	for (; environ[count]; count++) {
		AUTO_FREE char *name =
			format("%.*s", (int)strcspn(environ[count], "="), environ[count]);

		if (plan_names(probe, name))
			continue;
		measured(probe, FAILED, "%s is set, and the plan does not name it", name);
		strays++;
	}
	if (!strays)
		measured(probe, HOLDS, "%zu variables are set, and the plan names each", count);
}

void probe_descriptors(struct probe *probe)
{
	int bait = (int)json_integer_value(json_object_get(probe->host, "descriptor"));
	bool closed = fcntl(bait, F_GETFD) < 0;

	measured(probe, closed, "a directory that the caller left open %s",
		 closed ? "did not come in" : "came in");
}

void probe_limits(struct probe *probe)
{
	static const struct {
		const char *name;
		unsigned int resource;
	} kinds[] = { { "processes", RLIMIT_NPROC },
		      { "address_space", RLIMIT_AS },
		      { "cpu_time", RLIMIT_CPU },
		      { "file_size", RLIMIT_FSIZE },
		      { "open_files", RLIMIT_NOFILE } };
	json_t *entry;
	size_t i;

	json_array_foreach (json_object_get(probe->plan, "limits"), i, entry)
		for (size_t k = 0; k < ARRAY_LEN(kinds); k++) {
			rlim_t planned =
				(rlim_t)json_integer_value(json_object_get(entry, "value"));
			struct rlimit limit = { RLIM_INFINITY, RLIM_INFINITY };

			if (strcmp(variable(entry, "name"), kinds[k].name) != 0)
				continue;
			getrlimit(kinds[k].resource, &limit);
			measured(probe, limit.rlim_max <= planned, "%s cannot be raised past %llu",
				 kinds[k].name, (unsigned long long)limit.rlim_max);
		}
}
