#!/usr/bin/env bats
# What the filter keeps up for a running container: its ports, its networks and its health checks.
# shellcheck disable=SC2016

load ../e2e/lib/common
load ../e2e/lib/engine

setup_file() { make_root_archive; }
setup() { engine_setup; }
teardown() { engine_teardown; }

@test "a published port leads to its container alone, and is free again when that stops" {
	local each='page 7/tcp -> 0.0.0.0:7 80/tcp -> 0.0.0.0:8081 port 8081/tcp port 80/tcp port 80/tcp web closed 7 web'

	need curl
	mkdir www && echo page >www/index.html
	run --separate-stderr with_box '
		for client in docker podman; do
			$client run -d --name web --init -p 8081:80 -p 7 -v "$PWD/www:/www" box httpd -f -h /www >/dev/null
			until curl -s localhost:8081; do sleep 0.02; done
			$client port web | sort
			for taken in 8081:81 8082:80 80:81; do
				$client run --rm -p $taken box true 2>&1 | grep -oP "port .*(?= is already allocated to web)"
			done
			$client stop web
			curl -s localhost:8081 || echo "closed $?"
			$client run --rm -p 8081:80 box true
			$client rm web
		done'
	assert_equal "${lines[*]}" "$each $each"
	assert_success
}

@test "a container is not started on a port where another program answers" {
	run with_box '
		docker run --rm -p 8000 box echo free
		busybox httpd -p 8000
		docker run --rm -p 8000 box true || echo "status $?"
		docker run --rm -p 90:91 -p 91:90 box true || echo "loop $?"'
	assert_contains free '8000/tcp is already allocated to another program' 'status 125' 'loop 125'
}

@test "health checks run for both clients, and go on when the engine restarts a container" {
	run --separate-stderr with_box '
		shows() { until [[ $($client inspect -f "{{$1}}" checked) == "$2" ]]; do sleep 0.02; done; echo "$2"; }
		for client in docker podman; do
			$client run -d --name checked --restart on-failure -v "$PWD:/p" --health-cmd "test -e /p/well" \
				--health-interval 50ms --health-retries 1 --init box \
				sh -c "until rm /p/end; do sleep 0.02; done; exit 1" >/dev/null
			shows .State.Health.Status unhealthy
			touch well
			shows .State.Health.Status healthy
			touch end
			shows .RestartCount 1
			rm well
			shows .State.Health.Status unhealthy
			$client rm -f checked >/dev/null
		done'
	assert_equal "${lines[*]}" 'unhealthy healthy 1 unhealthy unhealthy healthy 1 unhealthy'
}

@test "a container joins only a network that exists" {
	run with_box '
		docker run -d --name web --init box httpd -f -h /tmp
		for client in docker podman; do
			$client network connect own-$client web || echo "$client is refused"
			$client network create own-$client
			$client network connect own-$client web
		done
		docker inspect -f "{{range \$name, \$_ := .NetworkSettings.Networks}}{{\$name}} {{end}}" web
		docker run --rm --network own-docker box grep web /etc/hosts'
	assert_success
	assert_contains 'network own-docker not found' {docker,podman}' is refused' 'bridge own-docker own-podman' \
		'127.0.0.1 web' 'at localhost, and not by name'
}

@test "a container has time to stop, the sandbox's host name, and as much of a ulimit as there is" {
	ulimit -c 8
	run with_box '
		docker run --rm box absent || true
		docker run -d --name slow box sh -c "trap \"sleep 0.2; exit 7\" TERM; echo up; while :; do sleep 0.02; done"
		until docker logs slow | grep -q up; do sleep 0.02; done
		docker stop slow && echo "ended with $(docker wait slow)"
		docker run --rm box busybox hostname
		for client in docker podman; do
			$client run --rm --ulimit core=-1 --ulimit cpu=-1 box sh -c "echo $client \$(ulimit -t)"
		done'
	assert_contains 'ended with 7' $'\nsnug\n' {docker,podman}' unlimited' 'the ulimit core is 8192' \
		'`absent` not found'
}
