#!/usr/bin/env bats
# A tracked file that a profile hides or covers is announced, since `git commit -a` would lose it.
load ../lib/common

repository() {
	git init -q "$@"
	mkdir -p "$1/conf"
	echo dummy | tee "$1"/{.env,conf/a.pem,conf/b} >"$1/file"
	git -C "$1" add -A
	git -C "$1" commit -qm first
}

setup() {
	common_setup
	git config --global user.name Me
	git config --global user.email me@example.test
	git config --global protocol.file.allow always
	profile env 'hide = ["{target}/.env"]'
}

# announced NAMES SNUG-ARGUMENT...
announced() {
	run snug "${@:2}" -- true
	assert_success
	assert_contains "git tracks $1, which"
}

silent() {
	run snug "$@" -- true
	assert_success
	assert_output ''
}

# Runs the command that the last warning named, on these files.
take_cure() {
	git update-index "$(grep -o -- '--[a-z-]* FILE' <<<"$output" | cut -d' ' -f1)" "$@"
}

commit_keeps_all() {
	run snug -p "@git,$1" . -- sh -c 'echo more >>file && git add -A && git commit -qam inside'
	assert_success
	assert_output ''
	assert_equal "$(git show --format= --name-only)" file
}

@test "each way to cover a tracked file is announced, and the cure keeps it out of a commit" {
	local names files line

	repository .
	mkdir ~/other
	while IFS='|' read -r names files line; do
		profile cover "$line"
		announced "$names" -p cover . </dev/null
		read -ra files <<<"$files"
		take_cure "${files[@]}"
		commit_keeps_all cover </dev/null
		git update-index --no-skip-worktree "${files[@]}"
	done <<-'EOF'
		./.env|.env|hide = ["{target}/.env"]
		./conf|conf/a.pem conf/b|hide = ["~/src/project/conf"]
		./.env, ./conf/a.pem|.env conf/a.pem|hide = ["{target}/**/*.pem", "~/src/*/.env"]
		./conf|conf/a.pem conf/b|tmpfs = ["{target}/conf"]
		./conf|conf/a.pem conf/b|cache = ["{target}/conf"]
		./conf|conf/a.pem conf/b|ro = ["~/other:{target}/conf"]
		./.env|.env|files = [{ at = "{target}/.env", text = "other" }]
	EOF
	snug -p @git,env . -- git commit -qam lost
	assert_equal "$(git show HEAD:.env)" ''
}

@test "what git tracks is read at launch, and a plan that covers nothing has no such service" {
	snugc -p env --portable -o ../plan.json
	assert_service tracked -p env
	repository .
	run snugx ../plan.json -- true
	assert_contains 'git tracks ./.env'

	profile outside 'hide = ["~/notes", "~/notes/**/.env"]' 'protect = ["{target}/conf", "{target}/*.sh"]'
	snugc -p @git,@guard,@node,outside -o ../plan.json
	refute grep -q tracked ../plan.json
}

@test "nothing is said where no commit can lose a file" {
	repository .
	announced ./.env -p env .
	announced ./.env -p env,@target-review .
	profile sealed 'protect = ["{target}/.git"]'
	silent -p env,sealed .
	silent -p env,@target-ro .

	touch conf/a .envrc
	profile untracked 'hide = ["{target}/conf/a", "{target}/.envrc"]'
	silent -p untracked .
	profile shown 'hide = ["{target}/conf"]' 'rw = ["{target}/conf/a.pem", "{target}/conf/b"]'
	silent -p shown .
	rm .env
	silent -p env .
}

@test "submodules, nested repositories and worktrees count" {
	repository ~/library
	repository .
	git submodule add -q ~/library deps/library
	repository nested
	profile all 'hide = ["{target}/*/**/.env"]'
	announced './deps/library/.env, ./nested/.env' -p all .
	announced ./.env -p @git,env deps/library
	silent -p env deps/library
	git worktree add -q ../tree
	announced ./.env -p @git,env ../tree

	profile whole 'hide = ["{target}/deps/library"]'
	silent -p whole .
	profile above 'hide = ["{target}/deps"]'
	announced ./deps -p above .
}

@test "each kind of index is read" {
	repository . --object-format=sha256
	announced ./.env -p env .
	git update-index --index-version 4
	announced ./.env -p env .
	git update-index --split-index
	announced ./.env -p env .
}

@test "a sparse checkout, which forgets skip-worktree, gets a cure that lasts" {
	repository .
	git sparse-checkout set conf
	git update-index --skip-worktree .env
	announced ./.env -p env .
	take_cure .env
	commit_keeps_all env
}

@test "a hostile index is a warning, and a hostile name stays text" {
	local make

	repository .
	touch $'\e[2J.pem' {1,2,3}.pem
	git add -A
	profile keys 'hide = ["{target}/*.pem"]'
	announced './\x1b[2J.pem, ./1.pem, ./2.pem and 1 more' -p keys .
	for make in mkfifo 'truncate -s 100G' 'truncate -s 99' 'ln -s /dev/zero'; do
		rm .git/index
		$make .git/index
		run snug -p env . -- true
		assert_success
		assert_contains 'cannot tell if git tracks'
	done
}
