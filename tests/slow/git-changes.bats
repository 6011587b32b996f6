#!/usr/bin/env bats
# shellcheck disable=SC2016
load ../e2e/lib/common
load ../e2e/lib/changes
load ../e2e/lib/git-review

@test "SHA-256, a split index and a merge with conflicts travel" {
	make_repository --object-format=sha256
	git update-index --split-index
	inside 'git checkout -qb side; echo side >b; git commit -qam side; git checkout -q main
		echo main >b; git commit -qam main; git merge -q side || true'
	assert_applies_whole
	git commit -qam merged
	assert_equal "$(git rev-list --count --merges main)" 1
}

@test "a repository that was made or cloned inside arrives without its config, and can be undone" {
	mkdir ../origin && (cd ../origin && make_repository && git commit -q --allow-empty -m second)
	profile origin 'ro = ["~/src/origin"]'
	inside 'git clone -q --depth 1 "file://$HOME/src/origin" clone; git init -q --object-format=sha256 made
		cd made; echo 1 >f; git add f; git commit -qm made; git config core.pager less' -p origin
	snugc changes apply
	assert_equal "$(cd clone && subjects origin/HEAD && git status -s && assert_sound)" second
	assert_equal "$(cd made && subjects && git status -s && assert_sound)" made
	refute git -C made config core.pager
	snugc changes undo
	assert_equal "$(ls -A)" ''

	snugc changes apply
	assert_equal "$(inside 'git -C made log --format=%s' 2>/dev/null)" made
	snugc changes apply made/.git/config
	assert_equal "$(git -C made config core.pager)" less
}

@test "a commit in a submodule travels, and a new submodule waits until it is named" {
	mkdir ../library && (cd ../library && make_repository)
	profile library 'ro = ["~/src/library"]'
	make_repository
	git -c protocol.file.allow=always submodule add -q ../library old && git commit -qm old
	inside 'cd old; echo 1 >>a; git commit -qam inner; cd ..; git commit -qam outer'
	assert_applies_whole
	assert_equal "$(cd old && subjects)" 'inner first'

	inside 'git -c protocol.file.allow=always submodule add -q ../library new; git commit -qm new' -p library
	snugc changes apply
	assert_equal "$(subjects -1)" outer
	assert_applies_whole . .git/refs/heads/main .git/config new/.git .git/modules/new/config
	assert_equal "$(cd new && subjects && git status -s)" first
}

@test "a commit in a sparse submodule travels" {
	mkdir ../library && (cd ../library && make_repository)
	make_repository
	git -c protocol.file.allow=always submodule add -q ../library sparse && git commit -qm sparse
	cd sparse
	git sparse-checkout set src
	inside 'echo 1 >>a; git commit -qam inner'
	assert_applies_whole
	assert_equal "$(subjects)" 'inner first'
}

@test "stashes join the host's, and dropping one of the host's is held back" {
	make_repository
	echo old >b && git stash -qm old
	inside 'echo new >b; echo u >untracked; git stash -qum sandbox'
	echo host >b && git stash -qm host
	snugc changes apply
	assert_equal "$(git stash list --format=%gs | xargs)" 'On main: sandbox On main: host On main: old'
	inside 'git stash drop -q stash@{1}'
	snugc changes apply
	assert_equal "$(git stash list | wc -l)" 3
	snugc changes apply .git/refs/stash
	assert_equal "$(git stash list --format=%gs | xargs)" 'On main: sandbox On main: old'
	assert_sound
}

@test "LFS objects travel, unless their content does not fit their name" {
	need git-lfs
	make_repository
	git lfs install --local --skip-repo
	inside 'git lfs track "*.bin"; seq 999 >f.bin; git add -A; git commit -qm large'
	snugc changes apply
	rm f.bin && git checkout -q f.bin
	assert_equal "$(cat f.bin)" "$(seq 999)"

	inside 'seq 99 >g.bin; git add -A; git commit -qm other
		find .git/lfs/objects -name "$(sha256sum <g.bin | cut -c-64)" -exec cp a {} \;'
	run snugc changes apply
	assert_status 1
	assert_contains 'does not fit its name'
	assert_equal "$(subjects -1) $(git status -s)" 'large '
}

@test "a commit with a watched path needs the branch and the file named" {
	make_repository
	inside 'echo x >.envrc; echo 1 >>a; git add -A; git commit -qm code'
	for named in . .envrc .git/refs/heads/main; do
		snugc changes apply . "$named"
		assert_equal "$(subjects) $(git status -s)" 'first '
	done
	run snugc changes apply --branch work
	assert_status 1
	assert_contains 'touches the watched path .envrc'
	assert_applies_whole .envrc .git/refs/heads/main
}

@test "an index that alone holds a watched path or a gitlink is held back" {
	make_repository
	inside 'echo 1 >later; git add -N later; echo 1 >>a; git add a'
	snugc changes apply
	assert_equal "$(git status -s | xargs)" 'M a ?? later'
	for entry in '100644,$(git rev-parse :a),.envrc' '160000,$(git rev-parse HEAD),sub'; do
		inside "git update-index --add --cacheinfo $entry"
		assert_equal "$(listed)" '.git/index!'
		snugc changes discard
	done
}

@test "a branch is not moved below another checkout, and the host's own staging stays" {
	make_repository
	git worktree add -q ../other
	inside 'echo 1 >>a; git commit -qam one; git update-ref refs/heads/other main'
	echo host >>b && git add b
	run snugc changes apply
	assert_contains 'it is checked out in'
	assert_equal "$(subjects) | $(subjects other) | $(git status -s)" 'one first | first | M  b'
}

@test "after the host has switched branches, its index and files are left alone" {
	make_repository
	inside 'echo 1 >>a; git commit -qam one'
	git checkout -qb elsewhere
	run snugc changes apply
	assert_contains 'the host has checked out another commit'
	assert_equal "$(subjects main) | $(subjects) | $(git status -s)" 'one first | first | '
}

@test "a worktree that was added inside waits until its directory is named" {
	make_repository
	inside 'git worktree add -q tree; cd tree; echo 1 >>a; git commit -qam one'
	snugc changes apply
	assert_equal "$(subjects tree --) $(git worktree list | wc -l)" 'one first 1'
	snugc changes apply . .git/worktrees/tree tree/.git
	assert_equal "$(cd tree && subjects && git status -s && assert_sound)" 'one first'
}

@test "an edit that the host made during the run is merged from git's base" {
	make_repository
	mkfifo "$TEST_DIR/go"
	inside 'sed -i 2s/.*/agent/ a; echo edited; read -r _' < <(cat "$TEST_DIR/go") |
		{ read -r _ && sed -i 19s/.*/host/ a && echo >"$TEST_DIR/go"; }
	snugc changes apply
	assert_equal "$(grep '[a-z]' a | xargs)" 'agent host'
}

@test "an index that git has locked stops an apply whole" {
	make_repository
	inside 'echo 1 >>a; git commit -qam one'
	touch .git/index.lock
	run snugc changes apply
	assert_status 1
	assert_contains 'index.lock exists'
	rm .git/index.lock
	assert_equal "$(subjects) $(git status -s)" 'first '
	assert_applies_whole
}

@test "--branch refuses a name that is taken or malformed, and can be undone" {
	make_repository
	git worktree add -q ../linked && cd ../linked
	inside 'echo 1 >>a'
	for name in main 'a b' -x ''; do
		run snugc changes apply --branch "$name"
		assert_status 1
		assert_contains 'choose another'
	done
	snugc changes apply --branch work
	assert_equal "$(git diff --name-only linked work) $(listed)" 'a '
	snugc changes undo
	assert_equal "$(git branch --list work)$(listed)" a
}

@test "a killed apply is taken back, with no lock left" {
	need strace
	make_repository
	git branch gone
	inside 'echo 1 >>a; git commit -qam one; git checkout -qb work; git branch -qD gone'
	before=$(git_picture) waiting=$(snugc changes)
	for ((call = 1; ; call++)); do
		run strace -o /dev/null -e trace=renameat -e "inject=renameat:signal=KILL:when=$call" \
			snugc changes apply
		# The last calls only remove scratch files, when the apply is complete.
		[[ $(snugc changes 2>/dev/null) == "$waiting" ]] || break
		assert_status 137
		assert_equal "$(git_picture)" "$before"
		assert_sound
	done
	((call > 5))
	assert_equal "$(subjects) | $(git status -sb) | $(listed)" 'one first | ## work | .git/refs/heads/gone!'
	assert_sound
}
