#!/usr/bin/env bats
# What package managers get of the host's settings. tests/managers runs the real programs.
load ../lib/common

put() {
	mkdir -p "$(dirname "$1")"
	printf '%s\n' "${@:2}" >"$1"
}

@test "known keys are written anew, and tokens, logins and unknown keys stay out" {
	printf '\xef\xbb\xbf' >~/.npmrc
	printf '%s\r\n' '; token secret' 'ignore-scripts = true ; secret' 'omit[]=dev' 'omit[]=peer' \
		'registry=https://me:secret@a.test/npm/?key=secret' '@auth0:registry=https://me:se/cret@b.test/@x' \
		'message="v%s; \"ok\""' '//a.test/:_authToken=secret' '_auth=secret' 'mine=secret' >>~/.npmrc
	put ~/.yarnrc.yml 'npmScopes:' '  corp: &corp' '    npmRegistryServer: https://a.test' \
		'    npmAuthToken: secret' '  twin: {<<: *corp}' 'approvedGitRepositories: []'
	put ~/.config/.bunfig.toml '[install.scopes]' 'a = "https://u:secret@a.test"' \
		'b = { url = "https://b.test", username = "secret", password = "secret" }'
	run snug -p @node . -- cat ~/.npmrc ~/.yarnrc.yml ~/.bunfig.toml
	assert_output "$(
		cat <<-'END'
			ignore-scripts=true
			omit[]=dev
			omit[]=peer
			registry=https://a.test/npm/
			@auth0:registry=https://b.test/@x
			message="v%s; \"ok\""
			"npmScopes": {"corp": {"npmRegistryServer": "https://a.test"}, "twin": {"npmRegistryServer": "https://a.test"}}
			"approvedGitRepositories": []
			[install]
			[install.scopes]
			a = "https://a.test"
			[install.scopes.b]
			url = "https://b.test"
		END
	)"
}

@test "variables go through the same table, also for a saved plan" {
	snugc -p @node --portable -o ../plan.json
	export NPM_CONFIG_IGNORE_SCRIPTS=true npm_config_registry=https://u:secret@a.test/ \
		npm_config__authToken=secret npm_config_mine=secret YARN_ENABLE_SCRIPTS=0
	run snugx ../plan.json -- env
	assert_contains NPM_CONFIG_IGNORE_SCRIPTS=true npm_config_registry=https://a.test/ YARN_ENABLE_SCRIPTS=0
	refute_contains secret snug:

	profile mine 'environ.set.npm_config_registry = "https://b.test/"'
	run snug -p @node,mine . -- printenv npm_config_registry
	assert_output https://b.test/
}

@test "a setting that runs a program is announced, and both cures work" {
	put ~/.npmrc script-shell=/bin/bash https-proxy=http://u:secret@proxy.test _authToken=secret
	run snug -p @node . -- test ! -e ~/.npmrc
	assert_success
	assert_equal "${#lines[@]}" 2
	assert_contains '"npm:script-shell"' settings.carry 'snugc grant carry npm:script-shell'
	refute_contains proxy

	profile net 'allow_hosts = ["a.test"]'
	run snug -p @node,net . -- true
	assert_contains '"npm:https-proxy"'

	profile mine 'settings.omit = ["npm:script-shell"]'
	run snug -p @node,mine . -- test ! -e ~/.npmrc
	assert_success
	assert_output ''
	profile mine 'settings.carry = ["npm:*"]'
	run snug -p @node,mine . -- cat ~/.npmrc
	assert_output $'script-shell=/bin/bash\nhttps-proxy=http://proxy.test'
}

@test "a token that only names a variable goes in once the sandbox has that variable" {
	put ~/.npmrc '//a.test/:_authToken=${NPM_TOKEN}' 'registry=${REGISTRY}'
	export NPM_TOKEN=dummy-token-value REGISTRY=https://a.test/
	run snug -p @node . -- cat ~/.npmrc
	assert_contains 'environ.inherit.REGISTRY = true'
	refute_contains NPM_TOKEN a.test

	profile mine 'allow_hosts = ["a.test"]' 'environ.inherit.REGISTRY = true' \
		'secrets.NPM_TOKEN = { from_env = "NPM_TOKEN", hosts = ["a.test"] }'
	run snug -p @node,mine . -- cat ~/.npmrc
	assert_output "$(<~/.npmrc)"
}

@test "a file that a profile grants, hides or writes stays as the profile has it" {
	put ~/.npmrc script-shell=/bin/bash offline=true
	put ~/.config/pnpm/config.yaml 'mine: 1'
	profile mine 'ro = ["~/.npmrc", "~/.config/pnpm"]'
	run snug -p @node,mine . -- cat ~/.npmrc ~/.config/pnpm/config.yaml
	assert_output $'script-shell=/bin/bash\noffline=true\nmine: 1'
	profile mine 'hide = ["~/.npmrc"]'
	run snug -p @node,mine . -- sh -c 'cat ~/.npmrc 2>/dev/null'
	assert_output ''
	profile mine 'files = [{ at = "~/.npmrc", text = "fund=false" }]'
	run snug -p @node,mine . -- cat ~/.npmrc
	assert_output fund=false

	profile mine 'cache = ["~/.config"]'
	run snug -p @node,mine . -- true
	assert_success
	assert_contains 'config.yaml stays out'
}

@test "a file that a sandbox could have written is not read, and with a network that refuses" {
	put ~/dotfiles/npmrc registry=https://a.test/
	ln -s dotfiles/npmrc ~/.npmrc
	run snug -p @node . -- cat ~/.npmrc
	assert_output registry=https://a.test/

	snug ~/dotfiles -- true
	run snug -p @node . -- test ! -e ~/.npmrc
	assert_success
	assert_contains '.npmrc stays out' 'an earlier sandbox could write'
	profile net 'allow_hosts = ["a.test"]'
	run snug -p @node,net . -- echo started
	assert_status 125
	assert_contains 'another server'
	profile mine "$(grep -o 'settings.omit = [^ ]*' <<<"$output")"
	run snug -p @node,net,mine . -- echo started
	assert_output started
}

@test "a broken, endless or oversized file is named and not quoted" {
	put ~/.yarnrc.yml 'a: [secret'
	put ~/.config/.bunfig.toml 'secret'
	put ~/.config/pnpm/config.yaml 'a: &a [*a, secret]'
	mkfifo ~/.yarnrc
	truncate -s 2M ~/.npmrc
	put ~/.config/pnpm/rc $'registry=https://a.test/\e[2Jsecret' $'tag=\xffsecret'
	run snug -p @node . -- true
	assert_success
	assert_equal "$(grep -c 'stays out' <<<"$output")" 7
	refute_contains secret
}

@test "files that variables have moved, npm's global one and those above the project" {
	put ~/user ignore-scripts=true
	put ~/global offline=true
	put ~/src/.yarnrc.yml 'enableScripts: false'
	export NPM_CONFIG_USERCONFIG=~/user NPM_CONFIG_GLOBALCONFIG=~/global
	run snug -p @node . -- sh -c 'cat ~/.npmrc "$npm_config_globalconfig"'
	assert_contains $'ignore-scripts=true\noffline=true' "ro = [\"$HOME/src/.yarnrc.yml\"]"
	profile mine 'ro = ["~/src/.yarnrc.yml"]'
	NPM_CONFIG_USERCONFIG=/dev/null run snug -p @node,mine . -- true
	assert_output ''
}

@test "a file of certificates goes in where it is visible, and not beside a secret's authority" {
	put ~/ca.pem ''
	put ~/.npmrc "cafile=$HOME/ca.pem"
	profile net 'allow_hosts = ["a.test"]'
	profile ca 'ro = ["~/ca.pem"]'
	profile token 'secrets.T = { from_env = "T", hosts = ["a.test"] }'
	run snug -p @node,net,ca . -- cat ~/.npmrc
	assert_output "cafile=$HOME/ca.pem"
	for others in net net,ca,token; do
		T=dummy-token-value run snug -p "@node,$others" . -- test ! -e ~/.npmrc
		assert_success
		assert_contains '"npm:cafile"'
	done
}

@test "the plan fits its schemas, and a default one has no such service" {
	profile mine 'settings.carry = ["npm:git"]'
	assert_service packages -p @node,mine
	run snugc
	refute_contains packages
}

@test "why lists what becomes of each setting, and shows no value" {
	run snugc why --settings
	assert_contains 'no tool for which you have settings'

	put ~/.npmrc offline=true _authToken=value script-shell=/value $'mine\e[2J=value' own=value git=/value
	git config --global init.defaultBranch value
	profile mine 'settings.omit = ["npm:git"]'
	run snugc why -p @git,@node,mine --settings
	assert_success
	assert_contains 'carried   npm:offline' 'secret    npm:_authToken' 'left out  npm:script-shell' \
		'unknown   npm:own' 'omitted   npm:git' 'carried   git:init.defaultbranch'
	refute_contains value $'\e'
	snugc why -p @node --settings --json >settings.json
	assert_schema settings settings.json
}

@test "why --settings starts no helper on the word of a plan" {
	snugc -p @node -o ../plan.json
	snugc why --plan ../plan.json /usr
	run snugc why --plan ../plan.json --settings
	assert_status 64
}

@test "a Gradle build counts in the directory where the command starts" {
	put android/settings.gradle ''
	put ~/.gradle/init.gradle 'repositories { maven { url = "https://a.test/maven" } }'
	snugc grant @java host a.test
	snug -- true
	cd android
	run snug -- true
	assert_status 125
	assert_contains 'could reach another server'
}

@test "a hidden file is not copied under another name" {
	local hidden

	put ~/dotfiles/npmrc tag=dummy
	ln -s dotfiles/npmrc ~/.npmrc
	ln -s dotfiles ~/linked
	run snug -p @node . -- cat ~/.npmrc
	assert_output tag=dummy
	for hidden in dotfiles dotfiles/npmrc 'dotfiles/npm*' 'linked/npm*' '.npm*'; do
		profile mine "hide = [\"~/$hidden\"]"
		run snug -p @node,mine . -- sh -c 'echo started; cat ~/.npmrc'
		assert_contains started
		refute_contains dummy
		[[ $hidden == .* ]] || assert_contains '.npmrc stays out: a profile hides it'
	done

	export NPM_CONFIG_GLOBALCONFIG=~/dotfiles/npmrc
	run snug -p @node . -- cat /snug/npmrc
	assert_output tag=dummy
	snugc grant hide ~/dotfiles
	run snug -p @node . -- cat /snug/npmrc
	assert_contains 'a profile hides it'
	profile mine 'hide = ["~/dotfiles"]' 'settings.omit = ["npm:*npmrc"]'
	run snug -p @node,mine . -- test ! -e /snug/npmrc
	assert_success
	assert_output ''
}

@test "what a built-in profile hides for its tokens still goes in without them" {
	put ~/snap/npmrc tag=dummy _auth=secret
	NPM_CONFIG_GLOBALCONFIG=~/snap/npmrc run --separate-stderr snug -p @host-ro . -- cat /snug/npmrc
	assert_output tag=dummy
}

@test "a password stays out of a proxy with no scheme, and of every odd URL" {
	put ~/.config/pip/pip.conf '[global]' 'proxy = me:secret@proxy.test:3128'
	put ~/.npmrc 'registry=https://git@corp.test:secret@a.test/' '@b:registry=https://me:a secret@b.test/' \
		'@c:registry=https://c.test/https://me:secret@d.test/' '@e:registry=https://e.test:${PORT}/@e' \
		'@f:registry=https://f.test?secret=me@g.test'
	profile mine 'settings.carry = ["pip:proxy"]'
	GOPROXY='a.test,me:secret@b.test|direct' CARGO_REGISTRIES_A_INDEX=ssh://deploy@a.test/index \
		run snug -p @node,@python,@go,@rust,mine . -- sh -c 'env; cat ~/.npmrc ~/.config/pip/pip.conf'
	refute_contains secret g.test
	assert_contains ' proxy.test:3128' 'GOPROXY=a.test,b.test|direct' =https://a.test/ =https://b.test/ \
		=https://c.test/https://d.test/ 'https://e.test:${PORT}/@e' =https://f.test =ssh://deploy@a.test/index
}

@test "a variable that names a file by a relative path is announced, and no other file stands in" {
	put ~/.npmrc tag=from-home
	put ci/npmrc tag=from-project
	put ~/.config/go/env GOFLAGS=-mod=mod
	profile net 'allow_hosts = ["a.test"]'
	NPM_CONFIG_USERCONFIG=ci/npmrc run snug -p @node,net . -- test ! -e ~/.npmrc
	assert_success
	assert_contains "$PROJECT/ci/npmrc stays out" 'environ.inherit.NPM_CONFIG_USERCONFIG = true'
	snug -p @go . -- test -e ~/.config/go/env
	GOENV=off snug -p @go . -- test ! -e ~/.config/go/env
}

@test "a file that a passed variable names is the tool's to read inside" {
	put ci/pip.conf '[global]' 'index-url = https://a.test/'
	profile mine 'allow_hosts = ["a.test"]' 'environ.inherit.PIP_CONFIG_FILE = true'
	for named in ci/pip.conf "$PROJECT/ci/pip.conf"; do
		PIP_CONFIG_FILE=$named run snug -p @python,mine . -- sh -c 'cat "$PIP_CONFIG_FILE"'
		assert_success
		assert_contains https://a.test/
		refute_contains 'stays out'
	done
}
