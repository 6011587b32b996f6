/* The variables of trust_variables: what each names on the host, and what it names inside. */
#include <stdlib.h>
#include <string.h>

#include "executor/helpers/gateway/trust/trust.h"
#include "executor/lib/util/entries.h"
#include "executor/lib/util/json.h"

static struct inside inside;
static json_t *files[TRUST_FILE_COUNT];
static json_t *values; /* what the variables that the host has set are to be inside */

/* A profile may give the variable a value of its own. */
static bool is_left_to_gateway(const char *name)
{
	const json_t *entry = inside_variable(&inside, name);

	return !entry || text_is(entry, "service", "gateway");
}

static bool is_same_inside(const struct trust_variable *variable, const char *value)
{
	AUTO_FREE char *copy = format("%s", value);

	for (char *rest = copy, *path; (path = strsep(&rest, variable->through ? ":" : ""));)
		if (*path && (path[0] != '/' || !inside_is_same(&inside, path)))
			return false;
	return true;
}

static void add_directories(const struct service *service, const char *name, const char *value,
			    struct server_trust *found)
{
	AUTO_FREE char *copy = format("%s", value);

	for (char *rest = copy, *path; (path = strsep(&rest, ":"));) {
		if (!*path)
			continue;
		certificates_merge(found->certificates,
				   certificates_in_directory(service, path, name));
		found->has_systems_directory |= is_systems_directory(path);
	}
}

/* A program trusts its directories besides its file, which is the system's unless one is named. */
static json_t *certificates_beside(const struct service *service, const char *file_variable)
{
	const char *path = host_setting(file_variable);

	return path ? certificates_in_file(service, path, file_variable)
		    : certificates_of_system(service);
}

static void copy_in(const struct service *service, const struct trust_variable *variable,
		    const char *value, struct server_trust *servers)
{
	json_auto_t *set = json_object();
	struct server_trust found = { set, false };

	if (variable->through)
		add_directories(service, variable->name, value, &found);
	else
		certificates_merge(set, certificates_in_file(service, value, variable->name));
	servers->has_systems_directory |= found.has_systems_directory;
	if (json_object_size(set) == 0)
		return;
	certificates_merge(servers->certificates, set);
	if (variable->through)
		certificates_merge(set, certificates_beside(service, variable->through));
	certificates_merge(files[variable->file], set);
	bytes_put(values, variable->through ? variable->through : variable->name,
		  json_string(trust_files[variable->file]));
}

/* Every program is pointed at the bundle, so it must lack nothing that one of them would trust. */
static void complete_for_secrets(const struct service *service, struct server_trust *servers)
{
	certificates_merge(files[TRUST_BUNDLE], files[TRUST_NAMED]);
	certificates_merge(files[TRUST_BUNDLE], certificates_of_system(service));
	/* As in OpenSSL, each of these two replaces its part of the system's store. */
	if (!host_setting("SSL_CERT_FILE"))
		certificates_merge(servers->certificates, certificates_of_system(service));
	if (!host_setting("SSL_CERT_DIR"))
		servers->has_systems_directory = true;
}

struct server_trust trust_read(const struct service *service, bool has_secrets)
{
	struct server_trust servers = { json_object(), false };
	/* The container engine reads the bundle, whatever the sandbox's variables are. */
	bool has_engine = member(service->plan, "engine");

	inside = inside_open(service->plan, service->variables);
	values = json_object();
	for (size_t i = 0; i < TRUST_FILE_COUNT; i++)
		files[i] = json_object();
	for (const struct trust_variable *each = trust_variables; each->name; each++) {
		const char *value = host_setting(each->name);
		bool must_copy = has_secrets || (has_engine && each->file == TRUST_BUNDLE);

		if (!value || (!must_copy && !is_left_to_gateway(each->name)))
			continue;
		if (!must_copy && is_same_inside(each, value))
			bytes_put(values, each->name, json_string_nocheck(value));
		else
			copy_in(service, each, value, &servers);
	}
	if (has_secrets)
		complete_for_secrets(service, &servers);
	else if (has_engine && json_object_size(files[TRUST_BUNDLE]) == 0)
		certificates_merge(files[TRUST_BUNDLE], certificates_of_system(service));
	return servers;
}

static void give_file(struct service *service, enum trust_file file, json_t *authority)
{
	json_auto_t *set = json_object();
	AUTO_FREE char *pem = NULL;

	certificates_merge(set, authority);
	certificates_merge(set, files[file]);
	pem = certificates_as_pem(set);
	/* A plan with secrets names these two files, though each secret may be absent. */
	if (*pem || (file != TRUST_NAMED && member(service->config, "secrets")))
		service_give_file(service, trust_files[file], pem);
}

static void point_every_program_at_authority(struct service *service)
{
	for (const struct trust_variable *each = trust_variables; each->name; each++)
		if (!each->through)
			service_give_variable(
				service, each->name,
				trust_files[each->file == TRUST_EXTRA ? TRUST_EXTRA
								      : TRUST_BUNDLE]);
}

void trust_give(struct service *service, json_t *authority)
{
	const char *name;
	json_t *value;

	for (enum trust_file file = 0; file < TRUST_FILE_COUNT; file++)
		give_file(service, file, authority);
	system_give_files(service, &inside, authority);
	if (authority) {
		point_every_program_at_authority(service);
		java_give_store(service, &inside, authority);
	}
	json_object_foreach (values, name, value)
		service_give_variable(service, name, json_string_value(value));
	for (const char *const *each = trust_switches; *each; each++)
		if (host_setting(*each))
			service_give_variable(service, *each, host_setting(*each));
}
