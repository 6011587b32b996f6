/* What --explain says about files. It sums up what built-in profiles ask for, and names the rest.
 */
#include <string.h>
#include <sys/utsname.h>

#include "compiler/lower/lower.h"
#include "compiler/report/model.h"
#include "executor/lib/plan/variables.h"

#define CPU_DIRECTORY "/sys/devices/system/cpu"

static const char *place_name(struct report *report, const char *path)
{
	if (strcmp(path, variable(report->variables, "target")) == 0)
		return "the project";
	if (strcmp(path, variable(report->variables, "home")) == 0)
		return "your whole home";
	return report_abbreviate(report, path);
}

/* Paths in the project go by their relative names. */
static const char *node_name(struct report *report, const struct node *node)
{
	const char *path = node->source ? node->source : node->at;
	const char *rest = path_within(path, variable(report->variables, "target"));

	return rest && *rest ? report_text(report, ".%s", rest) : place_name(report, path);
}

static bool is_system(const struct node *node)
{
	static const char *const roots[] = {
		"/usr",	    "/bin",	  "/sbin",	"/lib",	      "/lib32",
		"/lib64",   "/libx32",	  "/opt",	"/nix/store", "/run/current-system",
		"/var/lib", "/var/cache", CPU_DIRECTORY
	};

	for (size_t i = 0; i < ARRAY_LEN(roots); i++)
		if (path_within(node->source, roots[i]))
			return true;
	return false;
}

static bool is_in_etc(const struct node *node)
{
	const char *rest = path_within(node->source, "/etc");

	return rest && *rest;
}

/* The target, the home, or a directory above one: too wide to be summed up in a count. */
static bool is_prominent(struct report *report, const char *path)
{
	return path_within(variable(report->variables, "target"), path) ||
	       path_within(variable(report->variables, "home"), path);
}

enum group {
	UNTOLD = 0,
	READ = 1 << 0,
	SYSTEM = 1 << 1,
	WRITTEN = 1 << 2,
	COPIED = 1 << 3,
	STAGED = 1 << 4,
	DEVICE = 1 << 5,
	CACHED = 1 << 6,
	PROTECTED = 1 << 7,
	HIDDEN = 1 << 8,
	LAYERED = 1 << 9,
};

static enum group group_of(struct report *report, const struct node *node)
{
	static const enum group by_level[] = {
		[LEVEL_NONE] = UNTOLD,	[LEVEL_READ] = READ,	 [LEVEL_COPY] = COPIED,
		[LEVEL_STAGE] = STAGED, [LEVEL_WRITE] = WRITTEN, [LEVEL_DEVICE] = DEVICE,
	};
	const struct tree *tree = &report->tree;
	enum level level = tree_access(tree, node->at).level;

	if (node_restricts(node) && tree_access_without(tree, node->at, node).level > level)
		return node_is(node, "hide") ? HIDDEN : PROTECTED;
	if (node_is(node, "cache"))
		return CACHED;
	if (!node_shows(tree, node) ||
	    (level == LEVEL_DEVICE && array_has(json_object_get(node->entry, "from"), "snug")))
		return UNTOLD;
	if (level == LEVEL_READ && is_built_in(node->entry) && (is_system(node) || is_in_etc(node)))
		return SYSTEM;
	if (level == LEVEL_COPY && node->mount.store)
		return LAYERED;
	return by_level[level];
}

struct files {
	struct report *report;
	enum group *groups; /* of each node */
};

/* Lists some groups in a sentence, the project first. Returns whether they have any member. */
static bool tell(const struct files *files, unsigned int groups, enum section section,
		 const char *sentence)
{
	struct report *report = files->report;
	const struct node *project =
		tree_node(&report->tree, variable(report->variables, "target"), NULL);
	struct tally tops = tally_new("of the host's top directories"), paths = tally_new("paths");
	bool any = false;

	if (project && (files->groups[project - report->tree.nodes] & groups))
		report_list(report, section, sentence, node_name(report, project));
	for (size_t i = 0; i < report->tree.count; i++) {
		const struct node *node = &report->tree.nodes[i];
		const char *path = node->source ? node->source : node->at;

		if (!(files->groups[i] & groups))
			continue;
		any = true;
		if (!is_built_in(node->entry) || is_prominent(report, path))
			report_list(report, section, sentence, node_name(report, node));
		else
			tally_add(strchr(path + 1, '/') ? &paths : &tops, node_name(report, node),
				  node->entry);
	}
	tally_end(report, &tops, section, sentence);
	tally_end(report, &paths, section, sentence);
	return any;
}

static void tell_system(const struct files *files)
{
	static const char sentence[] = "From the system it has {}.";
	struct report *report = files->report;
	size_t in_etc = 0;
	bool has_opt = false, has_processors = false;

	for (size_t i = 0; i < report->tree.count; i++) {
		if (files->groups[i] != SYSTEM)
			continue;
		if (is_in_etc(&report->tree.nodes[i]))
			in_etc++;
		else if (strcmp(report->tree.nodes[i].source, "/opt") == 0)
			has_opt = true;
		else if (path_within(report->tree.nodes[i].source, CPU_DIRECTORY))
			has_processors = true;
		else
			report_list(report, SECTION_READS, sentence, "the installed programs");
	}
	if (has_opt)
		report_list(report, SECTION_READS, sentence, "/opt");
	if (in_etc)
		report_list(
			report, SECTION_READS, sentence,
			report_text(report, "%zu path%s in /etc", in_etc, in_etc == 1 ? "" : "s"));
	if (has_processors)
		report_list(report, SECTION_READS, sentence, "the list of processors");
	if (tree_node(&report->tree, "/sys/fs/cgroup", "cgroup"))
		report_list(report, SECTION_READS, sentence, "its own cgroup");
}

static void tell_reads(const struct files *files)
{
	tell(files, READ | WRITTEN | COPIED | LAYERED | STAGED, SECTION_READS, "It can read {}.");
	tell_system(files);
	tell(files, DEVICE, SECTION_REACHES, "It can use the host's devices at {}.");
}

static void tell_scratch(struct report *report)
{
	const struct node *home =
		tree_node(&report->tree, variable(report->variables, "home"), "tmpfs");
	const struct node *tmp = tree_node(&report->tree, "/tmp", "tmpfs");
	const struct node *sized = tmp ? tmp : home;
	const char *sentence = "It has {} of its own, in memory.";

	if (sized && sized->mount.size)
		sentence = report_text(report, "It has {} of its own, in memory, up to %s%s.",
				       report_size(report, sized->mount.size),
				       home && tmp ? " each" : "");
	if (home)
		report_list(report, SECTION_CHANGES, sentence, "a home");
	if (tmp)
		report_list(report, SECTION_CHANGES, sentence, "a /tmp");
}

static void tell_single_files(const struct files *files)
{
	struct report *report = files->report;

	for (size_t i = 0; i < report->tree.count; i++)
		if (files->groups[i] == WRITTEN &&
		    text_is(report->tree.nodes[i].entry, "note", NOTE_SINGLE_FILE))
			report_list(report, SECTION_CHANGES,
				    "It can save {} only in place, and not by a rename.",
				    node_name(report, &report->tree.nodes[i]));
}

static bool overlays_use_disk(void)
{
	struct utsname system;

	return uname(&system) == 0 && strverscmp(system.release, "6.6") < 0;
}

static void tell_changes(const struct files *files)
{
	struct report *report = files->report;

	if (!tell(files, WRITTEN, SECTION_CHANGES, "It can change {}."))
		report_say(report, SECTION_CHANGES, "It can change none of your files.");
	tell_single_files(files);
	tell(files, STAGED, SECTION_CHANGES,
	     "Its changes to {} are held for you to review with `snugc changes`.");
	if (tell(files, COPIED, SECTION_CHANGES, "Its changes to {} go to a throw-away copy.") &&
	    overlays_use_disk())
		report_say(
			report, SECTION_CHANGES,
			"This kernel is older than 6.6, so that copy is written to disk, in snug's "
			"data directory, and removed at exit. Only the free space there bounds "
			"its size.");
	tell(files, LAYERED, SECTION_CHANGES,
	     "Its changes to {} go to a copy that lasts for this project.");
	tell_scratch(report);
	tell(files, PROTECTED, SECTION_GUARDS, "It cannot change {}.");
	tell(files, HIDDEN, SECTION_GUARDS, "It cannot see {}.");
	tell(files, WRITTEN, SECTION_KEEPS, "What it changes in {} stays changed.");
	tell(files, STAGED, SECTION_KEEPS, "Held changes wait until you apply or discard them.");
	tell(files, CACHED, SECTION_KEEPS, "It keeps its own {} for the next run here.");
}

static void tell_shares(const struct files *files)
{
	struct report *report = files->report;

	for (size_t i = 0; i < report->tree.count; i++) {
		const char *at = report_path(report, text_at(report->tree.nodes[i].entry, "at"));

		if (files->groups[i] == WRITTEN)
			report_shares(report,
				      report_abbreviate(report, report->tree.nodes[i].source));
		if (files->groups[i] == CACHED)
			report_shares(report, report_text(report, "the cache at %s", at));
		if (files->groups[i] == STAGED)
			report_shares(report, report_text(report, "the changes held for %s", at));
		if (files->groups[i] == DEVICE)
			report_shares(report, report_text(report, "the device %s", at));
	}
}

void tell_files(struct report *report)
{
	AUTO_FREE enum group *groups = allocate(report->tree.count + 1, sizeof(*groups));
	struct files files = { report, groups };

	for (size_t i = 0; i < report->tree.count; i++)
		groups[i] = group_of(report, &report->tree.nodes[i]);
	tell_reads(&files);
	tell_changes(&files);
	tell_shares(&files);
}
