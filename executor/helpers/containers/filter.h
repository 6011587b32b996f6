/*
 * The filter between a sandbox and its container engine. It is the second line: the engine's own
 * namespaces hold whatever gets past it. A request is taken apart, compared with tables of what is
 * permitted, and written anew.
 */
#ifndef SNUG_FILTER_H
#define SNUG_FILTER_H

#include "executor/lib/net/http.h"
#include "executor/lib/service/monitor.h"
#include "executor/lib/util/json.h"

#define LOOPBACK "127.0.0.1"
#define WARNING_PREFIX "snug: "
#define LIBPOD_API "/v4.0.0/libpod"
#define RUNNING_CONTAINERS LIBPOD_API "/containers/json"

/* What lasts for the run. */
struct filter {
	bool builds;
	int root;		/* the sandbox's root directory, in which binds are resolved */
	json_t *shared;		/* paths that the engine has from the sandbox */
	json_t *own;		/* paths that are the engine's own */
	json_t *records;	/* a container's id: its record; see records.c */
	json_t *ports;		/* "80/tcp": the record of the container that holds it */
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
	struct http_head *request;
	long long began;
	bool libpod;	   /* podman's API, not docker's */
	char name[256];	   /* of the container or the network that the request is about */
	json_t *record;	   /* of the container that it makes */
	json_t *warnings;  /* for the client that makes it */
	json_t *questions; /* what the engine is asked before the route decides */
	struct watched *starting;
	int status; /* of a refusal */
	char refusal[1024];
};

void judgement_begin(struct judgement *judgement, struct filter *filter);
void judgement_end(struct judgement *judgement);
__attribute__((format(printf, 2, 3))) bool refuse(struct judgement *judgement, const char *fmt,
						  ...);

/* May change the value, which is the member `key` of `object`, or delete that member. */
typedef bool rule_check(struct judgement *judgement, json_t *object, const char *key);

/* Lists of words are separated by spaces. A rule applies to values that are not empty. */
struct rule {
	const char *keys;
	const char *only;	   /* the values that it may have, written as text */
	const char *each;	   /* the same for each string of an array */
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
typedef bool decision(struct judgement *judgement);

enum route_flag {
	DOCKER = 1 << 0,
	LIBPOD = 1 << 1,
	BOTH = DOCKER | LIBPOD,
	UPLOADS = 1 << 2,  /* the body is an archive, and streams */
	ATTACHES = 1 << 3, /* the connection may leave HTTP */
	BUILDS = 1 << 4,
	MOUNTS = 1 << 5,   /* the engine follows the sources of a container's binds */
	ANSWERED = 1 << 6, /* the engine never sees it */
	STARTS = 1 << 7,   /* a container */
	STOPS = 1 << 8,
	WAITS = 1 << 9,
	LISTS_RUNNING = 1 << 10, /* its answer needs to know which containers run */
};

struct route {
	const char *methods;
	const char *path; /* "*" is one name; "**" is an image's, which may hold slashes */
	unsigned int flags;
	struct shape query;
	const struct shape *body; /* NULL unless it has one of JSON */
	decision *decide;	  /* has the last word, once the questions are answered */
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

/* numbers.c. These are json_loadb and json_dumps, with NO_LIMIT for the largest unsigned number. */
#define NO_LIMIT (INT64_MAX - 1)
json_t *read_json(const struct buffer *body, size_t flags, json_error_t *error);
void write_json(struct buffer *body, const json_t *value);

/* shapes.c */
bool has_word(const char *words, const char *word);
/* Null, false, 0, "", or an array or an object of nothing else. */
bool is_empty(json_t *value);
/* The member's text; "" if it has none. */
const char *text_of(const json_t *object, const char *key);
void set_member(json_t *object, const char *key, json_t *value);
/* A zeroed rule if the key has none. */
const struct rule *find_rule(const struct shape *shape, const char *key);
bool shape_has(const struct shape *shape, const char *key);
bool judge_object(struct judgement *judgement, const struct shape *shape, json_t *object);
/* Refuses `key`, with the reason that its kind of option has. */
bool refuse_key(struct judgement *judgement, const char *key, const char *value);

/* docker.c, libpod.c */
extern const struct shape docker_container, docker_exec, docker_exec_start, docker_volume,
	docker_network, docker_network_connect, docker_login;
extern const struct shape libpod_container, libpod_volume, libpod_network, libpod_network_connect;
rule_check libpod_check_build_namespaces, libpod_check_build_ids;
rule_check check_capabilities;

/* binds.c */
/* The source without links, if a container may have it; or else NULL. The caller frees it. */
char *bind_source(struct judgement *judgement, const char *path);
/* Whether each source that was given out still leads where a container may go. */
bool binds_still_hold(struct judgement *judgement);
bool judge_bind_option(struct judgement *judgement, const char *option);
bool judge_volume_name(struct judgement *judgement, const char *name);
bool note_volume(struct judgement *judgement, json_t *volume);
/* Notes the labels of each volume that the request will make, for a later engine. */
decision decide_volumes;

/* network.c. All containers are in the sandbox's network, so a name leads to loopback. */
void names_begin(struct filter *filter);
bool names_add(struct judgement *judgement, const char *name);
/* Each of an array of names; of "CONTAINER:NAME"; and of "NAME:ADDRESS". */
bool names_add_all(struct judgement *judgement, json_t *names);
bool names_add_links(struct judgement *judgement, json_t *links);
bool names_add_hosts(struct judgement *judgement, json_t *hosts);
/* For a container with a hosts file of its own: adds `hostname`, and resolves "host-gateway". */
void complete_own_hosts(json_t *settings, const char *key, const char *hostname);

/* ports.c. An `outer` of 0 leaves the choice to the filter. These three add to the new record. */
bool ports_add(struct judgement *judgement, const char *address, json_int_t outer, json_int_t inner,
	       const char *protocol);
/* `inner` is "80" or "80/udp", and so is each key of `exposed`. */
bool ports_add_named(struct judgement *judgement, const char *address, json_int_t outer,
		     const char *inner);
bool ports_add_exposed(struct judgement *judgement, json_t *exposed);
/* "80/tcp", for the `side` "PrivatePort" or "PublicPort". The caller frees it. */
char *port_key(const json_t *port, const char *side);
struct port_relay;
/* Takes a container's ports, and starts its relays. Call ports_close even if it fails. */
bool ports_open(struct judgement *judgement, json_t *record, struct port_relay **relays);
/* Whether nothing listens yet where the container will. */
bool ports_are_free(struct judgement *judgement, const json_t *record);
void ports_close(struct filter *filter, const json_t *record, struct port_relay *relays);

/* limits.c. `limits` is the array of a container's ulimits, or NULL. */
void complete_limits(struct judgement *judgement, json_t *limits);
rule_check discard_limit;

/* health.c. Times are in milliseconds, and `age` is the time since the container started. */
rule_check check_health;
bool health_is_checked(const json_t *record);
/* How long to wait before the next check, and how long for its result. */
long long health_pause(const json_t *record, long long age);
long long health_patience(const json_t *record, long long age);

/* calls.c. A handler gets the JSON of a 200, or else NULL. By then its call is freed. */
struct call;
typedef void call_handler(json_t *answer, void *data);
/* NULL if the engine cannot be reached. `handler` may be NULL, and is never called at once. */
struct call *call_engine(const char *method, const char *target, call_handler *handler, void *data);
void call_cancel(struct call **call);
enum topic { ABOUT_CONTAINER, ABOUT_IMAGE, ABOUT_NETWORK, ABOUT_RUNNING, ABOUT_VOLUME };
/* Returns the question: its "topic", "name" and "target", and later its "answer" if it has one. */
json_t *ask_about(struct judgement *judgement, enum topic topic, const char *name);
json_t *answer_about(const struct judgement *judgement, enum topic topic);
const char *name_of(const json_t *container);

/*
 * records.c. A record has a container's "ports" as docker lists them, its "networks" as docker
 * shows them, and whether it "shares_names" and "has_stop_timeout". watch.c adds its "name", the
 * settings of its "check", its "health", and whether it is "watched", "overdue" or "may_restart".
 */
json_t *record_of(const struct filter *filter, const json_t *container);
void join_default_network(struct judgement *judgement);
/* The request is refused later unless the engine has that network. */
void ask_to_join(struct judgement *judgement, const char *network, json_t *aliases);
decision decide_creation, decide_connection;
answer_function note_container;

/* answers.c */
answer_function show_container, show_containers, show_network;

/* notices.c */
void announce_warnings(const struct judgement *judgement);
void announce_refusal(const struct http_head *request);
void announce_failed_attach(const struct buffer *body);
rule_check check_until;

/* events.c. In the parser, and then in the monitor. */
void tell_of_request(const struct judgement *judgement);
void note_request(char *const words[], size_t count);

/* watch.c */
void watch_begin(struct filter *filter);
bool watch_is_busy(void);
decision decide_start, decide_stop, decide_restart;
/* Call it with the engine's status for a request, or with 0 if none will come. */
void watch_outcome(struct judgement *judgement, int status);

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
