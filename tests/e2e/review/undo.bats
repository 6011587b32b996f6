#!/usr/bin/env bats
# `snugc changes undo`, and an apply that does all or nothing.
# shellcheck disable=SC2011 # these names are plain
load ../lib/common
load ../lib/changes

@test "undo takes back an apply and then a discard, with times and modes, and both wait again" {
	make_sample
	review "$SAMPLE_EDITS; chmod 500 kept"
	before=$(tree_of .; stat -c %y text gone/deep/f) listed=$(snugc changes)
	snugc changes discard gone/deep/f again/old
	snugc changes apply
	assert_nothing_waits
	snugc changes undo
	assert_equal "$(tree_of .; stat -c %y text gone/deep/f)" "$before"
	snugc changes undo
	assert_equal "$(snugc changes)" "$listed"
	run snugc changes undo
	assert_status 1
	assert_contains 'no apply or discard of the last seven days'
}

@test "undo overwrites no later edit, of the host's or of a run's" {
	echo old | tee a b
	review 'echo new | tee a b; mkdir d; touch d/x'
	snugc changes apply
	echo mine | tee a d/y
	run snugc changes undo
	assert_status 1
	assert_contains 'because of '{a,d}': it was edited since'
	assert_equal "$(cat a b | xargs)" 'mine new'

	mv a d "$HOME"
	review 'echo later >>b'
	snugc changes undo
	assert_equal "$(cat a b | xargs)" 'old old'
	assert_equal "$(review 'cat a b; ls d' 2>/dev/null | xargs)" 'new new later x'

	snugc changes discard a
	review 'echo again >a'
	run snugc changes undo
	assert_status 1
	assert_contains 'because of a: a later run has changed it too'
}

@test "undo tells two files of one size and time apart" {
	echo 1 >a && echo 2 >b && touch -d 2001-01-01 a b
	review 'mv b a'
	snugc changes apply
	snugc changes undo
	assert_equal "$(cat a b | xargs)" '1 2'
}

@test "what undo needs is kept for seven days, or until discard --no-undo" {
	review 'echo precious >a'
	snugc changes discard
	touch -d '6 days ago' "$XDG_DATA_HOME"/snug/targets/*/undo/*
	snugc changes undo
	snugc changes discard
	touch -d '8 days ago' "$XDG_DATA_HOME"/snug/targets/*/undo/*
	snugc changes --all
	refute grep -rq precious "$XDG_DATA_HOME"

	review 'echo precious | tee a b'
	snugc changes discard a
	snugc changes discard --no-undo
	refute grep -rq precious "$XDG_DATA_HOME"
}

@test "undo works when the project lies on another file system than the changes" {
	run unshare -rm bash -ec '
		mount -t tmpfs project . && cd "$PWD" && mkdir -p d/shut && ln -s a d/link
		echo old | tee a d/shut/b >/dev/null && chmod 500 d/shut && touch -d 2001-01-01 a
		exec unshare -U --map-user=1000 --map-group=1000 bash -ec "
			snug -p @target-review . -- sh -c \"echo new >a; chmod 700 d/shut; rm -r d\"
			snugc changes apply; ls -A; snugc changes undo
			cat a d/shut/b; readlink d/link; stat -c %a d/shut; date -r a +%Y"'
	assert_success
	assert_contains $'\na\nold\nold\na\n500\n2001'
}

@test "a rename is applied and discarded whole, even if the file was edited or the host made another" {
	seq 10 >a && seq 20 30 >edited && echo code >script
	background snug -p @target-review . -- sh -c '
		mv a b; mv edited moved; echo more >>moved; mv script .envrc; echo up; exec sleep 60' >"$TEST_DIR/out"
	wait_until grep -q up "$TEST_DIR/out"
	touch unrelated
	kill $! && wait $! || true
	run snugc changes
	assert_contains 'b  (renamed from a)' 'moved  (renamed from edited)'
	refute_contains conflict

	run snugc changes apply a
	assert_status 1
	assert_contains 'a is not applied: it is one half of a rename; apply it together with b'
	snugc changes apply b
	snugc changes discard moved
	snugc changes apply
	assert_equal "$(ls -A | xargs)" 'b edited script unrelated'
}

@test "a rename onto a file of the same size and time is no change of mode" {
	seq 10 19 >old && seq 20 29 >new && touch -r old new
	snug -p @target-review . -- sh -c 'chmod 755 old; mv old new'
	run snugc changes apply old
	assert_contains 'old is not applied: it is one half of a rename'
	assert_equal "$(<old)" "$(seq 10 19)"
}

@test "a file that the host moved, and then the sandbox, is renamed from its latest name" {
	seq 10 >first
	snug -p @target-review . -- rm first
	mv first second && echo mine >first
	snug -p @target-review . -- sh -c 'mv second third; seq 20 30 >second'
	run snugc changes apply
	assert_contains 'first is not applied'
	assert_equal "$(cat first second third)" "$(echo mine; seq 20 30; seq 10)"
}

@test "an edited file is still renamed if its old name has new content, or its new name had some" {
	seq 10 >log && seq 20 30 >draft && seq 40 50 >final && echo 1 >short
	review 'mv log log.1; sed -i 1d log.1; seq 60 70 >log; sed -i 1d draft; mv draft final
		echo 2 >short; echo 1 >copy'
	run snugc changes apply log draft short
	assert_status 1
	assert_contains 'together with log.1' 'together with final'
	assert_equal "$(head -qn 1 log draft short | xargs)" '1 20 2'
	snugc changes apply log log.1 final
	assert_equal "$(head -qn 1 log log.1 final | xargs)" '60 2 21'
	[[ ! -e draft ]]
}

@test "an edit that the host makes while apply runs stops it, and nothing is applied" {
	need strace
	echo old | tee a z
	review 'echo new | tee a new z'
	background strace -o "$TEST_DIR/calls" -e trace=syncfs -e inject=syncfs:signal=STOP \
		sh -c 'echo $$ >"$TEST_DIR/pid"; exec snugc changes apply' 2>"$TEST_DIR/out"
	wait_until grep -qs 'stopped by' "$TEST_DIR/calls"
	chmod 600 z
	kill -CONT "$(<"$TEST_DIR/pid")"
	refute wait $!
	grep 'cannot apply z: the host changed it while this ran' "$TEST_DIR/out"
	assert_equal "$(ls -A | xargs) $(cat a)" 'a z old'

	snugc changes apply
	assert_equal "$(cat z) $(stat -c %a z)" 'new 600'
}

@test "after a kill, runs wait until the apply is taken back, which spares a later edit" {
	need strace
	echo old | tee a b c
	review 'echo new | tee a b c'
	run strace -o /dev/null -e inject=renameat2:signal=KILL:when=3 snugc changes apply
	assert_equal "$(cat a b c | xargs)" 'new new old'
	run review true
	assert_status 125
	assert_contains 'was interrupted; run `snugc changes`'

	echo mine >b
	run snugc changes
	assert_contains 'b was edited since, and stays' 'modified a' 'modified b  (conflict'
	assert_equal "$(ls -A | xargs) $(cat a b c | xargs)" 'a b c old mine old'
}

@test "apply widens no ACL, neither of an edited file nor of a renamed or a new one" {
	need setfacl
	mkdir private && setfacl -d -m g::-,o::- private
	echo 1 >edited && echo 2 >moved && chmod 600 edited moved
	setfacl -m "u:$(id -u):rw" edited moved
	before=$(getfacl -c edited)
	review 'echo more >>edited; mv moved here; touch new; mv new private/'
	snugc changes apply
	assert_equal "$(getfacl -c edited)" "$before"
	assert_equal "$(stat -c %a here private/new | xargs)" '600 600'
}

@test "applied files are newer than the host's, in the sandbox's order" {
	echo 1 | tee touched stale
	review 'for f in z-first a-second; do touch $f; sleep .02; done; touch touched; sleep .02
		touch m-last'
	touch stale
	snugc changes apply m-last z-first
	assert_equal "$(ls -rt | xargs)" 'stale z-first touched m-last'
	snugc changes apply
	[[ a-second -ot m-last ]]
}

@test "a sparse file costs what its data costs" {
	truncate -s 200G disk.img
	review 'touch disk.img; cp disk.img copy.img; echo end >>copy.img'
	run snugc changes
	assert_output 'added    copy.img'
	snugc changes apply
	assert_equal "$(tail -c 4 copy.img)" end
	(($(stat -c %b copy.img) < 1000))
}

@test "TERM ends the count at the end of a run, and loses nothing" {
	need strace
	echo old >a
	run strace -f -o /dev/null -e trace=fgetxattr -e inject=fgetxattr:signal=TERM \
		snug -p @target-review . -- sh -c 'echo new | tee a b'
	assert_contains 'the changes were not counted, but all are kept'
	snugc changes apply
	assert_equal "$(cat a b | xargs)" 'new new'
}
