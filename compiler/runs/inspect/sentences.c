/* Each event in words. kinds.c says which members it is sure to have. */
#include <signal.h>

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "compiler/report/output.h"
#include "compiler/runs/inspect/inspect.h"
#include "executor/lib/findings/tell.h"
#include "executor/lib/util/buffer.h"

static void say(struct telling *t, const char *sentence)
{
	append(t->lines, json_string_nocheck(sentence));
}

/* Takes a string from malloc. */
static const char *keep(struct telling *t, char *made)
{
	AUTO_FREE char *taken = made;

	return PHRASE("%s", taken ? taken : "?");
}

static const char *word(struct telling *t, const json_t *event, const char *key)
{
	return text(event, key) ? keep(t, output_quoted(text(event, key))) : "?";
}

static const char *counted(struct telling *t, json_int_t count, const char *one, const char *many)
{
	return PHRASE("%lld %s", count, count == 1 ? one : many);
}

/* The member, which snug wrote, after a colon; or nothing. */
static const char *because(struct telling *t, const json_t *event, const char *key)
{
	return text(event, key) ? PHRASE(": %s", text(event, key)) : "";
}

const char *size_text(struct telling *t, json_int_t bytes)
{
	return bytes < 1024 ? counted(t, bytes, "byte", "bytes") : keep(t, output_size(bytes));
}

const char *command_text(struct telling *t, const json_t *words)
{
	AUTO_BUFFER struct buffer line = { .limit = SIZE_MAX / 4 };
	json_t *each;

	FOR_EACH (each, words) {
		AUTO_FREE char *quoted =
			output_quoted(json_is_string(each) ? json_string_value(each) : "?");

		buffer_format(&line, "%s%s", each_at ? " " : "", quoted);
	}
	if (!json_is_array(words))
		return "(not recorded)";
	return line.length ? PHRASE("%s", buffer_text(&line)) : "(a shell)";
}

const char *end_text(struct telling *t, const json_t *end)
{
	json_int_t status = number(end, "status"), signal = number(end, "signal");
	const char *name = signal > 0 && signal < NSIG ? sigabbrev_np((int)signal) : NULL;

	if (text_is(end, "cause", "exit"))
		return PHRASE("exited with status %lld", status);
	if (text_is(end, "cause", "signal"))
		return PHRASE("was ended by the signal %s", name ? name : PHRASE("%lld", signal));
	if (text_is(end, "cause", "timeout"))
		return "ran out of time";
	if (text_is(end, "cause", "memory"))
		return "was killed at limits.memory";
	if (text_is(end, "cause", "service"))
		return "lacked a service that failed to start, so snug ended the run";
	if (text_is(end, "cause", "abandoned"))
		return "was killed with its `snugc exec`";
	return PHRASE("ended with status %lld, by %s", status, word(t, end, "cause"));
}

void tell_command(struct telling *t, const json_t *event)
{
	say(t, PHRASE("the command is %s", command_text(t, member(event, "command"))));
}

void tell_exec(struct telling *t, const json_t *event)
{
	const json_t *end = member(event, "end");

	say(t, PHRASE("exec %lld%s: %s", number(event, "number"),
		      end ? PHRASE(", which %s", end_text(t, end)) : "",
		      command_text(t, member(event, "command"))));
}

void tell_exec_end(struct telling *t, const json_t *event)
{
	say(t, PHRASE("exec %lld %s", number(event, "number"), end_text(t, event)));
}

static const char *how_often(struct telling *t, const json_t *event)
{
	return number(event, "count") > 1 ? PHRASE(" %lld times", number(event, "count")) : "";
}

void tell_host(struct telling *t, const json_t *event)
{
	const char *name = text(event, "host"), *host = word(t, event, "host");
	const char *failure = text(event, "reason");

	if (strchr(name, ':') && !name[strspn(name, "0123456789abcdefABCDEF:.")])
		host = PHRASE("[%s]", name);
	if (number(event, "port"))
		host = PHRASE("%s:%lld", host, number(event, "port"));
	if (!flag(event, "allowed"))
		say(t, PHRASE("refused %s%s%s", host, how_often(t, event),
			      because(t, event, "reason")));
	else if (failure && !number(event, "sent") && !number(event, "received"))
		say(t, PHRASE("tried %s, which is allowed, and failed: %s", host, failure));
	else
		say(t, PHRASE("reached %s%s; sent %s, received %s%s", host, how_often(t, event),
			      size_text(t, number(event, "sent")),
			      size_text(t, number(event, "received")),
			      failure ? PHRASE("; the last failure: %s", failure) : ""));
}

void tell_grant(struct telling *t, const json_t *event)
{
	say(t, PHRASE("you granted %s", word(t, event, "host")));
}

void tell_lookup(struct telling *t, const json_t *event)
{
	say(t, PHRASE("looked up %s%s", word(t, event, "name"), how_often(t, event)));
}

void tell_request(struct telling *t, const json_t *event)
{
	say(t, PHRASE("%s %s to %s: %s %s%s", flag(event, "allowed") ? "sent" : "refused to send",
		      word(t, event, "secret"), word(t, event, "host"), word(t, event, "method"),
		      word(t, event, "path"),
		      text(event, "rule") ? PHRASE(" (rule: %s)", text(event, "rule")) : ""));
}

void tell_renewal(struct telling *t, const json_t *event)
{
	say(t, PHRASE("%s %s%s", flag(event, "succeeded") ? "renewed" : "could not renew",
		      word(t, event, "secret"), because(t, event, "reason")));
}

void tell_signature(struct telling *t, const json_t *event)
{
	say(t,
	    PHRASE("asked your agent to sign %s, with the key %s",
		   text_is(event, "for", "git") ? "a git commit or tag"
						: PHRASE("a login to %s", word(t, event, "host")),
		   word(t, event, "key")));
}

void tell_unsigned(struct telling *t, const json_t *event)
{
	say(t, text_is(event, "for", "login")
		       ? "refused to sign a login, as the server was not shown to be the pinned one"
		       : "refused to sign with another key, or for another purpose");
}

void tell_container(struct telling *t, const json_t *event)
{
	say(t, PHRASE("asked to start %s, from %s: %s", word(t, event, "name"),
		      word(t, event, "image"), command_text(t, member(event, "command"))));
}

void tell_build(struct telling *t, const json_t *event)
{
	(void)event;
	say(t, "asked to build an image");
}

static void tell_finding(struct telling *t, json_t *finding)
{
	json_auto_t *quoted = json_copy(finding);
	const char *path = text(finding, "path") ? text(finding, "path") : "?";

	if (!json_is_object(quoted))
		return;
	path = keep(t, output_quoted(path_from(t->target, path)));
	json_object_set_new(quoted, "path", json_string_nocheck(path));
	if (text(finding, "name"))
		json_object_set_new(quoted, "name", json_string_nocheck(word(t, finding, "name")));
	say(t, keep(t, finding_sentence(quoted, t->target, true)));
}

void tell_guard(struct telling *t, const json_t *event)
{
	json_t *finding;

	if (!flag(event, "this_run")) {
		say(t, "findings of earlier runs were waiting; see `snugc guard`");
		return;
	}
	FOR_EACH (finding, member(event, "findings"))
		tell_finding(t, finding);
	if (number(event, "more"))
		say(t, PHRASE("and %lld more; see `snugc guard`", number(event, "more")));
}

void tell_staged(struct telling *t, const json_t *event)
{
	json_t *change;

	FOR_EACH (change, member(event, "changes"))
		say(t, PHRASE("%s %s%s", word(t, change, "status"), word(t, change, "path"),
			      flag(change, "held") ? " (held back)" : ""));
	if (number(event, "more"))
		say(t, PHRASE("and %lld more; see `snugc changes`", number(event, "more")));
	if (number(event, "repositories"))
		say(t, PHRASE("commits, refs or the index of %s",
			      counted(t, number(event, "repositories"), "git repository",
				      "git repositories")));
	if (json_is_false(member(event, "complete")))
		say(t, "not all of the changes were read; see `snugc changes`");
}

void tell_dropped(struct telling *t, const json_t *event)
{
	say(t, PHRASE("no room for more of the events %s: %lld dropped", word(t, event, "of"),
		      number(event, "count")));
}

void tell_damage(struct telling *t, const json_t *event)
{
	say(t, PHRASE("the record is damaged here, for %s", size_text(t, number(event, "bytes"))));
}

void tell_other(struct telling *t, const json_t *event)
{
	json_auto_t *rest = json_deep_copy(event);

	json_object_del(rest, "event");
	json_object_del(rest, "time");
	say(t, PHRASE("event %s: %s", word(t, event, "event"), keep(t, json_dumps(rest, 0))));
}
