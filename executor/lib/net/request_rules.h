/* Which requests may carry a secret, as the compiler and the gateway read that. */
#ifndef SNUG_REQUEST_RULES_H
#define SNUG_REQUEST_RULES_H

#include "executor/lib/net/hosts.h"
#include "executor/lib/util/util.h"

#define MAX_RULE_BYTES 500
#define ANY_METHOD "*"

/*
 * METHOD [HOST]/PATH[?QUERY]. In the path, "*" stands for any text within one segment, which is not
 * empty, and a segment "**" for any number of segments. A query must be the same to the byte;
 * without one, any will do.
 */
struct request_rule {
	const char *text; /* borrowed, and so is `target` */
	char method[16];
	struct host host; /* its name is "" for any */
	const char *target;
};

/* Returns NULL, or what is wrong. */
const char *request_rule_parse(const char *text, struct request_rule *rule);
/*
 * Why a server might take the target's path for another, or NULL. Paths are compared as they are
 * written, so a rule can only judge one that passes this.
 */
const char *request_path_fault(const char *target);
/* For a request, or for all that another rule permits. `any_case` is for the path. */
bool request_rule_covers(const struct request_rule *rule, const char *method,
			 const struct host *host, const char *target, bool any_case);

/* secret_requests.c. `secret` is an entry of the gateway's config. */
/* A new array with the text of each rule, those of identity.gh included; NULL if any request may.
 */
json_t *secret_requests(const json_t *secret);
/* The rules for one repository, OWNER/NAME, or with NULL for all. `account` is a "from_gh". */
json_t *github_requests(const json_t *account, const char *repository);
/* github.com and *.ghe.com serve their API on further hosts. An Enterprise server has only one. */
bool github_is_hosted(const char *name);

#endif
