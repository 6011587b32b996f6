#!/usr/bin/env bats
# `overlay`, `cache`, and what the toolchain profiles let in. tests/slow builds real projects.
load ../lib/common

TOOLCHAINS=@c,@rust,@go,@node,@python,@java

plant() {
	local path

	for path in "${@:2}"; do
		mkdir -p "$(dirname "$HOME/$path")"
		printf '#!/bin/sh\necho %s\n' "$1" >"$HOME/$path"
		chmod +x "$HOME/$path"
	done
}

@test "an overlay shows the host's content, takes writes, and forgets them" {
	plant host store/{a,b}
	profile store 'overlay = ["~/store"]'
	run snug -p store . -- sh -ec 'cd ~/store; ./a; echo echo new >a; rm b; touch c; sh a; ls'
	assert_output $'host\nnew\na\nc'
	assert_equal "$(~/store/a; ls ~/store)" $'host\na\nb'
	run snug -p store . -- ls ~/store
	assert_output $'a\nb'
}

@test "a cache lasts, for its own target alone, and is not the host's" {
	plant host store/a
	mkdir ../other
	profile store 'cache = ["~/store"]'
	snug -p store . -- touch ~/store/kept
	assert_equal "$(snug -p store . -- ls ~/store)" kept
	assert_equal "$(snug -p store ../other -- ls ~/store)" ''
	assert_equal "$(ls ~/store)" a
}

@test "a cache takes the place of a toolchain's copies below it, and names other grants there" {
	plant host .npm/_cacache/a .cargo/bin/a
	profile npm 'include = ["@node"]' 'cache = ["~/.npm"]'
	snug -p npm . -- sh -c 'mkdir ~/.npm/_cacache && touch ~/.npm/_cacache/kept'
	assert_equal "$(snug -p npm . -- ls ~/.npm/_cacache)" kept

	profile cargo 'cache = ["~/.cargo"]'
	run snug -p cargo,@rust . -- true
	assert_success
	assert_contains '.cargo/bin has no mount point in the cache' 'left out'
	profile needed 'ro = ["~/.cargo/bin"]'
	run snug -p cargo,needed . -- true
	assert_status 125
	assert_contains 'the launch will fail'
	snug -p cargo . -- mkdir ~/.cargo/bin
	assert_equal "$(snug -p cargo,@rust . -- a)" host
}

@test "a directory that a search path loses is announced, with a cure that works" {
	local element

	mkdir -p ~/sdk/pkgconfig ~/.local/lib vendor
	for element in ~/sdk/pkgconfig ~/.local vendor; do
		export PKG_CONFIG_PATH=$element:/usr/lib:/absent
		run snug -p @c . -- true
		assert_equal "${#lines[@]}" 3
		assert_contains "PKG_CONFIG_PATH loses $element" 'or run: snugc grant '
		profile mine "$(sed -n 's/.*add \(.*\) to a profile$/\1/p' <<<"$output")"
		run snug -p @c,mine . -- printenv PKG_CONFIG_PATH
		assert_output "$(realpath "$element"):/usr/lib"
	done
}

@test "each row of the page has a test that compares its result with the host's" {
	local rows row

	rows=$(sed -n 's/^| `\(@[a-z-]*\)` |.*/\1/p' "$ROOT/docs/toolchains.md")
	assert_equal "$(sort <<<"$rows" | paste -sd,)" "$(tr , '\n' <<<$TOOLCHAINS | sort | paste -sd,)"
	for row in $rows; do
		grep -q "^	same_as_host $row " "$ROOT/tests/managers/toolchains.bats" ||
			fail "no test compares $row with the host"
	done
}

@test "the toolchains run in silence in an empty home, pinned or portable" {
	run snug -p $TOOLCHAINS . -- true
	assert_success
	assert_output ''
	snugc -p $TOOLCHAINS --portable -o "$TEST_DIR/plan.json" .
	run snugx "$TEST_DIR/plan.json" -- true
	assert_success
	assert_output ''
}

@test "tools installed in the home start" {
	for pair in @rust:.cargo/bin @go:go/bin @go:sdk/go1.22/bin @node:.nvm/versions/node/v22/bin \
		@node:.volta/bin @python:.local/bin @python:.pyenv/shims @python:miniforge3/bin \
		@java:.sdkman/candidates/java/current/bin; do
		plant "$pair" "${pair#*:}/tool"
		PATH=$HOME/${pair#*:}:$PATH run snug -p "${pair%:*}" . -- tool
		assert_output "$pair"
		mv "$HOME/${pair#*:}/"{tool,other}
	done
	PATH=$HOME/.cargo/bin:$PATH run -127 snug . -- other
}

@test "caches are readable and writable, and the host's never change" {
	caches=(.cache/{ccache,go-build,pip,uv} .cargo/{registry,git} go/pkg/mod .npm/_cacache
		.m2/repository .gradle/caches)
	plant host "${caches[@]/%//entry}"
	run snug -p $TOOLCHAINS . -- sh -ec 'cd; for c; do $c/entry; rm $c/entry; touch $c/new; done' - "${caches[@]}"
	assert_success
	assert_equal "${#lines[@]}" "${#caches[@]}"
	assert_equal "$(find ~ -name entry | wc -l) $(find ~ -name new)" "${#caches[@]} "
}

@test "files and variables that may hold a token stay out" {
	plant public .cargo/{bin,registry}/a .m2/repository/a .npm/_cacache/a .gradle/caches/a \
		go/pkg/mod/a .ccache/a .conan2/p/a miniconda3/bin/a .local/share/uv/tools/a .nvm/versions/a
	plant secret .cargo/{credentials,config}.toml .m2/settings{,-security}.xml .npmrc .npm/_logs/a \
		.gradle/{gradle.properties,init.d/a} go/pkg/mod/cache/vcs/a/config .config/go/env .netrc \
		.ccache/ccache.conf .conan2/credentials.json miniconda3/.condarc .pypirc .nvm/.npmrc \
		.config/pip/pip.conf .local/share/uv/credentials/a .yarnrc.yml
	export NPM_TOKEN=secret CARGO_REGISTRY_TOKEN=secret GOPROXY=https://u:secret@proxy.test \
		PIP_INDEX_URL=https://secret@index.test MAVEN_OPTS=secret CFLAGS=-Dpublic
	run snug -p $TOOLCHAINS . -- sh -c 'cd; grep -rh echo .; env'
	assert_equal "$(grep -c 'echo public' <<<"$output")" 11
	assert_contains CFLAGS=-Dpublic
	refute_contains 'echo secret' =secret secret@
}

@test "the personal example brings the editor's and tmux's settings, and no history" {
	need vi tmux
	install -D "$ROOT/examples/personal/personal.toml" "$XDG_CONFIG_HOME/snug/profiles.d/personal.toml"
	echo 'set tabstop=3' >~/.vimrc
	echo 'set -g history-limit 77' >~/.tmux.conf
	touch ~/.viminfo
	run snug -p personal . -- sh -ec 'vi -es -u ~/.vimrc "+set tabstop?" +q
		tmux start \; show -g history-limit; test ! -e ~/.viminfo'
	assert_success
	assert_contains tabstop=3 'history-limit 77'
}
