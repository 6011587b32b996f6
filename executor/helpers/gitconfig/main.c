/* Writes the sandbox's ~/.gitconfig. Of the host's, only the name and the email go in. */
#include <stdlib.h>
#include <string.h>

#include "executor/helpers/gitconfig/author.h"
#include "executor/lib/plan/variables.h"
#include "executor/lib/util/buffer.h"

struct config {
	const char *name, *email, *signing_key, *gh_host;
	const char *directory, *common;
	int extract, sign;
};

static void add_value(struct buffer *text, const char *key, const char *value)
{
	if (!value)
		return;
	buffer_format(text, "\t%s = \"", key);
	for (const char *c = value; *c; c++) {
		if (strchr("\"\\\n", *c))
			buffer_add_text(text, "\\");
		buffer_add(text, *c == '\n' ? "n" : c, 1);
	}
	buffer_add_text(text, "\"\n");
}

static void add_user(struct buffer *text, const struct service *service,
		     const struct config *config)
{
	AUTO_FREE char *directory = expand(service->variables, config->directory);
	AUTO_FREE char *common = expand(service->variables, config->common);
	struct author host = { 0 };

	if (config->extract && !(config->name && config->email))
		host = author_of_host(service, directory, common);
	buffer_add_text(text, "[user]\n");
	add_value(text, "name", config->name ? config->name : host.name);
	add_value(text, "email", config->email ? config->email : host.email);
	add_value(text, "signingKey", config->signing_key);
	free(host.name);
	free(host.email);
}

int main(void)
{
	static struct service service;
	struct config config = { .directory = "{target}/.git", .common = "{target}/.git" };
	AUTO_BUFFER struct buffer text = { 0 };

	service_open(&service);
	if (json_unpack(service.config, "{s?b s?s s?s s?s s?s s?b s?s s?s !}", "extract",
			&config.extract, "directory", &config.directory, "common", &config.common,
			"name", &config.name, "email", &config.email, "sign", &config.sign,
			"signing_key", &config.signing_key, "gh_host", &config.gh_host) < 0)
		die("cannot understand the plan's gitconfig service; compile the plan again");
	add_user(&text, &service, &config);
	/* The repository's config may be read-only, so that a branch can have no upstream. */
	buffer_add_text(&text, "[push]\n\tdefault = current\n");
	/* The host's other worktrees look deleted from inside, and their reflogs are read-only. */
	buffer_add_text(&text, "[gc]\n"
			       "\tworktreePruneExpire = never\n"
			       "\treflogExpire = never\n"
			       "\treflogExpireUnreachable = never\n");
	if (config.signing_key)
		buffer_add_text(
			&text, "[gpg]\n\tformat = ssh\n"
			       "[gpg \"ssh\"]\n\tallowedSignersFile = /snug/ssh/allowed_signers\n");
	if (config.sign)
		buffer_add_text(&text, "[commit]\n\tgpgSign = true\n"
				       "[tag]\n\tgpgSign = true\n");
	if (config.gh_host)
		buffer_format(&text,
			      "[credential \"https://%s\"]\n\thelper = !gh auth git-credential\n",
			      config.gh_host);
	if (text.overflowed)
		die("git's name or email is too long; shorten it");
	service_give_file(&service, "{home}/.gitconfig", buffer_text(&text));
	service_ready(&service);
	return 0;
}
