/*
 * The input is a request: its method, its target and its body, on three lines. Whatever the filter
 * lets through must pass a second time unchanged, and hold nothing that it is there to refuse.
 */
#include <stdlib.h>
#include <string.h>

#include "executor/helpers/containers/filter.h"
#include "tests/fuzz/fuzz.h"

static void require(bool holds)
{
	if (!holds)
		abort();
}

static void check_container(const struct buffer *body)
{
	json_auto_t *container = read_json(body, 0, NULL);
	json_t *host = json_object_get(container, "HostConfig"), *bind, *capability;
	size_t i;

	require(has_word("host none", text_of(host, "NetworkMode")));
	require(!member(host, "Privileged") && !member(host, "PortBindings"));
	FOR_EACH (capability, member(host, "CapAdd"))
		require(!strcasestr(json_string_value(capability), "ADMIN") &&
			!strcasestr(json_string_value(capability), "ALL"));
	json_array_foreach (json_object_get(host, "Binds"), i, bind) {
		const char *text = json_string_value(bind);

		require(text[0] != '/' || !strchr(text, ':') || strncmp(text, "/project", 8) == 0 ||
			strcmp(text, "/own/hosts:/etc/hosts:ro") == 0);
	}
}

static void check_again(struct filter *filter, struct http_head *request)
{
	AUTO_FREE char *first = format("%s", request->target);
	struct judgement judgement;

	judgement_begin(&judgement, filter);
	require(judge_head(&judgement, request) && strcmp(first, request->target) == 0);
	judgement_end(&judgement);
}

/* The body stands for each of the engine's answers too. */
static void try_answers(struct judgement *judgement, const char *text)
{
	json_auto_t *answer = json_loads(text, 0, NULL);
	AUTO_BUFFER struct buffer body = { 0 };
	json_t *question;

	FOR_EACH (question, judgement->questions)
		json_object_set(question, "answer", answer);
	if (judgement->route->decide == decide_creation && !decide_creation(judgement))
		return;
	buffer_add_text(&body, text);
	if (judgement->route->answer)
		pass_answer(judgement, &body);
}

static void try_request(struct judgement *judgement, struct http_head *request, const char *text)
{
	AUTO_BUFFER struct buffer body = { 0 };

	if (!judge_head(judgement, request)) {
		require(judgement->refusal[0]);
		return;
	}
	check_again(judgement->filter, request);
	buffer_add_text(&body, text);
	if (!judge_body(judgement, &body))
		require(judgement->refusal[0]);
	else if (judgement->route->body == &docker_container)
		check_container(&body);
	try_answers(judgement, text);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	AUTO_FREE char *input = strndup((const char *)data, size);
	struct filter filter = { .builds = true, .root = -1, .hosts_path = "/own/hosts" };
	struct judgement judgement;
	char *rest = input;
	struct http_head request = { .method = strsep(&rest, "\n") };
	const char *target = strsep(&rest, "\n");

	if (!target)
		return 0;
	filter_begin(&filter);
	json_array_append_new(filter.shared, json_string("/project"));
	json_array_append_new(filter.own, json_string("/own"));
	http_set_target(&request, target);
	judgement_begin(&judgement, &filter);
	try_request(&judgement, &request, rest ? rest : "");
	judgement_end(&judgement);
	http_head_clear(&request);
	filter_end(&filter);
	return 0;
}
