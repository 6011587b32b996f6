#!/usr/bin/env bats
# listen_names and `snugc proxy`.

load ../lib/common
load ../lib/world
load ../lib/doors
load ../lib/records
load ../lib/runs

setup_file() {
	world_start
}

teardown_file() {
	world_stop
}

setup() {
	common_setup
	profile doors 'listen_names = ["web", "api"]'
}

get() {
	world host curl -sS -b jar -c jar "$@"
}

status_of() {
	get -o /dev/null -w '%{http_code}' "$@"
}

@test "nothing listens on the host until the proxy runs, and then each door has its link" {
	start_server
	assert_equal "$(world host ss -Hltn 'sport != 53')" ""

	start_proxy
	run get -L "$(link_to web)"
	assert_contains "<title>web</title>"
	run get -L "$(link_to api)"
	assert_contains "<title>api</title>"
	run world host ss -Hltn 'sport != 53 and not src 127.0.0.0/8'
	assert_output ""
}

@test "a link works once, and nothing passes without its cookie" {
	local link

	start_server
	start_proxy
	link=$(link_to web)
	assert_equal "$(status_of "$web/")" 403
	assert_equal "$(status_of "$web/?snug_token=$(printf %032d 0)")" 403
	assert_equal "$(status_of -H "Cookie: snug_door=$(printf %032d 0)" "$web/")" 403
	assert_equal "$(<requests)" ""

	assert_equal "$(status_of -L "$link")" 200
	assert_equal "$(status_of "$web/again")" 200
	rm jar
	assert_equal "$(status_of -L "$link")" 403
	assert_equal "$(status_of -L "$(link_to web)")" 200
}

@test "with the cookie, another Host or another site's request is still refused" {
	start_server
	start_proxy
	get -o /dev/null "$(link_to web)"
	assert_equal "$(status_of -H "Origin: $web" -H "Sec-Fetch-Site: same-origin" "$web/own")" 200

	for header in "Host: rebound.test" "Origin: http://other.test" "Origin: null" "Origin: ${web}0" \
		"Sec-Fetch-Site: cross-site" "Sec-Fetch-Site: same-site"; do
		assert_equal "$(status_of -H "$(cookie_header)" -H "$header" "$web/other")" 403
	done
	assert_equal "$(<requests)" "web GET /own"
}

@test "the sandbox sees its own cookies, and neither the token nor the door's" {
	start_server
	start_proxy
	get -o /dev/null "$(link_to web)"
	run world host curl -sS -H "$(cookie_header); theme=dark" "$web/headers"
	assert_contains "Cookie: theme=dark"
	refute_contains snug_door
	refute grep -q token requests
}

@test "responses stream, and WebSockets pass with the cookie alone" {
	start_server
	start_proxy
	get -o /dev/null "$(link_to web)"

	background get -N "$web/stream" >streamed
	wait_until grep -q first streamed
	touch go
	wait_until grep -q second streamed

	run world host python3 "$ROOT/tests/e2e/lib/websocket.py" "${web#http://}" "$(cookie_header)"
	assert_output ping
	run world host python3 "$ROOT/tests/e2e/lib/websocket.py" "${web#http://}"
	assert_contains 403
}

@test "the proxy serves every run on the directory, ends with the last, and nothing listens then" {
	local first

	start_server
	first=$sandbox
	start_server
	start_proxy 4
	kill -KILL "$sandbox"
	kill -KILL "$first"
	wait "$proxy"
	# A killed run cannot remove the name of its control socket. A later run does, if it is dead.
	assert_equal "$(find "$HOME" "$XDG_RUNTIME_DIR" -type s -printf '%h\n' | uniq)" "$XDG_STATE_HOME/snug/live"
	wait "$first" "$sandbox" || true
	new_day
	snug -- true
	assert_equal "$(find "$HOME" "$XDG_RUNTIME_DIR" -type s)" ""
}

@test "a suspended run holds up no other run's doors" {
	start_server
	suspend_process "$sandbox"
	hold doorless
	suspend_process "$HELD"
	run world host timeout -s KILL 10 snugc proxy
	assert_status 1
	assert_equal "$(grep -c 'is suspended' <<<"$output")" 1
	start_server
	start_proxy 2
}

@test "with no such sandbox on the directory, the proxy says what to do" {
	start_server
	mkdir other
	run world host snugc proxy other
	assert_status 1
	assert_contains listen_names
}

@test "a door's name is checked, and reported" {
	run snugc --explain -p doors .
	assert_contains "snugc proxy"
	refute_contains "cannot explain"
	assert_service doors -p doors

	for name in a:b ../x "$(printf %065d 0)"; do
		profile bad "listen_names = [\"$name\"]"
		run snugc -p bad .
		assert_status 65
		assert_contains bad.toml:2
	done
}

@test "in a subdirectory of a project, the doors of a run on that subdirectory are opened" {
	snugc grant hide .env
	mkdir sub && cd sub
	start_server
	background world host snugc proxy >links
	wait_until has_links 2
	run get -L "$(link_to web)"
	assert_contains "<title>web</title>"
}
