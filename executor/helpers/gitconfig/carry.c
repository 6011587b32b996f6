/* Decides, by the table and by its value, what becomes of each of the host's settings. */
#include <stdlib.h>
#include <string.h>

#include "executor/helpers/gitconfig/gitconfig.h"
#include "executor/lib/host/grant_command.h"
#include "executor/lib/settings/urls.h"
#include "executor/lib/util/entries.h"
#include "executor/lib/util/json.h"

static bool is_off(const char *value)
{
	static const char *const words[] = { "", "0", "false", "no", "off" };

	for (size_t i = 0; value && i < ARRAY_LEN(words); i++)
		if (strcasecmp(value, words[i]) == 0)
			return true;
	return false;
}

static bool is_utf8(const char *bytes)
{
	json_auto_t *checked = json_string(bytes);

	return checked != NULL;
}

/* What `git lfs install` writes. Without it, a large file is committed whole. */
static bool is_lfs_filter(const char *key, const char *value)
{
	return after(key, "filter.lfs.") && value &&
	       (after(value, "git-lfs ") || after(value, "git lfs "));
}

static bool is_for_signing(const char *key)
{
	return strcmp(key, "commit.gpgsign") == 0 || strcmp(key, "tag.gpgsign") == 0 ||
	       strcmp(key, "tag.forcesignannotated") == 0;
}

static bool is_for_network(const char *key)
{
	return after(key, "http.") || setting_matches("*proxy", key) ||
	       strcmp(key, "core.sshcommand") == 0;
}

/* identity.git has set these. */
static bool is_overruled(const struct config *config, const char *key)
{
	bool personal = after(key, "author.") || after(key, "committer.");

	return (personal && config->name && setting_matches("*.name", key)) ||
	       (personal && config->email && setting_matches("*.email", key)) ||
	       (config->sign && is_for_signing(key));
}

static enum treatment treatment_of(const json_t *choices, const char *key, const char *value)
{
	enum treatment treatment = setting_treatment(git_rules, choices, key);
	bool runs_shell = value && value[0] == '!' &&
			  (after(key, "alias.") || setting_matches("submodule.*.update", key));

	if (treatment == TREAT_ANNOUNCED && (is_off(value) || is_lfs_filter(key, value)))
		return TREAT_CARRIED;
	if (treatment != TREAT_CARRIED)
		return treatment;
	if (!is_utf8(key) || (value && !is_utf8(value)))
		return TREAT_ANNOUNCED;
	if (setting_is_chosen(choices, "carry", key))
		return TREAT_CARRIED;
	/* Such a rewrite only chooses how to log in, and the sandbox has its own ways. */
	if (after(key, "url.") && value && rewrite_keeps_host(key, value))
		return TREAT_UNKNOWN;
	return runs_shell ? TREAT_ANNOUNCED : TREAT_CARRIED;
}

static void carry_entry(struct output *output, const json_t *entry, bool is_last)
{
	const char *value = text(entry, "value");
	AUTO_FREE char *key = without_logins(text(entry, "key"));
	AUTO_FREE char *safe_value = value ? value_without_login(key, value) : NULL;
	enum treatment treatment = treatment_of(output->service->config, key, value);

	settings_note(output->service, "git", key, treatment);
	if (treatment == TREAT_ANNOUNCED && is_last &&
	    (!is_for_network(key) || plan_has_network(output->service->plan)))
		bytes_put(output->left_out, key, json_true());
	if (treatment == TREAT_CARRIED && value && is_last && names_path(key))
		carry_path(output, entry);
	else if (treatment == TREAT_CARRIED)
		write_entry(&output->text, key, safe_value);
}

static void announce_signing(struct grant_site site, json_t *left_out)
{
	const char *key;
	json_t *unused;
	void *next;
	bool said = false;

	json_object_foreach_safe (left_out, next, key, unused) {
		if (!is_for_signing(key))
			continue;
		if (!said)
			warning("git will not sign inside, as your %s asks; give it a key with "
				"identity.git.signing_key, or put \"git:*sign*\" in settings.omit",
				key);
		said = true;
		json_object_del(left_out, key);
	}
	if (said)
		offer_omitting(site, "git", "*sign*");
}

static bool plan_has_variable(const json_t *plan, const char *name)
{
	json_t *entry;

	FOR_EACH (entry, member(plan, "environ"))
		if (text_is(entry, "name", name))
			return true;
	return false;
}

static void announce_variables(const struct service *service)
{
	AUTO_BUFFER struct buffer names = { 0 };
	AUTO_BUFFER struct buffer lines = { 0 };

	for (const char *const *name = git_variables; *name; name++)
		if (getenv(*name) && !plan_has_variable(service->plan, *name) &&
		    !setting_is_chosen(service->config, "omit", *name)) {
			buffer_format(&names, "%s%s", names.length ? ", " : "", *name);
			buffer_format(&lines, "environ.inherit.%s = true\n", *name);
		}
	if (names.length)
		warning("git goes without your %s; pass each with environ.inherit, or put "
			"\"git:GIT_*\" in settings.omit",
			buffer_text(&names));
	offer_grant(grant_site_of(service->plan, service->variables), buffer_text(&lines));
}

void carry_settings(struct output *output, const struct config *config, const json_t *entries)
{
	struct grant_site site = grant_site_of(output->service->plan, output->service->variables);
	json_auto_t *last = json_object();
	json_t *entry;

	FOR_EACH (entry, entries)
		bytes_put(last, text(entry, "key"), json_incref(entry));
	FOR_EACH (entry, entries)
		if (!is_overruled(config, text(entry, "key")))
			carry_entry(output, entry, member(last, text(entry, "key")) == entry);
	announce_signing(site, output->left_out);
	settings_announce(site, "git", output->left_out);
	announce_variables(output->service);
}
