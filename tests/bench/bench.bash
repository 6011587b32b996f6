# What every benchmark shares. docs/development.md describes each function.

load ../e2e/lib/common

figure() {
	local name=$1 value=$2 unit=$3 relation=$4 target=$5 detail=${6:-} verdict=ok

	awk "BEGIN { exit !($value $relation $target) }" || verdict=MISSED
	printf '# %-44s %14s  %-20s %-6s %s\n' "$name" "$value$unit" "target $relation $target$unit" \
		"$verdict" "$detail" >&3
	[[ $verdict == ok ]]
}

# ratio NAME MOST OURS THEIRS UNIT [DETAIL]
ratio() {
	figure "$1" "$(awk "BEGIN { printf \"%.3f\", $3 / $4 }")" x '<=' "$2" \
		"$3 $5 against $4 $5${6:+, $6}"
}

compare() {
	local measured ours theirs

	measured=$("$BUILD/tests/bench/interleave" "${@:3}" 3>&- 4>&-)
	read -r ours theirs _ <<<"$measured"
	ratio "$1" "$2" "$ours" "$theirs" ms "$3 rounds"
}

# linear NAME LARGE-MS SMALL-MS LARGE-KIB SMALL-KIB: for ten times the input, with room for caches.
linear() {
	ratio "$1, time" 20 "$2" "$3" ms
	ratio "$1, memory" 20 "$4" "$5" KiB
}

scales() {
	local measured

	read -ra measured < <("$BUILD/tests/bench/interleave" "${@:2}" 3>&- 4>&-)
	linear "$1" "${measured[@]}"
}

# The median of three.
rate() {
	for _ in 1 2 3; do "$@"; done | sort -n | sed -n 2p
}

# bubblewrap is spared the generated files and the cgroup. --dev gives snug's nodes and devpts.
bubblewrap_like() {
	local kind at

	BWRAP=(bwrap --unshare-all --unshare-user --die-with-parent --new-session --hostname snug
		--dev /dev)
	while read -r kind at; do
		case $kind in
		tmpfs) BWRAP+=(--tmpfs "$at") ;;
		proc) BWRAP+=(--proc "$at") ;;
		rw) BWRAP+=(--bind "$at" "$at") ;;
		hide) [[ ! -e $at ]] || BWRAP+=(--ro-bind /dev/null "$at") ;;
		ro | protect)
			if [[ -L $at ]]; then
				BWRAP+=(--symlink "$(readlink "$at")" "$at")
			elif [[ -e $at ]]; then
				BWRAP+=(--ro-bind "$at" "$at")
			fi
			;;
		esac
	done < <(jq -r '.pinned as $p | .mounts
		| map(.at |= (sub("^{home}"; $p.home) | sub("^{target}"; $p.target)))
		| sort_by(.at)[] | "\(.kind) \(.at)"' "$1")
	BWRAP+=(--remount-ro / --chdir "$(jq -r .pinned.target "$1")" --)
}

# The command line that people write: the plan's read-only paths, and none of its other protections.
bubblewrap_plain() {
	local at

	BWRAP=(bwrap --unshare-all --die-with-parent)
	while read -r at; do
		if [[ -L $at ]]; then
			BWRAP+=(--symlink "$(readlink "$at")" "$at")
		elif [[ -e $at ]]; then
			BWRAP+=(--ro-bind "$at" "$at")
		fi
	done < <(jq -r '.mounts[] | select(.kind == "ro").at' "$1" | sort)
	BWRAP+=(--proc /proc --dev /dev --tmpfs /tmp --tmpfs "$HOME" --bind "$PROJECT" "$PROJECT" --chdir "$PROJECT" --)
}
