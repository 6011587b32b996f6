#!/usr/bin/env bats
# snugc init, and which set-up a directory then has.
load ../lib/common

profiles() {
	snugc --explain --json "$@" | jq -r '.profiles | join(" ")'
}

repository() {
	git init -q .
	git -c user.name=a -c user.email=a@a.test commit -q --allow-empty -m first
}

@test "init proposes from names, runs nothing, and saves only on a yes" {
	mkdir -p packages/a ~/bin node_modules/x
	touch packages/a/package.json node_modules/x/Cargo.toml
	echo 'not = toml = at all' >snug.toml
	printf '#!/bin/sh\ntouch ~/ran\n' | tee ~/bin/claude ~/bin/git >~/bin/node
	chmod +x ~/bin/*
	PATH=~/bin:$PATH run snugc init </dev/null
	assert_status 1
	assert_contains packages/a/package.json 'claude is installed' Reads 'add -y'
	refute_contains @rust
	[[ ! -e ~/ran && $(profiles) != *this_project* ]]

	run snugc init -y
	assert_success
	assert_contains 'snugc grant host registry.npmjs.org'
	[[ $(profiles) == *@node*this_project ]]
	assert_equal "$(snugc | jq -r .network.mode)" none
	assert_equal "$(ls -A)" $'node_modules\npackages\nsnug.toml'
	cp "$XDG_CONFIG_HOME"/snug/projects/*.toml ~/first
	snugc init -y
	cmp ~/first "$XDG_CONFIG_HOME"/snug/projects/*.toml
}

@test "init asks at a terminal" {
	need script
	run script -qec 'snugc init -p @git' /dev/null <<<n
	assert_status 1
	[[ $(profiles) != *@git* ]]
	script -qec 'snugc init -p @git' /dev/null <<<y
	[[ $(profiles) == *@git* ]]
}

@test "a Node project works after two commands, from a package of a monorepo" {
	need node npm
	mkdir -p packages/{a,b}
	echo 'console.log("sibling")' >packages/b/index.js
	echo '{"scripts": {"test": "node ../b"}}' >packages/a/package.json
	snugc init -y
	cd packages/a
	run snug -- npm test
	assert_success
	assert_contains sibling
}

@test "in a subdirectory the project is the target, unless a directory is named" {
	mkdir a b
	echo sibling >b/file
	cd a
	refute snug -- cat ../b/file
	snugc init -y -p @git ..
	run snug -- sh -c 'pwd; cat ../b/file'
	assert_output "$PROJECT/a"$'\nsibling'
	run snug . -- cat ../b/file
	assert_failure
	assert_contains 'is not used' '-p this_project'
	[[ $(profiles -p this_project .) == *this_project ]]
	assert_equal "$(snug .. -- pwd)" "$PROJECT"
}

@test "--no-defaults and --portable take the set-up only when asked" {
	snugc init -y -p @git
	[[ $(profiles) == *this_project ]]
	[[ $(profiles --no-defaults -p @sys,@target-ro) != *this_project ]]
	[[ $(profiles --portable) != *this_project ]]
	[[ $(profiles --portable -p this_project) == *this_project ]]
}

@test "the reports name the set-up's grants, and verbs find it from a subdirectory" {
	mkdir -p sub ~/data/{one,two,three,four}
	snugc grant @target-review ro ~/data/one ro ~/data/two ro ~/data/three ro ~/data/four
	cd sub
	run snugc --explain
	assert_contains data/one data/four
	run snugc why ~/data/one
	assert_contains 'comes from this_project'
	run snugc profile show this_project
	assert_contains data/two
	snugc config --json | assert_schema config
	snugc -o ~/plan.json
	snugc check ~/plan.json
	snugc selftest
	assert_equal "$(snugc guard --json | jq -r .target)" "$PROJECT"
	snug -- touch here ../there
	snugc changes apply .
	[[ -e here && ! -e ../there ]]
	snugc grant --remove ro ~/data/one
	refute snugc check ~/plan.json
}

@test "a team's file needs allow after each change" {
	mkdir sub
	printf '[profile.team]\nenviron.set.TEAM = "yes"\n' >snug.toml
	run snugc init -y -f snug.toml -p team
	assert_contains 'snugc allow'
	refute snug -- true
	snugc allow snug.toml
	cd sub
	assert_equal "$(snug -- printenv TEAM)" yes
	snug -- sh -c 'echo "ro = [\"~\"]" >>../snug.toml'
	run snug -- true
	assert_status 65
	assert_contains 'snugc allow'
}

@test "a linked worktree has the set-up only if the repository points back" {
	need git
	repository
	git worktree add -q ../linked
	snugc grant @git
	mkdir ../linked/sub ../forged
	cd ../linked/sub
	run snug -- printenv SNUG_TARGET SNUG_PROFILES
	assert_contains "$HOME/src/linked"$'\n' this_project
	cp ../.git ../../forged
	cd ../../forged
	[[ $(profiles) != *this_project ]]
}

@test "a worktree cannot shed its set-up" {
	need git
	repository
	git worktree add -q ../linked
	snugc grant hide .env
	cd ../linked
	echo token >.env
	snug -- rm .git
	run snug -- cat .env
	assert_status 65
	assert_contains 'git worktree repair'
	git -C "$PROJECT" worktree repair
	snug -- true
}

@test "a subdirectory that is made a worktree still hides what the set-up hides" {
	need git
	repository
	git worktree add -q sub
	echo token >sub/.env
	snugc init -y -p @git
	cd sub
	assert_equal "$(snug -- cat .env)" token
	(cd .. && snugc grant hide sub/.env)
	run snug -- cat .env
	refute_contains token
}

@test "a planted link chooses no set-up" {
	mkdir ../wide
	snugc init -y -p @git ../wide
	snug -- ln -s ../wide link
	(cd ../wide && snug -- true)
	cd link
	run snug -- true
	assert_contains planted
	run snugc grant @net
	assert_contains planted
}

@test "a set-up that is damaged or copied stops the run" {
	local file

	snugc init -y -p @git
	file=$(echo "$XDG_CONFIG_HOME"/snug/projects/project-*.toml)
	sed -i 's|^directory = .*|directory = "/srv/other"|' "$file"
	run snug -- true
	assert_status 65
	assert_contains "is for the directory $PROJECT"
	ln -sf nowhere "$file"
	run snug -- true
	assert_status 65
}

@test "a directory of several repositories is said to be granted whole" {
	mkdir -p one/.git
	run snug -- true
	assert_output ''
	mkdir -p two/.git
	run snug -- true
	assert_contains 'several repositories, and all are granted'
	mkdir .git
	run snug -- true
	assert_output ''
}

@test "init proposes @shell and @keep-caches exactly if they are built in" {
	local name proposal

	proposal=$(snugc init -y | sed '/^$/q')
	[[ $proposal == 'Proposed for '* ]]
	for name in @shell @keep-caches; do
		assert_equal "$(grep -c "^  $name " <<<"$proposal")" "$(snugc profile list | grep -c "^$name ")"
	done
}

@test "a directory that is named like a new verb wins, with a note" {
	local verb

	for verb in init grant shim; do
		mkdir "$verb"
		run snug "$verb" -- pwd
		assert_success
		assert_contains "$PROJECT/$verb" "--verb $verb"
	done
	snugc --verb init -y -p @git
	[[ $(profiles) == *this_project ]]
}

@test "a new set-up inside a project says whose place it takes" {
	mkdir a b
	run snugc grant hide .env
	refute_contains 'takes the place'
	run snugc grant -C a @git
	assert_contains "takes the place of the set-up of $PROJECT"
	run snugc init -y b
	assert_contains "takes the place of the set-up of $PROJECT"
}

@test "changes and guard do not pass over a subdirectory that was a target itself" {
	mkdir sub
	snugc grant @target-review
	snug -- touch top
	cd sub
	snug -p @target-review . -- touch own
	run snugc changes discard
	assert_failure
	assert_contains "$PROJECT/sub was a target"
	snugc changes discard -C .
	refute snugc changes undo
	snugc changes undo -C .
	snugc changes apply -C .
	snugc changes apply
	[[ -e own && -e ../top ]]

	snugc guard
	snug -p @guard . -- touch .envrc
	run snugc guard
	assert_failure
	assert_contains "$PROJECT/sub was a target"
	snugc guard --accept .
	snugc guard
}

@test "commits under review are applied from a subdirectory of a linked worktree" {
	need git
	repository
	git config --global user.name a && git config --global user.email a@a.test
	git worktree add -q ../linked
	snugc grant @git,@target-review
	mkdir ../linked/sub && cd ../linked/sub
	snug -- sh -c 'echo work >file; git add file; git commit -qm second'
	assert_equal "$(git log -1 --format=%s linked)" first
	snugc gc
	snugc changes apply
	assert_equal "$(git log -1 --format=%s linked; git status --porcelain; cat file)" $'second\nwork'
}

@test "a project that was moved does not run until its set-up is taken along" {
	local old new

	mkdir sub && echo token >.env
	assert_equal "$(snug -- cat .env)" token
	snugc grant hide .env
	cd && mv src code && ln -s code src
	cd code/project/sub
	run snug -- cat ../.env
	assert_status 65
	assert_contains "$HOME/code/project has been moved" "the set-up of $PROJECT"
	read -r old new < <(sed -n 's/.*rename \(.*\) to \(.*toml\).*/\1 \2/p' <<<"$output")
	refute snugc grant @net

	mv "$old" "$new"
	sed -i s,/src/,/code/, "$new"
	run snug -- cat ../.env
	assert_success
	assert_output ''
}

@test "a project that was moved gains no grant, and init lets it start again" {
	mkdir ~/data ../wide && echo secret >~/data/file
	snugc grant -C ../wide ro ~/data
	snugc grant hide .env
	# As with a set-up that was written by hand, only a run tells snug which directory has it.
	rm -rf "$XDG_STATE_HOME/snug/set-ups"
	snug -- true
	cd .. && snug wide -- cat ~/data/file
	mv wide narrow && mv project wide
	refute snug wide -- true
	refute snug narrow -- true
	run snugc init -y -p @git narrow
	assert_contains "leaves the set-up of $HOME/src/wide behind"
	snug narrow -- test ! -e ~/data/file
	mv wide project
	snug project -- true
}

@test "a worktree that was moved, or whose repository was, does not run without the set-up" {
	need git
	repository
	git worktree add -q ../linked
	git worktree add -q ../unused
	snugc grant hide .env
	snug ../linked -- true
	git worktree move ../linked ../second
	snug ../second -- true
	mv ../second ../third
	run snug ../third -- true
	assert_contains 'has been moved' 'git worktree repair'
	git -C ../third worktree repair
	[[ $(profiles ../third) == *this_project ]]

	cd .. && mv project moved && git -C moved worktree repair
	run snug unused -- true
	assert_contains "$HOME/src/moved has been moved"
}

@test "a second path to a project is no move" {
	mkdir ../alias
	snugc grant hide .env
	unshare -cm --keep-caps sh -ec 'mount --bind . ../alias; snugc init -y -p @git ../alias
		snug -- true; snug ../alias -- true'
}
