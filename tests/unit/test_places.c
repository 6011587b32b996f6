#include "executor/lib/plan/variables.h"
#include "executor/lib/util/util.h"
#include "tests/unit/unit.h"

TEST(a_path_is_within_a_directory_by_whole_names)
{
	CU_ASSERT_STRING_EQUAL(path_within("/home/me/src", "/home/me"), "/src");
	CU_ASSERT_STRING_EQUAL(path_within("/home/me", "/home/me"), "");
	CU_ASSERT_PTR_NULL(path_within("/home/metoo", "/home/me"));
	CU_ASSERT_PTR_NULL(path_within("/home", "/home/me"));
}

TEST(what_a_variable_holds_is_not_expanded_again)
{
	json_t *variables = json_pack("{ss ss}", "home", "/home/me", "target", "/srv/{home}");
	AUTO_FREE char *path = expand(variables, "{target}/{{home}{home}");

	CU_ASSERT_STRING_EQUAL(path, "/srv/{home}/{home}/home/me");
	json_decref(variables);
}
