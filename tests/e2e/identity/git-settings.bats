#!/usr/bin/env bats
# git inside gives the host's result, or the run says why not.
# shellcheck disable=SC2016,SC2088 # the shell inside, or git, expands these
load ../lib/common

setup() {
	common_setup
	git config --global user.name 'Host Name'
	git config --global user.email host@example.test
	git config --global init.defaultBranch trunk
	git init -q
}

# same_inside SCRIPT: run in a new directory, it prints the same on the host and inside.
same_inside() {
	local wanted

	mkdir ../host ../inside
	wanted=$(cd ../host && bash -ec "$1" 2>&1)
	run snug -p @git ../inside -- bash -ec "$1"
	assert_success
	assert_output "$wanted"
}

@test "one task makes the same commits as on the host, and snug says nothing" {
	printf '\xef\xbb\xbf.env\r\n' >~/ignored
	echo '*.up eol=crlf' >~/attributes
	echo 'From the template' >~/message
	cat >>~/.gitconfig <<-'EOF'
		[core]
		excludesFile = ~/ignored
		attributesFile = ~/attributes
		autocrlf = input
		safecrlf = false
		[commit]
		template = ~/message
		gpgSign = no
		[merge]
		ff = false
		[alias]
		graph = log --format=\"%H %p %an %s\"
		[rerere]
		enabled
		[trailer "a \"b\" \\ c"]
		key = Odd
		[pager]
		branch = false
	EOF
	GIT_AUTHOR_NAME='From A Variable' same_inside '
		export GIT_{AUTHOR,COMMITTER}_DATE="2020-01-01T00:00Z"
		git init -q && echo dummy >.env && printf "a\r\n" | tee a >b.up
		git add -A && GIT_EDITOR="sed -i 1s/$/!/" git commit -q
		git switch -qc side && git commit -q --allow-empty -m side
		git switch -q - && git merge -q --no-edit side
		git graph && git branch && git ls-files --eol
		git config --get-regexp "^(rerere|trailer)"'
	assert_contains 'From A Variable From the template!' "Merge branch 'side' into trunk" eol=crlf
	refute_contains .env
}

@test "the system's config, and the ignore file under another XDG_CONFIG_HOME, count too" {
	mkdir -p ~/elsewhere/git
	echo .env >~/elsewhere/git/ignore
	git config -f ~/system pull.rebase merges
	GIT_CONFIG_SYSTEM=~/system XDG_CONFIG_HOME=~/elsewhere same_inside \
		'git init -q && touch .env a && git status -s && git config pull.rebase'
	assert_output $'?? a\nmerges'
}

@test "no credential goes in, even on request" {
	git config --global credential.helper 'store-dummy'
	git config --global http.https://a.test/.extraHeader 'Authorization: dummy'
	git config --global github.token dummy
	git config --global url.https://me:dummy@mirror.test/.insteadOf https://a.test/
	git config --global lfs.url https://dummy@lfs.test/
	git config --global made.up value
	profile all 'settings.carry = ["git:*"]'

	run snug -p @git . -- git config --global --list
	assert_contains url.https://mirror.test/.insteadof=https://a.test/ lfs.url=https://lfs.test/
	refute_contains dummy made.up snug
	run snug -p @git,all . -- git config --global --list
	assert_contains made.up=value
	refute_contains dummy
}

@test "a rewrite to another host holds, and one that only chooses ssh does not" {
	git config --global url.git@a.test:.insteadOf https://a.test/
	git config --global url.https://mirror.test/b/.insteadOf https://b.test/
	git config --global url.https://c.test/.insteadOf c:
	run snug -p @git . -- sh -c 'for u in https://a.test/x https://b.test/x c:x; do git ls-remote --get-url $u; done'
	assert_output $'https://a.test/x\nhttps://mirror.test/b/x\nhttps://c.test/x'
}

@test "a setting that runs a program is announced, and both cures work" {
	git config --global alias.hello '!echo hello'
	git config --global filter.upper.clean 'tr a-z A-Z'
	profile carry 'settings.carry = ["git:alias.hello", "git:filter.upper.clean"]'
	profile omit 'settings.omit = ["git:alias.hello", "git:filter.*"]'

	run snug -p @git . -- true
	assert_contains '"git:alias.hello", "git:filter.upper.clean"' settings.carry settings.omit
	assert_equal "${#lines[@]}" 2
	run snug -p @git,carry . -- git hello
	assert_output hello
	run snug -p @git,carry,omit . -- git config --get-regexp '^(alias|filter)'
	assert_output ''
}

@test "signing and a variable that are left out are announced, until they are off or omitted" {
	git config --global commit.gpgSign true
	profile omit 'settings.omit = ["git:*sign*", "git:GIT_*"]'
	profile pass 'environ.inherit.GIT_DEFAULT_HASH = true'
	export GIT_DEFAULT_HASH=sha256

	run snug -p @git . -- true
	assert_contains 'will not sign' identity.git.signing_key GIT_DEFAULT_HASH environ.inherit
	run snug -p @git,omit . -- true
	assert_output ''
	git config --global --add commit.gpgSign false
	run snug -p @git,pass . -- true
	assert_output ''
}

@test "global hooks run once they are granted, and are announced until then" {
	mkdir ~/hooks ~/scanner
	printf '#!/bin/sh\necho the hook refuses; exit 1\n' >~/scanner/scan
	chmod +x ~/scanner/scan
	ln -s ~/scanner/scan ~/hooks/pre-commit
	git config --global core.hooksPath '~/hooks'
	profile hooks 'ro = ["~/hooks"]'
	profile scanner 'ro = ["~/scanner"]'

	run snug -p @git . -- true
	assert_contains "without $HOME/hooks, of your core.hookspath"
	run snug -p @git,hooks . -- true
	assert_contains "without $HOME/scanner/scan"
	run snug -p @git,hooks,scanner . -- git commit --allow-empty -m first
	assert_failure
	assert_output 'the hook refuses'
}

@test "a file that a sandbox could have chosen is not copied" {
	mkdir ~/.ssh ~/dotfiles
	echo dummy | tee ~/.ssh/key >~/private
	git config -f ~/dotfiles/config core.excludesFile '~/private'
	git config --global include.path '~/dotfiles/config'
	run snug -p @git . -- cat /snug/git/ignore
	assert_output dummy

	snug ~/dotfiles -- ln -s ~/private link
	run snug -p @git . -- cat /snug/git/ignore
	assert_contains "an earlier sandbox could write $HOME/dotfiles"
	refute_contains dummy
	git config --global --unset include.path
	for path in dotfiles/link .ssh/key; do
		git config --global core.excludesFile "~/$path"
		run snug -p @git . -- cat /snug/git/ignore
		assert_contains "git goes without $HOME/$path"
		refute_contains dummy
	done
}

@test "a value that is not UTF-8 is announced, and the run goes on" {
	git config --global alias.old $'log --grep=caf\xe9'
	run snug -p @git . -- git config user.name
	assert_success
	assert_contains '"git:alias.old"' 'Host Name'
}

@test "a misspelt tool is a compile error" {
	profile typo 'settings.carry = ["gti:core.editor"]'
	run snugc -p typo .
	assert_failure
	assert_contains 'TOOL:KEY'
}

@test "a proxy is announced only in a run with a network" {
	git config --global http.proxy http://proxy.test
	run snug -p @git . -- true
	assert_output ''
	profile net 'allow_hosts = ["a.test"]'
	run snug -p @git,net . -- true
	assert_contains git:http.proxy
}

@test "a config that a sandbox wrote names no file to copy, even through one that it includes" {
	mkdir ~/dotfiles
	echo dummy >~/private
	git config -f ~/first core.attributesFile '~/private'
	git config --global include.path '~/first'
	git config --global --add include.path '~/dotfiles/config'
	git config --global commit.template '~/private'
	# A file that waits for review lies in no path of the writable list.
	snug -p @target-review ~/dotfiles -- git config -f more core.excludesFile '~/private'
	snug ~/dotfiles -- git config -f config include.path "$(find "$XDG_DATA_HOME" -name more)"
	run snug -p @git . -- cat /snug/git/ignore
	refute_contains dummy
	assert_contains "an earlier sandbox could write $HOME/dotfiles"
	run --separate-stderr snug -p @git . -- cat /snug/git/{attributes,message}
	assert_output $'dummy\ndummy'
}

@test "a hidden file is not copied" {
	local name hidden

	mkdir ~/notes && echo dummy >~/notes/message && ln -s notes/message ~/link
	for name in notes/message link; do
		git config --global commit.template "~/$name"
		run snug -p @git . -- cat /snug/git/message
		assert_output dummy
		for hidden in notes notes/message 'notes/mess*'; do
			profile quiet 'ro = ["~/notes"]' "hide = [\"~/$hidden\"]"
			run snug -p @git,quiet . -- cat /snug/git/message
			refute_contains dummy 'grant it'
			assert_contains 'a profile hides it'
		done
	done
}

@test "a variable that names a config in the project is announced, and one with a value is read" {
	git config -f own user.email own@example.test
	GIT_CONFIG_GLOBAL=$PROJECT/own run snug -p @git . -- git config user.email
	assert_contains 'git goes without your GIT_CONFIG_GLOBAL' host@example.test
	GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0=core.hooksPath GIT_CONFIG_VALUE_0=$PROJECT/hooks \
		GIT_CONFIG_PARAMETERS="'diff.orderFile'='$PROJECT/order'" \
		run snug -p @git . -- sh -c 'git config core.hooksPath; git config diff.orderFile'
	assert_output "$PROJECT/hooks"$'\n'"$PROJECT/order"
	cp own ~/own
	GIT_CONFIG=~/own run snug -p @git . -- git config user.email
	assert_output host@example.test
}

@test "every URL in a setting loses its login, and nothing else" {
	git config --global http.proxy me:dummy@proxy.test:3128
	git config --global remote.a.proxy socks5://me:dummy@proxy.test
	git config --global remote.a.url ftp://me:dummy@a.test/x
	git config --global remote.b.url ssh://git@b.test/x
	git config --global alias.both 'fetch --multiple https://a.test/x https://dummy@b.test/x'
	git config --global alias.mine 'log --grep=https://a.test --author=me@b.test'
	profile proxy 'settings.carry = ["git:*proxy"]'
	run snug -p @git,proxy . -- git config --global --list
	refute_contains dummy
	assert_contains proxy=proxy.test:3128 socks5://proxy.test ftp://a.test/x ssh://git@b.test/x \
		'https://a.test/x https://b.test/x' '--grep=https://a.test --author=me@b.test'
}

@test "an includeIf for repositories below the target is announced" {
	git init -q work/app
	git config -f ~/work.inc user.email work@example.test
	git config --global 'includeIf.gitdir:~/src/project/work/.path' work.inc
	run snug -p @git work/app -- git config user.email
	assert_output work@example.test
	run snug -p @git . -- git -C work/app config user.email
	assert_contains "git goes without work.inc, which your includeIf gives to repositories in $PROJECT/work"
	profile omit 'settings.omit = ["git:includeif.*"]'
	run snug -p @git,omit . -- true
	assert_output ''
}

@test "a password with a slash and a token in a query stay out, and a format keeps its query" {
	git config --global remote.a.url https://me:dum/my@a.test/x
	git config --global lfs.url 'https://b.test/x?token=dummy'
	git config --global pretty.link 'https://c.test/commit?id=%H'
	run snug -p @git . -- git config --global --list
	refute_contains dum
	assert_contains url=https://a.test/x url=https://b.test/x 'link=https://c.test/commit?id=%H'
}

@test "a hidden part of the config gives no setting but the author" {
	mkdir ~/work
	git config -f ~/work/config remote.work.url https://dummy.test/x
	git config -f ~/work/config user.email work@example.test
	git config --global include.path work/config
	run snug -p @git . -- git config --global --list
	assert_contains dummy.test
	profile quiet 'hide = ["~/work"]'
	run snug -p @git,quiet . -- git config --global --list
	assert_contains "git goes without $HOME/work/config" =work@example.test =trunk
	refute_contains dummy.test
}

@test "a variable that names a config by a relative path is announced" {
	git config -f own core.autocrlf true
	GIT_CONFIG_GLOBAL=own run snug -p @git . -- true
	assert_success
	assert_contains 'git goes without your GIT_CONFIG_GLOBAL'
}

@test "a config that a sandbox wrote cannot make snug's own git write a trace" {
	local key

	mkdir ~/dotfiles ~/traces
	git config --global include.path '~/dotfiles/config'
	for key in normal event perf; do
		snug ~/dotfiles -- git config -f config "trace2.${key}Target" "$HOME/traces/$key"
	done
	snug -p @git . -- true
	run ls ~/traces
	assert_output ''
	git version
	run ls ~/traces
	assert_output $'event\nnormal\nperf'
}
