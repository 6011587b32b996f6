/*
 * The filter between a sandbox and its container engine. It is the second line: the engine's own
 * namespaces hold whatever gets past it. A request is taken apart, compared with tables of what is
 * permitted, and written anew.
 */
#ifndef SNUG_FILTER_H
#define SNUG_FILTER_H

#include "executor/lib/net/http.h"
#include "executor/lib/service/monitor.h"

/* What lasts for the run. */
struct filter {
	bool builds;
	int root;		/* the sandbox's root directory, in which binds are resolved */
	json_t *shared;		/* paths that the engine has from the sandbox */
	json_t *own;		/* paths that are the engine's own */
	json_t *networks;	/* name: id */
	json_t *members;	/* a container's id: the set of its named networks */
	json_t *bound;		/* the set of sources that containers have been given */
	json_t *addresses;	/* name: address, for containers on a named network */
	struct buffer hosts;	/* the same as a hosts file */
	struct buffer labels;	/* lines about volumes, until they are stored */
	const char *hosts_path; /* where the engine sees that file */
};

/* One request. A function that returns false has said why here. */
struct judgement {
	struct filter *filter;
	const struct route *route;
	bool libpod;	   /* podman's API, not docker's */
	char name[256];	   /* of the container or the network that a docker request is about */
	char network[256]; /* the named network that it puts a container on */
	char refusal[1024];
};

__attribute__((format(printf, 2, 3))) bool refuse(struct judgement *judgement, const char *fmt,
						  ...);

/* May change the value, which is the member `key` of `object`, or delete that member. */
typedef bool rule_check(struct judgement *judgement, json_t *object, const char *key);

/* Lists of words are separated by spaces. A rule applies to values that are not empty. */
struct rule {
	const char *keys;
	const char *only;	   /* the values that it may have, written as text */
	const struct shape *shape; /* of an object, or of each object in an array */
	rule_check *check;
	bool dropped; /* it is accepted, and has no bearing here */
};

/* Any other key is dropped if its value is empty, and refused if it is not. */
struct shape {
	const char *plain;	  /* keys that hold a scalar, or an array or a map of scalars */
	const struct rule *rules; /* ends with a zeroed rule */
	/* Sees the whole object once its members have passed. */
	bool (*finish)(struct judgement *judgement, json_t *object);
};

#define RULES(...)                                                                                 \
	(const struct rule[])                                                                      \
	{                                                                                          \
		__VA_ARGS__,                                                                       \
		{                                                                                  \
			0                                                                          \
		}                                                                                  \
	}

typedef void answer_function(struct judgement *judgement, json_t *answer);

enum route_flag {
	DOCKER = 1 << 0,
	LIBPOD = 1 << 1,
	BOTH = DOCKER | LIBPOD,
	UPLOADS = 1 << 2,  /* the body is an archive, and streams */
	ATTACHES = 1 << 3, /* the connection may leave HTTP */
	BUILDS = 1 << 4,
	MOUNTS = 1 << 5,   /* the engine follows the sources of a container's binds */
	ANSWERED = 1 << 6, /* the engine never sees it */
};

struct route {
	const char *methods;
	const char *path; /* "*" is one name; "**" is an image's, which may hold slashes */
	unsigned int flags;
	struct shape query;
	const struct shape *body; /* NULL unless it has one of JSON */
	answer_function *answer;  /* sees the JSON of a successful response */
};

/* routes.c */
void filter_begin(struct filter *filter);
void filter_end(struct filter *filter);
/* These rewrite what they are given. */
bool judge_head(struct judgement *judgement, struct http_head *request);
bool judge_body(struct judgement *judgement, struct buffer *body);
void pass_answer(struct judgement *judgement, struct buffer *body);

/* target.c */
/* NULL if an escape is malformed or stands for a NUL. The caller frees the result. */
char *url_decode(const char *text, size_t length, bool plus_is_space);
void url_encode(struct buffer *out, const char *text);
/* Adds "?" and the permitted parameters to `out`, if there are any. */
bool judge_query(struct judgement *judgement, const char *query, struct buffer *out);

/* shapes.c */
bool has_word(const char *words, const char *word);
/* Null, false, 0, "", or an array or an object of nothing else. */
bool is_empty(json_t *value);
/* The member's text; "" if it has none. */
const char *text_of(const json_t *object, const char *key);
void set_member(json_t *object, const char *key, json_t *value);
/* A zeroed rule if the key has none. */
const struct rule *find_rule(const struct shape *shape, const char *key);
bool judge_object(struct judgement *judgement, const struct shape *shape, json_t *object);
/* Refuses `key`, with the reason that its kind of option has. */
bool refuse_key(struct judgement *judgement, const char *key, const char *value);

/* docker.c, libpod.c */
extern const struct shape docker_container, docker_exec, docker_exec_start, docker_volume,
	docker_network, docker_network_connect, docker_login;
extern const struct shape libpod_container, libpod_volume, libpod_network, libpod_network_connect;
rule_check check_health, libpod_check_build_namespaces, libpod_check_build_ids;

/* binds.c */
/* The source without links, if a container may have it; or else NULL. The caller frees it. */
char *bind_source(struct judgement *judgement, const char *path);
/* Whether each source that was given out still leads where a container may go. */
bool binds_still_hold(struct judgement *judgement);
bool judge_bind_option(struct judgement *judgement, const char *option);
bool judge_volume_name(struct judgement *judgement, const char *name);
bool note_volume(struct judgement *judgement, json_t *volume);

/* network.c. All containers are in the sandbox's network, so a name leads to loopback. */
void names_begin(struct filter *filter);
bool names_add(struct judgement *judgement, const char *name);
/* Each of an array of names; of "CONTAINER:NAME"; and of "NAME:ADDRESS". */
bool names_add_all(struct judgement *judgement, json_t *names);
bool names_add_links(struct judgement *judgement, json_t *links);
bool names_add_hosts(struct judgement *judgement, json_t *hosts);
bool judge_port(struct judgement *judgement, const char *address, long outer, long inner);

/* limits.c. `limits` is the array of a container's ulimits, or NULL. */
void complete_limits(struct judgement *judgement, json_t *limits);

/* members.c */
answer_function note_network, note_container, show_networks;
void note_member(struct filter *filter, const char *container, const char *network);

/* store.c */
struct store {
	int lock, hosts, labels;
	char *holder; /* this run, in words */
	bool held;
};

void store_open(struct store *store, const struct service *service, const char *directory);
/* Takes the store for this run's engine. Returns NULL, or the holder, which the caller frees. */
char *store_take(struct store *store);
/* Brings the hosts file up to date; `hosts` only ever grows. */
bool store_write_hosts(const struct store *store, const struct buffer *hosts);
/* Keeps `line` for the next engine, and empties it. */
bool store_write_labels(const struct store *store, struct buffer *line);
/* The last line that the engine wrote, which is hostile. The caller frees it. */
char *store_last_words(void);
void store_release(const struct store *store);

/* policy.c. The host's own settings, as the engine is to have them. Each dies if it cannot be. */
char *host_signature_policy(const struct service *service);
char *host_registries(const struct service *service);
/* A line "DIRECTORY/NAME BASE64" for each file of registries.d and registries.conf.d. */
char *host_drop_ins(const struct service *service);

/* monitor.c */
enum { SANDBOX_SOCKET, ENGINE_SOCKET, SOCKET_COUNT };
enum engine_request { ENGINE_CONNECTION, ENGINE_LOG };
/* Start it once the config has been checked and the store is open. */
extern const struct monitor engine_monitor;

#endif
