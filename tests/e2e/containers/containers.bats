#!/usr/bin/env bats
# Containers, with the real podman and docker.
# shellcheck disable=SC2016

load ../lib/common
load ../lib/engine

setup_file() { make_root_archive; }
setup() { engine_setup; }
teardown() { engine_teardown; }

@test "docker and podman run a container with its output, its input and its exit code" {
	run --separate-stderr with_box '
		for client in docker podman; do
			$client run --rm box sh -c "echo out; echo err >&2; exit 3" || echo "status $?"
			echo "to $client" | $client run --rm -i box cat
		done'
	assert_success
	assert_output $'out\nstatus 3\nto docker\nout\nstatus 3\nto podman'
	assert_equal "$stderr" $'err\nerr'
}

@test "a container has the project, its subdirectories and the sandbox's /tmp; its root is the user" {
	mkdir sub && echo deep >sub/file && ln -s sub link
	run with_box '
		echo shared >/tmp/file
		docker run --rm -v "$PWD:/p" -v "$PWD/link:/s:ro" --mount type=bind,src=/tmp,dst=/t box \
			sh -c "cat /s/file /t/file; ls -n /owned; echo made >/p/new; ! touch /s/x"'
	assert_success
	assert_contains $'deep\nshared' '1000     1000' 'Read-only file system'
	assert_equal "$(stat -c %U new) $(<new)" "$USER made"
}

@test "the filter refuses what would widen a container or be ignored, and says why" {
	run with_box '
		try() { ! "$1" create "${@:2}" box true 2>&1 | grep -v "snug: .*$why" | grep -v -e "^$" -e --help; }
		both() { try docker "$@" && try podman "$@" || { echo "not refused: $*"; exit 1; }; }
		for client in docker podman; do $client create -p 8081:80 --cap-drop ALL --cap-add CHOWN box true; done
		why="privileged container"; both --privileged
		why="no added capabilities"; both --cap-add SYS_ADMIN
		why="no devices"; both --device /dev/null
		why="security options"; both --security-opt apparmor=unconfined
		why="namespaces of its own"; both --pid host; both --network container:other
		why="use 53:53/udp"; both -p 54:53/udp
		why="would be ignored"; both -p 10.0.0.1:80:80
		why="network absent not found"; both --network absent
		why="engine.s own"; both -v /snug/engine/images:/x
		docker ps -aq | wc -l'
	assert_success
	assert_equal "${lines[-1]}" 2
}

@test "a bind cannot reach the engine's own directories through a link, even one made later" {
	mkdir later && ln -s /snug/engine/volumes link
	run with_box '
		docker create --name late -v "$PWD/later:/x" box true >/dev/null
		docker start late
		docker create -v "$PWD/link:/x" box true || echo "link: $?"
		rmdir later && ln -s /run later
		docker start late || echo "later: $?"'
	assert_contains $'late\n' "/snug/engine/volumes is the engine's own" 'link: 1' \
		'has become a link' 'later: 1'
}

@test "the engine gets a body only as the filter wrote it" {
	need curl
	run with_box "$REQUEST"'
		create() { request POST "/v1.41/containers/create?name=$1" "{\"Image\":\"box\",\"Cmd\":[\"true\"]$2}"; }
		create plain ",\"hostconfig\":{\"Privileged\":false}"
		create folded ",\"hostconfig\":{\"Privileged\":true}"
		create twice ",\"HostConfig\":{\"Privileged\":true},\"HostConfig\":{}"
		request POST /v4.0.0/libpod/play/kube "{}"
		head -c 1100000 /dev/zero | tr "\0" " " | request POST /containers/create @-
		docker ps -a --format "{{.Names}}"
		docker inspect -f "{{.HostConfig.NetworkMode}}" plain'
	assert_contains ' 201' 'snug: hostconfig is refused' 'distinct keys' \
		'snug: POST /play/kube is refused' 'over the limit of 1 MiB'
	assert_equal "${lines[*]: -2}" 'plain host'
}

@test "inspect finds an image by its full name, or says that there is none" {
	run with_box '
		podman diff docker.io/library/box:latest
		for client in docker podman; do
			$client inspect -f "found {{.Os}}" docker.io/library/box:latest a.test/absent:1 || true
		done'
	refute_contains snug:
	assert_equal "$(grep -c "found linux" <<<"$output") $(grep -ci "no such object" <<<"$output")" '2 2'
}

@test "building needs @podman-build" {
	mkdir image && printf 'FROM box\nCOPY note /\nRUN cat /note >/built\n' >image/Dockerfile
	echo copied >image/note
	run with_box 'docker build -t built image'
	assert_failure
	assert_contains 'snug: building images is not granted; add -p @podman-build'

	ENGINE=(-p @podman-build)
	run inside 'docker build -q -t built image >/dev/null 2>&1; docker run --rm built cat /built'
	assert_output copied
}

@test "without the filter, a privileged container still has only what the sandbox has" {
	need jq ssh-keygen
	mkdir "$HOME"/{docs,private} hidden guarded
	echo readable >"$HOME/docs/a"
	echo topsecret | tee "$HOME/private/a" >hidden/a
	echo original >guarded/a
	ln -s "$HOME/private/a" link
	profile narrow 'ro = ["~/docs"]' 'hide = ["{target}/hidden"]' 'protect = ["{target}/guarded"]'
	ENGINE+=(-p narrow)
	compile_unfiltered
	cat >probe <<-'END'
		cd "/engine$1" && cat ../../docs/a && echo written >control
		mount -t tmpfs none /tmp && echo "can mount"
		for directory in ../../docs guarded; do
			mount -o remount,bind,rw "$directory"
			umount -l "$directory"
			echo changed >"$directory/a"
		done
		umount -l hidden
		mkdir /tmp/under && mount --bind . /tmp/under
		cat hidden/a /tmp/under/hidden/a ../../private/a link
		cat /proc/*/environ /engine/proc/*/environ
		ls /engine/snug/containers && echo "has the sandbox's /snug"
		ip address add 10.9.9.9/32 dev lo && echo "changed the network"
		unshare -U true && echo "nested"
		grep Seccomp: /proc/self/status
	END

	SECRET=topsecret run snugx "$TEST_DIR/unfiltered.json" -- bash -c \
		"$(unfiltered 'privileged -v /:/engine box sh "/engine$PWD/probe" "$PWD" | tr "\0" " "')"
	assert_contains readable 'can mount' 'LISTEN_FDS=1' $'Seccomp:\t2'
	refute_contains topsecret 'has the sandbox' 'changed the network' nested
	assert_equal "$(cat control guarded/a "$HOME/docs/a")" $'written\noriginal\nreadable'
}

@test "images and named volumes last, and containers and their mounts do not" {
	mkdir "$HOME/notes" && echo wide >"$HOME/notes/a"
	profile notes 'ro = ["~/notes"]'
	ENGINE+=(-p notes)
	run with_box '
		docker volume create --label kind=kept data
		docker run --name old -v data:/d -v /anonymous -v ~/notes:/n box sh -c "cat /n/a | cat >/d/a"'
	assert_success

	ENGINE=(-p @podman-socket)
	run inside '
		docker ps -aq
		docker volume ls --format "{{.Name}} {{.Labels}}"
		docker run --name old -v data:/d box cat /d/a
		docker run -v ~/notes:/n box cat /n/a 2>/dev/null || echo absent'
	assert_output $'data kind=kept\nwide\nabsent'
}

@test "a second run is told which run has the store, and gets it when that ends" {
	mkfifo go
	background snug "${ENGINE[@]}" . -- sh -c 'docker version >ready; cat go'
	local first=$!
	wait_until grep -qs Server ready

	run inside 'echo started; docker ps || podman ps'
	assert_failure
	assert_contains started
	assert_equal "$(grep -c "snug: .* in use by the run with process id $first " <<<"$output")" 2
	run snugc engine gc .
	assert_status 1
	assert_contains "process id $first "
	run snugc engine list
	assert_contains 'in use'

	echo >go
	wait "$first"
	run inside 'docker ps -q'
	assert_success
}

@test "SIGKILL ends every container" {
	local mark=$((RANDOM + 100000))

	background snug "${ENGINE[@]}" . -- bash -ec "
		docker import box.tar box
		docker run -d --restart always -u 1000 box sleep $mark
		sleep 99" >/dev/null
	local run=$!
	wait_until pgrep -xf "sleep $mark"
	kill -KILL "$run"
	wait_until refute pgrep -f "sleep $mark|$XDG_DATA_HOME" 2>/dev/null
	run inside 'docker ps -aq'
	assert_success
	assert_output ''
}

@test "the engine starts only when it is called" {
	run inside 'id -u; grep CapEff /proc/self/status'
	assert_output "$UID"$'\nCapEff:\t0000000000000000'
	assert_equal "$(find "$XDG_DATA_HOME"/snug/targets/*/engine/images -mindepth 1)" ''
	inside 'docker ps'
	[[ $(find "$XDG_DATA_HOME"/snug/targets/*/engine/images -mindepth 1 -maxdepth 1) ]]
}

@test "an engine that cannot start says why" {
	local library

	library=$(ldd "$(command -v podman)" | awk '/libgpgme/ { print $3 }')
	profile blind "hide = [\"$(realpath "$library")\"]"
	ENGINE+=(-p blind)
	run inside 'docker ps || docker ps'
	assert_failure
	assert_contains 'snug: the container engine has ended' libgpgme 'snugc doctor'
}

@test "list shows a store's size, and gc removes it with files of other users, following no link" {
	local store

	mkdir "$HOME/keep" && echo kept >"$HOME/keep/a"
	with_box "docker run --rm -v data:/d box busybox sh -c '
		ln -s $HOME/keep /d/link; mkdir -m 700 /d/theirs
		dd if=/dev/urandom of=/d/theirs/big bs=1M count=8; chown -R 1000:1000 /d/theirs'"
	snugc engine list --json >"$TEST_DIR/list"
	assert_schema engine "$TEST_DIR/list"
	jq -e --arg target "$PWD" '.stores[] | .target == $target and .bytes > 9e6' "$TEST_DIR/list"
	store=$(jq -r '.stores[0].store' "$TEST_DIR/list")

	run snugc engine gc
	assert_contains 'kept 1 store'
	[[ -d $store ]]
	cd && mv "$PROJECT" moved
	run snugc engine list
	assert_contains orphaned "$PROJECT"
	run snugc engine gc
	assert_success
	assert_contains removed
	[[ ! -e $store ]]
	assert_equal "$(<keep/a)" kept
}

@test "gc removes a project's volumes only when it is named as gone, whoever owns them" {
	with_box 'docker run --rm -v data:/data box cat /owned/file'
	cd && mv "$PROJECT" moved
	run snugc gc
	assert_success
	assert_contains 'container images and volumes: kept' --gone
	ls "$XDG_DATA_HOME"/snug/targets/*/engine/volumes/data
	run snugc gc --gone "$PROJECT"
	assert_success
	assert_contains 'container images and volumes: removed'
	assert_equal "$(ls "$XDG_DATA_HOME/snug/targets")" ''
}

@test "the user's signature policy applies, and one that cannot be carried over stops the run" {
	local policy=$HOME/.config/containers/policy.json

	mkdir -p "${policy%/*}"
	echo '{"default": [{"type": "insecureAcceptAnything"}]}' >"$policy"
	with_box true

	echo '{"default": [{"type": "reject"}]}' >"$policy"
	run inside 'podman import box.tar other'
	assert_failure
	assert_contains 'rejected by policy'

	echo '{"default": [{"type": "signedBy", "keyType": "GPGKeys", "keyPath": "/none.gpg"}]}' >"$policy"
	run inside true
	assert_status 125
	assert_contains /none.gpg
	echo '{' >"$policy"
	run inside true
	assert_status 125
	assert_contains 'is not JSON'

	echo '{"default": [{"type": "insecureAcceptAnything"}]}' >"$policy"
	profile wide 'rw = ["~/.config/containers"]'
	run snug "${ENGINE[@]}" -p wide . -- true
	assert_status 125
	assert_contains "the sandbox can write $policy"
}

@test "the sandbox cannot choose a file of the host's rules, even by a link in the middle" {
	local rules=$HOME/.config/containers

	mkdir -p "$rules/registries.d"
	echo public | tee "$HOME/key" >"$HOME/private"
	jq -n --arg key "$HOME/key" '{default: [{type: "sigstoreSigned", keyPath: $key}]}' >"$rules/policy.json"
	run inside 'cat /snug/containers/policy.json'
	assert_contains "$(base64 "$HOME/key")"

	ln -s "$HOME/private" middle
	for name in "$HOME/key" "$rules"/{registries.conf,registries.d/a.yaml,registries.conf.d}; do
		[[ ! -e $name ]] || mv "$name" "$HOME/aside"
		ln -s "$PWD/middle" "$name"
		run inside true
		assert_status 125
		assert_contains "the sandbox can write $name"
		rm "$name"
		[[ ! -e $HOME/aside ]] || mv "$HOME/aside" "$name"
	done

	ln -sf "$PWD/deleted" "$rules/policy.json"
	run inside true
	assert_status 125
	assert_contains "the sandbox can write $rules/policy.json"
}

@test "the user's blocked registries carry over, and a password among the rules stops the run" {
	local rules=$HOME/.config/containers

	mkdir -p "$rules"/registries{,.conf}.d
	printf '[[registry]]\nlocation = "blocked.test"\nblocked = true\n' >"$HOME/linked"
	ln -s "$HOME/linked" "$rules/registries.conf.d/a b.conf"
	run inside 'podman pull blocked.test/image'
	assert_contains 'registry blocked.test is blocked'

	printf 'default-docker:\n  lookaside: https://me:word@signatures.test/\n' >"$rules/registries.d/a.yaml"
	run inside true
	assert_status 125
	assert_contains 'a.yaml has a login in an address'
}

@test "a volume lasts even if its name looks like that of an anonymous one" {
	local name

	name=$(sha256sum <box.tar | cut -c 1-64)
	with_box "docker run -v $name:/d -v /anonymous box touch /d/kept"
	run inside "docker volume ls -q; podman run -v $name:/d box ls /d"
	assert_output "$name"$'\nkept'
}

@test "reports show the engine's view, and its plan fits the schemas" {
	run snugc --dry-run -p @podman-build .
	assert_contains 'for the container engine' /snug/engine/images 'classic builder'
	run snugc --explain -p @podman-socket .
	assert_contains 'run containers' 'no resource limits'
	refute_contains 'build images'
	snugc -p @podman-build -o plan.json .
	assert_schema plan plan.json
	jq '.services[] | select(.helper == "containers").config' plan.json |
		assert_schema services/containers
	run snugc -p @podman-socket,@host-proc .
	assert_status 65
	assert_contains 'containers need a fresh /proc'
}

@test "the engine runs nothing from a place that a sandbox can write" {
	local plant='printf "#!/bin/sh\n: >$PWD/ran\n" | install /dev/stdin'

	mkdir bin
	profile memory 'tmpfs = ["/usr/local/sbin"]'
	profile renamed 'ro = ["{target}/bin:/usr/local/sbin"]'
	profile linked 'symlink = [{ at = "/etc/cdi", target = "{target}/bin" }]'
	profile whole 'overlay = ["/usr/bin"]'

	run snug -p memory "${ENGINE[@]}" . -- sh -ec "$plant /usr/local/sbin/podman; docker ps"
	assert_success
	assert_contains 'engine does not see /usr/local/sbin' 'CONTAINER ID'
	run snug -p renamed,linked "${ENGINE[@]}" . -- sh -ec "$plant bin/podman; docker ps"
	assert_success
	assert_contains 'does not see /usr/local/sbin' 'does not see /etc/cdi' 'CONTAINER ID'
	[[ ! -e ran ]]

	# The same program does run from a directory that no sandbox could write.
	cp -r bin ~/bin
	profile mine 'ro = ["~/bin:/usr/local/sbin"]'
	run snug -p mine "${ENGINE[@]}" . -- docker ps
	rm ran
	ln -sf "$PROJECT/bin/podman" ~/bin
	snug -p mine "${ENGINE[@]}" . -- docker ps
	cp --remove-destination bin/podman ~/bin
	snug ~/bin -- true
	snug -p mine "${ENGINE[@]}" . -- docker ps
	[[ ! -e ran ]]

	run snug -p whole "${ENGINE[@]}" . -- true
	assert_status 125
	assert_contains 'runs what is in /usr/bin'
}

@test "the volumes of a project on a disk that is not mounted stay" {
	mkdir -p ~/disk/app
	snug "${ENGINE[@]}" ~/disk/app -- true
	mv ~/disk ~/unplugged
	# This is what a run on another disk writes down.
	sed -i 's|"disk": "[^"]*"|"disk": "2:1.0 /media/disk"|' "$XDG_DATA_HOME"/snug/targets/*/owner
	run snugc engine list
	refute_contains orphaned
	run snugc engine gc
	assert_contains 'kept 1 store'
	ls "$XDG_DATA_HOME"/snug/targets/*/engine/volumes
	run snugc gc --gone ~/disk/app
	assert_contains 'volumes: removed'
}

@test "a container cannot read what a set-up hides, when the run starts in a subdirectory" {
	local script='docker import ../box.tar box >/dev/null
		for bind in "$PWD/..:/p" "$PWD:/p" "$PWD/.env:/p/file"; do
			docker run --rm -v "$bind" box grep -rs token- /p || true
		done'

	mkdir sub private && echo token-1 >sub/.env && echo token-2 >private/key
	snugc grant @podman-socket
	cd sub
	run snug -- bash -ec "$script"
	assert_contains token-1 token-2
	snugc grant hide ../private hide '../**/.env'
	run snug -- bash -ec "$script"
	assert_success
	refute_contains token-1 token-2
}

@test "gc removes the images of a project that is gone, if it has no volume" {
	with_box 'docker run --rm box cat /owned/file'
	cd && mv "$PROJECT" moved
	run snugc gc
	assert_contains 'container images and volumes: removed'
}

@test "a volume has in the next run the labels that it had, or the run says why not" {
	local list='docker volume ls --format "{{.Name}}:{{.Labels}}" | sort'

	run with_box '
		for name in mounted made podmans; do docker volume create --label old=1 $name; done
		docker volume prune -f
		docker volume create --label first=1 twice; docker volume create --label second=1 twice
		docker volume create made
		docker create -v mounted:/a -v twice:/b box true
		podman create -v podmans:/a box true'
	assert_success
	refute_contains snug:
	run inside "$list"
	assert_output $'made:\nmounted:\npodmans:\ntwice:first=1'
	run inside 'docker volume create --label "note=a b" odd'
	assert_contains 'the label note of the volume odd lasts only for this run'
}

@test "the engine runs nothing that a sandbox can write deep in a read-only grant" {
	local plant='printf "#!/bin/sh\n: >$PROJECT/ran\n" >~/bin/podman'

	mkdir ~/bin && install /dev/null ~/bin/podman
	profile mine 'ro = ["~/bin:/usr/local/sbin"]'
	profile one 'rw = ["~/bin/podman"]'
	PROJECT=$PROJECT sh -c "$plant"
	run snug -p mine "${ENGINE[@]}" . -- docker ps
	rm ran

	# In the same run, and then in a later one.
	run snug -p mine,one "${ENGINE[@]}" . -- sh -c "PROJECT=\$PWD; $plant; docker ps"
	[[ ! -e ran ]]
	assert_contains 'engine does not see /usr/local/sbin/podman' 'CONTAINER ID'
	run snug -p mine "${ENGINE[@]}" . -- docker ps
	[[ ! -e ran ]]
	assert_contains 'engine does not see /usr/local/sbin/podman' 'CONTAINER ID'
}

@test "the engine follows no link from podman's own directory into the project" {
	mkdir -p ~/lib/podman
	printf '#!/bin/sh\n: >%s/ran\nexec /usr/bin/conmon "$@"\n' "$PROJECT" | install /dev/stdin conmon
	cp conmon ~/lib/podman
	profile mine 'ro = ["~/lib:/usr/local/lib"]'
	snug -p mine "${ENGINE[@]}" . -- docker ps
	rm ran
	ln -sf "$PROJECT/conmon" ~/lib/podman
	run snug -p mine "${ENGINE[@]}" . -- docker ps
	[[ ! -e ran ]]
	assert_contains 'engine does not see /usr/local/lib/podman/conmon' 'CONTAINER ID'
}

@test "rules on images that an earlier run could write are refused with that cure" {
	mkdir ~/dotfiles ~/.config
	echo '{"default": [{"type": "reject"}]}' >~/dotfiles/policy.json
	ln -s ~/dotfiles ~/.config/containers
	inside true
	snug ~/dotfiles -- true
	run inside true
	assert_status 125
	assert_contains "an earlier sandbox could write $HOME/dotfiles" /writable/
}
