#!/usr/bin/env bats
# @wayland and @x11 with real clients, against headless servers in the mock network; and devices.
# shellcheck disable=SC2016 # an inner shell expands these

load ../lib/common
load ../lib/world

setup() {
	common_setup
	world_start
}

teardown() {
	world_stop
	common_teardown
}

start_weston() {
	need weston wayland-info weston-simple-shm
	export WAYLAND_DISPLAY=${1:-wayland-7}
	background world host weston --backend=headless-backend.so --use-pixman \
		--no-config --socket="$WAYLAND_DISPLAY" &>"$TEST_DIR/weston.log"
	wait_until test -S "$XDG_RUNTIME_DIR/$WAYLAND_DISPLAY"
}

# The world gets a /tmp of its own, so the display's number is free.
start_xvfb() {
	need Xvfb xauth xdpyinfo xprop
	export DISPLAY=:7 XAUTHORITY=$XDG_RUNTIME_DIR/authority
	cookie=$(mcookie)
	xauth -q add "$DISPLAY" . "$cookie" 2>/dev/null
	world root host sh -c 'mount -t tmpfs none /tmp && mkdir -m 1777 /tmp/.X11-unix'
	background world host Xvfb "$DISPLAY" -auth "$XAUTHORITY" -noreset -screen 0 320x200x24 \
		-extension GLX "$@" &>"$TEST_DIR/xvfb.log"
	wait_until world host xprop -root &>/dev/null
}

@test "a Wayland client draws frames under @wayland, and finds no compositor without it" {
	start_weston
	background world host snug -p @wayland . -- env WAYLAND_DEBUG=1 weston-simple-shm 2>protocol
	# A buffer comes back only if the descriptor of its memory arrived.
	wait_until grep -q 'wl_buffer.*release' protocol

	run world_snug . -- wayland-info
	assert_failure
}

@test "the runtime directory is private, and holds only that socket" {
	start_weston
	touch "$XDG_RUNTIME_DIR/bus"
	run world_snug -p @wayland . -- sh -c \
		'cd "$XDG_RUNTIME_DIR" && test -S "$WAYLAND_DISPLAY" && ls && stat -c %a . && touch mine'
	assert_output $'wayland-0\n700'
	refute test -e "$XDG_RUNTIME_DIR/mine"
}

@test "one portable plan serves whichever displays the session has" {
	snugc --portable -p @wayland,@x11 -o plan.json .
	assert_service display -p @wayland,@x11

	run world host snugx plan.json -- touch started
	assert_status 125
	assert_contains "no display" "wayland-0: No such file" "DISPLAY is not set"
	refute test -e started

	start_weston later
	WAYLAND_DISPLAY=$XDG_RUNTIME_DIR/later run world host snugx plan.json -- sh -c \
		'wayland-info && echo "x11: ${DISPLAY-none}"'
	assert_success
	assert_contains wl_compositor "x11: none"
}

@test "an X client works under @x11 with no cookie inside, in any network, and not without it" {
	start_xvfb
	XAUTHORITY=/dev/null refute world host xdpyinfo

	for profiles in @x11 @x11,@net-host; do
		run world_snug -p "$profiles" . -- sh -c \
			"xprop -root -f SEEN 8s -set SEEN $profiles && xdpyinfo && env && cat /snug/plan.json"
		assert_success
		assert_contains 320x200
		refute_contains "$cookie" XAUTHORITY
		run world host xprop -root SEEN
		assert_contains "\"$profiles\""
	done
	run world_snug . -- env DISPLAY="$DISPLAY" xdpyinfo
	assert_failure
}

@test "a display forwarded by ssh works, a client's own credentials are replaced, and noise is dropped" {
	start_xvfb -listen tcp
	DISPLAY=localhost:7.0 run world_snug -p @x11 . -- sh -ec '
		xauth -q add "$DISPLAY" . 00 2>/dev/null
		python3 -c "import socket; s = socket.socket(socket.AF_UNIX); s.connect(\"/snug/x11.sock\")
s.send(b\"GET / HTTP/1\"); assert s.recv(1) == b\"\""
		xdpyinfo'
	assert_success
	assert_contains 320x200

	DISPLAY=other.test:7 run world_snug -p @x11 . -- true
	assert_status 125
	assert_contains "no display of this machine"
}

@test "the reports say what X11 gives away" {
	run snugc --explain -p @x11 .
	assert_contains "key press"
	refute_contains "cannot explain"
	run snugc --explain -p @wayland .
	assert_contains Wayland
	refute_contains "key press" "cannot explain"
}

# No real card is needed: /dev/zero stands in for the nodes, with a /sys to match.
make_card() {
	world root host sh -ec 'card=/sys/devices/pci0000:00/0000:00:02.0
		mkdir "$WORLD/dev"
		mount --rbind /dev "$WORLD/dev"
		mount -t tmpfs -o mode=755 none /dev
		mkdir /dev/dri
		for node in null zero full random urandom tty dri/renderD128 nvidiactl nvidia0 sda; do
			real=$WORLD/dev/$node
			case $node in dri/* | nvidia* | sda) real=$WORLD/dev/zero ;; esac
			touch "/dev/$node"
			mount --bind "$real" "/dev/$node"
		done
		mount -t tmpfs -o mode=755 none /sys
		mkdir -p /sys/dev/char "$card/drm/renderD128" "${card%2.0}3.0"
		echo 0x8086 | tee "$card/vendor" >"${card%2.0}3.0/vendor"
		ln -s ../.. "$card/drm/renderD128/device"
		ln -s "../..${card#/sys}/drm/renderD128" /sys/dev/char/1:5'
}

@test "@gpu has the cards' nodes and their part of /sys, and no other device" {
	make_card
	run world_snug -p @gpu . -- sh -ec 'for node in dri/renderD128 nvidiactl nvidia0; do
			head -c 1 "/dev/$node" >"/dev/$node"
		done
		cat /sys/dev/char/1:5/device/vendor
		ls /sys/devices/pci0000:00
		test ! -e /dev/sda'
	assert_success
	assert_output $'0x8086\n0000:00:02.0'

	run world_snug . -- sh -c 'test -e /dev/dri || test -e /dev/nvidia0 || test -e /sys/devices'
	assert_status 1
}

@test "@gpu keeps the host's choice of card, even of none, unless a profile sets another" {
	export CUDA_VISIBLE_DEVICES='' DRI_PRIME=1
	run snug -p @gpu . -- printenv DRI_PRIME CUDA_VISIBLE_DEVICES
	assert_success
	assert_output 1
	profile second 'environ.set.CUDA_VISIBLE_DEVICES = "2"'
	run snug -p @gpu,second . -- printenv CUDA_VISIBLE_DEVICES
	assert_output 2
	run snug . -- printenv DRI_PRIME
	assert_status 1
}

@test "@gpu runs on a host without a card, and warns in a portable plan" {
	world_snug -p @gpu . -- true
	run snugc --portable -p @gpu -o plan.json .
	assert_success
	assert_contains "a portable plan cannot hold the part of /sys"
}

@test "a device lies below /dev, is not the host's terminals, and must exist" {
	while read -r path why; do
		profile device "devices = [\"$path\"]"
		run snugc -p device .
		assert_status 65
		assert_contains device.toml:2 "$why"
	done <<-END
		/dev below /dev
		/etc/passwd below /dev
		/dev/pts/0 has its own /dev/pts
		/dev/shm has its own /dev/shm
	END
	profile device 'devices = ["/dev/no-such-node"]'
	run snug -p device . -- true
	assert_failure
	assert_contains /dev/no-such-node optional
}
