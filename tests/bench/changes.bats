#!/usr/bin/env bats
load bench

@test "a project of 300,000 files" {
	mkdir ../empty
	for directory in {1..300}; do
		mkdir "$directory" && (cd "$directory" && touch {1..1000})
	done
	for profile in @target-scratch @target-review; do
		compare "$profile, 300,000 files against none" 1.25 50 \
			snug -p $profile . -- /bin/true ::: snug -p $profile ../empty -- /bin/true
	done
	compare '@guard, 300,000 files, against find' 2 5 \
		snug -p @guard . -- /bin/true ::: find . -name .git
}

@test "a project of 300 worktrees" {
	need git
	for count in 300 30; do
		git init -q $count
		git -C $count -c user.name=n -c user.email=e commit -q --allow-empty -m first
		for ((i = 0; i < count; i++)); do git -C $count worktree add -q --detach trees/$i; done
	done
	scales '@guard, 300 worktrees against 30' 9 \
		snug -p @guard 300 -- /bin/true ::: snug -p @guard 30 -- /bin/true
}
