# shellcheck shell=bash
# The same task runs on a mock network's host and in a sandbox there. The registry is a.test.
load programs

setup_file() {
	world_start
	world name a.test 203.0.113.10
	world mock internet http:80
	publish
}

teardown_file() {
	world_stop
}

setup() {
	common_setup
	world forget
	profile mock 'allow_hosts = ["a.test"]' "ro = [\"$(installed)\"]"
}

teardown() {
	chmod -R u+w "$TEST_DIR"
	common_teardown
}

inside() {
	world host snug -p "mock,$1" . -- sh -ec "$2"
}

# like_the_host PROFILE SCRIPT OUTPUT [WARNING]: both start from the same project, and print that.
# The sandbox goes first, so that the host's caches cannot stand in for a registry.
like_the_host() {
	local script="exec 2>>errors; $2"

	run inside "$1,@target-scratch" "trap 'test \$? = 0 || cat errors' EXIT; $script"
	if (($# > 3)); then
		[[ ${lines[0]} == *"$4"* ]] || fail "no warning with: $4"
		output=${output#*$'\n'}
	fi
	assert_output "$3"
	assert_success
	refute grep -i -e "$TOKEN" -e "$(printf %s "me:$TOKEN" | base64)" "$WORLD/internet.log"
	run world host sh -ec "$script"
	cat errors
	assert_output "$3"
	assert_success
}

TOKEN=dummy-token
