#!/usr/bin/env bats
# Signals, limits, and what is left afterwards.
# shellcheck disable=SC2016
load ../lib/common

# Starts `sh -c SCRIPT` in a sandbox, as $pid, and waits for it to make the file "ready".
start() {
	rm -f ready
	background env --default-signal snug "${@:2}" -- sh -c "$1"
	pid=$!
	wait_until test -e ready
}

ends_with() {
	local ended=0

	wait "$pid" || ended=$?
	assert_equal "$ended" "$1"
}

@test "TERM, INT, HUP and QUIT reach the command, whose status stands" {
	for signal in TERM INT HUP QUIT; do
		start "trap 'exit 9' $signal; touch ready; sleep 99 & wait"
		kill -"$signal" "$pid"
		ends_with 9
	done
}

@test "a command that ignores the signal is ended all the same" {
	start 'trap "" TERM; touch ready; sleep 99'
	kill -TERM "$pid"
	ends_with 143
}

@test "a second signal stops the wait" {
	start 'trap "touch got; sleep 0.9; exit 9" HUP; touch ready; sleep 99 & wait'
	kill -HUP "$pid"
	kill -TERM "$pid"
	ends_with 129
}

@test "a signal that the caller ignores stays ignored" {
	run sh -c 'trap "" HUP; snug -- sh -c "kill -HUP \$\$; echo alive"'
	assert_output alive
}

@test "nothing outlives the command" {
	assert_equal "$(snug -- sh -c 'setsid sleep 99 & echo done' | timeout 20 cat; echo $?)" $'done\n0'
}

@test "after SIGKILL at any moment nothing holds stdout" {
	mkfifo out
	for delay in 0 0.00{1..9} 0.0{1..5}; do
		background snug -- sh -c 'sleep 99 & wait' 1<>out
		exec {reader}<out
		sleep "$delay"
		kill -KILL $!
		timeout 20 cat <&"$reader"
		exec {reader}<&-
	done
}

@test "the sandbox outlives the thread that started it" {
	need python3
	run python3 -c '
import subprocess as s, threading
def start():
    global child
    child = s.Popen(["snug", "--", "sh", "-c", "echo; cat"], stdin=s.PIPE, stdout=s.PIPE)
    child.stdout.readline()
thread = threading.Thread(target=start); thread.start(); thread.join()
print(child.communicate(b"alive")[0].decode(), child.returncode)'
	assert_output "alive 0"
}

@test "the sandbox can neither see nor signal the host's processes" {
	background sleep 99
	kill -0 $!
	run snug -- sh -c "kill -0 $! || echo unseen; kill -KILL 1; kill -TERM 1; ls -d /proc/[0-9]* | wc -l"
	assert_success
	assert_contains unseen
	((${lines[-1]} <= 4))
}

@test "a time limit gives 124, even to a command that ignores TERM and sends its own alarms" {
	profile brief 'limits.timeout = "1s"'
	snug -p brief -- true
	run snug -p brief -- sh -c 'trap "" TERM; while :; do kill -ALRM 1; done'
	assert_status 124
	assert_contains "time limit"
}

@test "a time limit ends the sandbox while nobody reads stderr" {
	profile brief 'limits.timeout = "1s"'
	mkfifo "$HOME/stalled"
	run bash -c 'snug -p brief -- sh -c "trap \"\" TERM; yes >&2" 2<>"$HOME/stalled"'
	assert_status 124
}

@test "the tightest limit holds, and cannot be raised" {
	profile a 'limits = { open_files = 100, file_size = "1MiB", cpu_time = "2m", address_space = "4GiB" }'
	profile b 'limits.open_files = 50'
	assert_equal "$(snug -p a,b -- bash -c 'ulimit -Hn; ulimit -Hf; ulimit -Ht; ulimit -Hv' | xargs)" \
		"50 1024 120 4194304"
	refute snug -p b -- bash -c 'ulimit -n 60'
	snug -p a -- truncate -s 1M file
	refute snug -p a -- truncate -s 2M file
}

@test "a limit on processes counts only the sandbox's, and holds against endless forking" {
	need python3
	for _ in {1..200}; do background sleep 99; done
	profile few 'limits.processes = 20'
	run snug -p few -- python3 -c '
import os, time
made = 0
try:
    while made < 500:
        os.fork() or time.sleep(99) or os._exit(0)
        made += 1
except BlockingIOError:
    print(made)'
	assert_output 18
}

@test "a real build passes under @limits" {
	cp -r "$ROOT/grammar" "$ROOT/executor" .
	snug -p @limits -- sh -c 'cc -c -D_GNU_SOURCE -I. grammar/arena.c && cc -fsanitize=address -x c - && ./a.out' <<<'int main(void) { return 0; }'
	assert_equal "$(snug -p @limits -- bash -c 'ulimit -u')" 2048
}
