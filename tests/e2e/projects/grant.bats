#!/usr/bin/env bats
# snugc grant, and the advice that names it.
load ../lib/common

setup_file_name() {
	echo "$XDG_CONFIG_HOME"/snug/projects/*.toml
}

write_setup() {
	snugc init -y -p @sys >/dev/null
	printf 'directory = "%s"\n%s\n' "$PROJECT" "$1" >"$(setup_file_name)"
}

assert_setup() {
	assert_equal "$(sed 1d "$(setup_file_name)")" "$1"
}

advised() {
	sed -n 's/.*[Oo]r run: //p' <<<"$output"
}

@test "each word is granted, and removed again" {
	local words=('@git,@c' ro ~/in rw ~/out hide .env host a.test env COLOUR env CPATH port 5432
		publish 8080 ro ~/gone optional ~/gone path ~/in
		carry git:core.editor omit 'npm:*')

	mkdir ~/in ~/out
	echo data >~/in/file
	echo token >.env
	export COLOUR=red
	run snugc grant "${words[@]}"
	assert_success
	assert_contains Wider a.test 5432 8080
	snugc grant --remove port 5432 publish 8080
	run snug -- sh -c 'cat ~/in/file .env; touch ~/out/new; echo $COLOUR'
	assert_contains data red
	refute_contains token
	[[ -e ~/out/new ]]
	snugc grant port 5432 publish 8080
	run snugc grant --remove "${words[@]}"
	assert_contains Narrower
	assert_equal "$(snugc grant | tail -1)" '[profile.this_project]'
	refute snug -- cat ~/in/file
}

@test "line writes any other key, and removes it again" {
	local words=(line 'symlink = [{ at = "~/a", target = "x and \"y\"" }, { at = "~/b", target = "b" }]'
		line 'environ.set.COLOUR = "red"' line 'limits.timeout = "10m" # long' host a.test
		line 'secrets.T = { from_command = ["echo", "a", "a"], hosts = ["a.test"] }')

	snugc grant "${words[@]}"
	run snug -- sh -c 'readlink ~/a ~/b; echo $COLOUR $T'
	assert_output $'x and "y"\nb\nred snug-secret-T-placeholder'
	cp "$(setup_file_name)" ~/before
	run snugc grant "${words[@]}"
	assert_contains 'already has'
	run snugc grant line 'environ.set.COLOUR = "blue"'
	assert_contains 'another value'
	cmp ~/before "$(setup_file_name)"
	snugc grant --remove "${words[@]}"
	assert_equal "$(snugc grant | tail -1)" '[profile.this_project]'
}

@test "a line that is not one pair of a profile changes nothing" {
	local line

	snugc grant line 'environ.set.A = "a"'
	cp "$(setup_file_name)" ~/before
	for line in '' ' ' '# a' a 'a = 1' '[a]' '[[a]]' $'a = 1\nb = 2' 'ro = ["/usr"]' 'network = 1' \
		'environ = { set.B = "b" }' 'environ.set.A.B = "b"' 'environ.set."a.b" = "c"' '"" = 1' \
		'environ.set.B = "a\u0000b"' 'symlink = [1]' 'limits.timeout = inf' 'limits.timeout = [nan]'; do
		run snugc grant line "$line"
		[[ $status == 6[45] ]] || fail "$line: $status $output"
		cmp ~/before "$(setup_file_name)"
	done
}

@test "a grant and its removal say from when they apply" {
	run snugc grant host a.test port 1
	assert_contains 'It applies from the next start.'
	run snugc grant --remove host a.test
	assert_contains 'It applies from the next start.'
}

@test "comments and layout survive" {
	mkdir ~/{a,b,c}
	write_setup '[profile.this_project] # mine
ro = [
	"{home}/a/", # first, ]
	# between
	"~/b" # last
]
host_ports = [1, 2, 3] # three

# variables
[profile.this_project.environ.inherit]
A = true # stays'
	snugc grant ro ~/a ro ~/c port 4 env B host a.test
	snugc grant --remove ro ~/a port 1 port 3 env A
	assert_setup '[profile.this_project] # mine
ro = [
	# first, ]
	# between
	"~/b", # last
	"~/c",
]
host_ports = [2, 4] # three
allow_hosts = ["a.test"]

# variables
[profile.this_project.environ.inherit]
# stays
B = true'
}

@test "inline tables, CRLF, a byte order mark and a link are kept" {
	local file

	write_setup '[profile.this_project]
environ = { inherit = { A = true, B = true } }'
	snugc grant env C env CPATH
	snugc grant --remove env A
	assert_setup '[profile.this_project]
environ = { sanitise.CPATH = true, inherit = { C = true, B = true } }'
	file=$(setup_file_name)
	printf '\xef\xbb\xbfdirectory = "%s/"\r\n[profile.this_project]\r\nhost_ports = [\r\n]' "$PROJECT" >~/real
	ln -sf ~/real "$file"
	snugc grant port 1 env A
	[[ -L $file ]]
	assert_setup $'[profile.this_project]\r\nhost_ports = [\r\n  1,\r\n]\r\nenviron.inherit.A = true'
}

@test "a path's characters stay text" {
	local name

	for name in '{target}' 'a:/etc' 'a"] # b' 'a\b' '$(x) *' 'é😀'; do
		mkdir -p ~/"$name"
		echo here >~/"$name/file"
		refute snug -- cat ~/"$name/file"
		snugc grant ro ~/"$name"
		assert_equal "$(snug -- cat ~/"$name/file")" here
		snugc grant --remove ro ~/"$name/"
		refute snug -- cat ~/"$name/file"
	done
}

@test "bad input changes nothing" {
	local words

	snugc grant @git
	cp "$(setup_file_name)" ~/before
	for words in @nodee 'ro ~/absent' 'port 0' 'port x' 'host https://a.test/' 'env HOME' 'env A=1' \
		'@c ro' '--remove @c' ./path this_project "ro $XDG_CONFIG_HOME/snug" $'ro a\eb' --remove; do
		# shellcheck disable=SC2086
		run snugc grant $words
		[[ $status == 6[45] ]] || fail "$words: $status $output"
		cmp ~/before "$(setup_file_name)"
	done
}

@test "paths that are gone can be removed one at a time" {
	mkdir ~/a ~/b
	snugc grant ro ~/a ro ~/b
	rmdir ~/a ~/b
	snugc grant --remove ro ~/a
	snugc grant --remove ro ~/b
	snug -- true
}

@test "grants at the same time all arrive" {
	local port pids=()

	for port in {2001..2012}; do
		background snugc grant port "$port"
		pids+=($!)
	done
	wait "${pids[@]}"
	assert_equal "$(grep -oE '\b20[01][0-9]\b[],]' "$(setup_file_name)" | wc -l)" 12
}

@test "a store of secrets gets a warning" {
	mkdir ~/.ssh ~/data
	run snugc grant ro ~/data
	refute_contains secrets
	run snugc grant ro ~/.ssh
	assert_contains 'may hold secrets'
}

@test "no sandbox can grant itself anything" {
	snugc grant rw ~/.config ro "$BUILD"
	cp "$(setup_file_name)" ~/before
	run snug -- "$BUILD/bin/snugc" grant @net
	assert_status 65
	assert_contains 'on the host'
	run snug -- "$BUILD/bin/snugc" init -y
	assert_contains 'on the host'
	snug -- touch ~/.config/other
	refute snug -- sh -c "echo >>$(setup_file_name)"
	cmp ~/before "$(setup_file_name)"
}

@test "a sandbox cannot make the first set-up, nor change one through a link" {
	mkdir -p ~/.config
	printf '[profile.wide]\nrw = ["~/.config"]\n' >~/wide.toml
	snugc allow ~/wide.toml
	snug -f ~/wide.toml -p wide -- touch ~/.config/other
	run snug -f ~/wide.toml -p wide -- mkdir -p "$XDG_CONFIG_HOME/snug/projects"
	[[ ! -e $XDG_CONFIG_HOME/snug/projects ]]

	snugc grant @git
	snug -- true
	mv "$(setup_file_name)" "$PROJECT"
	ln -s "$PROJECT"/*.toml "$XDG_CONFIG_HOME/snug/projects"
	snugc allow "$(setup_file_name)"
	snug -- sh -c 'echo "network = \"host\"" | tee -a ./*.toml'
	run snug -- true
	assert_status 65
	assert_contains 'snugc allow'
}

@test "the advised command means the same in every shell" {
	local shell name="it's \$(touch x) \`y\` \\' {home} !a é" command

	need zsh fish
	mkdir ~/"$name"
	LC_ALL=C.UTF-8 run snugc why ~/"$name"
	command=$(advised)
	[[ $command == 'snugc grant ro '* ]]
	for shell in sh bash zsh fish; do
		"$shell" -c "$command"
		snug -- ls ~/"$name"
		snugc grant --remove ro ~/"$name"
	done
	[[ ! -e x ]]
}

@test "advice names the target when the user stands elsewhere" {
	mkdir ~/bin
	printf '#!/bin/sh\necho ran\n' >~/bin/tool
	chmod +x ~/bin/tool
	PATH=$PATH:~/bin
	go_elsewhere
	run -127 snug "$PROJECT" -- tool
	assert_equal "$(advised)" 'snugc grant -C ~/src/project ro ~/bin/tool at /snug/bin/tool'
	sh -c "$(advised)"
	assert_equal "$(snug "$PROJECT" -- tool)" ran
}

@test "the commands from why, learn and the warning of another program work" {
	need strace
	mkdir -p sub ~/tools/bin
	echo data >~/data
	snugc grant @git
	cd sub
	run snugc learn -- cat ../../../data
	assert_equal "$(advised)" 'snugc grant ro ~/data'
	run snugc why --json COLOUR
	assert_schema why <<<"$output"
	assert_equal "$(jq -r .grant <<<"$output")" 'snugc grant env COLOUR'
	printf '#!/bin/sh\necho mine\n' >~/tools/bin/uname
	chmod +x ~/tools/bin/uname
	PATH=~/tools/bin:$PATH
	run snug -- uname
	sh -c "$(advised)"
	assert_equal "$(snug -- uname)" mine
}

@test "advice that needs a link has a command" {
	mkdir -p ~/store/tool/bin ~/links
	printf '#!/bin/sh\necho ran\n' >~/store/tool/bin/tool
	chmod +x ~/store/tool/bin/tool
	ln -s ~/store/tool/bin/tool ~/links/'a and b'
	run -127 snug -- ~/links/'a and b'
	[[ $(advised) == *" line 'symlink = "* ]] || fail "$output"
	sh -c "$(advised)"
	assert_equal "$(snug -- ~/links/'a and b')" ran
}

@test "advice on a tool's settings has a command that ends it" {
	need git
	git config --global commit.gpgsign true
	git config --global merge.ours.driver true
	snugc grant @git
	run snug -- true
	assert_equal "$(advised)" "snugc grant omit 'git:*sign*'
snugc grant carry git:merge.ours.driver"
	sh -ec "$(advised)"
	run snug -- git config merge.ours.driver
	assert_output true
}

@test "advice on an agent's server and files has commands that end it" {
	mkdir -p ~/.claude/skills ~/my\ skill
	ln -s ~/my\ skill ~/.claude/skills/mine
	printf '#!/bin/sh\n' >claude
	chmod +x claude
	export ANTHROPIC_BASE_URL=https://llm.test ANTHROPIC_AUTH_TOKEN=token
	snugc grant @claude host a.test
	run snug -- true
	assert_status 125
	[[ $(advised) == *"@claude host llm.test line 'secrets.ANTHROPIC_AUTH_TOKEN = "* ]] || fail "$output"
	sh -ec "$(advised)"
	run snug -- true
	sh -ec "$(advised)"
	run snug -- sh -c 'ls ~/.claude/skills/mine/ && echo $ANTHROPIC_AUTH_TOKEN'
	assert_output snug-secret-ANTHROPIC_AUTH_TOKEN-placeholder
}

@test "a refused host is advised" {
	need curl
	snugc grant host a.test
	run snug -- curl -sS http://b.test/
	assert_equal "$(advised)" 'snugc grant host b.test'
}

@test "bash and fish complete the words of grant" {
	need fish
	export SNUGGLY_THING=1
	mkdir notes
	for case in 'pub publish' '@nod @node' 'env SNUGGLY SNUGGLY_THING' 'ro not notes'; do
		line="snugc grant ${case% *}"
		assert_equal "$(COMP_LINE=$line COMP_POINT=${#line} bash -c \
			'source "$0"; _snug snugc "$1"; echo "${COMPREPLY[@]}"' \
			"$ROOT/docs/completions/snug.bash" "${line##* }")" "${case##* }"
		assert_equal "$(fish --no-config -c "source '$ROOT/docs/completions/snug.fish'; complete -C '$line'" |
			cut -f1 | tr -d /)" "${case##* }"
	done
}
