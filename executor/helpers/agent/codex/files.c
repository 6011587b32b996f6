/* Codex's files. */
#include <fcntl.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "executor/helpers/agent/codex/codex.h"
#include "executor/lib/settings/rules.h"
#include "executor/lib/util/entries.h"
#include "executor/lib/util/json.h"
#include "grammar/json.h"

/* A file of settings as the host has it, and as the sandbox does. Neither is NULL. */
struct pair {
	json_t *host, *inside;
};

#define AUTO_PAIR __attribute__((cleanup(pair_clear)))

/* The user's settings lie over the system's, and under the managed ones. */
struct stack {
	struct pair system, user, managed;
	const json_t *login, *dotenv;
};

static void pair_clear(struct pair *pair)
{
	json_decref(pair->host);
	json_decref(pair->inside);
}

static struct pair system_file(struct setup *setup, const char *path)
{
	json_t *host = read_settings(setup, path);

	return (struct pair){ host,
			      shows_file(setup, path, path) ? json_incref(host) : json_object() };
}

static void give_toml(struct setup *setup, const char *name, json_t *settings)
{
	AUTO_FREE char *at = format("%s/%s", setup->agent->usual, name);
	AUTO_BUFFER struct buffer toml = { 0 };

	toml_from_json(&toml, settings);
	if (toml.overflowed)
		die("codex has too many settings; shorten %s/%s", setup->directory, name);
	service_give_file(setup->service, at, buffer_text(&toml));
}

/* Where a profile shows the host's file, or hides it, nothing of it is announced. */
static struct pair user_file(struct setup *setup, const char *name,
			     json_t *(*sift)(struct setup *, json_t *))
{
	AUTO_FREE char *path = format("%s/%s", setup->directory, name);
	AUTO_FREE char *at = format("%s/%s", setup->inside_directory, name);
	struct pair pair = { read_settings(setup, path), NULL };

	if (supplies_file(setup, at)) {
		json_auto_t *given = is_kept_out(&setup->sifter, path, at) ? json_object()
									   : json_incref(pair.host);

		pair.inside = sift(setup, given);
		give_toml(setup, name, pair.inside);
	} else {
		pair.inside = shows_file(setup, at, path) ? json_incref(pair.host) : json_object();
	}
	return pair;
}

static void lay_over(json_t *settings, const json_t *layer)
{
	json_auto_t *copy = json_deep_copy(layer);

	json_object_update_recursive(settings, copy);
}

static json_t *merged(const json_t *system, const json_t *user, const json_t *profile,
		      const json_t *managed)
{
	const char *usual = text(user, "profile");
	json_t *settings = json_deep_copy(system);

	lay_over(settings, user);
	if (!profile && usual)
		profile = member(member(user, "profiles"), usual);
	lay_over(settings, profile);
	lay_over(settings, managed);
	return settings;
}

static void check_start(struct setup *setup, const struct stack *stack, const char *name,
			struct pair profile)
{
	json_auto_t *host =
		merged(stack->system.host, stack->user.host, profile.host, stack->managed.host);
	json_auto_t *inside = merged(stack->system.inside, stack->user.inside, profile.inside,
				     stack->managed.inside);

	codex_check_endpoint(
		setup, &(struct codex_start){ host, inside, stack->login, stack->dotenv, name });
}

static void give_profile(struct setup *setup, const struct stack *stack, const char *name)
{
	AUTO_FREE char *at = format("%s/%s", setup->inside_directory, name);
	AUTO_FREE char *path = format("%s/%s", setup->directory, name);
	AUTO_PAIR struct pair profile = user_file(setup, name, codex_sift);

	check_start(setup, stack, name, profile);
	if (!supplies_file(setup, at) && !shows_file(setup, at, path) && !is_hidden(setup, at))
		say_or_omit(
			&setup->sifter, name,
			"%s stays out, as the plan has no place for it; compile one on this host, without "
			"--portable, or add settings.omit = [\"codex:%s\"]",
			path, name);
}

static void give_profiles(struct setup *setup, const struct stack *stack)
{
	AUTO_CLOSE int fd = open(setup->directory, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	json_auto_t *entries = fd < 0 ? NULL : directory_entries(fd);
	const char *name;
	json_t *value;

	json_object_foreach (entries, name, value)
		if (fnmatch("*.config.toml", name, FNM_PERIOD) == 0 && !is_omitted(setup, name))
			give_profile(setup, stack, name);
	json_object_foreach (member(stack->user.host, "profiles"), name, value) {
		AUTO_FREE char *setting = format("profiles.%s", name);
		json_t *inside = member(member(stack->user.inside, "profiles"), name);

		if (!is_omitted(setup, setting))
			check_start(setup, stack, setting, (struct pair){ value, inside });
	}
}

static void give_settings(struct setup *setup, const json_t *login, const json_t *dotenv)
{
	AUTO_PAIR struct pair system = system_file(setup, "/etc/codex/config.toml");
	AUTO_PAIR struct pair managed = system_file(setup, "/etc/codex/managed_config.toml");
	AUTO_PAIR struct pair user = user_file(setup, "config.toml", codex_settings);
	struct stack stack = { system, user, managed, login, dotenv };

	check_start(setup, &stack, NULL, (struct pair){ 0 });
	give_profiles(setup, &stack);
	/* What snug writes in the user's file wins over the system's. */
	if (!member(user.host, "sandbox_mode"))
		codex_drop_sandbox(setup, system.inside);
}

static void give_hooks(struct setup *setup)
{
	AUTO_FREE char *path = format("%s/hooks.json", setup->directory);
	AUTO_FREE char *at = format("%s/hooks.json", setup->inside_directory);
	json_auto_t *host = NULL;

	if (shows_file(setup, at, path) || is_hidden(setup, at) ||
	    is_kept_out(&setup->sifter, path, at))
		return;
	host = read_json(setup, setup->directory, "hooks.json");
	if (host)
		give_json(setup, "{home}/.codex/hooks.json", codex_sift(setup, host));
}

static void announce_dotenv(struct setup *setup, json_t *dotenv)
{
	AUTO_FREE char *path = format("%s/.env", setup->directory);
	AUTO_FREE char *at = format("%s/.env", setup->inside_directory);
	const char *name;
	json_t *value;

	if (shows_file(setup, at, path) || is_omitted(setup, ".env"))
		return;
	json_object_foreach (dotenv, name, value) {
		if (sandbox_has_variable(setup, name))
			continue;
		settings_note(setup->service, "codex", ".env", TREAT_ANNOUNCED);
		say_or_omit(
			&setup->sifter, ".env",
			"%s stays out; give its variables with a profile's `environ` or `secrets`, or add "
			"settings.omit = [\"codex:.env\"]",
			path);
	}
}

static char *own_instructions(struct setup *setup)
{
	char *override = read_instructions(setup, "AGENTS.override.md");

	if (override && override[strspn(override, " \t\r\n")])
		return override;
	free(override);
	return read_instructions(setup, "AGENTS.md");
}

static void give_files(struct setup *setup, const json_t *login)
{
	json_auto_t *dotenv = codex_dotenv(setup);
	AUTO_FREE char *own = own_instructions(setup);

	give_settings(setup, login, dotenv);
	give_hooks(setup);
	codex_give_variables(setup);
	announce_dotenv(setup, dotenv);
	if (!setup->hides_login)
		codex_give_login(setup, login);
	give_instructions(setup, "{home}/.codex/AGENTS.md", own);
}

const struct agent codex_agent = {
	.name = "codex",
	.variable = "CODEX_HOME",
	.usual = "{home}/.codex",
	.login = "auth.json",
	.extensions = "/etc/codex {home}/.agents/skills agents plugins prompts rules skills",
	.vendor_hosts = "*.openai.com chatgpt.com *.chatgpt.com",
	.key_headers = "[\"Authorization\", \"api-key\"]",
	.give_files = give_files,
};
