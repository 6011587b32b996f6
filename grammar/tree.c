/* Builds the tree, under TOML's rules about what may be added to later. */
#include <string.h>

#include "grammar/parse.h"

enum origin {
	AS_VALUE,	  /* after "=" or in an array: complete as written */
	BY_DOTTED_KEY,	  /* the a of "a.b = 1" */
	BY_HEADER,	  /* [a], or an element that [[a]] adds */
	BY_DEEPER_HEADER, /* the a of [a.b], which may still get a header of its own */
	BY_ARRAY_HEADER,  /* the array of [[a]] */
};

/* Every table and array is one of these, so its node's address is also its own. */
struct container {
	struct toml_node node;
	enum origin origin;
	size_t depth;
	struct toml_node *last;
	struct container *outer; /* of a value: what was open before it */
};

static struct container *container_of(struct toml_node *node)
{
	return (struct container *)node;
}

static enum origin origin_of(struct toml_node *node)
{
	bool scalar = node->type != TOML_TABLE && node->type != TOML_ARRAY;

	return scalar ? AS_VALUE : container_of(node)->origin;
}

struct toml_node *tree_new_node(struct container *container)
{
	return &container->node;
}

void tree_start(struct parse *parse)
{
	parse->root = arena_alloc(parse->arena, sizeof(*parse->root));
	parse->root->node = (struct toml_node){ .type = TOML_TABLE, .at = parse->cursor };
	parse->open = parse->root;
}

/* An array ignores place->key. */
static void attach(struct parse *parse, const struct place *place, struct toml_node *member)
{
	struct container *parent = place->table;

	if (parent->node.type == TOML_TABLE) {
		member->key = place->key.string;
		member->key_length = place->key.length;
		member->key_at = place->key.at;
		index_add(&parse->index, parent, member);
	}
	if (parent->last)
		parent->last->next = member;
	else
		parent->node.first = member;
	parent->last = member;
	parent->node.count++;
}

static bool count_item(struct parse *parse, const struct toml_node *parent, struct location at)
{
	struct toml_quota *quota = parse->quota;

	if (!quota || parent->type != TOML_ARRAY || !parent->key)
		return true;
	for (const char *const *key = quota->keys; *key; key++) {
		if (strcmp(*key, parent->key) != 0)
			continue;
		if (quota->left == 0)
			return parse_fail(parse, at, quota->what, quota->hint);
		quota->left--;
	}
	return true;
}

static struct container *add_container(struct parse *parse, const struct place *place,
				       enum toml_type type, enum origin origin, struct location at)
{
	struct container *container;

	if (place->table->depth == TOML_MAX_DEPTH) {
		parse_fail(parse, at, "nesting is deeper than the limit of 128",
			   "each table, array and part of a dotted key is one level");
		return NULL;
	}
	if (!count_item(parse, &place->table->node, at))
		return NULL;
	container = arena_alloc(parse->arena, sizeof(*container));
	container->node = (struct toml_node){ .type = type, .at = at };
	container->origin = origin;
	container->depth = place->table->depth + 1;
	attach(parse, place, &container->node);
	return container;
}

static struct container *add_table(struct parse *parse, const struct place *place,
				   enum origin origin)
{
	return add_container(parse, place, TOML_TABLE, origin, place->key.at);
}

static bool conflict(struct parse *parse, const struct place *place,
		     const struct toml_node *earlier, const char *what, const char *hint)
{
	parse_fail(parse, place->key.at, what, hint);
	parse->error->other = earlier->key_at;
	return false;
}

/* Says why `earlier` cannot be the table that is asked for at `place`. */
static bool refuse_table(struct parse *parse, const struct place *place, struct toml_node *earlier)
{
	enum origin origin = origin_of(earlier);

	if (origin == BY_ARRAY_HEADER)
		return conflict(parse, place, earlier, "this key is already an array of tables",
				"write [[double brackets]] to add a table to it");
	if (earlier->type != TOML_TABLE)
		return conflict(parse, place, earlier,
				"this key is already defined, not as a table",
				"rename or remove one of the two");
	if (origin == AS_VALUE)
		return conflict(parse, place, earlier, "this table is already defined inline",
				"an inline table is complete: put the new keys inside its braces");
	return conflict(parse, place, earlier, "this table is defined twice",
			"move these keys to where it is first defined");
}

static struct toml_node *find(const struct parse *parse, const struct place *place)
{
	return index_find(&parse->index, place->table, &place->key);
}

/* A table that was only passed through gets its one definition, and is located there. */
static struct container *define(struct toml_node *table, const struct place *place,
				enum origin origin)
{
	table->at = place->key.at;
	table->key_at = place->key.at;
	container_of(table)->origin = origin;
	return container_of(table);
}

struct container *tree_enter_dotted(struct parse *parse, const struct place *place)
{
	struct toml_node *found = find(parse, place);

	if (!found)
		return add_table(parse, place, BY_DOTTED_KEY);
	if (origin_of(found) == BY_DEEPER_HEADER)
		return define(found, place, BY_DOTTED_KEY);
	if (origin_of(found) == BY_DOTTED_KEY)
		return container_of(found);
	refuse_table(parse, place, found);
	return NULL;
}

struct container *tree_enter_header(struct parse *parse, const struct place *place)
{
	struct toml_node *found = find(parse, place);

	if (!found)
		return add_table(parse, place, BY_DEEPER_HEADER);
	if (origin_of(found) == BY_ARRAY_HEADER)
		return container_of(container_of(found)->last);
	if (origin_of(found) != AS_VALUE)
		return container_of(found);
	refuse_table(parse, place, found);
	return NULL;
}

/* `container` is NULL if it could not be made. */
static bool make_open(struct parse *parse, struct container *container)
{
	if (container)
		parse->open = container;
	return container != NULL;
}

bool tree_open_table(struct parse *parse, const struct place *place)
{
	struct toml_node *found = find(parse, place);

	if (found && origin_of(found) != BY_DEEPER_HEADER)
		return refuse_table(parse, place, found);
	if (!make_open(parse, found ? define(found, place, BY_HEADER)
				    : add_table(parse, place, BY_HEADER)))
		return false;
	parse->open->node.end = place->key.end;
	return true;
}

bool tree_open_table_in_array(struct parse *parse, const struct place *place)
{
	struct toml_node *found = find(parse, place);
	struct place element = { .key = place->key };

	if (found && origin_of(found) != BY_ARRAY_HEADER)
		return conflict(parse, place, found,
				"this key is already defined, not by [[double brackets]]",
				"write all of its elements in the same way");
	element.table =
		found ? container_of(found)
		      : add_container(parse, place, TOML_ARRAY, BY_ARRAY_HEADER, place->key.at);
	return element.table && make_open(parse, add_table(parse, &element, BY_HEADER));
}

bool tree_expect_value(struct parse *parse, const struct place *place)
{
	struct toml_node *found = find(parse, place);

	if (found)
		return conflict(parse, place, found, "this key is defined twice",
				"merge the two, or remove one");
	parse->pending = *place;
	return true;
}

static struct place next_place(const struct parse *parse)
{
	if (parse->open->node.type == TOML_ARRAY)
		return (struct place){ .table = parse->open };
	return parse->pending;
}

bool tree_add_scalar(struct parse *parse, const struct token *value)
{
	struct toml_node *node = arena_alloc(parse->arena, sizeof(*node));
	struct place place = next_place(parse);

	node->type = value->type;
	node->at = value->at;
	node->end = parse->open->node.end = value->end;
	node->string = value->string;
	node->length = value->length;
	node->integer = value->integer;
	node->boolean = value->boolean;
	attach(parse, &place, node);
	return count_item(parse, &place.table->node, value->at);
}

bool tree_open_value(struct parse *parse, enum toml_type type, struct location at)
{
	struct place place = next_place(parse);
	struct container *value = add_container(parse, &place, type, AS_VALUE, at);

	if (value)
		value->outer = parse->open;
	return make_open(parse, value);
}

void tree_close_value(struct parse *parse, struct location bracket)
{
	parse->open->node.end = parse->open->outer->node.end = location_bytes(bracket) + 1;
	parse->open = parse->open->outer;
}
