/* The risks that --explain names for the new plan and not for the old, in the order of their harm.
 */
#include <stdint.h>
#include <string.h>

#include "compiler/report/diff/diff.h"

enum harm {
	HARM_WAY_OUT, /* code of the plan's or the sandbox's choosing runs on the host */
	HARM_SECRETS_READ,
	HARM_HOST_REACHED,
	HARM_UNRANKED,
	HARM_ACCOUNT_USED,
	HARM_DATA_SENT,
	HARM_MORE_KERNEL,
	HARM_LEFT_BEHIND,
	HARM_OF_EVERY_PLAN,
};

/* A risk is known by its first words, which no plan can choose. */
static const struct {
	const char *start;
	enum harm harm;
} harms[] = {
	{ "Each launch runs ", HARM_WAY_OUT },
	{ "It can change ", HARM_WAY_OUT },
	{ "It can write around snug's own files", HARM_WAY_OUT },
	{ "X11 lets it", HARM_WAY_OUT },
	{ "A socket answers", HARM_WAY_OUT },
	{ "It can read any secrets in ", HARM_SECRETS_READ },
	{ "It gets the real value of ", HARM_SECRETS_READ },
	{ "This version of snug cannot explain", HARM_SECRETS_READ },
	{ "It can use every server on the host's loopback", HARM_HOST_REACHED },
	{ "Before Linux 6.12 it can also use", HARM_HOST_REACHED },
	{ "It can use the host's abstract sockets", HARM_HOST_REACHED },
	{ "Through Wayland", HARM_HOST_REACHED },
	{ "It has the host's /proc", HARM_HOST_REACHED },
	{ "While it runs, it can do whatever ", HARM_ACCOUNT_USED },
	{ "At a secret's hosts", HARM_ACCOUNT_USED },
	{ "It can put ", HARM_ACCOUNT_USED },
	{ "With a network, the login to ", HARM_ACCOUNT_USED },
	{ "It can send whatever it reads", HARM_DATA_SENT },
	{ "It can upload whatever it can read", HARM_DATA_SENT },
	{ "More of the kernel is open", HARM_MORE_KERNEL },
	{ "Containers expose more of the kernel", HARM_MORE_KERNEL },
	{ "It talks to device drivers", HARM_MORE_KERNEL },
	{ "It shares the host's kernel, and", HARM_MORE_KERNEL },
	{ "Programs inside will run or load", HARM_LEFT_BEHIND },
	{ "It can poison its kept caches", HARM_LEFT_BEHIND },
	{ "A change that you apply", HARM_LEFT_BEHIND },
	{ "It shares the host's kernel", HARM_OF_EVERY_PLAN },
};

static enum harm harm_of(const char *risk)
{
	FOR_ITEMS (known, harms, ARRAY_LEN(harms))
		if (strncmp(risk, known->start, strlen(known->start)) == 0)
			return known->harm;
	return HARM_UNRANKED;
}

bool risk_is_way_out(const char *risk)
{
	return harm_of(risk) == HARM_WAY_OUT;
}

/* Adding @guard takes only a piece of advice off the end of this one. */
static bool was_said_with_advice(const json_t *former, const char *sentence)
{
	AUTO_FREE char *longer =
		format("%.*s, or add @guard.", (int)strlen(sentence) - 1, sentence);

	return member(former, longer);
}

/* Of a sentence with a list, only the new items count. NULL if nothing in it is new. */
static const char *new_part(const struct diff *diff, const char *sentence, json_t *items)
{
	const json_t *former = diff->before->prose[SECTION_RISKS];
	json_auto_t *added = json_copy(items);
	const char *item;
	json_t *unused;

	if (!json_is_object(items))
		return member(former, sentence) || was_said_with_advice(former, sentence)
			       ? NULL
			       : sentence;
	json_object_foreach (member(former, sentence), item, unused)
		json_object_del(added, item);
	return json_object_size(added) ? report_fill_in(diff->after, sentence, added, SIZE_MAX)
				       : NULL;
}

json_t *diff_new_risks(const struct diff *diff)
{
	json_t *risks = json_array(), *items;
	const char *sentence, *risk;

	for (enum harm harm = 0; harm < HARM_OF_EVERY_PLAN; harm++)
		json_object_foreach (diff->after->prose[SECTION_RISKS], sentence, items)
			if (harm_of(sentence) == harm && (risk = new_part(diff, sentence, items)))
				append(risks, output_string(risk));
	return risks;
}
