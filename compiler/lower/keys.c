/* The keys of a plan's frame: files, the environment, limits and system calls. */
#include "compiler/lower/keys.h"

static const struct type bind = { "a path, or \"HOST:GUEST\"", read_bind, .schema = PATH_SCHEMA,
				  .names_host_file = true };
static const struct type link_target = { .noun = "a path", .read = read_link_target };
static const struct type link = { "a table, { at = ..., target = ... }",
				  FIELDS({ "at", &path_type, .required = true },
					 { "target", &link_target, .required = true }) };
static const struct type file = { "a table, { at = ..., text = ... }",
				  FIELDS({ "at", &path_type, .required = true },
					 { "text", &content_type, .required = true }) };
static const struct type system_path = { "a path in /etc or /var", read_system_path,
					 .schema = MATCHING("^/(etc|var)/") };
static const struct type system_part = { "a part of the system",
					 WORDS("cgroup", "locale", "terminfo") };
static const struct type proc = { "a kind of /proc", WORDS("host") };
static const struct type variable_value = { .noun = "a string", .read = read_variable_value };
static const struct type variable_flag = { "true", read_variable_flag,
					   .schema = "{\"const\": true}" };
static const struct type variable_list = { "a list of paths", read_variable_list,
					   .schema =
						   "{\"anyOf\": [" PATH_SCHEMA
						   ", {\"type\": \"array\", \"items\": " PATH_SCHEMA
						   "}]}" };
static const struct type variable_type = {
	"a type", read_variable_type, .words = (const char *const[]){ "path", "path-list", NULL }
};
static const struct type syscall = { .noun = "a group or a system call", .read = read_syscall };
static const struct type group = { "a group", read_word, .words = syscall_groups };

/* clang-format off */
const struct key frame_keys[] = {
	{ "ro", SHAPE_LIST, &bind, RULE_UNION, "host paths the sandbox may read" },
	{ "rw", SHAPE_LIST, &bind, RULE_UNION, "host paths the sandbox may change" },
	{ "ro_entries", SHAPE_LIST, &host_path_type, RULE_UNION,
	  "directories whose entries may be read" },
	{ "ro_installed", SHAPE_LIST, &system_path, RULE_UNION,
	  "system files that may be read, if they are there" },
	{ "system", SHAPE_LIST, &system_part, RULE_UNION, "parts of the system that snug finds itself" },
	{ "overlay", SHAPE_LIST, &bind, RULE_UNION, "host content whose changes are thrown away" },
	{ "cache", SHAPE_LIST, &path_type, RULE_UNION, "directories that last, private to the target" },
	{ "tmpfs", SHAPE_LIST, &path_type, RULE_UNION, "empty directories in memory" },
	{ "symlink", SHAPE_LIST, &link, RULE_UNION, "links to make" },
	{ "files", SHAPE_LIST, &file, RULE_UNION, "files to generate" },
	{ "nss", SHAPE_ONE, &boolean_type, RULE_UNION, "generate passwd, hosts and their kin in /etc" },
	{ "protect", SHAPE_LIST, &path_pattern_type, RULE_UNION,
	  "paths kept read-only in a wider grant" },
	{ "hide", SHAPE_LIST, &path_pattern_type, RULE_UNION, "paths kept empty in a wider grant" },
	{ "proc", SHAPE_ONE, &proc, RULE_UNION, "use the outer /proc, read-only" },

	{ "environ.set", SHAPE_NAMED, &variable_value, RULE_AGREE, "variables with one value" },
	{ "environ.inherit", SHAPE_NAMED, &variable_flag, RULE_UNION, "variables taken at launch" },
	{ "environ.merge", SHAPE_NAMED, &variable_list, RULE_UNION, "elements of a search path" },
	{ "environ.prepend", SHAPE_NAMED, &variable_list, RULE_AGREE, "elements that come first" },
	{ "environ.sanitise", SHAPE_NAMED, &variable_flag, RULE_UNION,
	  "the host's search path, cut to what is granted" },
	{ "environ.types", SHAPE_NAMED, &variable_type, RULE_UNION,
	  "the types of variables that snug does not know" },

	{ "limits.processes", SHAPE_ONE, &count_type, RULE_TIGHTEST, "processes and threads in all" },
	{ "limits.address_space", SHAPE_ONE, &size_type, RULE_TIGHTEST, "memory mapped, per process" },
	{ "limits.cpu_time", SHAPE_ONE, &duration_type, RULE_TIGHTEST, "processor time, per process" },
	{ "limits.file_size", SHAPE_ONE, &size_type, RULE_TIGHTEST, "the size of any one file" },
	{ "limits.open_files", SHAPE_ONE, &count_type, RULE_TIGHTEST, "descriptors, per process" },
	{ "limits.timeout", SHAPE_ONE, &duration_type, RULE_TIGHTEST, "the time that the run may take" },
	{ "limits.grace", SHAPE_ONE, &duration_type, RULE_WIDEST, "the time from TERM to KILL" },
	{ "syscalls.allow", SHAPE_LIST, &group, RULE_UNION, "groups of system calls to allow" },
	{ "syscalls.deny", SHAPE_LIST, &syscall, RULE_UNION, "groups or calls to deny" },
	{ 0 },
};
/* clang-format on */
