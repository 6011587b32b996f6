#include <stdlib.h>
#include <unistd.h>

#include "compiler/features/caps/caps.h"
#include "executor/lib/host/cgroup.h"
#include "executor/lib/util/json.h"

#define SENTENCE "In all, it can use {}."

/* 0 for a value that the helper would refuse, which is then shown raw. */
static json_int_t take_amount(struct report *report, const json_t *service, const char *key)
{
	const json_t *config = member(service, "config");

	return number(config, key) > 0 ? json_integer_value(report_take(report, config, key)) : 0;
}

static void add_fact(struct report *report, const json_t *service, struct fact fact)
{
	fact.topic = TOPIC_LIMITS;
	fact.effect = EFFECT_RESTRICTION;
	fact.kind = "limit";
	fact.entry = service;
	report_fact(report, &fact);
}

static void describe_memory(struct report *report, const json_t *service)
{
	json_int_t bytes = take_amount(report, service, "memory");
	const char *amount = report_size(report, bytes);

	if (!bytes)
		return;
	add_fact(report, service,
		 (struct fact){ .subject = "memory",
				.detail = amount,
				.rank = bytes,
				.note = "for the whole sandbox, with no swap" });
	report_list(report, SECTION_GUARDS, SENTENCE, report_text(report, "%s of memory", amount));
}

static void describe_cpus(struct report *report, const json_t *service)
{
	json_int_t millicpus = take_amount(report, service, "millicpus");
	const char *amount = report_text(report, "%.10g", (double)millicpus / MILLICPUS_PER_CPU);

	if (!millicpus)
		return;
	add_fact(report, service,
		 (struct fact){ .subject = "cpus",
				.detail = amount,
				.rank = millicpus,
				.note = "for the whole sandbox" });
	report_list(report, SECTION_GUARDS, SENTENCE,
		    report_text(report, "the time of %s processor%s", amount,
				millicpus == MILLICPUS_PER_CPU ? "" : "s"));
}

/* A glance, which starts nothing. `snugc doctor` tries it for real. */
static bool host_may_give_cgroup(struct report *report)
{
	AUTO_FREE char *own = cgroup_own(), *above = own ? cgroup_above(own) : NULL;
	const char *runtime = getenv("XDG_RUNTIME_DIR");

	return own && ((runtime && access(report_text(report, "%s/bus", runtime), F_OK) == 0) ||
		       cgroup_is_delegated(above) || cgroup_is_delegated(own));
}

void describe_caps(struct report *report)
{
	json_t *service = report_service(report, "cgroup", NULL);

	/* Started at any other time, the helper limits nothing. */
	if (!text_is(service, "when", "first"))
		return;
	report_purpose(report, service, EFFECT_RESTRICTION,
		       "gives the sandbox a cgroup of its own");
	describe_memory(report, service);
	describe_cpus(report, service);
	if (!host_may_give_cgroup(report))
		report_say(report, SECTION_GUARDS,
			   "This host has no cgroup for that, so the run would be refused; "
			   "`snugc doctor` has the cure.");
}
