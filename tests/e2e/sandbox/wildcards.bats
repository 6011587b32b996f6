#!/usr/bin/env bats
# * and ** in `hide` and `protect`.
# shellcheck disable=SC2016
load ../lib/common

# write FILE...: each holds its own name.
write() {
	local file

	for file; do
		mkdir -p "$(dirname "$file")" && echo "$file" >"$file"
	done
}

@test "a pattern hides what it matches at each launch, at any depth" {
	write .env a/b/.env a/b/env keys/x.pem keys/deep/y.pem secrets-1/token
	local files=(.env a/b/.env a/b/env keys/x.pem keys/deep/y.pem)
	profile p 'hide = ["{target}/**/.env", "{target}/*/*.pem", "{target}/secrets-*/**"]'
	assert_equal "$(snug . -- cat "${files[@]}" | xargs)" "${files[*]}"

	snugc -p p -o "$HOME/plan.json" .
	assert_schema plan "$HOME/plan.json"
	jq '.services[] | select(.helper == "match").config' "$HOME/plan.json" | assert_schema services/match
	write later/.env
	run snugx "$HOME/plan.json" -- sh -c 'cat "$@" later/.env | xargs; ls secrets-1' - "${files[@]}"
	assert_output 'a/b/env keys/deep/y.pem'
}

@test "a pattern protects what it matches, and a file made later is not covered" {
	write ci/a.sh ci/b.txt
	profile p 'protect = ["{target}/**/*.sh"]'
	run snug -p p . -- sh -c 'echo new >ci/b.txt; echo new >ci/new.sh; echo new >ci/a.sh; rm ci/a.sh'
	assert_equal "$(cat ci/{a.sh,b.txt,new.sh} | xargs)" 'ci/a.sh new new'
}

@test "a watched pattern reports new and changed matches, and review holds them back" {
	write a/old.mk
	profile p 'watch = ["{target}/**/*.mk"]'
	run snug -p p,@target-review . -- sh -c 'echo new | tee a/held.mk >a/applied'
	run snugc changes apply
	assert_contains a/held.mk
	[[ -f a/applied && ! -e a/held.mk ]]

	run snug -p p . -- sh -c 'mkdir b; echo new | tee a/old.mk b/new.mk >b/other'
	assert_contains a/old.mk b/new.mk
	refute_contains b/other
}

@test "a match cannot be brought into view for the next run" {
	write a/b/.env other/file
	profile p 'hide = ["{target}/a/*/.env"]'
	run snug -p p . -- sh -c 'for path in a/b/.env a/b a other; do
		python3 -c "import os, sys; os.rename(*sys.argv[1:])" $path $path.moved; done; chmod 0 a'
	[[ -d other.moved && -d a ]]

	run snug -p p . -- sh -c 'chmod 700 a; cat a/b/.env'
	assert_contains 'cannot be searched'
	refute grep -qx a/b/.env <<<"$output"
	chmod 700 a
	[[ -f a/b/.env ]]
}

@test "a pattern holds in each kind of grant, and under each name of a file" {
	write a/.env "$HOME"/{notes,.dotfiles/app}/one/token
	ln -s .dotfiles/app "$HOME/.app"
	profile grants 'ro = ["~/notes", "~/notes:/elsewhere", "~/.dotfiles"]'
	profile p 'hide = ["{target}/*/.env", "~/notes/*/token", "~/.app/*/token"]'
	local target files=(a/.env {"$HOME"/{notes,.dotfiles/app},/elsewhere}/one/token)

	assert_equal "$(snug -p grants . -- cat "${files[@]}" | wc -l)" 4
	for target in @target-rw @target-scratch @target-review; do
		assert_equal "$(snug -p "grants,p,$target" . -- sh -c 'cat "$@" && echo read' - "${files[@]}")" read
	done
}

@test "a pattern below .git also holds in the git directory of a worktree" {
	need git
	git init -q "$HOME/src/main"
	git -C "$HOME/src/main" -c user.name=a -c user.email=a@a.test commit -q --allow-empty -m first
	git -C "$HOME/src/main" worktree add -q "$HOME/src/tree"
	cd "$HOME/src/main/.git" && write a.key hooks/a.sh && cd "$HOME/src/tree"
	local script='cd ../main/.git; cat a.key; touch hooks/a.sh 2>/dev/null && echo changed'

	run snug -p @git . -- sh -c "$script"
	assert_output $'a.key\nchanged'
	profile p 'hide = ["{target}/.git/*.key"]' 'protect = ["{target}/.git/hooks/*.sh"]'
	run snug -p @git,p . -- sh -c "$script; echo ran"
	assert_output ran
}

@test "a matched link refuses the launch, unless what it leads to is out of sight" {
	write .env real
	mkdir web api && ln -s ../.env web/.env && ln -s absent api/.env
	profile p 'hide = ["{target}/**/.env"]'
	run snug -p p . -- cat web/.env
	assert_success
	assert_output ''

	ln -sf ../real api/.env
	run snug -p p . -- cat api/.env
	assert_status 125
	assert_contains api/.env 'hide the real path too'
	profile real 'hide = ["{target}/real"]'
	run snug -p p,real . -- cat api/.env
	assert_success
	assert_output ''

	profile lenient 'protect = ["{target}/*/.env"]' 'optional = ["{target}/*/.env"]'
	run snug -p lenient . -- true
	assert_success
	assert_contains 'cannot protect'

	ln -s web linked
	profile base 'hide = ["{target}/linked/*"]'
	run snug -p base . -- true
	assert_status 125
	assert_contains 'has a link'
}

@test "a pattern that would hide the target, or match without bound, is refused" {
	profile all 'hide = ["~/*"]'
	run snug -p all . -- true
	assert_status 125
	assert_contains 'would hide the target'

	seq -f '%g.key' 10001 | xargs touch
	profile many 'hide = ["{target}/*.key"]'
	run snug -p many . -- true
	assert_status 125
	assert_contains 'limit of 10,000'
}

@test "in a grant, a wildcard that names no real file is an error" {
	local key

	for key in ro rw overlay staged cache tmpfs ro_entries; do
		profile p "$key = [\"~/notes/*\"]" 'optional = ["~/notes/*"]'
		run snugc -p p .
		assert_failure
		assert_contains "\`$key\` takes no wildcard"
	done
	profile p 'devices = ["/dev/nvidia*"]' 'optional = true'
	run snugc --portable -p p
	assert_contains 'takes no wildcard'

	write "$HOME/notes/*" "$HOME/notes/other"
	profile p 'ro = ["~/notes/*"]'
	run snug -p p . -- ls "$HOME/notes"
	assert_output '*'
}

@test "a star that is part of a name still works as one" {
	write 'a**b' "$HOME/notes/one"
	profile unselected 'hide = ["{target}/**.pem"]'
	profile p 'ro = ["~/notes:/n*"]' 'files = [{ at = "/f*", text = "made\n" }]' \
		'symlink = [{ at = "/l*", target = "/f*" }]'
	profile hides 'hide = ["{target}/a**b"]'
	run snug -p p . -- cat '/l*' 'a**b' '/n*/one'
	assert_output $'made\na**b\n'"$HOME/notes/one"
	run snug -p p,hides . -- cat '/l*' 'a**b'
	assert_output made
}

@test "the wildcards of other tools are pointed out" {
	profile p 'hide = ["{target}/**.pem"]'
	run snugc -p p .
	assert_failure
	assert_contains '**/*.pem'
	profile p 'hide = ["{target}/id_[dr]sa"]'
	run snugc -p p .
	assert_contains 'is no wildcard'
}

@test "the reports know a pattern" {
	write a/.env a/run.sh
	profile p 'hide = ["{target}/**/.env"]' 'protect = ["{target}/*/*.sh"]'
	run snugc -p p --explain --json .
	assert_contains 'cannot see what matches ./**/.env at launch' 'files made later'
	snugc -p p --dry-run . | grep -E 'hide +\{target\}/\*\*/\.env'

	snugc why a/.env
	run snugc why -p p a/.env
	assert_status 1
	assert_contains 'is hidden (hide {target}/**/.env)' 'exists at launch'
	run snugc why -p p a/run.sh
	assert_contains 'is read-only (protect {target}/*/*.sh)'

	snugc -o "$HOME/without.json" . && snugc -p p -o "$HOME/with.json" .
	snugc diff "$HOME/without.json" "$HOME/with.json"
	run snugc diff "$HOME/with.json" "$HOME/without.json"
	assert_status 1
	assert_contains '**/.env'
}
