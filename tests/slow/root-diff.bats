#!/usr/bin/env bats
# diff against what sandboxes can really do. FULL_SIZE=1 makes it a long search.
load ../e2e/lib/common

setup() { TEST_TIMEOUT=$((FULL_SIZE ? 3000 : 240)) common_setup; }

@test "where diff exits with 0, a probe can do nothing new" {
	local system=/mnt/system home=$TEST_DIR/tester

	# A link below a directory that all can write, as the tests' is, would not be the system's.
	mount -t tmpfs -o mode=755 system /mnt
	as tester mkdir -p "$home/project"
	mkdir -p "$system"/{public,private/inner}
	ln -s ../private "$system/public/conf"
	ln -s "$home/a/b" "$system/public/home"
	touch "$system"/{public,private}/f
	chown tester "$system"/{public,private}/f "$system/private/inner"
	cd "$home/project"

	run as tester env TEST_DIR="$TEST_DIR" python3 "$ROOT/tests/slow/lib/plan-pairs.py" \
		1 $((FULL_SIZE ? 300 : 20)) "$system"
	assert_success
	echo "# $output" >&3
	assert_contains 'change connect keep read rename variable write'
	((${output%% *} >= 100))
}
