/* The rules of a secret's `requests`. */
#include "executor/lib/net/request_rules.h"
#include "tests/unit/unit.h"

static bool covers(const char *pattern, const char *target)
{
	AUTO_FREE char *text = format("GET %s", pattern);
	struct request_rule rule;

	CU_ASSERT_PTR_NULL(request_rule_parse(text, &rule));
	return request_rule_covers(&rule, "GET", &(struct host){ 0 }, target, false);
}

TEST(a_star_stays_within_a_segment_and_two_cross_any_number)
{
	CU_ASSERT_TRUE(covers("/a/*.tgz", "/a/b.c.tgz"));
	CU_ASSERT_FALSE(covers("/a/*.tgz", "/a/b/c.tgz"));
	CU_ASSERT_FALSE(covers("/a/*", "/a/"));
	CU_ASSERT_FALSE(covers("/a/*", "/a/**"));
	CU_ASSERT_TRUE(covers("/a/**/z", "/a/z"));
	CU_ASSERT_TRUE(covers("/a/**/z", "/a/z/b/z?/y"));
	CU_ASSERT_FALSE(covers("/a/**/z", "/a/b?/z"));
	CU_ASSERT_TRUE(covers("/**", "/"));
	CU_ASSERT_FALSE(covers("/", "/a"));
}

TEST(a_star_does_not_end_within_an_escape)
{
	CU_ASSERT_TRUE(covers("/*1", "/x%411"));
	CU_ASSERT_FALSE(covers("/*1", "/x%41"));
}

TEST(a_path_that_has_two_readings_is_a_fault)
{
	static const char *const faulty[] = {
		"/a/.",	      "/a/.../b",
		"/a/..%20/b", "/a/%5c",
		"/a/%3b",     "/a/%3f",
		"/a/%23",     "/a/%00",
		"/a/%0a",     "/a/%",
		"/a/%4",      "/a/%u002e",
		"/a#/b",      "/a/%c0%ae%c0%ae",
		"//a",	      "/a/\xc3",
		"a",	      "/a/%ef%bc%8e%ef%bc%8e",
		"/%e2%80%a5",
	};
	AUTO_FREE char *longest = format("/%08191d", 0), *too_long = format("/%08192d", 0);

	CU_ASSERT_PTR_NULL(request_path_fault("/a/.b/c../%E6%97%A5%20x/?../%2f"));
	CU_ASSERT_PTR_NULL(request_path_fault(longest));
	CU_ASSERT_PTR_NOT_NULL(request_path_fault(too_long));
	for (size_t i = 0; i < ARRAY_LEN(faulty); i++)
		CU_ASSERT_PTR_NOT_NULL(request_path_fault(faulty[i]));
}
