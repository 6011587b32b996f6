# shellcheck shell=bash

# hold NAME [SNUG-OPTION]...: starts a sandbox that waits. Its snugx is $HELD, and its stderr ~/NAME.log.
hold() {
	background snug --name "$1" "${@:2}" -- sleep 999 2>"$HOME/$1.log"
	HELD=$!
	export HELD
	wait_until is_listed "$1"
}

is_listed() {
	snugc ps --json | jq -e --arg name "$1" 'any(.name == $name)' >/dev/null
}

# is_sleeping N: whether `sleep N` runs anywhere.
is_sleeping() {
	pgrep -fx "sleep $1" >/dev/null
}

suspend_process() {
	kill -STOP "$1"
	wait_until grep -q '^State:.T' "/proc/$1/status"
}
