#!/usr/bin/env bats
# Containers and the network, in the mock world.
# shellcheck disable=SC2016

load ../e2e/lib/common
load ../e2e/lib/engine
load ../e2e/lib/world

setup_file() {
	make_root_archive
	grep -qs "^$(id -un):" /etc/subuid || return 0
	world_start --subuids
	world name registry.test 203.0.113.20
	world name allowed.test 203.0.113.10
	world name other.test 203.0.113.11
	world mock internet http:80
	world mock host http:8000
	world serve internet 443 python3 "$BATS_TEST_DIRNAME/../e2e/lib/registry.py" "$BOX" \
		"$BATS_FILE_TMPDIR" 443 "$(world certificate registry.test)"
}

teardown_file() { world_stop; }

setup() {
	TEST_TIMEOUT=180 engine_setup
	world forget
	mkdir -p "$HOME/.config/containers" "$HOME/authority/registry.test"
	cp "$WORLD/ca.pem" "$HOME/authority/registry.test/ca.crt"
	profile registry 'allow_hosts = ["registry.test"]' 'ro = ["~/authority:/etc/containers/certs.d"]'
}

teardown() {
	common_teardown
	world host snugc engine gc --all &>/dev/null || true
}

inside() {
	world host snug "${ENGINE[@]}" . -- bash -ec "$1"
}

@test "an image is pulled from a registry only if the sandbox may reach it" {
	run inside 'podman pull -q registry.test/one'
	assert_failure

	ENGINE+=(-p registry)
	run --separate-stderr inside '
		docker run --rm registry.test/one cat /owned/file
		podman rmi -a >/dev/null
		podman run --rm registry.test/two cat /owned/file'
	assert_output $'theirs\ntheirs'
}

@test "a signature policy carries over with its key" {
	need gpg
	gpg -q --batch --passphrase '' --quick-generate-key signer@example.test ed25519 sign
	gpg --export >"$HOME/signer.gpg"
	jq -n --arg digest "$(<"$BATS_FILE_TMPDIR/digest")" '{optional: {}, critical: {
		type: "atomic container signature", image: {"docker-manifest-digest": $digest},
		identity: {"docker-reference": "registry.test/signed:latest"}}}' |
		gpg -q --sign >"$BATS_FILE_TMPDIR/signed.sig"
	jq -n --arg key "$HOME/signer.gpg" \
		'{default: [{type: "signedBy", keyType: "GPGKeys", keyPath: $key}]}' \
		>"$HOME/.config/containers/policy.json"

	ENGINE+=(-p registry)
	run inside '
		podman pull -q registry.test/unsigned || echo refused
		podman pull -q registry.test/signed
		podman images --format "have {{.Repository}}"'
	assert_success
	assert_contains 'signature was required' refused 'have registry.test/signed'
	refute_contains 'have registry.test/unsigned'
}

@test "a sigstore policy carries over with its key and the user's registries.d" {
	local rules=$HOME/.config/containers made=$BATS_FILE_TMPDIR name

	need openssl
	for name in trusted stranger; do
		openssl ecparam -name prime256v1 -genkey -noout -out "$HOME/$name.key"
		jq -n --arg digest "$(<"$made/digest")" --arg image "registry.test/$name" '{optional: {}, critical: {
			type: "cosign container image signature", image: {"docker-manifest-digest": $digest},
			identity: {"docker-reference": $image}}}' >"$made/$name.payload"
		openssl dgst -sha256 -sign "$HOME/$name.key" -out "$made/$name.sigstore" "$made/$name.payload"
	done
	openssl pkey -in "$HOME/trusted.key" -pubout -out "$HOME/trusted.pub"
	jq -n --arg key "$HOME/trusted.pub" '{default: [{type: "sigstoreSigned", keyPath: $key,
		signedIdentity: {type: "matchRepository"}}]}' >"$rules/policy.json"

	ENGINE+=(-p registry)
	run inside 'podman pull -q registry.test/trusted'
	assert_contains 'signature was required'

	mkdir "$rules/registries.d"
	printf 'docker:\n  registry.test:\n    use-sigstore-attachments: true\n' >"$rules/registries.d/test.yaml"
	run inside '
		podman pull -q registry.test/stranger || echo refused
		podman pull -q registry.test/trusted || true
		podman images --format "have {{.Repository}}"'
	assert_contains refused
	refute_contains 'signature was required' 'have registry.test/stranger'
	# Debian 12's podman finds the signature, and then has no code to check it.
	[[ $output == *'sigstore disabled'* ]] || assert_contains 'have registry.test/trusted'
}

@test "without the filter, a privileged container reaches only the allowed hosts" {
	profile one 'allow_hosts = ["allowed.test"]'
	ENGINE+=(-p one)
	compile_unfiltered
	cat >probe <<-'END'
		ip route add default dev lo && echo "changed the routes"
		for host in allowed.test other.test 203.0.113.11 192.0.2.2:8000 127.0.0.1:8000; do
			wget -qO- "http://$host/"
		done
	END
	run world host snugx "$TEST_DIR/unfiltered.json" -- bash -c \
		"$(unfiltered 'privileged -i box sh <probe')"
	assert_contains 'hello from 203.0.113.10 80'
	refute_contains 'changed the routes'
	refute grep 203.0.113.11 "$WORLD/internet.log"
	assert_equal "$(<"$WORLD/host.log")" ''
}

@test "a container has the internet with @net, and the host's loopback only with @net-host" {
	need pasta
	ENGINE=(-p '@podman-socket,@net')
	run with_box 'docker run --rm box sh -c "wget -qO- http://other.test/; wget -qO- http://127.0.0.1:8000/"'
	assert_contains 'hello from 203.0.113.11 80'
	assert_equal "$(<"$WORLD/host.log")" ''

	ENGINE=(-p '@podman-socket,@net-host')
	run inside 'docker run --rm box wget -qO- http://127.0.0.1:8000/'
	assert_output 'hello from 127.0.0.1 8000'
}

@test "a published port is in the sandbox's network, and leads to none of the host's" {
	local script='docker run -d --init -p 8081:8000 box sleep 99 >/dev/null
		grep -c ":1F91 " /proc/net/tcp
		curl -s localhost:8081 || echo "no answer"'

	need curl
	run world host curl -s localhost:8000
	assert_contains hello
	run with_box "$script"
	assert_output $'1\nno answer'

	ENGINE=(-p '@podman-socket,@net-host')
	run inside "$script"
	assert_contains '8000/tcp is already allocated to another program'
}

@test "in the host's network, a container is kept from the host's abstract sockets" {
	snugc doctor --json | jq -e '.checks[] | select(.name == "landlock").status == "ok"' ||
		skip "needs Linux 6.12"
	printf %s 'import socket; socket.socket(socket.AF_UNIX).connect("\0display"); print("connected")' >dial
	world serve host 8001 python3 -c 'import signal, socket
display = socket.create_server("\0display", family=socket.AF_UNIX)
ready = socket.create_server(("", 8001))
signal.pause()'
	run world host python3 dial
	assert_output connected

	ENGINE=(-p '@podman-socket,@net-host')
	run with_box 'for path in /usr /lib /lib64; do [[ ! -e $path ]] || system+=(-v "$path:$path"); done
		docker run --rm -i "${system[@]}" box /usr/bin/python3 <dial'
	assert_contains PermissionError
}

@test "the engine pulls from a secret's host, and holds no secret" {
	profile token 'allow_hosts = ["registry.test"]' \
		'secrets.TOKEN = { from_env = "REAL_TOKEN", hosts = ["registry.test"] }'
	ENGINE+=(-p token)
	compile_unfiltered
	REAL_TOKEN=topsecret SSL_CERT_FILE=$WORLD/ca.pem run world host snugx \
		"$TEST_DIR/unfiltered.json" -- bash -c "$(unfiltered '
		docker run --rm -v "$SSL_CERT_FILE:/ca.pem" registry.test/one grep -m 1 BEGIN /ca.pem
		privileged -v /proc:/engine box sh -c "cat /engine/*/environ" | tr "\0" " "')"
	assert_contains 'BEGIN CERTIFICATE' LISTEN_FDS=1
	refute_contains topsecret
}
