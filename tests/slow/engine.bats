#!/usr/bin/env bats
# Daily work with containers, through both clients and compose.
# shellcheck disable=SC2016

load ../e2e/lib/common
load ../e2e/lib/engine

setup_file() { make_root_archive; }
setup() { TEST_TIMEOUT=180 engine_setup; }
teardown() { engine_teardown; }

daily_work() {
	need curl script
	mkdir sub && echo page >sub/index.html
	printf 'FROM box\nRUN echo built >/built\n' >sub/Dockerfile
	cat >work <<-'END'
		set -e
		client=$1
		$client import box.tar box >/dev/null 2>&1
		$client run -d --name web --init -p 80:80 -v "$PWD/sub:/www:ro" box \
			sh -c 'echo logged; exec httpd -f -h /www' >/dev/null
		until curl -s http://localhost/; do sleep 0.02; done
		$client logs web
		$client exec web sh -c 'exit 4' || echo "exec $?"
		echo piped | $client exec -i web cat
		script -qec "$client exec -it web tty; $client run --rm -it box tty" /dev/null </dev/null | grep -c /dev/pts/
		$client cp sub/index.html web:/copied >/dev/null
		$client cp web:/copied back >/dev/null
		cat back
		$client run --rm box wget -qO- http://localhost/
		$client run --rm --network none box wget -qO- http://127.0.0.1/ 2>/dev/null || echo alone
		$client run --rm --ulimit nofile=99 box sh -c 'ulimit -n'
		$client stop web
		$client rm web
		$client build -t built sub >/dev/null 2>&1
		$client save -o built.tar built 2>/dev/null
		$client rmi built >/dev/null
		$client load -i built.tar >/dev/null 2>&1
		$client run --rm built cat /built
	END
	ENGINE=(-p @podman-build)
	run inside "bash work $1"
	assert_success
	assert_equal "${lines[*]}" 'page logged exec 4 piped 2 page page alone 99 web web built'
}

@test "docker: -d, -t, logs, exec, cp, stop, rm, build, save and load" {
	daily_work docker
}

@test "podman --remote: -d, -t, logs, exec, cp, stop, rm, build, save and load" {
	daily_work 'podman'
}

@test "compose's services find each other by name, whichever came first" {
	need docker-compose
	cat >compose.yaml <<-'END'
		services:
		  first:
		    image: box
		    init: true
		    command: sh -c 'echo one >/data/index.html; exec httpd -f -p 8001 -h /data'
		    volumes: ["data:/data"]
		  second:
		    image: box
		    init: true
		    command: sh -c 'echo two >/tmp/index.html; exec httpd -f -p 8002 -h /tmp'
		    depends_on: [first]
		    ports: ["8002:8002"]
		volumes: {data: {}}
	END
	run --separate-stderr with_box "$REQUEST"'
		docker-compose up -d >&2
		until docker-compose exec -T first wget -qO- http://second:8002/; do sleep 0.02; done
		docker-compose exec -T second wget -qO- http://first:8001/
		docker-compose exec -T second wget -qO- http://third:8001/ || echo unknown
		request GET /containers/json | grep -o "\"project_default\":{\"NetworkID\"" | wc -l
		docker-compose down -v >&2
		docker ps -aq; docker volume ls -q'
	assert_success
	assert_output $'two\none\nunknown\n2'
}

@test "without the filter, a container's writes to a staged project stay staged" {
	echo original >file
	ENGINE+=(-p @target-review)
	compile_unfiltered
	run snugx "$TEST_DIR/unfiltered.json" -- bash -c "$(unfiltered '
		privileged -v /:/engine box sh -c "umount -l /engine$PWD; echo changed >/engine$PWD/file"
		cat file')"
	assert_contains changed
	assert_equal "$(<file)" original
	run snugc changes
	assert_contains file
}

@test "a portable plan runs containers in another project" {
	snugc --portable "${ENGINE[@]}" -o "$TEST_DIR/plan.json"
	mkdir "$HOME/other" && mv box.tar "$HOME/other"
	run snugx -C "$HOME/other" "$TEST_DIR/plan.json" -- sh -c \
		'docker import box.tar box >/dev/null && docker run --rm -v "$PWD:/p" box ls /p'
	assert_output box.tar
}

@test "the store stays locked if the filter dies" {
	mkfifo go
	background snug "${ENGINE[@]}" . -- sh -c 'docker version >ready; cat go' 2>/dev/null
	local first=$!
	wait_until grep -qs Server ready
	kill -KILL "$(pgrep -x -P "$first" containers)"
	wait_until refute pgrep -x -P "$first" containers 2>/dev/null
	run inside 'docker ps'
	assert_contains "in use by the run with process id $first "
}

@test "a store works on a file system that cannot hold an overlay" {
	[[ $(stat -f -c %T /dev/shm) == tmpfs ]] || skip "needs a tmpfs on /dev/shm"
	XDG_DATA_HOME=$(mktemp -d /dev/shm/store.XXXXXX)
	run with_box 'docker info -f "{{.Driver}}"; docker run --rm box echo ran'
	snugc engine gc --all && rm -r "$XDG_DATA_HOME"
	assert_output $'vfs\nran'
}

@test "containers run under the other built-in guards" {
	git init -q .
	ENGINE=(-p '@podman-build,@guard,@strict,@limits,@host-ro')
	run with_box 'docker run --rm -v "$PWD:/p" box sh -c "touch /p/new && ! touch /p/.git/hooks/new"'
	assert_success
	[[ -e new && ! -e .git/hooks/new ]]
}

@test "a container cannot read what a pattern hides" {
	local script='docker run --rm -v "$PWD:/p" box cat /p/a/.env /p/a/open'

	mkdir a && echo secret >a/.env && echo open >a/open
	assert_equal "$(with_box "$script")" $'secret\nopen'
	profile p 'hide = ["{target}/**/.env"]'
	ENGINE+=(-p p)
	assert_equal "$(inside "$script")" open
}

@test "a hidden file that a container moves refuses the next launch" {
	need python3
	echo secret >key
	profile kept 'hide = ["{target}/key"]'
	cat >move.py <<-'END'
		import os, socket, subprocess
		inner = """import os, socket
		peer = socket.socket(socket.AF_UNIX); peer.connect(chr(0) + "move")
		project = socket.recv_fds(peer, 1, 1)[1][0]
		os.rename("key", "moved", src_dir_fd=project, dst_dir_fd=project)"""
		listener = socket.socket(socket.AF_UNIX); listener.bind("\0move"); listener.listen()
		container = subprocess.Popen("docker run --rm -v /usr:/usr:ro -v /usr/lib:/lib:ro "
		    "-v /usr/lib64:/lib64:ro box /usr/bin/python3 -c".split() + [inner])
		socket.send_fds(listener.accept()[0], [b"x"], [os.open(".", os.O_RDONLY)])
		exit(container.wait())
	END
	ENGINE=(-p '@podman-socket,kept')
	inside 'docker import box.tar box'
	run inside 'python3 move.py'
	assert_success
	assert_contains 'the hidden path key was moved'
	run snug -p kept . -- cat moved
	assert_status 125
	refute_contains secret
}
