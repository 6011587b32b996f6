#include "executor/helpers/staged/listing.h"
#include "executor/lib/runs/record.h"

static void offer(struct sample *sample, const char *prefix, const struct change *change)
{
	AUTO_FREE char *path = format("%s%s", prefix, *change->path ? change->path : ".");

	sample_offer(sample, change->path,
		     json_pack("{so ss sb}", "path", record_text(path), "status",
			       change_status(&change->host, change), "held", change->held));
}

void list_changes(struct sample *sample, const struct stage *stage, const struct change *top,
		  const char *target)
{
	AUTO_FREE char *root = format("%s/", stage->root);
	const char *in_target = path_within(root, target);
	const char *prefix = in_target ? in_target + 1 : root;

	for (const struct change *c = top; c; c = change_next(c))
		if (c->differs && c->held)
			offer(sample, prefix, c);
	for (const struct change *c = top; c; c = change_next(c))
		if (c->differs && !c->held)
			offer(sample, prefix, c);
}
