#include "executor/lib/host/gitindex.h"

#include <limits.h>
#include <sodium.h>
#include <string.h>
#include <sys/stat.h>

#include "executor/lib/util/entries.h"

enum {
	GITLINK_TYPE = 0160000,
	BEFORE_MODE_BYTES = 24,
	AFTER_MODE_BYTES = 12,
	ASSUME_UNCHANGED = 0x8000,
	HAS_MORE_FLAGS = 0x4000,
	SKIP_WORKTREE = 0x4000, /* among the further flags */
	NAME_LENGTH_MASK = 0xfff,
	END_RECORD_BYTES = 12, /* without its hash */
};

struct index {
	struct reader whole;
	size_t hash_bytes;
	uint32_t version;
	json_t *gitlinks;		/* may be NULL */
	crypto_generichash_state *hash; /* may be NULL */
	index_visitor *visit;		/* may be NULL */
	void *context;
	size_t unnamed;
	char name[PATH_MAX]; /* of the latest entry */
	size_t name_length;
};

static bool read_varint(struct reader *reader, size_t *value)
{
	uint8_t byte;

	for (*value = 0; *value < PATH_MAX && read_u8(reader, &byte); *value = (*value + 1) << 7) {
		*value += byte & 0x7fU;
		if (byte < 0x80)
			return true;
	}
	return false;
}

/* Version 4 writes how much to drop from the end of the previous name, and what to append. */
static bool read_name(struct index *index, struct reader *reader, bool is_first)
{
	size_t dropped = index->name_length, kept, added;
	struct reader suffix;

	if (index->version == 4 && !read_varint(reader, &dropped))
		return false;
	if (!is_first && dropped > index->name_length)
		return false;
	kept = is_first ? 0 : index->name_length - dropped;
	added = strnlen((const char *)reader->next, reader->left);
	if (added >= sizeof(index->name) - kept || !read_bytes(reader, added + 1, &suffix))
		return false;
	memcpy(index->name + kept, suffix.next, suffix.left);
	index->name_length = kept + added;
	return true;
}

/* In a split index, an entry that replaces one of the shared index has no name. */
static void add_gitlink(struct index *index)
{
	AUTO_FREE char *unnamed =
		index->name_length ? NULL : format("(unnamed entry %zu)", ++index->unnamed);

	bytes_put(index->gitlinks, unnamed ? unnamed : index->name, json_true());
}

static void hash_entry(struct index *index, const uint32_t numbers[3], struct reader id)
{
	crypto_generichash_update(index->hash, (const uint8_t *)numbers, 3 * sizeof(*numbers));
	crypto_generichash_update(index->hash, id.next, id.left);
	crypto_generichash_update(index->hash, (const uint8_t *)index->name, index->name_length);
}

static void visit_entry(const struct index *index, uint32_t mode, uint16_t flags,
			uint16_t more_flags)
{
	struct index_entry entry = {
		.name = index->name,
		.is_gitlink = (mode & S_IFMT) == GITLINK_TYPE,
		.assume_unchanged = flags & ASSUME_UNCHANGED,
		.skip_worktree = more_flags & SKIP_WORKTREE,
	};

	index->visit(&entry, index->context);
}

static bool read_entry(struct index *index, struct reader *reader, bool is_first)
{
	size_t start = reader->left, stated;
	struct reader id;
	uint32_t mode;
	uint16_t flags, more_flags = 0;

	if (!read_bytes(reader, BEFORE_MODE_BYTES, NULL) || !read_u32(reader, &mode) ||
	    !read_bytes(reader, AFTER_MODE_BYTES, NULL) ||
	    !read_bytes(reader, index->hash_bytes, &id) || !read_u16(reader, &flags) ||
	    (flags & HAS_MORE_FLAGS && !read_u16(reader, &more_flags)) ||
	    !read_name(index, reader, is_first))
		return false;
	/* git goes by the stated length, so another one would make it see other entries. */
	stated = flags & NAME_LENGTH_MASK;
	if (stated != index->name_length)
		return false;
	if (index->hash)
		hash_entry(index, (uint32_t[]){ mode, flags, more_flags }, id);
	if (index->gitlinks && (mode & S_IFMT) == GITLINK_TYPE)
		add_gitlink(index);
	if (index->visit)
		visit_entry(index, mode, flags, more_flags);
	return index->version == 4 ||
	       read_bytes(reader, (8 - (start - reader->left) % 8) % 8, NULL);
}

static bool read_entries(struct index *index, struct reader *reader, uint32_t count)
{
	for (uint32_t i = 0; i < count; i++)
		if (!read_entry(index, reader, i == 0))
			return false;
	return true;
}

/* With this table, git reads the entries in blocks, each from the offset that the table gives. */
static bool read_offset_table(struct index *index, struct reader table, uint32_t entries)
{
	uint32_t offset, count;

	if (!read_bytes(&table, sizeof(uint32_t), NULL))
		return false;
	while (read_u32(&table, &offset) && read_u32(&table, &count)) {
		struct reader block = index->whole;

		if (count > entries || !read_bytes(&block, offset, NULL) ||
		    !read_entries(index, &block, count))
			return false;
		entries -= count;
	}
	return true;
}

/* git looks for that table only where a record at the end of the file says that extensions begin.
 */
static bool read_extensions(struct index *index, uint32_t entries)
{
	size_t end_bytes = END_RECORD_BYTES + 2 * index->hash_bytes;
	struct reader end = index->whole, extensions = index->whole, name, body;
	uint32_t offset;

	if (end.left < end_bytes || !read_bytes(&end, end.left - end_bytes, NULL) ||
	    !read_bytes(&end, 4, &name) || !reader_is(name, "EOIE"))
		return true;
	if (!read_bytes(&end, sizeof(uint32_t), NULL) || !read_u32(&end, &offset) ||
	    !read_bytes(&extensions, offset, NULL))
		return false;
	while (read_bytes(&extensions, 4, &name) && read_field(&extensions, UINT32_MAX, &body))
		if (reader_is(name, "IEOT"))
			return read_offset_table(index, body, entries);
	return true;
}

static bool read_index(struct index *index)
{
	struct reader rest = index->whole, signature;
	uint32_t count;

	return read_bytes(&rest, 4, &signature) && reader_is(signature, "DIRC") &&
	       read_u32(&rest, &index->version) && index->version >= 2 && index->version <= 4 &&
	       read_u32(&rest, &count) && read_entries(index, &rest, count) &&
	       read_extensions(index, count);
}

bool index_gitlinks(struct reader index, size_t hash_bytes, json_t *gitlinks)
{
	return read_index(
		&(struct index){ .whole = index, .hash_bytes = hash_bytes, .gitlinks = gitlinks });
}

bool index_visit(struct reader index, size_t hash_bytes, index_visitor *visit, void *context)
{
	return read_index(&(struct index){
		.whole = index, .hash_bytes = hash_bytes, .visit = visit, .context = context });
}

bool index_digest(struct reader index, size_t hash_bytes, unsigned char *digest)
{
	crypto_generichash_state hash;

	crypto_generichash_init(&hash, NULL, 0, crypto_generichash_BYTES);
	return read_index(&(struct index){
		       .whole = index, .hash_bytes = hash_bytes, .hash = &hash }) &&
	       crypto_generichash_final(&hash, digest, crypto_generichash_BYTES) == 0;
}
