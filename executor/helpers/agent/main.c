/* Gives a coding agent its settings, its instructions and its access token, in memory. */
#include <stdlib.h>
#include <string.h>

#include "executor/helpers/agent/agent.h"
#include "executor/lib/plan/variables.h"

static const struct agent *const agents[] = { &claude_agent, &codex_agent };

static void read_config(struct setup *setup)
{
	const char *name = "";
	json_t *choice;

	if (json_unpack(setup->service->config, "{ss s?s s?s s?s s?b s?o s?o !}", "agent", &name,
			"login_file", &setup->login_file, "token_placeholder",
			&setup->token_placeholder, "key_placeholder", &setup->key_placeholder,
			"nesting", &setup->nesting, "carry", &choice, "omit", &choice) == 0)
		for (size_t i = 0; i < ARRAY_LEN(agents); i++)
			if (strcmp(agents[i]->name, name) == 0)
				setup->agent = agents[i];
	if (!setup->agent)
		die("cannot understand the plan's agent service; compile the plan again");
}

static char *find_directory(const struct setup *setup)
{
	const char *moved = getenv(setup->agent->variable);
	size_t length = moved ? strlen(moved) : 0;

	if (length == 0)
		return expand(setup->service->variables, setup->agent->usual);
	if (moved[0] != '/')
		die("%s is a relative path; make it absolute", setup->agent->variable);
	while (length > 1 && moved[length - 1] == '/')
		length--;
	return format("%.*s", (int)length, moved);
}

static json_t *read_login_in(struct setup *setup, const char *directory, const char *name)
{
	AUTO_FREE char *path = format("%s/%s", directory, name);
	AUTO_FREE char *at = format("%s/%s", setup->inside_directory, setup->agent->login);

	setup->hides_login = is_kept_out(&setup->sifter, path, at);
	return read_json(setup, directory, name);
}

static json_t *read_login(struct setup *setup)
{
	AUTO_FREE char *masked = NULL;
	char *name;

	if (!setup->login_file)
		return read_login_in(setup, setup->directory, setup->agent->login);
	masked = expand(setup->service->variables, setup->login_file);
	name = strrchr(masked, '/');
	if (!name)
		die("the plan's login_file is not absolute; compile the plan again");
	*name++ = '\0';
	if (!path_within(setup->directory, masked) && getenv(setup->agent->variable))
		warning("the masked login is the one in %s, whatever %s says; for another, copy "
			"@%s-net into a profile and change its from_file",
			masked, setup->agent->variable, setup->agent->name);
	return read_login_in(setup, masked, name);
}

int main(void)
{
	static struct service service;
	static struct setup setup = { .service = &service };
	const struct agent *agent;
	json_t *login;

	service_open(&service);
	read_config(&setup);
	agent = setup.agent;
	setup.directory = find_directory(&setup);
	setup.inside_directory = expand(service.variables, agent->usual);
	setup.sifter = sifter_open(&service);
	setup.sifter.tool = agent->name;
	setup.sifter.choices = service.config;
	login = read_login(&setup);
	agent->give_files(&setup, login);
	json_decref(login);
	sifter_finish(&setup.sifter);
	announce_missing_extensions(&setup);
	service_ready(&service);
	return 0;
}
