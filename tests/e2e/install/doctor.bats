#!/usr/bin/env bats
# Each broken host is made in namespaces, or under a filter, that end with the test.
load ../lib/common

filtered() {
	need python3
	python3 "$ROOT/tests/e2e/lib/filtered.py" "$@"
}

# on_host_with SCRIPT COMMAND...: the script has every capability, and the command has none.
on_host_with() {
	unshare --map-current-user --mount --keep-caps sh -ec "$1"'
		exec setpriv --inh-caps=-all --ambient-caps=-all "$@"' - "${@:2}"
}

# finding CHECK: that check of the last run, on one line, in $output.
finding() {
	report=${report:-$output}
	output=$(jq -r --arg name "$1" \
		'.checks[] | select(.name == $name) | "\(.status): \(.detail); \(.cure)"' <<<"$report")
}

# diagnose CHECK WRAPPER...: there, snugx refuses and points to the doctor, which blames CHECK.
diagnose() {
	run "${@:2}" snug . -- touch started
	assert_status 125
	assert_contains 'snugc doctor'
	[[ ! -e started ]]
	run --separate-stderr "${@:2}" snugc doctor --json
	assert_status 1
	report=$output
	assert_equal "$(jq -r 'first(.checks[] | select(.status == "failed")).name' <<<"$report")" "$1"
	finding "$1"
}

@test "doctor passes a working host, and leaves nothing behind" {
	mkdir "$TEST_DIR/tmp"
	TMPDIR=$TEST_DIR/tmp run snugc doctor
	assert_success
	assert_contains 'The default sandbox runs here.'
	refute_contains FAILED untried $'\e'
	assert_equal "$(find "$TEST_DIR/tmp" "$PROJECT" -mindepth 1)" ''

	run --separate-stderr snugc doctor --json
	assert_schema doctor <<<"$output"
	assert_equal "$(jq -c '[.runs, ([.checks[:6][].status] | unique)]' <<<"$output")" '[true,["ok"]]'
}

@test "doctor: user namespaces are switched off" {
	diagnose namespaces on_host_with 'echo 0 >/proc/sys/user/max_user_namespaces'
	assert_contains 'user namespaces are switched off' 'sysctl -w user.max_user_namespaces='
	assert_schema doctor <<<"$report"
	finding pasta
	assert_contains untried
}

@test "doctor: another kind of namespace is switched off" {
	diagnose namespaces on_host_with 'echo 0 >/proc/sys/user/max_net_namespaces'
	assert_contains 'sysctl -w user.max_net_namespaces='
}

@test "doctor: Debian's switch is off" {
	diagnose namespaces on_host_with \
		'mount -t tmpfs none /proc/sys/kernel; echo 0 >/proc/sys/kernel/unprivileged_userns_clone' \
		python3 "$ROOT/tests/e2e/lib/filtered.py" EPERM clone,unshare
	assert_contains 'sysctl -w kernel.unprivileged_userns_clone=1'
}

# Ubuntu lets the namespace be made, and then denies what needs a capability in it.
@test "doctor: AppArmor restricts user namespaces" {
	need strace
	diagnose namespaces on_host_with \
		'mount -t tmpfs none /proc/sys/kernel
		echo 1 >/proc/sys/kernel/apparmor_restrict_unprivileged_userns' \
		strace -f -o /dev/null -e trace=mount -e inject=mount:error=EACCES
	assert_contains 'AppArmor restricts' "sudo $BUILD/bin/snugc fix -w"
}

@test "doctor: a container's seccomp filter forbids namespaces, or mounting" {
	diagnose namespaces filtered EPERM clone,unshare
	assert_contains "a container's seccomp filter" seccomp=unconfined
	diagnose namespaces filtered EPERM mount,fsopen
	assert_contains "a container's seccomp filter" 'cannot use mount'
}

@test "doctor: a missing call is an old kernel's or a filter's" {
	diagnose kernel filtered ENOSYS mount_setattr setarch --uname-2.6
	assert_contains 'the kernel is too old: it lacks mount_setattr' 'Linux 5.14'
	diagnose kernel filtered ENOSYS mount_setattr
	assert_contains 'seccomp filter hides mount_setattr'
}

@test "doctor: no seccomp filter can be loaded" {
	run --separate-stderr filtered EINVAL seccomp,prctl snugc doctor --json
	assert_status 1
	finding seccomp
	assert_contains failed CONFIG_SECCOMP_FILTER
}

@test "doctor: /proc is masked, and @host-proc is the cure" {
	local mask='mount --bind /dev/null /proc/uptime'

	diagnose proc on_host_with "$mask"
	assert_contains masked '-p @host-proc' unmask=ALL

	run on_host_with "$mask" snug -p @host-proc . -- sh -c 'echo ran; echo x >/proc/self/comm'
	assert_contains ran 'Read-only file system'
	mkdir -p "$XDG_CONFIG_HOME/snug"
	echo 'defaults = ["@sys", "@home", "@target-rw", "@host-proc"]' >"$XDG_CONFIG_HOME/snug/config.toml"
	run on_host_with "$mask" snugc doctor
	assert_success
}

@test "doctor: a container's filter forbids a host name, and @host-proc sets none" {
	diagnose proc filtered EPERM sethostname
	assert_contains 'host name' '-p @host-proc'
	run filtered EPERM sethostname snug -p @host-proc . -- uname -n
	assert_output "$(uname -n)"
}

@test "doctor inside a sandbox names @nesting" {
	profile programs "ro = [\"$BUILD\"]"
	run snug -p programs . -- "$BUILD/bin/snugc" doctor
	assert_status 1
	assert_contains @nesting
	run --separate-stderr snug -p programs,@nesting . -- "$BUILD/bin/snugc" doctor --json
	finding namespaces
	assert_contains 'ok: '
}

@test "a broken profile file does not stop doctor" {
	profile broken 'rww = ["/srv"]'
	run --separate-stderr snugc doctor --json
	finding profiles
	assert_contains failed broken.toml:2:1
	finding proc
	assert_contains 'ok: '
}

@test "doctor tries pasta and /dev/net/tun, which the default sandbox can do without" {
	need pasta
	[[ -w /dev/net/tun ]] || skip 'needs /dev/net/tun'
	run --separate-stderr snugc doctor --json
	finding pasta
	assert_contains 'ok: '

	report=
	run --separate-stderr on_host_with 'mount -t tmpfs none /dev/net' snugc doctor --json
	assert_success
	finding tun
	assert_contains failed 'modprobe tun' '--device /dev/net/tun'
	finding pasta
	assert_contains failed 'mend /dev/net/tun first'

	report=
	run --separate-stderr env PATH="$BUILD/bin" snugc doctor --json
	assert_success
	finding pasta
	assert_contains failed 'install the package passt'
}

@test "doctor runs no program of the project" {
	mkdir bin
	printf '#!/bin/sh\ntouch "%s/ran"\n' "$TEST_DIR" | tee bin/pasta >bin/podman
	chmod +x bin/*
	PATH=$PROJECT/bin:$PATH snugc doctor
	[[ ! -e $TEST_DIR/ran ]]
	go_elsewhere
	PATH=$PROJECT/bin:$PATH snugc doctor
	[[ -e $TEST_DIR/ran ]]
}

@test "fix apparmor prints a profile for this snugx, which apparmor_parser accepts" {
	need apparmor_parser
	run --separate-stderr snugc fix apparmor
	assert_success
	assert_contains "profile snugx \"$BUILD/bin/snugx\"" 'userns,'
	# AppArmor 3 restricts no user namespace, and has no words for it.
	if [[ ! -e /etc/apparmor.d/abi/4.0 ]]; then
		output=$(sed -E 's|abi/4.0|abi/3.0|; s/(userns|mqueue|io_uring),//g' <<<"$output")
		output=${output/flags=(unconfined)/}
	fi
	apparmor_parser --skip-kernel-load --skip-cache <<<"$output"
}

@test "the AppArmor profile has a rule for each program in libexec/snug but lsp and selftest" {
	local named program

	named=$(snugc fix apparmor | sed -nE 's,.*/libexec/snug/\{?([^}"]*)\}?" [pu]x.*,\1,p' | tr , '\n')
	for program in "$BUILD"/libexec/snug/*; do
		[[ $program == */lsp || $program == */selftest ]] || grep -qx "${program##*/}" <<<"$named" || fail "$program"
	done
}

@test "fix apparmor refuses a path that is a pattern, and warns of one that is not root's" {
	mkdir "$HOME/a b" "$HOME/a*"
	cp -R "$BUILD/bin" "$HOME/a b"
	cp -R "$BUILD/bin" "$HOME/a*"
	run "$HOME/a b/bin/snugc" fix apparmor
	assert_success
	assert_contains "\"$HOME/a b/bin/snugx\"" "is not root's alone"
	run "$HOME/a*/bin/snugc" fix apparmor
	assert_status 65
	refute_contains 'profile snugx'
}

@test "fix shows what this host needs and nothing else, and changes nothing without root" {
	local settings='mount -t tmpfs none /proc/sys/kernel; mount -t tmpfs none /proc/sys/user'

	run on_host_with "$settings" env PATH="$BUILD/bin" snugc fix -w
	assert_success
	assert_contains 'needs nothing'

	settings+='; echo 0 >/proc/sys/user/max_net_namespaces; echo 7 >/proc/sys/user/max_pid_namespaces'
	run on_host_with "$settings" env PATH="$BUILD/bin" snugc fix
	assert_success
	assert_contains 'user.max_net_namespaces = 15000' "sudo $BUILD/bin/snugc fix -w"
	refute_contains max_pid AppArmor subordinate tun

	settings+='; echo 1 >/proc/sys/kernel/apparmor_restrict_unprivileged_userns'
	run on_host_with "$settings" env PATH="$BUILD/bin" snugc fix -w
	assert_status 1
	assert_contains max_net_namespaces 'profile snugx ' 'nothing was changed'
}

@test "doctor: perf_event_paranoid denies perf" {
	run --separate-stderr on_host_with \
		'mount -t tmpfs none /proc/sys/kernel; echo 3 >/proc/sys/kernel/perf_event_paranoid' \
		python3 "$ROOT/tests/e2e/lib/filtered.py" EACCES perf_event_open snugc doctor --json
	finding perf
	assert_contains 'failed: kernel.perf_event_paranoid is 3' 'sysctl -w kernel.perf_event_paranoid=2'
}

@test "--explain says what the plan allows and this host withholds" {
	local ubuntu='mount -t tmpfs none /proc/sys/kernel
		echo 1 >/proc/sys/kernel/apparmor_restrict_unprivileged_userns'

	run filtered EACCES perf_event_open snugc --explain -p @perf
	assert_contains 'denies perf'
	run on_host_with "$ubuntu" snugc --explain -p @nesting
	assert_contains AppArmor
	run on_host_with "$ubuntu" python3 "$ROOT/tests/e2e/lib/filtered.py" EACCES perf_event_open \
		snugc --explain
	assert_success
	refute_contains AppArmor perf
}

@test "fix names the fixes that there are" {
	run snugc fix selinux
	assert_status 64
	assert_contains 'apparmor and subuid'
}
