/* A plan's values as words. Nothing here escapes: that is done on output. */
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "compiler/report/model.h"
#include "compiler/report/output.h"

/* A string that is written piece by piece, in linear time. */
struct builder {
	FILE *out;
	char *text;
	size_t length;
};

static FILE *start(struct builder *builder)
{
	builder->out = open_memstream(&builder->text, &builder->length);
	if (!builder->out)
		die("out of memory");
	return builder->out;
}

static const char *finish(struct report *report, struct builder *builder)
{
	const char *copy;

	if (fclose(builder->out) != 0)
		die("out of memory");
	copy = arena_copy(&report->arena, builder->text, builder->length);
	free(builder->text);
	return copy;
}

const char *report_text(struct report *report, const char *fmt, ...)
{
	AUTO_FREE char *text = NULL;
	va_list args;
	int length;

	va_start(args, fmt);
	length = vasprintf(&text, fmt, args);
	va_end(args);
	if (length < 0)
		die("out of memory");
	return arena_copy(&report->arena, text, (size_t)length);
}

const char *text_at(const json_t *object, const char *key)
{
	return json_string_value(json_object_get(object, key));
}

bool array_has(const json_t *array, const char *text)
{
	json_t *item;
	size_t i;

	json_array_foreach (array, i, item)
		if (json_is_string(item) && strcmp(json_string_value(item), text) == 0)
			return true;
	return false;
}

const char *report_value(struct report *report, const json_t *value)
{
	struct builder builder;

	if (!value)
		return "";
	if (json_is_string(value))
		return json_string_value(value);
	json_dumpf(value, start(&builder), JSON_COMPACT | JSON_SORT_KEYS | JSON_ENCODE_ANY);
	return finish(report, &builder);
}

const char *report_join(struct report *report, const json_t *array, const char *separator)
{
	struct builder builder;
	FILE *out = start(&builder);
	json_t *item;
	size_t i;

	json_array_foreach (array, i, item)
		fprintf(out, "%s%s", i ? separator : "", report_value(report, item));
	return finish(report, &builder);
}

const char *report_series(struct report *report, const json_t *items, size_t most)
{
	size_t count = json_array_size(items);
	/* "and 1 more" would save nothing. */
	size_t named = count > 1 && count - 1 > most ? most : count;
	struct builder builder;
	FILE *out = start(&builder);

	for (size_t i = 0; i < named; i++) {
		if (i > 0)
			fputs(i == count - 1 ? " and " : ", ", out);
		fputs(report_value(report, json_array_get(items, i)), out);
	}
	if (named < count)
		fprintf(out, " and %zu more", count - named);
	return finish(report, &builder);
}

const char *report_words(struct report *report, const json_t *words)
{
	struct builder builder;
	FILE *out = start(&builder);
	json_t *word;
	size_t i;

	json_array_foreach (words, i, word) {
		AUTO_FREE char *quoted = output_quoted(report_value(report, word));

		fprintf(out, "%s%s", i > 0 ? " " : "", quoted);
	}
	return finish(report, &builder);
}

/* Never rounded: diff must see any change. */
const char *report_size(struct report *report, int64_t bytes)
{
	static const char *const units[] = { "bytes", "KiB", "MiB", "GiB", "TiB" };
	size_t unit = 0;

	for (; bytes > 0 && bytes % 1024 == 0 && unit + 1 < ARRAY_LEN(units); unit++)
		bytes /= 1024;
	return report_text(report, "%" PRId64 " %s", bytes, units[unit]);
}

const char *report_duration(struct report *report, int64_t seconds)
{
	static const char *const units[] = { "second", "minute", "hour" };
	size_t unit = 0;

	for (; seconds > 0 && seconds % 60 == 0 && unit + 1 < ARRAY_LEN(units); unit++)
		seconds /= 60;
	return report_text(report, "%" PRId64 " %s%s", seconds, units[unit],
			   seconds == 1 ? "" : "s");
}

json_t *set_members(json_t *set)
{
	json_t *members = json_array();
	const char *member;
	json_t *unused;

	json_object_foreach (set, member, unused)
		json_array_append_new(members, output_string(member));
	return members;
}
