#!/usr/bin/env bats
# What any earlier run could write is not trusted, whichever profiles and project it had.
# shellcheck disable=SC2016 # the shell inside expands these
load ../lib/common

listed() { find "$XDG_STATE_HOME/snug/writable" -type l -printf '%l\n' | sort; }
unlist() { find "$XDG_STATE_HOME/snug/writable" -lname "$1" -delete; }

# A program that leaves ~/ran if the host runs it.
tripwire() {
	mkdir -p "${1%/*}"
	printf '#!/bin/sh\n: >"%s/ran"\n' "$HOME" >"$1"
	chmod +x "$1"
}

@test "a run lists what it can write or stage, and nothing else" {
	mkdir ~/{shown,copied,written} ../{staged,viewed}
	profile mixed 'ro = ["~/shown"]' 'overlay = ["~/copied"]' 'rw = ["~/written"]'
	snugc -p mixed -o ~/plan.json
	[[ ! -e $XDG_STATE_HOME/snug/writable ]]

	snugx ~/plan.json -- true
	snug -p @target-review ../staged -- true
	snug -p @target-ro ../viewed -- true
	assert_equal "$(listed)" "$PROJECT"$'\n'"$HOME/src/staged"$'\n'"$HOME/written"
}

@test "runs that start together all get on the list" {
	snugc --portable -o ~/plan.json
	mkdir {1..4}
	printf '%s\n' {1..4} {1..4} | xargs -P 8 -I % snugx -C % ~/plan.json -- true
	assert_equal "$(listed)" "$(printf '%s\n' "$PROJECT"/{1..4})"
}

@test "a run that cannot be listed does not start" {
	snug . -- true
	mkdir ../other
	chmod 500 "$XDG_STATE_HOME/snug/writable"
	snug . -- true
	run snug ../other -- touch made
	assert_status 125
	assert_contains "cannot record" XDG_STATE_HOME
	[[ ! -e ../other/made ]]
}

@test "a link where another profile could write is not followed until that is off the list" {
	mkdir ~/.cache ~/notes
	echo private >~/notes/a
	ln -s ~/notes ~/.cache/tool
	profile tool 'ro = ["~/.cache/tool"]'
	profile caches 'rw = ["~/.cache"]'
	snug -p tool . -- cat ~/.cache/tool/a

	snug -p caches . -- true
	run snug -p tool . -- cat ~/.cache/tool/a
	assert_status 65
	assert_contains "could have planted"

	unlist ~/.cache
	snug -p tool . -- cat ~/.cache/tool/a
}

@test "cd does not carry a run through a planted link" {
	mkdir ~/notes
	ln -s ~/notes ../mine
	snugc --portable -o ~/plan.json
	(cd ../mine && snug -- true && snugx ~/plan.json -- true)

	snug . -- ln -s ~/notes web
	cd web
	run snug -- true
	assert_status 65
	assert_contains "could have planted" "$HOME/notes"
	run snugx ~/plan.json -- true
	assert_status 125
	assert_contains "could have planted"
	refute snugc -o plan.json "$PROJECT"
	snug ~/notes -- true
}

@test "a store of secrets is a target only by its own name" {
	mkdir -p ~/.ssh ~/keys
	ln -s ~/.ssh ../ssh
	ln -s ~/keys ../gnupg
	(cd ~/.ssh && snug -p @target-ro -- true)
	(cd ../gnupg && snug -p @target-ro -- true)

	snugc --portable -o ~/plan.json
	(cd ../ssh && snugx -C ~/.ssh ~/plan.json -- true)
	run sh -c 'cd ../ssh && snugx ~/plan.json -- true'
	assert_status 125
	assert_contains "may hold secrets"

	run env -C ../ssh snug -- true
	assert_status 65
	assert_contains "store of secrets"
	for link in ssh gnupg; do
		cd "$HOME/src/$link"
		GNUPGHOME=~/keys run snug -- true
		assert_status 65
		assert_contains "store of secrets"
	done
}

@test "an agent's file is not read from another project, nor from a store of secrets" {
	mkdir -p ~/.claude ~/.ssh ../other
	echo my-notes >CLAUDE.md
	echo my-key >~/.ssh/id
	ln -s "$PROJECT/CLAUDE.md" ~/.claude/CLAUDE.md
	run snug -p @claude ../other -- cat ~/.claude/CLAUDE.md
	assert_contains my-notes

	snug . -- ln -sf ~/.ssh/id CLAUDE.md
	run snug -p @claude ../other -- cat ~/.claude/CLAUDE.md
	refute_contains my-key
	assert_contains "an earlier sandbox could write $PROJECT"

	# The file that the message names is the entry.
	rm "$(grep -o "$XDG_STATE_HOME/snug/writable/[0-9a-f]*" <<<"$output")"
	run snug -p @claude ../other -- cat ~/.claude/CLAUDE.md
	refute_contains my-key
	assert_contains "store of secrets"
}

@test "a program that an earlier run could write is not run, nor one that it interprets" {
	mkdir sub ~/bin ~/env
	tripwire "$PROJECT/bin/git"
	cp /bin/sh bin/sh
	printf '#!%s/bin/sh\n: >~/ran\n' "$PROJECT" >~/bin/git
	printf '#!/usr/bin/env linked-sh\n: >~/ran\n' >~/env/git
	ln -s "$PROJECT/bin/sh" ~/env/linked-sh
	chmod +x ~/{bin,env}/git
	for directory in "$PROJECT/bin" ~/bin ~/env; do
		PATH=$directory:$PATH snug -p @git sub -- true
		rm ~/ran
	done

	snug . -- true
	PATH=$PROJECT/bin:~/bin:~/env:$PATH snug -p @git sub -- true
	[[ ! -e ~/ran ]]
}

@test "a host program gets no variable that leads to a writable place" {
	mkdir ~/bin '../a project' ~/lib
	ln -s "$HOME/src/a project" ~/link
	printf '#!/bin/sh\nenv >~/seen\n' >~/bin/git
	chmod +x ~/bin/git
	export PATH="$HOME/bin:$HOME/src/a project/bin:$PATH" HARMLESS="/usr/lib:$HOME/lib" \
		LOAD_LIST="/usr/lib:$HOME/src/a project/lib" LOAD_INCLUDE="-w -I$HOME/link" \
		LOAD_OPTION="--require=$HOME/link/hook.js --other" LOAD_URL="--import file://$HOME/link/a" \
		LOAD_TILDE='sh ~/link/a' LOAD_HOME='sh "$HOME"/link/a'
	snug -p @git . -- true
	assert_equal "$(grep -c ^LOAD_ ~/seen)" 6

	snug '../a project' -- true
	snug -p @git . -- true
	run cat ~/seen
	assert_contains "HARMLESS=/usr/lib:$HOME/lib" "PATH=$HOME/bin:"
	refute_contains LOAD_ "a project"
}

@test "an agent that an earlier run could write is left out, and snugc says why" {
	tripwire ~/tools/claude
	export PATH=~/tools:$PATH
	snugc -p @claude | grep -q '{home}/tools/claude'

	snug ~/tools -- true
	run snugc -p @claude
	assert_contains "an earlier sandbox could write $HOME/tools"
	refute_contains '{home}/tools/claude'
}

@test "a setting that is linked into a project must be allowed, and no other" {
	profile plain 'tmpfs = ["/plain"]'
	echo '[profile.linked]' >linked.toml
	echo 'tmpfs_size = "2GiB"' >config.toml
	ln -s "$PWD/linked.toml" "$XDG_CONFIG_HOME/snug/profiles.d"
	ln -s "$PWD/config.toml" "$XDG_CONFIG_HOME/snug"
	mkdir ../other
	snug -p linked . -- sh -c 'echo "ro = [\"/sys\"]" >>linked.toml'

	run snug -p linked ../other -- true
	assert_status 65
	assert_contains "allow $XDG_CONFIG_HOME/snug/"{profiles.d/linked,config}.toml
	snugc allow "$XDG_CONFIG_HOME/snug/"{profiles.d/linked,config}.toml

	profile above 'rw = ["~/.config"]'
	snug -p above ../other -- true
	snug -p linked,plain ../other -- test -d /sys/kernel
}

@test "check runs no program for a plan that is not verified, nor one from the current directory" {
	mkdir ../other
	tripwire "$PROJECT/bin/asdf"
	printf '#!/bin/sh\nexec asdf exec claude\n' | install /dev/stdin bin/claude
	export PATH=$PROJECT/bin:$PATH
	snugc -p @claude -o ~/plan.json ../other
	rm ~/ran
	(cd ../other && snugc check ~/plan.json)
	rm ~/ran

	snugc check ~/plan.json
	cd ../other
	jq '.hostname = "edited"' ~/plan.json >~/edited.json
	run snugc check ~/edited.json
	assert_status 1
	assert_contains 'asdf is not run'
	[[ ! -e ~/ran ]]
}

@test "a plan under review chooses no pager, and a pager gets no script of a sandbox's" {
	need script
	mkdir ../other
	tripwire ~/first/pager
	tripwire ~/second/pager
	export PATH=~/first:~/second:$PATH
	profile first 'rw = ["~/first"]'
	snugc -o ~/plain.json
	snugc -p first -o ~/first.json
	PAGER=pager script -qec 'snugc --explain --plan ~/plain.json' /dev/null
	rm ~/ran
	PAGER="sh $HOME/first/pager" script -qec 'snugc --explain --plan ~/plain.json' /dev/null
	rm ~/ran

	PAGER=pager run script -qec 'snugc diff ~/plain.json ~/first.json' /dev/null
	assert_contains Wider
	PAGER="sh $HOME/first/pager" run script -qec 'snugc --explain --plan ~/first.json' /dev/null
	assert_contains 'where a sandbox can write'
	[[ ! -e ~/ran ]]
}

@test "a pager is not found through a link into a project" {
	need script
	tripwire "$PROJECT/cat"
	mkdir ~/bin ../other
	ln -s "$PROJECT/cat" ~/bin
	cd ../other
	PATH=~/bin:$PATH PAGER='tee | cat' script -qec 'snugc --explain' /dev/null
	rm ~/ran

	snug "$PROJECT" -- true
	for pager in cat 'tee | cat'; do
		PATH=~/bin:$PATH PAGER=$pager run script -qec 'snugc --explain' /dev/null
		assert_contains "A sandbox for"
		[[ ! -e ~/ran ]]
	done
}

@test "a link does not turn a verb or a plan to another project's" {
	mkdir ../other
	snug -p @target-review ../other -- touch made
	snugc --portable -o ../other/plan.json
	ln -s ../other web
	ln -s ../other/plan.json .
	snugc changes -C web | grep -q made
	(cd web && snugc guard)
	snugx plan.json -- true

	run snugx plan.json -- true
	assert_status 125
	assert_contains "could have planted" "$HOME/src/other/plan.json"
	cd web
	for verb in 'changes apply' 'guard --accept' 'engine gc .'; do
		run sh -c "snugc $verb"
		assert_status 65
		assert_contains "could have planted" "$HOME/src/other"
	done
	[[ ! -e made ]]
}

@test "a link on the way to snug's own files cannot be replaced" {
	mkdir -p ~/dotfiles/snug ~/.config
	ln -s ../dotfiles/snug ~/.config/snug
	ln -s ../dotfiles/other ~/.config/other
	profile settings 'rw = ["~/.config"]'
	snugc allow ~/.config/snug/profiles.d/settings.toml
	snug -p settings . -- rm ~/.config/other
	for change in 'rm snug' 'mv snug old' 'ln -sfn /tmp snug'; do
		run snug -p settings . -- sh -c "cd ~/.config && $change"
		assert_contains busy
	done

	mkdir keys
	touch ~/keys
	ln -s ~/keys keys/current
	ln -s "$PROJECT/keys/current" ~/.config/snug/trusted_keys
	refute snug . -- rm keys/current
	refute snug . -- mv keys old

	ln -sf "$PROJECT/absent" ~/.config/snug/trusted_keys
	run snug . -- touch absent
	assert_status 125
	assert_contains "trusted_keys is a link to nothing"
}

@test "a session's socket is not reached through a planted link, and --key still signs" {
	load ../lib/ssh
	start_agent
	make_key id
	profile key 'identity.ssh.key = "~/.ssh/id.pub"'
	mkdir ~/sockets
	ln -s "$SSH_AUTH_SOCK" ~/sockets/link
	export SSH_AUTH_SOCK=~/sockets/link WAYLAND_DISPLAY=~/sockets/link
	snug -p key,@wayland . -- true

	snug ~/sockets -- true
	for profile in key @wayland; do
		run snug -p "$profile" . -- true
		assert_status 125
		assert_contains "could have planted"
	done
	snugc --key ~/.ssh/id.pub -o plan.json
}

@test "a user's own links and tools work without a word, beside listed projects" {
	need git
	mkdir -p ~/dotfiles/{snug/profiles.d,claude,tool} ~/.{config,claude,local/bin} ../{other,third}
	printf '[user]\nname = Dot File\nemail = dot@example.test\n' >~/dotfiles/gitconfig
	echo my-notes >~/dotfiles/claude/CLAUDE.md
	echo my-settings >~/dotfiles/tool/rc
	cp /bin/echo ~/dotfiles/claude/program
	printf '#!/bin/sh\n: >~/ran\nexec /usr/bin/git "$@"\n' | install /dev/stdin ~/.local/bin/git
	ln -s ../dotfiles/{snug,tool} ~/.config
	ln -s dotfiles/gitconfig ~/.gitconfig
	ln -s ../dotfiles/claude/CLAUDE.md ~/.claude
	ln -s ../../dotfiles/claude/program ~/.local/bin/claude
	ln -s ~/src/other/built ~/.local/bin
	ln -s src ~/code
	profile tool 'ro = ["~/.config/tool"]'
	export PATH=~/.local/bin:$PATH
	snug ../other -- cp /bin/true built

	cd ~/code/third
	for _ in 1 2; do
		run snug -p tool,@git,@claude -- sh -c \
			'git config user.name; cat ~/.config/tool/rc; grep my- ~/.claude/CLAUDE.md; claude hi'
		assert_output $'Dot File\nmy-settings\nmy-notes\nhi'
		rm ~/ran
		snugc changes
	done
}
