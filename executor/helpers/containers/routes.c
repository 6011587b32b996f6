/* The requests that reach the engine. */
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "executor/helpers/containers/filter.h"

#define PLAIN(words) .query.plain = (words)
/* podman's client repeats these in the query. The engine reads a login from a header only. */
#define LOGIN_KEYS "authfile username password"

/* With one of these before its name, an "image" is a path in the engine's view. */
static bool check_reference(struct judgement *judgement, json_t *query, const char *key)
{
	const char *name = text_of(query, key);
	AUTO_FREE char *transport = format("%.*s", (int)strcspn(name, ":"), name);

	if (strchr(name, ':') && has_word("dir oci oci-archive docker-archive docker-daemon sif "
					  "containers-storage tarball ostree atomic",
					  transport))
		return refuse(judgement,
			      "the transport %s: is refused: images come from a registry; use load "
			      "and save for files",
			      transport);
	return true;
}

/* podman tells one who waits for removal that the status was 0, so `run --rm` would never fail. */
static bool check_condition(struct judgement *judgement, json_t *query, const char *key)
{
	if (!judgement->libpod && strcmp(text_of(query, key), "removed") == 0)
		set_member(query, key, json_string("next-exit"));
	return true;
}

/* On a named network, a container is known by its name. */
static bool check_name(struct judgement *judgement, json_t *query, const char *key)
{
	const char *name = text_of(query, key);

	snprintf(judgement->name, sizeof(judgement->name), "%s", name + (name[0] == '/'));
	return true;
}

/* To the engine a container is on no network and has no ports, so it would find none by them. */
static bool check_filters(struct judgement *judgement, json_t *query, const char *key)
{
	json_auto_t *filters = json_loads(text_of(query, key), 0, NULL);

	return !(member(filters, "network") || member(filters, "publish")) ||
	       refuse(judgement,
		      "listing containers by network or port is refused: the engine would "
		      "find none; use a label, or `network inspect`");
}

/* The engine puts a colon between an image's name and its tag, which must not make a path. */
static bool check_tag(struct judgement *judgement, json_t *query, const char *key)
{
	return !strpbrk(text_of(query, key), "/:") ||
	       refuse_key(judgement, key, text_of(query, key));
}

static const struct shape nothing = { 0 };

/* `inspect` tries an image's name as that of each kind of object, and goes on only after a 404. */
static const struct route routes[] = {
	{ "GET HEAD", "/_ping", .flags = BOTH },
	{ "GET", "/version", .flags = BOTH },
	{ "GET", "/info", .flags = BOTH },
	{ "GET", "/events", BOTH,
	  .query = { .plain = "since filters stream",
		     .rules = RULES({ "until", .check = check_until }) } },
	{ "GET", "/system/df", BOTH, PLAIN("type") },
	{ "POST", "/system/prune", LIBPOD, PLAIN("all volumes filters") },
	{ "POST", "/build/prune", DOCKER | ANSWERED, PLAIN("all filters") },
	{ "POST", "/auth", DOCKER, .body = &docker_login },

	{ "GET", "/containers/json", BOTH,
	  .query = { .plain = "all limit last size namespace sync external trunc_cmd",
		     .rules = RULES({ "filters", .check = check_filters }) },
	  .answer = show_containers },
	{ "POST", "/containers/create", DOCKER,
	  .query = { .plain = "platform", .rules = RULES({ "name", .check = check_name }) },
	  .body = &docker_container, .decide = decide_creation, .answer = note_container },
	{ "POST", "/containers/create", LIBPOD, .body = &libpod_container,
	  .decide = decide_creation, .answer = note_container },
	{ "POST", "/containers/prune", BOTH, PLAIN("filters") },
	{ "GET", "/containers/**/json", BOTH, PLAIN("size"), .answer = show_container },
	/* It runs the container's own check, which `exec` could. */
	{ "GET", "/containers/*/healthcheck", .flags = LIBPOD },
	{ "GET", "/containers/*/exists", LIBPOD, PLAIN("external") },
	{ "GET", "/containers/*/logs", BOTH,
	  PLAIN("follow stdout stderr since until timestamps tail details") },
	{ "GET", "/containers/**/changes", BOTH, PLAIN("parent diffType difftype") },
	{ "GET", "/containers/*/export", .flags = BOTH },
	{ "POST", "/containers/*/start", BOTH | MOUNTS | STARTS,
	  PLAIN("detachKeys detachkeys recursive"), .decide = decide_start },
	{ "POST", "/containers/*/restart", BOTH | MOUNTS | STARTS, PLAIN("t timeout"),
	  .decide = decide_restart },
	{ "POST", "/containers/*/stop", BOTH | STOPS, PLAIN("t timeout ignore"),
	  .decide = decide_stop },
	{ "POST", "/containers/*/kill", BOTH, PLAIN("signal") },
	{ "POST", "/containers/*/wait", BOTH | WAITS,
	  .query = { .plain = "interval",
		     .rules = RULES({ "condition", .check = check_condition }) } },
	{ "POST", "/containers/*/attach", BOTH | ATTACHES | MOUNTS,
	  .query = { .plain = "stream stdin stdout stderr logs detachKeys detachkeys",
		     .rules = RULES({ "hijack", .dropped = true }) } },
	{ "POST", "/containers/*/resize", BOTH, PLAIN("h w running") },
	{ "POST", "/containers/*/rename", BOTH, PLAIN("name") },
	{ "POST", "/containers/*/shouldrestart", .flags = LIBPOD },
	{ "POST", "/containers/*/exec", BOTH, .body = &docker_exec },
	{ "GET HEAD", "/containers/*/archive", BOTH | MOUNTS, PLAIN("path") },
	{ "PUT", "/containers/*/archive", BOTH | MOUNTS | UPLOADS,
	  PLAIN("path noOverwriteDirNonDir nooverwritedirnondir copyUIDGID rename") },
	{ "DELETE", "/containers/*", BOTH | STOPS,
	  PLAIN("force v volumes link ignore timeout depend") },
	/* It does what `export` and `import` do together. There is no cgroup to pause. */
	{ "POST", "/commit", BOTH,
	  .query = { .plain = "container comment author changes format squash",
		     .rules = RULES({ "repo", .check = check_reference },
				    { "tag", .check = check_tag },
				    { "pause stream", .dropped = true }) },
	  .body = &nothing },

	{ "POST", "/exec/*/start", BOTH | ATTACHES, .body = &docker_exec_start },
	{ "POST", "/exec/*/resize", BOTH, PLAIN("h w running") },
	{ "POST", "/exec/*/remove", LIBPOD, .body = &(const struct shape){ .plain = "Force" } },
	{ "GET", "/exec/*/json", .flags = BOTH },

	{ "GET", "/images/json", BOTH, PLAIN("all filters filter digests shared-size only_ids") },
	{ "GET", "/images/search", BOTH,
	  .query = { .plain = "term limit filters tlsVerify listTags listtags",
		     .rules = RULES({ LOGIN_KEYS, .dropped = true }) } },
	{ "POST", "/images/create", DOCKER | UPLOADS,
	  .query = { .plain = "tag repo message changes platform",
		     .rules = RULES({ "fromImage", .check = check_reference },
				    { "fromSrc", .only = "-" }) } },
	{ "POST", "/images/pull", LIBPOD,
	  .query = { .plain =
			     "policy quiet alltags allTags arch os variant tlsVerify tlsverify retry "
			     "retrydelay",
		     .rules = RULES({ "reference", .check = check_reference },
				    { LOGIN_KEYS, .dropped = true }) } },
	{ "POST", "/images/import", LIBPOD | UPLOADS,
	  PLAIN("reference message changes os architecture variant") },
	{ "POST", "/images/load", BOTH | UPLOADS, PLAIN("quiet") },
	{ "POST", "/images/prune", BOTH, PLAIN("all filters") },
	{ "GET", "/images/get", DOCKER, PLAIN("names") },
	{ "GET", "/images/export", LIBPOD,
	  PLAIN("references format compress ociAcceptUncompressedLayers ociacceptuncompressedlayers") },
	{ "DELETE", "/images/remove", LIBPOD, PLAIN("images all force ignore noprune") },
	{ "GET", "/images/**/json", .flags = BOTH },
	{ "GET", "/images/**/exists", .flags = LIBPOD },
	{ "GET", "/images/**/history", .flags = BOTH },
	{ "GET", "/images/**/get", BOTH, PLAIN("format compress") },
	{ "POST", "/images/**/tag", BOTH, PLAIN("repo tag force") },
	{ "POST", "/images/**/untag", LIBPOD, PLAIN("repo tag") },
	{ "POST", "/images/**/push", BOTH,
	  .query = { .plain = "tag all quiet format tlsVerify tlsverify removesignatures",
		     .rules = RULES({ "destination", .check = check_reference },
				    { LOGIN_KEYS, .dropped = true }) } },
	{ "DELETE", "/images/**", BOTH, PLAIN("force noprune") },
	{ "POST", "/build", BOTH | BUILDS | UPLOADS,
	  .query = { .plain =
			     "dockerfile q nocache rm forcerm pull pullpolicy buildargs labels target "
			     "platform cachefrom extrahosts squash layers outputformat jobs identitylabel "
			     "omithistory rewritetimestamp timestamp setenv unsetenv shmsize "
			     "tlsVerify skipunusedstages retry retry-delay inheritlabels "
			     "inheritannotations createdannotation",
		     .rules = RULES(
			     { "t", .check = check_reference }, { "version", .only = "1" },
			     { "seccomp",
			       .only = "/usr/share/containers/seccomp.json /etc/containers/seccomp.json",
			       .dropped = true },
			     { "networkmode", .only = "default host 2", .dropped = true },
			     /* dockerode repeats its logins in registryconfig. */
			     { "httpproxy output registryconfig", .dropped = true },
			     { "isolation", .only = "default 1 3", .dropped = true },
			     { "nsoptions", .check = libpod_check_build_namespaces },
			     { "idmappingoptions", .check = libpod_check_build_ids }) } },

	{ "GET", "/volumes", DOCKER, PLAIN("filters") },
	{ "GET", "/volumes/json", LIBPOD, PLAIN("filters") },
	{ "POST", "/volumes/create", DOCKER, .body = &docker_volume, .decide = decide_volumes },
	{ "POST", "/volumes/create", LIBPOD, .body = &libpod_volume, .decide = decide_volumes },
	{ "POST", "/volumes/prune", BOTH, PLAIN("filters") },
	{ "GET", "/volumes/**", .flags = DOCKER },
	{ "GET", "/volumes/**/json", .flags = LIBPOD },
	{ "GET", "/volumes/*/exists", .flags = LIBPOD },
	{ "DELETE", "/volumes/*", BOTH, PLAIN("force timeout") },

	{ "GET", "/networks", DOCKER, PLAIN("filters") },
	{ "GET", "/networks/json", LIBPOD, PLAIN("filters") },
	{ "POST", "/networks/create", DOCKER, .body = &docker_network },
	{ "POST", "/networks/create", LIBPOD, .body = &libpod_network },
	{ "POST", "/networks/prune", BOTH, PLAIN("filters") },
	{ "GET", "/networks/**", DOCKER | LISTS_RUNNING, PLAIN("verbose scope"),
	  .answer = show_network },
	{ "GET", "/networks/**/json", .flags = LIBPOD },
	{ "GET", "/networks/*/exists", .flags = LIBPOD },
	{ "POST", "/networks/*/connect", DOCKER | ANSWERED, .body = &docker_network_connect,
	  .decide = decide_connection },
	{ "POST", "/networks/*/connect", LIBPOD | ANSWERED, .body = &libpod_network_connect,
	  .decide = decide_connection },
	{ "DELETE", "/networks/*", BOTH, PLAIN("force timeout") },

	/* There are none of these, but `inspect` looks here too. */
	{ "GET", "/plugins/**/json", .flags = DOCKER },
	{ "GET", "/pods/**/json", .flags = LIBPOD },
};

/* The engine takes credentials for a registry from these. Of the rest it needs none. */
static const char *const kept_headers[] = { "X-Registry-Auth", "X-Registry-Config", "Upgrade",
					    "Expect" };

void filter_begin(struct filter *filter)
{
	filter->shared = json_array();
	filter->own = json_array();
	filter->records = json_object();
	filter->ports = json_object();
	filter->bound = json_object();
	names_begin(filter);
}

void filter_end(struct filter *filter)
{
	json_decref(filter->shared);
	json_decref(filter->own);
	json_decref(filter->records);
	json_decref(filter->ports);
	json_decref(filter->bound);
	json_decref(filter->addresses);
	buffer_clear(&filter->hosts);
	buffer_clear(&filter->labels);
}

void judgement_begin(struct judgement *judgement, struct filter *filter)
{
	*judgement = (struct judgement){
		.filter = filter,
		.began = loop_now(),
		.record = json_pack("{s[] s{}}", "ports", "networks"),
		.warnings = json_array(),
		.questions = json_array(),
		.status = 403,
	};
}

void judgement_end(struct judgement *judgement)
{
	json_decref(judgement->record);
	json_decref(judgement->warnings);
	json_decref(judgement->questions);
	*judgement = (struct judgement){ 0 };
}

static bool is_name(const char *name, size_t length, bool image)
{
	for (size_t i = 0; i < length; i++)
		if (!isalnum((unsigned char)name[i]) &&
		    (i == 0 || name[i - 1] == '/' || !strchr(image ? "-._:@/" : "-._", name[i])))
			return false;
	return length > 0;
}

/* Writes a name's slashes as escapes, so that the engine cannot see another route in them. */
static bool match(struct judgement *judgement, const char *pattern, const char *path,
		  struct buffer *out)
{
	size_t before = strcspn(pattern, "*"), stars = strspn(pattern + before, "*");
	const char *suffix = pattern + before + stars;
	size_t length = strlen(path), fixed = before + strlen(suffix);
	AUTO_FREE char *name = NULL;

	if (length < fixed || strncmp(path, pattern, before) != 0 ||
	    strcmp(path + length - strlen(suffix), suffix) != 0 ||
	    !(stars ? is_name(path + before, length - fixed, stars > 1) : length == fixed))
		return false;
	name = format("%.*s", (int)(length - fixed), path + before);
	snprintf(judgement->name, sizeof(judgement->name), "%s", name);
	buffer_add(out, pattern, before);
	url_encode(out, name);
	buffer_add_text(out, suffix);
	return true;
}

/* Passes "/v1.41" and "/libpod", whichever are there. */
static const char *skip_prefix(struct judgement *judgement, const char *path)
{
	if (path[1] == 'v' && isdigit((unsigned char)path[2]))
		path += 2 + strspn(path + 2, "0123456789.-abcdefghijklmnopqrstuvwxyz");
	judgement->libpod = strncmp(path, "/libpod/", strlen("/libpod/")) == 0;
	return path + (judgement->libpod ? strlen("/libpod") : 0);
}

static const char *why_no_route(const char *last)
{
	if (has_word("stats pause unpause update top", last))
		return "it needs cgroups, which the engine lacks";
	if (has_word("session grpc", last))
		return "there is no BuildKit here; set DOCKER_BUILDKIT=0";
	if (strcmp(last, "disconnect") == 0)
		return "containers share the sandbox's network, so it would cut nothing off";
	return "it is not among the requests that snug passes to the engine";
}

static bool find_route(struct judgement *judgement, const char *method, const char *whole,
		       struct buffer *out)
{
	const char *path = skip_prefix(judgement, whole), *last = strrchr(whole, '/') + 1;

	buffer_add(out, whole, (size_t)(path - whole));
	for (const struct route *route = routes; route < routes + ARRAY_LEN(routes); route++)
		if (route->flags & (judgement->libpod ? LIBPOD : DOCKER) &&
		    has_word(route->methods, method) && match(judgement, route->path, path, out)) {
			judgement->route = route;
			return true;
		}
	return refuse(judgement, "%s %.200s is refused: %s", method, path, why_no_route(last));
}

/* Under another content type, the engine would read more parameters from the body. */
static void rewrite_headers(struct http_head *request, const struct route *route)
{
	char *values[ARRAY_LEN(kept_headers)];

	for (size_t i = 0; i < ARRAY_LEN(kept_headers); i++) {
		const char *value = http_header(request, kept_headers[i]);

		values[i] = value ? format("%s", value) : NULL;
	}
	http_remove_header(request, NULL);
	http_add_header(request, "Host", "engine");
	http_add_header(request, "Content-Type",
			route->flags & UPLOADS ? "application/x-tar" : "application/json");
	for (size_t i = 0; i < ARRAY_LEN(kept_headers); i++) {
		if (values[i])
			http_add_header(request, kept_headers[i], values[i]);
		free(values[i]);
	}
}

static void ask_for_route(struct judgement *judgement)
{
	unsigned int flags = judgement->route->flags;

	if (flags & LISTS_RUNNING || (flags & STARTS && watch_is_busy()))
		ask_about(judgement, ABOUT_RUNNING, "");
	if (flags & (STARTS | STOPS))
		ask_about(judgement, ABOUT_CONTAINER, judgement->name);
}

bool judge_head(struct judgement *judgement, struct http_head *request)
{
	size_t length = strcspn(request->target, "?");
	const char *query = request->target + length + (request->target[length] == '?');
	AUTO_FREE char *path = url_decode(request->target, length, false);
	AUTO_BUFFER struct buffer target = { 0 };

	if (!path || path[0] != '/')
		return refuse(judgement, "the request's path is malformed");
	if (!find_route(judgement, request->method, path, &target))
		return false;
	if (judgement->route->flags & BUILDS && !judgement->filter->builds)
		return refuse(judgement, "building images is not granted; add -p @podman-build");
	if (judgement->route->flags & MOUNTS && !binds_still_hold(judgement))
		return false;
	if (!judge_query(judgement, query, &target))
		return false;
	http_set_target(request, buffer_text(&target));
	rewrite_headers(request, judgement->route);
	judgement->request = request;
	ask_for_route(judgement);
	return true;
}

/* dockerode repeats the query in the body, where the engine does not look for it. */
static void drop_repeated_query(const struct route *route, json_t *object)
{
	const char *key;
	json_t *value;
	void *next;

	json_object_foreach_safe (object, next, key, value)
		if (shape_has(&route->query, key) && !shape_has(route->body, key))
			json_object_del(object, key);
}

bool judge_body(struct judgement *judgement, struct buffer *body)
{
	const struct shape *shape = judgement->route->body;
	json_auto_t *object = NULL;
	json_error_t error;

	if (body->length == 0)
		buffer_add_text(body, "null");
	object = read_json(body, JSON_REJECT_DUPLICATES | JSON_DECODE_ANY, &error);
	if (!object)
		return refuse(judgement, "the request's body is not JSON with distinct keys: %s",
			      error.text);
	if (json_is_null(object))
		object = json_object();
	buffer_clear(body);
	drop_repeated_query(judgement->route, object);
	if (!judge_object(judgement, shape ? shape : &nothing, object))
		return false;
	if (shape)
		write_json(body, object);
	return true;
}

void pass_answer(struct judgement *judgement, struct buffer *body)
{
	json_auto_t *answer = read_json(body, JSON_ALLOW_NUL, NULL);

	if (!answer)
		return;
	judgement->route->answer(judgement, answer);
	write_json(body, answer);
}
