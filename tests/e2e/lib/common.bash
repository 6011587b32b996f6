# What every bats file shares. docs/development.md describes each function.

bats_require_minimum_version 1.5.0

ROOT=$(realpath "${BASH_SOURCE[0]%/*}/../../..")
BUILD=$ROOT/build
export ROOT BUILD

setup() {
	common_setup
}

teardown() {
	common_teardown
}

common_setup() {
	TEST_DIR=$(mktemp -d "${TMPDIR:?run the tests with tests/run}/XXXXXX")
	export TEST_DIR
	chmod 755 "$TEST_DIR"
	use_home "$TEST_DIR/home"
	USER=$(id -un)
	PROJECT=$HOME/src/project
	export USER LOGNAME=$USER PROJECT
	mkdir -p "$PROJECT"
	cd "$PROJECT" || return
	unset TMPDIR
	start_watchdog
}

common_teardown() {
	disown -a
	end_test_processes
}

use_home() {
	export HOME=$1 XDG_CONFIG_HOME=$1/.config XDG_STATE_HOME=$1/.local/state \
		XDG_DATA_HOME=$1/.local/share XDG_CACHE_HOME=$1/.cache XDG_RUNTIME_DIR=$1.run
	mkdir -p "$HOME" "$XDG_RUNTIME_DIR"
	chmod 700 "$XDG_RUNTIME_DIR"
}

# Not to a directory of the machine: an entry there that is named like a verb makes snugc refuse it.
go_elsewhere() {
	mkdir -p "$TEST_DIR/elsewhere"
	cd "$TEST_DIR/elsewhere" || return
}

# A test's processes are those that inherited its TEST_DIR.
end_test_processes() {
	local found environ

	[[ -n ${TEST_DIR:-} ]] || return 0
	found=$(env -u TEST_DIR grep -lszxF "TEST_DIR=$TEST_DIR" /proc/[0-9]*/environ) || true
	for environ in $found; do
		kill -KILL "${environ//[^0-9]/}" 2>/dev/null || true
	done
}

# bats's own time limit waits for ever on a grandchild that holds the output of `run` open.
start_watchdog() {
	trap 'echo "timed out after $TEST_TIMEOUT s" >&2; exit 1' USR1
	(
		trap - DEBUG ERR
		{ sleep "$TEST_TIMEOUT" && kill -USR1 $$ && end_test_processes; } &
	) </dev/null &>/dev/null 3>&- 4>&-
}

background() {
	"$@" 3>&- 4>&- &
}

# Runs a command as a test user, whose home is $TEST_DIR/USER.
as() (
	local user=$1

	use_home "$TEST_DIR/$user"
	chown "$user:" "$HOME" "$XDG_RUNTIME_DIR"
	USER=$user LOGNAME=$user exec setpriv --reuid "$user" --regid "$user" --clear-groups "${@:2}"
)

need() {
	local program

	for program; do
		! command -v "$program" >/dev/null || continue
		grep -qE "^[^#]* $program( |\$)" "$ROOT/tests/packages/core.txt" ||
			skip "needs $program, from make deps test-all"
		skip "needs $program"
	done
}

profile() {
	local directory=$XDG_CONFIG_HOME/snug/profiles.d

	mkdir -p "$directory"
	{
		echo "[profile.$1]"
		if (($# > 1)); then printf '%s\n' "${@:2}"; else cat; fi
	} >"$directory/$1.toml"
}

wait_until() {
	local deadline=$((SECONDS + ${WAIT_SECONDS:-20}))

	until "$@"; do
		((SECONDS < deadline)) || fail "gave up waiting for: $*" || return
		sleep 0.02
	done
}

fail() {
	printf '%s\n' "$@" >&2
	return 1
}

fail_run() {
	fail "$1" "status: $status" "output: $output" ${stderr:+"stderr: $stderr"}
}

refute() {
	! "$@" || fail "should have failed: $*"
}

assert_equal() {
	[[ $1 == "$2" ]] || fail "     got: $1" "expected: $2"
}

assert_status() {
	[[ $status == "$1" ]] || fail_run "expected status $1"
}

assert_success() {
	assert_status 0
}

assert_failure() {
	[[ $status != 0 ]] || fail_run "expected a failure"
}

assert_output() {
	[[ $output == "$1" ]] || fail_run "expected the output: $1"
}

assert_contains() {
	local text

	for text; do
		[[ $output$'\n'${stderr:-} == *"$text"* ]] || fail_run "expected to find: $text" || return
	done
}

refute_contains() {
	local text

	for text; do
		[[ $output$'\n'${stderr:-} != *"$text"* ]] || fail_run "expected no: $text" || return
	done
}

assert_schema() {
	local schema=$ROOT/schema/$1.schema.json instances=("${@:2}")

	need jsonschema
	jsonschema --base-uri "file://$schema" "${instances[@]/#/--instance=}" "$schema"
}

# assert_service HELPER SNUGC-ARGUMENT...: validates the plan, and that helper's config in it.
assert_service() {
	snugc "${@:2}" -o "$TEST_DIR/validated.json"
	assert_schema plan "$TEST_DIR/validated.json"
	jq --arg helper "$1" 'first(.services[] | select(.helper == $helper)).config // {}' \
		"$TEST_DIR/validated.json" | assert_schema "services/$1"
}
