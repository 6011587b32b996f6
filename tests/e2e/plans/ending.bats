#!/usr/bin/env bats
# Plans that expire, revoked keys and digests, and limits on the trust in a key.
load ../lib/common

setup() {
	common_setup
	LIST=$XDG_CONFIG_HOME/snug/trusted_keys REVOKED=$XDG_CONFIG_HOME/snug/revoked
	mkdir -p "$XDG_CONFIG_HOME/snug"
}

# teammate NAME: writes NAME.pub, and NAME.json, a portable plan that the key has signed.
teammate() {
	XDG_STATE_HOME=$HOME/$1 snugc key show | sed "s/ [^ ]*$/ $1/" >"$1.pub"
	XDG_STATE_HOME=$HOME/$1 snugc --portable -o "$1.json"
}

runs() {
	assert_equal "$(snugx "$@" -- echo ran)" ran
}

# refused TEXT SNUGX-ARGUMENT...
refused() {
	run snugx "${@:2}" -- echo ran
	assert_status 125
	assert_contains "$1"
	[[ ${lines[-1]} != ran ]]
}

digest_of() {
	snugx --verify "$1" | sed -n 's/^digest: //p'
}

@test "a plan runs to the end of its day, or to its second, and no longer" {
	snugc --expires "$(date -ud '1 hour' +%F)" -o today.json
	runs today.json
	snugc --expires "$(TZ=UTC+11 date -d '10 minutes' +%FT%T%:z)" -o soon.json
	runs soon.json

	run snugc --expires "$(date -ud yesterday +%F)" -o old.json
	assert_success
	assert_contains 'has passed'
	refused 'has expired' old.json
	refused 'has expired' --verify old.json
	snugc --expires "$(TZ=UTC-11 date -d '1 minute ago' +%FT%T%:z)" -o old.json
	refused 'has expired' old.json
	jq '.expires = "2999-01-01"' old.json >renewed.json
	refused 'does not match' renewed.json
}

@test "only a whole date is taken, and it is an input like any other" {
	local date

	for date in '' 30d tomorrow 2031-02-30 2031-2-3 31-12-2031 12/31/2031 2031-12-31x 2031-12-31T18:00:00 \
		2031-12-31T25:00:00Z; do
		run snugc --expires "$date"
		assert_status 64
		assert_contains 'is no date' 2031-12-31
	done
	assert_equal "$(TZ=UTC+11 snugc --expires 2999-12-31)" "$(snugc --expires 2999-12-31)"
}

@test "the reports show the end, a later one widens, and check keeps it" {
	snugc -o endless.json
	snugc --expires 2998-01-01 -o early.json
	snugc --expires 2999-01-01 -o late.json
	assert_schema plan early.json
	snugc --dry-run --plan early.json | grep -E '^ +expires +2998-01-01'
	snugc --explain --json --plan early.json | grep 'cannot be started after 2998-01-01'
	snugc diff endless.json early.json
	snugc diff late.json early.json
	refute snugc diff early.json late.json
	refute snugc diff early.json endless.json

	snugc check early.json
	run snugc check -p @perf early.json
	eval "${lines[-1]}"
	assert_equal "$(jq -r .expires early.json)" 2998-01-01
	snugc --expires 2020-01-01 -o old.json
	run snugc check old.json
	assert_contains 'has expired'
}

@test "a revoked key wins over any trust, and a revoked digest spares the signer's other plans" {
	teammate ana
	snugc key trust ana.pub
	snugc -o mine.json
	snugc -p @strict -o other.json
	runs ana.json
	runs mine.json

	{ echo '# left in May' && cat ana.pub && echo && digest_of mine.json; } >revoked
	mv revoked "$REVOKED"
	refused "is revoked in $REVOKED:2" ana.json
	refused "is revoked in $REVOKED:4" mine.json
	runs other.json
	run snugc key list
	assert_contains "revoked in $REVOKED:2"
	snugc key list --json | assert_schema keys
	run snugc key trust ana.pub
	assert_contains 'will not run'

	snugc key show >"$REVOKED"
	refused 'is revoked' other.json
}

@test "a revocation holds however it was pasted or saved" {
	local key digest form

	snugc -o plan.json
	key=$(snugc key show) digest=$(digest_of plan.json)
	for form in $'\xef\xbb\xbf'"$key"$'\r\n' $'# old\r'"$key"$'\r' "until=2999-01-01 $key" "  ${digest^^}" \
		"${digest#*:} # leaked" "$(snugx --verify plan.json)" "$(jq .signature.key plan.json),"; do
		printf %s "$form" >"$REVOKED"
		refused 'is revoked' plan.json
	done
	echo "# $key" >"$REVOKED"
	runs plan.json
}

@test "a list of revocations that is not understood refuses every plan" {
	teammate ana
	snugc -o plan.json
	cp ana.pub "$REVOKED"
	runs plan.json

	cut -c 1-70 ana.pub >>"$REVOKED"
	refused "$REVOKED:2 is no Ed25519" plan.json
	iconv -t UTF-16 ana.pub >"$REVOKED"
	refused 'UTF-8' plan.json
	chmod 0 "$REVOKED"
	refused 'Permission denied' plan.json
	ln -sf absent "$REVOKED"
	refused 'link to nothing' plan.json
}

@test "a sandbox cannot empty a list of revocations that is linked into its project" {
	echo '# none' >revoked
	snug . -- sh -c 'echo "# more" >>revoked'
	ln -s "$PWD/revoked" "$REVOKED"
	refute snug . -- sh -c ': >revoked || rm revoked'
	assert_equal "$(cat revoked)" $'# none\n# more'
}

@test "--for trusts a key for targets in those directories alone" {
	teammate ana
	mkdir -p ~/'team work'/app ~/'team work2' ~/second
	snugc key trust ana.pub --for ~/'team work/' --for ../../second
	runs -C ~/'team work' ana.json
	runs -C ~/'team work'/app ana.json
	runs -C ~/second ana.json
	refused 'only for other directories' -C ~/'team work2' ana.json
	refused 'only for other directories' ana.json
	XDG_STATE_HOME=$HOME/ana snugc -o pinned.json
	refused 'only for other directories' pinned.json

	# Version 0.1.0 trusts each line that starts with the key's type.
	refute grep '^ *ssh-ed25519' "$LIST"
	run snugc key list
	assert_contains "for $HOME/team work" "for $HOME/second"
	snugc key list --json | assert_schema keys
	snugc key untrust ana
	refused untrusted -C ~/second ana.json
}

@test "--for holds for selftest, which signs its own copy of a plan with a command" {
	teammate ana
	mkdir ~/team
	profile marks "secrets.A = { from_command = ['touch', '$HOME/mark'], optional = true, hosts = ['a.test'] }" \
		'allow_hosts = ["a.test"]'
	XDG_STATE_HOME=$HOME/ana snugc --portable -p marks -o ~/portable.json -- true
	XDG_STATE_HOME=$HOME/ana snugc -p marks -o ~/pinned.json -- true
	snugc key trust ana.pub --for ~/team
	for plan in ~/{portable,pinned}.json; do
		run snugc selftest "$plan"
		[[ ! -e ~/mark ]]
		assert_contains 'only for other directories'
	done
	snugx --verify ~/portable.json
	refused 'only for other directories' --verify -C . ~/portable.json
	(cd ~/team && snugc selftest ~/portable.json)
	[[ -e ~/mark ]]
}

@test "a link that a sandbox has put in the place of a trusted directory moves no trust" {
	teammate ana
	mkdir sub ~/private
	snugc key trust ana.pub --for sub
	runs -C sub ana.json
	snug . -- sh -c "rmdir sub && ln -s $HOME/private sub"
	refused 'only for other directories' -C ~/private ana.json
}

@test "--until ends the trust, and trusting a key again replaces its limits" {
	teammate ana
	snugc key trust ana.pub
	run snugc key trust ana.pub --until 2020-01-31
	assert_contains 'replaces the line' 'has passed'
	refused 'trusted only until 2020-01-31' ana.json
	snugc key trust ana.pub --until 2999-01-31
	runs ana.json
	assert_equal "$(cat "$LIST")" "until=2999-01-31 $(cat ana.pub)"
	snugc key trust ana.pub --until 2020-01-31 --for .
	refused 'trusted only until' ana.json
}

@test "a line with a wrong limit trusts nobody, and key list names it" {
	local limit

	teammate ana
	echo "for=~/src/ until=2999-01-01 $(cat ana.pub)"$'\r' >"$LIST"
	runs ana.json
	printf '# the team\r%s\r' "$(cat ana.pub)" >"$LIST"
	runs ana.json
	for limit in until=2999-13-01 for=src 'for="/home' from=here 'until=2020-01-01 until=2999-01-01'; do
		echo "$limit $(cat ana.pub)" >"$LIST"
		refused untrusted ana.json
		run snugc key list
		assert_contains "$LIST:1" 'counts for nothing'
	done
	echo "$(cat ana.pub) until=2020-01-01" >"$LIST"
	run snugc key list
	assert_contains 'only a comment'
}

@test "trust and untrust take a file of several keys" {
	teammate ana
	teammate ben
	{ echo '# the team' && cat ana.pub && echo 'ssh-rsa AAAA old' && echo "until=2020-01-01 $(cat ben.pub)"; } >team
	run snugc key trust team
	assert_contains ' ana: whoever' ' ben: whoever' 'team:3 is no Ed25519 key'
	runs ana.json
	refused 'trusted only until' ben.json
	snugc key trust team --until 2999-01-01
	runs ben.json
	snugc key untrust team
	refused untrusted ana.json
	refused untrusted ben.json
}

@test "a new key says whose it is, and keeps a comment that it has" {
	local key

	key=$(snugc key show)
	assert_equal "${key##* }" "$USER@$(uname -n)"
	echo "${key% *} Ana at work" >"$XDG_STATE_HOME/snug/signing_key.pub"
	snugc >/dev/null
	assert_equal "$(snugc key show)" "${key% *} Ana at work"
	assert_equal "$(snugc key show --json | jq -r '.keys[0].comment')" 'Ana at work'
}
