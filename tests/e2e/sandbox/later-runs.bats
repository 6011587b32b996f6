#!/usr/bin/env bats
# What one run leaves in the project must not widen the next.
# shellcheck disable=SC2016 # the shell inside expands these
load ../lib/common

@test "a link does not borrow another file's approval" {
	echo private >~/notes
	mkdir ci ../other
	printf '[profile.dev]\n' | tee snug.toml >ci/snug.toml
	printf '[profile.dev]\nro = ["~/notes"]\n' >../other/snug.toml
	snugc allow snug.toml ci/snug.toml ../other/snug.toml
	snug -f ../other/snug.toml -p dev . -- cat ~/notes

	snug -f "$PWD/snug.toml" -p dev . -- sh -c 'ln -sf ../other/snug.toml . && rm -r ci && ln -s ../other ci'
	for file in snug.toml ci/snug.toml; do
		run snug -f "$file" -p dev . -- cat ~/notes
		assert_status 65
		assert_contains "has not been allowed"
	done

	snugc allow ./snug.toml
	snug -f snug.toml -p dev . -- cat ~/notes
}

@test "-o writes through no link that a sandbox could have planted" {
	mkdir ../other
	ln -s other ../mine
	snugc -o ../mine/plan.json
	rm ../other/plan.json

	snug . -- ln -s ../other out
	run snugc -o out/plan.json
	assert_status 65
	assert_contains "could have planted" "$HOME/src/other"
	refute snugc --portable -o out/plan.json
	[[ ! -e ../other/plan.json ]]
}

@test "a trust list that is a link into the target is out of reach" {
	echo '# mine' >trusted_keys
	snug . -- sh -c 'echo "# also mine" >>trusted_keys'
	mkdir -p "$XDG_CONFIG_HOME/snug"
	ln -s "$PWD/trusted_keys" "$XDG_CONFIG_HOME/snug/"

	run snug . -- sh -c 'cat trusted_keys; rm -f trusted_keys; echo added >>trusted_keys'
	assert_failure
	refute_contains mine
	assert_equal "$(cat trusted_keys)" $'# mine\n# also mine'
	snugc --portable -o ~/plan.json
	refute snugx ~/plan.json -- grep mine trusted_keys
}

@test "a profiles.d that is a link into the target is warned of, even while it is empty" {
	mkdir -p profiles "$XDG_CONFIG_HOME/snug"
	ln -s "$PWD/profiles" "$XDG_CONFIG_HOME/snug/profiles.d"
	run snug . -- true
	assert_success
	assert_contains "steer later runs"
}

@test "parents stay put through every writable grant around a restriction" {
	mkdir -p ~/work/team/app
	echo private >~/work/team/app/.env
	profile wide 'rw = ["~/work"]'
	profile secret 'hide = ["{target}/.env"]'
	snug -p wide ~/work/team/app -- sh -c 'cd ~/work && mv team moved && mv moved team'

	for narrowing in secret @target-scratch @target-review; do
		run snug -p "wide,$narrowing" ~/work/team/app -- mv ~/work/team ~/work/moved
		assert_failure
		assert_contains busy
	done
}

@test "nesting beside a restriction in a writable grant is warned of" {
	profile secret 'hide = ["{target}/.env"]'
	run snug -p secret,@nesting . -- true
	assert_success
	assert_contains "secret.toml:2" "can rename or remove {target}/.env"

	for quiet in secret secret,@nesting,@strict secret,@nesting,@target-scratch @guard,@nesting; do
		run snug -p "$quiet" . -- true
		assert_output ""
	done
}

@test "a link does not turn the target into another repository's worktree" {
	git init -q ../library
	git -C ../library -c user.name=A -c user.email=a@example.test commit -q --allow-empty -m private
	git -C ../library worktree add -q "$PWD/vendor"
	run snug -p @git vendor -- git log --format=%s
	assert_output private

	snug -p @git . -- sh -c 'cp vendor/.git .git && rm -r vendor && ln -s . vendor'
	run snug -p @git . -- git log --format=%s
	assert_failure
	assert_contains "is not granted"
}

@test "a portable plan pins the parents of a path that turns out to lie in the target" {
	mkdir -p conf/live other/live
	echo private | tee conf/live/token >other/live/token
	snug . -- sh -c 'mv conf/live conf/moved && mv conf/moved conf/live'
	profile secret "hide = ['~/src/project/conf/live/token', '$PROJECT/other/live/token']"
	snugc --portable -p secret -o ~/plan.json

	for directory in conf other; do
		run snugx ~/plan.json -- sh -c "cat $directory/live/token; mv $directory/live $directory/moved"
		assert_contains busy
		refute_contains private
	done
}
