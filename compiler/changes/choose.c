/* Which of the changes that the user named can be applied or discarded, and what goes with them. */
#include "compiler/changes/changes.h"

static bool makes_directory(const struct change *c)
{
	return S_ISDIR(c->staged.mode) && !S_ISDIR(c->host.mode);
}

static bool removes_directory(const struct change *c)
{
	return S_ISDIR(c->host.mode) && !S_ISDIR(c->staged.mode);
}

static void refuse(struct review *review, struct change *c, const char *why)
{
	AUTO_FREE char *shown = change_shown(review, c);

	warning("%s is not applied: %s", shown, why);
	review->incomplete = true;
	c->chosen = false;
}

static void hold_back(const struct review *review, const struct change *c)
{
	AUTO_FREE char *shown = change_shown(review, c);

	warning("%s is held back, as the host may run it; read it with `snugc changes diff`, and "
		"name it to apply it",
		shown);
}

/* Returns whether it, or a change below it, is still chosen. */
static bool sift(struct review *review, struct change *c, bool held_was_said)
{
	bool held = c->held && c->chosen && c->differs && !is_released(review, c), below = false;

	if (held && !held_was_said)
		hold_back(review, c);
	FOR_CHILDREN (child, c)
		below = sift(review, child, held_was_said || held) || below;
	c->chosen = (c->chosen && c->differs && !held) || (below && makes_directory(c));
	if (c->chosen && c->trouble)
		refuse(review, c, c->trouble);
	else if (c->chosen && c->conflict && !review->force)
		refuse(review, c,
		       "the host changed it too; --force takes the sandbox's version, and `discard` "
		       "keeps the host's");
	return c->chosen || below;
}

/* The old name of a renamed file, if nothing else has taken that name. */
static struct change *departure_of(const struct change *c)
{
	return c->renamed_from && !c->renamed_from->staged.mode ? c->renamed_from : NULL;
}

/* Naming the new name is enough. The old one never brings in a file that the user did not name. */
static void choose_departures(struct review *review)
{
	for (struct change *c = review->top; c; c = change_next(c))
		if (c->chosen && departure_of(c))
			departure_of(c)->chosen = true;
}

void choose_to_apply(struct review *review)
{
	choose_departures(review);
	sift(review, review->top, false);
	choose_whole(review);
}

static bool has_child_that_stays(const struct change *c)
{
	FOR_CHILDREN (child, c)
		if (child->host.mode && !child->chosen)
			return true;
	return false;
}

static void keep_half(struct review *review, struct change *c, const struct change *other)
{
	AUTO_FREE char *shown = change_shown(review, c), *name = change_shown(review, other);

	warning("%s is not applied: it is one half of a rename; apply it together with %s", shown,
		name);
	review->incomplete = review->incomplete || !other->held;
	c->chosen = false;
}

static void sift_dependent(struct review *review, struct change *c)
{
	if (c->renamed_to && !c->renamed_to->chosen)
		keep_half(review, c, c->renamed_to);
	else if (departure_of(c) && !departure_of(c)->chosen)
		keep_half(review, c, departure_of(c));
	else if ((c->parent && makes_directory(c->parent) && !c->parent->chosen) ||
		 (removes_directory(c) && has_child_that_stays(c)))
		c->chosen = false;
}

bool choose_whole(struct review *review)
{
	bool found = false;

	for (bool again = true; again; found = found || again) {
		again = false;
		for (struct change *c = review->top; c; c = change_next(c))
			if (c->chosen) {
				sift_dependent(review, c);
				again = again || !c->chosen;
			}
	}
	return found;
}

/* The host's entries cannot show while a file stands where their directory was. */
static const struct change *replaced_above(const struct change *c)
{
	while ((c = c->parent) && !c->chosen)
		if (c->staged.mode && !S_ISDIR(c->staged.mode))
			return c;
	return NULL;
}

void choose_to_discard(struct review *review)
{
	choose_departures(review);
	for (struct change *c = review->top; c; c = change_next(c)) {
		const struct change *above = c->chosen ? replaced_above(c) : NULL;

		if (above)
			die("%s cannot come back alone, as the sandbox replaced %s; discard that too",
			    change_shown(review, c), change_shown(review, above));
		c->done = c->chosen;
	}
}
