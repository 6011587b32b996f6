#!/usr/bin/env bats
# What the relay does with escape sequences. tests/unit/test_terminal.c has their spellings.
load ../lib/common
load ../lib/terminal

teardown() {
	[[ ! -S $TEST_DIR/tmux ]] || pane kill-server
	common_teardown
}

pane() {
	tmux -S "$TEST_DIR/tmux" "$@" 3>&-
}

pane_shows() {
	pane capture-pane -p | grep -qF -- "$1"
}

# Runs a line in a shell in tmux, and waits for its end.
in_tmux() {
	count=$((count + 1))
	pane send-keys "$1; echo done-\$(($count))." Enter
	wait_until pane_shows "done-$count."
}

start_tmux() {
	need tmux
	echo 'set -g set-clipboard on' >"$TEST_DIR/tmux.conf"
	pane -f "$TEST_DIR/tmux.conf" new-session -d -x 200 -y 50 'bash --norc --noprofile'
}

@test "a copy to the clipboard needs @clipboard, and snug says so once" {
	printf 'a\e]52;c;b25l\ab\e]52;c;dHdv\e\\c' >copy
	at_terminal <<'EOF'
seen = t.run("snug -p @clipboard -- cat copy")
assert open("copy").read() in seen and "snug terminal" not in seen
seen = t.run("snug -- cat copy")
assert "abc" in seen and "\x1b" not in seen and seen.count("@clipboard") == 1
assert t.status() == 0
EOF
}

@test "a request to read the clipboard is dropped even under @clipboard" {
	printf 'a\e]52;c;?\ab' >request
	at_terminal <<'EOF'
assert "]52;c;?" in t.run("cat request")
seen = t.run("snug -p @clipboard -- cat request")
assert "ab" in seen and "\x1b" not in seen and "asked to read your clipboard" in seen
EOF
}

@test "@clipboard shows in the reports, and widens a plan" {
	snugc -o ../without.json
	snugc -p @clipboard -o ../with.json
	run snugc --explain --plan ../with.json
	assert_contains "copy to your clipboard"
	run snugc --dry-run --plan ../with.json
	assert_contains "no reading"
	refute_contains unknown
	run snugc diff ../without.json ../with.json
	assert_status 1
	snugc diff ../with.json ../without.json
}

@test "in tmux the sandbox sets a buffer only under @clipboard" {
	printf '\e]52;c;%s\a' "$(printf first | base64)" >first
	printf '\e]52;c;%s\a' "$(printf second | base64)" >second
	start_tmux
	in_tmux 'snug -p @clipboard -- cat first'
	assert_equal "$(pane show-buffer)" first
	in_tmux 'snug -- cat second'
	assert_equal "$(pane show-buffer)" first
}

@test "an open sequence swallows neither snug's messages nor the prompt" {
	profile brief 'limits.timeout = "1s"'
	at_terminal <<'EOF'
def outside_sequences(seen):
    return re.sub(r"\x1b\].*?(\a|\x1b\\|$)", "", seen, flags=re.S)

assert "shown" not in outside_sequences(t.run(r"printf '\033]0;open'; echo sho''wn"))
seen = t.run(r"""snug -p brief -- sh -c 'printf "\033]0;open"; exec sleep 99'""")
assert "time limit" in outside_sequences(seen), repr(seen)
assert HOST in outside_sequences(t.run(r"snug -- printf '\033]0;open'"))
assert t.run(r"snug -- printf 'a\033[1;'").endswith("a" + HOST)
EOF
}

@test "a late answer does not reach the host's shell, and what is typed after it does" {
	at_terminal <<'EOF'
t.answers = False
t.type("printf '\\033[6n'; read -r got\n")
t.expect(r"\x1b\[6n")
t.run("\x1b[7;7Rtyped")
assert "<$'\\E[7;7Rtyped'>" in t.run("printf '<%q>' \"$got\"")

# Requests of its own, for the answer that the relay waits for, do not end the wait early.
for line in "snug -- printf '\\033[5n\\033[6n'", "snug -- printf '\\033[5n\\033[6n' >&2 | cat":
    t.type(line + "; read -r got\n")
    t.expect(r"\x1b\[5n\x1b\[6n\x1b\[5n")
    t.run(STATUS_ANSWER + "\x1b[7;7R" + STATUS_ANSWER + "typed\r")
    assert "<typed" in t.run("printf '<%s>' \"$got\""), line
    t.run("echo syn''c", "sync\r\n" + HOST)
EOF
}

@test "a command that stops itself leaves no answer for the shell" {
	at_terminal <<'EOF'
t.answers = False
t.type(r"""snug -- sh -c 'printf "\033[6n"; kill -TSTP $$'""" + "\n")
t.expect(r"\x1b\[6n\x1b\[5n")
t.type("\x1b[7;7R" + STATUS_ANSWER)
assert "Stopped" in t.expect(HOST)
assert "7R" not in t.run("echo $((6*7))", "42")
EOF
}

@test "a run in the background asks the terminal nothing" {
	at_terminal <<'EOF'
assert "a\x1b[6nb" in t.run(r"snug -- printf 'a\033[6nb'")
t.type("snug -- printf 'a\\033[6nb' &\n")
assert "\x1b" not in t.expect(r"(?s)ab.*Done")
EOF
}

@test "in tmux a command gets its answers, and the shell gets none" {
	cat >ask <<-'EOF'
		stty -echo -icanon && printf '\033[6n' && read -rd R place && echo "at ${place#*[}."
	EOF
	start_tmux
	in_tmux 'clear; snug -- bash ask'
	pane_shows 'at 1;1.'
	pane send-keys "snug -- printf '\\033[c%.0s' {1..200}; echo read\$((1)); read -r got; echo \"<\$got>\"" Enter
	wait_until pane_shows read1
	pane send-keys typed Enter
	wait_until pane_shows '<typed>'
}

@test "reports of the mouse and the focus end with the run" {
	at_terminal <<'EOF'
assert t.run(r"snug -- printf '\033[?1000;1004h\033[?1000l'").endswith("\x1b[?1000l\x1b[?1004l" + HOST)
EOF
}

@test "a killed relay does not leave the terminal raw" {
	at_terminal <<'EOF'
before = t.modes()
# Under sh, since an interactive bash mends the modes itself after a signal.
t.type("sh -c 'snug -- sleep 7007 <&2 & echo $! >pid; wait'\n")
until(lambda: state_of(7007) == "S" and t.is_raw())
snugx = int(open("pid").read())
children = open(f"/proc/{snugx}/task/{snugx}/children").read().split()
(relay,) = (pid for pid in children if open(f"/proc/{pid}/comm").read() == "terminal\n")
os.kill(int(relay), 9)
assert "terminal died" in t.expect(HOST)
assert t.modes() == before
EOF
}
