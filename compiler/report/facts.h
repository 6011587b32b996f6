/*
 * What a plan means. --explain, --dry-run, diff and why are all drawn from one `struct report`,
 * and a report is drawn from a plan alone: never from profiles, never from the host. (diff also
 * looks at the host's links, which can only make its verdict wider.)
 *
 * The core describes every key of the plan but the services' `config`, which is left to the files
 * in features/. What none of them takes is shown raw, and any change to it counts as a widening.
 *
 * A plan under review may be hand-made, so check each JSON value's type before using it. Pass its
 * text along as it is: escaping is done on output. Strings must outlive the report; report_text
 * makes such strings.
 */
#ifndef SNUG_FACTS_H
#define SNUG_FACTS_H

#include <stdint.h>

#include "executor/lib/util/util.h"

struct report;

/* The headings of --dry-run. */
enum topic {
	TOPIC_LAUNCH, /* what may be started, and where */
	TOPIC_FILES,
	TOPIC_CHANGES, /* what is watched, or kept for review */
	TOPIC_ENVIRONMENT,
	TOPIC_NETWORK,
	TOPIC_IDENTITY, /* accounts, keys, secrets, agents' logins */
	TOPIC_DESKTOP,
	TOPIC_SYSCALLS,
	TOPIC_LIMITS,
	TOPIC_SERVICES,
	TOPIC_ENGINE,
	TOPIC_COUNT
};

enum effect {
	EFFECT_UNKNOWN,	    /* adding, removing or changing it widens */
	EFFECT_GRANT,	    /* adding it widens, removing it narrows */
	EFFECT_RESTRICTION, /* removing it widens, adding it narrows */
	EFFECT_NEUTRAL,	    /* shown, but never widens: an MTU, say */
};

/*
 * One row of --dry-run: "allow   github.com   ports 80 and 443   @github".
 * diff pairs facts by topic, kind and subject. When a pair's details differ, it goes by their
 * ranks; with equal ranks (or none), the change is a widening unless the fact is neutral.
 */
struct fact {
	enum topic topic;
	enum effect effect;
	const char *kind;    /* a word or two */
	const char *subject; /* one thing: a list is several facts */
	const char *detail;  /* optional */
	int64_t rank;	     /* optional: the higher, the more the sandbox may do */
	const json_t *entry; /* the plan's entry, whose "from" says who asked */
	const json_t *from;  /* optional: an array of profiles, if not the entry's */
	const char *note;    /* optional: a remark for --dry-run; not compared */
	/*
	 * Optional: whether `other`, a plan without this fact, has its effect all the same, as one
	 * with "*.a.test" has that of "b.a.test". If so, adding or removing it widens nothing.
	 */
	bool (*implied)(struct report *other, const struct fact *fact);
};

/* Copies the fact: report_fact(report, &(struct fact){ .topic = ..., }). */
void report_fact(struct report *report, const struct fact *fact);

/* The paragraphs of --explain, which should fit one screen: be brief. "It" is the sandbox. */
enum section {
	SECTION_READS,
	SECTION_CHANGES,
	SECTION_REACHES, /* networks, ports, displays, containers */
	SECTION_USES,	 /* accounts and credentials */
	SECTION_GUARDS,	 /* what is prevented or detected beyond the usual */
	SECTION_KEEPS,	 /* what outlasts the run */
	SECTION_LACKS,	 /* noun phrases, not sentences: "any other host" */
	SECTION_RISKS,	 /* each becomes a bullet */
	SECTION_COUNT
};

/* Adds whole sentences, with their full stops. A repeated one is said once. */
__attribute__((format(printf, 3, 4))) void report_say(struct report *report, enum section section,
						      const char *fmt, ...);
/*
 * Adds `item` to the sentence `sentence`, a literal in which "{}" stands for the list: all calls
 * with "It can connect to {}." make "It can connect to a, b and c." A long list is cut short.
 */
void report_list(struct report *report, enum section section, const char *sentence,
		 const char *item);

/* --explain says that the sandbox lacks each of these, unless something provides it. */
enum asset {
	ASSET_INTERNET,	     /* any of it; say what is still missing in SECTION_LACKS */
	ASSET_HOST_SERVICES, /* any port on the host's loopback */
	ASSET_SSH_AGENT,
	ASSET_TOKENS, /* the use of any token or login, masked or not */
	ASSET_DISPLAY,
	ASSET_CONTAINERS,
	ASSET_COUNT
};

void report_provides(struct report *report, enum asset asset);

/* Adds to --dry-run's list of what two runs on one target share: "the image store". */
void report_shares(struct report *report, const char *what);

/* The plan, without its signature. */
json_t *report_plan(const struct report *report);

/* The plan's first service run by `helper` that comes after `previous` (or NULL); else NULL. */
json_t *report_service(const struct report *report, const char *helper, const json_t *previous);

/*
 * Says what a service is for, in a few words ("lets only the pinned keys sign"), and what its
 * mere presence does. Its "listen" entries are grants unless you take that key and describe them.
 */
void report_purpose(struct report *report, const json_t *service, enum effect effect,
		    const char *purpose);

/*
 * json_object_get, for a service's "config" or its "listen", with a promise: all that the value
 * means is put into facts. `object` may be NULL.
 */
json_t *report_take(struct report *report, const json_t *object, const char *key);

/* A string that lives as long as the report. */
__attribute__((format(printf, 2, 3))) const char *report_text(struct report *report,
							      const char *fmt, ...);
/* A JSON string's text, or any other value as compact JSON; "" for NULL. */
const char *report_value(struct report *report, const json_t *value);
/* An array's values with `separator` between them. */
const char *report_join(struct report *report, const json_t *array, const char *separator);
/* A template as people read it: "~/.ssh/id.pub", "{target}/.git". Fit for a fact's subject. */
const char *report_path(struct report *report, const char *template);
/* "1 GiB" */
const char *report_size(struct report *report, int64_t bytes);

/* What `snugc why` prints. */
struct answer {
	bool granted;
	const char *verdict; /* one sentence: "example.org:443 is allowed by *.org." */
	const json_t *from;  /* optional: the profiles behind the entry that decided it */
	const char *lines;   /* if not granted, and some would help: TOML, newline between lines */
};

/*
 * Each feature's describe function, in order; NULL ends them. features/table.c has the list.
 * Mounts, variables, system calls, limits, the network's mode and the engine's own view have their
 * facts by then. So has the prose about files (staged ones too), variables, system calls and
 * limits; that about the network is features/network's to write.
 */
typedef void describer(struct report *report);
extern describer *const feature_describers[];

/*
 * features/hosts: can the sandbox connect to `host` ("NAME", "NAME:PORT", or an address), in
 * whatever network mode? `snugc learn` asks too. Returns false if that is no way to write a host.
 */
bool why_host(struct report *report, const char *host, struct answer *answer);

#endif
