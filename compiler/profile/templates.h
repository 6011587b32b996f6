/* Between the paths of this host and the templates that a plan holds. */
#ifndef SNUG_PROFILE_TEMPLATES_H
#define SNUG_PROFILE_TEMPLATES_H

#include "compiler/profile/compiler.h"

/* A template for exactly this text. */
const char *template_literal(struct compiler *c, const char *text);
/* A template for a path of this host, starting with {target} or {home} where it can. */
const char *template_for(struct compiler *c, const char *path);
/* The path that a template stands for on this host. */
const char *on_host(struct compiler *c, const char *template);
/* Whether text has a control or a bidirectional override. With `lines`, newline and tab pass. */
bool has_control(const char *text, size_t length, bool lines);
/* Whether bytes from the host are UTF-8 with none of those. */
bool fits_in_plan(const char *text, bool lines);

#endif
