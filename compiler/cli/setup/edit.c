/* Adds and removes the lines of a draft. Two items are the same if they mean the same. */
#include "grammar/edit.h"

#include <stdlib.h>
#include <string.h>

#include "compiler/cli/cli.h"
#include "compiler/cli/setup/setup.h"
#include "compiler/profile/keys.h"
#include "compiler/profile/load.h"
#include "executor/lib/util/json.h"
#include "grammar/json.h"
#include "grammar/parse.h"

/* A line, and what the draft has of it. */
struct found {
	struct toml_text text;
	const char *key, *value;
	const struct toml_node *pair, *item; /* either may be NULL */
};

/* A mistake is shown as one in `name`. */
static const struct toml_node *parse(struct compiler *c, const char *name, const char *text)
{
	const struct toml_node *root = load_toml(c, name, text, strlen(text));

	if (!root)
		finish(EXIT_POLICY);
	return root;
}

static const char *value_text(struct compiler *c, json_t *value)
{
	AUTO_BUFFER struct buffer text = { 0 };

	toml_value_from_json(&text, value);
	return arena_format(&c->arena, "%s", buffer_text(&text));
}

const char *setup_line_text(struct setup_draft *draft, struct setup_line line)
{
	struct compiler *c = &draft->c;

	return arena_format(&c->arena, line.form == LINE_WHOLE ? "%s = %s" : "%s = [%s]", line.key,
			    value_text(c, line.value));
}

static json_t *checked_meaning(struct compiler *c, struct setup_line line,
			       const struct toml_node *item)
{
	struct checker checker = { c, &(struct setting){ 0 }, NULL };
	const struct key *key = key_find(line.key);
	const struct type *type = line.is_top ? &line_type : key ? key->type : &path_type;
	json_t *value = type->read(&checker, item, type);
	const char *at = json_is_string(value) ? json_string_value(value) : text(value, "at");
	const char *source = text(value, "source");

	if (!at)
		return value;
	if (line.is_top)
		return json_string(setup_file_path(c, at));
	return json_pack("[ss]", on_host(c, at), on_host(c, source ? source : at));
}

/* Equal for two spellings of one item. NULL after a mistake. */
static json_t *meaning_of(struct compiler *c, struct setup_line line, const struct toml_node *item)
{
	return line.form == LINE_ITEM ? checked_meaning(c, line, item) : toml_node_to_json(item);
}

static const struct toml_node *find_item(struct compiler *c, struct setup_line line,
					 const struct toml_node *list, const json_t *wanted)
{
	struct compiler silent = { .variables = c->variables,
				   .target_parent = c->target_parent,
				   .project = c->project,
				   .messages = fopen("/dev/null", "we") };
	const struct toml_node *item = list->type == TOML_ARRAY ? list->first : list;

	while (item && !json_equal(meaning_of(&silent, line, item), wanted))
		item = item == list ? NULL : item->next;
	if (silent.messages)
		fclose(silent.messages);
	arena_free(&silent.arena);
	return item;
}

static struct found find(struct setup_draft *draft, struct setup_line line)
{
	struct compiler *c = &draft->c;
	struct found found = {
		{ &c->arena, c->project.text, parse(c, c->project.file, c->project.text) },
		arena_format(&c->arena, "%s%s", line.is_top ? "" : "profile." PROJECT_PROFILE ".",
			     line.key),
		.value = value_text(c, line.value),
	};
	const struct toml_node *alone;
	json_t *wanted;

	found.pair = toml_find(found.text.root, found.key);
	if (found.pair && found.pair->type == TOML_TABLE &&
	    (line.form != LINE_WHOLE || *location_bytes(found.pair->at) != '{'))
		die("%s is a table in %s; change that by hand", line.key, c->project.file);
	if (line.form == LINE_WHOLE) {
		if (found.pair && json_equal(toml_node_to_json(found.pair), line.value))
			found.item = found.pair;
		return found;
	}
	alone = toml_find(parse(c, "the new line", setup_line_text(draft, line)), line.key);
	wanted = meaning_of(c, line, alone->first);
	if (!wanted)
		finish(EXIT_POLICY);
	found.item = found.pair ? find_item(c, line, found.pair, wanted) : NULL;
	return found;
}

bool setup_has(struct setup_draft *draft, struct setup_line line)
{
	return find(draft, line).item != NULL;
}

bool setup_add(struct setup_draft *draft, struct setup_line line)
{
	struct found found = find(draft, line);
	struct compiler *c = &draft->c;
	bool is_whole = line.form == LINE_WHOLE;

	/* `optional = true` stands for every item. */
	if (found.item || (found.pair && found.pair->boolean && !is_whole))
		return false;
	if (found.pair && found.pair->type == TOML_BOOL) {
		c->project.text = toml_remove(&found.text, found.pair);
		found = find(draft, line);
	}
	if (found.pair && is_whole)
		die("the set-up has another value for %s, so nothing is changed; remove that first",
		    line.key);
	if (found.pair)
		c->project.text = toml_add_item(&found.text, found.pair, found.value);
	else
		c->project.text = toml_add_pair(
			&found.text, found.key,
			is_whole ? found.value : arena_format(&c->arena, "[%s]", found.value));
	return true;
}

/* An empty list can mean more than none: `allow_hosts = []` starts the gateway. */
static bool is_left_over(const struct toml_node *list)
{
	const char *start = list->key_at.text;

	return list->type == TOML_ARRAY && !list->first &&
	       !memchr(start, '#', (size_t)(list->end - start));
}

bool setup_remove(struct setup_draft *draft, struct setup_line line)
{
	struct found found = find(draft, line);

	if (!found.item)
		return false;
	while (found.item) {
		draft->c.project.text = toml_remove(&found.text, found.item);
		found = find(draft, line);
	}
	if (found.pair && is_left_over(found.pair))
		draft->c.project.text = toml_remove(&found.text, found.pair);
	return true;
}
