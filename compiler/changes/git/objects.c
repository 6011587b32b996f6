/* Objects leave a staged directory only in a pack, which the host's git checks as a stranger's. */
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "compiler/changes/git/repository.h"
#include "executor/lib/util/entries.h"

/* After a failure, this many entries are tried alone, to let the sound ones through. */
enum { MAX_SINGLE_TRIES = 64, PACK_HEADER_BYTES = 12, PACK_COUNT_OFFSET = 8 };

/* A gitlink names a commit of another repository. */
static void write_blobs(FILE *out, const char *value)
{
	AUTO_FREE char *stages = format("%s", value);

	for (char *rest = *stages ? stages : NULL, *stage; (stage = strsep(&rest, ","));) {
		const char *mode = strsep(&stage, " "), *id = strsep(&stage, " ");

		if (strcmp(mode, GITLINK_MODE) != 0)
			fprintf(out, "%s\n", id);
	}
}

void write_tips(FILE *out, const struct entry *entry)
{
	const char *key;
	json_t *item;

	json_object_foreach (entry->move.to, key, item) {
		const char *value = json_string_value(item);

		if (entry->kind == ENTRY_INDEX)
			write_blobs(out, value);
		else if (entry->kind == ENTRY_STASH && *value)
			fprintf(out, "%s\n", after_prefix(key, STASH_PREFIX));
		else if (is_ref_key(key) && *value && !symbolic_target(value))
			fprintf(out, "%s\n", value);
	}
}

void write_hosts_tips(FILE *out, const struct git_repo *repository)
{
	const char *key;
	json_t *value;

	FOR_CHECKOUTS (checkout, repository)
		json_object_foreach (checkout->state[OF_HOST], key, value)
			if (is_ref_key(key) && !symbolic_target(json_string_value(value)))
				fprintf(out, "^%s\n", json_string_value(value));
}

static int open_range(const struct git_repo *repository, struct bytes tips)
{
	AUTO_DRAFT struct draft range = { 0 };

	draft_open(&range);
	fwrite(tips.data, 1, tips.length, range.file);
	write_hosts_tips(range.file, repository);
	return memory_file(draft_bytes(&range));
}

/* Returns a file with the objects that `place` has itself, and the host's refs do not lead to. */
static int make_pack(const struct git_repo *repository, const struct git_place *place,
		     struct bytes tips)
{
	AUTO_CLOSE int range = open_range(repository, tips);
	int pack = openat(repository->scratch.fd, "pack", O_RDWR | O_CREAT | O_TRUNC | O_CLOEXEC,
			  0600);

	if (pack < 0)
		git_fail("cannot write to snug's store: %m; make room there");
	else if (git_stream(place,
			    GIT_ARGS("pack-objects", "--revs", "--local", "--delta-base-offset",
				     "--stdout", "-q"),
			    range, pack) != 0 ||
		 lseek(pack, 0, SEEK_SET) < 0)
		close_fd(&pack);
	return pack;
}

static bool transfer(const struct git_repo *repository, struct bytes tips)
{
	AUTO_CLOSE int pack =
		make_pack(repository, &repository->checkouts->place[OF_SANDBOX], tips);
	AUTO_CLOSE int range = open_range(repository, tips);
	const struct git_place *host = checked(repository);

	return pack >= 0 &&
	       git_stream(host, GIT_ARGS("index-pack", "--strict", "--stdin"), pack, -1) == 0 &&
	       git_stream(host, GIT_ARGS("rev-list", "--objects", "--quiet", "--stdin"), range,
			  -1) == 0;
}

static bool have_type(const struct git_repo *repository, struct bytes ids, const char *type)
{
	AUTO_BYTES struct bytes lines = { 0 };
	const char *line;

	if (!git_run(checked(repository), GIT_ARGS("cat-file", "--batch-check=%(objecttype)"), ids,
		     &lines))
		return false;
	for (size_t at = 0; (line = next_field(lines, &at, '\n'));)
		if (strcmp(line, type) != 0)
			return git_fail("it has a %s where a %s belongs", line, type);
	return true;
}

/* git itself refuses a branch that is no commit, and a tag may name any object. */
static bool check_types(const struct entry *entry)
{
	AUTO_DRAFT struct draft tips = { 0 };

	draft_open(&tips);
	write_tips(tips.file, entry);
	return entry->kind == ENTRY_REF || !draft_bytes(&tips).length ||
	       have_type(entry->checkout->repository, draft_bytes(&tips),
			 entry->kind == ENTRY_INDEX ? "blob" : "commit");
}

static bool check_paths(const struct entry *entry)
{
	const char *key;
	json_t *value;

	json_object_foreach (entry->move.to, key, value) {
		AUTO_FREE char *framed = format("%s/", key);

		if (entry->kind == ENTRY_INDEX && json_string_length(value) &&
		    (after_dot_git(key) || strstr(framed, "/../") || strstr(framed, "/./") ||
		     strstr(framed, "//")))
			return git_fail("it has the path %s", after_prefix(key, INDEX_PREFIX));
	}
	return true;
}

/* With NULL, those of all entries. */
static bool transfer_for(const struct git_repo *repository, const struct entry *only)
{
	AUTO_DRAFT struct draft tips = { 0 };

	draft_open(&tips);
	FOR_ENTRIES (entry, repository)
		if (!only || entry == only)
			write_tips(tips.file, entry);
	return !draft_bytes(&tips).length || transfer(repository, draft_bytes(&tips));
}

void objects_check(struct git_repo *repository)
{
	bool all_came = transfer_for(repository, NULL);
	const char *cause = KEEP(repository, "%s", git_failure());
	size_t tries = 0;

	FOR_ENTRIES (entry, repository)
		if (!all_came && ++tries > MAX_SINGLE_TRIES)
			entry->trouble = cause;
		else if ((!all_came && !transfer_for(repository, entry)) || !check_types(entry) ||
			 !check_paths(entry))
			entry->trouble = KEEP(repository, "%s", git_failure());
}

static bool is_empty_pack(int pack)
{
	static const char none[PACK_HEADER_BYTES - PACK_COUNT_OFFSET] = { 0 };
	char count[sizeof(none)];

	return pread(pack, count, sizeof(count), PACK_COUNT_OFFSET) == sizeof(count) &&
	       memcmp(count, none, sizeof(none)) == 0;
}

/* `git gc` removes a tmp_ file that a kill has left. */
static bool place_file(int from, const char *name, int packs, const char *final)
{
	AUTO_FREE char *temporary = format("tmp_snug_%d", (int)getpid());
	bool placed;

	unlinkat(packs, temporary, 0);
	placed = (file_copy(from, name, packs, temporary) && file_sync(packs, temporary) &&
		  fchmodat(packs, temporary, 0444, 0) == 0 &&
		  renameat(packs, temporary, packs, final) == 0) ||
		 git_fail("cannot write its objects: %m; make room there");
	unlinkat(packs, temporary, 0);
	return placed;
}

bool objects_import(const struct git_repo *repository, struct bytes tips)
{
	AUTO_CLOSE int pack = make_pack(repository, checked(repository), tips);
	AUTO_CLOSE int own = host_open(repository->checkouts->host.own);
	AUTO_CLOSE int objects = openat(own, "objects", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	AUTO_CLOSE int packs = -1;
	const char *file = KEEP(repository, "%s/out.pack", repository->scratch.path);
	AUTO_FREE char *hash = NULL;
	int scratch = repository->scratch.fd;

	if (pack < 0 || is_empty_pack(pack))
		return pack >= 0;
	packs = open_making(objects, "pack");
	if (packs < 0 || renameat(scratch, "pack", scratch, "out.pack") < 0)
		return git_fail("cannot write its objects: %m");
	hash = git_line(checked(repository), GIT_ARGS("index-pack", "--strict", file), NO_INPUT);
	return hash &&
	       place_file(scratch, "out.pack", packs, KEEP(repository, "pack-%s.pack", hash)) &&
	       place_file(scratch, "out.idx", packs, KEEP(repository, "pack-%s.idx", hash));
}
