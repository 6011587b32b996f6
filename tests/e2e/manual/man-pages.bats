#!/usr/bin/env bats
# The man pages and the completions, held against the programs.
load ../lib/common
load ../lib/runs

COMPLETIONS=$ROOT/docs/completions

# The bold word that starts each item under a heading of a man page.
items() {
	sed -n "/^\.SH $2/,/^\.SH/p" "$ROOT/docs/man/$1" | grep -A1 '^\.TP' |
		sed -En 's/^(\\fB|\.B )([a-z_.]+).*/\2/p' | sort -u
}

page() {
	need mandoc
	mandoc -Tascii -Owidth=999 "$ROOT/docs/man/$1" | sed 's/.\x08//g'
}

verbs() {
	sed -En 's/^\t\{ "([a-z]+)", verb_.*/\1/p' "$ROOT/compiler/cli/verbs.c" | sort
}

long_options() {
	grep -rhoE '\{ "[a-z-]+", (no|required)_argument' "$@" | cut -d'"' -f2 | sort -u
}

@test "the man pages are well formed" {
	need mandoc
	cd "$ROOT/docs/man"
	mandoc -Tlint -Wwarning snugc.1 snugx.1 ./*.5
}

@test "snug-profile(5) documents the compiler's keys, and no others" {
	assert_equal "$(items snug-profile.5 KEYS)" \
		"$(snugc help keys | sed -En 's/^([a-z_.]*[a-z])(\.NAME)? .*/\1/p' | sort)"
}

@test "snug-profile(5) names the built-in profiles, and no others" {
	assert_equal "$(page snug-profile.5 | sed -n '/^BUILT-IN/,$p' | grep -oE '@[a-z0-9-]+' | sort -u)" \
		"$(snugc profile list --json | jq -r '.profiles[].name' | grep @ | sort)"
}

@test "snug-plan(5) names each key that snugx accepts" {
	local text key

	text=$(page snug-plan.5)
	for key in $(jq -r '.. | .properties? // {} | keys[]' "$ROOT/schema/plan.schema.json"); do
		grep -qw "$key" <<<"$text" || fail "snug-plan(5) lacks $key"
	done
}

@test "each verb and option is in its man page and in each completion" {
	local option file

	assert_equal "$(items snugc.1 VERBS)" "$(verbs)"
	for option in $(long_options "$ROOT/compiler" "$ROOT/executor/snugx/main.c"); do
		grep -qF -- "\\-\\-${option//-/\\-}" "$ROOT"/docs/man/*.1 || fail "no man page has --$option"
		for file in "$COMPLETIONS"/*; do
			grep -qE -- "(--|-l )$option\b" "$file" || fail "$file lacks --$option"
		done
	done
}

# The arguments are the line, and the end of it that readline would replace.
bash_offers() {
	# shellcheck disable=SC2016
	COMP_LINE=$1 COMP_POINT=${#1} bash -c \
		'source "$0"; _snug "$1" "$2"; printf "%s\n" "${COMPREPLY[@]}"' \
		"$COMPLETIONS/snug.bash" "${1%% *}" "$2" | sort
}

@test "bash completes verbs, options and profile names" {
	profile work 'description = "mine"'
	assert_equal "$(bash_offers 'snugc ' '')" "$(verbs)"
	assert_equal "$(bash_offers 'snugx --ve' --ve)" $'--verify\n--version'
	assert_equal "$(bash_offers 'snug -p @sys,wo' @sys,wo)" @sys,work
	assert_equal "$(bash_offers 'snug -p work,@sy' @sy)" @sys
	assert_equal "$(bash_offers 'snugc profile show wo' wo)" work
}

fish_offers() {
	fish --no-config -c "source '$COMPLETIONS/snug.fish'; complete -C '$1'" | cut -f1 | sort
}

@test "fish completes verbs, options and profile names" {
	need fish
	profile work 'description = "mine"'
	assert_equal "$(fish_offers 'snugc ')" "$(verbs)"
	assert_equal "$(fish_offers 'snugc diff --ma')" --markdown
	assert_equal "$(fish_offers 'snug -p @sys,wor')" @sys,work
}

# Types a line and a tab into a real zsh, and prints what the line has become.
zsh_completes() {
	zsh -f /dev/stdin "$TEST_DIR" "$1" <<-'END'
		zmodload zsh/zpty
		zpty shell zsh -f
		zpty -w shell "fpath=($1 \$fpath); autoload compinit; compinit -u -D"
		zpty -w shell 'show() { print -r -- "<<""$BUFFER>>"; }; zle -N show; bindkey ^T show; echo READ""Y'
		zpty -r shell seen '*READY*'
		zpty -w -n shell "$2"$'\t\C-t'
		zpty -r shell seen '*<<*>>*'
		zpty -d shell
		print -r -- ${${${seen##*<<}%%>>*}%[ ,]}
	END
}

@test "zsh completes verbs and profile names" {
	need zsh
	profile work 'description = "mine"'
	cp "$COMPLETIONS/snug.zsh" "$TEST_DIR/_snug"
	assert_equal "$(sed -En "s/^\t\t'([a-z]+):.*/\1/p" "$COMPLETIONS/snug.zsh")" "$(verbs)"
	assert_equal "$(zsh_completes 'snugc diff --mark')" 'snugc diff --markdown'
	assert_equal "$(zsh_completes 'snug -p @sys,wo')" 'snug -p @sys,work'
}

@test "zsh completes runs, grants, shims and the options of each verb" {
	local line

	need zsh
	cp "$COMPLETIONS/snug.zsh" "$TEST_DIR/_snug"
	touch secrets.txt
	snugc shim make
	hold webapp
	for line in 'snugc exec webapp' 'snug stop webapp' 'snugc inspect webapp' 'snugc exec --timeout' \
		'snugc grant publish' 'snugc grant @keep-caches' 'snugc grant hide secrets.txt' \
		'snugc shim --remove make' 'snugc gc --drop-caches' 'snugc changes discard' 'snugc init -p @python' \
		'snugc check --within' 'snugc key trust --until' 'snugc guard --accept' 'snugc fix apparmor'; do
		assert_equal "$(zsh_completes "${line%??}")" "$line"
	done
}
