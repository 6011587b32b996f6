/* The bodies of podman's own API. */
#include <stdlib.h>
#include <string.h>

#include "executor/helpers/containers/filter.h"

static bool check_options(struct judgement *judgement, json_t *mount, const char *key)
{
	json_t *options = json_object_get(mount, key), *option;
	size_t i;

	json_array_foreach (options, i, option)
		if (!judge_bind_option(judgement,
				       json_is_string(option) ? json_string_value(option) : "?"))
			return false;
	return json_is_array(options) || refuse_key(judgement, key, NULL);
}

static bool finish_mount(struct judgement *judgement, json_t *mount)
{
	const char *type = text_of(mount, "type");
	AUTO_FREE char *real = NULL;

	if (!has_word("bind tmpfs", type))
		return refuse_key(judgement, "type", type);
	/* With the option "bind", a mount of any type is a bind of its source. */
	real = strcmp(type, "bind") == 0 ? bind_source(judgement, text_of(mount, "source"))
					 : format("tmpfs");
	if (real)
		set_member(mount, "source", json_string(real));
	return real;
}

static const struct shape mount = {
	.plain = "type source destination",
	.rules = RULES({ "options", .check = check_options }),
	.finish = finish_mount,
};

static bool finish_named_volume(struct judgement *judgement, json_t *volume)
{
	return !*text_of(volume, "Name") || judge_volume_name(judgement, text_of(volume, "Name"));
}

static const struct shape named_volume = {
	.plain = "Name Dest IsAnonymous",
	.rules = RULES({ "Options", .check = check_options }),
	.finish = finish_named_volume,
};

/* podman's client writes "tcp" as nothing, and no range as 0 or 1. */
static bool finish_port(struct judgement *judgement, json_t *port)
{
	json_int_t outer = number(port, "host_port"), inner = number(port, "container_port");
	const char *protocol = *text_of(port, "protocol") ? text_of(port, "protocol") : "tcp";
	json_int_t i = 0;

	do {
		if (!ports_add(judgement, text_of(port, "host_ip"), outer ? outer + i : 0,
			       inner + i, protocol))
			return false;
	} while (++i < number(port, "range"));
	return true;
}

static const struct shape port = {
	.plain = "host_ip host_port container_port range protocol",
	.finish = finish_port,
};

static bool finish_endpoint(struct judgement *judgement, json_t *settings)
{
	return names_add_all(judgement, json_object_get(settings, "aliases"));
}

static const struct shape endpoint = { .plain = "aliases", .finish = finish_endpoint };

static bool finish_connect(struct judgement *judgement, json_t *request)
{
	ask_about(judgement, ABOUT_CONTAINER, text_of(request, "container"));
	ask_to_join(judgement, judgement->name, member(request, "aliases"));
	return finish_endpoint(judgement, request);
}

const struct shape libpod_network_connect = { .plain = "container aliases",
					      .finish = finish_connect };

static bool check_networks(struct judgement *judgement, json_t *container, const char *key)
{
	const char *network;
	json_t *settings;

	json_object_foreach (json_object_get(container, key), network, settings) {
		if (!judge_object(judgement, &endpoint, settings))
			return false;
		if (strcmp(network, "default") != 0)
			ask_to_join(judgement, network, member(settings, "aliases"));
	}
	return true;
}

static bool give_names(struct judgement *judgement, json_t *container)
{
	if (!names_add(judgement, text_of(container, "name")) ||
	    !names_add(judgement, text_of(container, "hostname")) ||
	    !names_add_hosts(judgement, json_object_get(container, "hostadd")))
		return false;
	set_member(judgement->record, "shares_names", json_true());
	json_object_del(container, "hostadd");
	if (!json_is_array(json_object_get(container, "mounts")))
		set_member(container, "mounts", json_array());
	return json_array_append_new(json_object_get(container, "mounts"),
				     json_pack("{ss ss ss s[s]}", "type", "bind", "source",
					       judgement->filter->hosts_path, "destination",
					       "/etc/hosts", "options", "ro")) == 0;
}

static bool settle_network(struct judgement *judgement, json_t *container)
{
	json_t *networks = json_object_get(container, "Networks");
	bool named = json_object_size(networks) > (json_object_get(networks, "default") ? 1 : 0);
	const char *mode = text_of(json_object_get(container, "netns"), "nsmode");

	json_object_del(container, "Networks");
	if (strcmp(mode, "none") == 0)
		return true;
	if (!named && strcmp(mode, "host") != 0)
		join_default_network(judgement);
	set_member(container, "netns", json_pack("{ss}", "nsmode", "host"));
	if (named)
		return give_names(judgement, container);
	if (!flag(container, "use_image_hosts"))
		complete_own_hosts(container, "hostadd", text_of(container, "hostname"));
	return true;
}

/* "expose" is {"80": "tcp"}. */
static bool publish_all(struct judgement *judgement, json_t *container)
{
	bool asked = flag(container, "publish_image_ports");
	json_auto_t *exposed = json_object();
	json_t *protocol;
	const char *inner;

	json_object_del(container, "publish_image_ports");
	if (!asked)
		return true;
	json_object_foreach (member(container, "expose"), inner, protocol) {
		AUTO_FREE char *key =
			format("%s/%s", inner, text_of(member(container, "expose"), inner));

		set_add(exposed, key);
	}
	ask_about(judgement, ABOUT_IMAGE, text_of(container, "image"));
	return ports_add_exposed(judgement, exposed);
}

static bool finish_container(struct judgement *judgement, json_t *container)
{
	complete_limits(judgement, json_object_get(container, "r_limits"));
	set_member(judgement->record, "has_stop_timeout", json_true());
	return settle_network(judgement, container) && publish_all(judgement, container);
}

static const struct shape private_namespace = {
	.rules = RULES({ "nsmode", .only = "default private shareable" }),
};

static const struct shape network_namespace = {
	.rules = RULES({ "nsmode", .only = "default bridge host none" }),
};

static const struct shape id_mappings = {
	.rules = RULES({ "HostUIDMapping HostGIDMapping", .dropped = true }),
};

static const struct shape annotations = {
	.plain = "io.kubernetes.cri-o.TTY",
	.rules = RULES(
		{ "io.podman.annotations.cid-file io.podman.annotations.label", .dropped = true }),
};

static const struct shape log_settings = {
	.rules =
		RULES({ "driver", .only = "json-file k8s-file none" }, { "size", .dropped = true }),
};

const struct shape libpod_container = {
	.plain =
		"name image raw_image_name image_arch image_os image_variant command entrypoint env "
		"unsetenv unsetenvall envmerge labels terminal stdin stop_signal stop_timeout "
		"timeout restart_policy restart_tries hostname remove volatile init user groups "
		"work_dir create_working_dir umask manage_password image_volume_mode volumes_from "
		"shm_size cap_drop no_new_privileges read_only_filesystem read_write_tmpfs expose "
		"dns_server dns_search dns_option hostadd use_image_hosts use_image_resolve_conf "
		"containerCreateCommand publish_image_ports oom_score_adj",
	.rules = RULES(
		{ "mounts", .shape = &mount }, { "volumes", .shape = &named_volume },
		{ "portmappings", .shape = &port, .dropped = true },
		{ "Networks", .check = check_networks }, { "netns", .shape = &network_namespace },
		{ "pidns utsns ipcns cgroupns", .shape = &private_namespace, .dropped = true },
		{ "selinux_opts", .each = "disable", .dropped = true },
		{ "idmappings", .shape = &id_mappings, .dropped = true },
		{ "annotations", .shape = &annotations },
		{ "log_configuration", .shape = &log_settings },
		{ "r_limits", .shape = &(const struct shape){ .plain = "type soft hard" } },
		{ "cap_add", .check = check_capabilities },
		{ "resource_limits", .check = discard_limit },
		{ "healthconfig", .check = check_health }, { "seccomp_policy", .only = "default" },
		{ "systemd", .only = "true false", .dropped = true },
		/* The client's own defaults, which say nothing about this engine. */
		{ "httpproxy sdnotifyMode cgroups_mode healthLogDestination healthMaxLogCount "
		  "healthMaxLogSize",
		  .dropped = true }),
	.finish = finish_container,
};

const struct shape libpod_volume = {
	.plain = "Name Label Labels IgnoreIfExists",
	.finish = note_volume,
	.rules = RULES({ "Driver", .only = "local" }),
};

const struct shape libpod_network = {
	.plain = "name labels",
	.rules = RULES({ "driver", .only = "bridge" }, { "dns_enabled created", .dropped = true }),
};

/* Two parameters of a build are JSON. Their defaults are dropped, and all else is refused. */
static bool drop_default(struct judgement *judgement, json_t *query, const char *key,
			 const struct shape *usual)
{
	json_auto_t *value = json_loads(text_of(query, key), JSON_REJECT_DUPLICATES, NULL);
	json_t *element;
	size_t i;

	json_array_foreach (value, i, element)
		if (!judge_object(judgement, usual, element))
			return refuse_key(judgement, key, NULL);
	if (!json_is_array(value) && !judge_object(judgement, usual, value))
		return refuse_key(judgement, key, NULL);
	return json_object_del(query, key) == 0;
}

static bool finish_build_namespace(struct judgement *judgement, json_t *option)
{
	return json_is_true(json_object_get(option, "Host")) ==
		       has_word("user network", text_of(option, "Name")) ||
	       refuse_key(judgement, "nsoptions", NULL);
}

bool libpod_check_build_namespaces(struct judgement *judgement, json_t *query, const char *key)
{
	static const struct shape usual = { .plain = "Name Host",
					    .finish = finish_build_namespace };

	return drop_default(judgement, query, key, &usual);
}

bool libpod_check_build_ids(struct judgement *judgement, json_t *query, const char *key)
{
	static const struct shape usual = { .plain = "HostUIDMapping HostGIDMapping" };

	return drop_default(judgement, query, key, &usual);
}
