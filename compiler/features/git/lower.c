/* git = "extract", and the ~/.gitconfig that it shares with identity.git and identity.gh. */
#include <dirent.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "compiler/features/git/git.h"
#include "compiler/features/identity/identity.h"
#include "compiler/features/review/review.h"
#include "compiler/features/settings/settings.h"
#include "compiler/lower/tools.h"
#include "executor/lib/plan/variables.h"

#define DOT_GIT "{target}/.git"

static void add(struct compiler *c, const char *kind, const char *at, const char *note)
{
	const struct setting *git = settings(c, "git");
	json_t *more = strcmp(kind, "staged") == 0 ? stage_members(c, at) : json_object();

	json_object_set_new(more, "note", json_string(note));
	grant_add(c, &(struct grant){ .kind = kind,
				      .at = at,
				      .more = more,
				      .from = git->from,
				      .where = git->at,
				      .optional = true });
}

static bool decided_as(struct compiler *c, const char *at, const char *kind)
{
	const struct grant *deciding = grant_deciding(c, at);

	return deciding && grant_is(deciding, kind);
}

static const char *no_wider_than_target(struct compiler *c, const char *common)
{
	if (decided_as(c, common, "protect"))
		return "ro";
	if (decided_as(c, DOT_GIT, "rw"))
		return "rw";
	if (decided_as(c, DOT_GIT, "staged"))
		return "staged";
	return decided_as(c, DOT_GIT, "overlay") ? "overlay" : "ro";
}

/*
 * git takes a worktree that it cannot see for a deleted one, and prunes its entry. So the list is
 * read-only, apart from the entries of worktrees that lie in the target.
 */
static void keep_other_worktrees(struct compiler *c, const char *common)
{
	const char *target = variable(c->variables, "target");
	const char *list = arena_format(&c->arena, "%s/worktrees", common);
	bool writable = decided_as(c, template_for(c, list), "rw");
	const char *real = c->request.portable ? NULL : real_path(c, list);
	DIR *entries = real && strcmp(real, list) == 0 ? opendir(list) : NULL;

	if (writable)
		add(c, "protect", template_for(c, list), NOTE_WORKTREES);
	for (const struct dirent *d; entries && (d = readdir(entries));) {
		const char *entry = real_path(c, arena_format(&c->arena, "%s/%s", list, d->d_name));
		bool listed = entry && strcmp(parent_path(c, entry), list) == 0;
		const char *tree = listed ? worktree_of(c, entry) : NULL;

		if (tree && path_within(tree, target) && writable)
			add(c, "rw", template_for(c, entry), "a worktree in the target");
		else if (tree && !path_within(tree, target) && !path_within(target, tree) &&
			 path_within(tree, common))
			add(c, "hide", template_for(c, tree), "another worktree");
	}
	if (entries)
		closedir(entries);
}

/* What is hidden in {target}/.git is hidden wherever that leads. lower_watch carries `protect`. */
static void carry_hidden(struct compiler *c, const char *directory)
{
	FOR_SETTINGS (item, c, "hide") {
		const char *rest = path_within(json_string_value(item->value), DOT_GIT);

		if (rest)
			restriction_add(c, item, "hide",
					arena_format(&c->arena, "%s%s", directory, rest));
	}
}

static void grant_outside(struct compiler *c, struct git_directory found, json_t *config)
{
	const char *own = template_for(c, found.own), *common = template_for(c, found.common);

	if (decided_as(c, common, "hide") || decided_as(c, DOT_GIT, "hide"))
		return;
	add(c, no_wider_than_target(c, common), common, "the target's git directory");
	keep_other_worktrees(c, found.common);
	carry_hidden(c, common);
	carry_hidden(c, own);
	json_object_update_new(config, json_pack("{ss ss}", "directory", own, "common", common));
}

/* A home that is itself a repository, of dotfiles, is not what a project belongs to. */
static void point_to_top_level(struct compiler *c)
{
	const char *home = variable(c->variables, "home");
	struct stat status;

	for (const char *up = parent_path(c, variable(c->variables, "target"));
	     !path_within(home, up); up = parent_path(c, up)) {
		const char *dot_git = arena_format(&c->arena, "%s/.git", up);
		const struct grant *deciding = grant_deciding(c, template_for(c, dot_git));

		if (lstat(dot_git, &status) < 0)
			continue;
		if (deciding && shows_host(deciding))
			return;
		diag_warning(
			c, NOWHERE,
			"the target is a subdirectory of the repository %s, which git will not find inside",
			up);
		diag_hint(c, "use the top level as the target: snug %s", up);
		return;
	}
}

static void lower_repository(struct compiler *c, json_t *config)
{
	const char *dot_git = on_host(c, DOT_GIT);
	struct git_directory found = outside_git_directory(c);
	struct stat status;
	bool exists = lstat(dot_git, &status) == 0;

	if (!exists)
		point_to_top_level(c);
	if (found.common)
		grant_outside(c, found, config);
	else if (!exists || S_ISDIR(status.st_mode))
		keep_other_worktrees(c, dot_git);
}

/* The plan is the same wherever it is compiled, but its author should know where it falls short. */
static void lower_any_repository(struct compiler *c)
{
	const char *here = c->request.directory ? c->request.directory : ".";

	keep_other_worktrees(c, on_host(c, DOT_GIT));
	if (!file_start(c, arena_format(&c->arena, "%s/.git", here), 1))
		return;
	diag_warning(
		c, NOWHERE,
		"git will not work in a worktree or a submodule such as this: its git directory cannot go into a portable plan");
	diag_hint(c, "leave out --portable");
}

static void add_account(json_t *config, const json_t *account)
{
	json_object_update_new(config,
			       json_pack("{sO* sO*}", "name", json_object_get(account, "name"),
					 "email", json_object_get(account, "email")));
	if (json_object_get(account, "signing_key"))
		json_object_set_new(config, "sign", json_true());
}

/* The helper fills these with the files that the host's config names, if it names any. */
static json_t *lower_settings(struct compiler *c, json_t *config)
{
	static const char *const copies[] = { "/snug/git/attributes", "/snug/git/ignore",
					      "/snug/git/message" };
	const struct setting *git = settings(c, "git");

	for (size_t i = 0; i < ARRAY_LEN(copies); i++)
		generated_file(c, copies[i], "gitconfig", git->from, git->at);
	json_object_set_new(config, "settings", json_true());
	return add_setting_choices(c, "git", config);
}

void lower_git(struct compiler *c)
{
	const struct setting *git = settings(c, "git"), *account = settings(c, "identity.git");
	const struct setting *gh = settings(c, "identity.gh");
	const struct setting *first = git ? git : account ? account : gh;
	json_t *config, *from;

	if (!git && !c->request.portable)
		add_stand_in(c);
	if (!first)
		return;
	config = json_object();
	from = from_union(first->from,
			  from_union(account ? account->from : NULL, gh ? gh->from : NULL));
	if (git) {
		json_object_set_new(config, "extract", json_true());
		from = from_union(from, lower_settings(c, config));
		if (c->request.portable)
			lower_any_repository(c);
		else
			lower_repository(c, config);
	}
	if (account)
		add_account(config, account->value);
	if (key_for_commits(c))
		json_object_set_new(config, "signing_key", json_string(key_for_commits(c)));
	if (gh) {
		json_t *host = json_object_get(gh->value, "host");

		json_object_set(config, "gh_host", host ? host : json_string("github.com"));
	}
	plan_add(c, "services", json_pack("{ss so}", "helper", "gitconfig", "config", config),
		 from);
	generated_file(c, "{home}/.gitconfig", "gitconfig", from, first->at);
}
