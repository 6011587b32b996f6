/* Maven's settings.xml. An element is a table or a string, and those of one name are a list. */
#include <expat.h>
#include <string.h>

#include "executor/helpers/packages/formats/formats.h"
#include "executor/lib/util/entries.h"
#include "executor/lib/util/json.h"

struct reading {
	XML_Parser parser;
	json_t *open;	    /* the tables of the elements that have begun, the document's first */
	struct buffer text; /* since the last tag */
};

static void on_start(void *data, const char *name, const char **attributes)
{
	struct reading *reading = data;

	(void)name, (void)attributes;
	buffer_clear(&reading->text);
	append(reading->open, json_object());
	if (json_array_size(reading->open) > MAX_DEPTH)
		XML_StopParser(reading->parser, XML_FALSE);
}

static void on_text(void *data, const char *text, int length)
{
	struct reading *reading = data;

	buffer_add(&reading->text, text, (size_t)length);
}

static void on_end(void *data, const char *name)
{
	struct reading *reading = data;
	size_t depth = json_array_size(reading->open) - 1;
	json_t *table = json_array_get(reading->open, depth);
	json_t *parent = json_array_get(reading->open, depth - 1);
	AUTO_FREE char *text = format("%s", buffer_text(&reading->text));

	if (!member(parent, name))
		bytes_put(parent, name, json_array());
	append(member(parent, name), json_object_size(table) || depth == 1
					     ? json_incref(table)
					     : json_string_nocheck(trimmed(text)));
	json_array_remove(reading->open, depth);
}

static json_t *read_xml(char *text)
{
	json_auto_t *open = json_pack("[{}]");
	struct reading reading = { XML_ParserCreate(NULL), open, { 0 } };
	json_t *settings = NULL;

	if (!reading.parser)
		die("out of memory");
	XML_SetUserData(reading.parser, &reading);
	XML_SetElementHandler(reading.parser, on_start, on_end);
	XML_SetCharacterDataHandler(reading.parser, on_text);
	if (XML_Parse(reading.parser, text, (int)strlen(text), XML_TRUE) == XML_STATUS_OK)
		settings = json_array_get(member(json_array_get(open, 0), "settings"), 0);
	XML_ParserFree(reading.parser);
	buffer_clear(&reading.text);
	return json_incref(settings);
}

static void add_text(struct buffer *text, const char *value)
{
	for (; *value; value++)
		if (strchr("&<>", *value))
			buffer_format(text, "&#%d;", *value);
		else
			buffer_add(text, value, 1);
}

static void add_element(struct buffer *text, const char *name, json_t *content)
{
	json_t *elements, *element;
	const char *inner;

	buffer_format(text, "<%s>", name);
	if (json_is_string(content))
		add_text(text, json_string_value(content));
	json_object_foreach (content, inner, elements)
		FOR_EACH (element, elements)
			add_element(text, inner, element);
	buffer_format(text, "</%s>\n", name);
}

static void write_xml(struct buffer *text, json_t *settings)
{
	add_element(text, "settings", settings);
}

const struct format xml_format = { "a settings.xml", read_xml, write_xml };
