#!/usr/bin/env bats
# The README and docs/ say what is so.
# shellcheck disable=SC2016
load ../lib/common

# blocks LANGUAGE FILE: the fenced blocks, each ended by a NUL.
blocks() {
	awk -v start='```'"$1" '$0 == start { on = 1; next } on && /^```/ { on = 0; printf "%c", 0 } on' "$2"
}

@test "every link in the manual leads somewhere, and the README names every page" {
	local page link file anchor

	for page in "$ROOT"/README.md "$ROOT"/docs/*.md; do
		while read -r link; do
			file=${link%%#*} anchor=${link#"$file"}
			file=${page%/*}/${file:-${page##*/}}
			[[ -e $file ]] || fail "$page: no $link"
			[[ -z $anchor ]] || sed -nE 's/^#+ //p' "$file" | tr 'A-Z ' 'a-z-' | tr -dc 'a-z0-9_\n-' |
				grep -qxF -- "${anchor#\#}" || fail "$page: no heading for $link"
		done < <(grep -oP '\]\(\K(?!https?:)[^)]+' "$page")
		[[ $page == */README.md ]] || grep -qF "(docs/${page##*/})" "$ROOT/README.md"
	done
}

@test "every profile in the manual passes the type checker" {
	local page block count=0

	for page in "$ROOT"/docs/*.md; do
		while IFS= read -r -d '' block; do
			[[ $block != defaults* && $block != directory* ]] || continue
			[[ $block == *'[profile.'* ]] || block=$'[profile.example]\n'$block
			echo "$block" >example.toml
			snugc allow example.toml || fail "in $page"
			count=$((count + 1))
		done < <(blocks toml "$page")
	done
	((count >= 10))
}

@test "the commands of the pages on profiles and running work as they are written" {
	mkdir -p "$HOME"/{notes,src/app} "$XDG_CONFIG_HOME/snug/profiles.d" && touch "$HOME/notes/today"
	printf 'all:\n\t@echo built\n' | tee Makefile >"$HOME/src/app/Makefile"
	blocks toml "$ROOT/docs/profiles.md" | tr -d '\0' >"$XDG_CONFIG_HOME/snug/profiles.d/work.toml"
	run bash -ec "$({ blocks sh "$ROOT/docs/profiles.md" && blocks sh "$ROOT/docs/running.md"; } | tr -d '\0')" </dev/null
	assert_success
	assert_contains today built
}

@test "the set-up on the page on projects compiles" {
	mkdir ~/data
	printf '[profile.team]\ninclude = ["@sys", "@target-rw"]\n' >snug.toml
	snugc grant @git
	blocks toml "$ROOT/docs/projects.md" | tr -d '\0' | sed "s|/home/you/src/app|$PROJECT|" |
		tee "$XDG_CONFIG_HOME"/snug/projects/*.toml
	run snugc --explain
	assert_success
	assert_contains team @node
}

@test "the README's commands work as they are written" {
	need pasta npm
	printf 'all test:\n\t@touch made; echo built\n' >Makefile
	echo '{"name": "app", "version": "1.0.0"}' >package.json
	printf 'audit=false\nupdate-notifier=false\noffline=true\n' >.npmrc
	blocks sh "$ROOT/README.md" | tr -d '\0' | grep '^snug' >"$HOME/commands"
	run unshare -cn bash -e "$HOME/commands" </dev/null
	assert_success
	assert_contains built "up to date" "A sandbox for"
}

@test "the guide for auditing names functions and tests that exist" {
	local name

	while read -r name; do
		if [[ $name == *.bats ]]; then
			[[ -e $ROOT/tests/e2e/$name ]]
		else
			grep -rqE --include='*.c' "^[a-zA-Z_].*[ *]$name\(" "$ROOT/executor" || fail "no function $name"
		fi
	done < <(grep '^| ' "$ROOT/docs/auditing.md" | cut -d'|' -f3- | grep -oP '`\K[a-z_./-]+(?=`)')
}

@test "the messages under troubleshooting are snug's own" {
	local message

	find "$ROOT"/{executor,compiler} -name '*.c' -exec cat {} + | tr -d '\n\t' | sed 's/" *"//g' >source
	while read -r message; do
		grep -qF -- "$message" source || fail "nothing says: $message"
	done < <(sed -n '/^## Profiles/,/^## The host/p' "$ROOT/docs/troubleshooting.md" | grep -oP '^\| `\K[^`]+')
}
