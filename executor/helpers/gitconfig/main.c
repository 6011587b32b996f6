/* Writes the sandbox's ~/.gitconfig. Of two entries with one key, git takes the later. */
#include "executor/helpers/gitconfig/gitconfig.h"
#include "executor/lib/plan/variables.h"
#include "executor/lib/util/json.h"

static struct config read_config(json_t *json)
{
	struct config config = { .directory = "{target}/.git", .common = "{target}/.git" };
	json_t *carry, *omit;

	if (json_unpack(json, "{s?b s?b s?o s?o s?s s?s s?s s?s s?b s?s s?s !}", "extract",
			&config.extract, "settings", &config.settings, "carry", &carry, "omit",
			&omit, "directory", &config.directory, "common", &config.common, "name",
			&config.name, "email", &config.email, "sign", &config.sign, "signing_key",
			&config.signing_key, "gh_host", &config.gh_host) < 0)
		die("cannot understand the plan's gitconfig service; compile the plan again");
	return config;
}

static json_t *read_host(const struct service *service, const struct config *config)
{
	AUTO_FREE char *directory = expand(service->variables, config->directory);
	AUTO_FREE char *common = expand(service->variables, config->common);
	bool lacks_identity = !config->name || !config->email;

	if (config->settings || (config->extract && lacks_identity))
		return host_settings(service, directory, common);
	return NULL;
}

/* The plan's value if it has one, or else the host's. */
static void write_identity(struct buffer *file, const char *key, const char *planned,
			   const json_t *entries)
{
	const char *value = planned;
	json_t *entry;

	FOR_EACH (entry, entries)
		if (!planned && text_is(entry, "key", key) && text(entry, "value"))
			value = text(entry, "value");
	if (value)
		write_entry(file, key, value);
}

static void write_accounts(struct buffer *file, const struct config *config)
{
	if (config->signing_key) {
		write_entry(file, "user.signingKey", config->signing_key);
		write_entry(file, "gpg.format", "ssh");
		write_entry(file, "gpg.ssh.allowedSignersFile", "/snug/ssh/allowed_signers");
	}
	if (config->sign) {
		write_entry(file, "commit.gpgSign", "true");
		write_entry(file, "tag.gpgSign", "true");
	}
	if (config->gh_host) {
		AUTO_FREE char *key = format("credential.https://%s.helper", config->gh_host);

		write_entry(file, key, "!gh auth git-credential");
	}
}

int main(void)
{
	static struct service service;
	static struct output output = { .service = &service };
	json_auto_t *entries = NULL;
	struct config config;

	service_open(&service);
	config = read_config(service.config);
	entries = read_host(&service, &config);
	output.left_out = json_object();
	/* The repository's config may be read-only, so that a branch can have no upstream. */
	write_entry(&output.text, "push.default", "current");
	if (config.settings)
		carry_settings(&output, &config, entries);
	write_identity(&output.text, "user.name", config.name, entries);
	write_identity(&output.text, "user.email", config.email, entries);
	/* The host's other worktrees look deleted from inside, and their reflogs are read-only. */
	write_entry(&output.text, "gc.worktreePruneExpire", "never");
	write_entry(&output.text, "gc.reflogExpire", "never");
	write_entry(&output.text, "gc.reflogExpireUnreachable", "never");
	write_accounts(&output.text, &config);
	if (output.text.overflowed)
		die("git's config is over 4 MiB; shorten it");
	service_give_file(&service, "{home}/.gitconfig", buffer_text(&output.text));
	service_ready(&service);
	return 0;
}
