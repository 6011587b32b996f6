#!/usr/bin/env bats
# /usr/sbin and systemd's settings are covered, and apt-get is a mock: nothing is installed.
load ../lib/common

@test "make deps leaves a new package's service neither started nor enabled, and others alone" {
	local wants=/etc/systemd/system/multi-user.target.wants

	[[ -d /etc/systemd ]] || skip 'needs /etc/systemd'
	mkdir bin
	ln -s /usr/bin/{bash,env,grep,install,ln,rm,sed,sort} bin
	cat >bin/apt-get <<-END
		#!/bin/sh
		/usr/sbin/policy-rc.d new start 2>/dev/null
		[ \$? = 101 ] || echo started
		ln -sf /lib/systemd/system/new.service $wants
	END
	chmod +x bin/apt-get
	run unshare --mount sh -ec "mount -t tmpfs none /usr/sbin; mount -t tmpfs none /etc/systemd
		mkdir -p $wants; ln -s /lib/systemd/system/old.service $wants
		bin/apt-get; rm $wants/new.service
		PATH=$PWD/bin $ROOT/.make/install-inert new; ls -A $wants; ls -A /usr/sbin"
	assert_output "started
Not enabled: new.service. If you want it, run: sudo systemctl enable --now new.service
old.service"
}
