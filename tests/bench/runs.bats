#!/usr/bin/env bats
load bench
load ../e2e/lib/runs

@test "exec" {
	need bwrap jq
	snugc -o "$TEST_DIR/plan.json" .
	bubblewrap_plain "$TEST_DIR/plan.json"
	hold web
	compare 'snug exec, against plain bubblewrap' 0.50 300 snug exec -- /bin/true ::: "${BWRAP[@]}" /bin/true
}
