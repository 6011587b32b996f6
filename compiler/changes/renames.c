/*
 * overlayfs shows a rename as one file that goes and another that comes. As in git, the two are
 * paired by their content: first if it is the same, and then if half of its lines are.
 */
#include <sodium.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "compiler/changes/changes.h"
#include "compiler/changes/lines.h"
#include "executor/lib/util/entries.h"

#define MAX_READ_BYTES ((size_t)1 << 20)
enum { MAX_LINES_COMPARED = 50000000, ALIKE_PERCENT = 50, FEW_LINES = 3, DIGEST_BYTES = 16 };

/* One half of a possible rename. */
struct half {
	struct change *change;
	char *key;	    /* equal for equal content */
	struct lines lines; /* made when they are needed */
	bool is_whole; /* its content goes from this path, or comes to it: it is no mere edit */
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

static bool is_candidate(const struct change *c, enum side side)
{
	return c->differs && !c->same_content && !after_dot_git(c->path) &&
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
		free(halves->all[i].lines.hashes);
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

static struct lines read_lines(struct review *review, const struct change *c, enum side side)
{
	AUTO_BYTES struct bytes content = { 0 };

	read_half(review, c, side, &content);
	return lines_of_text(content);
}

/* A few lines are like another file's by chance, so to change them all is still an edit. */
static bool is_rewritten(struct review *review, const struct change *c, enum side side)
{
	struct lines old = read_lines(review, c, HOST), new = read_lines(review, c, UPPER);
	bool rewritten = (side == UPPER || old.count > FEW_LINES) &&
			 lines_likeness(old, new) < ALIKE_PERCENT;

	free(old.hashes);
	free(new.hashes);
	return rewritten;
}

static void find_whole(struct review *review, struct halves *halves)
{
	FOR_ITEMS (half, halves->all, halves->count)
		half->is_whole =
			!is_same_type(half->change->host.mode, half->change->staged.mode) ||
			is_rewritten(review, half->change, halves->side);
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
	if (from->base.kind == BASE_KNOWN && to->base.kind == BASE_REMOVED && !to->host.mode &&
	    !to->parent->conflict)
		to->conflict = false;
}

static char *slot_of(const struct half *half, bool by_name)
{
	return format("%s/%s", half->key, by_name ? half->change->name : "");
}

/* An old name that has new content counts only if overlayfs says that the file is no new one. */
static void pair_equal(const struct halves *going, const struct halves *coming, bool by_name,
		       bool in_conflict)
{
	json_auto_t *slots = json_object();

	for (size_t i = 0; i < going->count; i++) {
		AUTO_FREE char *slot = slot_of(&going->all[i], by_name);
		const struct change *from = going->all[i].change;
		json_t *queue = json_object_get(slots, slot);

		if (!queue)
			bytes_put(slots, slot, queue = json_array());
		if (!from->renamed_to && from->conflict == in_conflict &&
		    (is_deleted(from) || json_array_size(queue) == 0))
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

static struct lines lines_of(struct review *review, struct half *half, enum side side)
{
	if (!half->lines.hashes)
		half->lines = read_lines(review, half->change, side);
	return half->lines;
}

/* `budget` is how many more lines may be compared. */
static struct change *find_most_alike(struct review *review, struct half *from,
				      struct halves *coming, size_t *budget)
{
	struct change *best = NULL;
	size_t best_likeness = ALIKE_PERCENT - 1;

	FOR_ITEMS (to, coming->all, coming->count) {
		struct lines old, new;
		size_t found, cost;

		if (*budget == 0)
			break;
		if (!to->is_whole || to->change->renamed_from || to->change == from->change)
			continue;
		old = lines_of(review, from, HOST);
		new = lines_of(review, to, UPPER);
		cost = old.count + new.count + 1;
		*budget -= cost < *budget ? cost : *budget;
		found = lines_likeness(old, new);
		if (found > best_likeness) {
			best = to->change;
			best_likeness = found;
		}
	}
	return best;
}

static void pair_similar(struct review *review, struct halves *going, struct halves *coming)
{
	size_t budget = MAX_LINES_COMPARED;

	FOR_ITEMS (from, going->all, going->count) {
		struct change *best = from->is_whole && !from->change->renamed_to
					      ? find_most_alike(review, from, coming, &budget)
					      : NULL;

		if (best)
			pair(from->change, best);
	}
}

/* Most reviews have no candidate, and so need not read each new file. */
static bool may_hold_rename(const struct halves *going, const struct halves *coming)
{
	for (size_t i = 0; i < going->count; i++)
		if (going->all[i].is_whole)
			return true;
	for (size_t i = 0; i < coming->count; i++)
		if (coming->all[i].change->copied_up && !coming->all[i].change->host.mode)
			return true;
	return false;
}

void changes_find_renames(struct review *review)
{
	struct halves going = find_halves(review, HOST), coming = find_halves(review, UPPER);

	find_whole(review, &going);
	if (going.count && coming.count && may_hold_rename(&going, &coming)) {
		find_whole(review, &coming);
		find_keys(review, &going);
		find_keys(review, &coming);
		/* A file in conflict waits in any case, so the others have first choice. */
		pair_equal(&going, &coming, true, false);
		pair_equal(&going, &coming, false, false);
		pair_equal(&going, &coming, true, true);
		pair_equal(&going, &coming, false, true);
		pair_similar(review, &going, &coming);
	}
	halves_free(&going);
	halves_free(&coming);
}
