/* Files of JSON objects, one a line, whose strings and keys may be any bytes. */
#ifndef SNUG_FINDINGS_LINES_H
#define SNUG_FINDINGS_LINES_H

#include "executor/lib/util/util.h"

/* Writes each object in the array, all with one call. False sets errno. */
bool lines_write(int fd, const json_t *objects);
/* A new array. A line that a kill or a full disk cut short is left out. NULL sets errno. */
json_t *lines_read(int fd);

#endif
