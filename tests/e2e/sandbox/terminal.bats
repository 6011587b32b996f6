#!/usr/bin/env bats
load ../lib/common
load ../lib/terminal

@test "the shell has a prompt and a pty of its own, and the real one stays out" {
	at_terminal <<'EOF'
real = os.stat(f"/proc/{t.pid}/fd/0")
here = f"{real.st_dev}:{real.st_ino}"
assert here in t.run("stat -Lc %d:%i /proc/self/fd/0")
t.run("snug", INSIDE)
assert "/dev/pts/0" in t.run("tty", INSIDE)
assert here not in t.run("stat -Lc %d:%i /proc/*/fd/* /dev/tty", INSIDE)
t.run("exit 7")
assert t.status() == 7
EOF
}

@test "an inner shell has job control and Ctrl-C" {
	at_terminal <<'EOF'
assert "no job control" not in t.run("snug", INSIDE)
t.type("sleep 7001\n")
until(lambda: state_of(7001) == "S")
t.type("\x1a")
assert "Stopped" in t.expect(INSIDE)
assert state_of(7001) == "T"
t.type("fg\n")
until(lambda: state_of(7001) == "S")
t.type("\x03")
t.expect(INSIDE)
assert "was 130" in t.run("echo was $?", INSIDE)
EOF
}

@test "Ctrl-Z stops a one-shot command, fg resumes it, and Ctrl-C ends it" {
	at_terminal <<'EOF'
before = t.modes()
for number, line in (7002, "snug -- sleep 7002"), (7003, "snug -- sleep 7003 | cat"):
    t.type(line + "\n")
    until(lambda: state_of(number) == "S")
    for _ in range(2):
        t.type("\x1a")
        assert "Stopped" in t.expect(HOST)
        until(lambda: state_of(number) == "T")
        assert t.modes() == before
        t.type("fg\n")
        until(lambda: state_of(number) == "S")
    t.type("\x03")
    t.expect(HOST)
    assert t.status() == 130
    until(lambda: state_of(number) is None)
    assert t.modes() == before
EOF
}

@test "suspend returns to the outer shell, and fg to the inner one" {
	at_terminal <<'EOF'
before = t.modes()
t.run("SHELL=/bin/bash snug", INSIDE)
t.run("mark=kept", INSIDE)
t.type("suspend\n")
assert "Stopped" in t.expect(HOST)
assert t.modes() == before
t.run("fg", INSIDE)
assert "was kept" in t.run("echo was $mark", INSIDE)
EOF
}

@test "a resize reaches the command" {
	at_terminal <<'EOF'
t.resize(31, 97)
t.type("snug -- sh -c 'trap \"stty size; exit\" WINCH; stty size; sleep 99 & wait'\n")
t.expect("31 97")
t.resize(40, 120)
t.expect("40 120")
EOF
}

@test "a prompt on /dev/tty works with every stream redirected, and hides a password" {
	echo 'import getpass; print(getpass.getpass("word? ")[::-1])' >ask.py
	at_terminal <<'EOF'
t.type("snug -- python3 ask.py </dev/null >out 2>err\n")
t.expect(r"word\? ")
assert "sesame" not in t.run("sesame")
assert open("out").read() == "emases\n"
EOF
}

@test "redirected streams stay as they are, and apart" {
	at_terminal <<'EOF'
seen = t.run(r"snug -- sh -c 'printf a\\nb\\n; test -t 1 || echo $((6*7)) >&2' >out")
assert "42\r\n" in seen and "\r\r" not in seen
assert open("out", "rb").read() == b"a\nb\n"
seen = t.run("snug -- sh -c 'echo $((6*8)) >&2; seq 2' | cat >out")
assert "48\r\n" in seen and "\r\r" not in seen
assert open("out", "rb").read() == b"1\n2\n"
EOF
}

@test "a pager on the host keeps the keyboard, and one inside gets it" {
	need less
	at_terminal <<'EOF'
before = t.modes()
t.type("snug -- sh -c 'seq 500; sleep 7004' | less\n")
t.expect(r"\n23\r")
t.type("j")
t.expect(r"24\r")
t.type("j")
t.expect(r"25\r")
t.type("q")
until(lambda: t.modes() == before)
t.type("\x03")
t.expect(HOST)
t.type("seq 500 | snug -- less\n")
t.expect(r"\n23\r")
t.type("G")
t.expect(r"\(END\)")
t.type("q")
t.expect(HOST)
assert t.modes() == before
EOF
}

@test "a command that polls its input gets it in a pipeline" {
	echo 'import select; print("go", flush=True); select.select([0], [], []); print(input()[::-1])' >poll.py
	at_terminal <<'EOF'
t.type("snug -- python3 poll.py | cat\n")
t.expect(r"go\r")
assert "olleh" in t.run("hello")
EOF
}

@test "in the background a command runs, and stops when it reads" {
	at_terminal <<'EOF'
before = t.modes()
t.type("snug -- sh -c 'echo $((6*7))' &\n")
t.expect(r"(?s)42\r\n.*Done")
t.type("snug -- sh -c 'read a; echo got-$a' &\n")
t.expect("Stopped")
assert t.modes() == before
t.type("fg\n")
until(t.is_raw)
t.run("this", "got-this")
EOF
}

@test "a large paste and a large output arrive whole" {
	at_terminal <<'EOF'
text = "".join(f"line {n} of the paste\n" for n in range(20000))
t.type("snug -- sh -c 'stty -echo; echo $((6*7)); cat >pasted'\n")
t.expect("42")
t.type(text + "\x04")
t.expect(HOST)
assert open("pasted").read() == text
assert text.replace("\n", "\r\n") in t.run("snug -- cat pasted")
EOF
}

@test "what is typed ahead arrives, with its end of file" {
	at_terminal <<'EOF'
t.type("snug -- sh -c 'cat >typed'\nearly\n\x04")
t.expect(HOST)
assert open("typed").read() == "early\n"
EOF
}

@test "vi edits a file, and tmux runs a window" {
	need vi tmux
	at_terminal <<'EOF'
t.type("snug -- vi note\n")
t.expect(r"(?s)~.*~.*~")
t.type("ihello\x1b:wq\r")
t.expect(HOST)
assert open("note").read() == "hello\n"
t.type("LANG=C.UTF-8 snug -- tmux\n")
t.expect(r"\[snug\]")
t.run("echo $((6*7))x$TMUX_PANE", "42x%0")
t.run("exit")
EOF
}

@test "the modes are restored on every exit" {
	at_terminal <<'EOF'
before = t.modes()
for command in "stty raw -echo", "sh -c 'stty raw; kill -SEGV $$'", "no-such-command":
    t.run("snug -- " + command)
    assert t.modes() == before, command
for number in 15, 1, 9:
    # Under sh, since an interactive bash mends the modes itself after a signal.
    t.type("sh -c 'snug -- sleep 7005 <&2 & echo $! >pid; wait'\n")
    until(lambda: state_of(7005) == "S" and t.is_raw())
    os.kill(int(open("pid").read()), number)
    t.expect(HOST)
    until(lambda: t.modes() == before and state_of(7005) is None)
EOF
}

@test "closing the terminal ends the sandbox" {
	at_terminal <<'EOF'
t.type("snug -- sleep 7006\n")
until(lambda: state_of(7006) == "S")
os.close(t.fd)
until(lambda: state_of(7006) is None)
EOF
}
