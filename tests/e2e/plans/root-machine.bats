#!/usr/bin/env bats
# /etc/snug: the ceiling, and revocations for the whole machine.
# shellcheck disable=SC2016
load ../lib/common

CEILING=/etc/snug/ceiling.json

# The file has a mount namespace of its own.
setup_file() {
	cp -a /etc "$BATS_FILE_TMPDIR/etc"
	mkdir -p "$BATS_FILE_TMPDIR/etc/snug"
	mount --bind "$BATS_FILE_TMPDIR/etc" /etc
}

teardown_file() {
	umount -l /etc
}

setup() {
	common_setup
	mount -t tmpfs -o mode=755 snug /etc/snug
	as tester mkdir -p "$TEST_DIR"/tester/{project,.config/snug/profiles.d}
	cd "$TEST_DIR/tester/project" || return
}

teardown() {
	common_teardown
	umount -l /etc/snug
}

ceiling() {
	profile ceiling "$@"
	snugc --portable -p ceiling -o "$CEILING" 2>/dev/null
}

users_profile() {
	XDG_CONFIG_HOME=$TEST_DIR/tester/.config profile "$@"
}

runs() {
	assert_equal "$(as tester "$@" -- echo ran)" ran
}

# refused TEXT COMMAND...
refused() {
	run as tester "${@:2}" -- touch ran
	assert_status 125
	assert_contains "$1"
	[[ ! -e ran ]]
}

@test "the example's commands give a ceiling that admits what init proposes, and no more" {
	need git
	as tester git init -q .
	as tester touch package.json ../.bashrc
	as tester snugc -p @net-host -o before.json
	runs snugx before.json
	cp "$ROOT"/examples/ceiling/* "$PROJECT"
	(cd "$PROJECT" && grep -E '^(snugc|sudo) ' README.md | sed 's/^sudo //' | sh -e)

	as tester snugc init -y
	as tester snugc grant @claude @limits host a.test
	runs snug
	refused 'has network host (@net-host)' snugx before.json
	refused "$CEILING" snug -p @net-host
	run as tester snug --explain -p @net-host
	assert_success
	assert_contains 'will not run here'
	as tester snugc doctor | grep '^ok  *overlay'
}

@test "the ceiling binds every signer, root, and the target of a portable plan" {
	local old=$ROOT/tests/fixtures/format-1/portable.json

	as tester mkdir ../.ssh
	as tester snugc --portable -o plan.json
	jq -r .signature.key "$old" >/etc/snug/trusted_keys
	as tester snugx "$old" -- true
	runs snugx -C ../.ssh plan.json

	ceiling 'include = []'
	runs snugx plan.json
	refused 'has target ~/.ssh' snugx -C ../.ssh plan.json
	refused 'lacks' snugx "$old"
	snug "$PROJECT" -- true
	run snug -p @perf "$PROJECT" -- true
	assert_status 125
}

@test "one of the system's links takes no grant past the ceiling" {
	mount -t tmpfs -o mode=755 system /mnt
	mkdir -p /mnt/{public/inner,private}
	ln -s ../private /mnt/public/out
	ln -s inner /mnt/public/in
	users_profile inner "ro = [\"/mnt/public/in\"]"
	users_profile outer "ro = [\"/mnt/public/out\"]"
	runs snug -p outer
	ceiling "ro = [\"/mnt/public\"]"
	runs snug -p inner
	refused public/out snug -p outer
}

@test "a ceiling that is damaged, or that a user can change, refuses all" {
	local good=$TEST_DIR/good.json fault

	ceiling 'include = []'
	cp "$CEILING" "$good"
	as tester snugc -o plan.json
	for fault in 'truncate -s 900 $0' ': >$0' 'chmod o+w $0' 'chown tester $0' 'chown teammate $0' \
		'chgrp tester $0; chmod g+w $0' 'chmod 600 $0' 'chmod o+w /etc/snug' 'chmod 700 /etc/snug' \
		'rm $0; mkfifo $0' 'ln -sf absent $0' 'cp $0 .; ln -sf "$PWD/ceiling.json" $0' \
		'sed -i "s/\"hostname\"/\"novel\"/" $0'; do
		rm "$CEILING" && cp "$good" "$CEILING" && chmod 755 /etc/snug
		runs snugx plan.json
		sh -c "$fault" "$CEILING"
		refused /etc/snug snugx plan.json
	done
	assert_contains 'no plan runs until root has repaired'

	{ printf '\xef\xbb\xbf' && jq -S 'del(.signature)' "$good" | sed 's/$/\r/'; } >/etc/snug/saved.json
	ln -sf saved.json "$CEILING"
	runs snug
	runs unshare -c snug
}

@test "staged commits can be reviewed and applied under a ceiling that demands review and limits" {
	need git
	ceiling 'include = ["@git", "@target-review"]' 'limits.timeout = "1h"'
	users_profile work 'include = ["@git", "@target-review"]' 'limits.timeout = "1h"'
	printf '[user]\nname = T\nemail = t@a.test\n' >../.gitconfig
	as tester sh -ec 'git init -q; git commit -q --allow-empty -m first'
	refused timeout snug -p @git,@target-review
	as tester snug -p work -- sh -ec 'touch new; git add new; git commit -qm second'
	as tester snugc changes apply
	assert_equal "$(as tester git log --format=%s | xargs)" 'second first'

	as tester snug --name other -p work -- git commit -q --allow-empty -m third
	as tester snugc changes apply --name other
	assert_equal "$(as tester git log --format=%s | xargs)" 'third second first'

	local place=../.local/share/snug/targets/a/staged/b/scratch/c
	as tester mkdir -p "$place"
	as tester snugc --portable -o "$place/plan"
	refused timeout snugx "$place/plan"
}

@test "a plan that a sandbox has put into its cache is not taken for the one that reads commits" {
	as tester mkdir ../private
	echo dummy-private >../private/file
	users_profile caching 'cache = ["~/cache"]'
	users_profile prying 'ro = ["~/private", "{target}"]'
	as tester snugc --no-defaults -p @sys,prying -o old.json
	assert_equal "$(as tester snugx old.json -- cat ../private/file)" dummy-private
	ceiling 'cache = ["~/cache"]'
	as tester snug -p caching -- sh -c 'cp old.json ~/cache/plan'
	as tester ln -s "$(find "$TEST_DIR/tester/.local/share/snug" -name plan)" plan.json
	run as tester snugx - -- cat ../private/file <plan.json
	assert_status 125
	assert_contains "$CEILING"
}

@test "snugc ask refuses a host beyond the ceiling without asking" {
	need curl
	ceiling 'allow_hosts = ["*.a.test"]' 'ask_hosts = true'
	users_profile asking 'ask_hosts = true'
	mkfifo answers && exec 8<>answers
	as tester snugc ask <answers &>"$TEST_DIR/asked" 3>&- 4>&- 8>&- &
	wait_until grep -qs answering "$TEST_DIR/asked"
	printf 'y\ny\n' >&8
	as tester unshare -cn snug -p asking -- sh -c 'curl -m 5 http://b.test; curl -m 2 http://x.a.test; true'
	run cat "$TEST_DIR/asked"
	assert_contains 'refused b.test' "$CEILING" 'allowed x.a.test'
	refute_contains 'Allow b.test'
}

@test "snugc grant keeps a set-up, and a running sandbox, within the ceiling" {
	ceiling 'allow_hosts = ["*.a.test"]'
	as tester snugc grant host x.a.test
	background as tester unshare -cn snug --name held -- sh -c 'touch up; exec sleep 999'
	wait_until test -e up
	run as tester snugc grant host y.a.test
	assert_contains 'held has y.a.test now'
	run as tester snugc grant host b.test
	assert_failure
	assert_contains 'nothing is changed' "$CEILING"

	echo 'ro = ["/etc"]' | as tester tee -a "$TEST_DIR"/tester/.config/snug/projects/*.toml
	run as tester snugc grant host b.test
	assert_contains 'held does not gain b.test' "$CEILING"
}

@test "a host that the ceiling denies is not added to a run that is older than the ceiling" {
	as tester snugc grant host a.test
	background as tester unshare -cn snug --name held -- sh -c 'touch up; exec sleep 999'
	wait_until test -e up
	ceiling 'allow_hosts = ["*.test"]' 'deny_hosts = ["*.b.test"]'
	run as tester snugc grant host b.test host x.b.test
	assert_contains 'held has b.test now' 'held does not gain x.b.test' "$CEILING"
}

@test "one file revokes a key for every user, whoever trusts it" {
	as teammate snugc --portable >theirs.json
	as teammate snugc key show | tee theirs.pub >/etc/snug/trusted_keys
	as tester snugc key trust theirs.pub
	runs snugx theirs.json
	cp theirs.pub /etc/snug/revoked
	refused 'revoked in /etc/snug/revoked:1' snugx theirs.json
	runs snug
	run as teammate snugx --verify theirs.json
	assert_status 125
}

@test "the dates, the lists of keys and the ceiling of format 2 are read" {
	local fixtures=$ROOT/tests/fixtures/format-2/signers

	mkdir -p "$TEST_DIR/homes/fixture/team work"
	mount --bind "$TEST_DIR/homes" /home
	as tester mkdir ../other
	cp "$fixtures"/{trusted_keys,revoked,ceiling.json} /etc/snug
	runs snugx -C '/home/fixture/team work' "$fixtures/lasting.json"
	runs snugx -C ../other "$fixtures/lasting.json"
	refused 'only for other directories' snugx "$fixtures/lasting.json"
	refused 'has expired' snugx -C ../other "$fixtures/expired.json"
	refused /etc/snug/revoked:4 snugx -C ../other "$fixtures/withdrawn.json"
	refused 'trusted only until' snugx "$fixtures/ben.json"
	refused /etc/snug/revoked:2 snugx "$fixtures/cal.json"
	refused 'has network host' snug -p @net-host
	umount /home
}
