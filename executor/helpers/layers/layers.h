/* What the files of the helper `layers` share. `mount` is an overlay's entry in the plan. */
#ifndef SNUG_LAYERS_HELPER_H
#define SNUG_LAYERS_HELPER_H

#include "executor/lib/service/service.h"

/* hidden.c. Whether the sandbox could rename a file of the host that the plan hides in it. */
bool hidden_file_can_move(const struct service *service, const json_t *mount);

#endif
