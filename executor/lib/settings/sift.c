/* Decides, key by key, what the sandbox gets. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "executor/lib/settings/rules.h"
#include "executor/lib/settings/sift.h"
#include "executor/lib/settings/urls.h"
#include "executor/lib/util/entries.h"
#include "executor/lib/util/json.h"

#define USUAL_SECRETS                                                                              \
	"*auth* *credential* *key *keyfile* *passphrase* *passw* *secret* *token* *username"

enum category { UNKNOWN, PLACE, CARRIED, TRUST, SECRET, BY_NAME, NETWORK, ANNOUNCED };

bool name_has_secret(const char *key)
{
	return name_is_among(plain_name(key), USUAL_SECRETS);
}

static enum category category_of(const struct table *table, struct name name)
{
	if (name_is_among(name, table->places))
		return PLACE;
	if (name_is_among(name, table->secret))
		return SECRET;
	if (name_is_among(name, table->carried))
		return CARRIED;
	if (name_is_among(name, table->trust))
		return TRUST;
	if (name_is_among(name, USUAL_SECRETS))
		return SECRET;
	if (name_is_among(name, table->by_name))
		return BY_NAME;
	if (name_is_among(name, table->network))
		return NETWORK;
	return name_is_among(name, table->announced) ? ANNOUNCED : UNKNOWN;
}

struct sifter sifter_open(struct service *service)
{
	return (struct sifter){ service,
				inside_open(service->plan, service->variables),
				grant_site_of(service->plan, service->variables),
				plan_has_network(service->plan),
				.left_out = json_object(),
				.said = json_object() };
}

void sifter_finish(struct sifter *sifter)
{
	settings_announce(sifter->site, sifter->tool, sifter->left_out);
	json_object_clear(sifter->left_out);
}

/* An empty value asks for nothing. */
static void leave_out(struct sifter *sifter, struct name name, const json_t *value)
{
	bool has_size = json_is_string(value) || json_is_array(value) || json_is_object(value);

	if (!has_size ||
	    json_string_length(value) + json_array_size(value) + json_object_size(value))
		set_add(sifter->left_out, name.whole);
}

/* NULL for what is not UTF-8, or has a NUL. */
static char *as_text(const json_t *value)
{
	const char *text = json_string_value(value);
	json_auto_t *checked = json_string(text);

	return checked && strlen(text) == json_string_length(value) ? format("%s", text) : NULL;
}

/* Each tool takes any white space for a space. Returns NULL for what is not a line of UTF-8. */
static char *as_one_line(const json_t *value)
{
	AUTO_FREE char *line = as_text(value);

	for (char *c = line; c && *c; c++)
		if (strchr("\t\r\n", *c))
			*c = ' ';
		else if ((unsigned char)*c < ' ' || *c == '\x7f')
			return NULL;
	return line ? format("%s", line) : NULL;
}

static void announce_needs(struct sifter *sifter, struct name name, const char *text, bool is_place)
{
	AUTO_FREE char *missing = missing_variable(sifter, text);
	AUTO_FREE char *line = missing ? format("environ.inherit.%s = true", missing) : NULL;

	if (missing && say(sifter, "%s names $%s, which is not set inside; add %s to a profile",
			   name.whole, missing, line))
		offer_grant(sifter->site, line);
	if (is_place)
		announce_hidden_paths(sifter, name.whole, text);
}

/* A proxy needs no scheme. One that is a place is Go's, and may be a list. */
static char *without_credentials(struct name name, const char *text, enum category category)
{
	bool is_proxy = name_is_among(name, "*proxy");
	AUTO_FREE char *single = is_proxy && category != PLACE ? proxy_without_login(text) : NULL;
	AUTO_FREE char *bare = without_logins_or_queries(single ? single : text);

	return is_proxy ? proxies_without_logins(bare) : format("%s", bare);
}

static json_t *carry(struct sifter *sifter, const struct table *table, struct name name,
		     json_t *value, enum category category)
{
	AUTO_FREE char *text = NULL;
	AUTO_FREE char *kept = NULL;

	if (!json_is_string(value))
		return json_incref(value);
	text = table->has_prose ? as_text(value) : as_one_line(value);
	if (!text) {
		say_lost(sifter, name.whole, "it is not plain text; correct it", category == PLACE);
		return NULL;
	}
	if (table->has_prose && category == CARRIED)
		return json_incref(value);
	kept = without_credentials(name, text, category);
	if (sifter->has_network && strcmp(kept, text) != 0)
		say(sifter,
		    "%s goes in without the login or the query of its URL; to log in, give the token "
		    "to a profile's `secrets`",
		    name.whole);
	announce_needs(sifter, name, kept,
		       category == PLACE || category == TRUST || name.is_asked_for);
	return json_string(kept);
}

/*
 * A run with secrets has an authority of its own, which another file would displace. What the
 * system trusts is trusted there too.
 */
static json_t *sift_trust(struct sifter *sifter, const struct table *table, struct name name,
			  json_t *value)
{
	const char *path = json_string_value(value);
	bool is_visible = path && path[0] == '/' && inside_is_same(&sifter->inside, path);
	bool has_authority = text(inside_variable(&sifter->inside, "SSL_CERT_FILE"), "value");

	/* With secrets, the gateway lays its own copy over the system's file. */
	if (path && text_is(member(sifter->inside.mounts, path), "service", "gateway"))
		return NULL;
	if (is_visible && !has_authority)
		return carry(sifter, table, name, value, TRUST);
	if (sifter->has_network && path && *path && !(is_visible && path_within(path, "/etc")))
		say_or_omit(
			sifter, name.whole,
			"%s stays out; to have its authorities go in, name the file in SSL_CERT_FILE and "
			"NODE_EXTRA_CA_CERTS, and add settings.omit = [\"%s:%s\"]",
			name.whole, sifter->tool, name.whole);
	return NULL;
}

static json_t *sift_secret(struct sifter *sifter, struct name name, json_t *value)
{
	if (json_is_string(value) && is_reference(sifter, json_string_value(value)))
		return json_incref(value);
	if (name.is_asked_for)
		say_or_omit(
			sifter, name.whole,
			"%s stays out, as it may hold a token; have it name a variable that a profile "
			"gives, or add settings.omit = [\"%s:%s\"]",
			name.whole, sifter->tool, name.whole);
	return NULL;
}

static json_t *sift_by_name(struct sifter *sifter, const struct table *table, struct name name,
			    json_t *value)
{
	if (json_is_string(value) && is_reference(sifter, json_string_value(value)))
		return json_incref(value);
	if (name_is_chosen(sifter, "carry", name))
		return carry(sifter, table, name, value, BY_NAME);
	leave_out(sifter, name, value);
	return NULL;
}

static json_t *sift_by_category(struct sifter *sifter, const struct table *table, struct name name,
				json_t *value, enum category category)
{
	if (category == SECRET)
		return sift_secret(sifter, name, value);
	if (category == BY_NAME)
		return sift_by_name(sifter, table, name, value);
	if (category == PLACE || category == CARRIED || name.is_asked_for ||
	    name_is_chosen(sifter, "carry", name))
		return carry(sifter, table, name, value, category);
	if (category == TRUST)
		return sift_trust(sifter, table, name, value);
	if (category == ANNOUNCED || (category == NETWORK && sifter->has_network))
		leave_out(sifter, name, value);
	return NULL;
}

static void note(const struct sifter *sifter, struct name name, enum treatment treatment)
{
	settings_note(sifter->service, sifter->tool, name.whole, treatment);
}

/* Returns the value that the sandbox gets, or NULL. */
static json_t *sift_value(struct sifter *sifter, const struct table *table, struct name name,
			  json_t *value)
{
	enum category category = category_of(table, name);
	json_t *kept;

	if (name_is_chosen(sifter, "omit", name)) {
		note(sifter, name, TREAT_OMITTED);
		return NULL;
	}
	kept = sift_by_category(sifter, table, name, value, category);
	if (kept)
		note(sifter, name, TREAT_CARRIED);
	else if (category == SECRET)
		note(sifter, name, TREAT_SECRET);
	else
		note(sifter, name, category == UNKNOWN ? TREAT_UNKNOWN : TREAT_ANNOUNCED);
	return kept;
}

/* Some tools have URLs for keys. */
static bool is_fit_for_key(const char *key)
{
	json_auto_t *raw = json_string_nocheck(key);
	AUTO_FREE char *line = as_one_line(raw);
	AUTO_FREE char *kept = line ? without_logins_or_queries(line) : NULL;

	return kept && strcmp(kept, key) == 0;
}

static json_t *sift_tree(struct sifter *sifter, const struct table *table, struct name name,
			 json_t *tree);

static json_t *sift_whole(struct sifter *sifter, const struct table *table, struct name name,
			  json_t *tree)
{
	bool is_omitted = name_is_chosen(sifter, "omit", name);

	name.is_asked_for = !is_omitted && name_is_chosen(sifter, "carry", name);
	if (name.is_asked_for)
		return sift_tree(sifter, table, name, tree);
	if (!is_omitted)
		leave_out(sifter, name, tree);
	note(sifter, name, is_omitted ? TREAT_OMITTED : TREAT_ANNOUNCED);
	return NULL;
}

static json_t *sift_member(struct sifter *sifter, const struct table *table, struct name parent,
			   const char *key, json_t *value)
{
	bool is_section = !*parent.whole && json_is_object(value) &&
			  name_is_among(plain_name(key), table->sections);
	AUTO_FREE char *whole = format("%s%s%s", parent.whole, *parent.whole ? "." : "", key);
	AUTO_FREE char *rest =
		format("%s%s%s", parent.key, *parent.key ? "." : "", is_section ? "" : key);
	AUTO_FREE char *shown = without_logins_or_queries(whole);
	struct name name = { whole, rest, .is_asked_for = parent.is_asked_for };

	if (!is_fit_for_key(key)) {
		if (!name_is_chosen(sifter, "omit", plain_name(shown)))
			say_lost(sifter, shown,
				 "its name has a login, or is not plain text; correct it", false);
		return NULL;
	}
	if (!name.is_asked_for && name_is_among(name, table->wholes))
		return sift_whole(sifter, table, name, value);
	return sift_tree(sifter, table, name, value);
}

/* An empty list is a value. A list or a table that has lost all its members is none. */
static json_t *sift_tree(struct sifter *sifter, const struct table *table, struct name name,
			 json_t *tree)
{
	json_auto_t *kept = json_is_object(tree) ? json_object() : json_array();
	json_t *value, *sifted;
	const char *key;

	if (!json_is_object(tree) && json_array_size(tree) == 0)
		return sift_value(sifter, table, name, tree);
	FOR_EACH (value, tree) {
		sifted = sift_tree(sifter, table, name, value);
		if (sifted)
			append(kept, sifted);
	}
	json_object_foreach (tree, key, value) {
		sifted = sift_member(sifter, table, name, key, value);
		if (sifted)
			bytes_put(kept, key, sifted);
	}
	return json_object_size(kept) + json_array_size(kept) > 0 ? json_incref(kept) : NULL;
}

json_t *sift_settings(struct sifter *sifter, const struct table *table, json_t *settings)
{
	json_t *kept = json_is_object(settings) ? sift_tree(sifter, table, plain_name(""), settings)
						: NULL;

	return kept ? kept : json_object();
}

/* A variable that a profile sets or inherits is that profile's business. */
static bool is_given_by_profile(const struct sifter *sifter, const char *name)
{
	const json_t *entry = inside_variable(&sifter->inside, name);

	return entry && !text_is(entry, "service", sifter->tool) &&
	       !text_is(entry, "service", program_invocation_short_name);
}

static void sift_variable(struct sifter *sifter, const struct table *table, const char *entry,
			  size_t prefix)
{
	AUTO_FREE char *name = format("%.*s", (int)strcspn(entry, "="), entry);
	json_auto_t *value = NULL;
	json_auto_t *kept = NULL;

	if (!entry[strlen(name)] || !is_fit_for_key(name) || is_given_by_profile(sifter, name))
		return;
	value = json_string_nocheck(entry + strlen(name) + 1);
	kept = sift_value(sifter, table, (struct name){ name, name + prefix, .is_variable = true },
			  value);
	if (kept)
		service_give_variable(sifter->service, name, json_string_value(kept));
}

void sift_variables(struct sifter *sifter, const struct table *table, const char *prefixes)
{
	json_auto_t *words = words_of(prefixes);
	json_t *prefix;

	FOR_EACH (prefix, words)
		for (char **entry = environ; *entry; entry++)
			if (strncmp(*entry, json_string_value(prefix),
				    json_string_length(prefix)) == 0)
				sift_variable(sifter, table, *entry, json_string_length(prefix));
}
