#!/usr/bin/env bats
# shellcheck disable=SC2016 # the shell inside expands these
load ../lib/common

setup() {
	common_setup
	git config --global user.name 'Host Name'
	git config --global user.email host@example.test
	git config --global init.defaultBranch main
	MAIN=$HOME/src/main
	TREE=$HOME/src/tree
}

repository() {
	git init -q "$1"
	echo "in $1" >"$1/file"
	git -C "$1" add file
	git -C "$1" commit -qm first
}

worktree() {
	repository "$MAIN"
	git -C "$MAIN" worktree add -q "$TREE"
}

commit() {
	snug "$@" -- sh -c 'echo more >>file && git commit -qam inside'
}

email_in() {
	snug -p @git "$1" -- git config user.email
}

@test "commits have the host's name and email, which stay text" {
	export GIT_CONFIG_NOSYSTEM=1
	git config --global user.name $'A "B" \\ ; #\n[core]\npager = x'
	repository .

	run snug -p @git . -- git config --global user.name
	assert_output "$(git config user.name)"
	run snug -p @git . -- git config --global --list --name-only
	assert_equal "$(grep -v '^gc\.' <<<"$output")" $'push.default\ninit.defaultbranch\nuser.name\nuser.email'
	commit -p @git .
	assert_equal "$(git log -1 --format='%s %ae')" 'inside host@example.test'
	run snug . -- git config user.email
	assert_failure
}

@test "it runs with no identity and no repository, and git can rewrite the file" {
	rm ~/.gitconfig
	run snug -p @git . -- sh -c 'git config --global user.name Inside && git config user.name'
	assert_success
	assert_output Inside
	[[ ! -e ~/.gitconfig ]]
}

@test "the identity is read at launch, and is not in the plan" {
	snugc -p @git --portable -o "$TEST_DIR/plan.json" .
	assert_schema plan "$TEST_DIR/plan.json"
	refute grep -q host@example "$TEST_DIR/plan.json"
	git config --global user.email later@example.test
	run snugx "$TEST_DIR/plan.json" -- git config user.email
	assert_output later@example.test
}

@test "includeIf picks the email that the host's git picks" {
	local condition

	printf '[user]\r\n\temail = work@example.test\r\n' >~/work.inc
	repository .
	git remote add origin https://work.test/a/b.git
	cp ~/.gitconfig ~/plain
	# shellcheck disable=SC2088 # git expands it
	for condition in gitdir:{'~/src/','~/sr/',src/project/,./src/,'**/pro*/.git',/src/,project,'~/SRC/'} \
		'gitdir/i:~/SRC/' 'hasconfig:remote.*.url:https://'{work,home}'.test/**'; do
		cp ~/plain ~/.gitconfig
		git config --global "includeIf.$condition.path" work.inc
		assert_equal "$condition $(email_in .)" "$condition $(git config user.email)"
	done
}

@test "a remote's URL is found wherever git finds it" {
	local text found=0

	git init -q
	git config -f ~/work.inc user.email work@example.test
	git config --global 'includeIf.hasconfig:remote.*.url:https://work.test/*.git.path' ~/work.inc
	while read -r text; do
		printf '%b' "${text//URL/https://work.test/a.git}" >.git/config
		assert_equal "$text $(email_in .)" "$text $(git config user.email)"
		[[ $(git config user.email) != work@* ]] || found=$((found + 1))
	done <<-'EOF'
		\xef\xbb\xbf[remote "a"]\r\n\turl = URL \r\n
		[Remote "a\\"]"] bare\nUrl="URL" # comment
		[remote.a]url = https://work.\\\ntest/"a;\\t".git;comment
		[remote "a"]\nurl = elsewhere\nurl = URL
		[remote "a"]\n#url = URL\npushurl = URL\nurl = "URL "
		[remote "a"]\nfetch = x\\\nurl = URL
		[remote]\nurl = URL\n[remote "a"]\n[submodule "a"]\nurl = URL
	EOF
	assert_equal "$found" 4
}

@test "includeIf holds before git init, and follows a worktree's git directory" {
	git config -f ~/work.inc user.email work@example.test
	worktree
	git config --global "includeIf.gitdir:$MAIN/.path" ~/work.inc
	assert_equal "$(email_in "$TREE")" work@example.test
	assert_equal "$(email_in .)" host@example.test
	git config --global "includeIf.gitdir:$PROJECT/.path" ~/work.inc
	assert_equal "$(email_in .)" work@example.test
}

@test "a git of the sandbox's making is never run on the host" {
	mkdir -p node_modules/.bin
	printf '#!/bin/sh\ntouch "%s/ran"\n' "$TEST_DIR" >node_modules/.bin/git
	chmod +x node_modules/.bin/git
	PATH=$PROJECT/node_modules/.bin:$PATH run email_in .
	assert_equal "${lines[-1]}" host@example.test
	[[ ! -e $TEST_DIR/ran ]]
	PATH=$PROJECT/node_modules/.bin:$PATH git
	[[ -e $TEST_DIR/ran ]]
}

@test "a commit lands from a linked worktree, and the main checkout stays hidden" {
	worktree
	run commit "$TREE"
	assert_failure
	run commit -p @git "$TREE"
	assert_success
	assert_output ''
	assert_equal "$(git -C "$MAIN" log -1 --format=%s tree)" inside
	run snug -p @git "$TREE" -- cat "$MAIN/file"
	assert_failure
}

@test "a commit lands from a worktree of a bare repository, whose other worktrees are hidden" {
	repository "$MAIN"
	git clone -q --bare "$MAIN" ~/bare.git
	git -C ~/bare.git worktree add -q "$TREE"
	git -C ~/bare.git worktree add -q one
	git -C ~/bare.git worktree add -q two
	commit -p @git "$TREE"
	commit -p @git ~/bare.git/one
	assert_equal "$(git -C ~/bare.git for-each-ref --format='%(subject)' refs/heads/{tree,one})" $'inside\ninside'
	run snug -p @git ~/bare.git/one -- cat ../two/file
	assert_failure
}

@test "a commit lands from a submodule, and the superproject stays hidden" {
	repository ~/library
	repository "$MAIN"
	git -C "$MAIN" -c protocol.file.allow=always submodule add -q ~/library deps/library
	commit -p @git "$MAIN/deps/library"
	assert_equal "$(git -C "$MAIN/deps/library" log -1 --format=%s)" inside
	run snug -p @git "$MAIN/deps/library" -- cat "$MAIN/.git/HEAD"
	assert_failure

	echo "gitdir: $MAIN/.git/modules/deps/library" >.git
	run snug -p @git . -- ls "$MAIN/.git/modules/deps/library"
	assert_failure
	assert_contains 'points back'
}

@test "a sparse submodule is a repository" {
	local own=$MAIN/.git/modules/library

	repository ~/library
	repository "$MAIN"
	git -C "$MAIN" -c protocol.file.allow=always submodule add -q ~/library library
	git -C "$MAIN/library" sparse-checkout set src
	commit -p @git "$MAIN/library"
	assert_equal "$(git -C "$MAIN/library" log -1 --format=%s)" inside
	snug "$MAIN" -- touch library/.git
	refute snug -p @guard "$MAIN" -- touch library/.git

	git config -f "$own/config" extensions.worktreeConfig false
	run snug -p @git "$MAIN/library" -- test -e "$own/HEAD"
	assert_failure
	assert_contains 'points back'
}

@test "without @git, git's failure in a worktree or a submodule names it, and nothing else does" {
	local target

	worktree
	repository ~/library
	git -C "$MAIN" -c protocol.file.allow=always submodule add -q ~/library library
	for target in "$TREE" "$MAIN/library"; do
		echo 'git status' >"$target/build"
		run snug "$target" -- sh build
		assert_status 128
		assert_contains '-p @git'
		run snug "$target" -- sh -c 'git init -q /tmp/other; cd /tmp/other; git status -s'
		assert_success
		assert_output ''
		run snug -p @git "$target" -- sh build
		assert_success
	done
	profile main "rw = [\"$MAIN/.git\"]"
	snug -p main "$TREE" -- git status
}

@test "a .git file that the sandbox wrote grants nothing" {
	local named

	worktree
	mkdir -p fake/worktrees/x fake/{objects,refs} ~/plain/worktrees/x
	touch fake/HEAD
	echo "$PROJECT/.git" | tee fake/worktrees/x/gitdir >~/plain/worktrees/x/gitdir
	echo "$MAIN/.git" >fake/worktrees/x/commondir
	ln -s "$MAIN/.git" link
	snug -p @git "$TREE" -- test -e "$MAIN/.git/HEAD"
	for named in "$MAIN/.git"{,/worktrees/tree} link/worktrees/tree fake/worktrees/x ~/plain/worktrees/x; do
		echo "gitdir: $named" >.git
		run snug -p @git . -- sh -c 'test -e "$1/.git" || test -e ~/plain' - "$MAIN"
		assert_status 1
	done
	rm .git
	mkfifo .git
	snug -p @git . -- true
}

@test "commondir is not believed" {
	worktree
	repository ~/other
	snug -p @git "$TREE" -- sh -c 'echo ~/other/.git >"$(git rev-parse --git-dir)/commondir"'
	run snug -p @git "$TREE" -- test -e ~/other/.git
	assert_status 1
}

@test "the git directory is never more writable than the target" {
	local kind

	worktree
	snug -p @git "$TREE" -- git branch written
	for kind in @target-ro @target-scratch @target-review; do
		run snug -p "@git,$kind" "$TREE" -- sh -c 'git log --format=%s; git branch leaked'
		assert_contains first
		refute git -C "$MAIN" rev-parse -q --verify leaked
	done
}

@test "@guard covers a worktree's hooks and config" {
	local file

	worktree
	for file in hooks/pre-push config; do
		snug -p @git "$TREE" -- touch "$MAIN/.git/$file"
		run snug -p @git,@guard "$TREE" -- touch "$MAIN/.git/$file"
		assert_failure
	done
	commit -p @git,@guard "$TREE"
	run snug -p @git,@guard "$TREE" -- touch "$MAIN/.git/worktrees/tree/config.worktree"
	assert_contains config.worktree
}

@test "what is hidden in .git is hidden in a worktree's git directory" {
	worktree
	profile quiet 'hide = ["{target}/.git/description"]'
	snug -p @git "$TREE" -- test -s "$MAIN/.git/description"
	run snug -p @git,quiet "$TREE" -- test -s "$MAIN/.git/description"
	assert_status 1
}

@test "the host's other worktrees survive git gc and git worktree prune" {
	local target

	worktree
	git -C "$MAIN" worktree add -q --detach ~/other
	git -C ~/other commit -q --allow-empty -m detached
	touch -d '1 year ago' "$MAIN"/.git/worktrees/other/{gitdir,index}
	for target in "$TREE" "$MAIN"; do
		snug -p @git "$target" -- git gc -q --prune=now
		run snug -p @git "$target" -- git worktree prune
		assert_equal "$(git -C ~/other log -1 --format=%s)" detached
	done
	snug "$MAIN" -- git worktree prune
	refute git -C ~/other status
}

@test "a worktree within the target stays usable" {
	repository .
	snug -p @git . -- git worktree add -q inner
	snug -p @git . -- git -C inner commit -q --allow-empty -m inside
	assert_equal "$(git log -1 --format=%s inner --)" inside
}

@test "a worktree cannot go into a portable plan" {
	worktree
	run snugc -p @git --portable "$TREE"
	assert_contains 'cannot go into a portable plan'
	refute_contains "$MAIN"
}

@test "in a subdirectory, it says to use the top level" {
	repository .
	mkdir sub
	run snug -p @git sub -- true
	assert_success
	assert_contains 'top level' "snug $PROJECT"
	run snug -p @git . -- true
	assert_output ''
}

@test "a run cannot dress a project up as a git directory, and so grant it to the next" {
	local dress='mkdir -p "$1"/{objects,refs} && touch HEAD "$1/HEAD"'

	mkdir -p packages/{app,other} modules/vpc
	echo private | tee packages/other/notes >modules/vpc/notes
	snug . -- bash -ec "$dress"'
		for tree in packages packages/app modules; do
			mkdir -p "worktrees/${tree#*/}" && echo "$PWD/$tree/.git" >"worktrees/${tree#*/}/gitdir"
		done
		echo "gitdir: $PWD/worktrees/app" >packages/app/.git' - .
	run snug -p @git packages/app -- cat ../other/notes
	assert_status 1
	assert_contains "also holds $PROJECT/packages/other"

	snug . -- bash -ec "$dress"'
		git config -f modules/vpc/config core.worktree "$PWD/packages/app"
		echo "gitdir: $PWD/modules/vpc" >packages/app/.git' - modules/vpc
	run snug -p @git packages/app -- cat "$PROJECT/modules/vpc/notes"
	assert_status 1
	assert_contains "also holds $PROJECT/modules/vpc/notes"
}

@test "a run cannot pass a project's files off as worktrees, or its config directory as git's" {
	local dress='mkdir -p objects refs && touch HEAD
		for tree in packages/app "$@"; do
			mkdir -p "worktrees/${tree#*/}" && echo "$PWD/$tree/.git" >"worktrees/${tree#*/}/gitdir"
		done
		echo "gitdir: $PWD/worktrees/app" >packages/app/.git'

	mkdir -p packages/app logs
	echo private | tee Makefile >logs/notes
	snug . -- bash -ec "$dress" - Makefile
	run snug -p @git packages/app -- cat "$PROJECT/logs/notes"
	assert_status 1
	assert_contains "also holds $PROJECT/Makefile"

	rm Makefile && mv logs config
	run snug -p @git packages/app -- cat "$PROJECT/config/notes"
	assert_status 1
	assert_contains "also holds $PROJECT/config"
}

@test "a bare repository of any name is granted while it holds only git's files and worktrees" {
	repository "$MAIN"
	git clone -q --bare "$MAIN" ~/bare
	git -C ~/bare worktree add -q one
	git -C ~/bare worktree add -q feature/two
	git -C ~/bare fetch -q origin && git -C ~/bare gc -q
	mkdir ~/bare/lost-found && touch ~/bare/{git-daemon-export-ok,gitk.cache}
	commit -p @git ~/bare/one
	commit -p @git ~/bare/feature/two
	touch ~/bare/notes
	run commit -p @git ~/bare/one
	assert_failure
	assert_contains "also holds $HOME/bare/notes"
}
