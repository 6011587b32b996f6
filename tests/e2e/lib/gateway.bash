# shellcheck shell=bash
# One mock network for a file's tests of lists of hosts and of secrets. Load common and world first.

setup_file() {
	world_start
	world name a.test 203.0.113.10
	world name b.test 203.0.113.11
	world name xa.test 203.0.113.12
	world name '*.a.test' 203.0.113.13
	world mock internet http:80 https:443 tcp:7000 tcp:7001 http:8080 https:8443
	world mock host http:8080 tcp:7000
}

teardown_file() {
	world_stop
}

setup() {
	common_setup
	world forget
	cp "$WORLD/ca.pem" .
}

# allow HOST...: writes the profile "list".
allow() {
	profile list "allow_hosts = [$( (($# == 0)) || printf '"%s", ' "$@")]"
}

listed() {
	world host snug -p list . -- "$@"
}

# For a sandbox's bash: `talk HOST PORT [FORMAT]` sends that, and prints the first line back.
TALK='talk() { exec 9<>"/dev/tcp/$1/$2" && printf "${3-}" >&9 && head -n 1 <&9; }'

talk() {
	listed bash -c "$TALK"'; talk "$@"' - "$@"
}

# logged LOG TEXT..., not_logged LOG TEXT...: whether each, or none, is in $WORLD/LOG.log.
logged() {
	status=0 output=$(<"$WORLD/$1.log") stderr='' assert_contains "${@:2}"
}

not_logged() {
	status=0 output=$(<"$WORLD/$1.log") stderr='' refute_contains "${@:2}"
}

nothing_logged() {
	assert_equal "$(<"$WORLD/$1.log")" ""
}

# echo_at_once COUNT HOST PORT: opens that many connections to a tcp mock, and counts those that work.
echo_at_once() (
	ulimit -n "$(ulimit -Hn)"
	listed python3 - "$@" <"$ROOT/tests/e2e/lib/at-once.py"
)

# recorded KIND FILTER: applies jq's filter to the array of such events in the newest record.
recorded() {
	local id

	id=$(snugc ps -a --json | jq -r 'max_by(.started).id')
	jq -src "map(select(.event == \"$1\")) | $2" "$XDG_STATE_HOME/snug/runs/$id"
}

# start_run NAME [SNUG-OPTION]...: a sandbox that waits, for `snugc exec`. Its stderr is ~/NAME.log.
start_run() {
	background world host snug --name "$1" "${@:2}" -- sh -c 'echo up; exec sleep 999' \
		>"$HOME/$1.out" 2>"$HOME/$1.log"
	wait_until grep -qs up "$HOME/$1.out"
}
