/* A row for each mount. diff judges one by what the mounts add up to. */
#include <string.h>

#include "compiler/report/model.h"
#include "executor/lib/plan/variables.h"

#define LONGEST_TEXT_SHOWN 40

/* The digest makes a change of the text a change of the row. */
static const char *text_summary(struct report *report, const char *text)
{
	AUTO_FREE char *hash = sha256_hex(text);
	size_t lines = 1;

	if (strlen(text) <= LONGEST_TEXT_SHOWN)
		return report_text(report, "\"%s\"", text);
	for (const char *c = text; c[1]; c++)
		lines += *c == '\n';
	return report_text(report, "%zu line%s, #%.8s", lines, lines == 1 ? "" : "s", hash);
}

const char *mount_detail(struct report *report, const struct node *node)
{
	const json_t *entry = node->entry;
	const json_t *size = json_object_get(entry, "size");
	const char *source = text_at(entry, "source");
	const char *text = text_at(entry, text_at(entry, "template") ? "template" : "text");
	json_t *parts = json_array();
	const char *detail;

	if (source)
		json_array_append_new(parts,
				      json_sprintf(node_is(node, "symlink") ? "to %s" : "from %s",
						   report_path(report, source)));
	if (text)
		json_array_append_new(parts, json_string(text_summary(report, text)));
	if (text_at(entry, "service") && !node->source)
		json_array_append_new(parts, json_sprintf("made by %s", text_at(entry, "service")));
	if (text_at(entry, "store"))
		json_array_append_new(parts, json_sprintf("kept in %s", text_at(entry, "store")));
	if (node_is(node, "cache") && node->mount.no_links)
		json_array_append_new(parts, json_string("links are not followed"));
	if (size)
		json_array_append_new(parts,
				      json_string(report_size(report, json_integer_value(size))));
	if (text_at(entry, "mode"))
		json_array_append_new(parts, json_sprintf("mode %s", text_at(entry, "mode")));
	if (json_is_true(json_object_get(entry, "optional")))
		json_array_append_new(parts, json_string("optional"));
	detail = report_join(report, parts, ", ");
	json_decref(parts);
	return detail;
}

void describe_mounts(struct report *report, const struct tree *tree)
{
	FOR_ITEMS (node, tree->nodes, tree->count) {
		enum effect effect = node_restricts(node) ? EFFECT_RESTRICTION : EFFECT_NEUTRAL;
		const char *store = node->source ? secret_store(report, node->source, false) : NULL;

		report_fact(
			report,
			&(struct fact){ .topic = TOPIC_FILES,
					.effect = node->source || node_is(node, "cache") ||
								  node_is(node, "cgroup")
							  ? EFFECT_GRANT
							  : effect,
					.kind = node->kind,
					.subject = report_path(report, text_at(node->entry, "at")),
					.detail = mount_detail(report, node),
					.entry = node->entry,
					.note = store ? "may hold secrets" : NULL });
		report->rows[report->row_count - 1].node = node;
	}
}
