/* check, resolve and lower, on profiles given as text. */
#include "compiler/profile/diag.h"
#include "tests/lib/scratch.h"
#include "tests/unit/unit.h"

#define NAMES(...) ((const char *const[]){ __VA_ARGS__, NULL })

static bool gives(const char *text, const char *const names[], const char *wanted)
{
	AUTO_FREE char *result = compile_text(text, strlen(text), names);

	return strstr(result, wanted);
}

TEST(a_path_has_one_spelling)
{
	CU_ASSERT(gives("profile.a.tmpfs = ['~//x/./y/']", NAMES("a"), "\"at\": \"{home}/x/y\""));
	CU_ASSERT(gives("profile.a.tmpfs = ['/a{{b']", NAMES("a"), "\"at\": \"/a{{b\""));
	CU_ASSERT(gives("profile.a.tmpfs = ['/a{b']", NAMES("a"), "unknown variable"));
	CU_ASSERT(gives("profile.a.tmpfs = ['{home}x']", NAMES("a"), "followed by"));
}

TEST(sizes_and_times_do_not_overflow)
{
	CU_ASSERT(gives("profile.a.limits.file_size = '3GiB'", NAMES("a"), "3221225472"));
	CU_ASSERT(gives("profile.a.limits.file_size = '16777217TiB'", NAMES("a"), "out of range"));
	CU_ASSERT(gives("profile.a.limits.timeout = '99999999999999999999s'", NAMES("a"), "range"));
	CU_ASSERT(gives("profile.a.limits.timeout = '0s'", NAMES("a"), "out of range"));
	CU_ASSERT(gives("profile.a.limits.timeout = '-1s'", NAMES("a"), "expected a time"));
}

TEST(each_rule_settles_a_difference)
{
	const char *text = "profile.a = { network = 'host', limits.open_files = 9, mtu = 1400 }\n"
			   "profile.b = { network = 'egress', limits.open_files = 10 }\n"
			   "profile.c = { mtu = 1500 }\n";

	CU_ASSERT(gives(text, NAMES("a", "b"), "\"mode\": \"host\""));
	CU_ASSERT(gives(text, NAMES("a", "b"), "\"value\": 9, \"from\": [\"a\"]"));
	CU_ASSERT(gives(text, NAMES("a", "c"), "disagree on mtu"));
}

TEST(a_grant_is_optional_only_if_all_say_so)
{
	const char *text = "profile.a = { ro = ['/x'], optional = ['/x'] }\nprofile.b.ro = ['/x']";

	CU_ASSERT(gives(text, NAMES("a"), "\"/x\", \"kind\": \"ro\", \"optional\": true"));
	CU_ASSERT(
		gives(text, NAMES("a", "b"), "\"/x\", \"kind\": \"ro\", \"from\": [\"a\", \"b\"]"));
}

TEST(optional_true_covers_the_hosts_paths_and_weakens_no_restriction)
{
	const char *text = "[profile.a]\noptional = true\nro = ['/x', '/y:/z', '/usr']\n"
			   "hide = ['/x/h']\nprotect = ['/x/p', '/x/w']\nwatch = ['/x/w']\n"
			   "[profile.b]\noptional = false\nro = ['/b']";

	CU_ASSERT(gives(text, NAMES("a"), "\"/x\", \"kind\": \"ro\", \"optional\": true"));
	CU_ASSERT(gives(text, NAMES("a"), "\"source\": \"/y\", \"optional\": true"));
	CU_ASSERT(gives(text, NAMES("a"), "\"/x/w\", \"kind\": \"protect\", \"optional\": true"));
	CU_ASSERT(gives(text, NAMES("a"), "\"/x/p\", \"kind\": \"protect\", \"from\""));
	CU_ASSERT(gives(text, NAMES("a"), "\"/x/h\", \"kind\": \"hide\", \"from\""));
	CU_ASSERT(gives(text, NAMES("a"), "\"/usr\", \"kind\": \"ro\", \"from\""));
	CU_ASSERT(gives(text, NAMES("a", "b"), "\"/b\", \"kind\": \"ro\", \"from\""));
}

TEST(a_declared_type_holds_in_its_own_profile_alone)
{
	const char *text = "profile.a.environ = { merge.X = '{target}', types.X = 'path-list' }\n";
	AUTO_FREE char *both = format("%sprofile.b.environ.merge.X = '{target}'", text);

	CU_ASSERT(gives(text, NAMES("a"), "\"list\": [\"{target}\"]"));
	CU_ASSERT(gives(both, NAMES("a"), "does not know to be a search path"));
}

TEST(a_hint_is_near_or_absent)
{
	struct guess near = { .word = "incldue" }, far = { .word = "xyz" };

	guess_offer(&near, "identity");
	guess_offer(&near, "include");
	guess_offer(&far, "ro");
	CU_ASSERT_STRING_EQUAL(near.best, "include");
	CU_ASSERT_PTR_NULL(far.best);
}

#define PROFILES 6
#define LINES 5

/* One of each row can stand in a profile. */
static const char *const rows[][4] = {
	{ "ro = ['/a', '/b:/c']", "ro = ['/b:/c', '~/x', '/a']", "ro = ['/a/d']", "" },
	{ "rw = ['/a']", "tmpfs = ['/t/u', '/t']", "cache = ['/t', '~/x']", "overlay = ['/a']" },
	{ "hide = ['{target}/k/l']", "protect = ['/a', '{target}/k/m']", "hide = ['/b/e']", "" },
	{ "environ.set.A = '1'", "environ.merge.PATH = ['{target}/b', '{target}/a']",
	  "environ.sanitise.PATH = true", "environ.inherit.TERM = true" },
	{ "limits.open_files = 5", "limits.open_files = 7", "syscalls.allow = ['perf', 'nesting']",
	  "syscalls.deny = ['perf', 'uname']" },
};

static char *profile_text(const unsigned int choices[PROFILES][LINES], bool backwards)
{
	char *text = NULL;
	size_t size;
	FILE *out = open_memstream(&text, &size);

	for (size_t i = 0; i < PROFILES; i++) {
		size_t p = backwards ? PROFILES - 1 - i : i;

		fprintf(out, "[profile.p%zu]\n", p);
		for (size_t j = 0; j < LINES; j++) {
			size_t line = backwards ? LINES - 1 - j : j;

			fprintf(out, "%s\n", rows[line][choices[p][line]]);
		}
	}
	fclose(out);
	return text;
}

TEST(order_and_repetition_never_change_a_plan)
{
	static const char *const names[PROFILES] = { "p0", "p1", "p2", "p3", "p4", "p5" };
	unsigned int seed = 1, choices[PROFILES][LINES];

	for (int round = 0; round < 200; round++) {
		const char *shuffled[3 * PROFILES + 1] = { 0 }, *sorted[PROFILES + 1] = { 0 };
		AUTO_FREE char *text = NULL, *other = NULL, *plan = NULL, *again = NULL;
		size_t count = 1 + (size_t)rand_r(&seed) % PROFILES;

		for (size_t i = 0; i < (size_t)PROFILES * LINES; i++)
			choices[i / LINES][i % LINES] = (unsigned int)rand_r(&seed) % 4;
		for (size_t i = 0; i < 3 * count; i++)
			shuffled[i] = names[i < 2 * count ? (size_t)rand_r(&seed) % count
							  : 3 * count - 1 - i];
		memcpy(sorted, names, count * sizeof(*names));
		text = profile_text(choices, false);
		other = profile_text(choices, true);
		plan = compile_text(text, strlen(text), sorted);
		again = compile_text(other, strlen(other), shuffled);
		CU_ASSERT_PTR_NOT_NULL_FATAL(strstr(plan, "\"snug_plan\""));
		CU_ASSERT_PTR_NOT_NULL_FATAL(strstr(again, "\"snug_plan\""));
		/* A warning before it names a line, and the lines have moved. */
		CU_ASSERT_STRING_EQUAL_FATAL(strstr(plan, "\"snug_plan\""),
					     strstr(again, "\"snug_plan\""));
	}
}
