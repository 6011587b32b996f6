# shellcheck shell=bash
load "$ROOT/tests/e2e/lib/terminal"

# Like at_terminal. start() runs the shell $1 under @shell until it shows `prompt`, and returns what
# it printed. say() types a line there, and returns what came before the next prompt.
in_shell() {
	need "$1"
	at_terminal <<EOF
def start(t, prompt, options=""):
    t.prompt = prompt
    return t.run(f"SHELL=$(command -v "$1") snug -p @shell {options}", prompt)
def say(t, line):
    t.type(line + "; printf 'do%s\\\\n' ne\n")
    return t.expect("done\r\n") + t.expect(t.prompt)
def leave(t):
    return t.run("exit")
def has(text, *parts):
    for part in parts:
        assert part in text, f"no {part!r} in {text!r}"
def lacks(text, *parts):
    for part in parts:
        assert part not in text, f"{part!r} in {text!r}"
$(cat)
EOF
}
