#include "compiler/profile/keys.h"

#include <string.h>

#define WORDS(...)                                                                                 \
	.read = read_word, .words = (const char *const[])                                          \
	{                                                                                          \
		__VA_ARGS__, NULL                                                                  \
	}
#define FIELDS(...)                                                                                \
	.read = read_table, .fields = (const struct field[])                                       \
	{                                                                                          \
		__VA_ARGS__,                                                                       \
		{                                                                                  \
			0                                                                          \
		}                                                                                  \
	}
#define LARGEST (((int64_t)1 << 53) - 1)

static const struct type line = { .noun = "a line of text", .read = read_line };
static const struct type content = { .noun = "text", .read = read_content };
static const struct type boolean = { .noun = "true or false", .read = read_bool };
static const struct type name = { .noun = "a name", .read = read_name };
static const struct type profile = { .noun = "a profile's name", .read = read_profile };
static const struct type path = { .noun = "a path", .read = read_path };
static const struct type bind = { .noun = "a path, or \"HOST:GUEST\"", .read = read_bind };
static const struct type link_target = { .noun = "a path", .read = read_link_target };
static const struct type pattern = { .noun = "a pattern", .read = read_pattern };
static const struct type ports = { .noun = "a port, or \"HOST:GUEST\"", .read = read_ports };
static const struct type host = { .noun = "a host", .read = read_host };
static const struct type syscall = { .noun = "a group or a system call", .read = read_syscall };
static const struct type group = { "a group", read_word, .words = syscall_groups };

static const struct type count = { "a number", read_integer, .least = 1, .most = INT32_MAX };
static const struct type mtu = { "a number", read_integer, .least = 1280, .most = 65520 };
static const struct type size = { "a size, such as \"2GiB\"", read_size, .least = 1,
				  .most = LARGEST };
static const struct type duration = { "a time, such as \"90s\"", read_duration, .least = 1,
				      .most = INT32_MAX };

static const struct type variable_value = { .noun = "a string", .read = read_variable_value };
static const struct type variable_flag = { .noun = "true", .read = read_variable_flag };
static const struct type variable_list = { .noun = "a list of paths", .read = read_variable_list };
static const struct type variable_type = {
	"a type", read_variable_type, .words = (const char *const[]){ "path", "path-list", NULL }
};

static const struct type network = { "a kind of network", WORDS("egress", "host") };
static const struct type display = { "a display", WORDS("wayland", "x11") };
static const struct type git = { "a git set-up", WORDS("extract") };
static const struct type agent = { "an agent", WORDS("claude", "codex") };
static const struct type podman = { "a kind of engine", WORDS("socket", "build") };
static const struct type proc = { "a kind of /proc", WORDS("host") };
static const struct type ssh_agent = { "a kind of agent", WORDS("none", "proxy") };

static const struct type link = { "a table, { at = ..., target = ... }",
				  FIELDS({ "at", &path, .required = true },
					 { "target", &link_target, .required = true }) };
static const struct type file = { "a table, { at = ..., text = ... }",
				  FIELDS({ "at", &path, .required = true },
					 { "text", &content, .required = true }) };
static const struct type ssh_account = { "a table",
					 FIELDS({ .name = "host", &host }, { .name = "key", &path },
						{ .name = "agent", &ssh_agent }) };
static const struct type git_account = { "a table", FIELDS({ .name = "name", &line },
							   { .name = "email", &line },
							   { .name = "signing_key", &path }) };
static const struct type gh_account = { "a table", FIELDS({ .name = "host", &host },
							  { .name = "user", &name }) };
static const struct field secret_fields[] = {
	{ .name = "from_env", &name },
	{ .name = "from_file", &path },
	{ "from_command", &line, .list = true },
	{ "hosts", &host, .required = true, .list = true },
	{ .name = "json_key", &line },
	{ .name = "optional", &boolean },
	{ .name = "placeholder", &line },
	{ "headers", &line, .list = true },
	{ 0 },
};
static const struct type secret = { "a table", read_secret, .fields = secret_fields };

/* clang-format off */
const struct key profile_keys[] = {
	{ "description", SHAPE_ONE, &line, RULE_UNION, "what this profile is for" },
	{ "include", SHAPE_LIST, &profile, RULE_UNION, "profiles this one builds on" },

	{ "ro", SHAPE_LIST, &bind, RULE_UNION, "host paths the sandbox may read" },
	{ "rw", SHAPE_LIST, &bind, RULE_UNION, "host paths the sandbox may change" },
	{ "optional", SHAPE_LIST, &path, RULE_UNION, "this profile's paths that may be absent" },
	{ "ro_entries", SHAPE_LIST, &path, RULE_UNION, "directories whose entries may be read" },
	{ "overlay", SHAPE_LIST, &bind, RULE_UNION, "host content whose changes are thrown away" },
	{ "staged", SHAPE_LIST, &path, RULE_UNION, "host content whose changes wait for review" },
	{ "cache", SHAPE_LIST, &path, RULE_UNION, "directories that last, private to the target" },
	{ "tmpfs", SHAPE_LIST, &path, RULE_UNION, "empty directories in memory" },
	{ "symlink", SHAPE_LIST, &link, RULE_UNION, "links to make" },
	{ "files", SHAPE_LIST, &file, RULE_UNION, "files to generate" },
	{ "nss", SHAPE_ONE, &boolean, RULE_UNION, "generate passwd, group, hosts, nsswitch.conf" },
	{ "protect", SHAPE_LIST, &path, RULE_UNION, "paths kept read-only in a wider grant" },
	{ "hide", SHAPE_LIST, &path, RULE_UNION, "paths kept empty in a wider grant" },
	{ "watch", SHAPE_LIST, &path, RULE_UNION, "paths reported at exit if they changed" },
	{ "devices", SHAPE_LIST, &path, RULE_UNION, "device nodes" },
	{ "desktop", SHAPE_LIST, &display, RULE_UNION, "display sockets" },
	{ "proc", SHAPE_ONE, &proc, RULE_UNION, "use the outer /proc, read-only" },

	{ "environ.set", SHAPE_NAMED, &variable_value, RULE_AGREE, "variables with one value" },
	{ "environ.inherit", SHAPE_NAMED, &variable_flag, RULE_UNION, "variables taken at launch" },
	{ "environ.merge", SHAPE_NAMED, &variable_list, RULE_UNION, "elements of a search path" },
	{ "environ.prepend", SHAPE_NAMED, &variable_list, RULE_AGREE, "elements that come first" },
	{ "environ.sanitise", SHAPE_NAMED, &variable_flag, RULE_UNION,
	  "the host's search path, cut to what is granted" },
	{ "environ.types", SHAPE_NAMED, &variable_type, RULE_UNION,
	  "the types of variables that snug does not know" },

	{ "network", SHAPE_ONE, &network, RULE_WIDEST, "the internet, or the host's own network" },
	{ "dns", SHAPE_ONE, &boolean, RULE_UNION, "a resolver" },
	{ "mtu", SHAPE_ONE, &mtu, RULE_AGREE, "the largest packet on the way out" },
	{ "allow_hosts", SHAPE_LIST, &host, RULE_UNION, "hosts the sandbox may connect to" },
	{ "deny_hosts", SHAPE_LIST, &host, RULE_UNION, "exceptions to those" },
	{ "ask_hosts", SHAPE_ONE, &boolean, RULE_UNION, "put other names to `snugc ask`" },
	{ "host_ports", SHAPE_LIST, &ports, RULE_UNION, "ports of the host's loopback to reach" },
	{ "publish", SHAPE_LIST, &ports, RULE_UNION, "ports to offer on the host's loopback" },
	{ "listen_names", SHAPE_LIST, &name, RULE_UNION, "HTTP doors for `snugc proxy`" },

	{ "identity.ssh", SHAPE_ONE, &ssh_account, RULE_AGREE, "the one ssh key that may sign" },
	{ "identity.git", SHAPE_ONE, &git_account, RULE_AGREE, "the author of commits" },
	{ "identity.gh", SHAPE_ONE, &gh_account, RULE_AGREE, "the account that gh uses" },
	{ "git", SHAPE_ONE, &git, RULE_UNION, "the host's git name, and a worktree's directory" },
	{ "agents", SHAPE_LIST, &agent, RULE_UNION, "coding agents to set up" },
	{ "secrets", SHAPE_NAMED, &secret, RULE_AGREE, "tokens that are used and never seen" },

	{ "podman", SHAPE_ONE, &podman, RULE_WIDEST, "a private container engine" },

	{ "limits.processes", SHAPE_ONE, &count, RULE_TIGHTEST, "processes and threads in all" },
	{ "limits.address_space", SHAPE_ONE, &size, RULE_TIGHTEST, "memory mapped, per process" },
	{ "limits.cpu_time", SHAPE_ONE, &duration, RULE_TIGHTEST, "processor time, per process" },
	{ "limits.file_size", SHAPE_ONE, &size, RULE_TIGHTEST, "the size of any one file" },
	{ "limits.open_files", SHAPE_ONE, &count, RULE_TIGHTEST, "descriptors, per process" },
	{ "limits.timeout", SHAPE_ONE, &duration, RULE_TIGHTEST, "the time that the run may take" },
	{ "syscalls.allow", SHAPE_LIST, &group, RULE_UNION, "groups of system calls to allow" },
	{ "syscalls.deny", SHAPE_LIST, &syscall, RULE_UNION, "groups or calls to deny" },
	{ "commands.deny", SHAPE_LIST, &pattern, RULE_UNION, "command lines that are refused" },
	{ "commands.ask", SHAPE_LIST, &pattern, RULE_UNION, "command lines that need a yes" },
	{ "commands.allow", SHAPE_LIST, &pattern, RULE_UNION, "exceptions to those two" },
	{ 0 },
};
/* clang-format on */

const struct key *key_find(const char *key_name)
{
	for (const struct key *key = profile_keys; key->name; key++)
		if (strcmp(key->name, key_name) == 0)
			return key;
	return NULL;
}
