#!/usr/bin/env bats
# host_ports and publish.

load ../lib/common
load ../lib/world

setup_file() {
	world_start
	world mock host http:5432@127.0.0.1 http:6379@127.0.0.1 http:5433@::1 tcp:7000@127.0.0.1
}

teardown_file() {
	world_stop
}

setup() {
	common_setup
	world forget
	cp "$ROOT/tests/e2e/lib/server.py" .
	profile offline 'description = "no network"'
	profile listed 'allow_hosts = ["example.test"]'
}

# serve PROFILES ADDRESS PORT
serve() {
	rm -f requests
	background world host snug -p "$1" . -- python3 server.py "$2" "$3" 2>errors
	sandbox=$!
	wait_until test -e requests
}

stop() {
	kill "$sandbox"
	wait "$sandbox" || true
}

@test "of two servers on the host's loopback, only the one in host_ports sees a connection" {
	need_pasta
	profile database 'host_ports = [5432]'

	for network in offline listed @net; do
		world forget
		run --separate-stderr world_snug -p "database,$network" . -- sh -c 'curl -sS localhost:5432; curl -s localhost:6379'
		assert_output "hello from 127.0.0.1 5432"
		grep -q 5432 "$WORLD/host.log"
		refute grep -q 6379 "$WORLD/host.log"
	done
}

@test "a host port may have another number inside, and either family on either side" {
	profile moved 'host_ports = ["5432:80", 5433]'
	profile shared 'host_ports = ["5432:15432", 5433]' 'network = "host"'

	run world_snug -p moved . -- curl -sS '[::1]:80' 127.0.0.1:5433
	assert_output $'hello from 127.0.0.1 5432\nhello from ::1 5433'
	run world_snug -p shared . -- curl -sS localhost:15432 localhost:5433
	assert_output $'hello from 127.0.0.1 5432\nhello from ::1 5433'
}

@test "a host port with no server resets the connection, and the others go on" {
	profile ports 'host_ports = [5432, 5999]'
	run world_snug -p ports . -- sh -c 'curl -sS localhost:5999; curl -sS localhost:5432'
	assert_contains "curl: (" "hello from 127.0.0.1 5432"
}

@test "a published server is on the host's loopback only, WebSockets included, in every network" {
	need_pasta
	profile dev 'publish = ["8080:3000"]'

	for network in offline listed @net @net-host; do
		serve "dev,$network" 127.0.0.1 3000
		run world host curl -sS localhost:8080
		assert_contains "<title>port</title>"
		run world host python3 "$ROOT/tests/e2e/lib/websocket.py" 127.0.0.1:8080
		assert_output ping
		refute world internet curl -s 192.0.2.2:8080
		refute world host curl -s 192.0.2.2:8080
		stop
		refute world host curl -s localhost:8080
	done
}

@test "a server is published whether it binds ::1, every address or a low port" {
	profile dev 'publish = [3000, "8080:80"]'

	serve dev ::1 3000
	world host curl -sSo /dev/null 127.0.0.1:3000
	stop
	serve dev 0.0.0.0 80
	world host curl -sSo /dev/null '[::1]:8080'
}

@test "publishing a port that the host uses is refused before the command starts" {
	profile dev 'publish = [5432]'
	run world_snug -p dev . -- touch started
	assert_status 125
	assert_contains "port 5432 of the host" "choose another"
	refute test -e started
}

@test "when the forwarding helper dies, snug says so and the command goes on" {
	profile dev 'publish = [3000]'
	serve dev 127.0.0.1 3000
	world host curl -sSo /dev/null localhost:3000

	kill -KILL "$(descendant "$sandbox" forward)"
	wait_until grep -q "the service publish died" errors
	refute world host curl -s localhost:3000
	kill -0 "$sandbox"
}

@test "forwardings that collide or go in a circle are refused, with both places" {
	profile one 'publish = ["8080:3000"]'
	profile two 'publish = ["8080:3001"]'
	profile back 'host_ports = ["8080:3000"]'
	assert_service forward -p one

	run snugc -p one,two .
	assert_status 65
	assert_contains "port 8080 on the host is forwarded twice" one.toml:2 two.toml:2
	for network in offline @net-host; do
		run snugc -p "one,back,$network" .
		assert_status 65
		assert_contains "is forwarded itself" one.toml:2 back.toml:2
	done
}

@test "the reports name each port" {
	profile dev 'publish = ["8080:3000"]' 'host_ports = [5432]'
	run snugc --dry-run -p dev .
	assert_contains "localhost:8080" "leads to port 3000 inside" "at localhost:5432 inside"
	refute_contains unknown
}
