/* The lines of a profile that would grant a path. */
#include <stdlib.h>
#include <string.h>

#include "compiler/host/links.h"
#include "compiler/profile/keys.h"
#include "compiler/profile/load.h"
#include "compiler/report/why/why.h"

const char *profile_path(struct report *report, const char *path)
{
	const char *spelled = report_abbreviate(report, path);
	const char *rest = spelled + (spelled[0] == '{' ? strlen("{target}") : 0);
	AUTO_FREE char *shown = output_escaped(rest, false);
	char *text = arena_alloc(&report->arena, 2 * strlen(spelled) + 1);
	char *end = mempcpy(text, spelled, (size_t)(rest - spelled));

	if (strcmp(shown, rest) != 0 || strchr(rest, ':'))
		return NULL;
	for (; *rest; rest++)
		end = *rest == '{' ? stpcpy(end, "{{") : mempcpy(end, rest, 1);
	return text;
}

/* Unless it starts with ~ or a variable, a target is taken as it stands, braces included. */
const char *profile_link_target(struct report *report, const char *path)
{
	const char *spelled = profile_path(report, path);

	return spelled && spelled[0] == '/' ? path : spelled;
}

const char *toml_quoted(struct report *report, const char *text)
{
	json_t *string = output_string(text);
	AUTO_FREE char *quoted = json_dumps(string, JSON_ENCODE_ANY);

	json_decref(string);
	return report_text(report, "%s", quoted);
}

/* The real path, if snugc would refuse a link on the way to `path`; or else NULL. */
static const char *needs_real_path(struct report *report, const char *path)
{
	struct compiler c = { .variables = report->variables };
	json_t *paths = report_writable(report), *writable = json_object(), *item;
	struct followed followed;
	const char *real;
	size_t i;

	json_array_foreach (paths, i, item)
		json_object_set_new(writable, json_string_value(item), json_true());
	followed = follow_user_links(&c, path, writable);
	real = followed.real && followed.refusal ? report_text(report, "%s", followed.real) : NULL;
	json_decref(writable);
	json_decref(paths);
	arena_free(&c.arena);
	return real;
}

struct wish wish_for(struct report *report, const struct lookup *lookup, bool to_write)
{
	const struct node *decider = lookup->access.decider;
	const char *path = lookup->path;
	struct wish wish = { .key = to_write ? "rw" : "ro", .path = path };
	const char *real = report->is_inside ? NULL : needs_real_path(report, path);

	if (real)
		wish = (struct wish){ wish.key, real, .link = path };
	if (path_within(path, "/dev"))
		wish = (struct wish){ "devices", path, NULL };
	/* At one path a restriction beats any grant; only a deeper grant gets past it. */
	if ((node_restricts(decider) && strcmp(decider->at, path) == 0) ||
	    path_within(path, "/proc") || path_within(path, "/snug") || strcmp(path, "/dev") == 0 ||
	    strcmp(path, "/") == 0 || (to_write && path_within(path, "/sys")) ||
	    path_is_private(&report->tree, wish.path) || !profile_path(report, wish.path) ||
	    !profile_path(report, path))
		wish.key = NULL;
	return wish;
}

const char *wish_lines(struct report *report, const struct wish *wish)
{
	const char *path = wish->key ? toml_quoted(report, profile_path(report, wish->path)) : NULL;

	if (!path)
		return NULL;
	if (!wish->link)
		return report_text(report, "%s = [%s]", wish->key, path);
	return report_text(report, "%s = [%s]\nsymlink = [{ at = %s, target = %s }]", wish->key,
			   path, toml_quoted(report, profile_path(report, wish->link)),
			   toml_quoted(report, profile_link_target(report, wish->path)));
}

const char *command_for_lines(struct report *report, const char *lines)
{
	struct grant_site site = grant_site_of(report->plan, report->variables);
	AUTO_FREE char *command = lines && *lines ? grant_command(site, lines) : NULL;

	return command ? report_text(report, "%s", command) : NULL;
}

/* How much of `path` a setting grants; 0 if it grants none of it, or a whole top directory. */
static size_t length_granted(struct report *report, const struct setting *setting, const char *path)
{
	const char *at = text_at(setting->value, "at");
	const char *key = setting->key->name;

	if (!at || (strcmp(key, "ro") != 0 && strcmp(key, "overlay") != 0) ||
	    setting->names_parent || !strchr(at + 1, '/') || at[0] == '\0' ||
	    strncmp(at, "{target}", strlen("{target}")) == 0)
		return 0;
	at = report_expand(report, at);
	return path_within(path, at) ? strlen(at) : 0;
}

const char *builtin_granting(struct report *report, const char *path)
{
	/* Like the built-ins' own text, this is kept for the life of the process. */
	static struct compiler c;
	const char *best = NULL;
	size_t longest = 0;

	if (!c.variables) {
		c.variables = json_incref(report->variables);
		c.target_parent = "/";
		load_every_builtin(&c);
	}
	for (size_t i = 0; i < c.profiles.count; i++) {
		const struct profile *profile = c.profiles.items[i].value;

		if (array_has(json_object_get(report->plan, "profiles"), profile->name))
			continue;
		for (const struct setting *s = profile->settings; s; s = s->next) {
			size_t length = length_granted(report, s, path);

			best = length > longest ? profile->name : best;
			longest = length > longest ? length : longest;
		}
	}
	return best;
}
