#!/usr/bin/env bats
# Merges, named workspaces, and projects that were moved or deleted.
# shellcheck disable=SC2011 # these names are plain
load ../lib/common
load ../lib/changes

review_as() {
	snug --name "$1" -p @target-review . -- sh -ec "$2"
}

@test "edits to different lines merge, and edits to the same line conflict" {
	need git
	seq 30 | tee apart same touched >/dev/null
	review 'sed -i s/^2$/sandbox/ apart same touched'
	sed -i 's/^28$/host/' apart && sed -i 's/^2$/host/' same && touch touched && chmod 600 touched
	run snugc changes
	assert_output "modified apart  (merged with the host's edit)
modified same  (conflict: the host changed it too)
modified touched"
	run --separate-stderr snugc changes diff
	refute grep host <<<"$output"
	assert_contains 'same is a conflict'

	run snugc changes apply
	assert_status 1
	assert_equal "$(grep -h '[a-z]' apart same touched | xargs)" 'sandbox host host sandbox'
	assert_equal "$(stat -c %a touched)" 600
}

@test "without a base, the patch shows a conflict as a comment" {
	seq 30 >f
	background review 'sed -i s/^2$/sandbox/ f; echo up; exec sleep 60' >"$TEST_DIR/out"
	wait_until grep -q up "$TEST_DIR/out"
	sed -i 's/^28$/host/' f
	run --separate-stderr snugc changes diff
	assert_status 1
	assert_contains '# +sandbox' 'what the sandbox started from is not known'
	refute grep -v '^# ' <<<"$output"
}

@test "git applies the patch of a target that is a subdirectory" {
	need git
	git init -q && mkdir web && cd web && echo old >f
	review 'echo new >f'
	snugc changes diff | git apply
	assert_equal "$(<f)" new
}

@test "five named runs work on one checkout at once, and their edits are merged" {
	need git
	seq 50 >list
	for n in 1 2 3 4 5; do
		background snug --name "a$n" -p @target-review . -- \
			sh -c "sed -i s/^${n}0$/a$n/ list; grep a list; exec sleep 60" >"$TEST_DIR/$n"
		runs+=($!)
	done
	for n in 1 2 3 4 5; do
		wait_until grep -q a "$TEST_DIR/$n"
		assert_equal "$(<"$TEST_DIR/$n")" "a$n"
	done
	run review_as a1 true
	assert_status 125
	kill "${runs[@]}"
	wait "${runs[@]}" || true

	snugc changes --all --json | assert_schema workspaces
	run snugc changes --all
	assert_contains "$PROJECT --name a"{1,5}': 1 change'
	run snugc changes
	assert_contains 'see `snugc changes --name a3`'
	for n in 1 2 3 4 5; do
		snugc changes apply --name "a$n"
	done
	assert_equal "$(grep a list | xargs)" 'a1 a2 a3 a4 a5'
	assert_equal "$(snugc changes --all)" ''
}

@test "a name that no run had, or that is a path, is refused" {
	review_as a1 'touch a'
	run snugc changes apply --name a2
	assert_status 1
	assert_contains 'no run called a2'
	run snugc changes discard --name ../named/a1
	assert_failure
	assert_contains 'cannot be a name'
	assert_equal "$(snugc changes --name a1)" 'added    a'
}

@test "the lock outlives the helper" {
	background snug -p @target-review . -- sh -c 'touch a; echo up; exec sleep 60' >"$TEST_DIR/out"
	wait_until grep -q up "$TEST_DIR/out"
	kill -KILL "$(pgrep -P $! -x staged)"
	run snugc changes apply
	assert_status 1
	assert_contains 'in use'
	kill $! && wait $! || true
	snugc changes apply
	[[ -e a ]]
}

@test "changes follow a project that was moved, and a new one at its path does not inherit them" {
	echo old >a
	review 'echo new >a; touch .envrc'
	cd .. && mv project moved && mkdir project && cd project
	run review 'ls -A'
	assert_output "snug: changes to an earlier project at $PROJECT are set aside; see \`snugc changes --name former-1\`"
	run snugc changes --all
	assert_output "$PROJECT --name former-1: 2 changes  (the project was moved or deleted)"

	cd ../moved
	snugc changes apply
	assert_equal "$(ls -A) $(<a)" 'a new'
}

@test "the changes of a deleted project can be listed, shown, discarded and recovered" {
	seq 3 >a && touch b
	review 'echo 4 >>a; rm b; echo c >c'
	cp -r . ../again
	go_elsewhere
	rm -r "$PROJECT"
	run snugc changes -C "$PROJECT"
	assert_output $'modified a\ndeleted  b\nadded    c'
	run snugc changes diff -C "$PROJECT"
	assert_contains $' 3\n+4'
	run snugc changes apply -C "$PROJECT"
	assert_status 1
	assert_contains recover
	snugc changes discard -C "$PROJECT"
	assert_equal "$(snugc changes --all)" ''
	snugc changes undo -C "$PROJECT"

	snugc changes recover -C "$PROJECT" "$HOME/src/again"
	cd "$HOME/src/again"
	snugc changes apply
	assert_equal "$(ls | xargs) $(xargs <a)" 'a c 1 2 3 4'
}

@test "every step of a hook's chain of links is held back" {
	mkdir -p .git/hooks tools
	echo fine >tools/real && ln -s real tools/step && ln -s ../../tools/step .git/hooks/pre-commit
	review 'rm tools/step; echo changed | tee tools/step tools/plain'
	snugc changes apply
	assert_equal "$(cat .git/hooks/pre-commit tools/plain | xargs)" 'fine changed'
}
