#!/usr/bin/env bats
# shellcheck disable=SC2016
load ../lib/common

setup() {
	common_setup
	snugc -o plan.json
}

refused() {
	run snugx "$1" -- touch ran
	assert_status 125
	assert_contains "${@:2}"
	[[ ! -e ran ]]
}

# resigned FILTER: the plan, changed by jq and signed by a trusted key.
resigned() {
	[[ -e $HOME/key ]] || { ssh-keygen -qt ed25519 -N '' -f "$HOME/key" && snugc key trust "$HOME/key.pub" 2>/dev/null; }
	jq -cjS "del(.signature) | $1" plan.json >"$HOME/bytes"
	jq --arg key "$(cut -d' ' -f1,2 "$HOME/key.pub")" \
		--arg sshsig "$(ssh-keygen -qY sign -n "${NAMESPACE:-snug-plan}" -f "$HOME/key" <"$HOME/bytes" | grep -v ^- | tr -d '\n')" \
		'.signature = {$key, $sshsig}' "$HOME/bytes"
}

@test "ssh-keygen verifies a plan, and its digest is that of jq's bytes" {
	profile text 'environ.set.WORD = "é \"/\\ 😀"' 'files = [{ at = "/a", text = "a\tb\n" }]'
	snugc -p text -o plan.json
	jq -cjS 'del(.signature)' plan.json >bytes
	echo "me $(snugc key show)" >signers
	{ echo '-----BEGIN SSH SIGNATURE-----' && jq -r .signature.sshsig plan.json | fold -w 70 &&
		echo '-----END SSH SIGNATURE-----'; } >sig
	ssh-keygen -Y verify -f signers -I me -n snug-plan -s sig <bytes
	run snugx --verify plan.json -- touch ran
	assert_output "signer: $(snugc key show | cut -d' ' -f1,2)"$'\n'"digest: sha256:$(sha256sum <bytes | cut -d' ' -f1)"
	[[ ! -e ran ]]
}

@test "a plan survives a formatter, CRLF and a BOM" {
	{ printf '\xef\xbb\xbf' && jq -S --tab . plan.json | sed 's/$/\r/'; } >saved.json
	assert_equal "$(snugx saved.json -- echo ran)" ran
}

@test "a changed or unsigned plan is refused" {
	jq '.mounts += [{at: "/srv", kind: "ro", optional: true, from: ["x"]}]' plan.json >changed.json
	refused changed.json "changed after it was signed"
	jq 'del(.signature)' plan.json >bare.json
	refused bare.json unsigned
	jq '.signature.sshsig |= .[:-8]' plan.json >cut.json
	refused cut.json "does not match"
	NAMESPACE=git resigned . >other.json
	refused other.json "does not match"
}

@test "a damaged plan is refused with its cause" {
	head -c 900 plan.json >cut.json
	refused cut.json damaged
	sed '2s/$/ "snug_plan": 1,/' plan.json >twice.json
	refused twice.json duplicate
	: >empty.json
	refused empty.json "it is empty"
	refused none.json "No such file"
	head -c 17M /dev/zero >large.json
	refused large.json "16 MiB"
	printf '[%.0s' {1..5000} >deep.json
	refused deep.json "128 levels"
}

@test "a signed plan is refused for an unknown key, a newer format, or mounts that meet" {
	resigned . >same.json
	snugx same.json -- true
	resigned '.mounts[0].shiny = true' >unknown.json
	refused unknown.json "unknown key"
	resigned '.snug_plan += 1' >newer.json
	refused newer.json "newer format"
	resigned '.mounts += [{at: "/usr", kind: "tmpfs", from: ["x"]}]' >meet.json
	refused meet.json "meet at /usr"
	resigned '.mounts += [range(10000) | {at: "/m\(.)", kind: "dir", from: ["x"]}]' >many.json
	refused many.json "10,000 mounts"
}

@test "half a million mounts are refused before the plan is parsed" {
	{
		echo '{"snug_plan": 1, "mounts": ['
		seq -f '{"at":"/%.0f","kind":"dir"},' 500000
	} >unfinished.json
	refused unfinished.json "10,000 mounts"
}

@test "the committed plan schema is the one that the table of keys gives" {
	snugc help schema | diff "$ROOT/schema/plan.schema.json" - ||
		fail 'run: build/bin/snugc help schema >schema/plan.schema.json'
}

@test "the reports refuse each plan whose shape snugx refuses, in the same words" {
	local change said

	resigned . >same.json
	snugx same.json -- true
	snugc --dry-run --plan same.json >/dev/null
	for change in '.extra = 1' '.mounts[0].shiny = true' 'del(.mounts[0].from)' 'del(.forbidden)' \
		'.mounts[0].kind = "bind"' '.mounts[0].at = "/usr/../home"' '.mounts[0].source = "usr"' \
		'.mounts[0].service = "absent"' '.network.mode = "all"' '.syscalls[0].errno = "EIO"' \
		'.syscalls[0].arg = 6' '.environ += [{name: "A", value: "{nope}", from: ["x"]}]' \
		'.limits = [{name: "timeout", value: -1, from: ["x"]}]' '.services[0].listen = [{sctp: 1}]' \
		'.services += [{helper: "../../bin/snugc", from: ["x"]}]'; do
		resigned "$change" >bad.json
		refused bad.json "compile it again"
		said=${output#snugx: }
		run snugc --dry-run --plan bad.json
		assert_status 65
		assert_output "snugc: $said"
	done
}

@test "another's key is trusted only from trust until untrust" {
	XDG_STATE_HOME=$HOME/other snugc -o theirs.json
	XDG_STATE_HOME=$HOME/other snugc key show | sed 's/ [^ ]*$/ their laptop\r/' >theirs.pub
	refused theirs.json untrusted "snugc key trust"
	run snugc key trust theirs.pub
	assert_contains "run programs as you"
	snugc key trust theirs.pub
	snugx theirs.json -- true
	assert_equal "$(snugc key list | grep -c 'their laptop$')" 1
	snugc key list --json | assert_schema keys
	snugc key untrust "their laptop"
	refused theirs.json untrusted
	run snugc key untrust theirs.pub
	assert_contains "was not trusted"
}

@test "trust takes one Ed25519 public key, and keeps the rest of the list" {
	ssh-keygen -qt ed25519 -N '' -f key && ssh-keygen -qt ecdsa -N '' -f other
	mkdir -p "$XDG_CONFIG_HOME/snug" && printf '# the team' >"$XDG_CONFIG_HOME/snug/trusted_keys"
	run snugc key trust key
	assert_contains "private key"
	run snugc key trust other.pub
	assert_contains "no Ed25519"
	snugc key trust key.pub && snugc key untrust key.pub
	assert_equal "$(cat "$XDG_CONFIG_HOME/snug/trusted_keys")" "# the team"
}

@test "--key signs through the agent, and does not make the key trusted" {
	need ssh-agent
	ssh-keygen -qt ed25519 -N '' -f "$HOME/key"
	export SSH_AUTH_SOCK=$XDG_RUNTIME_DIR/agent
	background ssh-agent -Da "$SSH_AUTH_SOCK" >/dev/null
	wait_until ssh-add -q "$HOME/key"
	rm "$HOME/key"
	mkdir bin && printf '#!/bin/sh\ntouch %s\n' "$HOME/planted" >bin/ssh-keygen && chmod +x bin/*
	PATH=$PROJECT/bin:$PATH snugc --portable --key "$HOME/key.pub" -o team.json
	[[ ! -e $HOME/planted ]]
	refused team.json untrusted
	snugc key trust "$HOME/key.pub"
	snugx team.json -- true
	ssh-add -qD
	run snugc --key "$HOME/key.pub"
	assert_status 65
	assert_contains ssh-add
}

@test "--expect pins one plan" {
	local digest

	digest=$(snugx --verify plan.json | sed -n 's/^digest: //p')
	snugx --expect "$digest" plan.json -- true
	snugc -p @perf -o plan.json
	run snugx --expect "$digest" plan.json -- true
	assert_status 125
	assert_contains "not the expected"
}

@test "a compiled command is the only one that its plan runs" {
	snugc -o plan.json -- echo one
	assert_equal "$(snugx plan.json) $(snugx plan.json -- echo one)" "one one"
	refused plan.json "only the command"
	run snugc -- echo $'\xff'
	assert_status 65
}

@test "the running plan is read-only inside, and its copy has no signature" {
	snug -- sh -c 'cp plan.json copy && mv copy plan.json'
	refute snugx plan.json -- sh -c 'echo >plan.json'
	refute snugx plan.json -- rm plan.json
	assert_equal "$(snugx - -- cat /dev/stdin <plan.json)" ""
	assert_equal "$(snugx plan.json -- cat /snug/plan.json)" "$(jq -cS 'del(.signature)' plan.json)"
}

@test "the directories above the running plan cannot be renamed" {
	mkdir -p ci/plans && mv plan.json ci/plans
	snug -- sh -c 'mv ci/plans ci/moved && mv ci/moved ci/plans'
	refute snugx ci/plans/plan.json -- mv ci/plans ci/moved
	refute snugx ci/plans/plan.json -- mv ci moved
	snugx ci/plans/plan.json -- touch ci/plans/beside
}

@test "a name is no part of the plan, and is refused if it could be a path" {
	local name

	snugx --name a1 plan.json -- true
	assert_equal "$(snug --name a.b_c-1 -- cat /snug/plan.json)" "$(snug -- cat /snug/plan.json)"
	for name in '' .. a/b -a "$(printf 'a%.0s' {1..65})"; do
		run snug --name="$name" -- true
		assert_status 125
		assert_contains "cannot be a name"
	done
	run snugc --name a1
	assert_status 64
}

@test "a pinned plan is for one home and one target; a portable one is not" {
	mkdir "$HOME/other"
	run snugx -C "$HOME/other" plan.json -- true
	assert_contains "pinned to $PROJECT"
	HOME=$HOME/other refused plan.json "pinned to the home"
	snugc --portable -o plan.json
	refute grep -q "$TEST_DIR" plan.json
	assert_equal "$(snugx -C "$HOME/other" plan.json -- pwd)" "$HOME/other"
	run snugx -C "$HOME" plan.json -- true
	assert_status 125
	assert_contains "cannot be the target"
	run snugc --portable -p @parent-ro
	assert_contains "{target_parent} cannot go into a portable plan"
}

@test "fifty first runs at once end with one key" {
	local pids=()

	rm -r "$XDG_STATE_HOME/snug"
	for n in {1..50}; do
		background snugc -o "$n.json"
		pids+=($!)
	done
	for pid in "${pids[@]}"; do wait "$pid"; done
	assert_equal "$(jq -r .signature.key {1..50}.json | sort -u) $USER@$(uname -n)" "$(snugc key show)"
	assert_equal "$(stat -c '%a %n' "$XDG_STATE_HOME"/snug/* | sed 's| .*/| |' | xargs)" \
		"600 signing_key 644 signing_key.pub"
}

@test "a damaged key is reported and left alone" {
	echo damaged >"$XDG_STATE_HOME/snug/signing_key"
	run snugc
	assert_status 65
	assert_contains "is damaged"
	assert_equal "$(cat "$XDG_STATE_HOME/snug/signing_key")" damaged
}

@test "a service sets only the variables that the plan leaves to it" {
	export YARN_ENABLE_SCRIPTS=0 NPM_CONFIG_OFFLINE=true
	snugc -p @node -o plan.json
	run snugx plan.json -- env
	assert_contains NPM_CONFIG_OFFLINE YARN_ENABLE_SCRIPTS
	resigned '(.environ[] | select(.name == "YARN_*")).name = "YARN_ENABLE"' >"$HOME/narrow.json"
	run snugx "$HOME/narrow.json" -- env
	assert_contains NPM_CONFIG_OFFLINE
	refute_contains YARN_ENABLE
}
