#!/usr/bin/env bats
# `snugc inspect`: choosing a record, and telling what is in it.
# shellcheck disable=SC2016
load ../lib/common
load ../lib/records
load ../lib/runs

FIXTURE=5c0ffee15bad

# add_events ID, with lines on stdin.
add_events() {
	cat >>"$(records)/$1"
}

use_fixture() {
	mkdir -p "$(records)"
	cp "$ROOT/tests/fixtures/format-2/runs/$FIXTURE" "$(records)"
}

@test "inspect tells the plan, the command, the end and the memory of the latest run" {
	snugc -o ~/plan.json
	snug -- true
	run snugx ~/plan.json -- sh -c 'exit 3'
	run snugc inspect
	assert_success
	assert_contains "Command   sh -c 'exit 3'" 'the command exited with status 3' "Project   $PROJECT" \
		'for its largest process' 'Network   none' "$(snugx --verify ~/plan.json | sed -n 's/^digest: //p')" \
		"$(snugc key show | cut -d ' ' -f 2)"
	assert_equal "$(told '[.exited.status, .exited.cause, .running, .largest_process > 0]')" '[3,"exit",false,true]'
	assert_record_is_valid

	run snug -- sh -c 'kill -SEGV $$'
	run snugc inspect
	assert_contains 'was ended by the signal SEGV'
}

@test "a record is chosen by its project, its name or its id" {
	local first

	run snugc inspect
	assert_status 1
	assert_contains "no run in $PROJECT has a record"

	mkdir -p sub ../other
	snug --name cafe -- true 1
	first=$(told .id)
	snug --name cafe -- true 2
	snug -- true 3
	snug --name cafe ../other -- true 4
	snug --name only ../other -- true 5
	snug .. -- true 6
	cp "$(records)/$first" "$(records)/cafe00000000"
	cp "$(records)/$first" "$(records)/cafe00000001"
	assert_equal "$(told '.command[1]') $(cd sub && told '.command[1]')" '3 3'
	assert_equal "$(told '.command[1]' cafe) $(told '.command[1]' only)" '2 5'
	assert_equal "$(told '.command[1]' "$first") $(told '.command[1]' "${first:0:7}")" '1 1'
	run snugc inspect cafe0
	assert_status 1
	assert_contains 'give more of the id'
	run snugc inspect ''
	assert_status 64
	run snugc inspect ../signing_key
	assert_status 1
	assert_contains 'no record has the name or id'
}

@test "the latest run is the one that began last, though another has ended since" {
	hold early
	snug -- true late
	snugc stop early
	assert_equal "$(told '.command[1]')" late
}

@test "snug's own runs are not the project's latest" {
	need git strace
	git init -q
	snug -p @target-review -- git -c user.name=T -c user.email=t@example.test commit -qm a --allow-empty
	snugc changes >/dev/null
	snugc selftest >/dev/null
	snugc learn -- true >/dev/null
	assert_equal "$(cat "$(records)"/* | jq -r '.for // empty' | sort -u | xargs)" 'changes learn selftest'
	assert_equal "$(told '.command[0]')" git
	assert_equal "$(snugc ps -a --json | jq length)" 2
	run snugc inspect "$(snugc ps -a --json | jq -r '.[1].id')"
	assert_contains 'Run by    snugc learn'
}

@test "each exec is there with its end, and stays there when the run is killed" {
	hold web -p @guard
	snugc exec -- true one
	run snugc exec -- sh -c 'exit 7'
	wait_until sh -c 'snugc inspect | grep -q "status 7"'
	run snugc inspect
	assert_contains 'it is running'
	kill -KILL "$HELD"
	wait "$HELD" || true
	run snugc inspect
	assert_contains 'no end is recorded' 'exec 1, which exited with status 0: true one' \
		"exec 2, which exited with status 7: sh -c 'exit 7'" 'What became of watched files'
	refute_contains 'none recorded'
	assert_record_is_valid
}

@test "a launch that was refused is told as such" {
	mkdir ~/data
	profile data 'ro = ["~/data"]'
	snugc -p data -o ~/plan.json
	rmdir ~/data
	run snugx ~/plan.json -- true
	assert_status 125
	run snugc inspect
	assert_contains 'the command never started (status 125)'
}

@test "--follow prints each event as it happens, and ends with the run" {
	local prose json

	hold web
	background snugc inspect --follow >prose
	prose=$!
	background snugc inspect --follow --json >json
	json=$!
	snugc exec -- true marker
	wait_until grep -q 'exec 1: true marker' prose
	wait_until grep -q exec-ended json
	printf '{"event":"host","host":"a.test","port":443,"allowed":true,"count":' | add_events "$(told .id)"
	assert_equal "$(told .damaged_bytes)" 0
	add_events "$(told .id)" <<-'END'
		1}
		{"event":"host","host":"a.test","port":443,"allowed":true,"count":5}
	END
	snugc stop
	wait "$prose"
	wait "$json"
	assert_equal "$(jq -r .event json | xargs)" 'launch started exec exec-ended host host exited'
	assert_equal "$(grep -o 'reached[^;]*' prose)" $'reached a.test:443\nreached a.test:443 5 times'
	grep -q 'was ended by the signal TERM' prose
}

@test "a record of format 2 is told whole" {
	use_fixture
	assert_record_is_valid "$FIXTURE"
	assert_equal "$(told '[.other, .damaged_bytes, .hosts[].count]' install)" '[[],0,12,3]'
	assert_equal "$(snugc ps -a --json | jq -c '.[] | [.name, .status, .command]')" '["install",1,["npm","install"]]'
	run env TZ=UTC snugc inspect install
	assert_contains 'Command   npm install' 'Began     2026-01-05 10:00:00' \
		'10:00:42, after 42.0 seconds: the command exited with status 1' \
		'512.0 MiB at the peak, for the whole sandbox' '1 of its processes, at limits.memory' \
		'10:00:01  reached registry.example.test:443 12 times; sent 4.0 KiB, received 3.0 MiB' \
		'refused drop.example.test:443 3 times: it is not in allow_hosts' \
		'you granted cdn.example.test' 'looked up example.test 2 times' \
		'sent TOKEN to api.example.test: GET /user (2 times, until 10:00:06)' \
		'refused to send TOKEN to api.example.test: DELETE /repos/a/b' \
		'could not renew TOKEN: the command failed' 'a login to git.example.test' 'refused to sign' \
		'asked to start db, from postgres:16: postgres' 'asked to build an image' \
		'the watched path .envrc was created' 'added .git/hooks/pre-commit (held back)' \
		'exec 1, which exited with status 0: ls -l' '7 more of the events "lookup"'
	[[ $output == *'refused drop'*'reached registry'* ]]
}

@test "it says what it does not see, by the run's network and features" {
	# unseen NETWORK HELPER...
	unseen() {
		jq -cn --arg network "$1" '{event: "launch", id: "", name: "", target: "/p", $network,
			helpers: $ARGS.positional}' --args "${@:2}" >"$(records)/$FIXTURE"
		told '.unseen | join(" ")' "$FIXTURE"
	}
	snug -p @guard -- true
	run told '.unseen | join(" ")'
	assert_contains 'Which files the sandbox read' 'other than to watched files'
	refute_contains Connections host container

	run unseen egress pasta gateway
	assert_contains 'any address on the internet' 'in the project'
	run unseen host gateway
	assert_contains "the host's own network"
	run unseen none gateway forward containers staged
	assert_contains 'Bytes are counted' host_ports 'in a container' 'not staged'
	refute_contains Connections
}

@test "the sandbox's text stays text" {
	local evil=$'a\e]0;x\a\n  10:00:00  reached good.test \xe2\x80\xae\xff' id

	snug -p @target-review -- touch "$evil"
	id=$(told .id)
	jq -cn --arg e "$evil" '{event: "host", host: $e, port: 1, allowed: false, reason: $e},
		{event: "request", secret: $e, host: $e, method: $e, path: $e, allowed: false, rule: $e},
		{event: "lookup", name: $e}, {event: "container", name: $e, image: $e, command: [$e]},
		{event: "guard", this_run: true, findings: [{path: $e, change: "gitlink", name: $e}]},
		{event: "dropped", of: $e, count: 1}, {event: $e, ($e): $e}' | add_events "$id"
	for how in --follow --json --; do
		run snugc inspect "$how"
		assert_success
		assert_contains good.test
		refute_contains $'\e' $'\a' $'\xff' $'\xe2\x80\xae'
		refute grep -q '^ *10:00:00' <<<"$output"
	done
	assert_contains "added 'a\\x1b]0;x"
}

@test "an allowed host that never answered is not called reached" {
	snug -- true
	add_events "$(told .id)" <<-'END'
		{"event":"host","host":"2001:db8::1","port":22,"allowed":true,"count":1,"sent":0,"received":0,"reason":"no route"}
		{"event":"host","host":"a.test","port":80,"allowed":true,"count":2,"sent":1,"received":9,"reason":"reset"}
	END
	run snugc inspect
	assert_contains 'tried [2001:db8::1]:22, which is allowed, and failed: no route' \
		'reached a.test:80 2 times; sent 1 byte, received 9 bytes; the last failure: reset'
}

@test "an event that is unknown, or lacks a part, is shown as it is" {
	snug -- true
	add_events "$(told .id)" <<-'END'
		{"event":"weather","sky":"blue"}
		{"event":"host","host":7}
	END
	run snugc inspect
	assert_contains 'event weather: {"sky": "blue"}' 'event host: {"host": 7}'
}

@test "a torn or damaged line loses nothing else" {
	local whole file count

	use_fixture
	file=$(records)/$FIXTURE
	whole=$(<"$file")
	count=$(wc -l <"$file")
	events() {
		snugc inspect --json --follow "$FIXTURE" | jq -s 'map(select(.event != "damaged")) | length'
	}
	printf %s "$whole" >"$file"
	assert_equal "$(events) $(told .damaged_bytes "$FIXTURE")" "$count 0"
	printf %s "${whole::-9}" >"$file"
	assert_equal "$(events) $(told .exited "$FIXTURE")" "$((count - 1)) null"

	# A write that was cut short, with the next one behind it; and a block that a crash left empty.
	sed -zE 's/(\{"event":"granted","ho)[^\n]*\n/\1/; s/\{"event":"build"[^\n]*\n/\x00\x00\x00/' <<<"$whole" >"$file"
	assert_equal "$(events)" "$((count - 2))"
	run snugc inspect install
	assert_contains '25 bytes of the record, which are damaged' 'exited with status 1'

	echo "X${whole:1}" >"$file"
	run snugc inspect "${FIXTURE:0:4}"
	assert_contains 'refused drop.example.test' 'Which network and features'
	assert_record_is_valid "$FIXTURE"
	snug -- true
	touch "$file"
	run snugc inspect
	assert_contains "snugc inspect $FIXTURE" 'Command   true'
	assert_equal "$(snugc ps -a --json | jq length)" 1
}

@test "of many records, ps and inspect read only what they need" {
	need strace
	snug -- true
	sed 's/"time":1/"time":/' "$(records)"/* >old
	(cd "$(records)" && tee $(seq 100000000000 100000000299) <"$PROJECT/old" >/dev/null && touch -d yesterday 1000000*)
	snug -- true latest
	yes '{"event":"lookup","name":"a.test","count":1}' | head -n 20000 >flood
	sed -i '/"started"/r flood' "$(records)/$(told .id)"

	strace -o calls -e trace=openat snugc inspect | grep -q latest
	(($(grep -c snug/runs/ calls) < 9))
	strace -o calls -e trace=openat snugc ps
	refute grep snug/runs/ calls
	strace -o calls -e trace=read,pread64 snugc ps -a --json >listed
	assert_equal "$(jq -c '[length, last.status]' listed)" '[302,0]'
	(($(awk '{ sum += $NF } END { print sum }' calls) < $(wc -c <flood) / 2))
}

@test "in a subdirectory of a project, the latest run may be one on that subdirectory" {
	mkdir -p sub/deep other
	snugc grant hide .env
	snug -- true project
	snug sub -- true sub
	snug other -- true other
	assert_equal "$(told '.command[1]') $(cd sub/deep && told '.command[1]')" 'project sub'
	cd sub
	snug -- true again
	assert_equal "$(told '.command[1]')" again
}
