#!/usr/bin/env bats
# @sys on roots that are laid out as other distributions are. One portable plan serves them all.
load ../lib/common

# The programs of this host, made to find their loader and libraries in $LIBRARIES.
add_programs() {
	local directory=$ROOTFS$1 program loader

	mkdir -p "$directory" "$ROOTFS$LIBRARIES"
	for program in "${@:2}"; do
		loader=$(patchelf --print-interpreter "$program")
		ldd "$program" | grep -o '/[^ ]*' | xargs cp -nL -t "$ROOTFS$LIBRARIES"
		cp -L "$program" "$directory"
		patchelf --set-interpreter "$LIBRARIES/${loader##*/}" --force-rpath --set-rpath "$LIBRARIES" \
			"$directory/${program##*/}"
	done
}

add_tools() {
	add_programs "$1" /bin/sh /bin/cat /usr/bin/id
}

# link PATH TARGET...
link() {
	while (($# > 0)); do
		mkdir -p "$ROOTFS${1%/*}"
		ln -s "$2" "$ROOTFS$1"
		shift 2
	done
}

# put PATH TEXT...
put() {
	while (($# > 0)); do
		mkdir -p "$ROOTFS${1%/*}"
		echo "$2" >"$ROOTFS$1"
		shift 2
	done
}

setup() {
	common_setup
	need patchelf python3
	ROOTFS=$TEST_DIR/root
	mkdir -p "$ROOTFS"/{dev,proc,tmp}
	put /etc/shadow secret /etc/environment secret /etc/passwd "you:x:60901:60901::/home/you:/bin/sh"
}

enter_root() {
	unshare --mount python3 - "$ROOTFS" "$@" <<-'END'
		import os, subprocess, sys
		root = sys.argv[1]
		for source, at in (root, root), ("/dev", root + "/dev"), ("/proc", root + "/proc"):
		    subprocess.run(["mount", "--rbind", source, at], check=True)
		os.chdir(root)
		subprocess.run(["pivot_root", ".", "tmp"], check=True)
		os.chdir("/home/you/project")
		os.setgroups([])
		os.setgid(60901)
		os.setuid(60901)
		os.execve(sys.argv[2], sys.argv[2:], {"HOME": "/home/you"})
	END
}

# check_sys PUBLIC... -- SECRET...: files that hold "public" can be read inside, and no others.
check_sys() {
	local script='id -un; cat /etc/os-release /etc/localtime' expected=$'you\npublic\npublic' file

	add_programs /snug-prefix/bin "$BUILD"/bin/snug[cx]
	add_programs /snug-prefix/libexec/snug "$BUILD/libexec/snug/records"
	install -d -o 60901 -g 60901 "$ROOTFS/home/you" "$ROOTFS/home/you/project"
	while (($# > 0)); do
		file=$1
		shift
		[[ $file != -- ]] || break
		script+=" $file" expected+=$'\npublic'
	done
	for file in /etc/shadow /etc/environment "$@"; do
		assert_equal "$(enter_root /bin/sh -c "read -r text <$file; echo \$text")" secret
		script+="; ! test -e $file || echo $file is visible"
	done
	run enter_root /snug-prefix/bin/snugc --run . -- /bin/sh -c "$script"
	assert_output "$expected"

	snugc --portable -o "$ROOTFS/plan.json"
	put /etc/snug/trusted_keys "$(snugc key show)"
	run enter_root /snug-prefix/bin/snugx /plan.json -- /bin/sh -c "$script"
	assert_output "$expected"
}

add_usr_share() {
	put /usr/lib/os-release public /usr/share/zoneinfo/UTC public
	link /etc/os-release ../usr/lib/os-release /etc/localtime ../usr/share/zoneinfo/UTC
}

check_debian() {
	add_usr_share
	put /etc/ssl/certs/ca-certificates.crt public /etc/ssl/private/key.pem secret \
		/usr/share/ca-certificates/one.crt public /usr/bin/vim.basic public
	link /etc/ssl/certs/one.pem /usr/share/ca-certificates/one.crt /usr/lib/ssl/certs /etc/ssl/certs \
		/usr/bin/editor /etc/alternatives/editor /etc/alternatives/editor /usr/bin/vim.basic
	check_sys /usr/lib/ssl/certs/{one.pem,ca-certificates.crt} /usr/bin/editor -- /etc/ssl/private/key.pem
}

check_fedora() {
	local bundle=/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem

	link /bin usr/bin /sbin usr/sbin /usr/sbin bin /lib usr/lib /lib64 usr/lib64
	mkdir "$ROOTFS/usr/lib64"
	LIBRARIES=/lib64
	add_tools /usr/bin
	add_usr_share
	put "$bundle" public /etc/pki/tls/openssl.cnf public /etc/pki/tls/private/key.pem secret \
		/usr/share/crypto-policies/DEFAULT/opensslcnf.txt public
	link /etc/pki/tls/certs/ca-bundle.crt "$bundle" /etc/pki/tls/cert.pem "$bundle" \
		/etc/ssl/certs ../pki/tls/certs /etc/ssl/cert.pem "$bundle" \
		/etc/ssl/openssl.cnf /etc/pki/tls/openssl.cnf \
		/etc/crypto-policies/back-ends/opensslcnf.config /usr/share/crypto-policies/DEFAULT/opensslcnf.txt
	check_sys /etc/ssl/{certs/ca-bundle.crt,cert.pem,openssl.cnf} /etc/pki/tls/cert.pem \
		/etc/crypto-policies/back-ends/opensslcnf.config "$@" -- /etc/pki/tls/private/key.pem
}

@test "@sys on Debian with a merged /usr" {
	link /bin usr/bin /sbin usr/sbin /lib usr/lib /lib64 usr/lib64
	mkdir -p "$ROOTFS"/usr/{sbin,lib,lib64}
	LIBRARIES=/lib/x86_64-linux-gnu
	add_tools /usr/bin
	check_debian
}

@test "@sys on Debian with /bin and /lib outside /usr" {
	LIBRARIES=/lib/x86_64-linux-gnu
	add_tools /bin
	check_debian
}

@test "@sys on Fedora" {
	check_fedora
}

@test "@sys on Fedora's atomic desktops, where /home, /opt and /usr/local lead into /var" {
	mkdir -p "$ROOTFS/var/home"
	link /home var/home /opt var/opt /usr/local ../var/usrlocal
	put /var/opt/tool public /var/usrlocal/bin/tool public
	check_fedora /opt/tool /usr/local/bin/tool
}

@test "@sys on Arch" {
	local bundle=/etc/ca-certificates/extracted/tls-ca-bundle.pem

	link /bin usr/bin /sbin usr/bin /lib usr/lib /lib64 usr/lib /usr/lib64 lib /usr/sbin bin
	add_usr_share
	LIBRARIES=/lib64
	add_tools /usr/bin
	put "$bundle" public /etc/ssl/private/key.pem secret
	link /etc/ssl/certs/ca-certificates.crt "../../${bundle#/etc/}" /etc/ssl/cert.pem "../${bundle#/etc/}"
	check_sys /etc/ssl/{certs/ca-certificates.crt,cert.pem} -- /etc/ssl/private/key.pem
}

@test "@sys on NixOS" {
	local store=/nix/store etc=/nix/store/e-etc/etc

	LIBRARIES=$store/g-glibc/lib
	add_tools "$store/p-system-path/bin"
	chmod 1775 "$ROOTFS$store"
	put "$store/o-os-release" public "$store/t-tzdata/UTC" public "$store/c-cacert/ca-bundle.crt" public \
		/run/keys/token secret
	link /run/current-system "$store/s-system" "$store/s-system/sw" "$store/p-system-path" \
		/bin/sh "$store/p-system-path/bin/sh" /usr/bin/env "$store/p-system-path/bin/env" \
		/etc/static "$etc" /etc/os-release /etc/static/os-release "$etc/os-release" "$store/o-os-release" \
		/etc/localtime /etc/zoneinfo/UTC /etc/zoneinfo /etc/static/zoneinfo "$etc/zoneinfo" "$store/t-tzdata" \
		/etc/ssl/certs/ca-certificates.crt /etc/static/ssl/certs/ca-certificates.crt \
		"$etc/ssl/certs/ca-certificates.crt" "$store/c-cacert/ca-bundle.crt"
	check_sys /etc/ssl/certs/ca-certificates.crt -- /run/keys/token
}

@test "a missing command is explained on a root that has a directory called why" {
	LIBRARIES=/lib
	add_tools /bin
	add_programs /snug-prefix/bin "$BUILD"/bin/snug[cx]
	add_programs /snug-prefix/libexec/snug "$BUILD"/libexec/snug/{hints,missing,records}
	install -d -o 60901 -g 60901 "$ROOTFS/home/you" "$ROOTFS/home/you/project" "$ROOTFS/why"
	mkdir "$ROOTFS/usr"
	run -127 enter_root /snug-prefix/bin/snugc --run . -- no-such-command
	assert_contains either
}
