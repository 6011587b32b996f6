#!/usr/bin/env bats
# @target-scratch, @target-review and `snugc changes`.
load ../lib/common
load ../lib/changes

@test "@target-scratch lets writes happen and throws them away" {
	echo old >a
	run snug -p @target-scratch . -- sh -c 'echo new >a && echo b >b && cat a b'
	assert_success
	assert_output $'new\nb'
	assert_equal "$(ls -A; cat a)" $'a\nold'
	run snug -p @target-scratch . -- cat a
	assert_output old
}

@test "staged writes last across runs, leave the project alone, and are counted in one line" {
	echo old >a
	before=$(tree_of .)
	run --separate-stderr review 'echo new >a && echo b >b'
	assert_success
	assert_equal "$stderr" "snug: 2 changes are waiting; see \`snugc changes\` in $PROJECT"
	assert_equal "$(tree_of .)" "$before"
	run --separate-stderr review 'cat a b'
	assert_output $'new\nb'
	run snugc changes
	assert_output $'modified a\nadded    b'
}

@test "a run that changes nothing says nothing, and hides no later edit of the host's" {
	echo old >a
	run review 'touch a; echo old >a; mkdir d; rmdir d'
	assert_success
	assert_output ''
	echo host >a
	run review 'cat a'
	assert_output host
}

@test "apply handles each kind of change, and leaves nothing waiting" {
	make_sample
	review "$SAMPLE_EDITS"
	seen=$(seen_tree)
	run snugc changes
	assert_contains 'deleted  gone/deep/f' 'replaced to-dir/  (a directory, was a file)' \
		'modified script  (mode 755, was 644)' 'deleted  again/old'
	run snugc changes apply
	assert_success
	assert_output ''
	assert_equal "$(tree_of .)" "$seen"
	assert_nothing_waits
}

@test "list --json fits its schema" {
	make_sample
	review "$SAMPLE_EDITS; mkfifo pipe; touch .envrc \"\$(printf 'not\\377utf')\""
	sed -i s/^10$/host/ text
	snugc changes list --json >"$TEST_DIR/list.json"
	assert_schema changes "$TEST_DIR/list.json"
	run jq -r '.changes[] | select(.held or .conflict) | .path' "$TEST_DIR/list.json"
	assert_output $'.envrc\ntext'
}

@test "git applies the diff, and gets what the sandbox saw" {
	need git
	make_sample
	review "$SAMPLE_EDITS"
	seen=$(seen_tree)
	snugc changes diff >"$TEST_DIR/patch"
	cp -a . "$TEST_DIR/copy"
	git -C "$TEST_DIR/copy" apply ../patch
	assert_equal "$(tree_of "$TEST_DIR/copy")" "$seen"

	run snugc changes diff text
	assert_contains $'@@ -7,7 +7,7 @@\n 7\n 8\n 9\n-10\n+ten\n 11'
	refute_contains script
}

@test "names and content that hold escapes reach a terminal as text" {
	need script
	review 'printf "a\033[2Jb\n" >"$(printf "x\033[2Jy\nadded    z")"'
	run env PAGER= NO_COLOR=1 script -qec 'snugc changes list; snugc changes diff' /dev/null
	assert_contains 'x\x1b[2Jy\nadded    z' '+a\x1b[2Jb'
	refute_contains $'\033'
}

@test "apply and discard take paths, however they are spelled, from any directory" {
	mkdir d && echo 1 >d/a && echo 1 >d/b && echo 1 >c
	review 'echo 2 | tee d/a d/b c; mkdir -p n/m; echo 2 | tee n/m/x n/y'
	go_elsewhere
	snugc changes apply -C "$PROJECT/" ./d//a "$PROJECT/n/m/"
	snugc changes -C "$PROJECT" discard d/../c
	cd "$PROJECT"
	assert_equal "$(cat d/a d/b c n/m/x)" $'2\n1\n1\n2'
	run snugc changes
	assert_output $'modified d/b\nadded    n/y'

	run snugc changes apply d/typo
	assert_status 1
	assert_contains "no change is waiting at $PROJECT/d/typo"
	run snugc changes discard ''
	assert_status 64
	cd d
	run snugc changes
	assert_contains "but one did in $PROJECT"
}

@test "one file comes back from a directory that was deleted, or made anew" {
	mkdir -p d/e again/sub && touch d/a d/e/{b,c} again/{a,b} again/sub/{a,b}
	review 'rm -r d again; mkdir -p again/sub; touch again/new'
	snugc changes discard d/e/b again/a
	run --separate-stderr review 'find d again | sort | xargs'
	assert_output 'again again/a again/new again/sub d d/e d/e/b'
	snugc changes apply
	assert_equal "$(find d again | sort | xargs)" "$output"
}

@test "a file cannot come back from below what replaced its directory" {
	mkdir d && touch d/a
	review 'rm -r d; touch d'
	run snugc changes discard d/a
	assert_status 1
	assert_contains 'the sandbox replaced d'
	snugc changes discard d
	assert_nothing_waits
}

@test "a directory staged over a host link to ~/.ssh leaves ~/.ssh alone" {
	mkdir ~/.ssh && echo mine >~/.ssh/authorized_keys
	ln -s ~/.ssh keys
	review 'rm keys; mkdir keys; echo theirs >keys/authorized_keys'
	snugc changes apply
	assert_equal "$(cat keys/authorized_keys ~/.ssh/authorized_keys)" $'theirs\nmine'
}

@test "a link that the host made after the run is not followed, even with --force" {
	mkdir ~/.ssh d && echo mine >~/.ssh/config
	review 'echo theirs >d/config'
	rmdir d && ln -s ~/.ssh d
	run snugc changes apply d/config
	assert_status 1
	snugc changes apply --force
	assert_equal "$(cat d/config ~/.ssh/config)" $'theirs\nmine'
}

@test "a staged link is copied and never read through" {
	mkdir ~/.ssh && echo secret >~/.ssh/id
	review 'ln -s ~/.ssh/id file; ln -s ~/.ssh directory'
	run snugc changes diff
	assert_contains "+$HOME/.ssh/id"
	refute_contains secret
	snugc changes apply file
	assert_equal "$(readlink file)" "$HOME/.ssh/id"
	snugc changes discard
	assert_equal "$(cat ~/.ssh/id)" secret
}

@test "no setuid bit and no special file is carried over" {
	run review 'touch program; chmod 6755 program; mkdir -m 3755 shared; mkfifo pipe; stat -c %a ./*'
	assert_contains 6755 3755
	run snugc changes apply
	assert_contains 'pipe is dropped'
	assert_equal "$(stat -c '%a %n' ./*)" $'755 ./program\n755 ./shared'
	assert_nothing_waits
}

@test "modes that shut the owner out neither hide a change nor get lost" {
	mkdir sealed && touch sealed/old && chmod 555 sealed
	review 'chmod 755 sealed; rm sealed/old; echo 1 >sealed/new; chmod 555 sealed
		mkdir -p shut/in; echo 2 | tee shut/in/a shut/b; chmod 0 shut/in/a shut/in shut'
	run snugc changes diff
	assert_contains b/shut/in/a
	snugc changes apply shut/b
	run --separate-stderr review 'stat -c %a shut'
	assert_output 0
	snugc changes apply
	assert_equal "$(stat -c %a sealed shut | xargs) $(ls sealed)" '555 0 new'
	chmod -R u+rwX shut sealed
	assert_equal "$(cat shut/in/a)" 2
	assert_nothing_waits
}

@test "a tree too deep to apply is refused by name, and can be discarded" {
	need python3
	snug -p @target-review . -- python3 -c 'import os
open("plain", "w")
for _ in range(2100): os.mkdir("d"); os.chdir("d")'
	run snugc changes apply
	assert_status 1
	assert_contains '128 directories deep'
	[[ -e plain ]]
	snugc changes discard
	assert_nothing_waits
}

@test "watched paths and git's code are held back until they are named" {
	need git
	git init -q
	review 'echo 1 >a; git add a; git -c user.name=n -c user.email=e commit -qm staged
		echo evil | tee .envrc .git/hooks/pre-commit .git/unheard-of; git config core.pager evil
		git init -q sub; mkdir bare; touch bare/HEAD bare/config; ln -s sub .vscode'
	run snugc changes diff
	assert_contains '# +	pager = evil' 'b/.envrc'
	run snugc changes apply . .git
	assert_success
	assert_contains '.git/hooks/pre-commit is held back'
	assert_equal "$(git log --format=%s) $(git status --short a)" 'staged '
	for path in .envrc .git/hooks/pre-commit .git/unheard-of sub/.git/config bare/config .vscode; do
		refute test -e "$path"
	done
	snugc changes apply --force
	refute git config core.pager

	snugc changes apply .envrc .git/hooks
	assert_equal "$(cat .envrc .git/hooks/pre-commit)" $'evil\nevil'
	refute git config core.pager
}

@test "a hook that is a link into the project is held back under its real name" {
	mkdir -p .git/hooks tools other/{.git,hooks}
	echo fine | tee tools/{check,plain} other/hooks/pre-push
	ln -s ../../tools/check .git/hooks/pre-commit
	review 'echo changed | tee tools/check tools/plain'
	snugc changes apply
	assert_equal "$(cat tools/*)" $'fine\nchanged'

	cd other && ln -s ../hooks .git/hooks
	review 'echo changed >hooks/pre-push'
	snugc changes apply
	assert_equal "$(<hooks/pre-push)" fine
}

@test "a submodule's name cannot make its git directory pass for data" {
	mkdir -p .git/modules/{plain,logs,vendor/refs}/objects
	touch .git/modules/{plain,logs,vendor/refs}/HEAD
	review 'for m in plain logs vendor/refs; do
		cd .git/modules/$m; mkdir rebase-merge logs; echo "exec evil" >rebase-merge/git-rebase-todo
		touch objects/a logs/HEAD logs/b; cd "$OLDPWD"; done'
	snugc changes apply
	for module in .git/modules/{plain,logs,vendor/refs}; do
		assert_equal "$(find "$module" -mindepth 1 -printf '%P\n' | sort | xargs)" 'HEAD objects'
		snugc changes apply "$module/rebase-merge"
		[[ -e $module/rebase-merge/git-rebase-todo ]]
	done
}

@test "a link above a watched path, or the deletion of .git, is held back too" {
	profile mine 'watch = ["{target}/tools/run"]'
	mkdir -p .git/objects && touch .git/objects/a
	snug -p @target-review,mine . -- sh -c 'mkdir x; touch x/run; ln -s x tools; rm -r .git'
	snugc changes apply
	[[ -e x/run && ! -e tools && -e .git/objects/a ]]
	snugc changes apply tools .git
	[[ -e tools/run && ! -e .git ]]
}

@test "what the host changed too is refused, keeping both versions, until --force" {
	mkdir dir && echo old | tee edited removed dir/a calm
	review 'sed -i s/old/sandbox/ edited removed calm; echo sandbox >both; rm -r dir'
	echo host | tee edited both dir/new
	rm removed
	review true
	run snugc changes apply
	assert_status 1
	assert_contains {edited,removed,both,dir/new}' is not applied: the host changed it too'
	assert_equal "$(cat edited both dir/* calm)" $'host\nhost\nhost\nsandbox'
	refute test -e removed
	run --separate-stderr review 'cat edited removed both'
	assert_output $'sandbox\nsandbox\nsandbox'

	snugc changes apply --force
	assert_equal "$(cat edited removed both)" "$output"
	refute test -e dir
}

@test "old files in a directory that the host moved into place are conflicts" {
	mkdir -p gone swapped "$HOME"/{notes,other}/deep
	echo old | tee gone/a swapped/a
	echo precious | tee "$HOME"/{notes,other}/{only,deep/only}
	review 'rm -r gone swapped'
	mv "$HOME/notes" gone
	mv swapped "$HOME" && mv "$HOME/other" swapped
	run snugc changes apply
	assert_status 1
	assert_equal "$(cat {gone/notes,swapped}/{only,deep/only} | xargs)" 'precious precious precious precious'
	refute test -e gone/a
	snugc changes apply --force
	assert_equal "$(ls)" ''
}

@test "so are those in a directory that the host moved during the run" {
	mkdir -p edited gone "$HOME"/{one,two}
	echo old | tee edited/a gone/a
	echo precious | tee "$HOME"/{one,two}/a
	background review 'echo new >edited/a; rm -r gone; echo ready; exec sleep 60' >"$TEST_DIR/out"
	wait_until grep -q ready "$TEST_DIR/out"
	mv edited gone "$HOME" && mv "$HOME/one" edited && mv "$HOME/two" gone
	touch gone/newer
	run snugc changes
	assert_contains 'edited/a  (conflict' 'gone/a  (conflict'
}

@test "neither an earlier apply nor the host's other work is a conflict" {
	mkdir d && echo 0 | tee a moved
	review 'echo 1 | tee a b d/a; mv moved here'
	touch unrelated
	snugc changes apply a d/a
	review 'echo 2 >a; rm -r d'
	snugc changes apply
	echo 3 >a
	review 'echo 4 >>a'
	snugc changes apply
	assert_equal "$(cat a b here | xargs)" '3 4 1 0'
}

@test "changes in use refuse a second run, an apply and a discard, and outlive SIGKILL" {
	echo old | tee a b c
	background snug -p @target-review . -- sh -c 'echo new | tee a b c; exec sleep 60' >"$TEST_DIR/out"
	first=$!
	wait_until eval 'snugc changes | grep -q " c"'
	echo host >b
	rm c
	run review true
	assert_status 125
	assert_contains 'in use'
	for action in apply discard; do
		run snugc changes "$action"
		assert_status 1
		assert_contains 'in use'
	done

	kill -KILL "$first"
	run snugc changes apply
	assert_status 1
	assert_equal "$(cat ./*)" $'new\nhost'
}

@test "an apply that is killed at any step loses nothing, and can be run again" {
	need strace
	mkdir -p ro to-file && touch to-file/a to-dir && echo old | tee ro/a a && chmod 555 ro
	review 'echo new | tee a ro/a; rm -r to-file to-dir; touch to-file; mkdir to-dir; touch to-dir/a'
	seen=$(seen_tree)
	# Each attempt gets further than the one before it.
	killed=0
	for call in sendfile renameat,renameat2 mkdirat:when=3 unlinkat:when=2 renameat,renameat2:when=2 \
		sendfile syncfs ftruncate:when=2; do
		run strace -o /dev/null -e "inject=$call:signal=KILL" snugc changes apply
		((status != 137)) || killed=$((killed + 1))
		[[ $(cat a) =~ ^(old|new)$ ]]
	done
	((killed >= 5))
	snugc changes apply
	assert_equal "$(tree_of .)" "$seen"
	assert_nothing_waits
	chmod 755 ro
}

@test "an apply that runs out of disk loses nothing, and can be run again" {
	run unshare -rm bash -ec '
		mount -t tmpfs -o size=3m project . && cd "$PWD" && echo old >big
		head -c 2000000 /dev/zero >filler
		unshare -U --map-user=1000 --map-group=1000 \
			snug -p @target-review . -- sh -c "echo 1 >a; head -c 2000000 /dev/zero >big"
		snugc changes apply || echo "refused: $(ls -A | xargs) $(cat big)"
		rm filler
		snugc changes apply && wc -c <big'
	assert_success
	assert_contains 'big: No space left on device' 'nothing is lost' 'refused: big filler old' 2000000
}

@test "a project with a mount inside is refused, and a host directory is moved by copying" {
	need python3
	mkdir d mounted && touch d/a
	run snug -p @target-review . -- python3 -c 'import os; os.rename("d", "e")'
	assert_contains 'Invalid cross-device link'
	review 'mv d e; test -e e/a'
	for profile in @target-scratch @target-review; do
		run unshare -rm sh -c "mount -t tmpfs none mounted &&
			unshare -U --map-user=1000 --map-group=1000 snug -p $profile . -- true"
		assert_status 125
		assert_contains 'cannot span another mount'
	done
}

@test "a portable plan finds the same changes as a pinned one, and @guard holds beside it" {
	touch .envrc
	review 'echo 1 >a'
	snugc -p @target-review,@guard --portable -o "$TEST_DIR/plan.json" .
	run snugx "$TEST_DIR/plan.json" -- sh -c 'echo 2 >>a; echo evil >.envrc'
	assert_contains 'Read-only file system' '1 change is waiting'
	snugc changes apply
	assert_equal "$(cat a .envrc)" $'1\n2'
}

@test "a directory outside the target is staged under its full path" {
	mkdir ~/notes
	profile notes 'staged = ["~/notes"]'
	snug -p notes . -- touch ~/notes/a direct
	[[ -e direct && ! -e ~/notes/a ]]
	run snugc changes
	assert_output "added    $HOME/notes/a"
	snugc changes apply ~/notes/a
	[[ -e ~/notes/a ]]
}

@test "after random edits, applying gives the tree that the sandbox saw" {
	need python3
	for seed in 1 2 3; do
		random_trial "$seed"
	done
}
