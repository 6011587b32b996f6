#!/usr/bin/env bats
# For each row of docs/toolchains.md, the real programs give the same result inside as on the host.
# shellcheck disable=SC2016 # the scripts expand these
load ../e2e/lib/common
load programs

setup() {
	common_setup
	profile programs "ro = [\"$(installed)\"]"
}

teardown() {
	chmod -R u+w "$TEST_DIR"
	common_teardown
}

# same_as_host PROFILE SCRIPT TEXT: from the same project, both print the same, and TEXT in it.
# snug says nothing, and without the profile the result is another.
same_as_host() {
	local inside

	output=$(snug -p programs,@target-scratch . -- bash -ec "$2" 2>&1) || true
	refute_contains "$3"
	run snug -p "programs,@target-scratch,$1" . -- bash -ec "$2"
	assert_success
	inside=$output
	run bash -ec "$2"
	assert_success
	assert_contains "$3"
	assert_equal "$inside" "$output"
}

# The lines are indented, or else stand within a sentence. Each way must be enough alone.
take_advice() {
	local lines

	lines=$(sed -n 's/^  //p' <<<"$output")
	: "${lines:=$(sed -n 's/.* add \(.*\) to a profile$/\1/p' <<<"$output")}"
	profile advice "${lines// and /$'\n'}"
}

# advice_works COMMAND...: with no toolchain's profile, the lines that snug prints are enough.
advice_works() {
	local expected

	expected=$("$@")
	output=$(snug -p programs . -- "$@" 2>&1) || true
	take_advice
	run snug -p programs,advice . -- "$@"
	assert_output "$expected"
}

twice_in_the_home() {
	put ~/.local/include/twice.h 'int twice(int n);'
	put ~/.local/lib/pkgconfig/twice.pc 'Name: twice' 'Description: twice' 'Version: 1' \
		"Cflags: -I$HOME/.local/include" "Libs: -L$HOME/.local/lib -ltwice"
	cc -shared -fPIC -o ~/.local/lib/libtwice.so -xc - <<<'int twice(int n) { return 2 * n; }'
	put main.c '#include <stdio.h>' '#include <twice.h>' \
		'int main(void) { printf("result %d\n", twice(HALF)); }'
}

@test "@c: make and pkg-config build the same bytes, from the host's ccache" {
	need cc make ccache pkg-config
	twice_in_the_home
	put Makefile 'CFLAGS += $(shell pkg-config --cflags twice)' \
		'LDLIBS = $(shell pkg-config --libs twice)' 'main: main.o'
	export CC='ccache cc' CPPFLAGS=-DHALF=21 PKG_CONFIG_PATH=~/.local/lib/pkgconfig
	export LD_LIBRARY_PATH=~/.local/lib
	touch -d yesterday main.c ~/.local/include/twice.h
	make -s
	same_as_host @c 'make -sB; ./main; cksum main; ccache --print-stats | grep ^direct_cache_hit' \
		$'direct_cache_hit\t1'
}

@test "@c: CMake finds a library in the home, and gdb has its settings" {
	need cc make cmake gdb
	twice_in_the_home
	put CMakeLists.txt 'cmake_minimum_required(VERSION 3.20)' 'project(app C)' \
		'find_library(TWICE twice REQUIRED)' 'find_path(HEADERS twice.h REQUIRED)' \
		'add_executable(app main.c)' 'target_link_libraries(app ${TWICE})' \
		'target_include_directories(app PRIVATE ${HEADERS})'
	put ~/.config/gdb/gdbinit 'set output-radix 16'
	export CMAKE_PREFIX_PATH=~/.local CMAKE_BUILD_TYPE=Debug CMAKE_EXPORT_COMPILE_COMMANDS=ON \
		CMAKE_C_COMPILER_LAUNCHER=ccache CFLAGS=-DHALF=21
	run snug -p programs,@c . -- true
	assert_contains "CMAKE_PREFIX_PATH loses $HOME/.local"
	take_advice
	same_as_host @c,advice '{ cmake -B out; cmake --build out; } >/dev/null; ls out; cksum out/app
		grep -c ccache out/CMakeFiles/app.dir/build.make
		gdb -batch -ex "break twice" -ex run -ex "print 42" out/app | tail -n 1' '$1 = 0x2a'
}

@test "@rust: rustup starts the toolchain that the project pins" {
	need rustup cc
	install -D "$(command -v rustup)" ~/.cargo/bin/rustup
	ln -s rustup ~/.cargo/bin/cargo
	ln -s rustup ~/.cargo/bin/rustc
	PATH=~/.cargo/bin:$PATH
	rustup toolchain link pinned "$(installed)/conda"
	put rust-toolchain.toml '[toolchain]' 'channel = "pinned"'
	put Cargo.toml '[package]' 'name = "app"' 'version = "1.0.0"' 'edition = "2021"'
	put src/main.rs 'fn main() { println!("{} {}", env!("RUSTUP_TOOLCHAIN"), cfg!(company)); }'
	export RUSTFLAGS='--cfg company -A warnings -C linker=cc'
	same_as_host @rust 'rustup show active-toolchain; cargo run -q; cksum target/debug/app' 'pinned true'
	advice_works cargo -V
}

@test "@go: a program from go install, and the host's settings" {
	need go
	put go.mod 'module greet' 'go 1.19'
	put main.go '//go:build company' '' 'package main' 'func main() { println("greetings") }'
	go env -w GOFLAGS=-tags=company
	go install
	PATH=~/go/bin:$PATH
	same_as_host @go 'greet; go build; cksum greet; go env GOROOT GOPATH GOCACHE GOFLAGS GOPROXY' greetings
}

@test "@node: the Node that fnm has chosen, and a global package" {
	local node=~/.local/share/fnm/node-versions/v22.0.0/installation

	need fnm node npm
	install -D "$(command -v node)" "$node/bin/node"
	eval "$(fnm env --shell bash)"
	fnm use 22
	put ../tool/package.json '{"name": "tool", "version": "1.0.0", "bin": "tool.js"}'
	put ../tool/tool.js '#!/usr/bin/env node' 'console.log(process.execPath)'
	npm install --global --install-links --offline --prefix "$node" ../tool
	same_as_host @node 'tool; node -p process.execPath; fnm current' "$node/bin/node"
	advice_works tool
	advice_works node -p process.execPath
}

# Leaves tiny-1.0-py3-none-any.whl in the parent directory. Its program prints its environment.
tiny_wheel() (
	mkdir ../wheel && cd ../wheel || return
	put tiny.py 'import sys' 'def main(): print("tiny in", sys.prefix)'
	put tiny-1.0.dist-info/METADATA 'Metadata-Version: 2.1' 'Name: tiny' 'Version: 1.0'
	put tiny-1.0.dist-info/WHEEL 'Wheel-Version: 1.0' 'Root-Is-Purelib: true' 'Tag: py3-none-any'
	put tiny-1.0.dist-info/entry_points.txt '[console_scripts]' 'tiny = tiny:main'
	put tiny-1.0.dist-info/RECORD tiny.py,,
	python3 -m zipfile -c ../tiny-1.0-py3-none-any.whl tiny.py tiny-1.0.dist-info
)

@test "@python: an active virtual environment" {
	need uv
	tiny_wheel
	uv venv -q -p /usr/bin/python3 ~/.virtualenvs/app
	# shellcheck disable=SC1090
	. ~/.virtualenvs/app/bin/activate
	uv pip install -q ../*.whl
	export PYTHONHASHSEED=1 PYTHONOPTIMIZE=1 PYTHONPATH=src
	put src/mine.py 'print(hash("a"), __debug__)'
	same_as_host @python 'tiny; python -m mine; uv pip freeze' "tiny in $VIRTUAL_ENV"
	advice_works tiny
}

@test "@python: an active conda environment" {
	need micromamba
	put ../package/bin/tool '#!/bin/sh' 'cat "${0%/*}/../share/word"; echo "$CONDA_DEFAULT_ENV"'
	put ../package/share/word 'from conda'
	put ../package/info/files bin/tool share/word
	put ../package/info/index.json '{"name": "tool", "version": "1", "build": "0", "build_number": 0}'
	chmod +x ../package/bin/tool
	tar -cjf ../tool-1-0.tar.bz2 -C ../package bin info share
	export MAMBA_ROOT_PREFIX=~/micromamba
	micromamba create --quiet --yes --offline --name science ~/src/tool-1-0.tar.bz2
	eval "$(micromamba shell activate --shell bash science)"
	same_as_host @python 'tool; echo "$CONDA_PREFIX"' $'from conda\nscience'
}

@test "@python: a program from pipx" {
	need pipx
	tiny_wheel
	PATH=~/.local/bin:$PATH
	PIP_NO_INDEX=1 PIP_FIND_LINKS=$(installed)/conda/lib/python3.13/ensurepip/_bundled \
		pipx install --quiet ~/src/*.whl
	same_as_host @python 'tiny; pipx list --short' "tiny in $HOME/.local/share/pipx/venvs/tiny"
	advice_works tiny
}

@test "@python: the version that pyenv has chosen" {
	need pyenv
	mkdir ~/.pyenv
	cp -rL "$(installed)/trixie/usr/share/pyenv/libexec" ~/.pyenv
	python3 -m venv --without-pip ~/.pyenv/versions/mine
	PATH=~/.pyenv/shims:~/.pyenv/libexec:$PATH
	pyenv rehash
	pyenv local mine
	same_as_host @python 'python3 -c "import sys; print(sys.prefix)"; pyenv version' ~/.pyenv/versions/mine
	advice_works python3 -c 'import sys; print(sys.prefix)'
}

@test "@java: the JDK that SDKMAN's link names, for javac, Maven and Gradle" {
	local jdks=~/.sdkman/candidates/java

	need mvn gradle
	mkdir -p "$jdks/mine"
	cp -r "$(installed)/conda/lib/jvm/"{bin,conf,lib,release} "$jdks/mine" --dereference
	ln -s mine "$jdks/current"
	export JAVA_HOME=$jdks/current PATH=$jdks/current/bin:$PATH
	put Home.java 'class Home { public static void main(String[] a) {' \
		'System.out.println(System.getProperty("java.home")); } }'
	same_as_host @java 'javac Home.java; cksum Home.class; java Home; mvn -v | grep ^Java
		gradle -g .gradle -v | grep JVM' "$jdks/mine"
	advice_works java Home.java
}
