#!/usr/bin/env bats
# The network of the machine's real root, and doors between users.
# shellcheck disable=SC2016 # an inner shell expands these

load ../lib/common

# Runs in a network that has nothing but loopback.
offline() {
	exec unshare --net sh -c 'ip link set lo up && exec "$@"' sh "$@"
}

@test "root's pasta starts, and dies with snugx" {
	local helper pasta

	need pasta
	[[ -w /dev/net/tun ]] || skip "needs /dev/net/tun"
	background offline snug -p @net . -- sh -c 'ip -brief address >addresses; exec sleep 99'
	wait_until grep -qs snug0.*198.19.255.2 addresses
	helper=$(pgrep -P $! pasta)
	pasta=$(pgrep -P "$helper")

	kill -KILL $!
	wait_until test ! -e "/proc/$pasta/exe"
}

@test "root's gateway serves a list, masks a secret and reports what it refused" {
	local world='echo 127.0.0.1 a.test b.test >hosts && mount --bind hosts /etc/hosts || exit
		python3 "$ROOT/tests/e2e/lib/server.py" 127.0.0.1 443 both.pem &
		until [ -e requests ] || ! kill -0 $!; do sleep 0.02; done
		"$@"; kill $!'

	openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=a.test \
		-addext subjectAltName=DNS:a.test -keyout key.pem -out ~/ca.pem 2>/dev/null
	cat key.pem ~/ca.pem >both.pem
	profile list 'allow_hosts = ["a.test", "127.0.0.1:443"]' \
		'secrets.TOKEN = { from_env = "REAL", hosts = ["a.test"] }'
	ROOT=$ROOT REAL=dummy-for-root SSL_CERT_FILE=~/ca.pem run offline unshare --mount sh -c "$world" sh \
		snug -p list . -- sh -c 'curl -sS -H "X-Key: $TOKEN" https://a.test/headers
			curl -s https://b.test/ http://a.test:7000/'
	assert_contains "X-Key: dummy-for-root" 'allow_hosts = ["b.test", "a.test:7000"]'
}

@test "@net-host follows the system's link from resolv.conf into /run, and a dangling one stops nothing" {
	local linked='mount --bind "$TEST_DIR/etc" /etc && mount -t tmpfs -o mode=755 none /run'
	local show=(snug -p @net-host . -- sh -c 'cat /etc/resolv.conf 2>/dev/null; ls /run/resolve; echo ran')

	mkdir "$TEST_DIR/etc"
	cp -a /etc/{passwd,group,nsswitch.conf} "$TEST_DIR/etc"
	ln -s ../run/resolve/stub.conf "$TEST_DIR/etc/resolv.conf"
	run offline unshare --mount sh -c "$linked"' && mkdir /run/resolve && touch /run/resolve/other &&
		echo nameserver 127.0.0.53 >/run/resolve/stub.conf && exec "$@"' sh "${show[@]}"
	assert_output $'nameserver 127.0.0.53\nstub.conf\nran'
	run offline unshare --mount sh -c "$linked"' && exec "$@"' sh "${show[@]}"
	assert_success
	assert_contains ran
}

@test "another user is not handed a sandbox's doors" {
	local ask='import os, socket, sys
os.chdir(sys.argv[1])
socket.socket(socket.AF_UNIX).connect(sys.argv[2])' found

	profile doors 'listen_names = ["web"]'
	background offline snug -p doors . -- sh -c 'touch up; exec sleep 99'
	wait_until test -e up
	found=$(find "$XDG_STATE_HOME/snug/live" -type s)

	python3 -c "$ask" "${found%/*}" "${found##*/}"
	run as teammate python3 -c "$ask" "${found%/*}" "${found##*/}"
	assert_contains 'Permission denied'
}
