/* The settings of package managers. */
#ifndef SNUG_FEATURE_PACKAGES_H
#define SNUG_FEATURE_PACKAGES_H

#include "compiler/lower/lower.h"
#include "compiler/profile/keys.h"
#include "compiler/report/facts.h"

#define PACKAGE_MANAGERS "npm", "pnpm", "yarn", "bun", "pip", "uv", "cargo", "go", "maven", "gradle"

extern const struct key packages_keys[];
lowering_step lower_packages;
describer describe_packages;

/* search_paths.c. Warns of each directory that a built-in's `environ.sanitise` will drop. */
void announce_cut_search_paths(struct compiler *c);

#endif
