/* The bodies of docker's API. podman turns many of their values into command-line syntax. */
#include <stdlib.h>
#include <string.h>

#include "executor/helpers/containers/filter.h"

/* A mount becomes "type=...,source=...,target=...", which is then read as CSV. */
#define CSV_SYNTAX ",\"\r\n"

static bool lacks(struct judgement *judgement, const char *path, const char *syntax)
{
	const char *found = strpbrk(path, syntax);

	return !found || refuse(judgement,
				"the path %.300s is refused: the engine would read its '%c' as "
				"syntax; rename it, or use the other of -v and --mount",
				path, *found);
}

static bool is_named_network(const char *mode)
{
	return *mode && !has_word("default bridge host none", mode);
}

/* "SOURCE:DESTINATION[:OPTIONS]", or a destination alone. */
static bool judge_bind(struct judgement *judgement, json_t *bind)
{
	AUTO_FREE char *copy = format("%s", json_is_string(bind) ? json_string_value(bind) : "");
	AUTO_FREE char *real = NULL, *rewritten = NULL;
	char *rest = copy, *source = strsep(&rest, ":"), *destination = strsep(&rest, ":");

	if (!destination)
		return source[0] == '/' || refuse(judgement, "a bind has no destination");
	for (const char *option; (option = strsep(&rest, ","));)
		if (!judge_bind_option(judgement, option))
			return false;
	if (source[0] != '/')
		return judge_volume_name(judgement, source);
	real = bind_source(judgement, source);
	if (!real || !lacks(judgement, real, ":"))
		return false;
	rewritten = format("%s%s", real, json_string_value(bind) + strlen(source));
	return json_string_set(bind, rewritten) == 0;
}

static bool check_binds(struct judgement *judgement, json_t *host, const char *key)
{
	json_t *binds = json_object_get(host, key), *bind;
	size_t i;

	json_array_foreach (binds, i, bind)
		if (!judge_bind(judgement, bind))
			return false;
	return json_is_array(binds) || refuse_key(judgement, key, NULL);
}

/* podman takes each key for a -v, so one with a colon would be a bind. */
static bool check_anonymous_volumes(struct judgement *judgement, json_t *container, const char *key)
{
	json_t *volumes = json_object_get(container, key), *unused;
	const char *path;

	json_object_foreach (volumes, path, unused)
		if (!lacks(judgement, path, ":"))
			return false;
	return is_empty(volumes) || refuse_key(judgement, key, NULL);
}

static bool finish_mount(struct judgement *judgement, json_t *mount)
{
	const char *type = text_of(mount, "Type"), *source = text_of(mount, "Source");
	AUTO_FREE char *real = NULL;

	if (!lacks(judgement, text_of(mount, "Target"), CSV_SYNTAX))
		return false;
	if (has_word("volume tmpfs", type))
		return !*source || judge_volume_name(judgement, source);
	if (strcmp(type, "bind") != 0)
		return refuse_key(judgement, "Type", type);
	real = bind_source(judgement, source);
	if (!real || !lacks(judgement, real, CSV_SYNTAX))
		return false;
	set_member(mount, "Source", json_string(real));
	return true;
}

static const struct shape bind_options = {
	.plain = "CreateMountpoint",
	.rules = RULES({ "Propagation", .only = "private rprivate" }),
};

static const struct shape mount = {
	.plain = "Type Source Target ReadOnly",
	.rules = RULES(
		{ "Consistency", .dropped = true }, { "BindOptions", .shape = &bind_options },
		{ "VolumeOptions", .shape = &(const struct shape){ .plain = "NoCopy" } },
		{ "TmpfsOptions", .shape = &(const struct shape){ .plain = "SizeBytes Mode" } }),
	.finish = finish_mount,
};

/* {"80/tcp": [{"HostIp": "", "HostPort": "80"}]}. Of a range to choose from, the first is taken. */
static bool check_ports(struct judgement *judgement, json_t *host, const char *key)
{
	json_t *bindings, *binding;
	const char *port;

	json_object_foreach (json_object_get(host, key), port, bindings)
		FOR_EACH (binding, bindings)
			if (!ports_add_named(judgement, text_of(binding, "HostIp"),
					     strtol(text_of(binding, "HostPort"), NULL, 10), port))
				return false;
	return json_object_del(host, key) == 0;
}

static bool check_links(struct judgement *judgement, json_t *host, const char *key)
{
	if (!is_empty(json_object_get(host, key)) &&
	    !is_named_network(text_of(host, "NetworkMode")))
		return refuse(judgement,
			      "a link needs a named network; make one, or use localhost");
	return names_add_links(judgement, json_object_get(host, key)) &&
	       json_object_del(host, key) == 0;
}

/* An empty list is how `systempaths=unconfined` arrives. */
static bool check_absent(struct judgement *judgement, json_t *host, const char *key)
{
	(void)host;
	return refuse_key(judgement, key, NULL);
}

/* These only say how much of a log to keep. All of it is kept. */
static const struct shape log_options = {
	.rules = RULES({ "max-size max-file compress", .dropped = true }),
};

static bool finish_log(struct judgement *judgement, json_t *log)
{
	(void)judgement;
	if (text_is(log, "Type", "local"))
		set_member(log, "Type", json_string("json-file"));
	return true;
}

static const struct shape log_settings = {
	.rules = RULES({ "Type", .only = "json-file k8s-file local none" },
		       { "Config", .shape = &log_options, .dropped = true }),
	.finish = finish_log,
};

static const struct shape host_settings = {
	.plain = "NetworkMode AutoRemove ConsoleSize CapDrop Dns DnsOptions DnsSearch ExtraHosts "
		 "GroupAdd Init ReadonlyRootfs ShmSize Tmpfs VolumesFrom PublishAllPorts "
		 /* The kernel lets a container only raise it. */
		 "OomScoreAdj",
	.rules = RULES({ "Binds", .check = check_binds }, { "Mounts", .shape = &mount },
		       { "PortBindings", .check = check_ports },
		       { "CapAdd", .check = check_capabilities },
		       { "MaskedPaths ReadonlyPaths", .check = check_absent },
		       { "RestartPolicy",
			 .shape = &(const struct shape){ .plain = "Name MaximumRetryCount" } },
		       { "Ulimits", .shape = &(const struct shape){ .plain = "Name Soft Hard" } },
		       { "LogConfig", .shape = &log_settings },
		       { "CgroupnsMode", .only = "private", .dropped = true },
		       /* Either is a namespace of its own, and no other container may join it. */
		       { "IpcMode", .only = "private shareable", .dropped = true },
		       { "Memory MemoryReservation MemorySwap MemorySwappiness NanoCpus CpuShares "
			 "CpuPeriod CpuQuota CpusetCpus CpusetMems PidsLimit BlkioWeight "
			 "OomKillDisable",
			 .check = discard_limit },
		       /* These hold already. */
		       { "SecurityOpt",
			 .each = "no-new-privileges no-new-privileges:true no-new-privileges=true "
				 "label:disable label=disable",
			 .dropped = true },
		       { "Links", .check = check_links }, { "ContainerIDFile", .dropped = true }),
};

static bool finish_endpoint(struct judgement *judgement, json_t *settings)
{
	return names_add_all(judgement, json_object_get(settings, "Aliases")) &&
	       names_add_links(judgement, json_object_get(settings, "Links"));
}

static const struct shape endpoint = { .plain = "Aliases Links", .finish = finish_endpoint };

static bool check_endpoints(struct judgement *judgement, json_t *networking, const char *key)
{
	const char *network;
	json_t *settings;

	json_object_foreach (json_object_get(networking, key), network, settings) {
		if (!json_is_null(settings) && !judge_object(judgement, &endpoint, settings))
			return false;
		if (is_named_network(network))
			ask_to_join(judgement, network, member(settings, "Aliases"));
	}
	return true;
}

static bool give_names(struct judgement *judgement, json_t *container, json_t *host)
{
	AUTO_FREE char *bind = format("%s:/etc/hosts:ro", judgement->filter->hosts_path);

	if (!names_add(judgement, judgement->name) ||
	    !names_add(judgement, text_of(container, "Hostname")) ||
	    !names_add_hosts(judgement, json_object_get(host, "ExtraHosts")))
		return false;
	set_member(judgement->record, "shares_names", json_true());
	json_object_del(host, "ExtraHosts");
	if (!json_object_get(host, "Binds"))
		set_member(host, "Binds", json_array());
	return json_array_append_new(json_object_get(host, "Binds"), json_string(bind)) == 0;
}

static bool is_asked_about(const struct judgement *judgement, const char *network)
{
	json_t *question;

	FOR_EACH (question, judgement->questions)
		if (number(question, "topic") == ABOUT_NETWORK &&
		    text_is(question, "name", network))
			return true;
	return false;
}

/* Testcontainers makes a container on the default network, and then connects it to its own. */
static bool needs_names(const json_t *container, const char *mode)
{
	return is_named_network(mode) ||
	       (!*mode && text_is(member(container, "Labels"), "org.testcontainers", "true"));
}

/* The engine's "host" is the sandbox's network. podman would build a bridge for any other. */
static bool settle_network(struct judgement *judgement, json_t *container, json_t *host)
{
	AUTO_FREE char *mode = format("%s", text_of(host, "NetworkMode"));

	if (strchr(mode, ':') || has_word("private slirp4netns pasta", mode))
		return refuse_key(judgement, "NetworkMode", mode);
	if (strcmp(mode, "none") != 0)
		set_member(host, "NetworkMode", json_string("host"));
	if (is_named_network(mode) && !is_asked_about(judgement, mode))
		ask_to_join(judgement, mode, NULL);
	if (!is_named_network(mode) && !has_word("host none", mode))
		join_default_network(judgement);
	if (needs_names(container, mode))
		return give_names(judgement, container, host);
	complete_own_hosts(host, "ExtraHosts", text_of(container, "Hostname"));
	return true;
}

static bool publish_all(struct judgement *judgement, json_t *container, json_t *host)
{
	bool asked = flag(host, "PublishAllPorts");

	json_object_del(host, "PublishAllPorts");
	if (!asked)
		return true;
	ask_about(judgement, ABOUT_IMAGE, text_of(container, "Image"));
	return ports_add_exposed(judgement, member(container, "ExposedPorts"));
}

static bool finish_container(struct judgement *judgement, json_t *container)
{
	json_t *host;

	if (!json_object_get(container, "HostConfig"))
		set_member(container, "HostConfig", json_object());
	host = json_object_get(container, "HostConfig");
	if (!json_is_object(host))
		return refuse_key(judgement, "HostConfig", NULL);
	complete_limits(judgement, json_object_get(host, "Ulimits"));
	if (json_is_integer(member(container, "StopTimeout")))
		set_member(judgement->record, "has_stop_timeout", json_true());
	return settle_network(judgement, container, host) &&
	       publish_all(judgement, container, host);
}

const struct shape docker_container = {
	.plain = "Image Cmd Entrypoint Env Labels Hostname Domainname User WorkingDir AttachStdin "
		 "AttachStdout AttachStderr Tty OpenStdin StdinOnce StopSignal StopTimeout "
		 "ExposedPorts",
	.rules = RULES(
		{ "HostConfig", .shape = &host_settings },
		{ "Volumes", .check = check_anonymous_volumes },
		{ "Healthcheck", .check = check_health },
		{ "NetworkingConfig",
		  .shape = &(const struct shape){ .rules = RULES({ "EndpointsConfig",
								   .check = check_endpoints }) },
		  .dropped = true }),
	.finish = finish_container,
};

const struct shape docker_exec = {
	.plain =
		"Cmd Env User WorkingDir AttachStdin AttachStdout AttachStderr Tty Detach DetachKeys "
		"ConsoleSize",
	.rules = RULES({ "Container", .dropped = true }),
};

const struct shape docker_exec_start = {
	.plain = "Detach Tty ConsoleSize h w",
	/* dockerode's notes to itself, and what a client has said when it made the exec. */
	.rules = RULES({ "hijack stdin stdout stderr stream AttachStdin AttachStdout AttachStderr",
			 .dropped = true }),
};

const struct shape docker_volume = {
	.plain = "Name Labels",
	.finish = note_volume,
	.rules = RULES({ "Driver", .only = "local" }),
};

static const struct shape addressing = { .rules = RULES({ "Driver", .only = "default" }) };

const struct shape docker_network = {
	.plain = "Name Labels CheckDuplicate Attachable",
	.rules = RULES({ "Driver", .only = "bridge" }, { "EnableIPv4", .dropped = true },
		       { "IPAM", .shape = &addressing, .dropped = true }),
};

static bool finish_connect(struct judgement *judgement, json_t *request)
{
	ask_about(judgement, ABOUT_CONTAINER, text_of(request, "Container"));
	ask_to_join(judgement, judgement->name,
		    member(member(request, "EndpointConfig"), "Aliases"));
	return true;
}

const struct shape docker_network_connect = {
	.finish = finish_connect,
	.plain = "Container",
	.rules = RULES({ "EndpointConfig", .shape = &endpoint }),
};

const struct shape docker_login = { .plain = "username password serveraddress identitytoken" };
