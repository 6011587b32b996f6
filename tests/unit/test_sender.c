/* What the gateway's sender takes: requests as records, and the output of a secret's command. */
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "executor/helpers/gateway/sender/sender.h"
#include "tests/unit/unit.h"

#define SIZED "POST /a HTTP/1.1\r\nHost: a.test\r\nA: \r\nContent-Length: 4\r\n\r\nbody"
#define AUTO_PARSER __attribute__((cleanup(http_parser_clear)))

static void parse(const char *text, struct http_parser *request)
{
	AUTO_BUFFER struct buffer in = { 0 };

	buffer_add_text(&in, text);
	CU_ASSERT_TRUE(http_parse_request(request, &in) && request->complete);
}

/* Hands the request over in pieces of `step` bytes. Returns whether the sender took all of it. */
static bool hand_over(const struct http_parser *sent, size_t step, struct http_parser *taken)
{
	AUTO_BUFFER struct buffer records = { 0 };
	AUTO_BUFFER struct buffer in = { 0 };

	CU_ASSERT_TRUE(request_write_records(sent, true, &records));
	while (records.length > 0) {
		buffer_add(&in, records.data, step < records.length ? step : records.length);
		buffer_consume(&records, step);
		if (!request_read_records(taken, &in))
			return false;
	}
	return taken->complete && in.length == 0;
}

static bool is_taken(const struct http_parser *sent)
{
	AUTO_PARSER struct http_parser taken = { 0 };

	return hand_over(sent, SIZE_MAX, &taken);
}

TEST(a_request_is_the_same_after_its_records_however_they_are_cut)
{
	static const char *const cases[] = {
		SIZED,
		"GET /?q HTTP/1.0\r\nConnection: close\r\n\r\n",
		"GET / HTTP/1.1\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n\r\n",
		"PUT / HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n2\r\nab\r\n0\r\n\r\n",
	};

	for (size_t i = 0; i < ARRAY_LEN(cases); i++)
		for (size_t step = 1; step < 9; step++) {
			AUTO_PARSER struct http_parser sent = { 0 };
			AUTO_PARSER struct http_parser taken = { 0 };
			AUTO_BUFFER struct buffer out = { 0 };

			parse(cases[i], &sent);
			CU_ASSERT_TRUE(hand_over(&sent, step, &taken));
			CU_ASSERT_TRUE(http_write(&taken, true, &out));
			CU_ASSERT_STRING_EQUAL(buffer_text(&out), cases[i]);
		}
}

static bool is_taken_with(const char *name, const char *value)
{
	AUTO_PARSER struct http_parser sent = { 0 };

	parse(SIZED, &sent);
	http_add_header(&sent.head, name, value);
	return is_taken(&sent);
}

TEST(no_header_can_hide_a_second_request)
{
	AUTO_FREE char *large = format("%060000d", 0);
	AUTO_FREE char *too_large = format("%070000d", 0);

	CU_ASSERT_TRUE(is_taken_with("B", large));
	CU_ASSERT_FALSE(is_taken_with("B", too_large));
	CU_ASSERT_FALSE(is_taken_with("B", "b\r\nHost: b.test"));
	CU_ASSERT_FALSE(is_taken_with("host", "b.test"));
	CU_ASSERT_FALSE(is_taken_with("content-length", "0"));
	CU_ASSERT_FALSE(is_taken_with("Transfer-Encoding", "chunked"));
	CU_ASSERT_FALSE(is_taken_with("Transfer-Encoding\xa0", "chunked"));
	CU_ASSERT_FALSE(is_taken_with("Connection", "Upgrade"));
	CU_ASSERT_FALSE(is_taken_with("", "b"));
}

TEST(a_body_has_the_length_of_its_head_and_the_first_line_is_one)
{
	AUTO_PARSER struct http_parser sent = { 0 };

	parse(SIZED, &sent);
	for (sent.head.length = 3; sent.head.length < 6; sent.head.length++)
		CU_ASSERT_EQUAL(is_taken(&sent), sent.head.length == 4);
	sent.head.length = 4;
	sent.head.framing = HTTP_UNFRAMED;
	CU_ASSERT_FALSE(is_taken(&sent));
	sent.head.framing = HTTP_CHUNKED;
	CU_ASSERT_TRUE(is_taken(&sent));
	sent.head.minor_version = 0;
	CU_ASSERT_FALSE(is_taken(&sent));
	sent.head.minor_version = 1;
	sent.head.method = "trace";
	CU_ASSERT_FALSE(is_taken(&sent));
	sent.head.method = "GET";
	http_set_target(&sent.head, "/ HTTP/1.1");
	CU_ASSERT_FALSE(is_taken(&sent));
}

static bool gives(const char *script, unsigned int seconds, const char *text, const char *absence)
{
	struct fetched fetched =
		command_fetch((const char *[]){ "sh", "-c", script, NULL }, seconds, "cure");
	bool as_expected = text ? fetched.text && strcmp(fetched.text, text) == 0
				: fetched.absence && strstr(fetched.absence, absence);

	free(fetched.text);
	free(fetched.absence);
	return as_expected;
}

TEST(a_commands_output_is_bounded_and_its_errors_are_not_kept)
{
	CU_ASSERT(gives("head -c 3M /dev/zero >&2; printf token", 60, "token", NULL));
	CU_ASSERT(gives("head -c 1M /dev/zero", 60, NULL, "a NUL byte"));
	CU_ASSERT(gives("cat /dev/zero", 60, NULL, "over 1 MiB"));
	CU_ASSERT(gives("echo why >&2; exit 3", 60, NULL, "status 3 (why); cure"));
}

TEST(a_command_that_does_not_end_is_killed_with_its_children)
{
	AUTO_FREE char *script = NULL;
	int ends[2];

	/* The pipe reaches its end when the grandchild has gone. */
	CU_ASSERT_FATAL(pipe(ends) == 0);
	script = format("sleep 600 >/proc/%d/fd/%d; true", getpid(), ends[1]);
	CU_ASSERT(gives(script, 1, NULL, "did not end within 1 s"));
	close(ends[1]);
	CU_ASSERT_EQUAL(poll(&(struct pollfd){ .fd = ends[0] }, 1, 20000), 1);
	close(ends[0]);
}
