#!/usr/bin/env bats
# Advice for a program grants its whole installation and no secret, and works when it is pasted.
# shellcheck disable=SC2016 # the scripts expand these
load ../lib/common

# script PATH TEXT [INTERPRETER]
script() {
	mkdir -p "${1%/*}"
	printf '#!%s\n%s\n' "${3:-/bin/sh}" "$2" >"$1"
	chmod +x "$1"
}

# A tool that finds its data from the place where it really lies.
installation() {
	script "$1/bin/tool" 'cat "$(dirname "$(realpath "$0")")/../lib/word"'
	mkdir -p "$1/lib"
	echo ran >"$1/lib/word"
}

# binary PATH LIBRARY-DIRECTORY LINKER-OPTION...: it prints what a shared library holds.
binary() {
	mkdir -p "${1%/*}" "$2"
	cc -shared -fPIC -o "$2/libword.so" -xc - <<<'const char *word(void) { return "ran"; }'
	cc -o "$1" -xc - -L"$2" -lword "${@:3}" <<<'int puts(const char *); const char *word(void);
		int main(void) { puts(word()); }'
}

works_with_advice() {
	run snug -p advice . -- "$1"
	assert_output ran
	[[ -z ${2-} ]] || refute snug -p advice . -- test -e "$2"
	rm "$XDG_CONFIG_HOME/snug/profiles.d/advice.toml"
}

# all_advice_works COMMAND [SECRET]: that of a failed run, of why, and of learn. SECRET stays out.
all_advice_works() {
	need strace
	assert_equal "$("$1")" ran
	run -127 snug . -- "$1"
	if [[ $output != env:* && $output != */env:* ]]; then
		sed -n 's/^  //p' <<<"$output" | profile advice
		works_with_advice "$@"
	fi
	run snugc why --command "$1"
	assert_status 1
	sed -n 's/^  //p' <<<"$output" | profile advice
	works_with_advice "$@"
	snugc learn . -- "$1" | sed '/^\[profile/d' | profile advice
	works_with_advice "$@"
}

@test "a tool with bin and lib, by its name, by its path, and through links" {
	installation "$TEST_DIR/srv/tool-1"
	PATH=$TEST_DIR/srv/tool-1/bin/:$PATH all_advice_works tool
	all_advice_works "$TEST_DIR/srv/tool-1/bin/tool"

	installation ~/.local/opt/tool-2
	ln -s tool-2 ~/.local/opt/current
	PATH=~/.local/opt/current/bin:$PATH all_advice_works tool
	script ~/.local/bin/other ''
	ln -s ../opt/current/bin/tool ~/.local/bin
	PATH=~/.local/bin:$PATH all_advice_works tool ~/.local/bin/other

	run snugc why ~/.local/opt/tool-2/bin/tool
	assert_contains 'ro = ["~/.local/opt/tool-2"]'
}

@test "Homebrew's layout, with its own loader, for its programs and for the project's" {
	local brew=$TEST_DIR/linuxbrew/.linuxbrew
	local options=("-Wl,--dynamic-linker,$brew/lib/ld.so" "-Wl,-rpath,$brew/opt/word/lib")

	need cc patchelf
	mkdir -p "$brew"/{bin,lib,opt}
	ln -s "$(patchelf --print-interpreter /bin/sh)" "$brew/lib/ld.so"
	ln -s ../Cellar/word/1 "$brew/opt/word"
	binary "$brew/Cellar/tool/1/bin/tool" "$brew/Cellar/word/1/lib" "${options[@]}"
	ln -s ../Cellar/tool/1/bin/tool "$brew/bin"
	PATH=$brew/bin:$PATH all_advice_works tool
	cp "$brew/bin/tool" built
	all_advice_works ./built
}

@test "a program in ~/.local/bin gets its libraries, and not the rest of ~/.local" {
	need cc
	mkdir -p ~/.local/share/notes
	binary ~/.local/bin/tool ~/.local/lib '-Wl,-rpath,$ORIGIN/../lib'
	PATH=~/.local/bin:$PATH all_advice_works tool ~/.local/share/notes
	installation ~/.local
	PATH=~/.local/bin:$PATH all_advice_works tool ~/.local/share/notes
}

@test "a script whose interpreter is elsewhere" {
	installation ~/language
	script ~/bin/direct '' ~/language/bin/tool
	script ~/bin/searched '' '/usr/bin/env -S tool --quiet'
	PATH=~/bin:~/language/bin:$PATH
	all_advice_works direct
	all_advice_works searched
	cp ~/bin/searched .
	all_advice_works ./searched
}

@test "nvm's layout: a global package, its Node, and no npmrc" {
	local node=~/.nvm/versions/node/v22

	script "$node/bin/mynode" 'cat "$(dirname "$(realpath "$1")")/../word/index"'
	script "$node/lib/node_modules/tool/cli.js" '' '/usr/bin/env mynode'
	mkdir "$node/lib/node_modules/word" "$node/etc"
	echo ran >"$node/lib/node_modules/word/index"
	touch "$node/etc/npmrc"
	ln -s ../lib/node_modules/tool/cli.js "$node/bin/tool"
	PATH=$node/bin:$PATH all_advice_works tool "$node/etc/npmrc"
}

@test "a directory that holds secrets is never advised" {
	local secret directory

	for secret in .cargo/credentials.toml .netrc conda/.condarc app/config/master.key src/project/../notes; do
		directory=$(realpath -m "$HOME/$secret")
		directory=${directory%/*}
		installation "${directory%/config}"
		install -D /dev/null "$HOME/$secret"
		PATH=${directory%/config}/bin:$PATH all_advice_works tool "$HOME/$secret"
	done
	for directory in "$TEST_DIR" ~/.cargo ~/conda; do
		run snugc why "$directory"
		assert_contains 'Take care'
		refute_contains 'ro ='
	done
}

@test "a hostile program's library path gains it nothing" {
	need cc patchelf
	mkdir -p ~/.ssh/lib ~/documents
	binary ./built ~/word/lib "-Wl,--dynamic-linker,$HOME/word/lib/ld.so" \
		"-Wl,-rpath,$HOME:$HOME/.ssh/lib:$HOME/documents:$HOME/word/lib"
	cp "$(patchelf --print-interpreter /bin/sh)" ~/word/lib/ld.so
	run snugc why --json --command ./built
	assert_equal "$(jq -r .lines <<<"$output")" 'ro = ["~/word/lib"]'
}
