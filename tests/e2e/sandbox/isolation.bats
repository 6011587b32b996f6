#!/usr/bin/env bats
# What every sandbox is.
# shellcheck disable=SC2016
load ../lib/common

@test "a plan is compiled, and runs a real build" {
	printf 'int main(void) { return 0; }\n' >a.c
	printf 'test: a\n\t@./a && echo passed\n' >Makefile
	snugc . >plan.json
	run --separate-stderr snugx plan.json -- make -s test
	assert_output passed
	assert_equal "$stderr" ""
	rm a
	run snug . -- make -s test
	assert_output passed
	[[ -x a ]]
}

@test "a pinned plan runs from any directory, and from stdin" {
	snugc -o plan.json
	go_elsewhere
	assert_equal "$(snugx "$PROJECT/plan.json" -- pwd)" "$PROJECT"
	assert_equal "$(snugx - -- pwd <"$PROJECT/plan.json")" "$PROJECT"
}

@test "the home is empty, and a grant shows only what it names" {
	mkdir "$HOME/.ssh" "$HOME/notes" && echo key >"$HOME/.ssh/id" && echo hi >"$HOME/notes/a"
	profile notes 'ro = ["~/notes"]'
	assert_equal "$(snug -p notes -- cat "$HOME/notes/a")" hi
	assert_equal "$(snug -p notes -- ls -A "$HOME" | xargs)" "notes src"
	assert_equal "$(snug -- ls -A "$HOME")" src
	snug -- touch "$HOME/made" /tmp/made /var/tmp/made /dev/shm/made
	[[ ! -e $HOME/made ]]
	refute snug -- test -e /tmp/made
}

@test "each namespace is new" {
	local kind

	for kind in user mnt pid ipc uts cgroup net; do
		run snug -- readlink "/proc/self/ns/$kind"
		assert_contains "$kind:["
		refute_contains "$(readlink "/proc/self/ns/$kind")"
	done
	assert_equal "$(snug -- sh -c 'tail -n +3 /proc/net/dev | cut -d: -f1' | xargs)" lo
}

@test "the command is the caller, with no capabilities and no way to gain any" {
	assert_equal "$(snug -- id -u):$(snug -- id -g)" "$(id -u):$(id -g)"
	run snug -- grep -E '^(Cap|NoNewPrivs)' /proc/self/status
	assert_equal "$(grep -c '^Cap.*0000000000000000$' <<<"$output")" 5
	assert_contains $'NoNewPrivs:\t1'
}

@test "the root and the system are read-only" {
	snug -- touch /tmp/x
	for path in /x /etc/x /dev/x /snug/bin/x /usr/x /etc/passwd; do
		run snug -- touch "$path"
		assert_contains "Read-only file system"
	done
}

@test "the kernel's files in /proc are covered" {
	[[ -n $(head -c 1 /proc/interrupts) && -n $(head -c 1 /proc/kallsyms) ]]
	run snug -- cat /proc/interrupts /proc/kallsyms /proc/keys /proc/timer_list
	assert_success
	assert_output ""
}

@test "the environment is the plan's" {
	run env -i HOME="$HOME" PATH="$PATH" TERM=t LC_TIME=C TOKEN=x SHELL=/bin/sh snug -- env
	assert_equal "$(cut -d= -f1 <<<"$output" | sort | xargs)" \
		"FAKEROOTDONTTRYCHOWN HOME LC_TIME LOGNAME PATH PIP_RETRIES PS1 SHELL SNUG SNUG_PROFILES SNUG_TARGET TERM USER npm_config_fetch_retries"
	assert_contains "SNUG_TARGET=$PROJECT" "PATH=/snug/bin:" "USER=$USER"
}

@test "a variable of the host is in no process's environ" {
	profile pass 'environ.inherit.TOKEN = true'
	export TOKEN=sesame
	run snug -p pass -- sh -c 'cat /proc/*/environ | tr "\0" " "'
	assert_contains sesame
	run snug -- sh -c 'cat /proc/*/environ /proc/1/cmdline | tr "\0" " "'
	refute_contains sesame
}

@test "a target may have any name, and lie in the home or in /tmp" {
	local scratch name

	scratch=$(mktemp -d /tmp/snug.XXXXXX)
	for name in "$PROJECT/"{a:b,'{home}','a b','é"\{{'} "$HOME/direct" "$scratch"; do
		mkdir -p "$name"
		assert_equal "$(snug "$name/" -- sh -c 'touch made; printf %s "$SNUG_TARGET"')" "$name"
		rm "$name/made"
	done
	rmdir "$scratch"
}

@test "the home, /tmp and system directories are no target" {
	local name

	for name in "$HOME" "${HOME%/*}" / /tmp /usr /etc/ssl; do
		run snug "$name" -- echo ran
		assert_status 65
		assert_contains "$name cannot be the target" "a project's own directory"
	done
}

@test "arguments arrive as they are" {
	local words=('a!b' '' $'a\nb' $'\xff' '$HOME' '{home}' -- -p)

	cmp <(snug -- printf '%s\0' "${words[@]}") <(printf '%s\0' "${words[@]}")
}

@test "the default command is the user's shell, or sh if that is not inside" {
	assert_equal "$(SHELL=/bin/bash snug <<<'echo $0')" /bin/bash
	assert_equal "$(SHELL=$HOME/bin/shell snug <<<'echo $0 $SHELL')" "/bin/sh /bin/sh"
}

@test "the exit status is the command's" {
	touch plain
	run snug -- sh -c 'exit 9'
	assert_status 9
	run snug -- sh -c 'kill -SEGV $$'
	assert_status 139
	run snug -- ./plain
	assert_status 126
	run -127 snug -- no-such-command
	assert_contains "not found"
}

@test "/dev/stdout works into a pipe, and into a file outside the grants" {
	assert_equal "$(snug -- sh -c 'echo x >/dev/stdout')" x
	snug -- sh -c 'echo y >/dev/stdout' >"$HOME/out"
	assert_equal "$(cat "$HOME/out")" y
}

@test "a file on stdin cannot be changed" {
	printf 'one\ntwo\n' >"$HOME/in"
	cp "$HOME/in" "$HOME/control"
	sh -c 'echo x >/proc/self/fd/0' <"$HOME/control"
	assert_equal "$(cat "$HOME/control")" x
	run snug -- sh -c 'read -r a; echo "$a"; chmod 0 /proc/self/fd/0; echo x >/proc/self/fd/0' <"$HOME/in"
	assert_contains one "Read-only"
	assert_equal "$({ snug -- sh -c 'read -r a' && cat; } <"$HOME/in")" two
}

@test "a directory is refused as a descriptor" {
	run snug -- true <"$HOME"
	assert_status 125
	assert_contains "descriptor 0 is a directory"
}

@test "a descriptor goes in only if it is kept" {
	echo word >"$HOME/in"
	snugc -o plan.json
	assert_equal "$(snugx --keep-fd 9 plan.json -- sh -c 'cat <&9' 9<"$HOME/in")" word
	assert_equal "$(snugx plan.json -- ls /proc/self/fd 9<"$HOME/in" | xargs)" "0 1 2 3"
	refute snugx plan.json -- cat /dev/fd/9 9<"$HOME/in"
	assert_equal "$(snug -- cat <(echo x))" x
}

@test "the caller's umask holds inside" {
	assert_equal "$(umask 027 && snug -- sh -c umask)" 0027
}

@test "nothing is left in the project" {
	snug -- true
	assert_equal "$(ls -A)" ""
}

@test "everyday tools work with the defaults alone" {
	need gdb strace man ssh python3
	printf '#include <stdlib.h>\nint main(void) { free(malloc(1)); return 0; }\n' >a.c
	snug -- sh -ec 'gcc -fsanitize=address a.c && ./a.out && gcc -g a.c'
	run snug -- gdb -batch -ex run ./a.out
	assert_contains "exited normally"
	snug -- strace -o /dev/null true
	assert_equal "$(snug -- whoami) $(snug -- hostname -f)" "$USER snug"
	snug -- ssh -G example.org | grep -qx "user $USER"
	assert_equal "$(snug -- python3 -c 'import multiprocessing as m; print(m.Pool(2).map(abs, [-1]))')" "[1]"
	snug -- man -l - <"$ROOT/docs/man/snugx.1" | grep -q SYNOPSIS
}

@test "capabilities are dropped with a libcap that calls the end of their list EPERM" {
	cc -shared -fPIC -o "$TEST_DIR/old.so" -x c - <<-'EOF'
		#include <errno.h>
		#include <sys/prctl.h>

		int cap_get_bound(int value)
		{
			int held = prctl(PR_CAPBSET_READ, (unsigned long)value);

			errno = EPERM;
			return held;
		}
	EOF
	LD_PRELOAD=$TEST_DIR/old.so run snug -- grep CapBnd /proc/self/status
	assert_output $'CapBnd:\t0000000000000000'
}

@test "a helper goes without Landlock only where the kernel has none" {
	need strace
	profile watchful 'watch = ["{target}/a"]'
	snugc -p watchful -o plan.json
	for outcome in ENOSYS:0 EOPNOTSUPP:0 EMFILE:125; do
		run strace -f -o /dev/null -e trace=landlock_create_ruleset \
			-e "inject=landlock_create_ruleset:error=${outcome%:*}" snugx plan.json -- true
		assert_status "${outcome#*:}"
	done
}
