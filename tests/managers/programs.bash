# shellcheck shell=bash
# What every file of this folder shares.

# Where tests/managers/run has put the programs.
installed() {
	dirname "$(dirname "$(command -v yarn4 || echo /usr/bin/none)")"
}

put() {
	mkdir -p "$(dirname "$1")"
	printf '%s\n' "${@:2}" >"$1"
}
