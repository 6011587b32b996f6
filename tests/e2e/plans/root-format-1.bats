#!/usr/bin/env bats
# What version 0.1.0 stored must open in every later one. The stores are named for their paths, so
# the home has to be where it was.
load ../lib/common

setup() {
	common_setup
	FIXTURES=$ROOT/tests/fixtures/format-1
	mkdir -p "$TEST_DIR/homes/fixture"
	mount --bind "$TEST_DIR/homes" /home
	tar -xf "$FIXTURES/home.tar.gz" --xattrs --xattrs-include='user.*' -C /home/fixture
	cp "$FIXTURES/profiles.toml" /home/fixture/.config/snug/profiles.d
	chown -hR tester: /home/fixture
	cd /home/fixture/project || return
}

owner() {
	as tester env -u XDG_CONFIG_HOME -u XDG_STATE_HOME -u XDG_DATA_HOME HOME=/home/fixture "$@"
}

@test "plans of format 1 verify and can be read" {
	local plan

	for plan in "$FIXTURES"/*.json; do
		owner snugx --verify "$plan"
		run owner snugc --dry-run --plan "$plan"
		assert_success
		assert_contains /usr
	done
}

@test "a portable plan of format 1 runs, with its helpers" {
	run owner snugx "$FIXTURES/portable.json" -- sh -c 'cat ~/f; getent hosts a.test >/dev/null && echo " a.test"'
	assert_contains 'hello a.test'
	run owner snugx "$FIXTURES/portable.json" -- rm changed
	assert_status 125
}

@test "the abbreviations of version 0.1.0 mean what they did" {
	assert_equal "$(snugc --exp --n -p @sys,@target-rw)" "$(snugc --explain --no-defaults -p @sys,@target-rw)"
	run snugc --e
	assert_contains Lacks
}

@test "profiles of format 1 compile" {
	local name

	while read -r name; do
		owner snugc -p "$name" >/dev/null
	done < <(sed -n 's/^\[profile\.\(.*\)\]$/\1/p' "$FIXTURES/profiles.toml")
}

@test "the key, the preferences and an approval of format 1 hold" {
	assert_equal "$(owner snugc key show | cut -d ' ' -f 2)" "$(cut -d ' ' -f 2 ../key.pub)"
	run owner snug -f snug.toml -p approved . -- sh -c 'printenv EDITOR; df --output=size /tmp'
	assert_contains vi 65536
}

@test "a cache and staged changes of format 1 are seen, and can be applied" {
	run owner snugx "$FIXTURES/pinned.json" -- sh -c 'cat ~/cache/file changed; ls deleted gone/*'
	assert_contains $'cached\nnew\n' "'deleted': No such" "'gone/*': No such"
	# Unpacking has changed each file of the project since the run.
	owner snugc changes apply --force
	assert_equal "$(find . -mindepth 1 | sort | xargs)" './added ./changed ./gone ./snug.toml'
	run owner snugc changes
	assert_contains .envrc 'held back'
}

@test "gc finds the project of a store of format 1, and keeps its changes" {
	cd .. && mv project moved
	run owner snugc gc
	assert_success
	assert_contains '/home/fixture/project  (gone)' '`cache` directories: removed' 'kept, as changes wait'
	run owner snugc changes --all
	assert_contains /home/fixture/project
}

# The ledger knows each file by its inode and ctime, which no archive can keep.
renew_stamps() {
	local ledger kind stamp path

	ledger=$(grep -lzx "root $PWD" ../.local/share/snug/targets/*/staged/*/ledger)
	cp "$ledger" "$TEST_DIR/ledger"
	while read -rd '' kind stamp path; do
		case $kind:$stamp in
		base:*:*) stamp=$(stat -c %i:%.9Z "$path" | sed -E 's/\.0*(.)/.\1/') ;;
		base:*/*) stamp=$(stat -c %i/%a "$path") ;;
		esac
		printf '%s\0' "$kind $stamp${path:+ $path}"
	done <"$TEST_DIR/ledger" >"$ledger"
}

@test "commits that format 1 staged are listed and applied, beside what the host has done since" {
	need git
	tar -xf "$FIXTURES/commits.tar.gz" --xattrs --xattrs-include='user.*' -C /home/fixture
	chown -hR tester: /home/fixture
	cd ../repository
	renew_stamps
	owner sh -ec 'git update-ref refs/heads/mine "$(git commit-tree -p mine -m host mine:)"; git gc -q'
	run owner snugc changes
	assert_contains 'modified list' 'here  (renamed from moved)' refs/{heads/topic,tags/v1,stash} \
		' second' ' third' 'pre-commit  (held back'
	refute_contains conflict

	owner snugc changes apply
	assert_equal "$(owner git log --no-walk=unsorted --format=%s main topic v1^ mine | xargs)" \
		'second third first host'
	assert_equal "$(owner git status -s | xargs)" 'A indexed ?? loose'
	owner git stash show -p | grep -x +stashed
	owner git fsck --strict
	[[ ! -e .git/hooks ]]
	owner snugc changes undo
	assert_equal "$(owner git log --format=%s main; owner git status -s)" first
}
