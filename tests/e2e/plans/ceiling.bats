#!/usr/bin/env bats
# snugc check --within
# shellcheck disable=SC2016
load ../lib/common

example_ceiling() {
	profile ceiling </dev/null
	cp "$ROOT/examples/ceiling/ceiling.toml" "$XDG_CONFIG_HOME/snug/profiles.d"
	snugc --portable -p ceiling -o "$TEST_DIR/ceiling.json" 2>/dev/null
}

ceiling() {
	profile ceiling "$@"
	snugc --portable -p ceiling -o "$TEST_DIR/ceiling.json" 2>/dev/null
}

judge() {
	run snugc check --within "$TEST_DIR/ceiling.json" "$@" "$TEST_DIR/plan.json"
}

# plan LINES [SNUGC-ARGUMENT]...
plan() {
	profile mine "$1"
	snugc -p mine "${@:2}" -o "$TEST_DIR/plan.json" 2>/dev/null
}

within() {
	plan "$@"
	judge
	assert_success
	assert_output ''
}

# beyond TEXT LINES [SNUGC-ARGUMENT]...
beyond() {
	plan "${@:2}"
	judge
	assert_status 1
	assert_contains "$1"
}

# edited FILTER: the last plan, which is within the ceiling, is not after this change.
edited() {
	snugc check --within "$TEST_DIR/ceiling.json" "$TEST_DIR/plan.json"
	jq "$1" "$TEST_DIR/plan.json" >edited.json
	run snugc check --within "$TEST_DIR/ceiling.json" edited.json
	[[ $status == 1 ]] || fail_run "this should be beyond the ceiling: $1"
}

program() {
	mkdir -p "${1%/*}"
	printf '#!/bin/sh\n' >"$1"
	chmod +x "$1"
}

@test "the example admits daily work, pinned or portable" {
	local selection

	example_ceiling
	for selection in @sys @shell,@keep-caches,@node,@git @c,@go,@java,@python,@rust,@keep-caches @claude \
		@claude-net,@codex-net @codex,@net @github,@limits @target-review,@git @target-ro @target-scratch \
		@strict,@safe-commands,@guard; do
		within '' -p "$selection"
		within '' -p "$selection" --portable
	done
	within $'limits = { timeout = "1h", grace = "20s", memory = "4GiB", cpus = 1.5 }\nallow_hosts = ["a.test"]\nask_hosts = true' \
		--expires 2999-01-01 -- make
	within $'hide = ["{target}/**/.env"]\nenviron.merge.PYTHONPATH = ["{target}/src"]\nro = ["/usr/share"]'
	within $'identity.git = { name = "A", email = "a@a.test" }\ncommands = { deny = ["rm"], allow = ["rm a"] }'
}

@test "the example forbids the host's network and the user's keys, and names each line's profile" {
	example_ceiling
	mkdir ~/.ssh && touch ~/.ssh/id.pub
	beyond 'host (was egress)' '' -p @net-host
	assert_contains @net-host
	beyond 'may hold secrets' 'ro = ["~/.ssh"]'
	grep -Eq '^\+ ro +~/.ssh +mine' <<<"$output"
	judge --json
	assert_status 1
	assert_schema within <<<"$output"
	assert_equal "$(jq -c '[.within, .changes[].after.subject]' <<<"$output")" '[false,"~/.ssh"]'

	beyond .ssh/id.pub 'ro = ["~/.ssh/id.pub:~/.gdbinit"]'
	beyond 'ssh key' 'identity.ssh.key = "~/.ssh/id.pub"'
	beyond GH_TOKEN $'include = ["@github"]\nidentity.gh = {}'
	beyond AWS_SECRET_ACCESS_KEY 'environ.inherit.AWS_SECRET_ACCESS_KEY = true'
	beyond 5432 'host_ports = [5432]'
	beyond 127.0.0.1:5432 'allow_hosts = ["127.0.0.1:5432"]'
	beyond x11 '' -p @x11
	beyond unshare '' -p @nesting
	beyond grace 'limits.grace = "1h"'
}

@test "a secret is within a ceiling only with the same source, and no other host" {
	local net=$'include = ["@net"]\n' same='from_env = "A", hosts = ["a.test"]'

	ceiling "$net"'secrets.A = { from_env = "A", hosts = ["a.test", "b.test"] }'
	within "${net}secrets.A = { $same }"
	edited '(.services[].config.secrets // empty) += [{name: "A", from_command: ["id"], hosts: []}]'
	beyond 'A to c.test' "$net"'secrets.A = { from_env = "A", hosts = ["c.test"] }'
	beyond 'the output of' "$net"'secrets.A = { from_command = ["id"], hosts = ["a.test"] }'
	beyond .netrc "$net"'secrets.A = { from_file = "~/.netrc", hosts = ["a.test"] }'
	beyond 'secret' "${net}secrets.B = { $same }"
}

@test "an agent's token may be masked where it may be read, and not the other way round" {
	local secret='(.services[].config.secrets // empty)[] | select(.name == "CLAUDE_LOGIN")'

	example_ceiling
	within '' -p @claude-net
	edited "($secret).json_key = \"claudeAiOauth.refreshToken\""
	edited "($secret).from_command = [\"id\"]"
	edited '(.services[].config | select(.login_file)).login_file = "{home}/other.json"'
	ceiling 'include = ["@claude-net"]'
	within '' -p @claude-net
	beyond 'agent login' '' -p @claude
}

@test "a plan must have each restriction of the ceiling, where it has anything to restrict" {
	local all=$'limits.timeout = "1h"\nhide = ["{target}/.env", "{target}/**/*.pem"]\ndeny_hosts = ["x.a.test"]\nallow_hosts = ["*.a.test"]'

	ceiling "$all" 'include = ["@guard", "@strict"]'
	within "${all/1h/5m}" -p @guard,@strict
	within "$all" -p @guard,@strict,@target-review
	beyond timeout "${all/1h/2h}" -p @guard,@strict
	beyond ptrace "$all" -p @guard
	beyond .git/hooks "$all" -p @strict
	beyond x.a.test 'allow_hosts = ["*.a.test"]' -p @guard,@strict
	grep -Eq '^- hide +\{target\}/.env +ceiling' <<<"$output"
	grep -Eq '^- limit +timeout +1 hour +ceiling' <<<"$output"
	assert_contains '*.pem'

	mkdir -p ~/data/{public,private}
	ceiling 'ro = ["~/data"]' 'hide = ["~/data/private", "~/.ssh/id"]'
	within ''
	within 'ro = ["~/data/public"]'
	beyond data/private 'ro = ["~/data"]'
	beyond data/private 'ro = ["~/data/private"]'
	beyond /elsewhere $'ro = ["~/data:/elsewhere"]'
	beyond 'now writable' 'rw = ["~/data/public"]'

	ceiling 'limits.memory = "4GiB"'
	within 'limits = { memory = "1GiB", cpus = 2 }'
	edited '(.services[] | select(.when == "first")).when = "not-found"'
	beyond memory 'limits.memory = "8GiB"'
	beyond memory 'limits.cpus = 2'

	ceiling 'include = ["@target-review"]'
	within '' -p @target-review
	within '' -p @target-scratch
	beyond 'now writable' ''
}

@test "a pinned plan may hold its own worktree's git directory, and no other" {
	need git
	git init -q . && git -c user.name=t -c user.email=t@a.test commit -q --allow-empty -m first
	git worktree add -q ../linked && git init -q ../other
	cd ../linked
	ceiling 'include = ["@git"]'
	within '' -p @git
	grep -q '"{home}/src/project/.git", "kind": "rw"' "$TEST_DIR/plan.json"
	edited '.mounts[].at |= sub("project/.git"; "other/.git")'
	within '' -p @git,@target-review
	within ''
	beyond other/.git 'rw = ["~/src/other/.git"]' -p @git

	ceiling 'include = ["@git", "@guard"]'
	within '' -p @git,@guard
	edited 'del(.mounts[] | select(.at == "{home}/src/project/.git/hooks"))'
	ceiling 'include = []'
	beyond project/.git '' -p @git
}

@test "a pinned plan may hold an agent's program, linked dotfiles and a terminal's description" {
	example_ceiling
	program ~/odd/place/claude
	mkdir -p ~/dotfiles/skill ~/.claude/skills ~/.oh-my-zsh/lib ~/.terminfo/o ~/disk/cargo/registry ~/.ssh
	touch ~/dotfiles/bashrc ~/.terminfo/o/odd ~/.ssh/id
	ln -s dotfiles/bashrc ~/.bashrc
	ln -s ~/dotfiles/skill ~/.claude/skills/mine
	ln -s disk/cargo ~/.cargo
	export PATH=~/odd/place:$PATH TERM=odd
	within '' -p @claude,@shell,@rust,@keep-caches
	run cat "$TEST_DIR/plan.json"
	assert_contains odd/place/claude dotfiles/{bashrc,skill} .oh-my-zsh/lib o/odd disk/cargo/registry
	edited '.mounts += [{at: "{home}/dotfiles", kind: "ro", from: ["@shell"]}]'
	edited '(.mounts[] | select(.at == "{home}/odd/place/claude")).kind = "rw"'
	within '' -p @rust --portable

	INPUTRC=~/dotfiles/bashrc within '' -p @shell
	INPUTRC=~/.ssh/id beyond .ssh/id '' -p @shell
	ceiling 'include = ["@git"]'
	beyond odd/place/claude '' -p @claude
}

@test "the host's part does not bring back what was taken out of a ceiling" {
	mkdir -p ~/.cargo/bin
	ceiling 'include = ["@rust"]'
	within '' -p @rust
	jq 'del(.mounts[] | select(.at == "{home}/.cargo/bin"))' "$TEST_DIR/ceiling.json" >less.json
	run snugc check --within less.json "$TEST_DIR/plan.json"
	assert_status 1
	assert_contains .cargo/bin
}

@test "a target is not within a ceiling if it shows a store of secrets, or what the ceiling hides" {
	ceiling 'hide = ["~/private"]'
	mkdir -p ~/.ssh/keys ~/.config ~/private/app
	within '' --portable
	judge -C .
	assert_success
	for target in ~/.ssh ~/.ssh/keys ~/.config; do
		judge -C "$target"
		assert_status 1
		assert_contains 'may hold secrets'
	done
	judge -C ~/private/app
	assert_status 1
	beyond 'may hold secrets' '' ~/.ssh
}

@test "no edit by hand passes for a restriction, or for nothing" {
	local all=$'limits.timeout = "1h"\nhide = ["~/src/**/.env"]\nwatch = ["{target}/a"]\ncache = ["~/c"]'
	local hosts=$'allow_hosts = ["*.a.test"]\ndeny_hosts = ["x.a.test"]' change

	all+=$'\noverlay = ["~/o"]\nkeep = ["~/o"]'
	mkdir ~/o
	ceiling "$all" "$hosts"
	plan "$all"$'\n'"$hosts"
	for change in '(.services[] | select(.helper == "match")).when = "not-found"' \
		'(.services[] | select(.helper == "watch")) += {name: "w", when: "not-found"}' \
		'(.services[].config.patterns // empty)[].at = "~/src/**/.env"' \
		'.limits = [{name: "timeout", value: 99999, from: ["x"]}] + .limits' \
		'.services += [{helper: "gateway", name: "g", config: {allow: [{host: "x.a.test"}]}, from: ["x"]}]' \
		'(.services[] | select(.helper == "gateway")).config.novel = 1' \
		'(.services[] | select(.helper == "gateway")).config.ask = {}' \
		'.services += [{helper: "sweep", from: ["snug"]}]' \
		'(.mounts[] | select(.kind == "cache")).store = "{home}/.ssh"' \
		'.mounts = [.mounts[] | select(.kind == "overlay") | .store = "{home}/.ssh"] + .mounts' \
		'(.mounts[] | select(.kind == "rw")) += {kind: "staged", store: "{home}/.ssh"}' \
		'.mounts += [{at: "/x", source: "/proc/self/root", kind: "ro", from: ["x"]}]' \
		'.environ += [{name: "*", value: "", service: "gateway", from: ["x"]}]' \
		'del(.mounts[] | select(.at == "/proc/sys" or .at == "/proc/kcore"))' '.private -= ["{state}"]'; do
		edited "$change"
	done

	jq '.environ += [{name: "PG*", inherit: true, from: ["a"]}, {name: "PGPASSWORD", value: "none", from: ["a"]}]' \
		"$TEST_DIR/plan.json" >"$TEST_DIR/ceiling.json"
	jq '.environ[-1].value = "other"' "$TEST_DIR/ceiling.json" >"$TEST_DIR/plan.json"
	edited '.environ |= reverse'
}

@test "a ceiling with containers admits a pinned plan with them" {
	ceiling 'include = ["@podman-build"]'
	within '' -p @podman-socket
	within ''
	ceiling 'include = ["@podman-socket"]'
	beyond build '' -p @podman-build
}

@test "a plan of an older snugc is beyond today's ceiling, for the protections that it lacks" {
	ceiling 'include = []'
	cp "$ROOT/tests/fixtures/format-1/portable.json" "$TEST_DIR/plan.json"
	judge
	assert_status 1
	assert_contains syslog
}

@test "a damaged ceiling, or a selection beside one, is an error and no answer" {
	plan ''
	head -c 500 "$TEST_DIR/plan.json" >"$TEST_DIR/ceiling.json"
	judge
	assert_status 65
	judge -p @net
	assert_status 64
}
