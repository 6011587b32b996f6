#!/usr/bin/env bats
load bench

setup() {
	common_setup
	need bwrap jq
	PLAN=$TEST_DIR/plan.json
	snugc -o "$PLAN" .
	bubblewrap_like "$PLAN"
}

mount_points() {
	"$@" cut -d ' ' -f 5 /proc/self/mountinfo | grep -vxE '/dev|/sys/fs/cgroup.*' | sort -u
}

@test "bubblewrap is given the same mounts" {
	diff <(mount_points snugx "$PLAN" --) <(mount_points "${BWRAP[@]}")
}

@test "a saved plan" {
	compare 'snugx, against the same mounts' 0.80 300 snugx "$PLAN" -- /bin/true ::: "${BWRAP[@]}" /bin/true
	bubblewrap_plain "$PLAN"
	compare 'snugx, against plain bubblewrap' 0.80 300 snugx "$PLAN" -- /bin/true ::: "${BWRAP[@]}" /bin/true
}

@test "compile and run" {
	compare 'snug, against the same mounts' 1.05 300 snug . -- /bin/true ::: "${BWRAP[@]}" /bin/true
	bubblewrap_plain "$PLAN"
	compare 'snug, against plain bubblewrap' 1.05 300 snug . -- /bin/true ::: "${BWRAP[@]}" /bin/true
}

@test "a long writable list" {
	local long=$TEST_DIR/long

	cp -a "$XDG_STATE_HOME" "$long"
	mkdir -p "$long/snug/writable"
	printf '/srv/%032d\n' {1..20000} | xargs ln -s -t "$long/snug/writable"
	compare 'snug, with 20,000 paths on the writable list' 1.05 300 \
		env XDG_STATE_HOME="$long" snug . -- /bin/true ::: env snug . -- /bin/true
}

@test "1,000 grants" {
	mkdir -p "$HOME"/many/{1..1000}
	profile many "ro = [$(printf '"%s",' "$HOME"/many/*)]"
	snugc -p many -o "$PLAN" .
	bubblewrap_like "$PLAN"
	compare 'snugx, 1,000 grants' 0.05 7 snugx "$PLAN" -- /bin/true ::: "${BWRAP[@]}" /bin/true
}

@test "peak memory" {
	local snugx init

	background snugx --status-fd 5 "$PLAN" -- sh -c 'touch ready; exec sleep 600' 5>"$TEST_DIR/status"
	snugx=$!
	wait_until test -e ready
	init=$(jq .pid "$TEST_DIR/status")
	figure "snugx's peak memory" \
		"$(awk '/^VmHWM/ && $2 > most { most = $2 } END { printf "%.2f", most / 1024 }' \
			"/proc/$snugx/status" "/proc/$init/status")" ' MiB' '<' 4 'the larger of snugx and init'
}

@test "a real build" {
	local job=(make -s -B BUILD=build build/bin/snugx)

	cp -R "$ROOT"/{Makefile,.make,compiler,executor,grammar,stdlib-profiles} .
	compare 'a build of snugx, against the host' 1.03 31 snugx "$PLAN" -- "${job[@]}" ::: "${job[@]}"
}

# Long enough that start-up, which has figures of its own, is under a hundredth of the time.
@test "a loop of system calls" {
	local loop=(./syscall-loop 400000)

	cp "$BUILD/tests/bench/syscall-loop" .
	compare 'system calls, against the host' 1.10 21 snugx "$PLAN" -- "${loop[@]}" ::: "${loop[@]}"
}
