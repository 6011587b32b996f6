#!/usr/bin/env bats
# shellcheck disable=SC2016
load ../lib/common
load ../lib/changes
load ../lib/git-review

@test "a run that only looks at a repository leaves nothing, and the next sees the host's commits" {
	make_repository
	touch a
	run inside 'git status --short; git log --format=%s'
	assert_output first
	assert_nothing_waits
	git commit -q --allow-empty -m second
	assert_equal "$(inside 'git log -1 --format=%s')" second
}

@test "commits are listed with their patch, and arrive whole after a gc on both sides" {
	make_repository
	inside 'echo 1 >new; git add new; git commit -qm "add new"; git tag -am note v1
		git checkout -qb side; echo only-committed >c; git add c; git commit -qm aside
		git checkout -q main; echo only-in-index >>b; git add b; git show HEAD:b >b; git gc -q'
	git tag hosts && git gc -q && touch a && git status -s
	run snugc changes
	assert_contains 'modified .git/refs/heads/main' 'added    .git/refs/heads/side' 'add new' aside
	snugc changes --json | assert_schema changes
	run snugc changes diff
	assert_contains '# +only-committed' '# +only-in-index'
	git apply --check <<<"$output"

	snugc changes apply
	assert_equal "$(subjects side) | $(git tag | xargs) | $(git status -s)" \
		'aside add new first | hosts v1 | MM b'
	assert_sound
	assert_nothing_waits
}

@test "a branch that moved on both sides stays with its index and files, until it is named" {
	make_repository
	inside 'echo sandbox >>a; git commit -qam sandbox; echo 1 >loose'
	echo host >>b && git commit -qam host && git gc -q
	run snugc changes apply
	assert_status 1
	assert_contains '.git/refs/heads/main is held back: the host moved it too'
	assert_equal "$(subjects) | $(git status -s)" 'host first | ?? loose'

	snugc changes apply .git/refs/heads/main
	assert_equal "$(subjects) | $(git status -s | xargs)" 'sandbox first | M b ?? loose'
	snugc changes undo
	assert_equal "$(subjects) | $(git status -s)" 'host first | ?? loose'
}

@test "what deletes, rewinds, replaces or brings code is held back, and the rest goes" {
	make_repository
	git commit -q --allow-empty -m second && git branch gone && git branch back
	inside 'git branch -qD gone; git branch -f back main~; git replace main main~
		git checkout -qb code; echo x >.envrc; git add .envrc; git commit -qm code
		git rm -q .envrc; git commit -qm hidden; git checkout -qb link main
		git update-index --add --cacheinfo "160000,$(git rev-parse main),sub"; git commit -qm link
		git checkout -q main; git branch fine'
	snugc changes apply
	assert_equal "$(git for-each-ref --format='%(refname:short) %(subject)' | xargs)" \
		'back second fine second gone second main second'
	run snugc changes
	assert_contains 'it was deleted' 'it was rewound' 'touches the watched path .envrc' \
		'adds the gitlink sub' 'in place of another'

	snugc changes discard .git/refs/heads/gone .git/refs/replace
	assert_equal "$(inside 'git branch --list gone; git replace' 2>/dev/null)" '  gone'
	snugc changes apply .git/refs/heads/{back,code,link}
	assert_equal "$(subjects back) | $(subjects -1 code) | $(subjects -1 link)" 'first | hidden | link'
	assert_nothing_waits
}

@test "a tree that holds .git is refused, and no hook or setting of the host's runs" {
	make_repository
	inside 'git branch fine $(git commit-tree -p main -m fine main:)
		tree=$(printf "040000 tree $(git rev-parse main:)\t.git\n" | git mktree)
		git branch bad $(git commit-tree -m bad $tree); echo 2 >>a; git commit -qam good'
	printf '#!/bin/sh\necho ran >>"%s"\ncat\n' "$HOME/marker" >"$HOME/run" && chmod +x "$HOME/run"
	ln -s "$HOME/run" .git/hooks/reference-transaction
	echo '* filter=x diff=x' >.git/info/attributes
	for key in core.fsmonitor filter.x.clean diff.x.textconv hook.x.command; do
		git config "$key" "$HOME/run"
	done
	git config hook.x.event reference-transaction
	run snugc changes diff
	run snugc changes apply
	assert_status 1
	assert_contains '.git/refs/heads/bad is not applied' hasDotgit
	[[ ! -e $HOME/marker ]]
	assert_equal "$(subjects fine) | $(subjects)" 'fine first | good first'
	git branch control </dev/null
	[[ -e $HOME/marker ]]
}

@test "undo takes back refs, index and files, unless the host has moved on" {
	make_repository
	before=$(git_picture)
	inside 'echo 1 >>a; git commit -qam one; git checkout -qb work; echo 2 >>b; git stash -q'
	waiting=$(snugc changes)
	snugc changes discard
	snugc changes undo
	assert_applies_whole
	snugc changes undo
	assert_equal "$(git_picture)" "$before"
	assert_equal "$(snugc changes)" "$waiting"

	snugc changes apply
	git commit -q --allow-empty -m host
	run snugc changes undo
	assert_status 1
	assert_contains 'refs/heads/work has changed since'
	assert_equal "$(subjects)" 'host one first'
}

@test "--branch makes commits of a workspace, and leaves the host's checkout alone" {
	echo '*.o' >.gitignore
	make_repository
	inside 'sed -i 2s/.*/agent/ a; git commit -qam one; rm b; mkdir d; echo 1 | tee d/f d/f.o .envrc
		ln -s a link' --name a1
	inside 'sed -i 9s/.*/other/ a' --name a2
	sed -i 19s/.*/host/ a && git commit -qam host
	before=$(git_picture)
	snugc changes apply --name a1 --branch a1
	snugc changes apply --name a2 --branch a2
	assert_equal "$(git_picture | grep -v heads/a)" "$before"
	assert_equal "$(git ls-tree -r --name-only a1 | xargs) | $(subjects a1~)" '.gitignore a d/f link | one first'
	assert_equal "$(listed --name a1)" '.envrc! d d/f.o'
	git merge -q --no-edit a1 && git merge -q --no-edit a2
	assert_equal "$(grep '[a-z]' a | xargs)" 'agent other host'
	assert_sound
}

@test "a linked worktree commits under review" {
	make_repository
	git worktree add -q ../linked && cd ../linked
	inside 'echo 1 >>a; git commit -qam one; git tag v1'
	assert_equal "$(subjects)" first
	assert_applies_whole
	assert_equal "$(subjects) | $(git -C "$PROJECT" status -s)" 'one first | '
	assert_nothing_waits
}
