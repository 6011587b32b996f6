#!/usr/bin/env bats
load ../lib/common
load ../lib/runs
load ../lib/terminal

@test "ps lists a run while it lasts, and with -a afterwards" {
	assert_equal "$(snugc ps --json)" '[]'
	hold web -p @guard
	snugc ps --json | assert_schema ps
	assert_equal "$(snugc ps --json | jq -c '.[] | [.name, .target, .command, .running, .memory]')" \
		"[\"web\",\"$PROJECT\",[\"sleep\",\"999\"],true,null]"
	run snugc ps
	assert_contains web '/src/project' @guard 'sleep 999' "$(snugc ps --json | jq -r '.[].id')"

	snugc stop
	assert_equal "$(snugc ps --json)" '[]'
	snugc ps -a --json | assert_schema ps
	assert_equal "$(snugc ps -a --json | jq -c '.[] | [.running, .status, .cause]')" '[false,143,"signal"]'
	assert_equal "$(find "$XDG_STATE_HOME/snug/live" -type s)" ''
}

@test "a killed run is not listed, and stop then signals nothing" {
	local id

	hold web
	id=$(snugc ps --json | jq -r '.[].id')
	kill -KILL "$HELD"
	wait "$HELD" || true
	assert_equal "$(snugc ps --json)" '[]'
	run snugc ps -a
	assert_contains 'no end recorded'
	run strace -f -e trace=kill,pidfd_send_signal snugc stop "$id"
	assert_status 1
	refute_contains SIGTERM
}

@test "a run is chosen by its name, its id or its project" {
	mkdir -p sub ../other
	hold one
	hold two
	hold one ../other
	wait_until sh -c '[ "$(snugc ps --json | jq length)" = 3 ]'
	run snugc stop
	assert_status 1
	assert_contains 'name one of one, two'
	assert_equal "$(cd sub && snugc exec one -- pwd)" "$PROJECT/sub"
	assert_equal "$(cd ../other && snugc exec -- pwd)" "$HOME/src/other"
	go_elsewhere
	assert_equal "$(snugc exec two -- pwd)" "$PROJECT"
	run snugc exec one -- true
	assert_status 125
	snugc stop "$(snugc ps --json | jq -r '.[0].id[:6]')"
	assert_equal "$(snugc exec one -- pwd)" "$HOME/src/other"
}

@test "a sandbox cannot ward off stop or exec with directories of those names" {
	hold web
	snugc exec -- mkdir stop exec
	for verb in stop exec; do
		run snug "$verb" -- touch ran
		assert_status 64
		assert_contains "snug --verb $verb"
	done
	snugc --verb stop
	snug stop -- touch ran
	test -e stop/ran
}

@test "stop ends a run that is suspended" {
	hold web
	kill -STOP "$HELD"
	snugc stop web
	refute is_listed web
}

@test "after Ctrl-Z and stop, a clean-up still has the run's helpers" {
	profile patient 'limits.grace = "15s"'
	at_terminal <<'EOF'
t.type("snug -p patient -- sh -c 'trap \"seq 100000; touch cleaned; exit\" TERM; sleep 8411 & wait'\n")
until(lambda: state_of(8411) == "S")
t.type("\x1a")
assert "Stopped" in t.expect(HOST)
t.run("snugc stop")
assert os.path.exists("cleaned")
EOF
}

@test "a run can be joined, and gives its hints, after snug is installed again" {
	mkdir "$TEST_DIR/prefix"
	cp -r "$BUILD"/{bin,libexec} "$TEST_DIR/prefix"
	background "$TEST_DIR/prefix/bin/snug" -- sh -c 'touch up ~/lost; exec sleep 999' 2>~/said
	wait_until test -e up
	cp -r --remove-destination "$BUILD"/{bin,libexec} "$TEST_DIR/prefix"
	assert_equal "$(snugc exec -- echo joined)" joined
	snugc stop
	grep -q 'now gone: ~/lost' ~/said
}

@test "a run keeps its status, and ends in order, if snug is removed while it lasts" {
	local round

	mkfifo gate
	for round in 1 2 3 4 5; do
		mkdir "$TEST_DIR/$round"
		cp -r "$BUILD"/{bin,libexec} "$TEST_DIR/$round"
		background "$TEST_DIR/$round/bin/snug" -- sh -c 'touch up; read -r _ <gate; exit 7' 2>~/said
		wait_until rm up
		rm -r "${TEST_DIR:?}/$round"
		refute snugc exec -- true
		echo >gate
		status=0 && wait $! || status=$?
		assert_status 7
	done
	assert_equal "$(snugc ps -a --json | jq -c 'map(.status) | unique')" '[7]'
	grep -q 'cannot run the helper.*install snug again' ~/said
}

@test "limits.grace is the time that a clean-up has" {
	local cleans='trap "sleep 1.5; touch cleaned; exit 3" TERM; touch up; sleep 99 & wait' more

	profile patient 'limits.grace = "30s"'
	for more in @home patient; do
		refute test -e cleaned
		background snug -p "$more" -- sh -c "$cleans"
		wait_until rm up
		snugc stop
	done
	rm cleaned
	profile timed 'limits.timeout = "1s"' 'limits.grace = "2s"'
	run snug -p timed,patient -- sh -c "${cleans/1.5/2.5}"
	assert_status 124
	test -e cleaned
}

@test "the exited event says what ended the command" {
	cause() {
		snugx --status-fd 5 plan.json -- sh -c "$1" 5>events 2>/dev/null || true
		tail -n 1 events | assert_schema status
		tail -n 1 events | jq -r '"\(.status) \(.cause) \(.signal)"'
	}
	profile timed 'limits.timeout = "1s"'
	snugc -p timed -o plan.json
	assert_equal "$(cause 'exit 124')" '124 exit null'
	assert_equal "$(cause 'exit 137')" '137 exit null'
	assert_equal "$(cause 'kill -KILL $$')" '137 signal 9'
	assert_equal "$(cause 'exec sleep 99')" '124 timeout 15'
}

@test "what a command line holds stays text in ps" {
	background snug --name odd -- sh -c 'sleep 999' $'\e]0;x\a' $'\xff\n'
	wait_until is_listed odd
	run snugc ps
	refute_contains $'\e' $'\a' $'\xff'
	assert_equal "${#lines[@]}" 2
}

@test "a port that another run holds is reported with that run's name" {
	need python3
	profile web 'publish = [3000]'
	run unshare -Urn sh -c 'ip link set lo up
		snug --name first -p web -- sh -c "touch up; exec sleep 99" &
		until [ -e up ]; do sleep 0.02; done
		snug -p web -- true; echo "status $?"
		snugc stop first; snug -p web -- echo free
		python3 -c "import socket, os
s = socket.create_server((\"127.0.0.1\", 3000)); os.system(\"snug -p web -- true\")"'
	assert_contains "your run first, in $PROJECT, has it" 'status 125' free 'Address already in use'
}

@test "no grant shows a control socket or a record" {
	hold web
	profile wide 'rw = ["~/.local"]'
	run find "$HOME/.local" -path '*/snug/live/*' -type s
	[[ -n $output ]]
	run --separate-stderr snug -p wide,@host-ro -- find "$HOME/.local" -path '*/snug/*'
	assert_output ''
}

@test "a run goes on, with a warning, where it cannot be recorded" {
	snug -- true
	chmod 500 "$XDG_STATE_HOME/snug/runs"
	run snug -- echo ran
	assert_success
	assert_contains ran 'cannot be listed or joined: Permission denied'
}
