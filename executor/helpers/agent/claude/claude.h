/* Claude Code. */
#ifndef SNUG_AGENT_CLAUDE_H
#define SNUG_AGENT_CLAUDE_H

#include "executor/helpers/agent/agent.h"

/* The host's files. Each object is empty if its file is absent. */
struct claude_files {
	json_t *settings, *state; /* settings.json and .claude.json */
	const char *settings_path, *state_path;
};

/* settings.c. Both return a new object: what the sandbox gets of settings.json, and .claude.json.
 */
json_t *claude_settings(struct setup *setup, json_t *host);
json_t *claude_state(struct setup *setup, json_t *host);
void claude_give_variables(struct setup *setup, bool uses_cloud);

/*
 * layers.c. A new array of the places that set Claude Code's variables, the strongest first. Each
 * has "env". A file also has "file", "settings", and "arrives" if the sandbox has that place.
 * It is "whole" if the sandbox reads the host's very file.
 */
json_t *claude_layers(struct setup *setup, const struct claude_files *host);
/* The first layer that sets the variable, or NULL. */
json_t *layer_setting(const json_t *layers, const char *name);
/* The variable's value in a layer, which may be NULL. An empty one counts as none. */
const char *layer_value(const json_t *layer, const char *name);

/* endpoints.c. Returns whether a cloud's service stands in for the vendor. */
bool claude_check_endpoints(struct setup *setup, const struct claude_files *host,
			    const json_t *layers);
/* What stands for the Console login inside, or NULL if no secret masks it. */
const char *console_placeholder(const struct setup *setup, const struct claude_files *host);

/* imports.c. CLAUDE.md and the files that it and the rules import; NULL or the caller's to free. */
char *claude_instructions(struct setup *setup);

#endif
