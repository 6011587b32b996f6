#include "executor/lib/host/imports.h"

#include <ctype.h>
#include <fnmatch.h>
#include <limits.h>
#include <string.h>

#include "executor/lib/util/entries.h"

bool may_import(const char *path)
{
	static const char *const patterns[] = { "*/CLAUDE.md", "*/CLAUDE.local.md",
						"*/.claude/rules/*.md" };

	for (size_t i = 0; i < ARRAY_LEN(patterns); i++)
		if (fnmatch(patterns[i], path, 0) == 0)
			return true;
	return false;
}

/* A path ends at a space that has no backslash before it. Returns how much of `text` it takes. */
static size_t add_import(json_t *imports, const char *text, size_t length)
{
	char path[PATH_MAX];
	size_t used = 0, size = 0;

	for (; used < length && text[used] && !isspace((unsigned char)text[used]); used++) {
		if (text[used] == '\\' && used + 1 < length && text[used + 1] == ' ')
			used++;
		if (size < sizeof(path) - 1)
			path[size++] = text[used];
	}
	path[size] = '\0';
	size = strcspn(path, "#");
	path[size] = '\0';
	if (size)
		bytes_put(imports, path, json_true());
	/* Punctuation at the end may belong to the sentence, or to Markdown's emphasis. */
	while (size && strchr(".,;:!?)]*_", path[size - 1]))
		path[--size] = '\0';
	if (size)
		bytes_put(imports, path, json_true());
	return used;
}

json_t *imports_of(const char *text, size_t length)
{
	json_t *imports = json_object();

	for (size_t i = 0; i < length; i++) {
		unsigned char before = i ? (unsigned char)text[i - 1] : ' ';

		/* An address has a letter before its "@", and a quoted example has a backtick. */
		if (text[i] == '@' && !isalnum(before) && before != '`')
			i += add_import(imports, text + i + 1, length - i - 1);
	}
	return imports;
}

/* The length of the code or the comment that starts here, or else 0. */
static size_t quoted_length(const char *text)
{
	size_t marks = strspn(text, *text == '~' ? "~" : "`");
	bool is_comment = strncmp(text, "<!--", strlen("<!--")) == 0;
	bool is_fence = marks >= strlen("```");
	AUTO_FREE char *closer = NULL;
	const char *end;

	if (!is_comment && !is_fence && *text != '`')
		return 0;
	closer = is_comment ? format("-->") : format("%.*s", (int)marks, text);
	end = strstr(text + strlen(closer), closer);
	if (end)
		return (size_t)(end - text) + strlen(closer);
	return is_comment || is_fence ? strlen(text) : marks;
}

json_t *imports_in_prose(const char *markdown)
{
	AUTO_FREE char *prose = format("%s", markdown);

	for (char *c = prose; *c;) {
		size_t quoted = quoted_length(c);

		memset(c, ' ', quoted);
		c += quoted ? quoted : 1;
	}
	return imports_of(prose, strlen(prose));
}
