/* Says whether a move of a restricted path is prevented, noticed, or neither. */
#include "compiler/features/moves/moves.h"
#include "compiler/report/model.h"

/* What the sandbox can do to the directory around `node`, if the node allows less than that. */
static enum level level_around(const struct tree *tree, const struct node *node)
{
	AUTO_FREE char *parent = format("%s", node->at);
	enum level around;

	if (!path_go_up(parent) || !(node_restricts(node) || node->source))
		return LEVEL_NONE;
	around = tree_access(tree, parent).level;
	return around > tree_access(tree, node->at).level ? around : LEVEL_NONE;
}

/* Whether a restricted path lies in a grant of that level. A pattern may match in any grant. */
static bool restricts_in(const struct report *report, enum level level)
{
	const struct tree *tree = &report->tree;
	bool has_patterns = report_service(report, "match", NULL);

	FOR_ITEMS (node, tree->nodes, tree->count)
		if (level_around(tree, node) == level || (has_patterns && node->level == level))
			return true;
	return false;
}

static const char *mover(const struct report *report)
{
	if (json_object_get(report->plan, "engine"))
		return "a container";
	return call_is_denied(report, "unshare") ? NULL : "a nested sandbox";
}

void describe_moves(struct report *report)
{
	json_t *service = report_service(report, "moved", NULL);
	const char *from = mover(report);
	bool on_host = from && restricts_in(report, LEVEL_WRITE);

	if (service)
		report_purpose(report, service, EFFECT_NEUTRAL,
			       "notices at exit if a hidden or protected path was moved");
	if (!from || !(on_host || restricts_in(report, LEVEL_STAGE)))
		return;
	report_say(report, SECTION_RISKS,
		   "From %s it can move or replace a hidden or read-only path%s. %s", from,
		   on_host ? "" : " in its held changes",
		   service ? "That is not prevented, but noticed: the next launch is refused until "
			     "you have looked."
			   : "This plan does not notice that; compile it again.");
	if (!service)
		report_fact(report, &(struct fact){ .topic = TOPIC_CHANGES,
						    .effect = EFFECT_GRANT,
						    .kind = "move",
						    .subject = "hidden and protected paths",
						    .note = "neither prevented nor noticed" });
}
