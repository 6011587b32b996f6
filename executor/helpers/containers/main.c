/* Serves the sandbox's container socket, and passes what is permitted on to its engine. */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/queue.h>
#include <unistd.h>

#include "executor/helpers/containers/filter.h"
#include "executor/lib/host/links.h"
#include "executor/lib/plan/variables.h"
#include "executor/lib/service/confine.h"

#define JSON_HEADER "Content-Type: application/json\r\n"

static struct service service;
static struct filter filter;
static struct store store;

/* A client's connection, and its latest request. */
struct exchange {
	LIST_ENTRY(exchange) others;
	struct judgement judgement;
	struct http_proxy *proxy;
	struct call *call;
	size_t answered; /* how many of the judgement's questions are */
	bool waits;	 /* for a container to end */
};

static LIST_HEAD(, exchange) exchanges;

/* A client prints the message, and part of it came from the sandbox or from the engine. */
static void answer_refusal(struct http_proxy *proxy, int status, const char *message)
{
	AUTO_FREE char *line = format("snug: %s", message), *text = NULL;
	json_auto_t *body = NULL;

	for (char *c = line; *c; c++)
		if (*c < ' ' || *c > '~')
			*c = '?';
	body = json_pack("{ss ss si}", "cause", "refused by snug", "message", line, "response",
			 status);
	text = json_dumps(body, JSON_COMPACT);
	http_answer(proxy, status, JSON_HEADER, text ? text : "");
}

/* The first connection starts the engine, so the store is taken before it. */
static struct stream *connect_to_engine(void *data)
{
	int fd = monitor_ask(ENGINE_CONNECTION);

	(void)data;
	return fd < 0 ? NULL : stream_open(fd);
}

static bool engine_has_ended(void)
{
	struct stream *probe = connect_to_engine(NULL);
	bool ended = !probe && errno == ECONNREFUSED;

	stream_close(probe);
	return ended;
}

static bool store_is_current(struct judgement *judgement)
{
	return (store_write_hosts(&store, &filter.hosts) &&
		store_write_labels(&store, &filter.labels)) ||
	       refuse(judgement,
		      "cannot write to the container store; make room on the host, or run "
		      "`snugc engine gc` on this project");
}

static bool engine_is_ready(struct judgement *judgement)
{
	AUTO_FREE char *holder = store_take(&store);
	AUTO_FREE char *words = NULL;

	if (holder)
		return refuse(judgement,
			      "this project's container store is in use by %s; end that run, and "
			      "try again",
			      holder);
	if (!store_is_current(judgement))
		return false;
	if (!engine_has_ended())
		return true;
	words = store_last_words();
	return refuse(judgement,
		      "the container engine has ended (%s); run `snugc doctor` on the host", words);
}

/* After a failed start, `docker run --rm` waits for an end that the engine would never report. */
static void end_waits_for(const char *container)
{
	struct exchange *each;

	LIST_FOREACH(each, &exchanges, others)
	if (each->waits && strcmp(each->judgement.name, container) == 0)
		http_conclude(each->proxy, JSON_HEADER, "{\"StatusCode\":128}");
}

static enum http_verdict refuse_request(struct exchange *exchange)
{
	const struct judgement *judgement = &exchange->judgement;

	if (judgement->route && judgement->route->flags & STARTS)
		end_waits_for(judgement->name);
	return http_refuse(exchange->proxy, judgement->status, "%s", judgement->refusal);
}

static enum http_verdict decide(struct exchange *exchange)
{
	struct judgement *judgement = &exchange->judgement;
	const struct route *route = judgement->route;

	if (route->decide && !route->decide(judgement))
		return refuse_request(exchange);
	if (!store_is_current(judgement))
		return http_refuse(exchange->proxy, 503, "%s", judgement->refusal);
	if (route->flags & ANSWERED)
		return http_answer(exchange->proxy, 200, JSON_HEADER, "{}");
	tell_of_request(judgement);
	exchange->waits = route->flags & WAITS && !judgement->libpod;
	return route->flags & ATTACHES ? HTTP_HIJACK : HTTP_FORWARD;
}

static call_handler on_engines_answer;

static enum http_verdict ask_or_decide(struct exchange *exchange)
{
	json_t *question = json_array_get(exchange->judgement.questions, exchange->answered);

	if (!question)
		return decide(exchange);
	exchange->call =
		call_engine("GET", text_of(question, "target"), on_engines_answer, exchange);
	return exchange->call ? HTTP_DEFERRED
			      : http_refuse(exchange->proxy, 502, "cannot reach the engine: %m");
}

static void on_engines_answer(json_t *answer, void *data)
{
	struct exchange *exchange = data;
	json_t *question = json_array_get(exchange->judgement.questions, exchange->answered++);

	exchange->call = NULL;
	json_object_set(question, "answer", answer);
	http_resume(exchange->proxy, ask_or_decide(exchange));
}

static enum http_verdict pass_on(struct exchange *exchange)
{
	struct judgement *judgement = &exchange->judgement;

	if (engine_is_ready(judgement))
		return ask_or_decide(exchange);
	/* Clients do not show why a ping failed, so the reason waits for their next request. */
	if (strcmp(judgement->route->path, "/_ping") == 0)
		return http_answer(exchange->proxy, 200, JSON_HEADER, "{}");
	return http_refuse(exchange->proxy, 503, "%s", judgement->refusal);
}

static void end_request(struct exchange *exchange)
{
	call_cancel(&exchange->call);
	watch_outcome(&exchange->judgement, 0);
	judgement_end(&exchange->judgement);
	exchange->answered = 0;
	exchange->waits = false;
}

static enum http_verdict on_request(struct http_proxy *proxy, struct http_head *request, void *data)
{
	struct exchange *exchange = data;
	struct judgement *judgement = &exchange->judgement;

	end_request(exchange);
	exchange->proxy = proxy;
	judgement_begin(judgement, &filter);
	if (!judge_head(judgement, request)) {
		announce_refusal(request);
		return refuse_request(exchange);
	}
	return judgement->route->flags & UPLOADS ? pass_on(exchange) : HTTP_COLLECT;
}

static enum http_verdict on_body(struct http_proxy *proxy, struct http_head *request,
				 struct buffer *body, void *data)
{
	struct exchange *exchange = data;

	(void)proxy;
	(void)request;
	if (!judge_body(&exchange->judgement, body))
		return refuse_request(exchange);
	return pass_on(exchange);
}

static void on_response(const struct http_head *request, struct http_head *response, void *data)
{
	struct exchange *exchange = data;

	(void)request;
	/* podman leaves this out of its answer to a ping, and docker then cannot parse some
	 * options. */
	http_set_header(response, "OSType", "linux");
	watch_outcome(&exchange->judgement, response->status);
}

static bool wants_answer(const struct http_head *response, void *data)
{
	const struct exchange *exchange = data;
	const struct route *route = exchange->judgement.route;

	if (route->flags & ATTACHES)
		return response->status >= 400 && response->framing != HTTP_UNFRAMED;
	return route->answer && response->status / 100 == 2;
}

static void on_answer(struct buffer *body, void *data)
{
	struct exchange *exchange = data;

	if (exchange->judgement.route->flags & ATTACHES)
		announce_failed_attach(body);
	else
		pass_answer(&exchange->judgement, body);
	announce_warnings(&exchange->judgement);
}

static void on_done(void *data)
{
	struct exchange *exchange = data;

	LIST_REMOVE(exchange, others);
	end_request(exchange);
	free(exchange);
}

static void on_connection(int fd, void *data)
{
	static const struct http_policy policy = {
		.request = on_request,
		.body = on_body,
		.response = on_response,
		.collects = wants_answer,
		.answer = on_answer,
		.connect = connect_to_engine,
		.done = on_done,
		.refusal = answer_refusal,
	};
	struct exchange *exchange = allocate(1, sizeof(*exchange));

	(void)data;
	LIST_INSERT_HEAD(&exchanges, exchange, others);
	http_proxy_start(stream_open(fd), NULL, &policy, exchange);
}

static void learn_engines_view(void)
{
	json_auto_t *writable = json_object();
	struct link_rule rule = { variable(service.variables, "home"), writable, NULL };
	json_t *mounts = json_object_get(json_object_get(service.plan, "engine"), "mounts"), *item;
	size_t i;

	json_array_foreach (service.writable, i, item)
		set_member(writable, json_string_value(item), json_null());
	json_array_foreach (mounts, i, item) {
		AUTO_FREE char *at = expand(service.variables, text_of(item, "at"));
		bool shared = strcmp(text_of(item, "kind"), "shared") == 0;
		/* snugx mounts a grant where the system's links lead. */
		AUTO_FREE char *real =
			shared && !*text_of(item, "source") ? follow_host_links(&rule, at) : NULL;

		if (json_array_append_new(shared ? filter.shared : filter.own,
					  json_string_nocheck(real ? real : at)) < 0)
			die("out of memory");
	}
}

/* The sandbox's root lies on top of the one that its init still has, where ".." finds it. */
static int open_sandbox_root(void)
{
	AUTO_FREE char *path = format("/proc/%d/root/..", service.pid);
	int root = open(path, O_PATH | O_DIRECTORY | O_CLOEXEC);

	if (root < 0)
		die("cannot open the sandbox's root: %m; run `snugc doctor`");
	return root;
}

static void configure(void)
{
	const char *directory, *for_monitor;
	AUTO_FREE char *expanded = NULL;
	json_error_t error = { .text = "it needs two sockets" };
	int builds;

	if (service.socket_count != SOCKET_COUNT ||
	    json_unpack_ex(service.config, &error, JSON_STRICT, "{sb ss ss ss ss ss}", "build",
			   &builds, "store", &directory, "hosts", &filter.hosts_path, "policy",
			   &for_monitor, "registries", &for_monitor, "drop_ins", &for_monitor) < 0)
		die("the plan's entry for this service is wrong (%s); compile it again",
		    error.text);
	expanded = expand(service.variables, directory);
	store_open(&store, &service, expanded);
	filter_begin(&filter);
	filter.builds = builds;
	filter.root = open_sandbox_root();
	learn_engines_view();
	names_add(&(struct judgement){ .filter = &filter }, text_of(service.plan, "hostname"));
}

int main(void)
{
	service_open(&service);
	configure();
	monitor_start(&service, &engine_monitor);
	/* For the relays of published ports, the parser has the sandbox's network and no other. */
	if (!text_is(member(service.plan, "network"), "mode", "host"))
		service_enter_network(&service);
	confine(CONFINE_LINKS | CONFINE_INET | CONFINE_LISTEN);
	watch_begin(&filter);
	loop_accept(service.sockets[SANDBOX_SOCKET], on_connection, NULL);
	service_serve(&service);
	store_release(&store);
	filter_end(&filter);
	return 0;
}
