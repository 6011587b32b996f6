/* Why the sandbox has a path or a variable, or what would give it one. */
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "compiler/profile/variables.h"
#include "compiler/report/why/why.h"

static const char *entry_text(struct report *report, const struct node *node)
{
	return report_text(report, "%s %s", node->kind,
			   report_path(report, text_at(node->entry, "at")));
}

static struct answer decided_by(const struct node *node, bool granted, const char *verdict)
{
	return (struct answer){ granted, verdict, .from = json_object_get(node->entry, "from") };
}

static bool exists(const char *path)
{
	struct stat status;

	return lstat(path, &status) == 0;
}

static struct answer shown(struct report *report, const char *name, const struct lookup *lookup)
{
	static const char *const states[] = {
		[LEVEL_READ] = "is read-only",
		[LEVEL_COPY] = "is writable, in a copy that is thrown away",
		[LEVEL_STAGE] = "is writable, and changes are held for review",
		[LEVEL_WRITE] = "is writable",
		[LEVEL_DEVICE] = "is usable",
	};
	const struct access *access = &lookup->access;
	const char *source = host_side(report, lookup);
	const char *state = access->level == LEVEL_COPY && access->grant->mount.store
				    ? "is writable, in a copy that lasts for this project"
				    : states[access->level];
	const char *verdict = report_text(report, "%s %s (%s).", name, state,
					  entry_text(report, access->decider));

	if (strcmp(source, lookup->path) != 0)
		verdict = report_text(report, "%s It is the host's %s.", verdict,
				      report_abbreviate(report, source));
	if (!exists(source))
		verdict = report_text(report, "%s There is no such file now.", verdict);
	return decided_by(access->decider, true, verdict);
}

static struct answer own(struct report *report, const char *name, const struct lookup *lookup)
{
	const struct node *node = lookup->access.decider;

	return decided_by(node, true,
			  report_text(report, "%s is the sandbox's own, not the host's (%s).", name,
				      entry_text(report, node)));
}

static const char *absence(struct report *report, const char *name, const struct lookup *lookup)
{
	const char *path = lookup->path;
	AUTO_FREE char *real = realpath(path, NULL);
	const char *store = suspected_store(report, path);
	const char *builtin = builtin_granting(report, path);
	const char *verdict = report_text(report, "%s is not granted%s.", name,
					  tree_partial_exposure(&report->tree, path).grant
						  ? " as a whole, only paths below it"
						  : "");

	if (!report->is_inside && !exists(path))
		verdict = report_text(report, "%s The host has no such file either.", verdict);
	if (!store && real)
		store = suspected_store(report, real);
	if (store)
		verdict = report_text(report, "%s Take care: %s may hold secrets.", verdict, store);
	if (builtin)
		verdict = report_text(report, "%s The built-in %s has it.", verdict, builtin);
	return verdict;
}

static struct answer not_shown(struct report *report, const char *name, const struct lookup *lookup)
{
	const struct node *decider = lookup->access.decider;
	const struct node *elsewhere = tree_exposure(&report->tree, lookup->path).grant;

	if (path_is_private(&report->tree, lookup->path))
		return (struct answer){
			.verdict = report_text(
				report, "%s is snug's own state, which no profile can grant.", name)
		};
	if (node_is(decider, "hide"))
		return decided_by(decider, false,
				  report_text(report, "%s is hidden (%s).", name,
					      entry_text(report, decider)));
	if (elsewhere)
		return decided_by(elsewhere, true,
				  report_text(report, "%s is shown at another path (%s, from %s).",
					      name, entry_text(report, elsewhere),
					      report_abbreviate(report, elsewhere->source)));
	return (struct answer){ .verdict = absence(report, name, lookup) };
}

static bool is_writable(struct report *report, const struct lookup *lookup)
{
	const struct node *decider = lookup->access.decider;

	if (lookup->access.grant)
		return lookup->access.level > LEVEL_READ;
	if (is_sandboxs_own(lookup))
		return !node_is(decider, "protect") && !node_is(decider, "file");
	return tree_exposure(&report->tree, lookup->path).level > LEVEL_READ;
}

/* Where nothing is there, as inside, only the usual place of a store below it can tell. */
static bool is_directory_of_secrets(struct report *report, const char *path)
{
	AUTO_FREE char *real = realpath(path, NULL);
	struct stat status;

	if (!real || stat(real, &status) < 0)
		return secret_store(report, path, true) && !secret_store(report, path, false);
	return S_ISDIR(status.st_mode) &&
	       (suspected_store(report, path) || suspected_store(report, real));
}

struct answer why_path(struct report *report, const char *path, bool to_write)
{
	struct lookup lookup = look_up(report, path);
	const char *name = report_from_home(report, lookup.path);
	struct answer answer;
	struct wish wish;

	if (lookup.followed)
		name = report_text(report, "%s leads to %s, which", report_from_home(report, path),
				   name);
	if (lookup.access.grant)
		answer = shown(report, name, &lookup);
	else if (is_sandboxs_own(&lookup))
		answer = own(report, name, &lookup);
	else
		answer = not_shown(report, name, &lookup);
	if (lookup.by_pattern)
		answer.verdict = report_text(
			report, "%s A pattern covers only what exists at launch.", answer.verdict);
	answer.granted = answer.granted && (!to_write || is_writable(report, &lookup));
	if (answer.granted)
		return answer;
	if (is_directory_of_secrets(report, lookup.path)) {
		answer.verdict = report_text(report, "%s Ask about the path in it that you need.",
					     answer.verdict);
		return answer;
	}
	wish = wish_for(report, &lookup, to_write);
	if (!wish.key)
		return answer;
	if (!to_write && !report->is_inside && is_program(path))
		answer.lines = program_lines(report, path, false);
	if (!answer.lines)
		answer.lines = wish_lines(report, &wish);
	if (answer.lines && !report->is_inside && !exists(wish.path) &&
	    strcmp(wish.key, "devices") != 0)
		answer.lines = report_text(report, "%s\noptional = [%s]", answer.lines,
					   toml_quoted(report, profile_path(report, wish.path)));
	return answer;
}

static const char *how_it_is_given(struct report *report, const json_t *entry, const char *name)
{
	const json_t *list = json_object_get(entry, "list");

	if (json_is_true(json_object_get(entry, "inherit")))
		return getenv(name) ? "is inherited from your environment"
				    : "is inherited from your environment, where it is not set now";
	if (list || text_at(entry, "value"))
		return report_text(report, "is set to %s",
				   list ? report_join(report, list, ":") : text_at(entry, "value"));
	return report_text(report, "%s set at launch by the service %s",
			   strchr(text_at(entry, "name"), '*') ? "may be" : "is",
			   report_value(report, json_object_get(entry, "service")));
}

struct answer why_variable(struct report *report, const char *name)
{
	const json_t *entry = variable_entry(report->plan, name);
	unsigned int traits = variable_traits(name);
	bool can_sanitise = (traits & VARIABLE_LIST) && !(traits & VARIABLE_GAPS);
	struct answer answer = { .granted = entry != NULL, .from = json_object_get(entry, "from") };

	if (entry) {
		answer.verdict =
			report_text(report, "%s %s.", name, how_it_is_given(report, entry, name));
	} else if (traits & VARIABLE_OWNED) {
		answer.verdict =
			report_text(report, "%s is not set, and the name is snug's own.", name);
	} else if (variable_is_secret(name)) {
		answer.verdict = report_text(
			report,
			"%s is not passed in. If it is a token, the key `secrets` lets the sandbox use it without seeing it.",
			name);
		answer.lines = report_text(report, "environ.inherit.%s = true", name);
	} else {
		answer.verdict = report_text(report, "%s is not passed in.", name);
		answer.lines =
			(traits & VARIABLE_LIST) && !can_sanitise
				? report_text(report, "environ.merge.%s = [\"DIRECTORY\"]", name)
				: report_text(report, "environ.%s.%s = true",
					      can_sanitise ? "sanitise" : "inherit", name);
	}
	return answer;
}
