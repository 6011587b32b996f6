# shellcheck shell=bash

# Runs the Python on stdin with `t`, a bash on a pty of its own.
at_terminal() {
	need python3
	PYTHONPATH=$ROOT/tests/e2e/lib python3 -B -c "from terminal import *
t = Terminal()
$(cat)" 3>&-
}
