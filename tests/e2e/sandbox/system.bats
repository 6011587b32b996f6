#!/usr/bin/env bats
# What programs find of the system: processors, limits, accounts, terminals and locales.
load ../lib/common

same_inside() {
	local outside

	outside=$("$@")
	[[ -n $outside ]] || fail "no output from $*"
	run --separate-stderr snug . -- "$@"
	assert_success
	assert_output "$outside"
}

@test "the processors are listed, and the rest of /sys is absent" {
	same_inside cat /sys/devices/system/cpu/online
	same_inside lscpu --parse=CPU,CORE
	ls /sys/class/net >/dev/null
	run snug . -- ls /sys/class/net
	assert_failure
}

@test "the sandbox has its own cgroup, read-only, unless a profile says otherwise" {
	local tree=/sys/fs/cgroup own

	own=$(sed -n 's/^0:://p' /proc/self/cgroup)
	if [[ ! -e $tree/cgroup.controllers ]]; then
		tree+=/memory
		own=$(sed -n 's/^[0-9]*:memory://p' /proc/self/cgroup)
	fi
	run snug . -- stat -c %d:%i "$tree/cgroup.procs"
	assert_output "$(stat -c %d:%i "$tree$own/cgroup.procs")"
	run snug . -- mkdir "$tree/mine"
	assert_contains 'Read-only file system'

	profile hidden 'hide = ["/sys/fs/cgroup"]'
	run snug -p hidden . -- test -e "$tree/cgroup.procs"
	assert_status 1
	profile all 'ro = ["/sys/fs/cgroup"]'
	run snug -p all . -- stat -c %d:%i "$tree/cgroup.procs"
	assert_output "$(stat -c %d:%i "$tree/cgroup.procs")"
}

@test "root has an account, and the machine's id is made up" {
	run snug . -- sh -c 'id -u root; getent group root; id -un'
	assert_output $'0\nroot:x:0:\n'"$USER"
	run snug . -- cat /etc/machine-id
	[[ $output =~ ^[0-9a-f]{32}$ && $output != "$(cat /etc/machine-id)" ]]
}

@test "ping reaches the loopback, and nothing else" {
	need ping
	snug . -- ping -c 1 127.0.0.1
	run snug . -- ping -c 1 192.0.2.1
	assert_failure
	assert_contains 'Network is unreachable'
}

@test "a terminal's description comes along, from wherever ncurses would find it" {
	local place

	run env TERM=own-term snug . -- tput colors
	assert_failure
	for place in TERMINFO="$HOME/kitty" TERMINFO_DIRS="/none:$HOME/kitty" NAMED="$HOME/.terminfo"; do
		printf 'own-term,\n\tcolors#77,\nother-term,\n\tcolors#3,\n' | tic -o "${place##*[=:]}" -
		run env "$place" TERM=own-term snug . -- sh -c 'tput colors; tput -T other-term colors 2>/dev/null'
		assert_output 77
	done
}

@test "a link that a sandbox planted is no terminal's description" {
	mkdir -p "$HOME/elsewhere/o" terminfo/o
	echo text | tee "$HOME/elsewhere/o/own" >"$HOME/private"
	ln -s "$HOME/private" terminfo/o/own
	run env TERM=own TERMINFO="$HOME/elsewhere" snug . -- cat /snug/terminfo/o/own
	assert_output text
	run env TERM=own TERMINFO="$PWD/terminfo" snug . -- cat /snug/terminfo/o/own
	assert_failure
}

@test "a locale from LOCPATH comes along, and so does LANGUAGE" {
	mkdir "$HOME/locales"
	cp -r /usr/lib/locale/C.utf8 "$HOME/locales/xx_XX.utf8"
	run --separate-stderr env LC_ALL=xx_XX.utf8 snug . -- locale charmap
	assert_output ANSI_X3.4-1968
	run env LOCPATH="$HOME/locales" LC_ALL=xx_XX.utf8 LANGUAGE=xx snug . -- sh -c 'locale charmap; printenv LANGUAGE'
	assert_output $'UTF-8\nxx'
}

@test "a plan has the files of what is installed, and yields to a profile that names them" {
	profile tool 'ro_installed = ["/etc/shell*", "/etc/no-such-tool"]'
	run snug . -- cat /etc/shells
	assert_failure
	run snug -p tool . -- cat /etc/shells
	assert_output "$(</etc/shells)"
	run snugc -p tool
	refute_contains no-such-tool
	run snugc -p tool --portable
	assert_contains no-such-tool

	profile own 'files = [{ at = "/etc/shells", text = "mine" }, { at = "/etc/perl/mine", text = "" }]'
	run snug -p tool,own . -- cat /etc/shells /etc/perl/mine
	assert_output mine
	profile none 'hide = ["/etc"]'
	run snug -p tool,none . -- cat /etc/shells
	assert_failure
}

@test "ro_installed takes only paths of the system" {
	profile wrong 'ro_installed = ["~/.ss*"]'
	run snugc -p wrong
	assert_status 65
	assert_contains 'no plain path below /etc or /var'
}
