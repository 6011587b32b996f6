/* A client learns only that it failed, so the reason is told to the user. */
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "executor/helpers/gateway/monitor/monitor.h"
#include "executor/lib/host/grant_command.h"
#include "executor/lib/plan/variables.h"
#include "executor/lib/service/screen.h"

/* A run that ends within ADVICE_MS of a refusal gets its advice once, at the end. */
enum { MAX_NOTES = 100, LOOK_AGAIN_MS = 250, ADVICE_MS = 2000 };

static struct note {
	struct host host;
	char *words;
	enum cure { CURE_NONE, CURE_WITH_OTHERS, CURE_ALONE } cure; /* to allow `host` */
} notes[MAX_NOTES];

static size_t note_count, said_count, advised_count;
static bool there_were_more, accepts_grants;
static struct grant_site site;
static struct timer saying, advising;

/* The user may have granted it since. */
static bool is_still_unlisted(const struct note *note)
{
	return note->cure == CURE_WITH_OTHERS &&
	       !host_list_has(&policy.allow, &note->host, host_allows);
}

/* The line of a profile that allows the hosts from `first` on; NULL if there is none. */
static char *line_for_hosts(size_t first)
{
	AUTO_BUFFER struct buffer list = { 0 };

	for (const struct note *each = notes + first; each < notes + said_count; each++)
		if (is_still_unlisted(each))
			buffer_format(&list, "%s\"%s\"", list.length ? ", " : "",
				      host_text(&each->host).text);
	/* A parsed host has nothing that needs escaping. */
	return list.length ? format("allow_hosts = [%s]", buffer_text(&list)) : NULL;
}

static void advise(void *unused)
{
	AUTO_FREE char *line = line_for_hosts(advised_count);
	AUTO_FREE char *command = line ? grant_command(site, line) : NULL;

	(void)unused;
	if (command && screen_is_taken(STDERR_FILENO)) {
		timer_set(&advising, ADVICE_MS);
		return;
	}
	advised_count = said_count;
	/* This may be longer than a warning. */
	if (command)
		dprintf(STDERR_FILENO, "%s: to allow that in this run too: %s%s\n", program_name,
			command, isatty(STDERR_FILENO) ? "\r" : "");
}

/* An address that is not public needs a decision of its own, so it joins no list of names. */
static void say(const struct note *note)
{
	AUTO_FREE char *line = format("allow_hosts = [\"%s\"]", host_text(&note->host).text);

	warning("%s", note->words);
	if (note->cure == CURE_ALONE)
		offer_grant(site, line);
}

static void say_unless_screen_is_taken(void *unused)
{
	(void)unused;
	if (screen_is_taken(STDERR_FILENO)) {
		timer_set(&saying, LOOK_AGAIN_MS);
		return;
	}
	while (said_count < note_count)
		say(&notes[said_count++]);
	if (accepts_grants)
		timer_set(&advising, ADVICE_MS);
}

void refusals_prepare(const struct service *service)
{
	site = grant_site_of(service->plan, service->variables);
	accepts_grants = variable(service->variables, "accepts_grants");
	timer_open(&saying, say_unless_screen_is_taken, NULL);
	timer_open(&advising, advise, NULL);
}

static char *note(const struct host *host, char *words, enum cure cure)
{
	for (size_t i = 0; i < note_count; i++)
		if (strcmp(notes[i].words, words) == 0)
			return words;
	there_were_more = note_count == MAX_NOTES;
	if (there_were_more)
		return words;
	notes[note_count++] = (struct note){ *host, format("%s", words), cure };
	say_unless_screen_is_taken(NULL);
	return words;
}

void note_only(const char *words)
{
	free(note(&(struct host){ 0 }, format("%s", words), CURE_NONE));
}

void note_words(const struct host *host, const char *words, bool is_refusal)
{
	if (is_refusal)
		tally_refusal(host, words);
	else if (policy_judge(host) == VERDICT_ALLOWED)
		tally_failure(host, words);
	note_only(words);
}

char *note_verdict(const struct host *host, enum verdict verdict)
{
	static const char *const reasons[] = {
		[VERDICT_UNLISTED] = "no profile allows it",
		[VERDICT_DENIED] = "it is in deny_hosts",
		[VERDICT_DECLINED] = "you answered no",
	};
	struct host shown = verdict == VERDICT_DENIED ? *host : host_as_rule(host);
	char *words;

	/* Without its port, the line would blame a name that is allowed on the other one. */
	if (policy_judge_name(&shown) == VERDICT_ALLOWED)
		shown = *host;
	words = format("refused %s: %s", host_text(&shown).text, reasons[verdict]);
	tally_refusal(host, words);
	return note(&shown, words, verdict == VERDICT_UNLISTED ? CURE_WITH_OTHERS : CURE_NONE);
}

char *note_failure(const char *verb, const struct host *host, const char *fmt, ...)
{
	char reason[1024];
	char *words;
	va_list args;

	va_start(args, fmt);
	vsnprintf(reason, sizeof(reason), fmt, args);
	va_end(args);
	words = format("%s %s: %s", verb, host_text(host).text, reason);
	tally_failure(host, words);
	return note(host, words, CURE_NONE);
}

char *note_objection(const struct host *host, const char *objection, const struct host *unlisted)
{
	char *words = format("refused %s: %s", host_text(host).text, objection);

	tally_refusal(host, words);
	return note(unlisted ? unlisted : host, words, unlisted ? CURE_ALONE : CURE_NONE);
}

void refusals_report(void)
{
	AUTO_FREE char *line = NULL;

	while (said_count < note_count)
		say(&notes[said_count++]);
	if (there_were_more)
		warning("and more: only the first %d are listed", MAX_NOTES);
	line = line_for_hosts(0);
	if (!line)
		return;
	/* This may be longer than a warning. */
	fprintf(stderr, "%s: to allow them, add to a profile: %s\n", program_name, line);
	offer_grant(site, line);
}
