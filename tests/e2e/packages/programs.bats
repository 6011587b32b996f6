#!/usr/bin/env bats
# A name that starts another program inside than on the host is announced, with a cure that works.
load ../lib/common

program() {
	mkdir -p "$(dirname "$1")"
	printf '#!/bin/sh\necho %s\n' "$2" >"$1"
	chmod +x "$1"
}

take_advice() {
	profile mine "$(sed -n 's/.*add \(.*\) to a profile$/\1/p' <<<"$output" | sed 's/ and /\n/g')"
}

@test "the command is announced, and the advice brings the host's with its installation" {
	program ~/tools/bin/uname '$(cat ~/tools/lib/name)'
	mkdir ~/tools/lib && echo mine >~/tools/lib/name
	PATH=~/tools/bin:$PATH
	run snug . -- uname
	assert_contains Linux "$HOME/tools/bin/uname on the host"
	take_advice
	run snug -p mine . -- uname
	assert_output mine
}

@test "the advice follows a link, keeps an odd name, and leaves credentials out" {
	local prefix=$HOME/'a {b} "c" é'

	program "$prefix/bin/uname" '$(cat "$(dirname "$(realpath "$0")")/../lib/name")'
	mkdir "$prefix/lib" ~/bin && echo mine >"$prefix/lib/name"
	touch "$prefix/credentials.json"
	ln -s "$prefix/bin/uname" ~/bin
	PATH=~/bin:$PATH
	run snug . -- uname
	take_advice
	run snug -p mine . -- uname
	assert_output mine
	refute snug -p mine . -- test -e "$prefix/credentials.json"
}

@test "a link to the same program, and a command given by its path, are not announced" {
	mkdir ~/bin
	ln -s "$(command -v uname)" ~/bin/uname
	program ~/bin/true mine
	PATH=~/bin:$PATH
	run snug . -- uname
	assert_output Linux
	run snug . -- /bin/true
	assert_output ''
}

@test "an active virtual environment is the one inside, or is announced" {
	need python3
	for venv in "$PROJECT/.venv" "$HOME/envs/a"; do
		python3 -m venv --without-pip "$venv"
		PATH=$venv/bin:$PATH run snug . -- python3 -c ''
		assert_contains "$venv/bin/python3 on the host"
		take_advice
		PATH=$venv/bin:$PATH run snug -p mine . -- python3 -c 'import sys; print(sys.prefix)'
		assert_output "$venv"
	done
}

@test "an active environment is announced whatever the command" {
	need python3
	python3 -m venv --without-pip .venv
	PATH=$PROJECT/.venv/bin:$PATH
	CONDA_DEFAULT_ENV=base run snug . -- true
	assert_output ''
	CONDA_DEFAULT_ENV=science run snug . -- true
	assert_contains '.venv/bin/python3 on the host'
	VIRTUAL_ENV=$PROJECT/.venv run snug . -- true
	assert_contains '.venv/bin/python3 on the host'
}

@test "a toolchain's programs are compared whatever the command, once for each directory" {
	need node npm
	program ~/mine/node mine
	program ~/mine/npm mine
	snugc -p @node -o ../plan.json
	PATH=~/mine:$PATH
	run snugx ../plan.json -- true
	assert_equal "$(grep -vc 'or run: ' <<<"$output")" 1
	assert_contains "$HOME/mine/node on the host"
	run snug -p @node . -- node -e ''
	assert_equal "$(grep -vc 'or run: ' <<<"$output")" 1
	profile quiet 'settings.omit = ["npm:PATH"]'
	run snug -p @node,quiet . -- true
	assert_output ''
}

@test "the interpreters' own variables go in, or are announced" {
	export PYTHONHASHSEED=7 PYTHONPATH=src NODE_PATH=/usr/lib NODE_OPTIONS='--require ./mine.js'
	profile quiet 'settings.omit = ["npm:PATH", "pip:PATH"]'
	run --separate-stderr snug -p @node,@python,quiet . -- \
		printenv PYTHONHASHSEED PYTHONPATH NODE_PATH NODE_OPTIONS
	assert_output $'7\nsrc\n/usr/lib'
	assert_contains NODE_OPTIONS settings.carry
	profile mine 'settings.carry = ["npm:NODE_OPTIONS"]'
	run snug -p @node,mine . -- printenv NODE_OPTIONS
	assert_output "$NODE_OPTIONS"
}

@test "fnm's Node is the one inside" {
	program ~/.local/share/fnm/node-versions/v22/installation/bin/node fnm
	for links in "$XDG_RUNTIME_DIR" ~/.local/state; do
		mkdir -p "$links/fnm_multishells"
		ln -s ~/.local/share/fnm/node-versions/v22/installation "$links/fnm_multishells/1_2"
		PATH=$links/fnm_multishells/1_2/bin:$PATH run snug -p @node . -- node
		assert_output fnm
	done
}
