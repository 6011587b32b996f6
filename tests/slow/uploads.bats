#!/usr/bin/env bats
# A command writes 12 MB and exits at once. Either all of it arrives, or snug says that it did not.

load ../e2e/lib/common
load ../e2e/lib/world
load ../e2e/lib/gateway

BYTES=12000000

# receiver SIDE PORT SECONDS [CERTIFICATE]: counts the zeros that it gets, and rests after each read.
receiver() {
	world serve "$1" "$2" python3 -c 'import socket, ssl, sys, time
client, count = socket.create_server(("", int(sys.argv[1]))).accept()[0], 0
if sys.argv[3:]:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(sys.argv[3])
    context.num_tickets = 0
    client = context.wrap_socket(client, True)
while data := client.recv(16384):
    count += data.count(0)
    time.sleep(float(sys.argv[2]))
print("got", count, flush=True)' "${@:2}"
}

assert_all_arrived() {
	assert_success
	assert_output ""
	wait_until grep -q got "$WORLD/serve.$1.log"
	logged "serve.$1" "got $BYTES"
}

# fill HOST PORT: writes until nothing more is taken for a second.
fill() {
	listed python3 -c 'import socket, sys
server = socket.create_connection(sys.argv[1:], 1)
try:
    while True:
        server.send(bytes(65536))
except TimeoutError:
    pass' "$@"
}

@test "an upload to a host port is finished" {
	receiver host 7020 .003
	profile list 'host_ports = [7020]'
	run listed bash -c "head -c $BYTES /dev/zero >/dev/tcp/127.0.0.1/7020"
	assert_all_arrived 7020
}

@test "an upload to a secret's host is finished" {
	receiver internet 7021 .003 "$(world certificate a.test)"
	profile list 'allow_hosts = ["a.test:7021"]' \
		'secrets.TOKEN = { from_env = "REAL", hosts = ["a.test:7021"] }'
	REAL=dummy-value SSL_CERT_FILE=$WORLD/ca.pem run listed python3 -c "import http.client
http.client.HTTPSConnection('a.test', 7021).request('PUT', '/', bytes($BYTES))"
	assert_all_arrived 7021
}

@test "an upload that a host port does not take is reported" {
	receiver host 7022 999
	profile list 'host_ports = [7022]'
	run fill 127.0.0.1 7022
	assert_success
	assert_contains "snug forward: some of what the command sent was not delivered"
}

@test "an upload that a listed host does not take is reported" {
	receiver internet 7023 999
	allow a.test:7023
	run fill a.test 7023
	assert_success
	assert_contains "snug gateway: some of what the command sent was not delivered"
}
