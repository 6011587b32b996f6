/* Reading profiles and config.toml. */
#ifndef SNUG_PROFILE_LOAD_H
#define SNUG_PROFILE_LOAD_H

#include "compiler/profile/compiler.h"

/* load.c. Reads config.toml, profiles.d, c->project and the -f files, and checks each profile. */
void load_all(struct compiler *c);
void load_text(struct compiler *c, const char *file, const char *text, size_t length);
/* NULL if there is none. */
struct profile *profile_find(struct compiler *c, const char *name);
void load_every_builtin(struct compiler *c);
/* A built-in's TOML, by its name with the "@"; or NULL. */
const char *builtin_text(const char *name);
/* Reports an error and returns NULL if the file cannot be read or is past the limit. */
const char *load_file(struct compiler *c, const char *file, size_t *length);
const struct toml_node *load_toml(struct compiler *c, const char *file, const char *text,
				  size_t length);
/* preferences.c. The built-in preferences, and then those with both config.toml on top. */
void assume_preferences(struct compiler *c);
void load_preferences(struct compiler *c);

/* setup.c. Makes the set-up a default, and returns the paths of its profile files. */
json_t *read_setup(struct compiler *c, const struct toml_node *root);
/* The path that an item of the set-up's `files` stands for. */
const char *setup_file_path(struct compiler *c, const char *named);

/* check.c. Turns the profile's table into its settings, or reports what is wrong with it. */
void check_profile(struct compiler *c, struct profile *profile);

#endif
