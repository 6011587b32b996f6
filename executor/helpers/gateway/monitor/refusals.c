/* A client learns only that it failed, so the reasons are kept for the end of the run. */
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "executor/helpers/gateway/monitor/monitor.h"
#include "executor/lib/host/grant_command.h"

#define MAX_NOTES 100

static struct note {
	struct host host;
	char *words;
	enum cure { CURE_NONE, CURE_WITH_OTHERS, CURE_ALONE } cure; /* to allow `host` */
} notes[MAX_NOTES];

static size_t note_count;
static bool there_were_more;
static struct grant_site site;

void refusals_prepare(const struct service *service)
{
	site = grant_site_of(service->plan, service->variables);
}

static char *note(const struct host *host, char *words, enum cure cure)
{
	for (size_t i = 0; i < note_count; i++)
		if (strcmp(notes[i].words, words) == 0)
			return words;
	if (note_count < MAX_NOTES)
		notes[note_count++] = (struct note){ *host, format("%s", words), cure };
	else
		there_were_more = true;
	return words;
}

void note_words(const char *words)
{
	free(note(&(struct host){ 0 }, format("%s", words), CURE_NONE));
}

char *note_verdict(const struct host *host, enum verdict verdict)
{
	static const char *const reasons[] = {
		[VERDICT_UNLISTED] = "no profile allows it",
		[VERDICT_DENIED] = "it is in deny_hosts",
		[VERDICT_DECLINED] = "you answered no",
	};
	struct host shown = verdict == VERDICT_DENIED ? *host : host_as_rule(host);

	/* Without its port, the line would blame a name that is allowed on the other one. */
	if (policy_judge_name(&shown) == VERDICT_ALLOWED)
		shown = *host;
	return note(&shown, format("refused %s: %s", host_text(&shown).text, reasons[verdict]),
		    verdict == VERDICT_UNLISTED ? CURE_WITH_OTHERS : CURE_NONE);
}

char *note_failure(const char *verb, const struct host *host, const char *fmt, ...)
{
	char reason[1024];
	va_list args;

	va_start(args, fmt);
	vsnprintf(reason, sizeof(reason), fmt, args);
	va_end(args);
	return note(host, format("%s %s: %s", verb, host_text(host).text, reason), CURE_NONE);
}

char *note_objection(const struct host *host, const char *objection, const struct host *unlisted)
{
	return note(unlisted ? unlisted : host,
		    format("refused %s: %s", host_text(host).text, objection),
		    unlisted ? CURE_ALONE : CURE_NONE);
}

/* An address that is not public needs a decision of its own, so it joins no list of names. */
static void offer_alone(const struct host *address)
{
	AUTO_FREE char *line = format("allow_hosts = [\"%s\"]", host_text(address).text);

	offer_grant(site, line);
}

void refusals_report(void)
{
	AUTO_BUFFER struct buffer cure = { 0 };
	AUTO_FREE char *line = NULL;

	for (const struct note *each = notes; each < notes + note_count; each++) {
		warning("%s", each->words);
		if (each->cure == CURE_ALONE)
			offer_alone(&each->host);
		if (each->cure == CURE_WITH_OTHERS)
			buffer_format(&cure, "%s\"%s\"", cure.length ? ", " : "",
				      host_text(&each->host).text);
	}
	if (there_were_more)
		warning("and more: only the first %d are listed", MAX_NOTES);
	if (cure.length == 0)
		return;
	/* This may be longer than a warning. A parsed host has nothing that needs escaping. */
	line = format("allow_hosts = [%s]", buffer_text(&cure));
	fprintf(stderr, "%s: to allow them, add to a profile: %s\n", program_name, line);
	offer_grant(site, line);
}
