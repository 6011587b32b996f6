#include <sodium.h>
#include <string.h>

#include "executor/helpers/gateway/monitor/monitor.h"
#include "executor/helpers/gateway/parser/parser.h"
#include "executor/helpers/gateway/sender/sender.h"
#include "executor/lib/settings/urls.h"
#include "tests/unit/unit.h"

static struct host *host(const char *text)
{
	static struct host hosts[4];
	static size_t next;
	struct host *result = &hosts[next++ % ARRAY_LEN(hosts)];

	CU_ASSERT_PTR_NULL(host_parse(text, result));
	return result;
}

TEST(each_host_has_one_spelling)
{
	static const char *const cases[][2] = {
		{ "Example.ORG.", "example.org" },    { "*.A.test:0443", "*.a.test:443" },
		{ "2001:DB8:0::1", "[2001:db8::1]" }, { "[::1]:22", "[::1]:22" },
		{ "::ffff:10.0.0.1", "10.0.0.1" },    { "_acme.3com.test", "_acme.3com.test" },
	};

	for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
		struct host_text text = host_text(host(cases[i][0]));

		CU_ASSERT_STRING_EQUAL(text.text, cases[i][1]);
	}
}

TEST(what_is_no_host_is_refused)
{
	static const char *const cases[] = {
		"",	   ".",		"*",	     "*.",	     "a..test",
		".a.test", "a.*.test",	"a.test:",   "a:0",	     "a.test:+80",
		"a:1:2",   "[a.test]",	"[::1",	     "[::1]x",	     "127.1",
		"0x7f01",  "1.2.3.256", "*.1.2.3.4", "fe80::1%eth0", "a.test/8",
		"a b",
	};
	char longest[HOST_NAME_SIZE + 1] = "";
	struct host parsed;

	for (size_t i = 0; i < ARRAY_LEN(cases); i++)
		CU_ASSERT_PTR_NOT_NULL(host_parse(cases[i], &parsed));
	for (size_t i = 0; i < HOST_NAME_SIZE - 1; i++)
		longest[i] = i % 10 == 9 ? '.' : 'a';
	CU_ASSERT_PTR_NULL(host_parse(longest, &parsed));
	longest[HOST_NAME_SIZE - 1] = 'a';
	CU_ASSERT_PTR_NOT_NULL(host_parse(longest, &parsed));
	CU_ASSERT_TRUE(host_parse_bytes("a.test\0b", 6, &parsed));
	CU_ASSERT_FALSE(host_parse_bytes("a.test\0b", 8, &parsed));
	CU_ASSERT_FALSE(host_parse_bytes("*.a.test", 8, &parsed));
}

TEST(patterns_match_whole_labels_and_their_ports)
{
	CU_ASSERT_TRUE(host_allows(host("*.a.test"), host("x.y.a.test:443")));
	CU_ASSERT_FALSE(host_allows(host("*.a.test"), host("a.test:443")));
	CU_ASSERT_FALSE(host_allows(host("*.a.test"), host("xa.test:443")));
	CU_ASSERT_FALSE(host_allows(host("a.test"), host("xa.test:443")));
	CU_ASSERT_FALSE(host_allows(host("a.test"), host("*.a.test")));
	CU_ASSERT_FALSE(host_allows(host("a.test"), host("a.test:22")));
	CU_ASSERT_FALSE(host_allows(host("a.test:443"), host("a.test")));
	CU_ASSERT_TRUE(host_denies(host("a.test"), host("a.test:22")));
	CU_ASSERT_FALSE(host_denies(host("a.test:80"), host("a.test:22")));
}

TEST(only_public_addresses_have_no_class)
{
	static const char *const closed[] = {
		"127.255.0.1", "0.0.0.0",	  "10.0.0.0",	  "172.31.255.255",  "192.168.1.1",
		"100.64.0.1",  "169.254.0.1",	  "224.0.0.1",	  "255.255.255.255", "::",
		"::1",	       "::ffff:10.0.0.1", "::10.0.0.1",	  "fe80::1",	     "fd00::1",
		"ff02::1",     "64:ff9b::7f00:1", "2002:a00:1::",
	};
	static const char *const open[] = { "203.0.113.1", "172.32.0.0",  "172.15.255.255",
					    "100.128.0.0", "2001:db8::1", "64:ff9b::cb00:7101" };

	for (size_t i = 0; i < ARRAY_LEN(closed); i++)
		CU_ASSERT_PTR_NOT_NULL(address_class(&host(closed[i])->address));
	for (size_t i = 0; i < ARRAY_LEN(open); i++)
		CU_ASSERT_PTR_NULL(address_class(&host(open[i])->address));
}

TEST(a_proxy_loses_its_login_and_nothing_else)
{
	static const char *const cases[][2] = {
		{ "http://a.test:3128/", "http://a.test:3128/" },
		{ "socks5h://me:hush@a.test", "socks5h://a.test" },
		{ "http://me:p@ss/word@a.test", "http://a.test" },
		{ "me:odd://word@a.test:8080", "a.test:8080" },
	};

	for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
		AUTO_FREE char *bare = proxy_without_login(cases[i][0]);

		CU_ASSERT_STRING_EQUAL(bare, cases[i][1]);
	}
}

TEST(no_proxy_is_read_as_other_tools_read_it)
{
	CU_ASSERT_TRUE(no_proxy_exempts("*", host("a.test:443")));
	CU_ASSERT_TRUE(no_proxy_exempts("localhost, a.test", host("x.a.test:443")));
	CU_ASSERT_TRUE(no_proxy_exempts(".a.test:443", host("a.test:443")));
	CU_ASSERT_TRUE(no_proxy_exempts("10.0.0.0/8", host("10.1.2.3:80")));
	CU_ASSERT_FALSE(no_proxy_exempts("10.0.0.0/8", host("11.1.2.3:80")));
	CU_ASSERT_FALSE(no_proxy_exempts(",a.test", host("xa.test:443")));
	CU_ASSERT_FALSE(no_proxy_exempts("a.test:80", host("a.test:443")));
}

static void add_prefixed(struct buffer *out, size_t width, struct buffer *field)
{
	buffer_add_number(out, width, field->length);
	buffer_add(out, field->data, field->length);
	buffer_clear(field);
}

/* A hello with `count` server name extensions, in records of `piece` bytes. */
static void make_hello(struct buffer *out, size_t count, size_t piece)
{
	static const char name[] = "\0\0\0\x0b\0\x09\0\0\x06"
				   "A.test";
	struct buffer extensions = { 0 }, body = { 0 }, message = { 0 };

	while (count-- > 0)
		buffer_add(&extensions, name, sizeof(name) - 1);
	buffer_add(&body, (uint8_t[38]){ 3, 3 }, 38);
	add_prefixed(&body, 2, &extensions);
	buffer_add_number(&message, 1, 1);
	add_prefixed(&message, 3, &body);
	while (message.length > 0) {
		buffer_add(&body, message.data, piece < message.length ? piece : message.length);
		buffer_consume(&message, piece);
		buffer_add_text(out, "\x16\3\1");
		add_prefixed(out, 2, &body);
	}
}

TEST(a_hello_is_read_however_it_is_cut)
{
	for (size_t piece = 1; piece < 70; piece++) {
		AUTO_BUFFER struct buffer hello = { 0 };
		struct host name;

		make_hello(&hello, 1, piece);
		CU_ASSERT_EQUAL(greeting_classify(buffer_reader(&hello), &name), PROTOCOL_TLS);
		CU_ASSERT_STRING_EQUAL(name.name, "a.test");
		for (size_t length = 0; length < hello.length; length++)
			CU_ASSERT_EQUAL(
				greeting_classify((struct reader){ hello.data, length }, &name),
				PROTOCOL_UNDECIDED);
	}
}

TEST(a_hello_with_two_names_is_refused)
{
	AUTO_BUFFER struct buffer hello = { 0 };
	struct host name;

	make_hello(&hello, 2, 1000);
	CU_ASSERT_EQUAL(greeting_classify(buffer_reader(&hello), &name), PROTOCOL_BAD_TLS);
}

static enum protocol classify(const char *text)
{
	struct host name;

	return greeting_classify((struct reader){ (const uint8_t *)text, strlen(text) }, &name);
}

TEST(only_what_may_become_a_request_is_held_back)
{
	CU_ASSERT_EQUAL(classify("GET / HTTP/1.1\r\n"), PROTOCOL_HTTP);
	CU_ASSERT_EQUAL(classify("\r\nODD / HTTP/1.0\n"), PROTOCOL_HTTP);
	CU_ASSERT_EQUAL(classify("GE"), PROTOCOL_UNDECIDED);
	CU_ASSERT_EQUAL(classify("GET /a"), PROTOCOL_UNDECIDED);
	CU_ASSERT_EQUAL(classify("GET key\r\n"), PROTOCOL_OTHER);
	CU_ASSERT_EQUAL(classify("PING"), PROTOCOL_OTHER);
	CU_ASSERT_EQUAL(classify("SSH-2.0-x\r\n"), PROTOCOL_OTHER);
}

static void with_secret(char *value, void (*check)(struct http_head *head))
{
	struct secret secret = { "T", "PLACEHOLDER", value, .hosts = { host("a.test"), 1 } };
	struct host kept = *secret.hosts.hosts;
	struct http_head head = { 0 };

	secret.hosts.hosts = &kept;
	secrets = (struct secrets){ &secret, 1 };
	check(&head);
	secrets = (struct secrets){ 0 };
	http_head_clear(&head);
}

static void check_both_ways(struct http_head *head)
{
	http_add_header(head, "Host", "PLACEHOLDER");
	http_add_header(head, "A", "PPLACEHOLDER PLACEHOLDE");
	CU_ASSERT_TRUE(swap_in_secrets(head, host("b.test:443")));
	CU_ASSERT_STRING_EQUAL(http_header(head, "A"), "PPLACEHOLDER PLACEHOLDE");
	CU_ASSERT_TRUE(swap_in_secrets(head, host("a.test:443")));
	CU_ASSERT_STRING_EQUAL(http_header(head, "A"), "P<PLACEHOLDER> PLACEHOLDE");
	CU_ASSERT_STRING_EQUAL(http_header(head, "Host"), "PLACEHOLDER");
	swap_out_secrets(head);
	CU_ASSERT_STRING_EQUAL(http_header(head, "A"), "PPLACEHOLDER PLACEHOLDE");
}

TEST(a_secret_is_swapped_in_once_and_out_again)
{
	with_secret((char[]){ "<PLACEHOLDER>" }, check_both_ways);
}

static void check_limit(struct http_head *head)
{
	AUTO_BUFFER struct buffer many = { 0 };

	http_add_header(head, "A", "PLACEHOLDER");
	CU_ASSERT_TRUE(swap_in_secrets(head, host("a.test:443")));
	for (size_t i = 0; i < 10; i++)
		buffer_add_text(&many, "PLACEHOLDER");
	http_set_header(head, "A", buffer_text(&many));
	CU_ASSERT_FALSE(swap_in_secrets(head, host("a.test:443")));
}

TEST(headers_cannot_be_grown_past_their_limit)
{
	AUTO_FREE char *value = format("%010000d", 0);

	with_secret(value, check_limit);
}

static char *in_base64(const char *plain)
{
	size_t size = sodium_base64_ENCODED_LEN(strlen(plain), sodium_base64_VARIANT_ORIGINAL);

	return sodium_bin2base64(allocate(size, 1), size, (const uint8_t *)plain, strlen(plain),
				 sodium_base64_VARIANT_ORIGINAL);
}

/* Sends `login`, and has the server quote what it got after `before`. */
static void check_quoted_login(struct http_head *head, const char *login, const char *before)
{
	AUTO_FREE char *own = in_base64(login);
	AUTO_FREE char *header = format("Basic %s", own);
	AUTO_FREE char *expected = format("%s%s.", before, own);
	AUTO_FREE char *quoted = NULL;

	http_set_header(head, "Authorization", header);
	CU_ASSERT_TRUE(swap_in_secrets(head, host("a.test:443")));
	quoted = format("%s%s.", before, http_header(head, "Authorization") + strlen("Basic "));
	CU_ASSERT_STRING_NOT_EQUAL(quoted, expected);
	http_set_header(head, "Quoted", quoted);
	swap_out_secrets(head);
	CU_ASSERT_STRING_EQUAL(http_header(head, "Quoted"), expected);
	CU_ASSERT_STRING_EQUAL(http_header(head, "Authorization"), header);
}

static void check_logins(struct http_head *head)
{
	static const char *const logins[] = { "PLACEHOLDER:", ":PLACEHOLDER", "a:PLACEHOLDER",
					      "ab:PLACEHOLDER", "PLACEHOLDER:PLACEHOLDER" };
	static const char *const befores[] = { "", "bad login: Basic ", "k=", "/", "/a", "/ab" };

	for (size_t i = 0; i < ARRAY_LEN(logins); i++)
		for (size_t j = 0; j < ARRAY_LEN(befores); j++)
			check_quoted_login(head, logins[i], befores[j]);
}

TEST(a_login_comes_back_as_the_client_sent_it_wherever_it_is_quoted)
{
	with_secret((char[]){ "a dummy?>~ value" }, check_logins);
}

static void check_cut_login(struct http_head *head)
{
	/* "me:12345678:more", less its first digit and its last six. */
	http_add_header(head, "A", "WU6MTIzNDU2Nzg6bW");
	http_add_header(head, "B", "bWU6MTIzNDU2Nzk6bW9yZQ==");
	swap_out_secrets(head);
	CU_ASSERT_STRING_EQUAL(http_header(head, "A"), "WU6UExBQ0VIT0xERVI6bQ==");
	CU_ASSERT_STRING_EQUAL(http_header(head, "B"), "bWU6MTIzNDU2Nzk6bW9yZQ==");
}

TEST(a_login_is_masked_though_its_ends_are_cut_off)
{
	with_secret((char[]){ "12345678" }, check_cut_login);
}

TEST(a_range_allows_no_loopback_or_link_local_address_and_denies_any)
{
	static const char *const unusual[] = { "127.0.0.1:80", "169.254.0.1:80", "224.0.0.1:80" };
	struct host everywhere;

	CU_ASSERT_PTR_NULL(host_parse_entry("0.0.0.0/0", &everywhere));
	CU_ASSERT_TRUE(host_allows(&everywhere, host("10.0.0.1:80")));
	for (size_t i = 0; i < ARRAY_LEN(unusual); i++) {
		CU_ASSERT_FALSE(host_allows(&everywhere, host(unusual[i])));
		CU_ASSERT_TRUE(host_denies(&everywhere, host(unusual[i])));
	}
}
