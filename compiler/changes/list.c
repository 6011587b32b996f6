/* `snugc changes list`. */
#include <string.h>

#include "compiler/changes/changes.h"
#include "compiler/report/output.h"

static const char *type_name(mode_t mode)
{
	if (is_special(mode))
		return "special file";
	return S_ISDIR(mode) ? "directory" : S_ISLNK(mode) ? "link" : "file";
}

/* If the project is gone, the base stands in for it. */
static const struct version *old_version(const struct review *review, const struct change *c)
{
	return review->stage->orphaned ? &c->base.version : &c->host;
}

static json_t *version_json(const struct version *version)
{
	AUTO_FREE char *mode = format("%03o", version->mode & 0777);

	return version->mode ? json_pack("{ssss}", "type", type_name(version->mode), "mode", mode)
			     : json_null();
}

static json_t *change_json(const struct review *review, const struct change *c, const char *shown)
{
	AUTO_FREE char *source = c->renamed_from ? change_shown(review, c->renamed_from) : NULL;
	const struct version *old = old_version(review, c);

	return json_pack("{so ss so so sb sb so* so* ss*}", "path", output_string(shown), "status",
			 change_status(old, c), "host", version_json(old), "staged",
			 version_json(&c->staged), "held", c->held, "conflict", c->conflict,
			 "merged", c->merged ? json_true() : NULL, "renamed_from",
			 source ? output_string(source) : NULL, "unreadable", c->trouble);
}

void list_remark(enum style style, const char *text)
{
	AUTO_FREE char *enclosed = format("(%s)", text);

	fputs("  ", stdout);
	output_text(style, enclosed);
}

static void remark_rename(const struct review *review, const struct change *source)
{
	AUTO_FREE char *shown = change_shown(review, source);
	AUTO_FREE char *text = format("renamed from %s", shown);

	list_remark(STYLE_DIM, text);
}

static void print_remarks(const struct review *review, const struct change *c)
{
	mode_t old = old_version(review, c)->mode, new = c->staged.mode;
	AUTO_FREE char *detail = NULL;

	if (old && new && (old ^ new) & S_IFMT)
		detail = format("a %s, was a %s", type_name(new), type_name(old));
	else if (old && new && (old & 0777) != c->mode)
		detail = format("mode %03o, was %03o", c->mode, old & 0777);
	else if (new && !S_ISREG(new) && !S_ISDIR(new))
		detail = format("a %s", type_name(new));
	if (detail)
		list_remark(STYLE_DIM, detail);
	if (c->renamed_from)
		remark_rename(review, c->renamed_from);
	if (c->merged)
		list_remark(STYLE_DIM, "merged with the host's edit");
	if (c->held)
		list_remark(STYLE_YELLOW, "held back until it is named");
	if (c->conflict)
		list_remark(STYLE_RED, "conflict: the host changed it too");
	if (c->trouble)
		printf("  (not read: %s)", c->trouble);
}

static void print_change(const struct review *review, const struct change *c, const char *shown)
{
	const struct version *old = old_version(review, c);
	enum style style = !old->mode ? STYLE_GREEN : !c->staged.mode ? STYLE_RED : STYLE_YELLOW;

	printf("%s%-9s%s", output_style(style), change_status(old, c), output_style(STYLE_PLAIN));
	output_text(STYLE_PLAIN, shown);
	if (S_ISDIR(c->staged.mode ? c->staged.mode : old->mode))
		putchar('/');
	print_remarks(review, c);
	putchar('\n');
}

void changes_list(const struct review *review, json_t *array)
{
	for (const struct change *c = review->top; c; c = change_next(c)) {
		AUTO_FREE char *shown = c->chosen && c->differs ? change_shown(review, c) : NULL;

		if (shown && array)
			json_array_append_new(array, change_json(review, c, shown));
		else if (shown)
			print_change(review, c, shown);
	}
}
