#!/usr/bin/env bats
# Before Linux 6.6 a tmpfs refuses user attributes. On a newer kernel, strace makes it refuse.
# shellcheck disable=SC2016
load ../lib/common

setup() {
	common_setup
	need strace
	SCRATCH=$XDG_DATA_HOME/snug/scratch
	echo host >file
}

on_old_kernel() {
	strace -fqq -o /dev/null --seccomp-bpf -e trace=fsetxattr -e inject=fsetxattr:error=EOPNOTSUPP "$@"
}

layers() {
	find "$SCRATCH" -mindepth 1 -maxdepth 1 | wc -l
}

has_layers() {
	[[ $(layers) == "$1" ]]
}

from_fifo() {
	on_old_kernel "$@" 0<>"$HOME/fifo"
}

# Starts a run that has written to its copy, and that ends when $HOME/fifo is written.
hold_run() {
	mkfifo "$HOME/fifo"
	background from_fifo snugx --status-fd 5 "$1" -- sh -c 'echo private >file; echo up; read -r _; cat file' \
		>"$HOME/said" 5>"$HOME/status"
	HELD=$!
	wait_until grep -q up "$HOME/said"
}

@test "a throw-away copy on disk has the host's content, says nothing, and is gone at exit" {
	run on_old_kernel snug -p @target-scratch -- sh -c 'cat file; echo inside >file; cat file
		mkdir -p locked/in && chmod 0 locked/in locked
		python3 -c "import os
for _ in range(3000): os.mkdir(\"deep\"); os.chdir(\"deep\")"'
	assert_success
	assert_output $'host\ninside'
	assert_equal "$(cat file) $(layers)" "host 0"
}

@test "another run neither sees a copy on disk nor sweeps it away" {
	profile wide 'ro = ["~/.local"]'
	snugc -p @target-scratch -o "$HOME/plan.json"
	hold_run "$HOME/plan.json"
	grep -rq private "$SCRATCH"
	assert_equal "$(snug -p wide -- sh -c 'ls -A ~/.local/share; grep -rs private ~/.local')" snug
	has_layers 1
	echo >"$HOME/fifo"
	wait "$HELD"
	assert_equal "$(tail -n 1 "$HOME/said") $(layers)" "private 0"
}

@test "after a SIGKILL, the next run of any plan removes the copy" {
	local init

	snugc -p @target-scratch -o "$HOME/plan.json"
	hold_run "$HOME/plan.json"
	init=$(jq .pid "$HOME/status")
	kill -KILL "$(awk '/^PPid/ { print $2 }' "/proc/$init/status")"
	wait "$HELD" || true
	has_layers 1
	snug -- true
	has_layers 0
}

@test "with no disk for it, a copy is refused, and an optional one is empty and says so" {
	mkdir -p "$HOME/cache" "${SCRATCH%/*}" && touch "$HOME/cache/entry"
	profile cached 'overlay = ["~/cache"]' 'optional = ["~/cache"]'
	assert_equal "$(on_old_kernel snug -p cached -- ls "$HOME/cache" 2>&1)" entry
	rmdir "$SCRATCH" && touch "$SCRATCH"
	run on_old_kernel snug -p @target-scratch -- true
	assert_status 125
	assert_contains XDG_DATA_HOME
	run on_old_kernel snug -p cached -- ls "$HOME/cache"
	assert_success
	assert_contains XDG_DATA_HOME
	refute_contains entry
}

@test "--explain says that the copy touches the disk, where the kernel is old" {
	run setarch --uname-2.6 snugc --explain -p @target-scratch
	assert_contains "older than 6.6"
	run setarch --uname-2.6 snugc --explain
	refute_contains "older than 6.6"
}
