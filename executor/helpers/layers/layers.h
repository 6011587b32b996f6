/* What the files of the helper `layers` share. `mount` is an overlay's entry in the plan. */
#ifndef SNUG_LAYERS_HELPER_H
#define SNUG_LAYERS_HELPER_H

#include "executor/lib/service/service.h"

/* hidden.c. Whether the sandbox could rename a file of the host that the plan hides in it. */
bool hidden_file_can_move(const struct service *service, const json_t *mount);
/* Whether the sandbox could rename a mount point. */
bool mount_points_can_move(const struct service *service);

/*
 * points.c. Removes from the locked `layer` what would stop one of the plan's mounts. Returns a new
 * array: the paths inside at which the plan hides or protects what the layer has. NULL sets errno.
 */
json_t *clear_mount_points(const struct service *service, const json_t *overlay, int layer);
/* Asks for a pin on each directory between `at` and one of `paths`. */
void pin_parents(struct service *service, const char *at, const json_t *paths);

#endif
