#!/usr/bin/env bats
load ../lib/common

setup_file() {
	cc -D_GNU_SOURCE -o "$BATS_FILE_TMPDIR/calls" "$ROOT/tests/e2e/lib/calls.c"
}

setup() {
	common_setup
	cp "$BATS_FILE_TMPDIR/calls" .
}

# denied ERRNO CALL...: the filter gives ERRNO, which the host does not.
denied() {
	local call

	for call in "${@:2}"; do
		[[ $(./calls "$call") != "$1" ]] || skip "this host refuses $call itself"
		assert_equal "$call $(snug ${SELECT:+-p "$SELECT"} -- ./calls "$call")" "$call $1"
	done
}

as_on_host() {
	local call

	for call; do
		assert_equal "$call $(snug ${SELECT:+-p "$SELECT"} -- ./calls "$call")" \
			"$call $(./calls "$call")"
	done
}

@test "keyrings are denied" { denied EPERM add_key keyctl request_key; }

@test "the engine is told that the kernel has no keyrings, and is denied the rest as usual" {
	snugc -p @podman-build >plan.json
	run jq -r '.engine.syscalls[] | select(.deny | index("keyctl") or index("bpf")).errno' plan.json
	assert_output $'ENOSYS\nEPERM'
}
@test "bpf and userfaultfd are denied" { denied EPERM bpf userfaultfd; }
@test "mounting is denied, by name and by number" { denied EPERM mount open_tree open_tree_attr; }
@test "clone3 is absent" { denied ENOSYS clone3; }

@test "namespaces are denied without @nesting" {
	SELECT=@nesting as_on_host unshare_files setns chroot
	denied EPERM unshare_user unshare_files clone_user setns chroot
}

@test "the kernel's log and quotas are denied" {
	denied EPERM quotactl quotactl_fd
	# Many hosts refuse syslog themselves, so only the filter's rule can be seen.
	snugc | jq -e 'any(.syscalls[]; (.deny | index("syslog")) and (has("arg") | not))'
}

@test "NUMA placement is absent unless it is allowed" {
	profile numa 'syscalls.allow = ["numa"]'
	SELECT=numa as_on_host mbind get_mempolicy move_pages
	denied ENOSYS mbind get_mempolicy move_pages
}

@test "@strict denies the rare calls, and those that are too new to be known" {
	local rare=(personality kcmp process_madvise fanotify_init)

	as_on_host "${rare[@]}" file_getattr
	SELECT=@strict denied EPERM "${rare[@]}"
	assert_equal "$(snug -p @strict -- ./calls file_getattr)" ENOSYS
}

@test "typing into a terminal is denied, whatever the high bits" {
	as_on_host tiocgwinsz
	denied EPERM tiocsti tiocsti_high tioclinux
}

@test "exotic socket families are denied" {
	as_on_host unix inet netlink
	denied EAFNOSUPPORT vsock vsock_high ax25
}

@test "the 32-bit ABI is filtered too" {
	[[ $(uname -m) == x86_64 ]] || skip "needs x86-64"
	denied EPERM keyctl_i386
	denied EAFNOSUPPORT socketcall_i386
}

@test "perf is denied without @perf" {
	SELECT=@perf as_on_host perf_event_open
	denied EPERM perf_event_open
}

@test "io_uring is denied unless it is allowed, which lifts the rule on families" {
	profile ring 'syscalls.allow = ["io_uring"]'
	SELECT=ring as_on_host io_uring_enter vsock
	denied EPERM io_uring_enter
}

@test "@strict takes ptrace away, and wins over what is allowed" {
	as_on_host ptrace
	SELECT=@strict denied EPERM ptrace
	SELECT=@strict,@perf,@nesting denied EPERM perf_event_open unshare_user
}

@test "a call is denied by its name, also one that a group or a rule covers" {
	profile named 'syscalls.deny = ["uname", "mount", "socket", "clone3", "bpf"]'
	as_on_host uname
	SELECT=named denied EPERM uname unix
	SELECT=named,@nesting denied EPERM mount bpf
	SELECT=named,@nesting as_on_host unshare_user
}

@test "bubblewrap runs inside only with @nesting" {
	need bwrap
	local inner=(bwrap --unshare-all --ro-bind / / --proc /proc --dev /dev echo nested)

	run snug -p @nesting -- "${inner[@]}"
	assert_output nested
	run snug -- "${inner[@]}"
	assert_failure
}

@test "an inner bubblewrap can mount on a hidden file" {
	need bwrap
	echo word >secret && echo other >shown
	profile cover 'hide = ["{target}/secret"]' 'include = ["@nesting", "@target-ro"]'
	run snug -p cover -- bwrap --ro-bind / / --ro-bind "$PROJECT/shown" "$PROJECT/secret" cat secret
	assert_output other
	assert_equal "$(snug -p cover -- ls -A / | grep -c cover)" 0
}

@test "with @nesting, an inner namespace cannot undo a restriction" {
	mkdir secret && echo word >secret/a
	profile cover 'hide = ["{target}/secret"]' 'include = ["@nesting", "@target-ro"]'
	run snug -p cover -- unshare -Urm sh -c \
		'mount -t tmpfs none /tmp && echo mounted; umount secret; mount -o remount,rw .; cat secret/a; touch b'
	assert_contains mounted
	refute_contains word
	[[ ! -e b ]]
}
