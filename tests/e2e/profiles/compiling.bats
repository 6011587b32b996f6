#!/usr/bin/env bats
# shellcheck disable=SC2016
load ../lib/common

# mistake LINES TEXT...: a profile of those lines is refused with each text, and no plan.
mistake() {
	profile bad "$1"
	run --separate-stderr snugc -p bad
	assert_status 65
	assert_output ""
	assert_contains "${@:2}"
}

@test "the default plan is short, valid, and the same each time" {
	snugc >plan.json
	assert_schema plan plan.json
	# The number of paths in /etc and /var depends on what is installed.
	(($(grep -cvE '"at": "/(etc|var)/' plan.json) <= 110))
	snugc -p @sys,@home -p @target-rw "$PROJECT/" | cmp - plan.json
}

@test "a new grant is one new line" {
	profile extra 'description = "nothing yet"'
	snugc -p extra >old.json
	profile extra 'ro = ["/srv"]' 'optional = ["/srv"]'
	snugc -p extra >new.json
	assert_equal "$(diff old.json new.json | grep '^[<>]' | grep -v signature)" \
		'>     {"at": "/srv", "kind": "ro", "optional": true, "from": ["extra"]},'
}

@test "however a profile is saved, the plan is the same" {
	local file=$XDG_CONFIG_HOME/snug/profiles.d/p.toml

	profile p 'ro = ["/usr/share"]' '[profile.p.environ.set]' 'A = "1"'
	snugc -p p >clean.json
	sed -i '1s/^/\xef\xbb\xbf/; s/$/\r/' "$file"
	snugc -p p | cmp - clean.json
	echo 'profile.p = { environ.set = { A = """1""" }, ro = ["/usr//share/./", "/usr/share"] }' >"$file"
	snugc -p p | cmp - clean.json
}

@test "an error has its place, its line, a caret and a hint" {
	profile bad '  rww = ["/srv"]'
	run snugc
	assert_output "$XDG_CONFIG_HOME/snug/profiles.d/bad.toml:2:3: error: unknown key \"rww\"
    rww = [\"/srv\"]
    ^
  hint: did you mean \"rw\"?"
}

@test "several errors are reported at once" {
	mistake $'ro = "/srv"\nrw = ["srv"]\nnetwork = "egres"\ninclude = ["@nett"]\nlimits.timeout = 90' \
		"bad.toml:2:6: error: expected a list" "bad.toml:3:7: error: this path is not absolute" \
		'did you mean "egress"' 'did you mean "@net"' "bad.toml:6:18: error: expected a time"
}

@test "wrong values are refused" {
	mistake 'ro = ["{hom}/a"]' 'did you mean "{home}"'
	mistake 'ro = ["$HOME/a"]' 'write ~ or {home}'
	mistake 'ro = ["/a/../b"]' '".."'
	mistake 'ro = ["/a:/b:ro"]' 'takes no options'
	mistake 'ro = ["/"]' '@host-ro'
	mistake 'optional = ["/srv"]' 'does not grant it'
	mistake 'publish = [70000]' 'not a port'
	mistake 'limits.file_size = "2GB"' 'GiB'
	mistake 'timeout = "2s"' 'did you mean "limits.timeout"'
	mistake 'symlink = [{ at = "/a" }]' 'lacks "target"'
	mistake 'syscalls.deny = ["ptrase"]' 'did you mean "ptrace"'
	mistake 'ro = [' 'bad.toml:'
}

@test "a control character is refused, and never reaches the terminal" {
	for escape in '\n' '\u001b[2J' '\u202e' '\u0000' '\u009b'; do
		mistake "description = \"a${escape}b\"" "control character"
		mistake "ro = [\"/a${escape}b\"]" "control character"
	done
	mistake '"a\u001b[2J" = 1' 'a\x1b[2J'
}

@test "a conflict shows both places" {
	profile one 'environ.set.EDITOR = "vi"' 'ro = ["/usr/bin:/x"]' 'files = [{ at = "/f", text = "a" }]'
	mistake $'include = ["one"]\nenviron.set.EDITOR = "ed"' disagree one.toml:2: bad.toml:3:
	mistake $'include = ["one"]\nrw = ["/usr/lib:/x"]' "two different sources" one.toml:3: bad.toml:3:
	mistake $'include = ["one"]\nfiles = [{ at = "/f", text = "b" }]' "two different texts" one.toml:4: bad.toml:3:
	mistake $'include = ["one"]\nenviron.inherit.EDITOR = true' disagree one.toml:2: bad.toml:3:
	mistake $'overlay = ["{target}"]\nstaged = ["{target}"]' "thrown away" bad.toml:2: bad.toml:3:
	mistake '[profile.one]' "defined twice" one.toml:1: bad.toml:2:
}

@test "includes are followed, and a cycle is an error" {
	profile a 'include = ["b"]'
	profile b 'include = ["@perf"]'
	assert_equal "$(snugc -p a | jq -c .profiles)" '["@home","@perf","@sys","@target-rw","a","b"]'
	profile b 'include = ["bad"]'
	mistake 'include = ["a"]' "bad -> a -> b -> bad"
}

@test "each verb of environ does its part" {
	mkdir -p "$HOME"/{a,b,c,seen,unseen}
	profile env <<'EOF'
ro = ["~/a", "~/b", "~/c", "~/seen"]
environ.set = { WORD = "{home} {x} $y", TERM = "set" }
environ.inherit.KEPT = true
environ.merge = { PATH = ["~/b", "~/a"], PLUGINS = "~/a" }
environ.prepend.PATH = ["~/c"]
environ.sanitise.PKG_CONFIG_PATH = true
environ.types.PLUGINS = "path-list"
EOF
	run env KEPT=yes TERM=host PKG_CONFIG_PATH="$HOME/unseen:/tmp::rel:$HOME/seen" snug -p env -- env
	assert_contains "WORD=$HOME {x} \$y" TERM=set KEPT=yes "PLUGINS=$HOME/a" \
		"PATH=/snug/bin:$HOME/c:$HOME/a:$HOME/b:/usr/local/sbin:" "PKG_CONFIG_PATH=$HOME/seen"
}

@test "a verb that does not fit its variable is refused" {
	mistake 'environ.sanitise.MANPATH = true' "empty element"
	mistake 'environ.set.PATH = "/bin"' "environ.merge"
	mistake 'environ.set.HOME = "/a"' "belongs to snug"
	mistake 'environ.inherit.SNUG_X = true' "belongs to snug"
	mistake 'environ.merge.EDITOR = ["/usr"]' "holds one value"
	mistake 'environ.merge.MINE = ["/usr"]' "environ.types.MINE"
	mistake 'environ.merge.PATH = ["~/bin"]' "nothing grants" 'ro = ["{home}/bin"]'
	mistake 'environ.set."A=B" = "1"' "not a variable's name"
	profile first 'environ.prepend.PATH = ["/usr/lib"]'
	mistake $'include = ["first"]\nenviron.prepend.PATH = ["/usr/share"]' first.toml:2:
}

@test "--no-defaults and config.toml choose the defaults" {
	run snugc --no-defaults -p @sys
	assert_status 65
	assert_contains "no profile makes the target visible"
	assert_equal "$(snugc --no-defaults -p @target-ro | jq -c .profiles)" '["@target-ro"]'
	mkdir -p "$XDG_CONFIG_HOME/snug"
	echo 'defaults = ["@sys", "@target-ro"]' >"$XDG_CONFIG_HOME/snug/config.toml"
	assert_equal "$(snugc | jq -c .profiles)" '["@sys","@target-ro"]'
	snugc config | grep -qxF 'defaults = ["@sys", "@target-ro"]'
	snugc config --json | assert_schema config
	echo 'ro = ["/srv"]' >"$XDG_CONFIG_HOME/snug/config.toml"
	run snugc
	assert_contains 'config.toml:1:1: error: unknown key "ro"'
}

@test "-o replaces its file whole, follows no link, and keeps it after a mistake" {
	echo mine >"$HOME/file" && ln -s "$HOME/file" plan.json
	snugc -o plan.json
	[[ ! -L plan.json && $(cat "$HOME/file") == mine ]]
	refute snugc -p none -o plan.json
	snugx plan.json -- true
	assert_equal "$(ls -A)" plan.json
	refute snugc >/dev/full
}

@test "a project's file is signed for only as it was allowed" {
	printf '[profile.team]\nenviron.set.A = "1"\n' >snug.toml
	run snugc -p team
	assert_contains 'no profile "team"'
	snugc --explain -f snug.toml -p team >/dev/null
	run snug -f snug.toml -p team -- true
	assert_status 65
	assert_contains "snugc allow snug.toml"
	snugc allow snug.toml
	snug -f ./snug.toml -f snug.toml -p team -- sh -c 'echo "ro = [\"/srv\"]" >>snug.toml'
	run snugc -f snug.toml -p team
	assert_status 65
	assert_contains "has changed since"
}

@test "a word that is both a verb and a directory is refused" {
	snug config >/dev/null
	mkdir config
	run snug config
	assert_status 64
	assert_contains "snug ./config" "snug --verb config"
	assert_equal "$(snug ./config -- pwd)" "$PROJECT/config"
	snug --verb config | grep -q ^defaults
}

@test "a directory named like a later verb wins, with a note" {
	run snug guard
	assert_contains "no finding waits"
	mkdir guard
	run --separate-stderr snug guard -- pwd
	assert_output "$PROJECT/guard"
	assert_contains "snug --verb guard"
	run snug --verb guard
	assert_contains "no finding waits"
}

@test "a wrong command line is 64, with the way to write it" {
	local line

	for line in "--explian|--explain" ". make test|-- make" "docter|snug doctor" "-p|needs a value" \
		"-o x|snugc alone" "--json|--explain" "key sho|list" "--explain --dry-run|choose one"; do
		# shellcheck disable=SC2086
		run snug ${line%|*}
		assert_status 64
		assert_contains "${line#*|}"
	done
}

@test "help covers every verb" {
	for verb in profile config key allow check diff why learn doctor selftest fix changes proxy ask engine help; do
		snugc help | grep -q "^  $verb "
		snugc "$verb" --help | grep -q "^usage: snugc"
	done
}

@test "profile list, show, tree and dot work beside a broken file" {
	profile work 'description = "For work"' 'include = ["@net"]' 'limits = { timeout = "1h" }'
	echo '[profile' >"$XDG_CONFIG_HOME/snug/profiles.d/broken.toml"
	run --separate-stderr snugc profile list
	assert_success
	assert_contains "For work" "@sys*" broken.toml:1:
	assert_equal "$(snugc profile show work 2>/dev/null | tail -n 1)" 'limits.timeout = "1h"'
	assert_equal "$(snugc profile tree work 2>/dev/null)" $'work\n  @net'
	snugc profile dot 2>/dev/null | grep -qF '"work" -> "@net";'
	snugc profile list --json 2>/dev/null | assert_schema profiles
	refute snugc profile show wrok
}

@test "500,000 mounts are refused where the excess begins, in one profile or in many" {
	mistake "$(printf 'ro = [\n' && seq -f '"/m/%.0f",' 500000 && echo ']')" \
		bad.toml:100003:1: "10,000 mounts"
	seq 50 | awk '{ printf "profile.p%d.hide = [", $1
		for (i = 0; i < 10000; i++) printf "\"/%d\",", i
		print "]" }' >"$XDG_CONFIG_HOME/snug/profiles.d/bad.toml"
	run snugc
	assert_contains bad.toml:11: "limit of 100,000"
}

@test "input past a limit is refused by name" {
	mkdir -p "$XDG_CONFIG_HOME/snug/profiles.d"
	mistake "tmpfs = [$(printf '"/m%d",' {1..10001})]" "10,000 mounts"
	mistake "ro = $(printf '[%.0s' {1..200})" "128"
	mistake "$(for n in {1..200}; do printf 'include = ["p%d"]\n[profile.p%d]\n' "$n" "$n"; done)" "limit of 128"
	head -c 17M /dev/zero >"$XDG_CONFIG_HOME/snug/profiles.d/bad.toml"
	run snugc
	assert_contains "16 MiB"
}

@test "a pattern whose repetitions multiply is refused" {
	mistake "commands.deny = ['((a{1,200}){1,200}){1,200}']" "limit of 2,048"
	mistake "commands.deny = ['$(printf '(%.0s' {1..30})a$(printf ')+%.0s' {1..30})']" "limit of 2,048"
	mistake "commands.deny = ['(a*)\\1']" "back-reference"
	mistake "commands.deny = ['a)b']" "unmatched )"
	profile bad "commands.deny = ['[0-9a-f]{40} .{64} x{10,}', '[])[:alpha:]){]+\\)', '[\\1]']"
	snugc -p bad >/dev/null
}

@test "a call that snug's init needs cannot be denied" {
	for call in alarm kill wait4 ioctl; do
		mistake "syscalls.deny = ['$call']" "$call cannot be denied"
	done
}

@test "thousands of restrictions in one directory take little memory" {
	profile many "hide = [$(printf '"{target}/dir/%d",' {1..5000})]"
	# ASan reserves terabytes of addresses.
	({ [[ -n $SANITIZE ]] || ulimit -v 200000; } && snugc -p many -o plan.json)
	assert_equal "$(grep -c '"pin"' plan.json)" 1
}

@test "a trust list with a NUL byte is not rewritten" {
	mkdir -p "$XDG_CONFIG_HOME/snug"
	snugc key show >own.pub
	printf '# a\0b\n# more\n' | tee before >"$XDG_CONFIG_HOME/snug/trusted_keys"
	run snugc key trust own.pub
	assert_status 65
	assert_contains "NUL byte"
	cmp before "$XDG_CONFIG_HOME/snug/trusted_keys"
}

@test "a file that does not parse is not also said to lack its profiles" {
	mistake 'ro = [' "bad.toml:"
	refute_contains "there is no profile"
}
