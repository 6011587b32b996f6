/* Compares an object with its shape. The engine folds the case of keys, so only exact ones pass. */
#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "executor/helpers/containers/filter.h"

static const struct reason {
	const char *keys, *why;
} reasons[] = {
	{ "Privileged privileged", "a privileged container has more than the sandbox does" },
	{ "CapAdd cap_add addcaps", "a container gets no added capabilities" },
	{ "Devices DeviceRequests DeviceCgroupRules devices device_cgroup_rule devices_from "
	  "host_device_list",
	  "a container gets no devices" },
	{ "SecurityOpt MaskedPaths ReadonlyPaths Sysctls Runtime Annotations selinux_opts mask "
	  "apparmor_profile seccomp_profile_path seccomp_policy unmask procfs_opts sysctl "
	  "oci_runtime annotations securityopt seccomp apparmor labelopts isolation Isolation",
	  "security options are snug's to set" },
	{ "NetworkMode PidMode IpcMode UTSMode UsernsMode CgroupnsMode Cgroup nsmode value pod "
	  "UIDMap GIDMap AutoUserNs",
	  "a container has namespaces of its own, and the sandbox's network or none" },
	{ "networkmode nsoptions idmappingoptions",
	  "a build has namespaces of its own, and the sandbox's network" },
	{ "KernelMemory CgroupParent BlkioDeviceReadBps BlkioDeviceWriteBps StorageOpt cgroup_parent "
	  "memory memswap cpushares cpuquota cpuperiod cpusetcpus cpusetmems cgroupparent",
	  "the engine has no cgroups, so a resource limit would be ignored" },
	{ "IPAMConfig IPAddress MacAddress Internal internal static_ips static_mac subnets",
	  "containers share the sandbox's network, so it would be ignored" },
	{ "DriverOpts DriverConfig Driver driver Options",
	  "drivers and their options could reach the engine's own directories" },
	{ "version", "there is no BuildKit here; set DOCKER_BUILDKIT=0" },
};

bool refuse(struct judgement *judgement, const char *fmt, ...)
{
	va_list args;

	va_start(args, fmt);
	vsnprintf(judgement->refusal, sizeof(judgement->refusal), fmt, args);
	va_end(args);
	return false;
}

bool refuse_key(struct judgement *judgement, const char *key, const char *value)
{
	const char *why = "it is not among the options that snug passes to the engine";

	for (size_t i = 0; i < ARRAY_LEN(reasons); i++)
		if (has_word(reasons[i].keys, strstr(key, ".annotations.") ? "annotations" : key))
			why = reasons[i].why;
	return refuse(judgement, "%.80s%s%.80s is refused: %s; leave it out", key, value ? "=" : "",
		      value ? value : "", why);
}

bool has_word(const char *words, const char *word)
{
	while (words && *words) {
		size_t length = strcspn(words, " ");

		if (strlen(word) == length && memcmp(words, word, length) == 0)
			return true;
		words += length + (words[length] == ' ');
	}
	return false;
}

static bool all_members(json_t *value, bool (*test)(json_t *member))
{
	const char *key;
	json_t *member;
	size_t i;

	json_array_foreach (value, i, member)
		if (!test(member))
			return false;
	json_object_foreach (value, key, member)
		if (!test(member))
			return false;
	return true;
}

bool is_empty(json_t *value)
{
	return !json_is_true(value) && json_number_value(value) == 0 &&
	       json_string_length(value) == 0 && all_members(value, is_empty);
}

/* Docker writes a set as a map of empty objects. */
static bool is_scalar(json_t *value)
{
	return json_array_size(value) == 0 && json_object_size(value) == 0;
}

const char *text_of(const json_t *object, const char *key)
{
	const char *text = json_string_value(json_object_get(object, key));

	return text ? text : "";
}

void set_member(json_t *object, const char *key, json_t *value)
{
	if (json_object_set_new(object, key, value) < 0)
		die("out of memory");
}

static bool judge_choice(struct judgement *judgement, const struct rule *rule, json_t *object,
			 const char *key)
{
	json_t *value = json_object_get(object, key);
	AUTO_FREE char *written = json_dumps(value, JSON_ENCODE_ANY | JSON_COMPACT);
	const char *text = json_is_string(value) ? json_string_value(value) : written;

	return (text && has_word(rule->only, text)) || refuse_key(judgement, key, text);
}

static bool judge_each(struct judgement *judgement, const char *words, json_t *array,
		       const char *key)
{
	json_t *element;

	FOR_EACH (element, array)
		if (!json_is_string(element) || !has_word(words, json_string_value(element)))
			return refuse_key(judgement, key, json_string_value(element));
	return json_is_array(array) || refuse_key(judgement, key, NULL);
}

/* Each container has these unless it drops them, so to add one back widens nothing. */
bool check_capabilities(struct judgement *judgement, json_t *settings, const char *key)
{
	json_t *added = member(settings, key), *capability;

	FOR_EACH (capability, added) {
		AUTO_FREE char *name = format(
			"%s", json_is_string(capability) ? json_string_value(capability) : "");

		for (char *c = name; *c; c++)
			*c = (char)toupper((unsigned char)*c);
		if (!has_word(
			    "CHOWN DAC_OVERRIDE FOWNER FSETID KILL NET_BIND_SERVICE SETFCAP SETGID "
			    "SETPCAP SETUID SYS_CHROOT",
			    name + (strncmp(name, "CAP_", 4) == 0 ? 4 : 0)))
			return refuse_key(judgement, key, name);
	}
	return json_is_array(added) || refuse_key(judgement, key, NULL);
}

static bool judge_nested(struct judgement *judgement, const struct shape *shape, json_t *value)
{
	json_t *element;
	size_t i;

	json_array_foreach (value, i, element)
		if (!judge_object(judgement, shape, element))
			return false;
	return json_is_array(value) || judge_object(judgement, shape, value);
}

const struct rule *find_rule(const struct shape *shape, const char *key)
{
	static const struct rule none = { 0 };

	for (const struct rule *rule = shape->rules; rule && rule->keys; rule++)
		if (has_word(rule->keys, key))
			return rule;
	return &none;
}

bool shape_has(const struct shape *shape, const char *key)
{
	return shape && (has_word(shape->plain, key) || find_rule(shape, key)->keys);
}

static bool judge_member(struct judgement *judgement, const struct shape *shape, json_t *object,
			 const char *key)
{
	json_t *value = json_object_get(object, key);
	const struct rule *rule = find_rule(shape, key);

	if (has_word(shape->plain, key))
		return all_members(value, is_scalar) ||
		       refuse(judgement, "%s has a value of the wrong type", key);
	/* A check decides for itself what empty means, however deep it stands. */
	if (rule->check && !json_is_null(value))
		return rule->check(judgement, object, key);
	if (is_empty(value) && !(rule->shape && json_is_object(value)))
		return json_object_del(object, key) == 0;
	if (!rule->keys)
		return refuse_key(judgement, key, NULL);
	if (rule->only && !judge_choice(judgement, rule, object, key))
		return false;
	if (rule->each && !judge_each(judgement, rule->each, value, key))
		return false;
	if (rule->shape && !judge_nested(judgement, rule->shape, value))
		return false;
	return !rule->dropped || json_object_del(object, key) == 0;
}

bool judge_object(struct judgement *judgement, const struct shape *shape, json_t *object)
{
	const char *key;
	json_t *value;
	void *next;

	if (!json_is_object(object))
		return refuse(judgement, "the request has another value where an object belongs");
	json_object_foreach_safe (object, next, key, value)
		if (!judge_member(judgement, shape, object, key))
			return false;
	return !shape->finish || shape->finish(judgement, object);
}
