/* How alike two texts are, by the lines that they share. Order and repeats do not count. */
#ifndef SNUG_CHANGES_LINES_H
#define SNUG_CHANGES_LINES_H

#include <stdint.h>

#include "executor/lib/store/content.h"

struct lines {
	uint32_t *hashes; /* sorted; never NULL once it is made, and the caller's to free */
	size_t count;
};

/* Empty lines are left out. */
struct lines lines_of_text(struct bytes text);
/* Of the longer text's lines, the percentage that the other has too. */
size_t lines_likeness(struct lines one, struct lines other);

#endif
