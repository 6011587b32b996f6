/* "Did you mean": the candidate with the smallest edit distance. */
#include <ctype.h>
#include <string.h>

#include "compiler/profile/diag.h"

#define LONGEST 63

static size_t least(size_t a, size_t b)
{
	return a < b ? a : b;
}

static bool alike(char a, char b)
{
	return tolower((unsigned char)a) == tolower((unsigned char)b);
}

/* An edit is a letter added, dropped or changed, or two that are swapped. */
static size_t edit_distance(const char *a, size_t rows, const char *b, size_t columns)
{
	size_t cost[LONGEST + 1][LONGEST + 1];

	for (size_t i = 0; i <= rows; i++)
		for (size_t j = 0; j <= columns; j++) {
			size_t best = i + j;

			if (i && j)
				best = least(least(cost[i - 1][j], cost[i][j - 1]) + 1,
					     cost[i - 1][j - 1] + !alike(a[i - 1], b[j - 1]));
			if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
				best = least(best, cost[i - 2][j - 2] + 1);
			cost[i][j] = best;
		}
	return cost[rows][columns];
}

void guess_offer(struct guess *guess, const char *candidate)
{
	size_t length = strnlen(guess->word, LONGEST + 1), other = strlen(candidate), distance;

	if (length > LONGEST || other > LONGEST)
		return;
	distance = edit_distance(guess->word, length, candidate, other);
	if (distance <= (length + 2) / 3 && distance < length &&
	    (!guess->best || distance < guess->distance)) {
		guess->best = candidate;
		guess->distance = distance;
	}
}

void guess_hint(struct compiler *c, const struct guess *guess, const char *otherwise)
{
	if (guess->best)
		diag_hint(c, "did you mean \"%s\"?", guess->best);
	else if (otherwise)
		diag_hint(c, "%s", otherwise);
}
