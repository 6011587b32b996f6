/* Takes the plan's secrets, before the sandbox starts. */
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>

#include "executor/helpers/gateway/sender/sender.h"
#include "executor/lib/host/hostprog.h"
#include "executor/lib/host/stores.h"
#include "executor/lib/plan/variables.h"
#include "executor/lib/util/json.h"

/* A name goes into packets, beside a request. */
#define MAX_NAME_BYTES 255

static bool is_absent_or_strings(const json_t *list)
{
	json_t *item;

	FOR_EACH (item, list)
		if (!json_is_string(item))
			return false;
	return !list || json_is_array(list);
}

static bool is_sound_account(json_t *account)
{
	const char *string;
	json_t *repositories = NULL;
	int push;

	return json_unpack(account, "{ss s?s s?o s?b !}", "host", &string, "user", &string, "repos",
			   &repositories, "push", &push) == 0 &&
	       is_absent_or_strings(repositories);
}

static void check_entry(json_t *entry)
{
	const char *name, *placeholder, *variable = NULL, *file = NULL, *string;
	json_t *hosts, *headers = NULL, *command = NULL, *gh = NULL, *requests = NULL, *from;
	json_int_t refresh = 1;
	int optional;

	if (json_unpack(entry, "{ss ss so s?o s?s s?s s?o s?o s?s s?b s?o s?I s?s s?o !}", "name",
			&name, "placeholder", &placeholder, "hosts", &hosts, "headers", &headers,
			"from_env", &variable, "from_file", &file, "from_command", &command,
			"from_gh", &gh, "json_key", &string, "optional", &optional, "requests",
			&requests, "refresh", &refresh, "ca_file", &string, "from", &from) < 0 ||
	    !*placeholder || !!variable + !!file + !!command + !!gh != 1 ||
	    !is_absent_or_strings(headers) || !is_absent_or_strings(requests) ||
	    (gh && !is_sound_account(gh)) || refresh < 1 || refresh > MAX_REFRESH_SECONDS)
		die(BAD_CONFIG);
	if (strlen(name) > MAX_NAME_BYTES)
		die("a secret's name is over the limit of %d characters; shorten it",
		    MAX_NAME_BYTES);
}

static void load_rules(struct secret *secret)
{
	json_t *texts = secret_requests(secret->entry), *rule;

	if (!texts)
		return;
	secret->rules = allocate(json_array_size(texts) + 1, sizeof(*secret->rules));
	FOR_EACH (rule, texts)
		if (request_rule_parse(json_string_value(rule),
				       &secret->rules[secret->rule_count++]))
			die(BAD_CONFIG);
}

static void load_authorities(const struct service *service, struct secret *secret)
{
	AUTO_FREE char *path = expand(service->variables, text(secret->entry, "ca_file"));
	AUTO_FREE char *fault = NULL;

	secret->authorities = json_object();
	fault = certificates_read_file(service, path, secret->authorities);
	if (fault)
		die("cannot use %s, the ca_file of %s: %s", path, secret->name, fault);
}

/* A command that lacks such a variable succeeds all the same, with the user's usual account. */
static void announce_other_account(const struct service *service, const json_t *entry)
{
	bool is_gh = member(entry, "from_gh");
	json_auto_t *withheld =
		is_gh || member(entry, "from_command") ? host_variables_withheld() : NULL;
	AUTO_FREE char *usual = expand(service->variables, "{home}/.config");
	json_t *each;

	FOR_EACH (each, withheld) {
		const char *name = json_string_value(each), *value = getenv(name);
		bool is_read = is_gh ? strcmp(name, "GH_CONFIG_DIR") == 0 ||
					       strcmp(name, "XDG_CONFIG_HOME") == 0
				     : moves_secret_store(name);

		if (is_read && value && strcmp(value, usual) != 0)
			warning("the secret %s was fetched without your %s, which leads to a place that a "
				"sandbox could write, so it may be another account's; move that place, or unset the variable",
				text(entry, "name"), name);
	}
}

static void load(struct service *service, json_t *entry, json_t *all_hosts)
{
	struct secret *secret = &secrets.items[secrets.count];
	struct fetched fetched;
	json_t *host;

	/* An optional secret that was absent may have had this place. */
	*secret = (struct secret){ .name = text(entry, "name"),
				   .placeholder = text(entry, "placeholder"),
				   .headers = member(entry, "headers"),
				   .entry = entry };
	renewal_prepare(secret, service->variables);
	fetched = source_fetch(entry, service->variables);
	if (!fetched.text && (fetched.is_fault || !flag(entry, "optional")))
		die("cannot get the secret %s: %s", secret->name, fetched.absence);
	free(fetched.absence);
	if (!fetched.text)
		return;
	announce_other_account(service, entry);
	secret->value = fetched.text;
	FOR_EACH (host, member(entry, "hosts"))
		host_list_add_json(&secret->hosts, host);
	json_array_extend(all_hosts, member(entry, "hosts"));
	load_rules(secret);
	if (text(entry, "ca_file"))
		load_authorities(service, secret);
	service_give_variable(service, secret->name, secret->placeholder);
	secrets.count++;
}

static bool share_host(const struct secret *one, const struct secret *other)
{
	FOR_ITEMS (host, one->hosts.hosts, one->hosts.count)
		if (host_list_has(&other->hosts, host, hosts_overlap))
			return true;
	return false;
}

/* A server is verified once, before it is known which secrets a connection will carry. */
static void check_pair(const struct secret *one, const struct secret *other)
{
	const json_t *file = member(one->entry, "ca_file"),
		     *other_file = member(other->entry, "ca_file");

	if (strcmp(one->name, other->name) == 0 ||
	    ((file || other_file) && !json_equal(file, other_file) && share_host(one, other)))
		die(BAD_CONFIG);
}

json_t *secrets_load(struct service *service, json_t *entries)
{
	json_t *hosts = json_array(), *entry;

	if (!json_is_array(entries))
		die(BAD_CONFIG);
	prctl(PR_SET_DUMPABLE, 0, 0, 0, 0);
	secrets.items = allocate(json_array_size(entries), sizeof(*secrets.items));
	FOR_EACH (entry, entries)
		check_entry(entry);
	/* Asking gh clears variables that another secret may come from, so it goes last. */
	FOR_EACH (entry, entries)
		if (!member(entry, "from_gh"))
			load(service, entry, hosts);
	FOR_EACH (entry, entries)
		if (member(entry, "from_gh"))
			load(service, entry, hosts);
	for (size_t i = 0; i < secrets.count; i++)
		for (size_t j = 0; j < i; j++)
			check_pair(&secrets.items[i], &secrets.items[j]);
	return hosts;
}
