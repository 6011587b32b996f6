/* Wildcards in paths: against text, and against a tree of files. */
#include <dirent.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "executor/lib/host/pattern.h"
#include "tests/unit/unit.h"

static char *expanded(const char *target, const char *template)
{
	json_auto_t *variables = json_pack("{ss}", "target", target);

	return pattern_expand(variables, template);
}

static bool holds(bool (*question)(const char *, const char *), const char *template,
		  const char *path)
{
	AUTO_FREE char *pattern = expanded("/p", template);

	return question(pattern, path);
}

TEST(a_star_stays_within_one_name)
{
	CU_ASSERT(holds(pattern_matches, "{target}/*.pem", "/p/a.pem"));
	CU_ASSERT(holds(pattern_matches, "{target}/*.pem", "/p/.pem"));
	CU_ASSERT(holds(pattern_matches, "{target}/*", "/p/.env"));
	CU_ASSERT(holds(pattern_matches, "{target}/a*b*c", "/p/abbcbc"));
	CU_ASSERT(!holds(pattern_matches, "{target}/*.pem", "/p/d/a.pem"));
	CU_ASSERT(!holds(pattern_matches, "{target}/*.pem", "/p/a.pem2"));
	CU_ASSERT(!holds(pattern_matches, "{target}/*", "/p"));
}

TEST(two_stars_stand_for_any_number_of_names)
{
	CU_ASSERT(holds(pattern_matches, "{target}/**/.env", "/p/.env"));
	CU_ASSERT(holds(pattern_matches, "{target}/**/.env", "/p/a/.b/.env"));
	CU_ASSERT(holds(pattern_matches, "/**/a/**/a/b", "/a/a/a/b"));
	CU_ASSERT(!holds(pattern_matches, "/**/a/**/a/b", "/a/b"));
	CU_ASSERT(!holds(pattern_matches, "{target}/**/.env", "/p2/.env"));
	CU_ASSERT(!holds(pattern_matches, "{target}/**/.env", "/p/x.env"));
}

TEST(nothing_else_is_special)
{
	CU_ASSERT(holds(pattern_matches, "{target}/[id]/*/{{a?\\", "/p/[id]/x/{a?\\"));
	CU_ASSERT(!holds(pattern_matches, "{target}/*/[id]", "/p/x/i"));
	CU_ASSERT(!holds(pattern_matches, "{target}/*/a?", "/p/x/ab"));
}

TEST(a_star_in_the_targets_own_path_is_literal)
{
	AUTO_FREE char *pattern = expanded("/a*/**", "{target}/*.pem");
	AUTO_FREE char *in_root = expanded("/", "{target}/*.pem");

	CU_ASSERT(pattern_matches(pattern, "/a*/**/k.pem"));
	CU_ASSERT(!pattern_matches(pattern, "/ab/**/k.pem"));
	CU_ASSERT(!pattern_matches(pattern, "/a*/k.pem"));
	CU_ASSERT(pattern_base_length(pattern) == strlen("/a*/**"));
	CU_ASSERT(pattern_matches(in_root, "/k.pem") && pattern_base_length(in_root) == 0);
}

TEST(a_match_covers_what_is_below_it)
{
	CU_ASSERT(holds(pattern_covers, "{target}/*/keys", "/p/a/keys/id"));
	CU_ASSERT(holds(pattern_covers, "{target}/plain", "/p/plain/id"));
	CU_ASSERT(!holds(pattern_matches, "{target}/*/keys", "/p/a/keys/id"));
	CU_ASSERT(!holds(pattern_covers, "{target}/*/keys", "/p/a"));
	CU_ASSERT(holds(pattern_leads_below, "{target}/*/keys", "/p/a"));
	CU_ASSERT(holds(pattern_leads_below, "{target}/*/keys", "/"));
	CU_ASSERT(!holds(pattern_leads_below, "{target}/*/keys", "/p/a/keys"));
	CU_ASSERT(!holds(pattern_leads_below, "{target}/*/keys", "/p/a/b"));
}

static json_t *found_in(const char *root, const char *template, json_t *unreadable)
{
	AUTO_FREE char *pattern = expanded(root, template);

	return pattern_find(pattern, unreadable);
}

static int type_at(const json_t *found, const char *root, const char *rest)
{
	AUTO_FREE char *path = format("%s/%s", root, rest);

	return (int)json_integer_value(json_object_get(found, path));
}

TEST(a_search_follows_no_link_and_reports_what_it_cannot_read)
{
	AUTO_FREE char *root = format("%s/treeXXXXXX", getenv("TMPDIR"));
	json_auto_t *unreadable = json_object();
	json_t *found;

	CU_ASSERT_FATAL(mkdtemp(root) && chdir(root) == 0 && make_directories("a/b") &&
			make_directories("d/.env/.env") && mknod("a/b/.env", S_IFREG, 0) == 0 &&
			symlink("a", "link") == 0 && symlink("a/b/.env", ".env") == 0);
	found = found_in(root, "{target}/**/.env", unreadable);
	CU_ASSERT(json_object_size(found) == 3 && json_object_size(unreadable) == 0);
	CU_ASSERT(type_at(found, root, "a/b/.env") == DT_REG);
	CU_ASSERT(type_at(found, root, "d/.env") == DT_DIR);
	CU_ASSERT(type_at(found, root, ".env") == DT_LNK);
	json_decref(found);

	/* A directory in which only one name could match need not be listed. */
	CU_ASSERT_FATAL(chmod("a/b", 0100) == 0);
	found = found_in(root, "{target}/a/*/.env", unreadable);
	CU_ASSERT(json_object_size(found) == 1 && json_object_size(unreadable) == 0);
	json_decref(found);
	json_decref(found_in(root, "{target}/**/.env", unreadable));
	CU_ASSERT(json_object_size(unreadable) == 1 && type_at(unreadable, root, "a/b"));
	chmod("a/b", 0700);
}
