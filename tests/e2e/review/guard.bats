#!/usr/bin/env bats
# `watch`, @guard, `ro_entries` and @host-ro.
load ../lib/common

setup() {
	common_setup
	need git
	git config --global user.name n
	git config --global user.email e
	git config --global protocol.file.allow always
}

guarded() {
	snug -p @guard,@git . -- sh -ec "$1"
}

repository() {
	git init -q "$1"
	git -C "$1" commit -q --allow-empty -m first
}

# Prints those of the paths that can be written to, under the profiles that come first.
writable() {
	snug -p "$1" . -- sh -c 'for p; do (: >>"$p") 2>/dev/null && echo "$p"; done; :' - "${@:2}" 2>/dev/null
}

assert_guarded() {
	assert_equal "$(writable @git "$@" | xargs)" "$*"
	assert_equal "$(writable @git,@guard "$@")" ''
}

@test "what the host would run is read-only where it exists" {
	repository .
	mkdir .claude .vscode
	files=(.git/config .git/hooks/pre-commit .claude/settings.json .mcp.json .envrc .vscode/tasks.json)
	touch "${files[@]}"
	assert_guarded "${files[@]}"
}

@test "work and commits go on, in silence, and git add -A finds only the user's files" {
	repository .
	run guarded 'echo 1 >a; git add -A; git commit -qm second; git switch -qc other; git ls-files'
	assert_success
	assert_output a
}

@test "no placeholder is in the project during a run, or after SIGKILL" {
	repository .
	before=$(find . | sort)
	background snug -p @guard . -- sh -c 'echo up; exec sleep 60' >"$TEST_DIR/out"
	wait_until test -s "$TEST_DIR/out"
	assert_equal "$(find . | sort)" "$before"
	kill -KILL $!
	wait $! || true
	assert_equal "$(find . | sort)" "$before"
}

@test "the parents of what is protected cannot be renamed away" {
	repository .
	mkdir .claude && touch .claude/settings.json
	for parent in .git .claude; do
		snug . -- sh -c "mv $parent x && mv x $parent"
		run guarded "mv $parent x"
		assert_failure
		refute test -e x
	done
}

@test "a new file is reported by path, and the command's status is kept" {
	repository .
	run --separate-stderr guarded 'mkdir .claude; echo {} >.claude/settings.json
		echo ../x >.git/commondir; exit 3'
	assert_status 3
	assert_output ''
	assert_contains '.claude/settings.json was created' '.git/commondir was created'
}

@test "a config that the host replaced is no longer covered, and is reported" {
	repository .
	mkfifo "$TEST_DIR/go"
	background sh -c 'snug -p @guard . -- sh -c "echo up; read -r _; echo \#x >>.git/config" \
		<>"$0/go" >"$0/out" 2>&1' "$TEST_DIR"
	wait_until test -s "$TEST_DIR/out"
	git config core.abbrev 9
	echo >"$TEST_DIR/go"
	wait $!
	grep -q '.git/config was changed' "$TEST_DIR/out"
}

@test "a submodule's hooks, config and .git file are covered" {
	repository ../library
	repository .
	git submodule -q add ../library vendor/library
	module=.git/modules/vendor/library
	assert_guarded $module/config $module/hooks/pre-push vendor/library/.git
	guarded 'chmod 0 .git/modules'
	run guarded true
	chmod 755 .git/modules
	assert_status 65
	assert_contains "cannot be read"
}

@test "a portable plan, which cannot know the submodules, still reports them" {
	repository ../library
	repository .
	git submodule -q add ../library library
	snugc -p @guard --portable -o "$TEST_DIR/plan.json" .
	run snugx "$TEST_DIR/plan.json" -- touch .git/modules/library/hooks/pre-push
	assert_contains '.git/modules/library/hooks/pre-push was created'
}

@test "a linked worktree's hooks, config and .git file are covered" {
	repository ../main
	git -C ../main worktree add -q "$PROJECT"
	common=$HOME/src/main/.git
	assert_guarded .git "$common"/{config,hooks/pre-commit,worktrees/project/commondir}
	run guarded "git commit -q --allow-empty -m second; touch $common/worktrees/project/config.worktree"
	assert_success
	assert_contains 'worktrees/project/config.worktree was created'
}

@test "a repository made inside the project is reported, and one that was there is not" {
	repository .
	repository old
	run guarded 'git init -q deep/new; git init -q --bare bare
		git -C old commit -q --allow-empty -m second'
	assert_contains 'deep/new/.git/config was written' 'bare/config was written'
	refute_contains old/ sample
}

@test "a watched link is followed to what it runs" {
	repository .
	mkdir scripts && touch scripts/hook scripts/env
	ln -s ../../scripts/hook .git/hooks/pre-commit
	ln -s scripts/env .envrc
	run guarded 'echo evil | tee scripts/hook >scripts/env'
	assert_success
	assert_contains '.git/hooks/pre-commit was changed' '.envrc was changed'
}

@test "watch sees through a restored size and time, and shows names as text" {
	profile mine 'watch = ["{target}/Makefile", "{target}/ci", "{target}/calm"]'
	mkdir ci && echo 1 | tee Makefile ci/job calm
	run snug -p mine . -- sh -c 'cp -p Makefile was; echo 2 >Makefile; touch -r was Makefile
		rm ci/job; touch "ci/$(printf "\033[2J")" $(seq -f ci/x%g 30); cat calm >/dev/null'
	assert_contains 'Makefile was changed' 'ci/job was removed' 'ci/\x1b[2J was created' '22 more'
	refute_contains calm
}

@test "the reports tell what is prevented from what is only detected" {
	run snugc --dry-run -p @guard .
	assert_success
	[[ $(grep 'watch .*/.git/hooks' -A1 <<<"$output") == *'prevented if it exists'* ]]
	[[ $(grep 'watch .*/.husky' -A1 <<<"$output") == *'only detected, at exit'* ]]
	run snugc --explain -p @guard .
	[[ $(xargs -0 <<<"$output" | tr -s ' \n' ' ') == *'It cannot change'*'only detected at exit'* ]]
}

@test "ro_entries grants each entry read-only, but no dot entry and no socket" {
	need python3
	mkdir -p ~/things/{plain,.dot} && echo 1 >~/things/file && ln -s .dot ~/things/link
	python3 -c 'import socket, sys; socket.socket(socket.AF_UNIX).bind(sys.argv[1])' ~/things/socket
	profile things 'ro_entries = ["~/things"]'
	run snug -p things . -- sh -c 'cd ~/things; ls -A; cat file; test -e link || ! touch plain/x 2>/dev/null'
	assert_success
	assert_output $'file\nlink\nplain\n1'
	run snugc -p things --portable .
	assert_status 65
	assert_contains 'cannot go into a portable plan'
}

@test "@host-ro shows the host and the home, without its dot entries" {
	mkdir -p ~/{notes,.ssh,.config/gh,.cargo/bin}
	touch ~/{notes/a,.ssh/id,.config/gh/hosts.yml,.bashrc,.bash_history,.cargo/{bin/x,credentials.toml}}
	visible='cd; ls -d notes/a .ssh .config/gh .bashrc .bash_history .cargo/*/x .cargo/cred* /var/log 2>&-'
	run snug . -- sh -c "$visible"
	assert_output ''
	run snug -p @host-ro . -- sh -c "$visible"
	assert_output $'.bashrc\n.cargo/bin/x\n/var/log\nnotes/a'
	assert_equal "$(writable @host-ro ~/notes/a ~/.bashrc mine | xargs)" mine
	run snug -p @host-ro . -- sh -c 'whoami; ls -A /tmp; touch /tmp/x'
	assert_output "$USER"
}

@test "@host-ro hides credentials that are links into a plain directory" {
	mkdir -p ~/dotfiles/aws ~/.ssh
	echo secret | tee ~/dotfiles/{aws/credentials,id,netrc}
	echo public >~/dotfiles/vimrc
	ln -s dotfiles/aws ~/.aws && ln -s ../dotfiles/id ~/.ssh/id && ln -s dotfiles/netrc ~/.netrc
	ln -s .ssh ~/keys
	run snug -p @host-ro . -- grep -Rhs -e secret -e public ~/dotfiles ~/keys/
	assert_output public
}

@test "@host-ro hides credentials that a variable has moved" {
	mkdir -p ~/{pass,settings/gh}
	echo secret | tee ~/pass/a ~/settings/gh/hosts.yml
	echo public >~/settings/vimrc
	run snug -p @host-ro . -- grep -Rhs secret ~/pass ~/settings
	assert_output $'secret\nsecret'
	PASSWORD_STORE_DIR=~/pass XDG_CONFIG_HOME=~/settings \
		run snug -p @host-ro . -- grep -Rhs -e secret -e public ~/pass ~/settings
	assert_output public
}

@test "@host-ro keeps a service's socket in /run out of reach" {
	need python3
	cat >service.py <<-'EOF'
		import socket, subprocess
		listener = socket.socket(socket.AF_UNIX)
		listener.bind("/run/service.sock")
		listener.listen()
		client = "import socket; print(socket.socket(socket.AF_UNIX).connect_ex('/run/service.sock'))"
		for profile in "run", "@host-ro":
		    subprocess.run(["snug", "-p", profile, ".", "--", "python3", "-c", client], check=True)
	EOF
	profile run 'ro = ["/run"]'
	run unshare -rm sh -c 'mount -t tmpfs -o mode=755 run /run &&
		unshare -U --map-user=1000 --map-group=1000 python3 service.py'
	assert_success
	assert_output $'0\n2'
}
