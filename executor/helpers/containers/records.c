/*
 * To the engine a container is on no network and publishes no port. The filter keeps a record of
 * what the client asked for, and answers.c shows it.
 */
#include <string.h>

#include "executor/helpers/containers/filter.h"

#define MAX_RECORDS 4096
#define SHORT_ID_BYTES 12

json_t *record_of(const struct filter *filter, const json_t *container)
{
	return json_object_get(filter->records, text_of(container, "Id"));
}

/* Most are long gone by the time there are so many. */
static void make_room(json_t *records)
{
	const char *id;
	json_t *record;

	if (json_object_size(records) < MAX_RECORDS)
		return;
	json_object_foreach (records, id, record)
		if (!flag(record, "watched")) {
			json_object_del(records, id);
			return;
		}
}

/* As on docker's networks, the start of a container's id is one of its aliases. */
static void add_short_id(json_t *membership, const char *id)
{
	append(member(membership, "Aliases"), json_sprintf("%.*s", SHORT_ID_BYTES, id));
}

void note_container(struct judgement *judgement, json_t *answer)
{
	AUTO_FREE char *id = format("%.64s", text_of(answer, "Id"));
	json_t *membership;
	const char *network;

	if (!json_is_array(member(answer, "Warnings")))
		json_object_set_new(answer, "Warnings", json_array());
	json_array_extend(member(answer, "Warnings"), judgement->warnings);
	if (!*id || strspn(id, "0123456789abcdef") < strlen(id))
		return;
	json_object_foreach (member(judgement->record, "networks"), network, membership)
		add_short_id(membership, id);
	make_room(judgement->filter->records);
	set_member(judgement->filter->records, id, json_incref(judgement->record));
}

static json_t *join(json_t *record, const char *network, const char *id, json_t *aliases)
{
	json_t *membership =
		json_pack("{ss ss s[]}", "NetworkID", id, "IPAddress", LOOPBACK, "Aliases");

	json_array_extend(member(membership, "Aliases"), aliases);
	set_member(member(record, "networks"), network, membership);
	return membership;
}

void join_default_network(struct judgement *judgement)
{
	join(judgement->record, "bridge", "bridge", NULL);
}

void ask_to_join(struct judgement *judgement, const char *network, json_t *aliases)
{
	json_object_set(ask_about(judgement, ABOUT_NETWORK, network), "aliases", aliases);
}

/* `id` is NULL for a container that has none yet. */
static bool join_networks(struct judgement *judgement, json_t *record, const char *id)
{
	json_t *question;

	FOR_EACH (question, judgement->questions) {
		json_t *network = member(question, "answer"), *membership;

		if (number(question, "topic") != ABOUT_NETWORK)
			continue;
		if (!json_is_object(network))
			return refuse(judgement,
				      "network %.200s not found; make it with `network create`",
				      text_of(question, "name"));
		membership = join(record, text_of(network, "Name"), text_of(network, "Id"),
				  member(question, "aliases"));
		if (id)
			add_short_id(membership, id);
	}
	return true;
}

/* It refuses with no 404, which docker would take for a missing image. */
bool decide_creation(struct judgement *judgement)
{
	json_t *image = member(answer_about(judgement, ABOUT_IMAGE), "Config");
	json_t *record = judgement->record;

	if (!join_networks(judgement, record, NULL) ||
	    !ports_add_exposed(judgement, member(image, "ExposedPorts")))
		return false;
	if (json_object_size(member(record, "networks")) == 0 &&
	    json_array_size(member(record, "ports")) > 0) {
		json_array_clear(member(record, "ports"));
		append(judgement->warnings,
		       json_string(WARNING_PREFIX
				   "no port is published with --network host or none"));
	}
	return decide_volumes(judgement);
}

bool decide_connection(struct judgement *judgement)
{
	json_t *container = answer_about(judgement, ABOUT_CONTAINER);
	json_t *record = record_of(judgement->filter, container);
	const char *name = name_of(container);

	if (record && json_object_size(member(record, "networks")) == 0)
		return refuse(judgement,
			      "%.200s was made with --network none or host, so it can join no "
			      "other; make it anew",
			      name);
	judgement->status = 404;
	if (!record)
		return refuse(judgement, "there is no such container; `ps -a` lists them");
	if (!join_networks(judgement, record, text_of(container, "Id")))
		return false;
	judgement->status = 403;
	if (!flag(record, "shares_names"))
		warning("the container %.200s finds the others of %.200s at localhost, and not by "
			"name; for that, make it with --network",
			name, judgement->name);
	return names_add(judgement, name);
}
