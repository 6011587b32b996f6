/*
 * A mount is judged by its effect: removing `ro` from within `rw` widens, and adding `ro` within
 * `ro` does nothing. Access changes only at a mount's path, so it is enough to look there.
 *
 * A change is wider unless it passes every one of `doubts`, and a rule for its kind allows it.
 */
#include <string.h>

#include "compiler/report/diff/diff.h"
#include "executor/lib/host/engineplaces.h"

struct judgement {
	enum verdict verdict;
	const char *remark;
};

/* One mount's two states, of which one may be NULL, and the access at its path. */
struct sides {
	const struct tree_pair *trees;
	const struct node *before, *after;
	const char *path;
	struct access was, is;
	bool in_engine, has_engine, is_capped;
};

/* Neither of `ro` and `overlay` holds the other, nor of `rw` and `dev`, so these are no scale. */
enum ability {
	CAN_READ = 1 << 0,
	CAN_CONNECT = 1 << 1, /* to a socket or a named pipe; an overlay shows dead copies */
	CAN_COPY = 1 << 2,
	CAN_STAGE = 1 << 3,
	CAN_WRITE = 1 << 4,
	CAN_USE_DEVICE = 1 << 5,
};

static const char *const now[] = {
	[LEVEL_NONE] = "no longer shown",     [LEVEL_READ] = "now read-only",
	[LEVEL_COPY] = "now a writable copy", [LEVEL_STAGE] = "now writable, for review",
	[LEVEL_WRITE] = "now writable",	      [LEVEL_DEVICE] = "now usable",
};

/* What the sandbox can do to the host's file. */
static unsigned int abilities(const struct access *access)
{
	static const unsigned int of_kind[KIND_HIDE + 1] = {
		[KIND_RO] = CAN_READ | CAN_CONNECT,
		[KIND_DEV] = CAN_READ | CAN_CONNECT | CAN_USE_DEVICE,
		[KIND_OVERLAY] = CAN_READ | CAN_COPY,
		[KIND_STAGED] = CAN_READ | CAN_COPY | CAN_STAGE,
		[KIND_RW] = CAN_READ | CAN_CONNECT | CAN_COPY | CAN_STAGE | CAN_WRITE,
		[KIND_SHARED] = CAN_READ | CAN_CONNECT | CAN_COPY | CAN_STAGE | CAN_WRITE,
	};
	unsigned int all = access->grant ? of_kind[access->grant->mount.kind] : 0;

	return node_restricts(access->decider) ? all & (CAN_READ | CAN_CONNECT) : all;
}

static bool is_optional(const struct node *node)
{
	return node && node->mount.optional;
}

static bool same_text(const char *a, const char *b)
{
	return a && b ? strcmp(a, b) == 0 : a == b;
}

static json_int_t size_of(const struct node *node)
{
	return node->mount.size > 0 ? node->mount.size : INT64_MAX;
}

/* The mount whose file system holds `path`, protected or not; NULL if that is hidden or absent. */
static const struct node *holder(const struct tree *tree, const char *path)
{
	AUTO_FREE char *above = format("%s", path);

	do {
		const struct node *node = tree_node(tree, above, NULL);

		if (tree_node(tree, above, "hide"))
			return NULL;
		if (node && !node_is(node, "dir"))
			return node;
	} while (path_go_up(above));
	return NULL;
}

/* ON_THIS_HOST follows all of a host's links, but those that lead each process elsewhere. */
static bool may_be_unknown_link(const struct sides *sides, const char *path)
{
	return may_be_link(sides->trees->variables, path) &&
	       (!sides->trees->is_this_host || path_within(path, "/proc") ||
		path_within(path, "/dev"));
}

/* Each doubt returns why the change widens, "" if that needs no words, or NULL. */

static const char *gives_more(const struct sides *sides)
{
	unsigned int gained = abilities(&sides->is) & ~abilities(&sides->was);

	if (!gained)
		return NULL;
	if (!sides->was.grant && sides->after)
		return "";
	if (gained == CAN_CONNECT)
		return "its sockets can now be reached";
	return sides->is.level == LEVEL_READ ? "now readable" : now[sides->is.level];
}

static const char *shows_another_file(const struct sides *sides)
{
	AUTO_FREE char *was = tree_source(&sides->was, sides->path);
	AUTO_FREE char *is = tree_source(&sides->is, sides->path);

	return is && !same_text(was, is) ? "shows another of the host's paths" : NULL;
}

/* Inside a wider grant a link is only a link, but snugx follows one that is granted by name. */
static const char *may_follow_link(const struct sides *sides)
{
	const struct node *after = sides->after;

	if (!after || !kind_shows_host(after->mount.kind) ||
	    !may_be_unknown_link(sides, after->source) ||
	    (sides->before && same_text(sides->before->source, after->source)))
		return NULL;
	return "may be a link to another path";
}

/* The old plan's mount that is left out whenever `node`, which is optional, is. */
static const struct node *twin_of(const struct tree *before, const struct node *node)
{
	const struct node *twin =
		tree_node(before, node->at, node_restricts(node) ? node->kind : NULL);

	return is_optional(twin) && same_text(twin->source, node->source) ? twin : NULL;
}

/* A grant at its own path is skipped only if the host has nothing there to uncover. */
static bool may_uncover(const struct node *node)
{
	return is_optional(node) && !same_text(node->source, node->at);
}

static bool widens_without(const struct sides *sides, const struct node *node)
{
	const struct tree_pair *trees = sides->trees;
	struct sides skipped = *sides;

	if (!is_optional(node))
		return false;
	skipped.was =
		tree_access_without(&trees->before, sides->path, twin_of(&trees->before, node));
	skipped.is = tree_access_without(&trees->after, sides->path, node);
	return gives_more(&skipped) || shows_another_file(&skipped) ||
	       may_uncover(skipped.is.decider) || may_uncover(skipped.is.grant);
}

static const char *rests_on_optional(const struct sides *sides)
{
	if (is_optional(sides->after) && node_restricts(sides->after) && sides->before &&
	    !is_optional(sides->before))
		return "may now be skipped";
	if (widens_without(sides, sides->is.decider) || widens_without(sides, sides->is.grant))
		return "wider if an optional mount is skipped";
	return NULL;
}

/* The sandbox's own /proc shows a part of what the host's does. */
static bool replaces_hosts_proc(const struct sides *sides)
{
	return node_is(sides->after, "proc") && sides->before &&
	       same_text(sides->before->source, "/proc");
}

static bool waits_for_review(const struct sides *sides, const struct node *node)
{
	return node_is(node, "staged") && abilities(&sides->was) & CAN_WRITE && node->mount.store &&
	       path_within(node->mount.store, "{store}/staged");
}

/* Of two mounts of one kind at one path, snugx keeps either. */
static const char *has_second_store(const struct sides *sides)
{
	const struct node *after = sides->after;

	if (!after || !after->mount.store)
		return NULL;
	return tree_node(&sides->trees->after, sides->path, NULL) == after ? NULL
									   : "is there twice";
}

/* These show no path of the host, and are still not empty. */
static const char *shows_own_content(const struct sides *sides)
{
	const struct node *was = holder(&sides->trees->before, sides->path);
	const struct node *is = holder(&sides->trees->after, sides->path);

	if (!is || (!is->mount.store && !node_is(is, "proc") && !node_is(is, "cgroup")) ||
	    replaces_hosts_proc(sides) || waits_for_review(sides, is))
		return NULL;
	if (node_is(was, is->kind) && same_text(was->at, is->at) &&
	    same_text(was->mount.store, is->mount.store))
		return was->mount.no_links && !is->mount.no_links ? "its links are now followed"
								  : NULL;
	return is->mount.store ? "lasts from run to run" : "";
}

/* A mount point cannot be renamed, which may be all that keeps a restriction below it in place. */
static const char *frees_mount_point(const struct sides *sides)
{
	const struct node *kept = tree_node(&sides->trees->after, sides->path, NULL);

	if (sides->after || kept || tree_node(&sides->trees->after, sides->path, "pin") ||
	    !(abilities(&sides->is) & CAN_WRITE))
		return NULL;
	return "can now be renamed";
}

/* The engine has the sandbox's mounts, and even a file that goes missing can be a setting. */
static const char *steers_engine(const struct sides *sides)
{
	bool leaves_nothing = !sides->after && !node_restricts(sides->before) && !sides->is.grant;

	if (!sides->has_engine || sides->in_engine || leaves_nothing)
		return NULL;
	return concerns_engine(sides->path) ? "may configure the engine" : NULL;
}

static const char *(*const doubts[])(const struct sides *sides) = {
	gives_more,	   shows_another_file, may_follow_link,	  rests_on_optional,
	shows_own_content, has_second_store,   frees_mount_point, steers_engine,
};

static bool is_hidden_at_its_path(const struct sides *sides)
{
	const struct node *hide = tree_node(&sides->trees->after, sides->path, "hide");

	return hide && !is_optional(hide);
}

/* With the target known, it is known whether the new plan has anything there to restrict. */
static bool has_nothing_to_cover(const struct sides *sides)
{
	const struct tree *after = &sides->trees->after;
	const struct node *around = holder(after, sides->path);

	return sides->trees->is_this_host && (!around || node_is(around, "tmpfs")) &&
	       !path_within(sides->path, "/snug") &&
	       (!node_is(sides->before, "hide") ||
		!tree_partial_exposure(after, sides->path).grant);
}

/* A restriction may go with the grant that it restricted, or give way to a stronger one. */
static bool is_needless(const struct sides *sides)
{
	const struct node *gone = sides->before;
	enum level beneath = tree_access_without(&sides->trees->before, gone->at, gone).level;

	/* Through a link, it may have held in any of the grants that are left. */
	if (!node_is(gone, "pin") && may_be_unknown_link(sides, gone->at))
		return is_hidden_at_its_path(sides);
	if (node_is(sides->is.decider, "hide") || has_nothing_to_cover(sides))
		return true;
	if (node_is(gone, "hide"))
		return beneath > LEVEL_NONE && sides->is.level == LEVEL_NONE;
	if (sides->is.level == LEVEL_NONE)
		return beneath > LEVEL_NONE || node_is(sides->is.decider, "protect");
	return sides->is.level <= (node_is(gone, "pin") ? LEVEL_STAGE : LEVEL_READ);
}

static struct judgement judge_restriction(const struct sides *sides)
{
	if (sides->after && path_within(sides->path, "/snug"))
		return (struct judgement){ WIDENS, "changes snug's own files" };
	if (sides->after)
		return (struct judgement){ sides->before ? NEITHER : NARROWS, NULL };
	return is_needless(sides) ? (struct judgement){ NEITHER, "no longer needed" }
				  : (struct judgement){ WIDENS, NULL };
}

static struct judgement judge_size(const struct node *before, const struct node *after)
{
	if (size_of(after) > size_of(before))
		return (struct judgement){ WIDENS, "larger" };
	if (size_of(after) < size_of(before))
		return (struct judgement){ NARROWS, "smaller" };
	return (struct judgement){ NEITHER, NULL };
}

/* Where the host's files were read-only, programs may trust what they find. */
static struct judgement judge_new_tmpfs(const struct sides *sides)
{
	if (sides->was.grant && !(abilities(&sides->was) & CAN_COPY))
		return (struct judgement){ WIDENS, "what was read-only can be replaced" };
	return (struct judgement){ NEITHER, NULL };
}

static bool is_program(const struct node *node)
{
	return path_within(node->at, "/snug/bin") ||
	       (node_is(node, "file") && node->mount.mode && strpbrk(node->mount.mode, "1357"));
}

/* A file, a link or a directory that snugx makes. */
static struct judgement judge_generated(const struct sides *sides)
{
	const struct node *after = sides->after;

	/* The resolver's address is worth nothing without the resolver, which is a fact of its own.
	 */
	if (after->mount.service && strcmp(after->at, "/etc/resolv.conf") != 0 &&
	    !(sides->before && same_text(sides->before->mount.service, after->mount.service)))
		return (struct judgement){ WIDENS, "made on the host" };
	if (is_program(after))
		return (struct judgement){ WIDENS, "a program" };
	return (struct judgement){ NEITHER, NULL };
}

static struct judgement judge_removal(const struct node *gone)
{
	if (gone->mount.service || node_is(gone, "cache") || node_is(gone, "proc") ||
	    node_is(gone, "cgroup"))
		return (struct judgement){ NARROWS, NULL };
	return (struct judgement){ NEITHER, gone->source ? "access is as it was" : NULL };
}

/* Of the engine's view, only what it takes unchanged from the sandbox is judged by its effect. */
static bool is_engines_own(const struct node *node)
{
	return node && !node_is(node, "symlink") &&
	       !(node_is(node, "shared") && strcmp(node->source, node->at) == 0);
}

static struct judgement judge_kind(const struct sides *sides)
{
	const struct node *before = sides->before, *after = sides->after;

	if (before && after && node_is(before, "tmpfs") && node_is(after, "tmpfs"))
		return judge_size(before, after);
	if (sides->in_engine && (is_engines_own(before) || is_engines_own(after)))
		return (struct judgement){ WIDENS, "may configure the engine" };
	if (node_restricts(after ? after : before))
		return judge_restriction(sides);
	if (!after)
		return judge_removal(before);
	if (after->source)
		return (struct judgement){ NEITHER, "access is as it was" };
	if (node_is(after, "tmpfs"))
		return judge_new_tmpfs(sides);
	if (node_is(after, "file") || node_is(after, "symlink") || node_is(after, "dir"))
		return judge_generated(sides);
	if (node_is(before, after->kind) || replaces_hosts_proc(sides))
		return (struct judgement){ NEITHER, NULL };
	return (struct judgement){ WIDENS, NULL };
}

/* Over a file of the host's, the gateway lays only that same file with the run's authority. */
static bool uncovers_same_file(const struct sides *sides)
{
	struct sides bare = *sides;

	if (sides->after || !node_is(sides->before, "file") ||
	    !same_text(sides->before->mount.service, "gateway"))
		return false;
	bare.was = tree_access_without(&sides->trees->before, sides->path, sides->before);
	return sides->is.level == LEVEL_READ && !gives_more(&bare) && !shows_another_file(&bare);
}

static struct judgement judge_sides(const struct sides *sides)
{
	struct judgement judgement;

	/* A cap brings this mount along, and that cgroup holds nothing but the sandbox. */
	if (sides->is_capped && node_is(sides->after, "cgroup"))
		return (struct judgement){ NEITHER, "shows only its own cap" };
	if (uncovers_same_file(sides))
		return judge_removal(sides->before);
	/* Whatever is gained at the path of a new restriction is another change's doing. */
	if (!sides->before && node_restricts(sides->after) && !steers_engine(sides))
		return judge_kind(sides);
	for (size_t i = 0; i < ARRAY_LEN(doubts); i++) {
		const char *why = doubts[i](sides);

		if (why)
			return (struct judgement){ WIDENS, *why ? why : NULL };
	}
	judgement = judge_kind(sides);
	if (judgement.verdict == NEITHER && !node_restricts(sides->before) &&
	    abilities(&sides->is) != abilities(&sides->was))
		return (struct judgement){ NARROWS, sides->is.level ? now[sides->is.level] : NULL };
	return judgement;
}

/* Trees of one plan have their nodes in one order. */
static const struct node *node_in(const struct tree *tree, const struct report *report,
				  const struct row *row)
{
	const struct tree *own = row && row->in_engine ? &report->engine_tree : &report->tree;

	return row ? &tree->nodes[row->node - own->nodes] : NULL;
}

void judge_mount(const struct diff *diff, struct change *change)
{
	const struct row *row = change->after ? change->after : change->before;

	change->verdict = VERDICT_COUNT;
	for (size_t i = 0; i < SETTING_COUNT; i++) {
		const struct tree_pair *trees = &diff->trees[row->in_engine][i];
		struct sides sides = {
			.trees = trees,
			.in_engine = row->in_engine,
			.has_engine = json_object_get(diff->after->plan, "engine"),
			.is_capped = text_is(report_service(diff->after, "cgroup", NULL), "when",
					     "first"),
			.before = node_in(&trees->before, diff->before, change->before),
			.after = node_in(&trees->after, diff->after, change->after)
		};
		struct judgement judgement;

		sides.path = (change->after ? sides.after : sides.before)->at;
		sides.was = tree_access(&trees->before, sides.path);
		sides.is = tree_access(&trees->after, sides.path);
		judgement = judge_sides(&sides);
		if (judgement.verdict < change->verdict) {
			change->verdict = judgement.verdict;
			change->remark = judgement.remark;
		}
	}
}
