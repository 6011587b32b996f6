/*
 * podman: a container engine beside the sandbox. Its view is made of copies of the sandbox's own
 * mounts, which bring their restrictions along, and of the store.
 */
#include <string.h>

#include "compiler/features/caps/caps.h"
#include "compiler/features/engine/engine.h"
#include "compiler/report/model.h"
#include "executor/lib/host/cgroup.h"
#include "executor/lib/net/hosts.h"
#include "executor/lib/plan/variables.h"

#define CLIENT "/snug/containers" /* in the sandbox */
#define OWN "/snug/engine"	  /* in the engine */
#define STORE "{store}/engine"	  /* on the host */

static const char containers_conf[] = "[containers]\n"
				      "netns = \"host\"\n"
				      "cgroups = \"disabled\"\n"
				      "default_sysctls = []\n"
				      "log_driver = \"k8s-file\"\n"
				      "http_proxy = false\n"
				      "keyring = false\n"
				      "label = false\n"
				      "[network]\n"
				      "network_config_dir = \"/run/networks\"\n"
				      "[engine]\n"
				      "runtime = \"crun\"\n"
				      "cgroup_manager = \"cgroupfs\"\n"
				      "events_logger = \"file\"\n"
				      "hooks_dir = []\n"
				      "volume_path = \"" OWN "/volumes\"\n"
				      "image_copy_tmp_dir = \"" OWN "/tmp\"\n";

static const char storage_conf[] = "[storage]\n"
				   "driver = \"overlay\"\n"
				   "graphroot = \"" OWN "/images\"\n"
				   "runroot = \"/run/storage\"\n";

/*
 * podman's database holds mounts and the paths of programs to run, so no run takes one over from
 * another. The files of earlier containers are removed, and named volumes are entered anew.
 * Not every file system can hold the layers of an overlay; vfs copies them instead.
 */
static const char start_script[] =
	"cd " OWN "/tmp && find . -mindepth 1 -delete\n"
	"exec 2>" OWN "/tmp/engine.log\n"
	"mkdir -p ~/.config/containers/registries.d ~/.config/containers/registries.conf.d || exit\n"
	"while read -r name text; do\n"
	"\techo \"$text\" | base64 -d >~/.config/containers/\"$name\" || exit\n"
	"done <" OWN "/drop-ins || exit\n"
	"cd " OWN "/images && rm -rf libpod db.sql* || exit\n"
	"mkdir /run/database && ln -s /run/database libpod || exit\n"
	"case $(stat -f -c %T .) in ext* | xfs | btrfs | f2fs) ;; *) export STORAGE_DRIVER=vfs ;; esac\n"
	"if grep -qs id ./*-containers/containers.json; then\n"
	"\tpodman ps --all --external --quiet | xargs podman rm --force\n"
	"fi 3<&-\n"
	"cd " OWN "/volumes || exit\n"
	"for name in *; do\n"
	"\tif [ ${#name} = 64 ] && [ \"${name##*[!0-9a-f]*}\" ] &&\n"
	"\t\t! grep -qx \"$name\" ../names/labels || [ -L \"$name/_data\" ]; then\n"
	"\t\trm -rf -- \"$name\"\n"
	"\telif [ -d \"$name\" ] && [ ! -L \"$name\" ]; then\n"
	"\t\tlabels=$(grep -F \"/$name/\" ../names/labels | tail -n 1 | cut -d / -f 3)\n"
	"\t\tpodman volume create $labels -- \"$name\"\n"
	"\tfi\n"
	"done 3<&-\n"
	"cd / && exec podman --runtime-flag cgroup-manager=disabled system service --time 0\n";

/* `value` is the entry's `key`. A tmpfs gets its size besides. */
static const struct own_mount {
	const char *at, *kind, *key, *value;
} own_mounts[] = {
	{ "/dev/fd", "symlink", "source", "/proc/self/fd" },
	{ "/dev/full", .kind = "dev" },
	{ "/dev/null", .kind = "dev" },
	{ "/dev/ptmx", "symlink", "source", "pts/ptmx" },
	{ "/dev/pts", .kind = "devpts" },
	{ "/dev/random", .kind = "dev" },
	{ "/dev/shm", "tmpfs", "mode", "1777" },
	{ "/dev/tty", .kind = "dev" },
	{ "/dev/urandom", .kind = "dev" },
	{ "/dev/zero", .kind = "dev" },
	{ "/etc/containers", .kind = "tmpfs" },
	{ "/etc/containers", .kind = "protect" },
	{ "/etc/containers/containers.conf", "file", "text", containers_conf },
	{ "/etc/containers/policy.json", "shared", "source", CLIENT "/policy.json" },
	{ "/etc/containers/registries.conf", "shared", "source", CLIENT "/registries.conf" },
	{ "/etc/containers/storage.conf", "file", "text", storage_conf },
	{ "/proc", "proc", "note", "uncovered, or no container could mount its own" },
	{ "/run", .kind = "tmpfs" },
	{ OWN "/drop-ins", "shared", "source", CLIENT "/drop-ins" },
	{ OWN "/images", "cache", "store", STORE "/images" },
	{ OWN "/names", "cache", "store", STORE "/names" },
	{ OWN "/names", .kind = "protect" },
	{ OWN "/start", "file", "text", start_script },
	{ OWN "/tmp", "cache", "store", STORE "/tmp" },
	{ OWN "/volumes", "cache", "store", STORE "/volumes" },
	{ CGROUPS, "dir", "note", "empty; podman wants it to exist" },
	{ "/var", .kind = "tmpfs" },
};

/*
 * These apply only in the engine's user namespace. SYS_RESOURCE is left out: with it the engine
 * could lift the limit on nested ones.
 */
static const char *const capabilities[] = {
	"CAP_CHOWN",	 "CAP_DAC_OVERRIDE",	 "CAP_FOWNER",	   "CAP_FSETID", "CAP_KILL",
	"CAP_NET_ADMIN", "CAP_NET_BIND_SERVICE", "CAP_SETFCAP",	   "CAP_SETGID", "CAP_SETPCAP",
	"CAP_SETUID",	 "CAP_SYS_ADMIN",	 "CAP_SYS_CHROOT",
};

static void add_services(struct compiler *c, json_t *from)
{
	json_t *listen = json_pack("[{ss} {ss ss ss}]", "unix", CLIENT "/docker.sock", "unix",
				   CLIENT "/engine.sock", "to", "engine", "name", "engine");
	json_t *config = json_pack(
		"{sb ss ss ss ss ss}", "build", setting_with(c, "podman", "build") != NULL, "store",
		STORE, "hosts", OWN "/names/hosts", "policy", CLIENT "/policy.json", "registries",
		CLIENT "/registries.conf", "drop_ins", CLIENT "/drop-ins");

	plan_add(c, "services", json_pack("{ss}", "helper", "idmap"), from);
	plan_add(
		c, "services",
		json_pack("{ss so so}", "helper", "containers", "listen", listen, "config", config),
		from);
}

static void add_client_file(struct compiler *c, const char *at, json_t *from)
{
	grant_add(c, &(struct grant){ .kind = "file",
				      .at = at,
				      .more = json_pack("{ss}", "service", "containers"),
				      .from = from });
}

static void add_client_variable(struct compiler *c, const char *name, const char *value,
				json_t *from)
{
	variable_add(c, name, json_pack("{ss}", "value", value), from, false);
}

/* Root in a container has no capability in the sandbox's network. */
static void open_low_ports(struct compiler *c, json_t *from)
{
	static const char name[] = "net/ipv4/ip_unprivileged_port_start";
	json_t *entry;
	size_t i;

	json_array_foreach (json_object_get(c->plan, "sysctls"), i, entry)
		if (strcmp(variable(entry, "name"), name) == 0) {
			json_object_set_new(entry, "from",
					    from_union(json_object_get(entry, "from"), from));
			return;
		}
	plan_add(c, "sysctls",
		 json_pack("{ss ss ss}", "name", name, "value", "0", "note",
			   "containers listen on ports below 1024"),
		 from);
}

void lower_engine_client(struct compiler *c)
{
	const struct setting *podman = settings(c, "podman"), *proc = settings(c, "proc");
	json_t *from = askers(c, "podman");

	if (!podman)
		return;
	if (proc) {
		diag_error(c, podman->at, "containers need a fresh /proc");
		diag_hint(c, "leave out one of the two profiles");
		diag_note(c, proc->at, "the host's /proc is asked for here");
	}
	plan_refuse_root(c, "a container engine needs /proc/sys uncovered", from);
	add_services(c, from);
	add_client_file(c, CLIENT "/drop-ins", from);
	add_client_file(c, CLIENT "/policy.json", from);
	add_client_file(c, CLIENT "/registries.conf", from);
	add_client_variable(c, "CONTAINER_HOST", "unix://" CLIENT "/docker.sock", from);
	add_client_variable(c, "DOCKER_BUILDKIT", "0", from);
	add_client_variable(c, "DOCKER_HOST", "unix://" CLIENT "/docker.sock", from);
	/* Testcontainers would give a container the engine's socket, to clean up. The run's end
	 * does. */
	variable_add(c, "TESTCONTAINERS_RYUK_DISABLED", json_pack("{ss}", "value", "true"), from,
		     true);
	if (!setting_with(c, "network", "host"))
		open_low_ports(c, from);
}

static void add_own_mounts(struct compiler *c, json_t *mounts, json_t *from)
{
	for (const struct own_mount *m = own_mounts; m < own_mounts + ARRAY_LEN(own_mounts); m++) {
		/* crun shows a container its cgroup, and so the cap, only if the engine sees it. */
		bool shows_cap = strcmp(m->at, CGROUPS) == 0 && cap_setting(c);
		json_t *entry =
			json_pack("{ss ss}", "at", m->at, "kind", shows_cap ? "cgroup" : m->kind);

		if (strcmp(m->kind, "tmpfs") == 0)
			json_object_set_new(entry, "size", json_integer(c->tmpfs_size));
		if (m->key && !shows_cap)
			json_object_set_new(entry, m->key, json_string(m->value));
		json_object_set(entry, "from", from);
		json_array_append_new(mounts, entry);
	}
}

static bool is_own_mount(const char *at)
{
	for (size_t i = 0; i < ARRAY_LEN(own_mounts); i++)
		if (strcmp(own_mounts[i].at, at) == 0)
			return true;
	return false;
}

/* /snug holds the sockets that use the user's credentials. */
static bool is_withheld(const char *at)
{
	return path_within(at, "/dev") || path_within(at, "/proc") || path_within(at, "/snug") ||
	       path_within(at, "/sys") || is_own_mount(at);
}

static bool kind_is(const json_t *entry, const char *kind)
{
	return strcmp(variable(entry, "kind"), kind) == 0;
}

/* A restriction comes along with the mount around it, and a "dir" is made again where needed. */
static bool can_be_shared(const json_t *entry)
{
	return !kind_is(entry, "hide") && !kind_is(entry, "protect") && !kind_is(entry, "pin") &&
	       !kind_is(entry, "dir") && !is_withheld(variable(entry, "at"));
}

/* A portable plan cannot tell whether one variable lies in another, so it shares both. */
static const char *comparable(struct compiler *c, const json_t *entry)
{
	const char *at = variable(entry, "at");

	return c->request.portable ? at : on_host(c, at);
}

static bool comes_with_parent(struct compiler *c, const struct map *shared, const char *path)
{
	char *parent = arena_format(&c->arena, "%s", path);

	for (char *slash; (slash = strrchr(parent, '/'));) {
		*slash = '\0';
		if (is_own_mount(parent))
			return false;
		if (map_get(shared, parent))
			return true;
	}
	return false;
}

static json_t *share(json_t *entry)
{
	json_t *at = json_object_get(entry, "at"), *from = json_object_get(entry, "from");
	bool is_hosts_path =
		!json_object_get(entry, "source") &&
		(kind_is(entry, "ro") || kind_is(entry, "rw") || kind_is(entry, "dev") ||
		 kind_is(entry, "overlay") || kind_is(entry, "staged"));

	if (kind_is(entry, "symlink"))
		return json_copy(entry);
	/* Without a source, snugx looks where the host's links lead, as it did for the grant. */
	return json_pack("{sO ss sO* sO}", "at", at, "kind", "shared", "source",
			 is_hosts_path ? NULL : at, "from", from);
}

static void add_shared_mounts(struct compiler *c, json_t *mounts)
{
	json_t *sandboxs = json_object_get(c->plan, "mounts"), *entry;
	struct map shared = { 0 };
	size_t i;

	json_array_foreach (sandboxs, i, entry)
		if (can_be_shared(entry))
			map_put(&c->arena, &shared, comparable(c, entry), entry);
	json_array_foreach (sandboxs, i, entry)
		if (map_get(&shared, comparable(c, entry)) == entry &&
		    !comes_with_parent(c, &shared, comparable(c, entry)))
			json_array_append_new(mounts, share(entry));
}

static json_t *engine_environment(json_t *from)
{
	static const char *const values[][2] = {
		{ "HOME", "/run" },
		{ "PATH", "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin" },
		{ "TMPDIR", OWN "/tmp" },
	};
	json_t *environment = json_array();

	for (size_t i = 0; i < ARRAY_LEN(values); i++)
		json_array_append_new(environment, json_pack("{ss ss sO}", "name", values[i][0],
							     "value", values[i][1], "from", from));
	return environment;
}

/* A registry that is a secret's host shows the gateway's certificate. */
static void share_authority(struct compiler *c, json_t *mounts, json_t *environment)
{
	const struct grant *bundle = grant_deciding(c, GATEWAY_CA_BUNDLE);

	if (!bundle || strcmp(bundle->at, GATEWAY_CA_BUNDLE) != 0)
		return;
	json_array_append_new(mounts, json_pack("{ss ss ss sO}", "at", bundle->at, "kind", "shared",
						"source", bundle->at, "from", bundle->from));
	json_array_append_new(environment, json_pack("{ss ss sO}", "name", "SSL_CERT_FILE", "value",
						     bundle->at, "from", bundle->from));
}

/* A build asks crun for a keyring. crun goes on without one only if these calls give ENOSYS. */
static json_t *engine_syscalls(struct compiler *c)
{
	json_t *rules = syscall_rules(c, true), *rule;
	json_t *keyring = json_pack("[sss]", "add_key", "keyctl", "request_key");

	FOR_EACH (rule, rules) {
		json_t *names = member(rule, "deny");

		for (size_t i = json_array_size(names); i-- > 0;)
			if (array_has(keyring, json_string_value(json_array_get(names, i))))
				json_array_remove(names, i);
	}
	rule = json_pack("{so ss so}", "deny", keyring, "errno", "ENOSYS", "from", from_snug());
	json_array_insert_new(rules, 0, rule);
	return rules;
}

void lower_engine(struct compiler *c)
{
	json_t *from = askers(c, "podman"), *mounts, *environment, *kept;

	if (!settings(c, "podman"))
		return;
	mounts = json_array();
	add_shared_mounts(c, mounts);
	environment = engine_environment(from);
	share_authority(c, mounts, environment);
	add_own_mounts(c, mounts, from);
	kept = json_array();
	for (size_t i = 0; i < ARRAY_LEN(capabilities); i++)
		json_array_append_new(kept, json_string(capabilities[i]));
	json_object_set_new(c->plan, "engine",
			    json_pack("{ss s[ss] so s[{ss ss sO}] so so so sO}", "ids", "idmap",
				      "command", "/bin/sh", OWN "/start", "capabilities", kept,
				      "sysctls", "name", "user/max_user_namespaces", "value", "0",
				      "from", from, "mounts", mounts, "environ", environment,
				      "syscalls", engine_syscalls(c), "from", from));
}
