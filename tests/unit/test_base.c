/* The helpers' shared base, on real sockets and in real processes. */
#include <errno.h>
#include <fcntl.h>
#include <netinet/in.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "executor/lib/net/http.h"
#include "executor/lib/net/relay.h"
#include "executor/lib/service/confine.h"
#include "executor/lib/util/util.h"
#include "tests/unit/unit.h"

TEST(a_field_longer_than_its_message_is_refused)
{
	static const uint8_t frame[] = { 0, 0, 0, 2, 'o', 'k' };
	struct reader whole = { frame, sizeof(frame) }, cut = { frame, sizeof(frame) - 1 };
	struct reader field = { 0 };

	CU_ASSERT_FALSE(read_field(&whole, 1, &field));
	CU_ASSERT_TRUE(read_field(&whole, 2, &field));
	CU_ASSERT(reader_is(field, "ok") && whole.left == 0);
	CU_ASSERT_FALSE(read_field(&cut, 16, &field));
	CU_ASSERT_PTR_EQUAL(cut.next, frame);
}

TEST(a_buffer_stops_at_its_limit_and_stays_stopped)
{
	AUTO_BUFFER struct buffer buffer = { .limit = 4 };

	buffer_add_text(&buffer, "abc");
	CU_ASSERT_FALSE(buffer.overflowed);
	buffer_add_text(&buffer, "de");
	buffer_add_text(&buffer, "f");
	CU_ASSERT_TRUE(buffer.overflowed);
	buffer_consume(&buffer, 1);
	CU_ASSERT_STRING_EQUAL(buffer_text(&buffer), "bc");
}

/* Two connections, each with the test at one end and a stream at the other. */
struct rig {
	int client, server;
	struct stream *from_client, *to_server;
};

static struct rig make_rig(void)
{
	int one[2], other[2];

	CU_ASSERT_FALSE_FATAL(socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, one));
	CU_ASSERT_FALSE_FATAL(socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, other));
	return (struct rig){ one[0], other[0], stream_open(one[1]), stream_open(other[1]) };
}

/* A loop that is stopped before it starts does what can be done now, and returns. */
static void settle(void)
{
	loop_stop();
	loop_run();
}

static void say(int fd, const char *text)
{
	CU_ASSERT_TRUE(write_all(fd, text, strlen(text)));
	settle();
}

/* What has arrived, and "<end>" if that has too. */
static const char *heard(int fd)
{
	static char text[4096];
	size_t length = 0;
	ssize_t count;

	while ((count = read(fd, text + length, sizeof(text) - sizeof("<end>") - length)) > 0)
		length += (size_t)count;
	stpcpy(text + length, count == 0 ? "<end>" : "");
	return text;
}

static void end_rig(struct rig *rig)
{
	close(rig->client);
	close(rig->server);
	settle();
}

TEST(a_relay_passes_a_half_close_on_and_keeps_the_other_way)
{
	struct rig rig = make_rig();

	relay_start(rig.from_client, rig.to_server);
	say(rig.client, "question");
	shutdown(rig.client, SHUT_WR);
	say(rig.server, "answer");
	CU_ASSERT_STRING_EQUAL(heard(rig.server), "question<end>");
	CU_ASSERT_STRING_EQUAL(heard(rig.client), "answer");
	end_rig(&rig);
}

TEST(a_relay_keeps_the_order_when_its_receiver_is_slow)
{
	static uint32_t sent[1 << 19], received[ARRAY_LEN(sent)];
	struct rig rig = make_rig();
	size_t written = 0, got = 0;

	for (uint32_t i = 0; i < ARRAY_LEN(sent); i++)
		sent[i] = i;
	relay_start(rig.from_client, rig.to_server);
	for (size_t round = 0; round < 10000 && got < sizeof(sent); round++) {
		ssize_t count = write(rig.client, (char *)sent + written, sizeof(sent) - written);
		size_t room = sizeof(received) - got;

		written += count > 0 ? (size_t)count : 0;
		stream_pass(rig.from_client, rig.to_server);
		count = read(rig.server, (char *)received + got, room < 30011 ? room : 30011);
		got += count > 0 ? (size_t)count : 0;
	}
	CU_ASSERT_TRUE(rig.from_client->bulk);
	CU_ASSERT_FALSE(memcmp(sent, received, sizeof(sent)));
	end_rig(&rig);
}

TEST(a_stream_takes_no_more_than_its_receiver_does)
{
	static const char piece[4096];
	struct rig rig = make_rig();
	size_t rounds = 0;

	while (write(rig.client, piece, sizeof(piece)) > 0 && ++rounds < 10000)
		while (stream_pass(rig.from_client, rig.to_server))
			continue;
	CU_ASSERT(rounds > 0 && rounds < 10000);
	CU_ASSERT(rig.to_server->out.length <= STREAM_CHUNK);
	stream_close(rig.from_client);
	stream_close(rig.to_server);
	end_rig(&rig);
}

static enum http_verdict by_target(struct http_proxy *proxy, struct http_head *request, void *data)
{
	(void)data;
	if (strcmp(request->target, "/no") == 0)
		return http_refuse(proxy, 403, "no");
	if (strcmp(request->target, "/collect") == 0)
		return HTTP_COLLECT;
	return strcmp(request->target, "/upgrade") == 0 ? HTTP_UPGRADE : HTTP_FORWARD;
}

static enum http_verdict add_mark(struct http_proxy *proxy, struct http_head *request,
				  struct buffer *body, void *data)
{
	(void)proxy, (void)request, (void)data;
	buffer_add_text(body, "!");
	return HTTP_FORWARD;
}

static struct rig make_proxy(void)
{
	static const struct http_policy policy = { .request = by_target, .body = add_mark };
	struct rig rig = make_rig();

	http_proxy_start(rig.from_client, rig.to_server, &policy, NULL);
	return rig;
}

#define GET(target) "GET " target " HTTP/1.1\r\n\r\n"
#define EMPTY_OK "HTTP/1.1 200 OK\r\nContent-Length: 0\r\n\r\n"
#define UPGRADE "Upgrade: websocket\r\nConnection: Upgrade\r\n\r\n"

TEST(each_pipelined_request_is_judged_in_its_turn)
{
	struct rig rig = make_proxy();

	say(rig.client, GET("/a") GET("/b") GET("/no") GET("/c"));
	CU_ASSERT_STRING_EQUAL(heard(rig.server), GET("/a"));
	say(rig.server, EMPTY_OK);
	CU_ASSERT_STRING_EQUAL(heard(rig.server), GET("/b"));
	say(rig.server, EMPTY_OK);
	CU_ASSERT_STRING_EQUAL(heard(rig.server), "<end>");
	CU_ASSERT_PTR_NOT_NULL(strstr(heard(rig.client), EMPTY_OK EMPTY_OK "HTTP/1.1 403"));
	end_rig(&rig);
}

TEST(a_request_that_two_parsers_might_read_differently_is_refused)
{
	static const char *const heads[] = {
		"Content-Length: 1\r\nContent-Length: 1\r\n",
		"Content-Length: 5\r\nTransfer-Encoding: chunked\r\n",
		"Transfer-Encoding: gzip, chunked\r\n",
		"Content-Length: +1\r\n",
		"Content-Length : 1\r\n",
		"Host: a\r\nhost: b\r\n",
		"A: b\rContent-Length: 1\r\n",
	};

	for (size_t i = 0; i < ARRAY_LEN(heads); i++) {
		AUTO_FREE char *request = format("POST / HTTP/1.1\r\n%s\r\n0\r\n\r\n", heads[i]);
		struct rig rig = make_proxy();

		say(rig.client, request);
		CU_ASSERT_STRING_EQUAL(heard(rig.server), "<end>");
		CU_ASSERT_NSTRING_EQUAL(heard(rig.client), "HTTP/1.1 400", 12);
		end_rig(&rig);
	}
}

TEST(headers_are_limited_to_64_kib)
{
	for (int size = 65000; size <= 66000; size += 1000) {
		AUTO_FREE char *request = format("GET / HTTP/1.1\r\nA: %0*d\r\n\r\n", size, 0);
		struct rig rig = make_proxy();

		say(rig.client, request);
		CU_ASSERT_EQUAL(strstr(heard(rig.client), " 431 ") != NULL, size > 65536);
		CU_ASSERT_EQUAL(*heard(rig.server) == 'G', size < 65536);
		end_rig(&rig);
	}
}

TEST(bodies_stream_and_a_collected_one_is_framed_anew)
{
	struct rig rig = make_proxy();

	say(rig.client, "PUT /a HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n2;x=y\r\nab\r\n");
	CU_ASSERT_STRING_EQUAL(heard(rig.server),
			       "PUT /a HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n2\r\nab\r\n");
	say(rig.client, "0\r\nTrailer: dropped\r\n\r\n");
	CU_ASSERT_STRING_EQUAL(heard(rig.server), "0\r\n\r\n");
	say(rig.server, EMPTY_OK);
	say(rig.client,
	    "PUT /collect HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n1\r\na\r\n0\r\n\r\n");
	CU_ASSERT_STRING_EQUAL(heard(rig.server),
			       "PUT /collect HTTP/1.1\r\nContent-Length: 2\r\n\r\na!");
	end_rig(&rig);
}

#define STATUS "HTTP/1.1 200 OK\r\n"
#define CHUNKS "Transfer-Encoding: chunked\r\n\r\n"
#define SIZED_AB "Content-Length: 2\r\n\r\nab"

TEST(a_loose_response_is_passed_on_with_one_framing)
{
	static const char *const cases[][2] = {
		{ "\nHTTP/1.1  200 OK\nA:b\ncontent-length: +2\n\nab", STATUS "A: b\r\n" SIZED_AB },
		{ "HTTP/1.1 200\r\n" SIZED_AB, "HTTP/1.1 200 \r\n" SIZED_AB },
		{ STATUS "A b : c\r\n\t d\re\r\nno colon\r\n" SIZED_AB,
		  STATUS "A b: c d e\r\n" SIZED_AB },
		{ STATUS "Content-Length: 2, 2\r\n" SIZED_AB, STATUS SIZED_AB },
		{ STATUS "Transfer-Encoding: identity\r\n" SIZED_AB, STATUS SIZED_AB },
		{ STATUS "Content-Length: 9\r\n" SIZED_AB,
		  STATUS "Content-Length: 2\r\nConnection: close\r\n\r\nab<end>" },
		{ STATUS "Content-Length: 9\r\n" CHUNKS "2 ;x\nab\n0\nSum: 1\n\n",
		  STATUS CHUNKS "2\r\nab\r\n0\r\nSum: 1\r\n\r\n" },
		{ STATUS "Transfer-Encoding: gzip, Chunked\r\n\r\n0\r\n\r\n",
		  STATUS "Transfer-Encoding: gzip\r\n" CHUNKS "0\r\n\r\n" },
	};

	for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
		struct rig rig = make_proxy();
		const char *got;

		say(rig.client, GET("/"));
		say(rig.server, cases[i][0]);
		got = heard(rig.client);
		CU_ASSERT_STRING_EQUAL(got, cases[i][1]);
		end_rig(&rig);
	}
}

TEST(a_response_whose_end_cannot_be_found_is_refused)
{
	static const char *const cases[] = {
		"SSH-2.0-x\r\n",
		"HTTP/1.1 20 OK\r\n\r\n",
		STATUS "Content-Length: -1\r\n\r\n",
		STATUS CHUNKS "-2\r\n",
		STATUS CHUNKS "10000000000000000\r\n",
	};

	for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
		struct rig rig = make_proxy();

		say(rig.client, GET("/"));
		say(rig.server, cases[i]);
		CU_ASSERT_NSTRING_EQUAL(heard(rig.client), "HTTP/1.1 502", 12);
		end_rig(&rig);
	}
}

TEST(the_answer_to_head_has_no_body_to_wait_for)
{
	struct rig rig = make_proxy();

	say(rig.client, "HEAD / HTTP/1.1\r\n\r\n" GET("/b"));
	heard(rig.server);
	say(rig.server, "HTTP/1.1 200 OK\r\nContent-Length: 99\r\n\r\n");
	CU_ASSERT_STRING_EQUAL(heard(rig.server), GET("/b"));
	end_rig(&rig);
}

TEST(bytes_pass_unjudged_only_after_an_upgrade_that_the_server_took)
{
	static const char *const cases[][3] = {
		{ "/upgrade", "HTTP/1.1 101 Go\r\n" UPGRADE, GET("/no") },
		{ "/upgrade", EMPTY_OK, "<end>" },
		{ "/other", "HTTP/1.1 101 Go\r\n" UPGRADE, "<end>" },
	};

	for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
		AUTO_FREE char *request =
			format("GET %s HTTP/1.1\r\n" UPGRADE GET("/no"), cases[i][0]);
		struct rig rig = make_proxy();

		say(rig.client, request);
		CU_ASSERT_PTR_NULL(strstr(heard(rig.server), "/no"));
		say(rig.server, cases[i][1]);
		CU_ASSERT_STRING_EQUAL(heard(rig.server), cases[i][2]);
		end_rig(&rig);
	}
}

enum power { MAKES_INET = 1, MAKES_UNIX = 2, READS = 4, WRITES = 8, FORKS = 16, SIGNALS = 32 };

static int powers(void)
{
	pid_t child = fork();

	if (child == 0)
		_exit(0);
	return (socket(AF_INET, SOCK_STREAM, 0) >= 0) * MAKES_INET |
	       (socket(AF_UNIX, SOCK_STREAM, 0) >= 0) * MAKES_UNIX |
	       (open("/dev/null", O_RDONLY) >= 0) * READS |
	       (open("/dev/null", O_WRONLY) >= 0) * WRITES | (child > 0) * FORKS |
	       (kill(getpid(), 0) == 0) * SIGNALS;
}

static int powers_of_child(bool confined, unsigned int needs)
{
	pid_t child = fork();
	int status = 0;

	if (child == 0) {
		confine_allow_reading("/dev/null");
		if (confined)
			confine(needs);
		_exit(powers());
	}
	waitpid(child, &status, 0);
	return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

TEST(a_confined_process_has_only_what_it_asked_for)
{
	CU_ASSERT_EQUAL(powers_of_child(false, 0), 2 * SIGNALS - 1);
	CU_ASSERT_EQUAL(powers_of_child(true, CONFINE_NOTHING), 0);
	CU_ASSERT_EQUAL(powers_of_child(true, CONFINE_INET | CONFINE_THREADS), MAKES_INET);
	CU_ASSERT_EQUAL(powers_of_child(true, CONFINE_UNIX | CONFINE_READ), MAKES_UNIX | READS);
}
