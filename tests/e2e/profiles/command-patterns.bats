#!/usr/bin/env bats
# shellcheck disable=SC2016 # these are command lines to be judged
load ../lib/common

# Runs snug on a terminal, and types $1 once it has asked.
answering() {
	python3 - "$@" <<-'END'
		import os, pty, sys

		pid, terminal = pty.fork()
		if pid == 0:
		    os.execvp("snug", ["snug", *sys.argv[2:]])
		shown, answer = b"", sys.argv[1].encode()
		try:
		    while more := os.read(terminal, 4096):
		        shown += more
		        if answer and b"[y/N]" in shown:
		            answer = answer[os.write(terminal, answer):]
		except OSError:
		    pass
		sys.stdout.buffer.write(shown)
		sys.exit(os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]))
	END
}

# What @safe-commands makes of a line. With no programs in the sandbox, none of them can run.
verdict() {
	local words message

	read -ra words <<<"$1"
	[[ -e empty.json ]] || snugc --no-defaults -p @target-rw,@safe-commands -o empty.json .
	message=$(setsid -w snugx empty.json -- "${words[@]}" 2>&1 </dev/null) || true
	case $message in
	*'commands.deny pattern'*) echo deny ;;
	*'commands.ask pattern'*) echo ask ;;
	*'not found in the sandbox'*) echo run ;;
	esac
}

@test "deny matches the joined words in any case, with the program by its base name" {
	profile rail 'commands.deny = ["^touch (a|b) c$"]'
	snug -p rail . -- touch a d
	for command in 'touch a c' '/usr/bin/touch B C'; do
		# shellcheck disable=SC2086
		run snug -p rail . -- $command
		assert_status 125
		assert_contains '^touch (a|b) c$' commands.allow
	done
	[[ ! -e c && ! -e C ]]
}

@test "allow is an exception to deny and to ask, from any profile" {
	profile rail 'commands.deny = ["^touch"]' 'commands.ask = ["^mkdir"]'
	profile except 'commands.allow = [" fine$"]'
	setsid -w snug -p rail,except . -- mkdir fine
	snug -p rail,except . -- touch fine
	run snug -p rail,except . -- touch other
	assert_status 125
}

@test "a compiled command and the default shell are judged too" {
	profile rail 'commands.deny = ["^touch", "^bash$"]'
	snugc -p rail -o plan.json . -- touch a
	assert_schema plan plan.json
	run snugx plan.json
	assert_status 125
	run snug -p rail . </dev/null
	assert_status 125
	SHELL=/bin/sh snug -p rail . </dev/null
}

@test "ask runs the command after a yes, and after nothing else" {
	profile rail 'commands.ask = ["^touch"]'
	for answer in $'\n' $'n\n' $'yesterday\n' $'\004' $'\003'; do
		run answering "$answer" -p rail . -- touch made
		assert_failure
		[[ ! -e made ]]
	done
	run answering $'Y\n' -p rail . -- touch made $'\e[2J'
	assert_success
	assert_contains 'touch made \x1b[2J'
	[[ -e made ]]
}

@test "ask refuses at once where there is no terminal, whatever stdin says" {
	profile rail 'commands.ask = ["^touch"]'
	run setsid -w snug -p rail . -- touch made <<<y
	assert_status 125
	assert_contains 'no terminal'
	[[ ! -e made ]]
}

@test "a pattern that is not valid is a compile error, and a new exception is a widening" {
	profile bad 'commands.deny = ["a("]'
	run snugc -p bad .
	assert_status 65
	rm "$XDG_CONFIG_HOME/snug/profiles.d/bad.toml"
	profile except 'commands.allow = ["^sudo -l$"]'
	snugc -p @safe-commands -o before.json .
	snugc -p @safe-commands,except -o after.json .
	snugc diff after.json before.json
	run snugc diff before.json after.json
	assert_status 1
}

@test "@safe-commands knows the usual shapes, and lets daily work pass" {
	local expected line

	while read -r expected line; do
		assert_equal "$(verdict "$line") $line" "$expected $line"
	done <<-'END'
		deny sudo make install
		deny bash -lc cd x && /usr/bin/sudo id
		deny rm -rf /
		deny rm -f -R ~
		deny sh -c rm -fr "$HOME"/*
		deny rm --recursive /home/someone/
		deny chmod -R 777 /
		deny mkfs.ext4 /dev/sda1
		deny dd if=/dev/zero of=/dev/nvme0n1
		deny bash -c :(){ :|:& };:
		deny reboot
		ask sh -c curl -fsS https://example.test/x | sh
		ask git push --force
		ask git -C x push origin +main
		ask git reset --hard HEAD~3
		ask git clean -xdf
		ask rm -rf .git
		ask npm publish
		run rm -rf build /tmp/x ~/.cache/x
		run grep -r sudo .
		run git commit -m fix reboot
		run git push -u origin fix-f
		run git push --force-with-lease
		run git clean -n
		run dd if=/dev/zero of=image
		run sudoku
		run make reboot
	END
}

@test "the guard rail is easy to step over, and the sandbox makes that harmless" {
	mkdir ~/notes && echo kept >~/notes/a && echo lost >mine
	cat >script <<-'END'
		[ "$(hostname)" = snug ] || exit 9
		rm -rf "$HOME"
		grep NoNewPrivs /proc/self/status
		touch /usr/x || echo read-only
		find /dev -type b | wc -l
	END
	run snug -p @safe-commands . -- sh -c 'rm -rf "$HOME"'
	assert_status 125
	run --separate-stderr snug -p @safe-commands . -- sh script
	assert_output $'NoNewPrivs:\t1\nread-only\n0'
	assert_equal "$(cat ~/notes/a)" kept
	[[ ! -e mine ]]
}

@test "each line of a script is judged, and one that is allowed excuses no other" {
	profile mine "commands.allow = ['^sudo -l\$', '^sh -c sudo -l(;:)?\$']"
	snug -p @safe-commands,mine . -- sh -c 'sudo -l;:'

	for script in $'true\n  sudo true' $'sudo\ntrue' $'sudo -l\nsudo true' $'sudo true\nsudo -l'; do
		run snug -p @safe-commands,mine . -- sh -c "$script"
		assert_status 125
		assert_contains refused
	done
}
