/*
 * overlayfs shows a rename as one file that goes and another that comes. As in git, the two are
 * paired by their content: first if it is the same, and then if half of its lines are.
 */
#include <sodium.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "compiler/changes/changes.h"
#include "executor/lib/util/entries.h"

#define MAX_READ_BYTES ((size_t)1 << 20)
enum { MAX_COMPARISONS = 10000, DIGEST_BYTES = 16 };

/* One half of a possible rename. */
struct half {
	struct change *change;
	char *key;     /* equal for equal content */
	json_t *lines; /* a set, made when it is needed */
};

struct halves {
	enum side side; /* HOST for those that go, and UPPER for those that come */
	struct half *all;
	size_t count;
};

static bool is_file_or_link(const struct version *version)
{
	return (S_ISREG(version->mode) || S_ISLNK(version->mode)) && version->size > 0;
}

static bool keeps_content(const struct change *c)
{
	return c->host.size == c->staged.size && is_same_type(c->host.mode, c->staged.mode) &&
	       is_same_time(c->host.modified, c->staged.modified) && c->host.mode != c->staged.mode;
}

static bool is_candidate(const struct change *c, enum side side)
{
	return c->differs && !keeps_content(c) && !after_dot_git(c->path) &&
	       is_file_or_link(side == HOST ? &c->host : &c->staged);
}

static bool is_deleted(const struct change *c)
{
	return !is_same_type(c->host.mode, c->staged.mode);
}

static struct halves find_halves(const struct review *review, enum side side)
{
	struct halves halves = { .side = side };
	size_t room = 1;

	for (const struct change *c = review->top; c; c = change_next(c))
		room += is_candidate(c, side);
	halves.all = allocate(room, sizeof(*halves.all));
	for (struct change *c = review->top; c; c = change_next(c))
		if (is_candidate(c, side))
			halves.all[halves.count++].change = c;
	return halves;
}

static void halves_free(struct halves *halves)
{
	for (size_t i = 0; i < halves->count; i++) {
		free(halves->all[i].key);
		json_decref(halves->all[i].lines);
	}
	free(halves->all);
}

static bool read_half(struct review *review, const struct change *c, enum side side,
		      struct bytes *content)
{
	if (side == HOST && c->conflict && base_read(review->stage, &c->base, content))
		return true;
	return change_read(review, c, side, MAX_READ_BYTES, content);
}

/* A large file goes by its size and its time, which a rename keeps. */
static char *key_of(struct review *review, const struct change *c, enum side side)
{
	const struct version *v = side == HOST ? &c->host : &c->staged;
	unsigned char digest[DIGEST_BYTES];
	AUTO_BYTES struct bytes content = { 0 };
	size_t size = 2 * sizeof(digest) + 1;

	if ((size_t)v->size > MAX_READ_BYTES || !read_half(review, c, side, &content))
		return format("%jd:%jd.%ld", (intmax_t)v->size, (intmax_t)v->modified.tv_sec,
			      v->modified.tv_nsec);
	crypto_generichash(digest, sizeof(digest), (const unsigned char *)content.data,
			   content.length, NULL, 0);
	return sodium_bin2hex(allocate(size, 1), size, digest, sizeof(digest));
}

static void find_keys(struct review *review, struct halves *halves)
{
	for (size_t i = 0; i < halves->count; i++)
		halves->all[i].key = key_of(review, halves->all[i].change, halves->side);
}

/* A file that looked like one that the host deleted is now known to have come from elsewhere. */
static void pair(struct change *from, struct change *to)
{
	from->renamed_to = to;
	to->renamed_from = from;
	if (to->base.kind == BASE_REMOVED && !to->host.mode && !to->parent->conflict)
		to->conflict = false;
}

static char *slot_of(const struct half *half, bool by_name)
{
	return format("%s/%s", half->key, by_name ? half->change->name : "");
}

/* An old name that has new content counts only if overlayfs says that the file is no new one. */
static void pair_equal(const struct halves *going, const struct halves *coming, bool by_name)
{
	json_auto_t *slots = json_object();

	for (size_t i = 0; i < going->count; i++) {
		AUTO_FREE char *slot = slot_of(&going->all[i], by_name);
		const struct change *from = going->all[i].change;
		json_t *queue = json_object_get(slots, slot);

		if (!queue)
			bytes_put(slots, slot, queue = json_array());
		if (!from->renamed_to && (is_deleted(from) || json_array_size(queue) == 0))
			json_array_append_new(queue, json_integer((json_int_t)i));
	}
	for (size_t i = 0; i < coming->count; i++) {
		AUTO_FREE char *slot = slot_of(&coming->all[i], by_name);
		json_t *queue = json_object_get(slots, slot);
		size_t size = json_array_size(queue);
		struct change *to = coming->all[i].change, *from;

		if (!size || to->renamed_from)
			continue;
		from = going->all[json_integer_value(json_array_get(queue, size - 1))].change;
		if (from != to && (is_deleted(from) || to->copied_up)) {
			pair(from, to);
			json_array_remove(queue, size - 1);
		}
	}
}

static json_t *lines_of(struct review *review, struct half *half, enum side side)
{
	AUTO_BYTES struct bytes content = { 0 };

	if (half->lines)
		return half->lines;
	half->lines = json_object();
	read_half(review, half->change, side, &content);
	for (size_t at = 0, length; at < content.length; at += length + 1) {
		const char *end = memchr(content.data + at, '\n', content.length - at);

		length = end ? (size_t)(end - content.data) - at : content.length - at;
		if (length)
			json_object_setn_new_nocheck(half->lines, content.data + at, length,
						     json_true());
	}
	return half->lines;
}

/* Of the longer text's lines, the percentage that the other has too. */
static size_t likeness(json_t *one, json_t *other)
{
	size_t shared = 0, longer = json_object_size(one) > json_object_size(other)
					    ? json_object_size(one)
					    : json_object_size(other);
	const char *line;
	json_t *unused;

	json_object_foreach (one, line, unused)
		shared += json_object_get(other, line) != NULL;
	return longer ? 100 * shared / longer : 0;
}

static void pair_similar(struct review *review, struct halves *going, struct halves *coming)
{
	size_t comparisons = 0;

	for (struct half *from = going->all; from < going->all + going->count; from++) {
		struct change *best = NULL;
		size_t best_likeness = 49;

		if (from->change->renamed_to || !is_deleted(from->change))
			continue;
		for (struct half *to = coming->all; to < coming->all + coming->count; to++) {
			size_t found;

			if (to->change->renamed_from || to->change->host.mode)
				continue;
			if (comparisons++ == MAX_COMPARISONS)
				return;
			found = likeness(lines_of(review, from, HOST), lines_of(review, to, UPPER));
			if (found > best_likeness) {
				best = to->change;
				best_likeness = found;
			}
		}
		if (best)
			pair(from->change, best);
	}
}

/* Most reviews have no candidate, and so need not read a file. */
static bool may_hold_rename(const struct review *review)
{
	for (const struct change *c = review->top; c; c = change_next(c))
		if ((is_candidate(c, HOST) && is_deleted(c)) ||
		    (is_candidate(c, UPPER) && c->copied_up && !c->host.mode))
			return true;
	return false;
}

void changes_find_renames(struct review *review)
{
	struct halves going, coming;

	if (!may_hold_rename(review))
		return;
	going = find_halves(review, HOST);
	coming = find_halves(review, UPPER);
	if (going.count && coming.count) {
		find_keys(review, &going);
		find_keys(review, &coming);
		pair_equal(&going, &coming, true);
		pair_equal(&going, &coming, false);
		pair_similar(review, &going, &coming);
	}
	halves_free(&going);
	halves_free(&coming);
}
