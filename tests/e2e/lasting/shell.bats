#!/usr/bin/env bats
# @shell, with real shells on a terminal.
# shellcheck disable=SC2016
load ../lib/common
load ../lib/shells

put() {
	mkdir -p "$(dirname "$1")"
	printf '%s\n' "${@:2}" >"$1"
}

setup() {
	common_setup
	put ~/.bashrc 'PS1="mine> "' 'HISTFILE=~/.bash_history' 'PROMPT_COMMAND=true' '. ~/.bash_aliases'
	put ~/.bash_aliases 'alias greet="echo hello-\$((6 * 7))"'
	put ~/.zshrc 'PROMPT="mine> "' 'HISTFILE=~/.zsh_history SAVEHIST=50' '. ~/.bash_aliases'
	put ~/.config/fish/functions/fish_prompt.fish 'function fish_prompt; echo -n "mine> "; end'
	put ~/.config/fish/conf.d/greet.fish 'alias greet "echo hello-(math 6 x 7)"' 'set fish_greeting'
	echo 'echo on-the-host' | tee ~/.bash_history >~/.zsh_history
	put ~/.local/share/fish/fish_history '- cmd: echo on-the-host' '  when: 1'
	export MINE='\[snug\] mine> '
}

hosts_histories() {
	cat ~/.bash_history ~/.zsh_history ~/.local/share/fish/fish_history
}

# $2 lists the history.
check_shell() {
	local before

	before=$(hosts_histories)
	mkdir ../other
	LIST=$2 in_shell "$1" <<-'END'
		mine, listing = os.environ["MINE"], os.environ["LIST"]
		lacks(start(t, mine).lower(), "denied", "no such", "error", "read-only", "snug:")
		has(say(t, "greet"), "hello-42")
		say(t, "echo first-run")
		second = Terminal()
		start(second, mine)
		say(second, "echo at-once")
		leave(second)
		leave(t)

		start(t, mine)
		seen = say(t, listing)
		has(seen, "echo first-run", "echo at-once")
		lacks(seen, "on-the-host")
		leave(t)

		start(t, mine, "../other")
		say(t, "echo over-there")
		seen = say(t, listing)
		has(seen, "echo over-there")
		lacks(seen, "first-run")
		leave(t)
	END
	assert_equal "$(hosts_histories)" "$before"
	assert_equal "$(ls -A)" ''
}

@test "bash has your prompt and aliases, and a history of the project's own" {
	check_shell bash history
}

@test "zsh has your prompt and aliases, and a history of the project's own" {
	check_shell zsh 'fc -l 1'
}

@test "fish has your prompt and aliases, and a history of the project's own" {
	check_shell fish 'history | cat'
}

@test "a shell without start-up files is marked, and keeps its history" {
	local shell

	rm -r ~/.bashrc ~/.zshrc ~/.config/fish
	for shell in bash zsh fish; do
		in_shell $shell <<-'END'
			lacks(start(t, r"\[snug\] .*project.*[$%>]"), "$PWD")
			say(t, "echo kept-line")
			leave(t)
		END
		snug -p @shell . -- grep -q kept-line /snug/history/$shell
	done
}

@test "a prompt that is made anew each time is marked once" {
	put ~/.bashrc 'PROMPT_COMMAND="PS1=\"mine> \""'
	put ~/.zshrc 'precmd() { PROMPT="mine> " }'
	for shell in bash zsh fish; do
		in_shell $shell <<-'END'
			start(t, os.environ["MINE"])
			lacks(say(t, "true") + say(t, "true"), "[snug] [snug]")
			leave(t)
		END
	done
}

@test "a login bash reads the first of your profiles, and snug's programs stay first on PATH" {
	put ~/.profile 'echo profile' 'PATH=/usr/bin'
	run snug -p @shell . -- bash -lc 'echo $PATH'
	assert_output $'profile\n/snug/bin:/usr/bin'
	put ~/.bash_profile 'echo own'
	run snug -p @shell . -- bash -lc true
	assert_output own
}

@test "zsh finds its files through ZDOTDIR, and not the history beside them" {
	put ~/.config/zsh/.zshrc 'PROMPT="moved> "' 'source $ZDOTDIR/more.zsh'
	put ~/.config/zsh/more.zsh 'alias greet="echo hello-\$((6 * 7))"'
	put ~/.config/zsh/.zsh_history 'echo on-the-host'
	put ~/.zshenv 'export ZDOTDIR=~/.config/zsh'
	in_shell zsh <<-'END'
		start(t, r"\[snug\] moved> ")
		seen = say(t, "greet; ls -A $ZDOTDIR")
		has(seen, "hello-42", ".zshrc")
		lacks(seen, "history")
	END
}

@test "editors get their settings, and no record of the host's files" {
	put ~/.exrc 'set tabstop=3'
	put ~/.vim/plugin/a.vim '" code'
	put ~/.config/nvim/init.lua '-- code'
	touch ~/.viminfo ~/.vim/.netrwhist ~/.config/fish/fish_variables
	put ~/.vim/undo/file private
	EDITOR='vi' run snug -p @shell . -- sh -c 'echo "editor $EDITOR"; find ~ ! -type d'
	assert_contains 'editor vi' .exrc plugin/a.vim init.lua greet.fish
	refute_contains viminfo netrwhist undo fish_variables _history
	refute snug -p @shell . -- sh -c 'echo >>~/.exrc || echo >>/snug/shell/host/.bashrc || echo >>~/.vim/plugin/a.vim'
}

@test "start-up files that are links into your dotfiles work" {
	mkdir ~/dotfiles
	for file in .bashrc .config/fish/conf.d/greet.fish; do
		mv ~/$file ~/dotfiles && ln -s ~/dotfiles/"${file##*/}" ~/$file
	done
	for shell in bash fish; do
		in_shell $shell <<-'END'
			lacks(start(t, os.environ["MINE"]), "warning")
			has(say(t, "greet"), "hello-42")
		END
	done
}

@test "a link that a sandbox left among your scripts is not followed" {
	put ~/notes/private secret
	put ~/.zsh/own.zsh mine
	ln -s ~/notes/private ~/.zsh/linked.zsh
	run snug -p @shell . -- sh -c 'cat ~/.zsh/*'
	assert_contains mine secret

	snug ~/.zsh -- true
	run snug -p @shell . -- sh -c 'cat ~/.zsh/*'
	assert_contains mine 'linked.zsh is not granted'
	refute_contains secret
}

@test "a start-up file that you hide is nowhere, and the prompt is still marked" {
	local search='cat ~/.bashrc /snug/shell/host/.bashrc' hidden

	echo 'TOKEN=secret' >>~/.bashrc
	run snugc --explain -p @shell
	assert_contains 'A token in your shell'
	for _ in plain linked; do
		run snug -p @shell . -- sh -c "$search"
		assert_contains secret
		for hidden in .bashrc '.bashr*'; do
			profile quiet "hide = [\"~/$hidden\"]"
			run snug -p @shell,quiet . -- sh -c "echo started; $search"
			assert_contains started
			refute_contains secret
		done
		[[ -L ~/.bashrc ]] || { mkdir ~/dotfiles && mv ~/.bashrc ~/dotfiles && ln -s dotfiles/.bashrc ~; }
	done
	profile quiet 'hide = ["~/.bashrc"]'
	in_shell bash <<<'start(t, r"\[snug\] .*\$ ", "-p quiet")'
}

@test "a directory of scripts that you hide stays hidden, though it holds a link or one leads there" {
	local search='echo started; cat ~/.zsh/conf.d/* ~/.zsh/work.zsh'

	put ~/.zsh/conf.d/tokens.zsh TOKEN=first-secret
	put ~/work/rc.zsh TOKEN=second-secret
	ln -s ~/.bash_aliases ~/.zsh/conf.d/aliases.zsh
	ln -s ~/work/rc.zsh ~/.zsh/work.zsh
	run snug -p @shell . -- sh -c "$search"
	assert_contains first-secret second-secret
	profile quiet 'hide = ["~/.zsh/conf.d", "~/work"]'
	run snug -p @shell,quiet . -- sh -c "$search"
	assert_contains started
	refute_contains secret
}

@test "no link leads out of the history" {
	local write='echo changed >$0/link'

	echo original >file
	profile cached 'cache = ["~/cache"]'
	snug -p @shell,cached,@target-scratch . -- sh -c 'ln -s "$PWD/file" /snug/history/link; ln -s "$PWD/file" ~/cache/link'
	refute snug -p @shell . -- sh -c "$write" /snug/history
	assert_equal "$(<file)" original
	snug -p cached . -- sh -c "$write" ~/cache
	assert_equal "$(<file)" changed

	snugc -p @shell -o ../plan.json
	jq 'del(.mounts[].no_links)' ../plan.json >../wider.json
	run snugc diff ../plan.json ../wider.json
	assert_status 1
	assert_contains 'its links are now followed'
}

@test "what a run leaves in the place of a history does not stop the next shell" {
	local shell

	echo original >file
	for shell in bash zsh fish; do
		snug -p @shell . -- sh -ec 'cd /snug/history; rm -f ./*; mkfifo bash; ln -s "$0" zsh
			mkdir -p fish/sub zsh.new; chmod 0 fish/sub fish .' "$PWD/file"
		in_shell $shell <<-'END'
			start(t, os.environ["MINE"])
			say(t, "echo kept-line")
			leave(t)
		END
		snug -p @shell . -- grep -q kept-line /snug/history/$shell
	done
	assert_equal "$(<file)" original
}

@test "it works beside review, git, kept caches and a readable host" {
	need git
	git config --global user.name Me && git config --global user.email me@a.test
	git init -q
	in_shell bash <<-'END'
		start(t, os.environ["MINE"], "-p @target-review,@git,@host-ro,@keep-caches")
		has(say(t, "greet >file; git add file; git commit -qm inside; git --no-pager log --format=%an"), "Me")
		has(leave(t), "waiting")
		start(t, os.environ["MINE"])
		has(say(t, "history"), "git commit")
	END
	snugc changes apply
	assert_equal "$(git show HEAD:file)" hello-42
}
