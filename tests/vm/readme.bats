#!/usr/bin/env bats
# The README's commands, and every built-in profile.
load ../e2e/lib/common
load guest

# The checkout that the guest was given, with its build.
in_checkout() {
	(cd ~user/snug && unset BUILD && "$@" "BUILD=$(dirname "$(find build -name gen -prune)")")
}

@test "make deps demo finds nothing to install, and runs the example" {
	run in_checkout make deps demo
	assert_success
	assert_contains 'Hello from snug.'
	refute_contains Installing
}

@test "after sudo make install, the README's commands run" {
	undo 'make -s -C ~user/snug uninstall'
	in_checkout sudo make -s install
	PATH=/usr/local/bin:/usr/bin:/usr/sbin
	printf 'all:\n\ttouch built\ntest:\n\t@echo tested\n' >Makefile

	run snug <<<'uname -n'
	assert_output snug
	run snug . -- make test
	assert_output tested
	run snug -p @net,@node . -- echo ran
	assert_output ran
	snug -p @target-review . -- make
	[[ ! -e built ]]
	snugc changes apply
	[[ -e built ]]
	snug --explain -p @net
	compile_and_run
	snugc doctor
	snugc selftest -p @net,@target-scratch
	refute_denials
}

@test "every built-in profile starts without a warning, or names what the guest lacks" {
	local name lacking wrong=()

	git init -q .
	git config --global user.name Tester
	git config --global user.email tester@example.org
	for name in $(snugc profile list --json | jq -r '.profiles[].name'); do
		case $name in
		@podman-*) lacking=podman ;;
		@wayland) lacking='no display' ;;
		@x11) lacking=DISPLAY ;;
		@github) lacking=gh ;;
		@claude* | @codex*) lacking=${name#@} lacking=${lacking%-net} ;;
		*) lacking= ;;
		esac
		run snug -p "$name" . -- ls -d /usr </dev/null
		[[ $status == 0 && $output == /usr || $lacking && $output == *"$lacking"* ]] ||
			wrong+=("$name ($status): $output")
	done
	((${#wrong[@]} == 0)) || fail "${wrong[@]}"
	refute_denials
}
