#!/usr/bin/env bats
# The Makefile, as a new user and a packager meet it.
load ../lib/common

setup() {
	common_setup
	unset BUILD SANITIZE
}

# The copy under test has its programs but not their objects, so `all` is taken as made.
made() {
	make -s -o all "$@"
}

# only_programs NAME...: makes $TEST_DIR/bin, with these and what .make/packages needs.
only_programs() {
	local name

	mkdir -p "$TEST_DIR/bin"
	for name in awk bash cat env grep sed sort "$@"; do
		ln -sf "$(command -v "$name")" "$TEST_DIR/bin"
	done
}

mock() {
	printf '#!/bin/sh\n%s\n' "$2" >"$TEST_DIR/bin/$1"
	chmod +x "$TEST_DIR/bin/$1"
}

@test "make demo runs the example on the host and in a sandbox, and leaves nothing" {
	run made -C "$ROOT" demo
	assert_success
	assert_equal "$(awk '/secret.txt|TOKEN|write in/ { print $NF }' <<<"$output" | xargs)" \
		'yes yes yes yes directory no'
	assert_contains 'Hello from snug.'
	assert_equal "$(find "$HOME" -type f)" ''
}

@test "the installed programs work with the checkout gone, and uninstall leaves no file" {
	local stage="$TEST_DIR/staging area"

	cp -R "$ROOT" "$TEST_DIR/checkout"
	(umask 077 && made -C "$TEST_DIR/checkout" install DESTDIR="$stage" PREFIX="$HOME/prefix")
	rm -r "$TEST_DIR/checkout"
	refute grep -rF "$stage" "$stage"
	assert_equal "$(find "$stage$HOME/prefix" ! -type l ! -perm -o=r)" ''
	mv "$stage$HOME/prefix" "$HOME"
	assert_equal "$(find "$stage" ! -type d)" ''

	PATH=$HOME/prefix/bin:/usr/bin:/bin run sh -ec 'snugc selftest; snug -p @git . -- uname -n'
	assert_success
	assert_equal "${lines[-1]}" snug
	"$HOME/prefix/bin/snugc" fix apparmor | cmp - "$HOME/prefix/share/snug/apparmor/snugx"
	ls "$HOME"/prefix/share/{man/man1/snugc.1,man/man5/snug-plan.5,snug/schema/plan.schema.json}

	touch "$HOME/prefix/bin/other"
	made -C "$ROOT" uninstall PREFIX="$HOME/prefix"
	assert_equal "$(find "$HOME/prefix" ! -type d)" "$HOME/prefix/bin/other"
}

@test "each program is position-independent, with full RELRO and debug information" {
	local program

	for program in "$ROOT"/build/bin/snug[cx] "$ROOT"/build/libexec/snug/*; do
		run readelf -W --dynamic --program-headers --section-headers "$program"
		assert_contains 'PIE' BIND_NOW GNU_RELRO .debug_info
		refute grep -E 'GNU_STACK.*RWE' <<<"$output"
	done
}

@test "a packager's CC, CFLAGS and LDFLAGS are honoured, and add to the hardening" {
	only_programs
	mock their-cc "echo \"\$*\" >>'$TEST_DIR/calls'; exec cc \"\$@\""
	CC=$TEST_DIR/bin/their-cc CPPFLAGS=-DTHEIRS CFLAGS=-O1 LDFLAGS=-Wl,--build-id=0x5eed5eed \
		make -s -C "$ROOT" BUILD="$PWD/build" "$PWD/build/bin/snugx"
	assert_equal "$(grep -e ' -c ' "$TEST_DIR/calls" | grep -cv -e '-DTHEIRS -O1')" 0
	run readelf -W --notes --dynamic --dyn-syms --section-headers build/bin/snugx
	assert_contains 'Build ID: 5eed5eed' PIE BIND_NOW __stack_chk_fail printf_chk
	refute_contains .debug_info
}

@test "plain make names a missing package, and installs nothing" {
	only_programs make cc find mkdir touch
	mock apt-get "touch '$TEST_DIR/installed'"
	PATH=$TEST_DIR/bin run make -s -C "$ROOT" BUILD="$PWD/build"
	assert_failure
	assert_contains 'The build needs bison, from the package bison' "Run 'make deps'"
	[[ ! -e $TEST_DIR/installed ]]
}

@test "make deps installs through apt, dnf, pacman or zypper, each with its own names" {
	local manager package

	while read -r manager package; do
		rm -rf "${TEST_DIR:?}/bin"
		only_programs make
		mock sudo 'exec "$@"'
		mock apt-cache 'echo "Candidate: 1"'
		mock "$manager" "[ \"\$1\" != -T ] && echo \"ran $manager \$*\""
		PATH=$TEST_DIR/bin run make -s -C "$ROOT" deps
		assert_success
		grep "^ran $manager .* $package .*passt" <<<"$output"
		refute_contains bats
	done <<-END
		apt-get libjansson-dev
		dnf jansson-devel
		pacman jansson
		zypper libjansson-devel
	END
}

@test "lint accepts an include that points down, and none that points up or across" {
	local file below above

	while read -r file below above; do
		mkdir -p "${file%/*}"
		echo "#include \"$below/a.h\"" >"$file"
		"$ROOT/.make/includes" "$file"
		echo "#include \"$above/a.h\"" >"$file"
		run "$ROOT/.make/includes" "$file"
		assert_failure
		assert_contains "$file includes $above/a.h"
	done <<-END
		compiler/lower/a.c compiler/profile compiler/features/git
		compiler/cli/a.c executor/lib/store executor/snugx
		executor/lib/plan/a.c executor/lib/util executor/lib/net
		executor/lib/store/a.c executor/lib/host compiler/profile
		executor/helpers/watch/a.c executor/helpers/watch executor/helpers/match
		executor/snugx/a.c executor/lib/plan executor/lib/util/../../../grammar
	END
}
