/* The filter's own requests to the engine, and the questions that it asks before it decides. */
#include <stdlib.h>

#include "executor/helpers/containers/filter.h"

struct call {
	struct stream *engine;
	struct http_parser response;
	call_handler *handler;
	void *data;
};

void call_cancel(struct call **call)
{
	if (!*call)
		return;
	stream_close((*call)->engine);
	http_parser_clear(&(*call)->response);
	free(*call);
	*call = NULL;
}

static void finish(struct call *call)
{
	const struct http_parser *response = &call->response;
	bool succeeded = response->complete && response->head.status == 200;
	json_auto_t *answer = succeeded ? read_json(&response->body, JSON_ALLOW_NUL, NULL) : NULL;
	call_handler *handler = call->handler;
	void *data = call->data;

	call_cancel(&call);
	if (handler)
		handler(answer, data);
}

static void receive(void *data)
{
	struct call *call = data;
	bool well_formed = true;

	while (stream_flush(call->engine))
		continue;
	while (well_formed && !call->response.complete && stream_fill(call->engine, STREAM_CHUNK))
		well_formed = http_parse_response(&call->response, &call->engine->in);
	if (!well_formed || call->response.complete || call->engine->ended)
		finish(call);
}

struct call *call_engine(const char *method, const char *target, call_handler *handler, void *data)
{
	AUTO_BUFFER struct buffer request = { 0 };
	int fd = monitor_ask(ENGINE_CONNECTION);
	struct call *call;

	if (fd < 0)
		return NULL;
	call = allocate(1, sizeof(*call));
	*call = (struct call){ .engine = stream_open(fd), .handler = handler, .data = data };
	buffer_format(&request, "%s %s HTTP/1.1\r\nHost: engine\r\n\r\n", method, target);
	stream_write(call->engine, request.data, request.length);
	loop_watch(fd, receive, call);
	return call;
}

json_t *ask_about(struct judgement *judgement, enum topic topic, const char *name)
{
	static const char *const paths[][2] = {
		[ABOUT_CONTAINER] = { "/containers/", "/json" },
		[ABOUT_IMAGE] = { "/images/", "/json" },
		[ABOUT_NETWORK] = { "/networks/", "" },
		[ABOUT_RUNNING] = { RUNNING_CONTAINERS, "" },
		[ABOUT_VOLUME] = { "/volumes/", "" },
	};
	AUTO_BUFFER struct buffer target = { 0 };
	json_t *question;

	buffer_add_text(&target, paths[topic][0]);
	url_encode(&target, name);
	buffer_add_text(&target, paths[topic][1]);
	question = json_pack("{si ss ss}", "topic", topic, "name", name, "target",
			     buffer_text(&target));
	append(judgement->questions, question);
	return question;
}

json_t *answer_about(const struct judgement *judgement, enum topic topic)
{
	json_t *question;

	FOR_EACH (question, judgement->questions)
		if (number(question, "topic") == topic)
			return member(question, "answer");
	return NULL;
}

const char *name_of(const json_t *container)
{
	const char *name = text_of(container, "Name");

	return name + (name[0] == '/');
}
