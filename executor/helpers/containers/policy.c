/* Carries the host's rules on images over to an engine that cannot see the host's files. */
#include <errno.h>
#include <fcntl.h>
#include <regex.h>
#include <sodium.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "executor/helpers/containers/filter.h"
#include "executor/lib/host/hostfile.h"
#include "executor/lib/plan/variables.h"
#include "executor/lib/util/entries.h"

#define MAX_FILE_BYTES ((size_t)1 << 20)
#define CURE "correct it, or run without containers"

/* Each member of a policy that names files, and the one that holds their content instead. */
static const struct {
	const char *path, *data;
} key_files[] = {
	{ "keyPath", "keyData" },
	{ "keyPaths", "keyDatas" },
	{ "caPath", "caData" },
	{ "rekorPublicKeyPath", "rekorPublicKeyData" },
	{ "rekorPublicKeyPaths", "rekorPublicKeyDatas" },
	{ "caRootsPath", "caRootsData" },
	{ "caIntermediatesPath", "caIntermediatesData" },
};

/* The sandbox is shown what is read here, so it must have chosen neither a file nor its absence. */
static bool is_absent(const char *path)
{
	if (errno == EXDEV && path_refusal_is_listed())
		die("the host's rules on images in %s cannot be trusted: %s", path, path_refusal());
	if (errno == EXDEV)
		die("the host's rules on images cannot be trusted: the sandbox can write %s; move it, "
		    "or narrow the grant",
		    path);
	if (errno != ENOENT && errno != ENOTDIR)
		die("cannot carry %s over to the container engine: %s; " CURE, path,
		    host_file_error());
	return true;
}

/* False if the file is absent. */
static bool read_host_file(const struct service *service, const char *path, struct buffer *out)
{
	AUTO_CLOSE int fd = host_file_open(service->writable, path);
	size_t length;
	AUTO_FREE char *bytes = fd < 0 ? NULL : read_all(fd, MAX_FILE_BYTES, &length);

	if (!bytes)
		return !is_absent(path);
	buffer_add(out, bytes, length);
	return true;
}

enum place { HOME_CONFIG, XDG_CONFIG, ETC, USR_SHARE, PLACE_COUNT };

/* podman has always read ~/.config, and newer ones read $XDG_CONFIG_HOME. */
static char *path_in(const struct service *service, enum place place, const char *name)
{
	const char *snugs = variable(service->variables, "config");

	if (place == HOME_CONFIG)
		return format("%s/.config/containers/%s", variable(service->variables, "home"),
			      name);
	if (place == XDG_CONFIG)
		return format("%.*s/containers/%s", (int)(strrchr(snugs, '/') - snugs), snugs,
			      name);
	return format("%s/containers/%s", place == ETC ? "/etc" : "/usr/share", name);
}

/* The user's file replaces the system's, as it does for podman. PLACE_COUNT if there is none. */
static enum place read_setting(const struct service *service, const char *name, struct buffer *out)
{
	for (enum place place = 0; place < PLACE_COUNT; place++) {
		AUTO_FREE char *path = path_in(service, place, name);

		if (read_host_file(service, path, out))
			return place;
	}
	return PLACE_COUNT;
}

static void read_key(const struct service *service, const json_t *name, struct buffer *out)
{
	const char *path = json_string_value(name);

	if (!path || path[0] != '/' || !read_host_file(service, path, out))
		die("the host's signature policy names the key %s, which is missing or is no absolute "
		    "path; " CURE,
		    path ? path : "?");
}

static json_t *take_base64(struct buffer *bytes)
{
	size_t size = sodium_base64_ENCODED_LEN(bytes->length, sodium_base64_VARIANT_ORIGINAL);
	AUTO_FREE char *text = allocate(size, 1);

	if (bytes->overflowed)
		die("the host's rules on images are over 4 MiB; " CURE);
	sodium_bin2base64(text, size, (const unsigned char *)buffer_text(bytes), bytes->length,
			  sodium_base64_VARIANT_ORIGINAL);
	buffer_clear(bytes);
	return json_string(text);
}

static void embed(const struct service *service, json_t *rule, const char *from, const char *to)
{
	/* GPG has no list of keyrings, and reads one after another instead. */
	bool joined = strcmp(text_of(rule, "type"), "signedBy") == 0;
	json_t *paths = json_object_get(rule, from), *path;
	AUTO_BUFFER struct buffer keys = { 0 };
	json_auto_t *list = json_array();
	size_t i;

	if (json_object_get(rule, joined ? "keyData" : to))
		die("a rule of the host's signature policy has both %s and key data; " CURE, from);
	json_array_foreach (paths, i, path) {
		read_key(service, path, &keys);
		if (!joined && json_array_append_new(list, take_base64(&keys)) < 0)
			die("out of memory");
	}
	if (!json_is_array(paths))
		read_key(service, paths, &keys);
	set_member(rule, joined ? "keyData" : to,
		   json_array_size(list) ? json_incref(list) : take_base64(&keys));
	json_object_del(rule, from);
}

static void embed_keys(const struct service *service, json_t *value)
{
	const char *key;
	json_t *inner;
	size_t i;

	for (i = 0; i < ARRAY_LEN(key_files); i++)
		if (json_object_get(value, key_files[i].path))
			embed(service, value, key_files[i].path, key_files[i].data);
	json_array_foreach (value, i, inner)
		embed_keys(service, inner);
	json_object_foreach (value, key, inner)
		embed_keys(service, inner);
}

char *host_signature_policy(const struct service *service)
{
	AUTO_BUFFER struct buffer text = { 0 };
	enum place place = read_setting(service, "policy.json", &text);
	json_auto_t *policy = NULL;
	json_error_t error;

	if (place == PLACE_COUNT)
		die("the host has no image signature policy; install podman, which brings "
		    "/etc/containers/policy.json, or write ~/.config/containers/policy.json");
	policy = json_loadb(buffer_text(&text), text.length, JSON_REJECT_DUPLICATES, &error);
	if (!policy)
		die("the signature policy %s is not JSON (line %d: %s); " CURE,
		    path_in(service, place, "policy.json"), error.line, error.text);
	embed_keys(service, policy);
	return json_dumps(policy, JSON_INDENT(2));
}

char *host_registries(const struct service *service)
{
	AUTO_BUFFER struct buffer text = { 0 };

	read_setting(service, "registries.conf", &text);
	return format("%s", buffer_text(&text));
}

/* The address of a store of signatures may hold a password, and the engine gets no secret. */
static void refuse_logins(const char *path, const char *text)
{
	regex_t login;

	if (regcomp(&login, "^[^#]*://[^/[:space:]]*@", REG_EXTENDED | REG_NEWLINE | REG_NOSUB) !=
	    0)
		die("out of memory");
	if (regexec(&login, text, 0, NULL, 0) == 0)
		die("%s has a login in an address, which the sandbox could read; " CURE, path);
	regfree(&login);
}

/* Files are numbered, which keeps their order and keeps their names out of the engine's shell. */
static void add_drop_in(const struct service *service, const char *path, const char *directory,
			const char *ending, struct buffer *out)
{
	AUTO_BUFFER struct buffer text = { 0 };
	json_auto_t *encoded = NULL;

	if (!read_host_file(service, path, &text))
		die("cannot carry %s over to the container engine: it leads nowhere; " CURE, path);
	refuse_logins(path, buffer_text(&text));
	encoded = take_base64(&text);
	buffer_format(out, "%s/%08zu%s %s\n", directory, out->length, ending,
		      json_string_value(encoded));
}

/* False if the directory is absent. */
static bool add_drop_ins(const struct service *service, enum place place, const char *name,
			 const char *ending, struct buffer *out)
{
	AUTO_FREE char *directory = path_in(service, place, name);
	AUTO_CLOSE int fd = -1;
	json_auto_t *entries = NULL;
	AUTO_FREE const char **names = NULL;

	if (path_passes_through(service->writable, directory))
		errno = EXDEV;
	else if ((fd = open(directory, O_RDONLY | O_DIRECTORY | O_CLOEXEC)) >= 0)
		entries = directory_entries(fd);
	if (!entries)
		return !is_absent(directory);
	names = sorted_keys(entries);
	for (const char **entry = names; *entry; entry++) {
		AUTO_FREE char *path = format("%s/%s", directory, *entry);

		if (strcmp(strrchr(path, '.'), ending) == 0)
			add_drop_in(service, path, name, ending, out);
	}
	return true;
}

char *host_drop_ins(const struct service *service)
{
	AUTO_BUFFER struct buffer lines = { 0 }, unused = { 0 };
	enum place place = 0;

	while (place < PLACE_COUNT &&
	       !add_drop_ins(service, place, "registries.d", ".yaml", &lines))
		place++;
	/* A user's own registries.conf replaces the system's additions to it too. */
	if (read_setting(service, "registries.conf", &unused) >= ETC)
		add_drop_ins(service, ETC, "registries.conf.d", ".conf", &lines);
	if (!add_drop_ins(service, HOME_CONFIG, "registries.conf.d", ".conf", &lines))
		add_drop_ins(service, XDG_CONFIG, "registries.conf.d", ".conf", &lines);
	if (lines.overflowed)
		die("the host's rules on images are over 4 MiB; " CURE);
	return format("%s", buffer_text(&lines));
}
