#!/usr/bin/env bats
# What goes into a record, how long it stays, and who can reach it.
# shellcheck disable=SC2016
load ../lib/common
load ../lib/records
load ../lib/runs
load ../lib/ssh

# aged DAYS: the id of a run that ended so long ago.
aged() {
	local id

	snug -- true
	id=$(told .id)
	touch -d "$1 days ago" "$(records)/$id"
	echo "$id"
}

is_kept() {
	test -e "$(records)/$1"
}

@test "what @guard found is in the record of the run that did it" {
	snug -p @guard -- true
	run snugc inspect
	assert_contains $'Watched files\n  none recorded'
	snug -p @guard -- touch .envrc
	run snugc inspect
	assert_contains 'the watched path .envrc was created during the run'
	assert_record_is_valid
	snug -p @guard -- true
	run snugc inspect
	assert_contains 'findings of earlier runs'
	refute_contains .envrc
}

@test "what was staged is in the record, and not on --status-fd" {
	need git
	git init -q
	touch old gone
	snugc -p @target-review -o ~/plan.json
	snugx --status-fd 7 ~/plan.json -- sh -c 'echo a >old; rm gone; touch new .git/hooks/pre-push
		git -c user.name=T -c user.email=t@example.test commit -qm a --allow-empty' 7>~/status
	run snugc inspect
	assert_contains 'modified old' 'deleted gone' 'added new' 'added .git/hooks/pre-push (held back)' \
		'of 1 git repository'
	assert_record_is_valid
	assert_equal "$(jq -r .event ~/status | xargs)" 'started exited'
}

@test "a flood of changes or findings in one directory is counted, and pushes out no other" {
	local flood='mkdir a; cd a; for i in $(seq 400); do : >"$(printf %0200d $i)"; done; touch ../z'

	snug -p @target-review -- sh -c "$flood"
	assert_equal "$(told '.staged[0] | [.more > 0, .more + (.changes | length), .changes[-1].path]')" '[true,402,"z"]'
	profile watching 'watch = ["{target}/a/*", "{target}/z"]'
	snug -p watching -- sh -c "$flood" 2>/dev/null
	assert_equal "$(told '.guard[0] | [.more > 0, .more + (.findings | length) >= 401, .findings[-1].path]')" \
		"[true,true,\"$PROJECT/z\"]"
}

@test "a flood of events is counted, and pushes out nothing that came first" {
	local long

	long=$(printf 'é%.0s' {1..5000})
	hold web
	snugc exec -- true first
	for _ in {1..100}; do snugc exec -- true "$long"; done
	snugc stop
	assert_equal "$(told '[.execs[0].command[1], .execs[1].shortened, .dropped.exec > 0,
		.dropped.exec + (.execs | length), .exited.status]')" '["first",true,true,101,143]'
	(($(stat -c %s "$(records)/$(told .id)") < 1100000))
	run snugc inspect
	assert_contains 'éé'"' (shortened)" 'more of the events "exec"'
}

@test "each ssh signature is recorded before it is made, and each refusal" {
	start_agent
	make_key work
	make_key home
	echo "github.com $(key_of ~/.ssh/home.pub)" >~/.ssh/known_hosts
	profile work 'identity.ssh.key = "~/.ssh/work.pub"'
	cp ~/.ssh/work.pub .
	hold web -p work
	snugc exec -- sh -c 'ssh-add -L; for kind in git file git; do echo a | ssh-keygen -Y sign -n $kind -f work.pub; done'
	kill -KILL "$HELD"
	wait "$HELD" || true
	assert_equal "$(told '[.signatures[].for, .unsigned[].for]')" '["git","git","other"]'
	run snugc inspect
	assert_contains "a git commit or tag, with the key $(ssh-keygen -lf work.pub | cut -d ' ' -f 2) (2 times"
	assert_record_is_valid
}

@test "records are private, whatever the umask or an older mode" {
	(umask 0 && snug -- true)
	assert_equal "$(stat -c %a "$(records)" "$(records)"/../live "$(records)"/* | xargs)" '700 700 600'
	chmod 755 "$(records)"
	new_day
	snug -- true
	assert_equal "$(stat -c %a "$(records)")" 700
}

@test "a record goes after 30 days, or after record_days, and never while its run lasts" {
	local running young old

	hold web
	running=$(told .id)
	young=$(aged 29) old=$(aged 31)
	touch -d '99 days ago' "$(records)/$running" "$(records)/notes"
	preferences $'\xef\xbb\xbfrecord_days = 40\r'
	snug -- true
	is_kept "$old"
	rm "$XDG_CONFIG_HOME/snug/config.toml"
	new_day
	snug -- true
	refute is_kept "$old"
	is_kept "$young"
	is_kept notes
	snugc exec web -- true

	kill -KILL "$HELD"
	wait "$HELD" || true
	preferences 'record_days = 7'
	snug -- true
	refute is_kept "$young"
	is_kept "$running"
}

@test "record_days = 0 keeps no record, and a run can still be listed and joined" {
	snug -- true
	preferences 'record_days = 0'
	hold web
	snugc exec -- true unrecorded
	run snugc inspect
	assert_contains 'record_days in config.toml was 0'
	refute_contains unrecorded
	snugc stop
	assert_equal "$(ls "$(records)")" ''
	run snugc config
	assert_contains 'record_days = 0'
}

@test "with record_days = 0, the next run removes what a killed one has left" {
	preferences 'record_days = 0'
	hold web
	kill -KILL "$HELD"
	wait "$HELD" || true
	snug -- true
	assert_equal "$(ls "$XDG_STATE_HOME/snug/runs")" ""
}

@test "a mistake in config.toml removes no record, and is named" {
	local old mistake

	snugc -o ~/plan.json
	old=$(aged 99)
	for mistake in 'record_days = -1' 'record_days = "365d"' 'record_days = 365,'; do
		preferences "$mistake"
		run snug -- true
		assert_status 65
		assert_contains config.toml:1:
		run snugx ~/plan.json -- true "$mistake"
		assert_success
		assert_contains 'config.toml has a mistake in line 1'
		assert_equal "$(told '.command[1]')" "$mistake"
		is_kept "$old"
	done
}

@test "a sandbox that can write config.toml cannot have records removed" {
	local id

	snugc -o ~/plan.json
	snugx ~/plan.json -- sh -c 'echo "record_days = 0" >config.toml'
	id=$(told .id)
	ln -s "$PWD/config.toml" "$XDG_CONFIG_HOME/snug"
	run snugx ~/plan.json -- true
	assert_contains 'snugc allow'
	is_kept "$id"

	snugc allow "$XDG_CONFIG_HOME/snug/config.toml"
	snugx ~/plan.json -- true
	refute is_kept "$id"
}

@test "the socket of a killed run is removed, and that of a run without its record is not" {
	local id

	hold lives
	id=$(told .id)
	hold dies
	kill -KILL "$HELD"
	wait "$HELD" || true
	assert_equal "$(find "$(records)/../live" -type s | wc -l)" 2
	rm -r "$(records)"
	run snug -- true
	assert_output ''
	assert_equal "$(find "$(records)/../live" -type s -printf %f)" "$id"
	assert_equal "$(told '.command[0]')" true
}

# shellcheck disable=SC2089,SC2090 # the quotes are TOML's
@test "no profile lets a sandbox read or change a record, or see a control socket" {
	local id before keys

	hold web
	id=$(told .id)
	wait_until grep -q started "$(records)/$id"
	before=$(<"$(records)/$id")
	echo sees >"$XDG_STATE_HOME/marker"
	for keys in 'ro = ["~"]' 'rw = ["~/.local"]' 'rw = ["~/.local/state"]' 'rw = ["~/.local:/mnt"]' \
		'overlay = ["~/.local"]' 'staged = ["~/.local/state"]' \
		$'ro = ["~"]\ninclude = ["@host-ro", "@host-proc"]'; do
		profile wide "$keys"
		run --separate-stderr snug -p wide -- sh -c "$(seek_records "$id")"
		assert_equal "$keys: $output" "$keys: sees"
	done

	profile wide 'ro = ["~"]' 'include = ["@nesting"]'
	run --separate-stderr snug -p wide -- unshare -Urm sh -c "umount -l '$XDG_STATE_HOME/snug'
		mkdir /tmp/copy; mount --bind '$XDG_STATE_HOME' /tmp/copy; ls /tmp/copy/snug/runs
		$(seek_records "$id")"
	assert_output sees

	for keys in 'ro = ["~/.local/state/snug"]' 'rw = ["~/.local/state/snug/runs"]' \
		'ro = ["~/.local/state/snug/live"]' $'rw = ["~/.local"]\ninclude = ["@nesting"]'; do
		profile wide "$keys"
		run snug -p wide -- echo it ran
		refute_contains 'it ran'
		assert_contains "snug's own"
	done

	run --separate-stderr snugc exec web -- sh -c "$(seek_records "$id")"
	assert_output ''
	assert_equal "$(grep -v '"event":"exec' "$(records)/$id")" "$before"
}
