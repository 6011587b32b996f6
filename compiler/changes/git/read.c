/* Mirrors a repository as the host has it, as the sandbox found it, and as the sandbox left it. */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "compiler/changes/git/repository.h"
#include "executor/lib/store/gitdir.h"
#include "executor/lib/util/entries.h"
#include "executor/lib/util/json.h"

#define MAX_SHALLOW_BYTES ((size_t)16 << 20)
#define HOST_MIRRORS_OBJECTS "../../host/objects\n"
enum { MAX_SYMBOLIC_DEPTH = 5 };

static const char *const mirror_names[MIRRORS] = { "host", "base", "sandbox", "past" };

const char *resolve_ref(const struct checkout *checkout, enum mirror mirror, const char *name)
{
	const json_t *refs = checkout->repository->checkouts->state[mirror];
	const char *value = state_value(checkout->state[mirror], name);

	for (int depth = 0; depth < MAX_SYMBOLIC_DEPTH && symbolic_target(value); depth++)
		value = state_value(refs, symbolic_target(value));
	return symbolic_target(value) ? "" : value;
}

bool place_with_index(const struct checkout *checkout, const char *commit, struct git_place *place)
{
	struct git_repo *repository = checkout->repository;

	*place = *checked(repository);
	place->index = KEEP(repository, "%s/index", repository->scratch.path);
	return git_run(place, GIT_ARGS("read-tree", *commit ? commit : "--empty"), NO_INPUT, NULL);
}

struct layers mirror_layers(const struct checkout *checkout, enum mirror mirror)
{
	AUTO_FREE char *path = format("%s%s", mirror_names[mirror], checkout->mirror_path);

	return layers_enter(layers_plain(checkout->repository->scratch.fd), path);
}

bool has_base(const struct checkout *checkout, const char *suffix)
{
	int store = checkout->repository->review->stage->directory;
	AUTO_FREE char *name = checkout->path ? git_base_name(checkout->path, suffix) : NULL;

	return name && faccessat(store, name, F_OK, 0) == 0;
}

/* The suffix of the base that this mirror is a copy of, or NULL. */
static const char *base_for(const struct checkout *checkout, enum mirror mirror)
{
	const struct git_repo *repository = checkout->repository;

	if (mirror == OF_PAST && has_base(checkout, repository->past))
		return repository->past;
	if (mirror == OF_BASE &&
	    git_is_frozen(repository->review->stage->directory, checkout->path))
		return "";
	return NULL;
}

/* Without a base of its own, the host's directory stands in. */
static struct layers source_of(const struct checkout *checkout, enum mirror mirror)
{
	const struct stage *stage = checkout->repository->review->stage;

	if (mirror == OF_SANDBOX)
		return git_staged_state(stage, checkout->path);
	if (base_for(checkout, mirror))
		return git_base(stage->directory, checkout->path, base_for(checkout, mirror));
	return layers_plain(checkout->on_host ? host_open(checkout->host.own) : -1);
}

static bool make_mirror(struct checkout *checkout, enum mirror mirror, const char *borrowed)
{
	struct git_repo *repository = checkout->repository;
	const char *path = KEEP(repository, "%s%s", mirror_names[mirror], checkout->mirror_path);
	AUTO_LAYERS struct layers from = source_of(checkout, mirror);
	struct git_place *place = &checkout->place[mirror];

	*place = (struct git_place){ KEEP(repository, "%s/%s", repository->scratch.path, path),
				     .sha256 = checkout->host.format.sha256 };
	if (mirror == OF_SANDBOX) {
		place->directory =
			KEEP(repository, SANDBOX_GIT_DIRECTORY "%s", checkout->mirror_path);
		place->plan = KEEP(repository, "%s/plan", repository->scratch.path);
		place->target = repository->review->target;
	}
	if (is_linked(checkout))
		return mirror_make_linked(repository->scratch.fd, path, from,
					  checkout->host.format);
	return mirror_make(repository->scratch.fd, path, from, checkout->host.format, borrowed);
}

static bool read_mirrors(struct git_repo *repository, enum mirror mirror, const char *borrowed)
{
	FOR_CHECKOUTS (checkout, repository) {
		bool exists =
			checkout->on_host || mirror == OF_SANDBOX || base_for(checkout, mirror);

		if (!make_mirror(checkout, mirror, borrowed))
			return false;
		checkout->state[mirror] =
			exists ? state_read(&checkout->place[mirror], is_linked(checkout))
			       : json_object();
		if (!checkout->state[mirror])
			return false;
	}
	return true;
}

/* The host's objects, and those that it borrows from other repositories. */
static json_t *hosts_object_directories(const struct git_repo *repository)
{
	AUTO_BYTES struct bytes lines = { 0 };
	const char *line;
	json_t *found;

	if (!git_run(checked(repository), GIT_ARGS("count-objects", "-v"), NO_INPUT, &lines))
		return NULL;
	found = json_array();
	for (size_t at = 0; (line = next_field(lines, &at, '\n'));) {
		const char *named = after_prefix(line, "alternate: ");
		AUTO_FREE char *real = named ? realpath(named, NULL) : NULL;

		/* git quotes an odd name. The first is known anyway. */
		if (named && !real && !json_array_size(found))
			real = format("%s/objects", repository->checkouts->host.own);
		if (real)
			append(found, json_string_nocheck(real));
	}
	return found;
}

/* What git wrote beside the objects, such as its own list of alternates, is left out. */
static bool link_objects(const struct git_repo *repository)
{
	AUTO_LAYERS struct layers view = checkout_layers(repository->checkouts);
	AUTO_CLOSE int mirror = open_making(repository->scratch.fd, mirror_names[OF_SANDBOX]);

	return (mirror >= 0 &&
		layers_copy(layers_plain(view.upper), "objects", mirror, LAYERS_LINK) &&
		tree_remove(mirror, "objects/info") &&
		(tree_remove(mirror, "objects/pack/multi-pack-index") || errno == ENOTDIR)) ||
	       git_fail("cannot read its objects: %m");
}

static bool read_sandbox(struct git_repo *repository)
{
	json_auto_t *objects = hosts_object_directories(repository);
	const char *scratch = repository->scratch.path;
	AUTO_DRAFT struct draft borrowed = { 0 };

	draft_open(&borrowed);
	for (size_t i = 0; i < json_array_size(objects); i++)
		fprintf(borrowed.file, SANDBOX_OBJECTS "/%zu\n", i);
	return objects && link_objects(repository) &&
	       git_sandbox_write(KEEP(repository, "%s/plan", scratch),
				 KEEP(repository, "%s/%s", scratch, mirror_names[OF_SANDBOX]),
				 objects) &&
	       read_mirrors(repository, OF_SANDBOX, draft_bytes(&borrowed).data);
}

/* A clone with --depth ends at these commits. A repository of the host's keeps its own list. */
static bool read_shallow(struct git_repo *repository, struct layers view)
{
	AUTO_BYTES struct bytes lines = { 0 };
	AUTO_CLOSE int mirror = open_making(repository->scratch.fd, mirror_names[OF_HOST]);
	const char *line;

	lines.data = layers_read(view, "shallow", MAX_SHALLOW_BYTES, &lines.length);
	if (repository->checkouts->on_host || !lines.length)
		return true;
	repository->shallow = KEEP(repository, "%s", lines.data);
	for (size_t at = 0; (line = next_field(lines, &at, '\n'));)
		if (!is_object_id(checked(repository), line))
			return git_fail("its file `shallow` is malformed");
	return file_make(mirror, "shallow", repository->shallow) ||
	       git_fail("cannot write to snug's store: %m; make room there");
}

static bool find_format(struct git_repo *repository, struct layers view)
{
	struct checkout *own = repository->checkouts;
	AUTO_LAYERS struct layers host = source_of(own, OF_HOST);
	struct git_format staged, found;

	if (!format_read(&repository->scratch, view, &staged) ||
	    !format_read(&repository->scratch, own->on_host ? host : view, &found))
		return false;
	if (found.sha256 != staged.sha256 || found.reftable != staged.reftable)
		return git_fail("the host's repository there has another format");
	FOR_CHECKOUTS (checkout, repository)
		checkout->host.format = found;
	return true;
}

/* git would follow a `commondir` to some other repository. */
static bool check_layout(const struct checkout *checkout)
{
	AUTO_LAYERS struct layers view = checkout_layers(checkout);
	AUTO_CLOSE int head = layers_open(view, "HEAD"), host = host_open(checkout->host.own);
	size_t length;
	AUTO_FREE char *common = layers_read(view, "commondir", MAX_SHALLOW_BYTES, &length);
	AUTO_FREE char *hosts =
		layers_read(layers_plain(host), "commondir", MAX_SHALLOW_BYTES, &length);
	const char *usual = is_linked(checkout) ? "../..\n" : "";

	if (head < 0)
		return git_fail("%s has no HEAD", checkout->host.own);
	if (!checkout->on_host &&
	    (git_state_is_in(host) || faccessat(host, "objects", F_OK, 0) == 0))
		return git_fail("the host has part of a repository at %s", checkout->host.own);
	if (strcmp(common ? common : "", usual) != 0 || (hosts && strcmp(hosts, usual) != 0))
		return git_fail("%s/commondir is not what git writes", checkout->host.own);
	return true;
}

static bool read_host(struct git_repo *repository, struct layers view)
{
	const struct checkout *own = repository->checkouts;
	size_t count = 0;

	FOR_CHECKOUTS (checkout, repository) {
		checkout->mirror_path = count ? KEEP(repository, "/worktrees/%zu", count) : "";
		count++;
		if (!check_layout(checkout))
			return false;
	}
	return scratch_open(&repository->scratch, own->host.store) &&
	       find_format(repository, view) &&
	       read_mirrors(repository, OF_HOST,
			    own->on_host ? KEEP(repository, "%s/objects\n", own->host.own) : "");
}

bool repository_read(struct git_repo *repository)
{
	AUTO_LAYERS struct layers view = checkout_layers(repository->checkouts);

	return read_host(repository, view) && read_shallow(repository, view) &&
	       read_sandbox(repository) && read_mirrors(repository, OF_BASE, HOST_MIRRORS_OBJECTS);
}

bool repository_read_past(struct git_repo *repository, const char *suffix)
{
	AUTO_LAYERS struct layers view = checkout_layers(repository->checkouts);
	bool has_host = repository->scratch.path ? repository->checkouts->state[OF_HOST] != NULL
						 : read_host(repository, view);

	repository->past = suffix;
	return has_host && read_mirrors(repository, OF_PAST, HOST_MIRRORS_OBJECTS);
}
