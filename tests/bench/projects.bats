#!/usr/bin/env bats
load bench

@test "a project that was set up" {
	local plain=$HOME/src/plain

	mkdir -p "$plain" packages/a
	snugc init -y -p @c >/dev/null
	compare 'snug, in a project that was set up' 1.10 200 \
		env -C "$PROJECT/packages/a" snug -- /bin/true ::: \
		env -C "$plain" XDG_CONFIG_HOME="$HOME/.config-plain" snug -p @c -- /bin/true
}
