/* Keeps what a sandbox can write out of the places from which the engine runs programs. */
#ifndef SNUG_ENGINE_COVER_H
#define SNUG_ENGINE_COVER_H

#include "executor/snugx/snugx.h"

/*
 * On the host, once run->box is the engine's. An array: the paths of the engine's view whose
 * content a sandbox can change. `writable` is the host's paths that this run can write.
 */
json_t *sandboxs_paths(const struct run *run, json_t *writable);
/* In the engine's view. Covers those that the engine would run, or dies if it cannot do without. */
void cover_sandboxs_paths(struct box *box, const json_t *paths);

#endif
