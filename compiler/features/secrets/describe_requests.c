/*
 * Describes which requests may carry a secret. Having rules at all is a restriction, and each rule
 * is a grant within it. For diff, a rule is no change if one rule of the other plan covers it.
 */
#include <string.h>

#include "compiler/features/secrets/secrets.h"
#include "executor/lib/net/request_rules.h"
#include "executor/lib/util/json.h"

#define ANY_REPOSITORY "any repository"

static const char *name_of(struct report *report, const json_t *secret)
{
	return report_value(report, member(secret, "name"));
}

/* The other plan's secret with the name of this fact's; NULL if it has none. */
static const json_t *namesake(struct report *other, const struct fact *fact)
{
	json_t *secret;

	for (json_t *service = NULL; (service = report_service(other, "gateway", service));)
		FOR_EACH (secret, member(member(service, "config"), "secrets"))
			if (json_equal(member(secret, "name"), member(fact->entry, "name")))
				return secret;
	return NULL;
}

bool other_lacks_secret(struct report *other, const struct fact *fact)
{
	return !namesake(other, fact);
}

static bool has_rule_for(const json_t *rules, const char *text)
{
	struct request_rule wanted, rule;
	json_t *each;

	if (request_rule_parse(text, &wanted))
		return false;
	FOR_EACH (each, rules)
		if (json_is_string(each) && !request_rule_parse(json_string_value(each), &rule) &&
		    request_rule_covers(&rule, wanted.method, &wanted.host, wanted.target, false))
			return true;
	return false;
}

/* Takes `wanted`. */
static bool permits_all(const json_t *secret, json_t *wanted)
{
	json_auto_t *rules = secret_requests(secret), *taken = wanted;
	json_t *each;

	FOR_EACH (each, taken)
		if (rules && !has_rule_for(rules, json_string_value(each)))
			return false;
	return secret && json_array_size(taken) > 0;
}

/* A subject is "NAME for WHAT". */
static const char *what_of(struct report *report, const struct fact *fact)
{
	return fact->subject + strlen(name_of(report, fact->entry)) + strlen(" for ");
}

static bool permits_request(struct report *other, const struct fact *fact)
{
	return permits_all(namesake(other, fact), json_pack("[s]", what_of(other, fact)));
}

static bool permits_repository(struct report *other, const struct fact *fact)
{
	const json_t *account = member(fact->entry, "from_gh");

	return permits_all(
		namesake(other, fact),
		github_requests(account, member(account, "repos") ? what_of(other, fact) : NULL));
}

static void describe_permit(struct report *report, const json_t *secret, struct fact fact,
			    const char *words)
{
	const char *name = name_of(report, secret);

	fact.topic = TOPIC_IDENTITY;
	fact.effect = EFFECT_GRANT;
	fact.subject = report_text(report, "%s for %s", name, fact.subject);
	fact.entry = secret;
	report_fact(report, &fact);
	report_list(report, SECTION_USES, report_text(report, "%s is only for {}.", name), words);
}

static void describe_repository(struct report *report, const json_t *secret, const char *name)
{
	bool pushes = !json_is_false(member(member(secret, "from_gh"), "push"));

	describe_permit(report, secret,
			(struct fact){ .kind = "repo",
				       .subject = name,
				       .detail = pushes ? "read and write" : "read only",
				       .rank = pushes,
				       .implied = permits_repository },
			report_text(report, "%s %s", pushes ? "work on" : "reading", name));
}

bool describe_requests(struct report *report, const json_t *secret)
{
	const json_t *account = member(secret, "from_gh");
	json_auto_t *rules = secret_requests(secret);
	json_t *each;

	if (!rules)
		return false;
	report_fact(report, &(struct fact){ .topic = TOPIC_IDENTITY,
					    .effect = EFFECT_RESTRICTION,
					    .kind = "narrow",
					    .subject = name_of(report, secret),
					    .detail = "other requests with it are refused",
					    .entry = secret,
					    .implied = other_lacks_secret });
	FOR_EACH (each, member(account, "repos"))
		describe_repository(report, secret, report_value(report, each));
	if (!member(account, "repos") && json_is_false(member(account, "push")))
		describe_repository(report, secret, ANY_REPOSITORY);
	FOR_EACH (each, member(secret, "requests"))
		describe_permit(report, secret,
				(struct fact){ .kind = "request",
					       .subject = report_value(report, each),
					       .implied = permits_request },
				report_value(report, each));
	return true;
}
