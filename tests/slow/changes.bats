#!/usr/bin/env bats
load ../e2e/lib/common
load ../e2e/lib/changes

setup() {
	TEST_TIMEOUT=180 common_setup
}

@test "after random edits, from many seeds, applying gives the tree that the sandbox saw" {
	need python3
	for seed in {10..21}; do
		random_trial "$seed"
	done
}

@test "after random edits, git applies the diff and gets the files that the sandbox saw" {
	need python3 git
	files='find . -type l -printf "%p %l\n" -o -type f -perm -100 -print | sort
		find . -type f -exec cksum {} + | sort'
	for seed in {1..12}; do
		echo "seed $seed"
		mkdir "$PROJECT/$seed" && cd "$PROJECT/$seed"
		random_edits "$seed" 80
		chmod -R u+w .
		snug -p @target-review . -- python3 - "x$seed" 60 <"$ROOT/tests/e2e/lib/random-edits.py"
		seen=$(review "$files")
		snugc changes diff >../patch
		# git knows no empty directory, and would find one in the way of a file.
		find . -mindepth 1 -type d -empty -delete
		git apply --whitespace=nowarn ../patch
		assert_equal "$(sh -c "$files")" "$seen"
	done
}

# Runs `snugc changes` on a fresh sample, killed at its Nth such call. False once there is none.
killed_at() {
	local call=$1 count=$2

	mkdir "$PROJECT/$call-$count" && cd "$PROJECT/$call-$count" || return
	mkdir -p ro again/sub to-file
	echo old | tee ro/a again/{a,b,sub/a} to-file/a to-dir >/dev/null
	chmod 555 ro
	review 'echo new >ro/a; rm -r again to-file to-dir; mkdir -p again/sub to-dir
		echo new | tee again/a to-dir/a to-file; chmod 500 to-dir' &>/dev/null
	seen=$(seen_tree)
	run strace -o /dev/null -e "inject=$call:signal=KILL:when=$count" snugc changes "${@:3}"
	((status == 137))
}

@test "an apply that is killed before any one of its steps can be run again" {
	need strace
	kills=0
	for call in write renameat,renameat2 mkdirat mknodat unlinkat chmod,fchmodat fremovexattr ftruncate; do
		for ((count = 1; ; count++)); do
			killed_at "$call" "$count" apply ro again/a to-file to-dir || break
			echo "$call $count"
			snugc changes >/dev/null
			assert_equal "$(seen_tree)" "$seen"
			snugc changes apply
			assert_equal "$(tree_of .)" "$seen"
			kills=$((kills + 1))
		done
	done
	((kills > 30))
	chmod -R u+w "$PROJECT"
}
