# For the tests of staged changes.

review() {
	snug -p @target-review . -- sh -ec "$1"
}

# Each entry's type, mode, link target and content.
TREE_OF='find . -mindepth 1 -printf "%p %y %m %l\n" | sort; find . -type f -exec cksum {} + | sort'

tree_of() {
	(cd "$1" && sh -c "$TREE_OF")
}

seen_tree() {
	review "$TREE_OF" 2>/dev/null
}

assert_nothing_waits() {
	assert_equal "$(snugc changes 2>&1)" ''
	assert_equal "$(find "$XDG_DATA_HOME" -path '*/upper/*' -o -path '*/trash/*')" ''
}

make_sample() {
	mkdir -p gone/deep to-file to-link again kept
	seq 20 >text
	printf 'no newline' >ragged
	printf 'a\0b' >binary
	echo x | tee gone/deep/f to-file/f to-link/f again/{old,same} kept/f to-dir script file-to-link \
		emptied >/dev/null
	ln -s text link
	ln -s kept link-to-dir
}

# shellcheck disable=SC2016,SC2034
SAMPLE_EDITS='
	sed -i s/^10$/ten/ text; printf "\nstill none" >>ragged; chmod +x script; : >emptied
	head -c 70000 /dev/urandom >>binary; truncate -s 100000 sparse; touch empty
	rm -r gone to-file to-link to-dir again link-to-dir file-to-link
	mkdir to-dir again link-to-dir; echo x | tee to-file to-dir/f again/same again/new link-to-dir/g
	ln -s kept to-link; ln -s text file-to-link; ln -sf ragged link
	printf "a\r\n" >"a \"b\" \\ é"; echo 1 >"$(printf "new\nline")"; echo 2 >./-dash'

random_edits() {
	python3 - "$@" <"$ROOT/tests/e2e/lib/random-edits.py"
}

# Edits in several runs, with some paths applied or discarded in between.
random_trial() {
	local seed=$1 round path seen

	echo "seed $seed"
	mkdir "$PROJECT/$seed" && cd "$PROJECT/$seed" || return
	random_edits "$seed" 80
	for round in 1 2 3; do
		snug -p @target-review . -- python3 - "$seed$round" 30 \
			<"$ROOT/tests/e2e/lib/random-edits.py"
		seen=$(seen_tree)
		path=$(snugc changes --json | jq -r ".changes | .[$seed * 7 % length].path")
		if ((round == 2)); then
			discard_and_compare "$path"
		else
			run snugc changes apply "$path"
			((status == 0)) || assert_contains 'one half of a rename'
			assert_equal "$(seen_tree)" "$seen"
		fi
	done
	snugc changes apply
	assert_equal "$(tree_of .)" "$seen"
	assert_nothing_waits
	chmod -R u+w .
}

# All other changes stay, but for the old names of renamed files and the directories above these.
discard_and_compare() {
	local others='def within($top): . + "/" | startswith($top + "/");
		[$path, (.changes[] | select(.path | within($path)) | .renamed_from // empty)] as $back |
		.changes[] | .path as $p | select(($p | within($path)) or
		(.status == "deleted" and any($back[]; within($p))) | not) | del(.renamed_from)'
	local before expected

	before=$(snugc changes --json)
	expected=$(jq -c --arg path "$1" "$others" <<<"$before")
	run snugc changes discard "$1"
	[[ $output != *'cannot come back alone'* ]] || return 0
	assert_success
	assert_equal "$(snugc changes --json | jq -c '.changes[] | del(.renamed_from)')" "$expected"
	snugc changes undo
	assert_equal "$(snugc changes --json)" "$before"
	snugc changes discard "$1"
}
