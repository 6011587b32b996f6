# shellcheck shell=bash
# A mock network in namespaces of its own: a "host" to run snug on, and an "internet" behind its
# router. It has no way out, and needs no root.
#
#	load lib/world
#	setup_file() {
#		world_start
#		world name example.test 203.0.113.10 2001:db8:2::10
#		world mock internet http:80 https:443
#	}
#	teardown_file() { world_stop; }
#	setup() { world forget; }
#	@test "..." {
#		world host snug -p @net . -- curl http://example.test/
#		grep '^http 203.0.113.10 80 GET / ' "$WORLD/internet.log"
#	}
#
# Addresses
#	host      192.0.2.2, 192.0.2.3, 2001:db8:1::2 and fe80::2 on eth0; a resolver on 127.0.0.53
#	internet  all of 203.0.113.0/24; 2001:db8:2::10 and ::11; 10.0.0.5, for a private address;
#	          the router, 192.0.2.1 and 2001:db8:1::1
#
# Commands. SIDE is host or internet. The environment and the directory are the caller's.
#	world SIDE COMMAND...        Run as the test's own user, with no capabilities. It is an exec,
#	                             so after `world host snug ... &`, $! is snug.
#	world root SIDE COMMAND...   Run as the world's root, for ip and mount.
#	world name NAME ADDRESS...   Make NAME resolve, to these alone. NAME may be '*.example.test'.
#	                             With the address "silent", a question about it is never answered.
#	world mock SIDE KIND:PORT... Start mocks on all of SIDE's addresses, or with KIND:PORT@ADDRESS
#	                             on one. Returns once they listen.
#	world serve SIDE PORT COMMAND...
#	                             Start any server (sshd -D, a registry) as the user, with its output
#	                             in $WORLD/serve.PORT.log. Returns once TCP port PORT listens. Ports
#	                             below 1024 can be had on the internet only.
#	world listening SIDE PORT    Wait until TCP port PORT listens.
#	world certificate NAME       Print the path of a PEM file with a key and a certificate for NAME,
#	                             signed by $WORLD/ca.pem. Copy that into the target for clients.
#	world forget                 Empty the mocks' logs.
#
# Mocks write to $WORLD/SIDE.log before they answer. ADDRESS is the one that was dialled.
#	tcp    "tcp ADDRESS PORT" for each connection. Sends "hello from ADDRESS PORT\n", then echoes.
#	udp    "udp ADDRESS PORT TEXT" for each datagram, which it echoes.
#	http   the tcp line, then for each request "http ADDRESS PORT METHOD PATH HOST", a line
#	       "header NAME: VALUE" for each header and, if there is a body, "body LENGTH FIRST-BYTES".
#	       Answers with the file $WORLD/www/PATH if there is one, or else the greeting above.
#	       The status is 401 if Authorization has the word "expired".
#	https  the same, with "tls ADDRESS PORT SERVER-NAME" after the tcp line. It has a certificate
#	       for whichever name it is asked for.
#	dns    another resolver, UDP and TCP. All of them write "TYPE NAME" to $WORLD/dns.log.
#
# $WORLD/resolv.conf is the world's /etc/resolv.conf: rewrite it in place.
#
# `world_start --subuids` makes newuidmap and newgidmap work inside. The user needs a range in
# /etc/subuid and /etc/subgid, and has all but two of its ids there.
#
# Servers die with the world, and the world with world_stop or with the shell that started it. A
# test may start a world of its own, to take its network apart.

PATH=${BASH_SOURCE[0]%/*}/world:$PATH

world_start() {
	local ids=() ready

	[[ ${1-} == --subuids ]] && ids=(--map-auto)
	unset {http,https,all,no}_proxy {HTTP,HTTPS,ALL,NO}_PROXY
	WORLD=$(mktemp -d "${BATS_FILE_TMPDIR:-${TMPDIR:-/tmp}}/world.XXXXXX")
	export WORLD
	mkfifo "$WORLD/ready"
	setpriv --pdeathsig KILL \
		unshare --map-root-user "${ids[@]}" --net --mount --pid --kill-child \
		world-build "$(id -u)" "$(id -g)" "$@" \
		</dev/null >"$WORLD/ready" 2>"$WORLD/errors" 3>&- 4>&- &
	disown
	read -r ready <"$WORLD/ready" && [[ $ready == ready ]] && return
	echo "cannot build the mock network: $(<"$WORLD/errors")" >&2
	return 1
}

world_stop() {
	[[ -s ${WORLD-}/host.pid ]] || return 0
	# The first process of a pid namespace takes the others with it.
	kill -KILL "$(<"$WORLD/host.pid")"
	rm "$WORLD/host.pid"
}

# Skips a test of `network = "egress"` on a host that cannot run it.
need_pasta() {
	need pasta
	[[ -w /dev/net/tun ]] || skip "needs a /dev/net/tun that this user may open"
}

# Runs `snug ARGUMENT...` on the world's host.
world_snug() {
	world host snug "$@"
}

# descendant PID NAME: prints the ids of the processes of that name below PID, nearest first.
descendant() {
	local child

	pgrep -P "$1" "^$2" || true
	for child in $(pgrep -P "$1"); do descendant "$child" "$2"; done
}
