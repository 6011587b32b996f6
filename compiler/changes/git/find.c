/* Finds the staged git directories, and takes each through the steps that make its entries. */
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "compiler/changes/git/repository.h"
#include "executor/lib/host/repository.h"
#include "executor/lib/store/gitdir.h"

#define MAX_CONFIG_BYTES ((size_t)1 << 20)

char *change_absolute(const struct review *review, const struct change *change)
{
	return format("%s%s%s", review->stage->root, *change->path ? "/" : "", change->path);
}

const char *git_shown(const struct git_repo *repository, const char *path)
{
	const char *rest = path_within(path, repository->review->target);

	return !rest ? path : *rest ? rest + 1 : ".";
}

struct review *review_holding(const struct git_changes *git, const char *path)
{
	struct review *found = NULL;

	FOR_ITEMS (review, git->reviews, git->count)
		if (path_within(path, review->stage->root) &&
		    (!found || path_within(review->stage->root, found->stage->root)))
			found = review;
	return found;
}

struct layers checkout_layers(const struct checkout *checkout)
{
	if (!checkout->path)
		return (struct layers){ -1, host_open(checkout->host.own), 0 };
	return layers_enter(stage_layers(checkout->repository->review->stage), checkout->path);
}

/* The host's word counts where it has one, because the sandbox's is held back. */
static char *read_setting(struct layers view, const char *name)
{
	size_t length;
	char *text = layers_read(layers_plain(view.lower), name, MAX_CONFIG_BYTES, &length);

	return text ? text : layers_read(view, name, MAX_CONFIG_BYTES, &length);
}

/* `git sparse-checkout` moves core.worktree to this file. Only the host's counts. */
static char *sparse_work_tree(struct layers view)
{
	size_t length;
	AUTO_FREE char *text =
		layers_read(layers_plain(view.lower), "config.worktree", MAX_CONFIG_BYTES, &length);

	return text ? config_worktree(text) : NULL;
}

static char *find_work_tree(const struct checkout *checkout, struct layers view)
{
	AUTO_FREE char *text = read_setting(view, is_linked(checkout) ? "gitdir" : "config");
	AUTO_FREE char *named = NULL;
	const char *own = checkout->host.own;

	if (strcmp(basename(own), ".git") == 0)
		return path_plain(own, "..");
	if (text)
		named = is_linked(checkout) ? format("%.*s/..", (int)strcspn(text, "\r\n"), text)
					    : config_worktree(text);
	if (!named && !is_linked(checkout))
		named = sparse_work_tree(view);
	return named ? path_plain(own, named) : format("%s", "");
}

static bool host_has_head(const struct checkout *checkout)
{
	AUTO_CLOSE int own = host_open(checkout->host.own);
	AUTO_CLOSE int head = layers_open(layers_plain(own), "HEAD");

	return head >= 0;
}

static struct checkout *checkout_add(struct git_repo *repository, const char *own)
{
	struct checkout *checkout = arena_alloc(&repository->git->arena, sizeof(*checkout));
	const char *rest = path_within(own, repository->review->stage->root);
	AUTO_LAYERS struct layers view = layers_plain(-1);
	struct checkout **end = &repository->checkouts;
	AUTO_FREE char *work_tree = NULL;

	while (*end)
		end = &(*end)->next;
	*end = checkout;
	checkout->repository = repository;
	checkout->path = rest ? KEEP(repository, "%s", rest + (*rest == '/')) : NULL;
	checkout->host.store = repository->review->stage->store;
	checkout->host.own = KEEP(repository, "%s", own);
	checkout->host.common = repository->checkouts->host.own;
	view = checkout_layers(checkout);
	work_tree = find_work_tree(checkout, view);
	checkout->host.work_tree = KEEP(repository, "%s", work_tree);
	checkout->on_host = host_has_head(checkout);
	return checkout;
}

static struct git_repo *repository_add(struct git_changes *git, struct review *review)
{
	struct git_repo *repository = arena_alloc(&git->arena, sizeof(*repository));
	struct git_repo **end = &git->repositories;

	while (*end)
		end = &(*end)->next;
	*end = repository;
	*repository = (struct git_repo){ .git = git, .review = review, .shallow = "" };
	return repository;
}

static void add_staged_checkout(struct git_repo *repository, struct change *top)
{
	AUTO_FREE char *own = change_absolute(repository->review, top);

	checkout_add(repository, own)->top = top;
}

static struct git_repo *add_staged(struct git_changes *git, struct review *review,
				   struct change *top)
{
	struct git_repo *repository = repository_add(git, review);

	add_staged_checkout(repository, top);
	FOR_CHILDREN (list, top)
		FOR_CHILDREN (linked, list)
			if (linked->git == GIT_TOP && git_common_top(linked) == top)
				add_staged_checkout(repository, linked);
	return repository;
}

static char *git_directory_of(const char *work_tree)
{
	AUTO_CLOSE int tree = host_open(work_tree);
	size_t length;
	AUTO_FREE char *text = layers_read(layers_plain(tree), ".git", PATH_MAX, &length);

	if (!text || !after_prefix(text, "gitdir: "))
		return format("%s/.git", work_tree);
	text[strcspn(text, "\r\n")] = '\0';
	return path_plain(work_tree, after_prefix(text, "gitdir: "));
}

/* A sandbox may have written a `.git` file, so the directory that it names must point back. */
static struct checkout *add_unstaged(struct git_changes *git, const char *work_tree)
{
	AUTO_FREE char *own = git_directory_of(work_tree), *list = path_plain(own, "..");
	AUTO_FREE char *above = path_plain(list, "..");
	bool linked =
		strcmp(basename(list), "worktrees") == 0 && strcmp(basename(own), ".git") != 0;
	struct review *review = review_holding(git, own);
	struct git_repo *repository;
	struct checkout *checkout;

	review = review ? review : review_holding(git, work_tree);
	if (!review)
		return NULL;
	repository = repository_add(git, review);
	if (linked)
		checkout_add(repository, above);
	checkout = checkout_add(repository, own);
	return checkout->on_host && strcmp(checkout->host.work_tree, work_tree) == 0 ? checkout
										     : NULL;
}

struct checkout *checkout_at(struct git_changes *git, const char *work_tree)
{
	FOR_REPOSITORIES (repository, git)
		FOR_CHECKOUTS (checkout, repository)
			if (checkout->on_host && strcmp(checkout->host.work_tree, work_tree) == 0)
				return checkout;
	return add_unstaged(git, work_tree);
}

static bool has_moved_anything(const struct git_repo *repository)
{
	FOR_CHECKOUTS (checkout, repository)
		if (git_has_moved(repository->review->stage, checkout->top))
			return true;
	return false;
}

static bool find_entries(struct git_repo *repository)
{
	if (repository->review->stage->orphaned)
		return git_fail("its project is gone, and with it the objects that it builds on");
	if (!repository_read(repository))
		return false;
	entries_find(repository);
	objects_check(repository);
	return entries_narrow(repository) && risks_find(repository) && clashes_find(repository);
}

static void give_up(struct git_repo *repository)
{
	repository->entries = NULL;
	FOR_CHECKOUTS (checkout, repository)
		checkout->head = checkout->index = NULL;
	entry_add(repository->checkouts, ENTRY_WHOLE, "HEAD")->trouble =
		KEEP(repository, "%s", git_failure());
}

static void examine(struct git_repo *repository)
{
	FOR_CHECKOUTS (checkout, repository)
		FOR_CHILDREN (c, checkout->top)
			repository->is_meant |=
				c->git == GIT_DATA && repository->checkouts->top->chosen;
	if (has_moved_anything(repository) && !find_entries(repository))
		give_up(repository);
	else
		lfs_find(repository);
	entries_choose(repository);
}

struct git_changes *git_changes_open(struct review *reviews, size_t count)
{
	struct git_changes *git = allocate(1, sizeof(*git));

	*git = (struct git_changes){ .reviews = reviews, .count = count };
	FOR_ITEMS (review, reviews, count)
		for (struct change *c = review->top; c; c = change_next(c))
			if (c->git == GIT_TOP && git_common_top(c) == c)
				examine(add_staged(git, review, c));
	return git;
}

void git_changes_close(struct git_changes *git)
{
	FOR_REPOSITORIES (repository, git)
		scratch_close(&repository->scratch);
	arena_free(&git->arena);
	free(git);
}
