/* The places that set Claude Code's variables, in the order in which they win. */
#include <glob.h>
#include <string.h>
#include <unistd.h>

#include "executor/helpers/agent/claude/claude.h"
#include "executor/lib/plan/variables.h"
#include "executor/lib/util/entries.h"
#include "executor/lib/util/json.h"

#define MANAGED "/etc/claude-code"

/* Claude Code takes 1 and true as it takes "1" and "true". */
static json_t *as_strings(json_t *variables)
{
	json_t *strings = json_object(), *value;
	const char *name;

	json_object_foreach (variables, name, value) {
		AUTO_FREE char *spelled = json_dumps(value, JSON_ENCODE_ANY);

		bytes_put(strings, name,
			  json_is_string(value) ? json_incref(value) : json_string(spelled));
	}
	return strings;
}

static void add_file(struct setup *setup, json_t *layers, json_t *settings, const char *path,
		     const char *at)
{
	bool is_whole = shows_file(setup, at, path);
	bool is_sifted = supplies_file(setup, at) && !is_kept_out(&setup->sifter, path, at);

	append(layers,
	       json_pack("{sO so so sb sb}", "settings", settings, "env",
			 as_strings(member(settings, "env")), "file", json_string_nocheck(path),
			 "whole", is_whole, "arrives", is_whole || is_sifted));
}

static void add_managed(struct setup *setup, json_t *layers, const char *path)
{
	json_auto_t *settings = read_settings(setup, path);

	add_file(setup, layers, settings, path, path);
}

static json_t *environment(void)
{
	json_t *variables = json_object();

	for (char **entry = environ; *entry; entry++) {
		const char *equals = strchr(*entry, '=');
		AUTO_FREE char *name =
			equals ? format("%.*s", (int)(equals - *entry), *entry) : NULL;

		if (name && !member(variables, name))
			bytes_put(variables, name, json_string_nocheck(equals + 1));
	}
	return variables;
}

json_t *claude_layers(struct setup *setup, const struct claude_files *host)
{
	AUTO_FREE char *settings = format("%s/settings.json", setup->inside_directory);
	AUTO_FREE char *state = expand(setup->service->variables, "{home}/.claude.json");
	json_t *layers = json_array();
	glob_t found;

	if (glob(MANAGED "/managed-settings.d/*.json", 0, NULL, &found) == 0) {
		for (size_t i = found.gl_pathc; i > 0; i--)
			add_managed(setup, layers, found.gl_pathv[i - 1]);
		globfree(&found);
	}
	add_managed(setup, layers, MANAGED "/managed-settings.json");
	add_file(setup, layers, host->settings, host->settings_path, settings);
	add_file(setup, layers, host->state, host->state_path, state);
	append(layers, json_pack("{so}", "env", environment()));
	return layers;
}

json_t *layer_setting(const json_t *layers, const char *name)
{
	json_t *layer;

	FOR_EACH (layer, layers)
		if (member(member(layer, "env"), name))
			return layer;
	return NULL;
}

const char *layer_value(const json_t *layer, const char *name)
{
	const char *value = text(member(layer, "env"), name);

	return value && *value ? value : NULL;
}
